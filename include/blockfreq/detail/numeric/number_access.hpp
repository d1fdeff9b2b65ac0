// Conversions between the public number types and the library's working number, WideFloat.
#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>

#include "../../number/checked.hpp"
#include "../../number/integer_argument.hpp"
#include "../../number/number_traits.hpp"
#include "encoding.hpp"
#include "wide_float.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// How the 64 bits of the number type `T` represent its value.
template <class T>
using EncodingOf = std::conditional_t<
    std::is_same_v<T, BranchProbability>, ProbabilityEncoding,
    std::conditional_t<std::is_same_v<T, BlockFrequency> || std::is_same_v<T, Ratio>, FloatEncoding,
                       IntegerEncoding>>;

/// The only code that constructs a number from unchecked bits.
struct NumberAccess {
  /// Exact.
  template <class T>
  BLOCKFREQ_INLINE static constexpr WideFloat widen(T value) noexcept {
    return EncodingOf<T>::widen(value.bits());
  }

  /// Rounds and clamps as `T` always does.
  template <class T>
  BLOCKFREQ_INLINE static constexpr T round(WideFloat value) noexcept {
    return adopt<T>(EncodingOf<T>::round(value).value);
  }

  /// `bits` must be valid for `T`.
  template <class T>
  BLOCKFREQ_INLINE static constexpr T adopt(std::uint64_t bits) noexcept {
    BLOCKFREQ_ASSERT(EncodingOf<T>::is_valid(bits));
    T value;
    value.bits_ = bits;
    return value;
  }

  template <class T>
  BLOCKFREQ_INLINE static constexpr Checked<T> adopt(CheckedBits bits) noexcept {
    return {adopt<T>(bits.value), bits.clamped};
  }
};

/// The exact value of a number or an integer. A negative integer is a failure that names
/// `function` and `parameter`.
template <class T>
BLOCKFREQ_INLINE constexpr WideFloat widen_operand(
    T operand, [[maybe_unused]] const char* function,
    [[maybe_unused]] const char* parameter) noexcept {
  if constexpr (is_number<T>) {
    return NumberAccess::widen(operand);
  } else {
    return WideFloat::of(IntegerArgument(operand).get_unsigned(function, parameter));
  }
}

/// Empty if `divisor` is 0.
template <class T>
BLOCKFREQ_INLINE constexpr std::optional<T> try_divide(WideFloat dividend,
                                                       WideFloat divisor) noexcept {
  if (divisor.is_zero()) return std::nullopt;
  return NumberAccess::round<T>(dividend / divisor);
}

/// Whether a product or quotient of the two needs no normalization, which is most of its cost.
template <class T, class By>
inline constexpr bool are_both_fixed_point =
    is_fixed_point<T> && (is_integer<By> || std::is_same_v<By, BranchProbability>);

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
