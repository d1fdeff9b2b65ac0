// Converts numbers to decimal text, without the heap, a locale or floating point.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../../number/probability.hpp"
#include "encoding.hpp"
#include "unrounded.hpp"
#include "wide_float.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Exact up to 10^27, and low by less than 2^-53, relative, up to 10^9900.
constexpr WideFloat power_of_ten(std::int64_t exponent) noexcept {
  WideFloat power = WideFloat::one();
  for (WideFloat square = WideFloat::of(10); exponent != 0; exponent /= 2, square *= square) {
    if (exponent % 2 != 0) power *= square;
  }
  return power;
}

/// `significand` has `digits` digits, the first of which is worth `10^exponent`.
struct Decimal {
  std::uint64_t significand;
  int digits;
  std::int64_t exponent;
};

/// Rounds a positive value to nearest, ties up.
constexpr Decimal to_decimal(WideFloat value, int digits) noexcept {
  const std::uint64_t limit = unrounded(power_of_ten(digits)).whole;
  // 0.30103 is log10(2). The estimate is never too high, and each iteration raises it by 1.
  for (std::int64_t exponent = value.exponent * 30103 / 100000 - 2;; ++exponent) {
    const std::int64_t shift = digits - 1 - exponent;
    const WideFloat scaled = shift < 0 ? value / power_of_ten(-shift) : value * power_of_ten(shift);
    const std::uint64_t rounded = IntegerEncoding::round(scaled).value;
    if (rounded < limit) return {rounded, digits, exponent};
  }
}

/// Appends to a character array, which must have room for the result.
class NumberFormatter {
 public:
  constexpr explicit NumberFormatter(char* output) noexcept : output_(output) {}

  constexpr std::uint8_t size() const noexcept { return size_; }

  template <class T>
  constexpr void write_number(T value, int digits) noexcept {
    if constexpr (std::is_same_v<T, BranchProbability>) {
      write_percentage(value, digits);
    } else {
      if constexpr (!std::is_same_v<T, Weight>) write(value.saturated() ? ">=" : "");
      if (std::is_same_v<EncodingOf<T>, IntegerEncoding> || value.is_zero()) {
        write_fixed(value.bits());
      } else {
        write(to_decimal(NumberAccess::widen(value), digits));
      }
    }
  }

 private:
  constexpr void write(const char* characters) noexcept {
    while (*characters != '\0') write_character(*characters++);
  }

  /// Writes `value / 10^decimals`, with at least `width` digits before the point.
  constexpr void write_fixed(std::uint64_t value, int decimals = 0, int width = 1) noexcept {
    for (; decimals > 0 && value % 10 == 0; --decimals) value /= 10;
    char reversed[20] = {};
    int length = 0;
    for (; value != 0 || length < decimals + width; value /= 10) {
      reversed[length++] = static_cast<char>('0' + value % 10);
    }
    while (length > 0) {
      if (length == decimals) write_character('.');
      write_character(reversed[--length]);
    }
  }

  /// In the layout of printf's %g.
  constexpr void write(Decimal number) noexcept {
    const auto exponent = static_cast<int>(number.exponent);
    const bool scientific = exponent < -4 || exponent >= number.digits;
    write_fixed(number.significand, number.digits - 1 - (scientific ? 0 : exponent));
    if (!scientific) return;
    write(exponent < 0 ? "e-" : "e+");
    write_fixed(static_cast<std::uint64_t>(exponent < 0 ? -exponent : exponent), 0, 2);
  }

  constexpr void write_percentage(BranchProbability share, int digits) noexcept {
    if (share.is_zero() || share.is_one()) {
      write(share.is_one() ? "100%" : "0%");
      return;
    }
    if (digits < 2) digits = 2;
    Decimal number = to_decimal(NumberAccess::widen(share), digits);
    // A probability below 1 must not print as 100%.
    if (number.exponent == 0) number = {number.significand * 10 - 1, digits, -1};
    number.exponent += 2;
    write(number);
    write_character('%');
  }

  constexpr void write_character(char character) noexcept { output_[size_++] = character; }

  char* output_;
  std::uint8_t size_ = 0;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
