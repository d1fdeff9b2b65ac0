// Products and quotients that keep all that is needed to round them correctly to 64 bits.
// A WideFloat cannot: it has no bit to spare below a 64-bit integer.
#pragma once

#include <cstdint>

#include "wide_float.hpp"
#include "wide_integer.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The integer part of a real number, and what rounding needs to know of its fraction.
struct Unrounded {
  std::uint64_t whole = 0;
  bool half = false;       ///< The fraction is at least 1/2.
  bool inexact = false;    ///< The fraction is not 0.
  bool too_large = false;  ///< The number is 2^64 or more, and the other members are unspecified.

  static constexpr Unrounded overflow() noexcept { return {0, false, false, true}; }
};

constexpr bool is_less(Uint128 a, Uint128 b) noexcept {
  return a.high != b.high ? a.high < b.high : a.low < b.low;
}

/// `a` must not be less than `b`.
constexpr Uint128 subtract_wide(Uint128 a, Uint128 b) noexcept {
  BLOCKFREQ_ASSERT(!is_less(a, b));
  return {a.high - b.high - (a.low < b.low ? 1U : 0U), a.low - b.low};
}

/// `value / 2^shift`, truncated. The shift must not be negative.
constexpr Uint128 shift_right(Uint128 value, std::int64_t shift) noexcept {
  BLOCKFREQ_ASSERT(shift >= 0);
  if (shift >= 64) return {0, shift < 128 ? value.high >> (shift - 64) : 0};
  return {value.high >> shift, (value.low >> shift) | (value.high << 1 << (63 - shift))};
}

/// `value / 2^63`, for a value below 2^127.
BLOCKFREQ_INLINE constexpr Unrounded divide_by_2_pow_63(Uint128 value) noexcept {
  return {(value.high << 1) | (value.low >> 63), ((value.low >> 62) & 1) != 0, value.low << 1 != 0};
}

/// `value`, with `extra_bits` as the next 64 bits of its significand.
constexpr Unrounded unrounded(WideFloat value, std::uint64_t extra_bits = 0) noexcept {
  if (value.exponent > 63) return Unrounded::overflow();
  if (value.exponent == 63) return {value.significand, extra_bits >> 63 != 0, extra_bits != 0};
  if (value.exponent < -1) return {0, false, !value.is_zero()};
  const std::uint64_t fraction = value.significand << (value.exponent + 1);
  return {value.significand >> 1 >> (62 - value.exponent), fraction >> 63 != 0,
          (fraction | extra_bits) != 0};
}

constexpr WideFloat times_power_of_two(WideFloat value, std::int64_t power) noexcept {
  return {value.significand, value.is_zero() ? value.exponent : value.exponent + power};
}

/// `value` as an integer, on the scale where `largest` is its own significand. It is rounded to
/// nearest, but a positive value stays positive. `value` must not exceed `largest`.
constexpr std::uint64_t align_significand(WideFloat largest, WideFloat value) noexcept {
  const Unrounded aligned = unrounded(times_power_of_two(value, 63 - largest.exponent));
  return aligned.whole + (aligned.half || (aligned.whole == 0 && aligned.inexact) ? 1U : 0U);
}

constexpr Unrounded unrounded_product(WideFloat a, WideFloat b) noexcept {
  const Uint128 product = multiply_wide(a.significand, b.significand);
  return unrounded(a * b, product.high >> 63 != 0 ? product.low : product.low << 1);
}

/// `b` must not be zero.
constexpr Unrounded unrounded_quotient(WideFloat a, WideFloat b) noexcept {
  const WideFloat quotient = a / b;
  // The remainder is less than 2^64, so the low words of the division determine it.
  const std::uint64_t dividend_low = a.significand >= b.significand ? a.significand << 63 : 0;
  const std::uint64_t remainder = dividend_low - quotient.significand * b.significand;
  const std::uint64_t half = remainder >= b.significand - remainder ? WideFloat::top_bit : 0;
  return unrounded(quotient, half | (remainder != 0 ? 1U : 0U));
}

/// The divisor must not be zero.
BLOCKFREQ_INLINE constexpr Unrounded unrounded_quotient(Uint128 dividend,
                                                        std::uint64_t divisor) noexcept {
  if (dividend.high >= divisor) return Unrounded::overflow();
  const Division division = divide_wide(dividend, divisor);
  return {division.quotient, division.remainder >= divisor - division.remainder,
          division.remainder != 0};
}

/// `part * 2^63 / total`, where `part <= total` and `0 < total < 2^127`.
constexpr Unrounded unrounded_share(Uint128 part, Uint128 total) noexcept {
  BLOCKFREQ_ASSERT(!is_less(total, part) && total.high >> 63 == 0);
  if (total.high == 0) return unrounded_quotient({part.low >> 1, part.low << 63}, total.low);
  // Sums of 2^64 or more are rare, so bitwise long division is fast enough.
  std::uint64_t quotient = 0;
  for (int bit = 0; bit < 64; ++bit) {
    const bool fits = !is_less(part, total);
    if (fits) part = subtract_wide(part, total);
    quotient = (quotient << 1) | (fits ? 1U : 0U);
    part = part + part;
  }
  return {quotient, !is_less(part, total), (part.high | part.low) != 0};
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
