// Gives `estimate` the hints for an IR block.
#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>

#include "../../../estimate/hints.hpp"
#include "blocks.hpp"
#include "comparison.hpp"
#include "edges.hpp"
#include "expectations.hpp"
#include "trip_count.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::llvm_ir {

inline bool is_string_literal(const llvm::Value* value) {
  const auto* const global = llvm::dyn_cast<llvm::GlobalVariable>(value);
  if (global == nullptr || !global->isConstant() || !global->hasInitializer()) return false;
  const auto* const text = llvm::dyn_cast<llvm::ConstantDataArray>(global->getInitializer());
  return text != nullptr && text->isCString();
}

inline void add_call_hints(const llvm::CallBase& call, InstructionCounts& counts, Hints& hints) {
  const llvm::Function* const callee = call.getCalledFunction();
  switch (callee == nullptr ? llvm::Intrinsic::not_intrinsic : callee->getIntrinsicID()) {
    case llvm::Intrinsic::not_intrinsic:
      break;
    case llvm::Intrinsic::experimental_deoptimize:
      return hints.block(Heuristic::unreachable);
    case llvm::Intrinsic::memcpy:
    case llvm::Intrinsic::memmove:
    case llvm::Intrinsic::memset:
      ++counts.stores;
      [[fallthrough]];
    default:
      ++counts.total;
      [[fallthrough]];
    case llvm::Intrinsic::assume:
    case llvm::Intrinsic::lifetime_start:
    case llvm::Intrinsic::lifetime_end:
    case llvm::Intrinsic::pseudoprobe:
    case llvm::Intrinsic::dbg_declare:
    case llvm::Intrinsic::dbg_label:
    case llvm::Intrinsic::dbg_value:
    case llvm::Intrinsic::dbg_assign:
      return;
  }
  ++counts.total;
  ++counts.calls;
  if (call.hasFnAttr(llvm::Attribute::Cold)) hints.block(Heuristic::cold);
  for (const llvm::Value* argument : call.args()) {
    if (is_string_literal(argument)) hints.block(Heuristic::message);
  }
}

inline void add_instruction_hints(const llvm::BasicBlock& block, Hints& hints) {
  // This loop is bound by memory latency. Instructions that were created together tend to be
  // adjacent in memory, and take up to three cache lines each.
  constexpr int prefetch_distance = 32;
  InstructionCounts counts;
  for (const llvm::Instruction& instruction : block) {
    for (const int line : {0, 1, 2})
      prefetch(&instruction, (prefetch_distance + line) * cache_line);
    if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
      add_call_hints(*call, counts, hints);
    } else if (BLOCKFREQ_UNLIKELY(instruction.isEHPad())) {
      hints.block(Heuristic::throws);
    } else {
      const bool is_free =
          llvm::isa<llvm::PHINode, llvm::AllocaInst>(instruction) || instruction.isTerminator();
      counts.total += is_free ? 0U : 1U;
      counts.loads += llvm::isa<llvm::LoadInst>(instruction) ? 1U : 0U;
      counts.stores += llvm::isa<llvm::StoreInst>(instruction) ? 1U : 0U;
    }
  }
  hints.set_instruction_counts(counts);
}

/// The constant that `target` returns when it is entered from `source`, if a phi selects one.
inline std::optional<std::int64_t> get_returned_constant(const llvm::BasicBlock& source,
                                                         const llvm::BasicBlock& target) {
  const auto* const exit = llvm::dyn_cast_or_null<llvm::ReturnInst>(target.getTerminator());
  const auto* const phi =
      exit ? llvm::dyn_cast_or_null<llvm::PHINode>(exit->getReturnValue()) : nullptr;
  // Finding `source` is a linear search, which a very large phi would make quadratic.
  constexpr unsigned max_incoming_count = 256;
  if (phi == nullptr || phi->getParent() != &target ||
      phi->getNumIncomingValues() > max_incoming_count) {
    return std::nullopt;
  }
  const int index = phi->getBasicBlockIndex(&source);
  if (index < 0) return std::nullopt;
  return get_constant_value(phi->getIncomingValue(static_cast<unsigned>(index)));
}

inline void add_branch_hints(const llvm::BranchInst& branch, Hints& hints) {
  const llvm::Value& condition = *branch.getCondition();
  const Comparison comparison = describe_condition(condition);
  // The result of `llvm.expect` is `other`, and its negation is `arithmetic`.
  if (comparison.left == Comparison::Operand::other ||
      comparison.left == Comparison::Operand::arithmetic) {
    if (const auto expectation = evaluate_expectation(&condition)) {
      return add_expectation_hint(*expectation->call, expectation->value.isZero() ? 1 : 0, hints);
    }
  }
  hints.set_comparison(comparison);
  const auto* const compare = llvm::dyn_cast<llvm::ICmpInst>(&condition);
  if (compare == nullptr || comparison.left != Comparison::Operand::induction_variable) return;
  const bool exits_if_true = hints.leaves_loop(0);
  if (exits_if_true || hints.leaves_loop(1)) {
    add_trip_count_hint(branch, *compare, exits_if_true ? 1 : 0, hints);
  }
}

/// Successor 0 of a switch is its default case.
inline void add_switch_hints(const llvm::SwitchInst& choice, Hints& hints) {
  if (const auto expectation = evaluate_expectation(choice.getCondition())) {
    unsigned position = 0;
    for (const auto& each : choice.cases()) {
      if (each.getCaseValue()->getValue() == expectation->value)
        position = each.getSuccessorIndex();
    }
    return add_expectation_hint(*expectation->call, position, hints);
  }
  const std::int64_t first_case =
      choice.getNumCases() == 0 ? 0 : *get_constant_value(choice.case_begin()->getCaseValue());
  hints.set_comparison(describe_inequality(*choice.getCondition(), first_case));
  hints.set_default_case(0);
}

inline void add_terminator_hints(const llvm::Instruction& terminator, Hints& hints) {
  if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&terminator)) {
    if (branch->isConditional()) add_branch_hints(*branch, hints);
  } else if (const auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(&terminator)) {
    if (invoke->doesNotReturn()) hints.edge(0, Heuristic::unreachable);
  } else if (const auto* exit = llvm::dyn_cast<llvm::ReturnInst>(&terminator)) {
    if (exit->getReturnValue() == nullptr) return;
    if (const auto value = get_constant_value(exit->getReturnValue())) {
      hints.set_returned_constant(*value);
    }
  } else if (const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&terminator)) {
    add_switch_hints(*choice, hints);
  } else if (llvm::isa<llvm::UnreachableInst>(terminator)) {
    hints.block(Heuristic::unreachable);
  } else if (llvm::isa<llvm::ResumeInst>(terminator)) {
    hints.block(Heuristic::throws);
  }
}

inline void add_ir_hints(const llvm::BasicBlock& block, Hints& hints) {
  const llvm::Function& function = *block.getParent();
  if (&block == &function.getEntryBlock()) {
    hints.set_measured(function.hasMetadata() && function.getEntryCount().has_value());
  }
  const IrSuccessors successors(block);
  const llvm::Instruction* const terminator = successors.terminator();
  if (terminator == nullptr) return;
  add_instruction_hints(block, hints);
  add_terminator_hints(*terminator, hints);
  if (!function.getReturnType()->isVoidTy()) {
    for (unsigned position = 0; position < successors.size(); ++position) {
      if (const auto value = get_returned_constant(block, *successors[position])) {
        hints.set_returned_constant(position, *value);
      }
    }
  }
  if (!terminator->hasMetadataOtherThanDebugLoc()) return;
  if (has_expected_weights(block)) hints.mark_weights_as_expected();
  if (const std::uint64_t trips = get_estimated_trip_count(*terminator)) {
    hints.set_average_trip_count(trips);
  }
}

}  // namespace detail::llvm_ir
BLOCKFREQ_END_NAMESPACE
