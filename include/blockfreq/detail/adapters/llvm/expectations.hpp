// Reads what annotations say about a branch: `llvm.expect` before and after it is lowered to
// weights, and the estimated trip count of a loop.
#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Metadata.h>

#include <algorithm>
#include <cstdint>
#include <optional>

#include "../../../estimate/hints.hpp"
#include "prof_weights.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::llvm_ir {

/// A call of `llvm.expect` or `llvm.expect.with.probability`, and the value that an expression of
/// its result has if the expectation holds.
struct Expectation {
  const llvm::CallInst* call;
  llvm::APInt value;
};

/// Evaluates `value` through at most `depth` integer conversions, negations and comparisons with
/// constants. Empty if that does not end at an expectation.
// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it
inline std::optional<Expectation> evaluate_expectation(const llvm::Value* value, int depth = 6) {
  if (const auto* const call = llvm::dyn_cast<llvm::CallInst>(value)) {
    const llvm::Function* const callee = call->getCalledFunction();
    if (callee == nullptr ||
        (callee->getIntrinsicID() != llvm::Intrinsic::expect &&
         callee->getIntrinsicID() != llvm::Intrinsic::expect_with_probability)) {
      return std::nullopt;
    }
    const auto* const expected = llvm::dyn_cast<llvm::ConstantInt>(call->getArgOperand(1));
    if (expected == nullptr) return std::nullopt;
    return Expectation{call, expected->getValue()};
  }
  const auto* const instruction = llvm::dyn_cast<llvm::Instruction>(value);
  if (instruction == nullptr || depth == 0) return std::nullopt;
  if (llvm::isa<llvm::ZExtInst, llvm::SExtInst, llvm::TruncInst>(instruction)) {
    auto result = evaluate_expectation(instruction->getOperand(0), depth - 1);
    if (!result) return result;
    const unsigned width = instruction->getType()->getScalarSizeInBits();
    result->value = llvm::isa<llvm::SExtInst>(instruction) ? result->value.sext(width)
                                                           : result->value.zextOrTrunc(width);
    return result;
  }
  const auto* const compare = llvm::dyn_cast<llvm::ICmpInst>(instruction);
  if (compare == nullptr && instruction->getOpcode() != llvm::Instruction::Xor) return std::nullopt;
  const bool is_swapped = llvm::isa<llvm::ConstantInt>(instruction->getOperand(0));
  const auto* const constant =
      llvm::dyn_cast<llvm::ConstantInt>(instruction->getOperand(is_swapped ? 0 : 1));
  if (constant == nullptr) return std::nullopt;
  auto result = evaluate_expectation(instruction->getOperand(is_swapped ? 1 : 0), depth - 1);
  if (!result) return result;
  if (compare == nullptr) {
    result->value ^= constant->getValue();
  } else {
    const auto predicate = is_swapped ? compare->getSwappedPredicate() : compare->getPredicate();
    const bool holds = llvm::ICmpInst::compare(result->value, constant->getValue(), predicate);
    result->value = llvm::APInt(1, holds ? 1 : 0);
  }
  return result;
}

/// Converts a `double` constant between 0 and 1 from its bits, without floating-point arithmetic.
inline BranchProbability convert_probability(const llvm::ConstantFP& constant) {
  constexpr std::uint64_t one = std::uint64_t{1} << 62;
  const std::uint64_t bits = constant.getValueAPF().bitcastToAPInt().getLimitedValue();
  const std::uint64_t exponent = bits >> 52;
  if (exponent >= 1023) {
    return constant.isNegative() ? BranchProbability::zero() : BranchProbability::one();
  }
  const std::uint64_t shift = (std::min)(1023 - exponent, std::uint64_t{63});
  const std::uint64_t taken = (one | (bits << 12 >> 2)) >> shift;
  return BranchProbability::from_weights(taken, one - taken);
}

/// Reports that `call` expects the successor at `position`.
inline void add_expectation_hint(const llvm::CallInst& call, unsigned position, Hints& hints) {
  const auto* const probability =
      call.arg_size() == 3 ? llvm::dyn_cast<llvm::ConstantFP>(call.getArgOperand(2)) : nullptr;
  if (probability == nullptr) {
    hints.edge(position, Heuristic::likely);
  } else {
    hints.set_expected_probability(position, convert_probability(*probability));
  }
}

/// Whether the weights of `block` come from `llvm.expect`. Some passes drop the "expected" origin
/// when they update weights, so without a measured profile its ratio of 2000:1 also counts.
inline bool has_expected_weights(const llvm::BasicBlock& block) {
  const ProfWeights weights(block);
  if (weights.is_expected()) return true;
  if (weights.size() != 2 || block.getParent()->hasMetadata(llvm::LLVMContext::MD_prof)) {
    return false;
  }
  const std::uint64_t smaller = (std::min)(weights[0], weights[1]);
  const std::uint64_t ratio = smaller == 0 ? 0 : (std::max)(weights[0], weights[1]) / smaller;
  return ratio >= 1990 && ratio <= 2010;
}

/// The value of `llvm.loop.estimated_trip_count` on a latch's `terminator`, or 0.
inline std::uint64_t get_estimated_trip_count(const llvm::Instruction& terminator) {
  const llvm::MDNode* const properties = terminator.getMetadata(llvm::LLVMContext::MD_loop);
  if (properties == nullptr) return 0;
  for (const llvm::MDOperand& operand : properties->operands()) {
    const auto* const property = llvm::dyn_cast_or_null<llvm::MDNode>(operand.get());
    if (property == properties || property == nullptr || property->getNumOperands() != 2 ||
        !has_label(property, "llvm.loop.estimated_trip_count")) {
      continue;
    }
    const auto* const count =
        llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(property->getOperand(1));
    return count == nullptr ? 0 : count->getLimitedValue();
  }
  return 0;
}

}  // namespace detail::llvm_ir
BLOCKFREQ_END_NAMESPACE
