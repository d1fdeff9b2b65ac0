// Gives `estimate` the hints for a GCC block. GIMPLE gives all of them, and SSA form adds the
// definitions of operands and trip counts. RTL gives only exceptions and calls that do not return.
#pragma once

#include <cstdint>
#include <optional>

#include "../../../estimate/hints.hpp"
#include "comparison.hpp"
#include "edges.hpp"
#include "statements.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::gcc {

inline bool is_string_literal(tree argument) {
  return TREE_CODE(argument) == ADDR_EXPR && TREE_CODE(TREE_OPERAND(argument, 0)) == STRING_CST;
}

inline void add_call_hints(const gcall& call, InstructionCounts& counts, Hints& hints) {
  if (gimple_call_internal_p(&call)) return;
  ++counts.calls;
  const tree callee = gimple_call_fndecl(&call);
  if (callee != NULL_TREE && lookup_attribute("cold", DECL_ATTRIBUTES(callee)) != NULL_TREE) {
    hints.block(Heuristic::cold);
  }
  for (unsigned i = 0; i < gimple_call_num_args(&call); ++i) {
    if (is_string_literal(gimple_call_arg(&call, i))) hints.block(Heuristic::message);
  }
}

inline void add_statement_hints(basic_block block, Hints& hints) {
  InstructionCounts counts;
  for (auto iterator = gsi_start_bb(block); !gsi_end_p(iterator); gsi_next(&iterator)) {
    gimple* const statement = gsi_stmt(iterator);
    if (const auto* const call = dyn_cast<gcall*>(statement)) {
      ++counts.total;
      add_call_hints(*call, counts, hints);
    } else if (is_gimple_assign(statement) && !gimple_clobber_p(statement)) {
      ++counts.total;
      counts.loads += gimple_assign_load_p(statement) ? 1U : 0U;
      counts.stores += gimple_store_p(statement) ? 1U : 0U;
    } else if (gimple_code(statement) == GIMPLE_PREDICT &&
               (gimple_predict_predictor(statement) == PRED_COLD_LABEL)) {
      hints.block(Heuristic::cold);
    }
  }
  hints.set_instruction_counts(counts);
}

/// The constant that the target of `edge` returns when it is entered through `edge`.
inline std::optional<std::int64_t> get_returned_constant(const edge_def& edge) {
  const auto* const exit = safe_dyn_cast<greturn*>(
      edge.dest->index == EXIT_BLOCK ? nullptr : get_last_statement(edge.dest));
  if (exit == nullptr || gimple_return_retval(exit) == NULL_TREE) return std::nullopt;
  const auto* const phi = safe_dyn_cast<gphi*>(get_definition(gimple_return_retval(exit)));
  if (phi == nullptr || gimple_bb(phi) != edge.dest) return std::nullopt;
  return get_constant_value(gimple_phi_arg_def(phi, edge.dest_idx));
}

/// Reports the successor that `__builtin_expect` predicts for a comparison of its result with a
/// constant. Returns false if `branch` is no such comparison.
inline bool add_expectation_hint(const gcond& branch, unsigned true_position, Hints& hints) {
  const gimple* const call = get_definition(skip_conversions(gimple_cond_lhs(&branch)));
  const tree constant = gimple_cond_rhs(&branch);
  if (call == nullptr || TREE_CODE(constant) != INTEGER_CST) return false;
  const bool has_probability = gimple_call_builtin_p(call, BUILT_IN_EXPECT_WITH_PROBABILITY);
  if (!has_probability && !gimple_call_builtin_p(call, BUILT_IN_EXPECT) &&
      !gimple_call_internal_p(call, IFN_BUILTIN_EXPECT)) {
    return false;
  }
  const tree outcome =
      fold_binary(gimple_cond_code(&branch), boolean_type_node,
                  fold_convert(TREE_TYPE(constant), gimple_call_arg(call, 1)), constant);
  if (outcome == NULL_TREE || TREE_CODE(outcome) != INTEGER_CST) return false;
  const unsigned position = integer_zerop(outcome) ? 1 - true_position : true_position;
  if (has_probability && TREE_CODE(gimple_call_arg(call, 2)) == REAL_CST) {
    constexpr int fraction_bits = 62;
    REAL_VALUE_TYPE scaled;
    real_ldexp(&scaled, TREE_REAL_CST_PTR(gimple_call_arg(call, 2)), fraction_bits);
    const auto probability =
        BranchProbability::fraction(real_to_integer(&scaled), std::uint64_t{1} << fraction_bits);
    if (probability) hints.set_expected_probability(position, *probability);
  } else {
    hints.edge(position, Heuristic::likely);
  }
  return true;
}

inline void add_branch_hints(const gcond& branch, const edge_def& first_edge, Hints& hints) {
  const unsigned true_position = (first_edge.flags & EDGE_TRUE_VALUE) != 0 ? 0 : 1;
  if (add_expectation_hint(branch, true_position, hints)) return;
  hints.set_comparison(describe_condition(branch, /*is_negated=*/true_position != 0));
  const bool exits_if_true = hints.leaves_loop(true_position);
  if (!exits_if_true && !hints.leaves_loop(1 - true_position)) return;
  if (const auto trips = get_constant_trip_count(branch, exits_if_true)) hints.trip_count(*trips);
}

inline void add_gimple_hints(const ::function& body, basic_block block, Hints& hints) {
  add_statement_hints(block, hints);
  gimple* const last = get_last_statement(block);
  if (const auto* const exit = safe_dyn_cast<greturn*>(last)) {
    if (const auto value = get_constant_value(gimple_return_retval(exit))) {
      hints.set_returned_constant(*value);
    }
  }
  if (ends_flow(block)) return;
  const auto* const choice = safe_dyn_cast<gswitch*>(last);
  const edge_def* first_edge = nullptr;
  unsigned position = 0;
  for (const edge_def* edge : get_real_edges(block->succs)) {
    if (position == 0) first_edge = edge;
    if (const auto value = get_returned_constant(*edge))
      hints.set_returned_constant(position, *value);
    if (choice != nullptr && is_default_case(body, *choice, *edge))
      hints.set_default_case(position);
    ++position;
  }
  if (choice != nullptr && position > 2) {
    hints.set_comparison(describe_operands(gimple_switch_index(choice), NULL_TREE));
  } else if (const auto* const branch = safe_dyn_cast<gcond*>(last); branch && position == 2) {
    add_branch_hints(*branch, *first_edge, hints);
  }
}

inline void add_hints(const ::function& body, basic_block block, Hints& hints) {
  if (block->index == ENTRY_BLOCK) hints.set_measured(profile_status_for_fn(&body) == PROFILE_READ);
  if (block->index < NUM_FIXED_BLOCKS) return;
  if (bb_has_eh_pred(block)) hints.block(Heuristic::throws);
  // Every return has an edge to EXIT, so any other end is a call that does not return.
  if (ends_flow(block)) hints.block(Heuristic::unreachable);
  if (!is_rtl(block)) add_gimple_hints(body, block, hints);
}

}  // namespace detail::gcc
BLOCKFREQ_END_NAMESPACE
