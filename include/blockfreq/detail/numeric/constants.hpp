// The compile-time checks and the parser behind `probability`, `ratio` and `_percent`.
#pragma once

#include <cstdint>

#include "../../number/frequency.hpp"
#include "../../number/probability.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

template <auto Numerator, auto Denominator>
constexpr void check_constant_fraction() noexcept {
  static_assert(
      !IntegerArgument(Numerator).is_negative() && !IntegerArgument(Denominator).is_negative(),
      "a numerator or denominator cannot be negative");
  static_assert(Denominator != 0, "a denominator cannot be zero");
}

template <auto Numerator, auto Denominator>
constexpr BranchProbability make_constant_probability() noexcept {
  check_constant_fraction<Numerator, Denominator>();
  constexpr auto value = BranchProbability::fraction(Numerator, Denominator);
  static_assert(value || !Ratio::fraction(Numerator, Denominator),
                "a probability cannot exceed 1; use ratio<N, D> for a factor that may");
  return value.value_or(BranchProbability::zero());
}

template <auto Numerator, auto Denominator>
constexpr Ratio make_constant_ratio() noexcept {
  check_constant_fraction<Numerator, Denominator>();
  return Ratio::fraction(Numerator, Denominator).value_or(Ratio::zero());
}

/// The characters of a literal, read as a fraction of 100.
struct PercentageLiteral {
  std::uint64_t numerator = 0;
  std::uint64_t denominator = 100;
  bool is_plain_decimal = true;
  bool is_too_precise = false;

  constexpr explicit PercentageLiteral(const char* text) noexcept {
    constexpr std::uint64_t max_denominator = 1'000'000'000'000'000'000;
    const bool leading_zero = text[0] == '0' && text[1] != '\0';
    bool after_point = false;
    for (; *text != '\0'; ++text) {
      if (*text == '.') {
        after_point = true;
      } else if (*text < '0' || *text > '9') {
        is_plain_decimal = is_plain_decimal && *text == '\'';
      } else if (denominator == max_denominator) {
        is_too_precise = true;
      } else {
        if (after_point) denominator *= 10;
        // Past `max_denominator` the value only has to stay above every denominator.
        numerator = numerator > max_denominator
                        ? numerator
                        : numerator * 10 + static_cast<unsigned>(*text - '0');
      }
    }
    if (leading_zero && !after_point) is_plain_decimal = false;  // C++ reads it as octal
  }
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
