// Arithmetic on the number types. Each `checked_` function says whether it clamped; the operator
// of the same meaning returns just its value. Every result is the exact one, rounded once as its
// type rounds.
#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>

#include "../detail/numeric/encoding.hpp"
#include "../detail/numeric/number_access.hpp"
#include "../detail/numeric/unrounded.hpp"
#include "checked.hpp"
#include "count.hpp"
#include "frequency.hpp"
#include "integer_argument.hpp"
#include "number_traits.hpp"
#include "probability.hpp"
#include "weight.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// `a + b`, at most `T::largest()`.
template <class T, number_traits::Require<number_traits::is_quantity<T>> = 0>
BLOCKFREQ_INLINE constexpr Checked<T> checked_add(T a, T b) noexcept {
  using Access = detail::NumberAccess;
  return Access::adopt<T>(detail::EncodingOf<T>::sum(a.bits(), b.bits()));
}

/// `a - b`, at least 0.
template <class T, number_traits::Require<number_traits::is_quantity<T>> = 0>
BLOCKFREQ_INLINE constexpr Checked<T> checked_subtract(T a, T b) noexcept {
  using Access = detail::NumberAccess;
  if (a < b) return {T::zero(), true};
  return Access::adopt<T>(detail::EncodingOf<T>::difference(a.bits(), b.bits()));
}

/// `value * factor`, at most `T::largest()`. A negative integer is a failure.
template <class T, class By, number_traits::Require<number_traits::can_scale<T, By>> = 0>
BLOCKFREQ_INLINE constexpr Checked<T> checked_multiply(T value, By factor) noexcept {
  using Access = detail::NumberAccess;
  using Encoding = detail::EncodingOf<T>;
  if constexpr (!detail::are_both_fixed_point<T, By>) {
    return Access::adopt<T>(Encoding::product(
        Access::widen(value),
        detail::widen_operand(factor, "checked_multiply or operator*", "factor")));
  } else if constexpr (number_traits::is_integer<By>) {
    const detail::Uint128 product = detail::multiply_wide(
        value.bits(),
        IntegerArgument(factor).get_unsigned("checked_multiply or operator*", "factor"));
    return Access::adopt<T>(Encoding::round_steps({product.low, false, false, product.high != 0}));
  } else if constexpr (std::is_same_v<T, Count>) {
    return {Count(factor.scale(value.value()))};
  } else {
    return Access::adopt<T>(Encoding::round_steps(
        detail::divide_by_2_pow_63(detail::multiply_wide(value.bits(), factor.bits()))));
  }
}

/// The same product with the factor first.
template <class By, class T,
          number_traits::Require<number_traits::can_scale<T, By> && !std::is_same_v<T, By>> = 0,
          class = void>
BLOCKFREQ_INLINE constexpr Checked<T> checked_multiply(By factor, T value) noexcept {
  return checked_multiply(value, factor);
}

/// `value / divisor`, at most `T::largest()`. Over zero, 0 stays 0 and all else saturates; both
/// count as clamped. For two probabilities this is the conditional probability.
template <class T, class By, number_traits::Require<number_traits::can_scale<T, By>> = 0>
BLOCKFREQ_INLINE constexpr Checked<T> checked_divide(T value, By divisor) noexcept {
  using Access = detail::NumberAccess;
  using Encoding = detail::EncodingOf<T>;
  if constexpr (!detail::are_both_fixed_point<T, By>) {
    return Access::adopt<T>(detail::divide<Encoding>(
        Access::widen(value),
        detail::widen_operand(divisor, "checked_divide or operator/", "divisor")));
  } else if constexpr (number_traits::is_integer<By>) {
    return Access::adopt<T>(detail::scale_steps<Encoding>(
        value.bits(), 1,
        IntegerArgument(divisor).get_unsigned("checked_divide or operator/", "divisor")));
  } else {
    return Access::adopt<T>(
        detail::scale_steps<Encoding>(value.bits(), By::one().bits(), divisor.bits()));
  }
}

/// A count or probability times `numerator / denominator`, rounded only once. It clamps as
/// `checked_divide` does.
template <class T, number_traits::Require<number_traits::is_fixed_point<T>> = 0>
constexpr Checked<T> checked_scale(T value, IntegerArgument numerator,
                                   IntegerArgument denominator) noexcept {
  using Access = detail::NumberAccess;
  return Access::adopt<T>(detail::scale_steps<detail::EncodingOf<T>>(
      value.bits(), numerator.get_unsigned("checked_scale", "numerator"),
      denominator.get_unsigned("checked_scale", "denominator")));
}

/// `a / b` for two frequencies, counts, probabilities or ratios. Empty if `b` is 0. It clamps as
/// a ratio does.
template <class T, number_traits::Require<number_traits::is_quantity<T>> = 0>
[[nodiscard]] BLOCKFREQ_INLINE constexpr std::optional<Ratio> ratio_of(T a, T b) noexcept {
  return detail::try_divide<Ratio>(detail::NumberAccess::widen(a), detail::NumberAccess::widen(b));
}

/// `ratio_of` that says whether it clamped. Over zero it is as `checked_divide`.
template <class T, number_traits::Require<number_traits::is_quantity<T>> = 0>
constexpr Checked<Ratio> checked_ratio_of(T a, T b) noexcept {
  using Access = detail::NumberAccess;
  return Access::adopt<Ratio>(
      detail::divide<detail::FloatEncoding>(Access::widen(a), Access::widen(b)));
}

/// The `value` of `checked_add`, `checked_subtract`, `checked_multiply` and `checked_divide`. Each
/// operator exists where its checked form does.
template <class A, class B,
          number_traits::Require<number_traits::is_number<A> || number_traits::is_number<B>> = 0>
[[nodiscard]] BLOCKFREQ_INLINE constexpr auto operator+(A a, B b) noexcept
    -> decltype(checked_add(a, b).value) {
  return checked_add(a, b).value;
}
template <class A, class B,
          number_traits::Require<number_traits::is_number<A> || number_traits::is_number<B>> = 0>
[[nodiscard]] BLOCKFREQ_INLINE constexpr auto operator-(A a, B b) noexcept
    -> decltype(checked_subtract(a, b).value) {
  return checked_subtract(a, b).value;
}
template <class A, class B,
          number_traits::Require<number_traits::is_number<A> || number_traits::is_number<B>> = 0>
[[nodiscard]] BLOCKFREQ_INLINE constexpr auto operator*(A a, B b) noexcept
    -> decltype(checked_multiply(a, b).value) {
  return checked_multiply(a, b).value;
}
template <class A, class B,
          number_traits::Require<number_traits::is_number<A> || number_traits::is_number<B>> = 0>
[[nodiscard]] BLOCKFREQ_INLINE constexpr auto operator/(A a, B b) noexcept
    -> decltype(checked_divide(a, b).value) {
  return checked_divide(a, b).value;
}

/// The compound assignments, where the result has the type of `a`.
template <class A, class B, number_traits::Require<number_traits::is_number<A>> = 0>
BLOCKFREQ_INLINE constexpr auto operator+=(A& a, B b) noexcept
    -> std::enable_if_t<std::is_same_v<decltype(a + b), A>, A&> {
  return a = a + b;
}
template <class A, class B, number_traits::Require<number_traits::is_number<A>> = 0>
BLOCKFREQ_INLINE constexpr auto operator-=(A& a, B b) noexcept
    -> std::enable_if_t<std::is_same_v<decltype(a - b), A>, A&> {
  return a = a - b;
}
template <class A, class B, number_traits::Require<number_traits::is_number<A>> = 0>
BLOCKFREQ_INLINE constexpr auto operator*=(A& a, B b) noexcept
    -> std::enable_if_t<std::is_same_v<decltype(a * b), A>, A&> {
  return a = a * b;
}
template <class A, class B, number_traits::Require<number_traits::is_number<A>> = 0>
BLOCKFREQ_INLINE constexpr auto operator/=(A& a, B b) noexcept
    -> std::enable_if_t<std::is_same_v<decltype(a / b), A>, A&> {
  return a = a / b;
}

BLOCKFREQ_END_NAMESPACE
