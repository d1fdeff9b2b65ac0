// Queries about the statements of a block, in GIMPLE and in RTL.
#pragma once

#include "../../support/config.hpp"
#include "host_headers.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::gcc {

inline bool is_rtl(basic_block block) { return (block->flags & BB_RTL) != 0; }

/// The last GIMPLE statement that is not a debug statement. Null for an empty or RTL block.
inline gimple* get_last_statement(basic_block block) {
  return is_rtl(block) ? nullptr : gsi_stmt(gsi_last_nondebug_bb(block));
}

inline bool ends_in_computed_goto(basic_block block) {
  if (block->index < NUM_FIXED_BLOCKS) return false;
  if (is_rtl(block)) return computed_jump_p(BB_END(block));
  const gimple* const last = get_last_statement(block);
  return last != nullptr && gimple_code(last) == GIMPLE_GOTO;
}

/// Whether `matches_statement(gimple*)` or `matches_insn(rtx_insn*)` holds for some part of the
/// block.
template <class MatchesStatement, class MatchesInsn>
bool has_statement(basic_block block, MatchesStatement matches_statement,
                   MatchesInsn matches_insn) {
  if (block->index < NUM_FIXED_BLOCKS) return false;
  if (is_rtl(block)) {
    rtx_insn* insn = nullptr;
    FOR_BB_INSNS(block, insn) {
      if (matches_insn(insn)) return true;
    }
    return false;
  }
  for (auto iterator = gsi_start_bb(block); !gsi_end_p(iterator); gsi_next(&iterator)) {
    if (matches_statement(gsi_stmt(iterator))) return true;
  }
  return false;
}

/// Whether the block has a call that may exit, throw, `longjmp` or loop for ever.
inline bool has_call_that_may_not_return(basic_block block) {
  return has_statement(block, stmt_can_terminate_bb_p, [](const rtx_insn* insn) {
    if (!CALL_P(insn)) return false;
    const bool terminates =
        RTL_CONST_OR_PURE_CALL_P(insn) && !RTL_LOOPING_CONST_OR_PURE_CALL_P(insn);
    return !terminates || !insn_nothrow_p(insn);
  });
}

inline bool has_call_that_returns_twice(basic_block block) {
  return has_statement(
      block,
      [](const gimple* statement) {
        return is_gimple_call(statement) && (gimple_call_flags(statement) & ECF_RETURNS_TWICE) != 0;
      },
      [](const rtx_insn* insn) {
        return CALL_P(insn) && find_reg_note(insn, REG_SETJMP, nullptr) != nullptr;
      });
}

}  // namespace detail::gcc
BLOCKFREQ_END_NAMESPACE
