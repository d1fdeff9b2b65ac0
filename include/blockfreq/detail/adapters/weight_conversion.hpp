// Conversions that the adapters share for hosts that store fixed-point probabilities.
#pragma once

#include <algorithm>
#include <cstdint>

#include "../../numbers.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Returns the numerator of the nearest fraction over `denominator`, except that only 0 gives 0 and
/// only 1 gives `denominator`.
constexpr std::uint32_t round_to_numerator(BranchProbability probability,
                                           std::uint32_t denominator) {
  const auto numerator = static_cast<std::uint32_t>(probability.scale(denominator));
  if (numerator == 0 && !probability.is_zero()) return 1;
  return numerator == denominator && !probability.is_one() ? denominator - 1 : numerator;
}

/// True for an empty range too.
template <class Integers>
bool are_all_weights_zero(const Integers& weights) {
  return std::all_of(weights.begin(), weights.end(), [](auto weight) { return weight == 0; });
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
