// The 8-byte form in which frequencies and ratios are stored: a 16-bit biased exponent above a
// 48-bit fraction with a hidden leading bit. Values order as their bits do.
#pragma once

#include <cstdint>

#include "../support/config.hpp"
#include "wide_float.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::packed {

inline constexpr int fraction_bits = 48;
inline constexpr std::int64_t bias = 0x8000;

/// 2^-32767. Positive values below it are raised to it.
inline constexpr std::uint64_t smallest = std::uint64_t{1} << fraction_bits;
/// 2^32767. Values above it are lowered to it, so no valid pattern is greater.
inline constexpr std::uint64_t saturated = std::uint64_t{0xFFFF} << fraction_bits;

/// Whether `bits` may stand for a value that was clamped to the range.
constexpr bool is_out_of_range(std::uint64_t bits) noexcept {
  return bits == smallest || bits == saturated;
}

/// Rounds to the nearest value, ties up.
BLOCKFREQ_INLINE constexpr std::uint64_t pack(WideFloat value) noexcept {
  // Zero takes the path of the smallest exponent, which gives 0, because a branch would mispredict.
  const std::int64_t nonzero_mask = -static_cast<std::int64_t>(value.significand >> 63);
  const std::int64_t biased = ((value.exponent + bias - 1) & nonzero_mask) + 1;
  if (BLOCKFREQ_UNLIKELY(biased < 1 || biased >= 0xFFFF)) {
    return biased < 1 ? smallest : saturated;
  }
  // The hidden bit, and a carry out of the rounding, add themselves to the exponent.
  const std::uint64_t rounded = ((value.significand >> (62 - fraction_bits)) + 1) >> 1;
  return (static_cast<std::uint64_t>(biased - 1) << fraction_bits) + rounded;
}

BLOCKFREQ_INLINE constexpr WideFloat unpack(std::uint64_t bits) noexcept {
  if (bits == 0) return WideFloat::zero();
  return {(bits << (63 - fraction_bits)) | WideFloat::top_bit,
          static_cast<std::int64_t>(bits >> fraction_bits) - bias};
}

}  // namespace detail::packed
BLOCKFREQ_END_NAMESPACE
