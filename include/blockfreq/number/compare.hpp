// Comparisons with a scaled threshold, and within a tolerance.
#pragma once

#include "../detail/numeric/number_access.hpp"
#include "../detail/numeric/rounding_interval.hpp"
#include "frequency.hpp"
#include "literals.hpp"
#include "number_traits.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// Whether `value >= factor * reference`, for two frequencies or two counts and a probability,
/// ratio or integer. Nothing overflows, and a value at exactly the intended factor passes.
template <
    class T, class Factor,
    number_traits::Require<number_traits::has_unit<T> && number_traits::is_factor<Factor>> = 0>
[[nodiscard]] constexpr bool at_least(T value, Factor factor, T reference) noexcept {
  return !(detail::NumberAccess::widen(value) <
           detail::compute_threshold<T>(detail::get_factor_interval("at_least", factor).low,
                                        detail::get_rounding_interval(reference).low));
}

/// Whether `value <= factor * reference`, on the same terms as `at_least`.
template <
    class T, class Factor,
    number_traits::Require<number_traits::has_unit<T> && number_traits::is_factor<Factor>> = 0>
[[nodiscard]] constexpr bool at_most(T value, Factor factor, T reference) noexcept {
  return !(detail::compute_threshold<T>(detail::get_factor_interval("at_most", factor).high,
                                        detail::get_rounding_interval(reference).high) <
           detail::NumberAccess::widen(value));
}

/// Whether `a` and `b` differ by at most `tolerance` times the larger. Unlike `==` it is not
/// transitive, and with a tolerance below 1 only 0 is nearly equal to 0.
template <class T, number_traits::Require<number_traits::is_quantity<T>> = 0>
[[nodiscard]] constexpr bool nearly_equal(T a, T b,
                                          Ratio tolerance = ratio<1, 1'000'000'000'000>) noexcept {
  using Access = detail::NumberAccess;
  return !(detail::get_rounding_interval(tolerance).high * Access::widen(a < b ? b : a) <
           detail::absolute_difference(Access::widen(a), Access::widen(b)));
}

BLOCKFREQ_END_NAMESPACE
