// Constants that do not compile when out of range, even in run-time code.
#pragma once

#include "../detail/numeric/constants.hpp"
#include "frequency.hpp"
#include "probability.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// The probability `Numerator / Denominator`.
template <auto Numerator, auto Denominator>
inline constexpr BranchProbability probability =
    detail::make_constant_probability<Numerator, Denominator>();

/// The ratio `Numerator / Denominator`, which may exceed 1.
template <auto Numerator, auto Denominator = 1>
inline constexpr Ratio ratio = detail::make_constant_ratio<Numerator, Denominator>();

inline namespace literals {

/// A probability such as `55_percent` or `0.05_percent`, read without floating point.
template <char... Characters>
[[nodiscard]] constexpr BranchProbability operator""_percent() noexcept {
  constexpr char text[] = {Characters..., '\0'};
  constexpr detail::PercentageLiteral parsed(text);
  static_assert(parsed.is_plain_decimal, "a percentage must be written in plain decimal");
  static_assert(!parsed.is_too_precise, "a percentage can have at most 16 decimal places");
  constexpr auto value = BranchProbability::fraction(parsed.numerator, parsed.denominator);
  static_assert(value || !parsed.is_plain_decimal,
                "a probability cannot exceed 100 percent; use ratio<N, 100> for a factor that may");
  return value.value_or(BranchProbability::zero());
}

}  // namespace literals
BLOCKFREQ_END_NAMESPACE
