// The one definition of what a zero weight means.
#pragma once

#include <cstdint>

#include "wide_float.hpp"
#include "wide_integer.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// With `Options::zero_is_rare`, a zero among positive weights counts as 2^-`rare_weight_bits`.
inline constexpr int rare_weight_bits = 32;
inline constexpr WideFloat rare_weight = WideFloat::power_of_two(-rare_weight_bits);

/// Maps the stored weights of one block to its effective weights, which probabilities are computed
/// from. A positive weight is unchanged. A zero counts as 1 if `all_zero`, so that the block splits
/// evenly; otherwise as `rare_weight` if `zero_is_rare`, and as 0 if not.
class ZeroWeightRule {
 public:
  BLOCKFREQ_INLINE constexpr ZeroWeightRule(bool all_zero, bool zero_is_rare) noexcept
      : zeros_are_positive_(all_zero || zero_is_rare),
        fraction_bits_(zero_is_rare && !all_zero ? rare_weight_bits : 0) {}

  /// The effective weight of `zero_count` zeros together.
  BLOCKFREQ_INLINE constexpr WideFloat get_zero_weight(
      std::uint64_t zero_count = 1) const noexcept {
    return WideFloat::of(zeros_are_positive_ ? zero_count : 0, -fraction_bits_);
  }

  BLOCKFREQ_INLINE constexpr WideFloat get_effective_weight(WideFloat weight) const noexcept {
    return weight.is_zero() ? get_zero_weight() : weight;
  }

  /// The effective weight of edges whose stored weights add up to `sum` and include `zero_count`
  /// zeros, exactly, in a fixed-point unit that is the same for the whole block.
  constexpr Uint128 get_fixed_point_weight(Uint128 sum, std::uint64_t zero_count) const noexcept {
    if (!zeros_are_positive_) return sum;
    const Uint128 low = multiply_wide(sum.low, std::uint64_t{1} << fraction_bits_);
    return low + Uint128{sum.high << fraction_bits_, zero_count};
  }

 private:
  bool zeros_are_positive_;
  int fraction_bits_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
