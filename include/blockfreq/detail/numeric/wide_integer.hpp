// 128-bit products and quotients of 64-bit integers.
//
// Each operation has a native and a portable form that give the same bits. Defining
// BLOCKFREQ_PORTABLE_ARITHMETIC forces the portable one.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../../failure.hpp"
#include "../support/config.hpp"

#if defined(__SIZEOF_INT128__) && !defined(BLOCKFREQ_PORTABLE_ARITHMETIC)
#define BLOCKFREQ_NATIVE_ARITHMETIC 1
#else
#define BLOCKFREQ_NATIVE_ARITHMETIC 0
#endif

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

struct Uint128 {
  std::uint64_t high = 0;
  std::uint64_t low = 0;
};

/// Wraps at 2^128.
BLOCKFREQ_INLINE constexpr Uint128 operator+(Uint128 a, Uint128 b) noexcept {
  const std::uint64_t low = a.low + b.low;
  return {a.high + b.high + (low < b.low ? 1U : 0U), low};
}

/// `value` must not be 0.
BLOCKFREQ_INLINE constexpr int leading_zeros(std::uint64_t value) noexcept {
#if BLOCKFREQ_NATIVE_ARITHMETIC
  return __builtin_clzll(value);
#else
  int zeros = 0;
  for (int step = 32; step > 0; step /= 2) {
    if (value >> (64 - step) == 0) {
      value <<= step;
      zeros += step;
    }
  }
  return zeros;
#endif
}

BLOCKFREQ_INLINE constexpr Uint128 multiply_wide(std::uint64_t a, std::uint64_t b) noexcept {
#if BLOCKFREQ_NATIVE_ARITHMETIC
  // GCC moves a product through the stack if both its halves are used; a second one is cheaper.
  return {static_cast<std::uint64_t>((static_cast<__uint128_t>(a) * b) >> 64), a * b};
#else
  constexpr std::uint64_t low_mask = 0xFFFFFFFF;
  const std::uint64_t lowest = (a & low_mask) * (b & low_mask);
  const std::uint64_t first_cross = (a >> 32) * (b & low_mask) + (lowest >> 32);
  const std::uint64_t second_cross = (a & low_mask) * (b >> 32) + (first_cross & low_mask);
  return {(a >> 32) * (b >> 32) + (first_cross >> 32) + (second_cross >> 32), a * b};
#endif
}

/// The sum of `a[i] * b[i]`, which must fit.
BLOCKFREQ_NOINLINE constexpr Uint128 dot_wide(const std::uint64_t* a, const std::uint64_t* b,
                                              std::size_t count) noexcept {
#if BLOCKFREQ_NATIVE_ARITHMETIC
  __uint128_t sum = 0;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < count; ++i) sum += static_cast<__uint128_t>(a[i]) * b[i];
  return {static_cast<std::uint64_t>(sum >> 64), static_cast<std::uint64_t>(sum)};
#else
  Uint128 sum;
  for (std::size_t i = 0; i < count; ++i) sum = sum + multiply_wide(a[i], b[i]);
  return sum;
#endif
}

struct Division {
  std::uint64_t quotient = 0;
  std::uint64_t remainder = 0;
};

#if BLOCKFREQ_NATIVE_ARITHMETIC && defined(__x86_64__)
/// One instruction, where the compiler would call its general 128-bit division.
BLOCKFREQ_INLINE inline Division divide_with_instruction(Uint128 dividend,
                                                         std::uint64_t divisor) noexcept {
  BLOCKFREQ_ASSERT(dividend.high < divisor);
  Division result;
  // `volatile` keeps it from being hoisted above a test for zero, where it would trap.
  __asm__ volatile("div %4"
                   : "=a"(result.quotient), "=d"(result.remainder)
                   : "0"(dividend.low), "1"(dividend.high), "r"(divisor)
                   : "cc");
  return result;
}
#endif

/// `dividend.high` must be less than `divisor`, so that the quotient fits.
BLOCKFREQ_INLINE constexpr Division divide_wide(Uint128 dividend, std::uint64_t divisor) noexcept {
  BLOCKFREQ_ASSERT(dividend.high < divisor);
#if BLOCKFREQ_NATIVE_ARITHMETIC
#if defined(__x86_64__)
  if (!in_constant_expression()) return divide_with_instruction(dividend, divisor);
#endif
  const auto quotient = static_cast<std::uint64_t>(
      ((static_cast<__uint128_t>(dividend.high) << 64) | dividend.low) / divisor);
#else
  // Long division in two 32-bit digits. Once the divisor's top bit is set, the digit estimated from
  // its upper half is at most 2 too large.
  const int shift = leading_zeros(divisor);
  const std::uint64_t normalized_divisor = divisor << shift;
  std::uint64_t remainder = (dividend.high << shift) | (dividend.low >> 1 >> (63 - shift));
  std::uint64_t low_digits = dividend.low << shift;
  std::uint64_t quotient = 0;
  for (int step = 0; step < 2; ++step) {
    const Uint128 part{remainder >> 32, (remainder << 32) | (low_digits >> 32)};
    std::uint64_t digit = remainder / (normalized_divisor >> 32);
    for (;; --digit) {
      const Uint128 product = multiply_wide(digit, normalized_divisor);
      if (product.high != part.high ? product.high < part.high : product.low <= part.low) break;
    }
    remainder = part.low - digit * normalized_divisor;
    low_digits <<= 32;
    quotient = (quotient << 32) | digit;
  }
#endif
  return {quotient, dividend.low - quotient * divisor};
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
