// Rounds weights to LLVM's 31-bit probabilities.
#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/BranchProbability.h>

#include <cstddef>
#include <cstdint>

#include "../../../array_view.hpp"
#include "../../../numbers.hpp"
#include "../weight_conversion.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::llvm_ir {

/// An `llvm::BranchProbability` is a multiple of 2^-`probability_bits`.
inline constexpr int probability_bits = 31;

/// Each probability is rounded separately, so equal weights stay equal. LLVM allows the sum to miss
/// 1 by one unit for each edge. Zeros split evenly among the edges whose index is not
/// `is_exceptional`.
template <class IsExceptional>
llvm::SmallVector<llvm::BranchProbability> round_probabilities(
    ArrayView<const std::uint64_t> weights, IsExceptional is_exceptional) {
  const std::size_t edge_count = weights.size();
  llvm::SmallVector<std::uint64_t> integers(weights.begin(), weights.end());
  if (are_all_weights_zero(weights)) {
    for (std::size_t i = 0; i < edge_count; ++i) integers[i] = is_exceptional(i) ? 0 : 1;
  }
  llvm::SmallVector<BranchProbability> shares(edge_count);
  probabilities_from_weights(integers, shares);

  // Numerators that a rule has only moved must not be rounded again.
  const std::uint32_t denominator = llvm::BranchProbability::getDenominator();
  WeightSum sum;
  for (const std::uint64_t weight : integers) sum += weight;
  const bool are_numerators = sum.value() <= denominator + edge_count &&
                              sum.value() + edge_count >= denominator &&
                              *llvm::max_element(integers) <= denominator;

  llvm::SmallVector<llvm::BranchProbability> probabilities;
  for (std::size_t i = 0; i < edge_count; ++i) {
    probabilities.push_back(llvm::BranchProbability::getRaw(
        are_numerators ? static_cast<std::uint32_t>(integers[i])
                       : round_to_numerator(shares[i], denominator)));
  }
  return probabilities;
}

}  // namespace detail::llvm_ir
BLOCKFREQ_END_NAMESPACE
