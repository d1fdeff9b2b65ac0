// The working number of the library: a non-negative software float with a 64-bit significand and an
// exponent that no accepted graph can exhaust.
//
// Every operation truncates its exact result, so it is low by less than 2^-63, relative. Truncating
// and then rounding half up to fewer bits equals rounding the exact result, which lets the public
// types promise correct rounding. The operators avoid branches: their operands are unpredictable.
#pragma once

#include <cstdint>

#include "../support/config.hpp"
#include "wide_integer.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The value `significand / 2^63 * 2^exponent`. The significand's top bit is set, except in zero.
/// It has no default value, so that arrays of it cost nothing to create.
struct WideFloat {
  std::uint64_t significand;
  std::int64_t exponent;

  static constexpr std::uint64_t top_bit = std::uint64_t{1} << 63;
  /// Below every other exponent, so that addition and comparison need no case for zero.
  static constexpr std::int64_t zero_exponent = -(std::int64_t{1} << 60);

  static constexpr WideFloat zero() noexcept { return {0, zero_exponent}; }
  static constexpr WideFloat one() noexcept { return {top_bit, 0}; }
  static constexpr WideFloat power_of_two(std::int64_t power) noexcept { return {top_bit, power}; }

  /// `value * 2^power`, exactly.
  BLOCKFREQ_INLINE static constexpr WideFloat of(std::uint64_t value,
                                                 std::int64_t power = 0) noexcept {
    if (value == 0) return zero();
    const int shift = leading_zeros(value);
    return {value << shift, power + 63 - shift};
  }

  /// `value * 2^power`, truncated.
  BLOCKFREQ_INLINE static constexpr WideFloat of(Uint128 value, std::int64_t power = 0) noexcept {
    if (value.high == 0) return of(value.low, power);
    const int shift = leading_zeros(value.high);
    return {(value.high << shift) | (value.low >> 1 >> (63 - shift)), power + 127 - shift};
  }

  constexpr bool is_zero() const noexcept { return significand == 0; }
};

BLOCKFREQ_INLINE constexpr bool operator<(WideFloat a, WideFloat b) noexcept {
  return a.exponent != b.exponent ? a.exponent < b.exponent : a.significand < b.significand;
}

BLOCKFREQ_INLINE constexpr bool operator==(WideFloat a, WideFloat b) noexcept {
  return a.exponent == b.exponent && a.significand == b.significand;
}

BLOCKFREQ_INLINE constexpr WideFloat operator+(WideFloat a, WideFloat b) noexcept {
  // Masks, because compilers turn a conditional swap into a branch.
  const auto difference = static_cast<std::uint64_t>(a.exponent - b.exponent);
  const std::uint64_t b_is_larger = 0 - (difference >> 63);
  const std::uint64_t swap = (a.significand ^ b.significand) & b_is_larger;
  const std::uint64_t gap = (difference ^ b_is_larger) - b_is_larger;
  const std::uint64_t overlaps = 0 - static_cast<std::uint64_t>(gap < 64);
  const std::uint64_t addend = ((b.significand ^ swap) >> (gap & 63)) & overlaps;
  const std::uint64_t sum = (a.significand ^ swap) + addend;
  const std::uint64_t carry = sum < addend ? 1 : 0;
  const std::int64_t exponent = a.exponent < b.exponent ? b.exponent : a.exponent;
  return {(sum >> carry) | (carry << 63), exponent + static_cast<std::int64_t>(carry)};
}

/// The product of two values that are not zero.
BLOCKFREQ_INLINE constexpr WideFloat multiply_positive(WideFloat a, WideFloat b) noexcept {
  const Uint128 product = multiply_wide(a.significand, b.significand);
  const std::uint64_t full = product.high >> 63;
  const std::uint64_t doubling = (product.high + (product.low >> 63)) & (full - 1);
  return {product.high + doubling, a.exponent + b.exponent + static_cast<std::int64_t>(full)};
}

BLOCKFREQ_INLINE constexpr WideFloat operator*(WideFloat a, WideFloat b) noexcept {
  const WideFloat product = multiply_positive(a, b);
  return {product.significand, product.is_zero() ? WideFloat::zero_exponent : product.exponent};
}

/// `b` must not be zero.
BLOCKFREQ_INLINE constexpr WideFloat operator/(WideFloat a, WideFloat b) noexcept {
  if (a.is_zero()) return a;
  const std::uint64_t full = a.significand >= b.significand ? 1 : 0;
  const Uint128 dividend{a.significand >> full, (a.significand & full) << 63};
  return {divide_wide(dividend, b.significand).quotient,
          a.exponent - b.exponent - 1 + static_cast<std::int64_t>(full)};
}

BLOCKFREQ_INLINE constexpr WideFloat& operator+=(WideFloat& a, WideFloat b) noexcept {
  return a = a + b;
}

BLOCKFREQ_INLINE constexpr WideFloat& operator*=(WideFloat& a, WideFloat b) noexcept {
  return a = a * b;
}

/// `total += term`, faster where the total is usually still zero.
BLOCKFREQ_INLINE constexpr void accumulate(WideFloat& total, WideFloat term) noexcept {
  total = total.is_zero() ? term : total + term;
}

/// `|a - b|`. There is no operator for it, since cancellation amplifies the operands' errors.
constexpr WideFloat absolute_difference(WideFloat a, WideFloat b) noexcept {
  const WideFloat larger = a < b ? b : a;
  const WideFloat smaller = a < b ? a : b;
  if (smaller.is_zero()) return larger;
  // The smaller operand in units of the larger one's last bit / 2^64. It is rounded up where it
  // does not fit, so that the difference is still truncated.
  const std::int64_t gap = larger.exponent - smaller.exponent;
  Uint128 aligned{0, 1};
  if (gap < 64) {
    aligned = {smaller.significand >> gap, smaller.significand << 1 << (63 - gap)};
  } else if (gap < 128) {
    aligned.low = ((smaller.significand - 1) >> (gap - 64)) + 1;
  }
  const std::uint64_t borrow = aligned.low != 0 ? 1 : 0;
  return WideFloat::of(Uint128{larger.significand - aligned.high - borrow, 0 - aligned.low},
                       larger.exponent - 127);
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
