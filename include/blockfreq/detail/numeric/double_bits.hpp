// Conversions to and from `double` that use only its bits, so that no floating-point flag or
// unit can change them: under -ffast-math even a test for NaN is optimized away.
#pragma once

#include <cstdint>
#include <optional>

#include "../../number/checked.hpp"
#include "wide_float.hpp"

#if defined(__has_builtin)
#if __has_builtin(__builtin_bit_cast)
#define BLOCKFREQ_HAS_BIT_CAST
#endif
#elif defined(_MSC_VER) && _MSC_VER >= 1927
#define BLOCKFREQ_HAS_BIT_CAST
#endif

#if !defined(BLOCKFREQ_HAS_BIT_CAST)
#include <cstring>
#endif

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::binary64 {

inline constexpr int fraction_bits = 52;
inline constexpr std::int64_t bias = 1023;
inline constexpr std::uint64_t smallest_normal = std::uint64_t{1} << fraction_bits;
inline constexpr std::uint64_t infinity = std::uint64_t{0x7FF} << fraction_bits;
inline constexpr std::uint64_t negative_zero = std::uint64_t{1} << 63;

template <class To, class From>
constexpr To bit_cast(From from) noexcept {
  static_assert(sizeof(To) == sizeof(From), "blockfreq needs a 64-bit IEEE double");
#if defined(BLOCKFREQ_HAS_BIT_CAST)
  return __builtin_bit_cast(To, from);
#else
  To to{};
  std::memcpy(&to, &from, sizeof to);
  return to;
#endif
}

/// Exact. Empty for a negative number, an infinity or a NaN.
constexpr std::optional<WideFloat> widen(double value) noexcept {
  const auto bits = bit_cast<std::uint64_t>(value);
  if (bits == negative_zero) return WideFloat::zero();
  if (bits >= infinity) return std::nullopt;
  if (bits < smallest_normal) return WideFloat::of(bits, 1 - bias - fraction_bits);
  return WideFloat{(bits << (63 - fraction_bits)) | WideFloat::top_bit,
                   static_cast<std::int64_t>(bits >> fraction_bits) - bias};
}

/// To nearest, ties up. A positive value is clamped to the finite normal numbers.
constexpr Checked<double> round(WideFloat value) noexcept {
  if (value.is_zero()) return {};
  if (value.exponent < 1 - bias) return {bit_cast<double>(smallest_normal), true};
  std::uint64_t bits = infinity;
  if (value.exponent <= bias) {
    bits = (static_cast<std::uint64_t>(value.exponent + bias - 1) << fraction_bits) +
           (((value.significand >> (62 - fraction_bits)) + 1) >> 1);
  }
  return {bit_cast<double>(bits == infinity ? bits - 1 : bits), bits == infinity};
}

}  // namespace detail::binary64
BLOCKFREQ_END_NAMESPACE
