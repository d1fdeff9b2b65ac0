// The three encodings of a number in 64 bits, and how a result is rounded to each.
// In all three, zero has no bit set and values order as their bits do.
#pragma once

#include <cstdint>

#include "../../number/checked.hpp"
#include "packed_float.hpp"
#include "unrounded.hpp"
#include "wide_float.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

using CheckedBits = Checked<std::uint64_t>;

/// The base of the fixed-point encodings. A step is `2^-FractionBits`.
template <class Encoding, int FractionBits>
struct FixedPoint {
  static constexpr std::uint64_t one = std::uint64_t{1} << FractionBits;

  BLOCKFREQ_INLINE static constexpr WideFloat widen(std::uint64_t bits) noexcept {
    return WideFloat::of(bits, -FractionBits);
  }
  static constexpr bool is_valid(std::uint64_t bits) noexcept { return bits <= Encoding::largest; }

  static constexpr CheckedBits round(WideFloat value) noexcept {
    return Encoding::round_steps(unrounded(convert_to_steps(value)));
  }
  static constexpr CheckedBits product(WideFloat a, WideFloat b) noexcept {
    return Encoding::round_steps(unrounded_product(convert_to_steps(a), b));
  }
  static constexpr CheckedBits quotient(WideFloat a, WideFloat b) noexcept {
    return Encoding::round_steps(unrounded_quotient(convert_to_steps(a), b));
  }
  static constexpr CheckedBits sum(std::uint64_t a, std::uint64_t b) noexcept {
    const bool clamped = b > Encoding::largest - a;
    return {clamped ? Encoding::largest : a + b, clamped};
  }
  /// `a` must not be less than `b`.
  static constexpr CheckedBits difference(std::uint64_t a, std::uint64_t b) noexcept {
    BLOCKFREQ_ASSERT(a >= b);
    return {a - b};
  }

 private:
  friend Encoding;
  FixedPoint() = default;

  static constexpr WideFloat convert_to_steps(WideFloat value) noexcept {
    return times_power_of_two(value, FractionBits);
  }
};

/// The encoding of Count, Weight and WeightSum.
struct IntegerEncoding : FixedPoint<IntegerEncoding, 0> {
  static constexpr std::uint64_t largest = ~std::uint64_t{0};

  /// To nearest, ties up.
  static constexpr CheckedBits round_steps(Unrounded steps) noexcept {
    if (steps.too_large || (steps.whole == largest && steps.inexact)) return {largest, true};
    return {steps.whole + (steps.half ? 1U : 0U)};
  }
};

/// The encoding of BranchProbability.
struct ProbabilityEncoding : FixedPoint<ProbabilityEncoding, 63> {
  static constexpr std::uint64_t largest = one;

  /// To nearest, ties up, except that only 0 gives 0 and only 1 or more gives 1.
  BLOCKFREQ_INLINE static constexpr CheckedBits round_steps(Unrounded steps) noexcept {
    if (steps.too_large || steps.whole >= one) {
      return {one, steps.too_large || steps.whole > one || steps.inexact};
    }
    if (BLOCKFREQ_UNLIKELY(steps.whole == 0)) return {steps.inexact ? 1U : 0U};
    if (BLOCKFREQ_UNLIKELY(steps.whole == one - 1)) return {steps.whole};
    return {steps.whole + static_cast<std::uint64_t>(steps.half)};
  }
};

/// The encoding of BlockFrequency and Ratio: see packed_float.hpp.
struct FloatEncoding {
  static constexpr std::uint64_t one = packed::pack(WideFloat::one());
  static constexpr std::uint64_t largest = packed::saturated;

  BLOCKFREQ_INLINE static constexpr WideFloat widen(std::uint64_t bits) noexcept {
    return packed::unpack(bits);
  }
  static constexpr bool is_valid(std::uint64_t bits) noexcept {
    return bits == 0 || (bits >= packed::smallest && bits <= largest);
  }

  /// To nearest, ties up.
  BLOCKFREQ_INLINE static constexpr CheckedBits round(WideFloat value) noexcept {
    const bool in_range = value.exponent >= widen(packed::smallest).exponent &&
                          value.exponent < widen(largest).exponent;
    return {packed::pack(value), !in_range && !value.is_zero()};
  }
  BLOCKFREQ_INLINE static constexpr CheckedBits product(WideFloat a, WideFloat b) noexcept {
    return round(a * b);
  }
  BLOCKFREQ_INLINE static constexpr CheckedBits quotient(WideFloat a, WideFloat b) noexcept {
    return round(a / b);
  }
  BLOCKFREQ_INLINE static constexpr CheckedBits sum(std::uint64_t a, std::uint64_t b) noexcept {
    // Sums are the most common operation, and working on the stored bits halves their time. One bit
    // below the larger operand's last is all that rounding needs.
    constexpr int width = packed::fraction_bits;
    constexpr std::uint64_t hidden = std::uint64_t{1} << width;
    const std::uint64_t larger = a < b ? b : a;
    const std::uint64_t smaller = a ^ b ^ larger;
    if (smaller == 0) return {larger, larger == largest};
    const std::uint64_t exponent_gap = (larger >> width) - (smaller >> width);
    const std::uint64_t halves =
        2 * (larger % hidden + hidden) +
        (2 * (smaller % hidden + hidden) >> (exponent_gap < 63 ? exponent_gap : 63));
    const std::uint64_t carry = halves >> (width + 2);
    const std::uint64_t exponent = (larger >> width) + carry;
    if (BLOCKFREQ_UNLIKELY(exponent >= largest >> width)) return {largest, true};
    return {((exponent - 1) << width) + (((halves >> carry) + 1) >> 1)};
  }
  /// `a` must not be less than `b`.
  BLOCKFREQ_INLINE static constexpr CheckedBits difference(std::uint64_t a,
                                                           std::uint64_t b) noexcept {
    return round(absolute_difference(widen(a), widen(b)));
  }
};

/// The result of every division by zero: 0 for a zero dividend, and the largest value otherwise.
template <class Encoding>
constexpr CheckedBits divide_by_zero(bool dividend_is_zero) noexcept {
  return {dividend_is_zero ? 0 : Encoding::largest, true};
}

template <class Encoding>
BLOCKFREQ_INLINE constexpr CheckedBits divide(WideFloat a, WideFloat b) noexcept {
  return b.is_zero() ? divide_by_zero<Encoding>(a.is_zero()) : Encoding::quotient(a, b);
}

/// `steps * numerator / denominator` in a fixed-point encoding, rounded once.
template <class Encoding>
BLOCKFREQ_INLINE constexpr CheckedBits scale_steps(std::uint64_t steps, std::uint64_t numerator,
                                                   std::uint64_t denominator) noexcept {
  if (denominator == 0) return divide_by_zero<Encoding>(steps == 0 || numerator == 0);
  return Encoding::round_steps(unrounded_quotient(multiply_wide(steps, numerator), denominator));
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
