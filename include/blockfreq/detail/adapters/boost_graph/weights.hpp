// Converts between the values of a weight map and unsigned integer weights.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <type_traits>

#include "../../../array_view.hpp"
#include "../../../numbers.hpp"
#include "../../support/buffer.hpp"
#include "../weight_conversion.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::bgl {

template <class T>
inline constexpr bool is_weight_value =
    (std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8) ||
    std::is_floating_point_v<T> || std::is_same_v<T, Weight> ||
    std::is_same_v<T, BranchProbability>;

/// Empty if `value` is negative, infinite or not a number.
template <class T>
BLOCKFREQ_INLINE inline std::optional<WideFloat> widen_real(T value) {
  if constexpr (std::is_same_v<T, long double>) {
    // Its range is wider than a double's, so the exponent goes separately.
    int exponent = 0;
    const auto wide = binary64::widen(static_cast<double>(std::frexp(value, &exponent)));
    if (!wide || wide->is_zero()) return wide;
    return WideFloat{wide->significand, wide->exponent + exponent};
  } else {
    return binary64::widen(value);
  }
}

/// Give it all of a vertex's values with `add`, if `needs_all_values`, and then convert each.
template <class T, class = void>
struct WeightConverter {
  static constexpr bool needs_all_values = std::is_signed_v<T>;

  /// Returns whether the value is a weight.
  static bool add([[maybe_unused]] T value) {
    if constexpr (needs_all_values) return value >= 0;
    return true;
  }

  std::uint64_t operator()(T value) const {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<std::make_unsigned_t<T>>(value);
    } else {
      return value.bits();
    }
  }
};

/// Multiplies by the power of two that gives the heaviest value 64 bits, which rounds none within
/// a factor of 2^11 of it. A positive value never becomes 0.
template <class T>
class WeightConverter<T, std::enable_if_t<std::is_floating_point_v<T>>> {
 public:
  static constexpr bool needs_all_values = true;

  BLOCKFREQ_INLINE bool add(T value) {
    const std::optional<WideFloat> wide = widen_real(value);
    if (wide && max_exponent_ < wide->exponent) max_exponent_ = wide->exponent;
    return wide.has_value();
  }

  BLOCKFREQ_INLINE std::uint64_t operator()(T value) const {
    const WideFloat wide = widen_real(value).value_or(WideFloat::zero());
    const std::int64_t shift = max_exponent_ - wide.exponent;
    if (shift <= 0) return wide.significand;
    if (shift >= 64) return wide.is_zero() ? 0 : 1;
    return ((wide.significand >> (shift - 1)) + 1) >> 1;
  }

 private:
  std::int64_t max_exponent_ = WideFloat::zero_exponent;
};

/// The traits that declare how precisely a map of `T` stores weights.
template <class T, class = void>
struct WeightPrecision {};
template <class T>
struct WeightPrecision<T, std::enable_if_t<std::is_integral_v<T>>> {
  static constexpr int weight_bits = std::numeric_limits<T>::digits;
};
template <>
struct WeightPrecision<float> {
  static constexpr int probability_bits = std::numeric_limits<float>::digits;
};

/// Returns map values in the proportions of `weights`.
template <class T>
Buffer<T> convert_to_map_values(ArrayView<const std::uint64_t> weights) {
  Buffer<T> values(Allocator(), weights.size(), T{});
  if constexpr (std::is_floating_point_v<T>) {
    for (Index i = 0; i < weights.size(); ++i) values[i] = static_cast<T>(weights[i]);
  } else if constexpr (std::is_same_v<T, BranchProbability>) {
    if (!are_all_weights_zero(weights)) probabilities_from_weights(weights, values);
  } else {
    fit_weights(weights, values);
  }
  return values;
}

}  // namespace detail::bgl
BLOCKFREQ_END_NAMESPACE
