// Powers and roots of a fraction in [0, 1).
//
// An error in the base grows n-fold in its nth power, so the work is done in 128 fractional bits:
// then even n = 2^64 - 1 loses less than 2^-64.
#pragma once

#include <cstdint>

#include "unrounded.hpp"
#include "wide_integer.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// `a * b / 2^128`, truncated.
constexpr Uint128 multiply_fractions(Uint128 a, Uint128 b) noexcept {
  const Uint128 first = multiply_wide(a.high, b.low) + Uint128{0, multiply_wide(a.low, b.low).high};
  const Uint128 second = multiply_wide(a.low, b.high) + Uint128{0, first.low};
  return multiply_wide(a.high, b.high) + Uint128{0, first.high} + Uint128{0, second.high};
}

/// `(base / 2^64)^exponent * 2^128`, low by less than `exponent`, which must be positive.
constexpr Uint128 raise_fraction(std::uint64_t base, std::uint64_t exponent) noexcept {
  Uint128 power{base, 0};
  for (int bit = 62 - leading_zeros(exponent); bit >= 0; --bit) {
    power = multiply_fractions(power, power);
    if (((exponent >> bit) & 1) != 0) power = multiply_fractions(power, {base, 0});
  }
  return power;
}

/// The largest base whose `raise_fraction` is at most `power / 2^64`.
constexpr std::uint64_t find_fraction_root(std::uint64_t power, std::uint64_t degree) noexcept {
  std::uint64_t base = 0;
  for (std::uint64_t bit = std::uint64_t{1} << 63; bit != 0; bit >>= 1) {
    if (!is_less({power, 0}, raise_fraction(base | bit, degree))) base |= bit;
  }
  return base;
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
