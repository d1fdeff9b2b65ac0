// Derives a constant trip count from a loop's exit test. ScalarEvolution would find more of them,
// but costs far more than the rest of an estimate.
#pragma once

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

#include <cstdint>
#include <optional>

#include "../../../estimate/hints.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::llvm_ir {

/// A value that starts at a constant and changes by a constant in each iteration.
struct InductionVariable {
  const llvm::BasicBlock* header;
  llvm::APInt first;
  llvm::APInt step;
};

/// Matches `phi [start, next]` with `next = add phi, step`, given either the phi or `next`.
inline std::optional<InductionVariable> match_counter(const llvm::Value* value) {
  const auto* const increment = llvm::dyn_cast<llvm::BinaryOperator>(value);
  const auto* const phi =
      llvm::dyn_cast<llvm::PHINode>(increment ? increment->getOperand(0) : value);
  if (phi == nullptr || phi->getNumIncomingValues() != 2) return std::nullopt;
  const unsigned start_index = llvm::isa<llvm::ConstantInt>(phi->getIncomingValue(0)) ? 0 : 1;
  const auto* const start = llvm::dyn_cast<llvm::ConstantInt>(phi->getIncomingValue(start_index));
  const auto* const next =
      llvm::dyn_cast<llvm::BinaryOperator>(phi->getIncomingValue(1 - start_index));
  if (start == nullptr || next == nullptr || (increment != nullptr && increment != next) ||
      next->getOpcode() != llvm::Instruction::Add || next->getOperand(0) != phi) {
    return std::nullopt;
  }
  const auto* const step = llvm::dyn_cast<llvm::ConstantInt>(next->getOperand(1));
  if (step == nullptr || step->isZero()) return std::nullopt;
  const llvm::APInt& first = start->getValue();
  return InductionVariable{phi->getParent(), increment ? first + step->getValue() : first,
                           step->getValue()};
}

/// The number of tests until `counter` is outside `staying_range`. Empty if it wraps around into
/// that range again without having been outside it.
inline std::optional<std::uint64_t> count_tests_until_exit(
    const InductionVariable& counter, const llvm::ConstantRange& staying_range) {
  if (!staying_range.contains(counter.first)) return 1;
  const llvm::APInt remaining_distance = counter.step.isNegative()
                                             ? counter.first - staying_range.getLower()
                                             : staying_range.getUpper() - 1 - counter.first;
  const llvm::APInt steps = remaining_distance.udiv(counter.step.abs()) + 1;
  if (staying_range.contains(counter.first + steps * counter.step)) return std::nullopt;
  return steps.getLimitedValue(UINT64_MAX - 1) + 1;
}

/// `branch` tests `compare`, stays in its innermost loop at `position`, and else leaves it.
inline void add_trip_count_hint(const llvm::BranchInst& branch, const llvm::ICmpInst& compare,
                                unsigned position, Hints& hints) {
  // The remainder loop of an unrolled loop counts from 0 to `n & mask`.
  const auto* const masked = llvm::dyn_cast<llvm::BinaryOperator>(compare.getOperand(1));
  const bool is_masked = masked != nullptr && masked->getOpcode() == llvm::Instruction::And;
  const auto* const limit =
      llvm::dyn_cast<llvm::ConstantInt>(is_masked ? masked->getOperand(1) : compare.getOperand(1));
  const auto counter = limit ? match_counter(compare.getOperand(0)) : std::nullopt;
  if (!counter) return;
  // The counter must belong to this loop, not to an enclosing one.
  const llvm::BasicBlock* const next = branch.getSuccessor(position);
  if (counter->header != branch.getParent() && counter->header != next &&
      (next->getTerminator() == nullptr || counter->header != next->getSingleSuccessor())) {
    return;
  }
  constexpr std::uint64_t max_remainder = 15;
  if (is_masked &&
      !(limit->getValue().ule(max_remainder) && counter->first.ule(1) && counter->step.isOne())) {
    return;
  }
  const auto predicate = position == 0 ? compare.getPredicate() : compare.getInversePredicate();
  const auto trips = count_tests_until_exit(
      *counter, llvm::ConstantRange::makeExactICmpRegion(predicate, limit->getValue()));
  if (trips) hints.trip_count(is_masked ? *trips / 2 + 1 : *trips);
}

}  // namespace detail::llvm_ir
BLOCKFREQ_END_NAMESPACE
