// Thresholds that allow for the rounding of their operands.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../../number/frequency.hpp"
#include "packed_float.hpp"
#include "unrounded.hpp"
#include "wide_float.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The real numbers that a value may have been rounded from. 55% has no binary form, so a value
/// at exactly 55% meets a threshold only if the threshold allows for that rounding.
struct RoundingInterval {
  WideFloat low;
  WideFloat high;
};

/// Half the last bit of a frequency or ratio, in a WideFloat's significand.
inline constexpr std::uint64_t half_packed_bit = std::uint64_t{1} << (62 - packed::fraction_bits);

constexpr RoundingInterval get_rounding_interval(IntegerArgument factor) noexcept {
  BLOCKFREQ_ASSERT(!factor.is_negative());
  return {WideFloat::of(factor.get_bits()), WideFloat::of(factor.get_bits())};
}

constexpr RoundingInterval get_rounding_interval(BranchProbability factor) noexcept {
  if (factor.is_zero() || factor.is_one()) return get_rounding_interval(factor.is_one() ? 1 : 0);
  return {WideFloat::of(2 * factor.bits() - 1, -64), WideFloat::of(2 * factor.bits() + 1, -64)};
}

constexpr RoundingInterval get_rounding_interval(Count count) noexcept {
  return get_rounding_interval(count.value());
}

template <class T, Require<std::is_same_v<T, Ratio> || std::is_same_v<T, BlockFrequency>> = 0>
constexpr RoundingInterval get_rounding_interval(T rounded) noexcept {
  if (rounded.is_zero()) return get_rounding_interval(0);
  const WideFloat below = packed::unpack(rounded.bits() - 1);
  const WideFloat value = packed::unpack(rounded.bits());
  return {{below.significand | half_packed_bit, below.exponent},
          {value.significand | (half_packed_bit - 1), value.exponent}};
}

/// The interval of the parameter `factor` of the public `function`. A negative one is a failure.
template <class Factor>
constexpr RoundingInterval get_factor_interval([[maybe_unused]] const char* function,
                                               Factor factor) noexcept {
  if constexpr (is_integer<Factor>) {
    return get_rounding_interval(IntegerArgument(factor).get_unsigned(function, "factor"));
  } else {
    return get_rounding_interval(factor);
  }
}

/// `factor * reference`. For a frequency it has a frequency's precision, but no limit to its range.
template <class T>
constexpr WideFloat compute_threshold(WideFloat factor, WideFloat reference) noexcept {
  const WideFloat product = factor * reference;
  if (!std::is_same_v<T, BlockFrequency> || product.is_zero()) return product;
  return times_power_of_two(packed::unpack(packed::pack({product.significand, 0})),
                            product.exponent);
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
