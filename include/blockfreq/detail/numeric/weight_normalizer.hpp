// Turns one block's weights into unrounded probabilities, for the solver.
#pragma once

#include <cstdint>

#include "wide_float.hpp"
#include "zero_weight_rule.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Pass every weight to `add`, call `finish`, then query each weight's `probability`.
class WeightNormalizer {
 public:
  BLOCKFREQ_INLINE constexpr void add(std::uint64_t weight) {
    sum_ = sum_ + Uint128{0, weight};
    zero_count_ += weight == 0 ? 1 : 0;
  }

  /// There must be at least one weight.
  BLOCKFREQ_INLINE constexpr void finish(bool zero_is_rare) {
    WideFloat total = WideFloat::of(sum_);
    if (BLOCKFREQ_UNLIKELY(zero_is_rare) || total.is_zero()) {
      const ZeroWeightRule rule(total.is_zero(), zero_is_rare);
      zero_weight_ = rule.get_zero_weight();
      total += rule.get_zero_weight(zero_count_);
    }
    // Single edges and hosts that store probabilities give powers of two, which need no division.
    inverse_total_ = total.significand == WideFloat::top_bit
                         ? WideFloat::power_of_two(-total.exponent)
                         : WideFloat::one() / total;
  }

  BLOCKFREQ_INLINE constexpr WideFloat probability(std::uint64_t weight) const {
    if (weight == 0) return zero_weight_ * inverse_total_;
    return multiply_positive(WideFloat::of(weight), inverse_total_);
  }

 private:
  Uint128 sum_;
  std::uint64_t zero_count_ = 0;
  WideFloat zero_weight_ = WideFloat::zero();
  WideFloat inverse_total_ = WideFloat::zero();
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
