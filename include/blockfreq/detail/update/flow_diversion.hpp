// The one subtraction of weights that the rules cannot avoid, and the precision that it loses.
#pragma once

#include <algorithm>
#include <cstdint>

#include "../../update/amount.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

struct DivertedWeight {
  Amount weight;
  /// See BlockFlags.
  std::uint16_t error_amplification;
  /// The edge carried less than was removed.
  bool is_clamped;
  bool is_cancelled;
};

/// The new weight of an edge that has `own_weight` beside `other_weights`, once `removed`
/// executions of its block, which all took it, are gone and `remaining` are left.
inline DivertedWeight subtract_diverted_flow(Amount own_weight, Amount other_weights,
                                             Amount removed, Amount remaining,
                                             std::uint16_t error_amplification) {
  // In units of weight, the result is both `own_weight - removed` and `remaining - other_weights`.
  // The smaller pair loses less.
  const Amount weight_per_execution = (own_weight + other_weights) / (removed + remaining);
  const bool subtracts_from_own = own_weight < remaining * weight_per_execution;
  const Amount minuend = subtracts_from_own ? own_weight : remaining * weight_per_execution;
  const Amount subtrahend = subtracts_from_own ? removed * weight_per_execution : other_weights;
  const Amount difference = absolute_difference(minuend, subtrahend);
  constexpr Amount rounding_error = to_amount(WideFloat::power_of_two(-42));
  const bool is_within_rounding = difference < minuend * rounding_error;
  if (is_within_rounding || minuend < subtrahend)
    return {0, error_amplification, !is_within_rounding, is_within_rounding};

  // Many mild cancellations in one block lose as much precision as a severe one. The amplification
  // is counted in units of 1/64.
  constexpr std::uint64_t unit_count = 64;
  constexpr std::uint64_t limit = 256 * unit_count;
  const std::uint64_t amplified =
      (minuend / difference * (error_amplification + unit_count)).as<Count>().value();
  return {difference, static_cast<std::uint16_t>((std::min)(amplified, limit) - unit_count), false,
          amplified > limit};
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
