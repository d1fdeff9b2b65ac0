// The documented meaning and rounding of each type, in Boost.Multiprecision.
#pragma once

#include <doctest/doctest.h>

#include <blockfreq/numbers.hpp>
#include <boost/multiprecision/cpp_int.hpp>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "samples.hpp"

// A passing doctest assertion costs more than the operation it checks, so these call doctest only
// on failure.
#define VERIFY(condition)               \
  do {                                  \
    if (!(condition)) FAIL(#condition); \
  } while (false)
#define VERIFY_EQ(actual, expected)                           \
  do {                                                        \
    if ((actual) != (expected)) REQUIRE_EQ(actual, expected); \
  } while (false)

namespace exact {

using namespace blockfreq;
using samples::bit;
using samples::max_uint64;

namespace mp = boost::multiprecision;
using Backend = mp::cpp_int_backend<384>;
using Big = mp::number<Backend, mp::et_off>;
using Rational = mp::number<mp::rational_adaptor<Backend>, mp::et_off>;

/// A rational that is never reduced to lowest terms, which makes the long runs several times
/// faster.
struct Unreduced {
  Big dividend;
  Big divisor;

  Unreduced(Big upper = 0, Big lower = 1) : dividend(std::move(upper)), divisor(std::move(lower)) {}

  using Ref = const Unreduced&;
  friend const Big& numerator(Ref a) { return a.dividend; }
  friend const Big& denominator(Ref a) { return a.divisor; }
  friend Unreduced operator*(Ref a, Ref b) {
    return {a.dividend * b.dividend, a.divisor * b.divisor};
  }
  friend Unreduced operator/(Ref a, Ref b) {
    return {a.dividend * b.divisor, a.divisor * b.dividend};
  }
  friend Unreduced operator-(Ref a, Ref b) { return a + Unreduced(-b.dividend, b.divisor); }
  friend Unreduced operator+(Ref a, Ref b) {
    if (a.divisor == b.divisor) return {a.dividend + b.dividend, a.divisor};
    return {a.dividend * b.divisor + b.dividend * a.divisor, a.divisor * b.divisor};
  }
  friend bool operator<(Ref a, Ref b) {
    return a.divisor == b.divisor ? a.dividend < b.dividend
                                  : a.dividend * b.divisor < b.dividend * a.divisor;
  }
};

template <class Real>
Real make_exact(std::uint64_t value, std::int64_t power = 0) {
  if (power > 0) return Real(Big(value) << power, Big(1));
  return Real(Big(value), power > -64 ? Big(bit(static_cast<int>(-power))) : Big(1) << -power);
}

template <class Real>
bool is_zero(const Real& value) {
  return numerator(value) == 0;
}

template <class Real>
Real absolute_difference(const Real& a, const Real& b) {
  return a < b ? b - a : a - b;
}

template <class T>
inline constexpr bool is_float = std::is_same_v<T, Ratio> || std::is_same_v<T, BlockFrequency>;

template <class Real, class T>
Real to_exact(T number) {
  if constexpr (std::is_integral_v<T>) {
    return make_exact<Real>(number);
  } else if constexpr (is_float<T>) {
    if (number.bits() == 0) return make_exact<Real>(0);
    return make_exact<Real>(bit(48) + number.bits() % bit(48),
                            static_cast<std::int64_t>(number.bits() >> 48) - 32768 - 48);
  } else {
    return make_exact<Real>(number.bits(), std::is_same_v<T, BranchProbability> ? -63 : 0);
  }
}

/// `dividend / divisor` to the nearest integer, ties up.
inline Big divide_to_nearest(const Big& dividend, const Big& divisor) {
  return ((dividend << 1) + divisor) / (divisor << 1);
}

/// A positive number as `significand * 2^(exponent + 1 - precision)`, rounded to nearest. The
/// exponent is that of the exact number, so the significand may reach `2^precision`.
struct RoundedFloat {
  std::int64_t exponent;
  std::uint64_t significand;

  RoundedFloat(const Big& dividend, const Big& divisor, int precision)
      : exponent(static_cast<std::int64_t>(msb(dividend)) -
                 static_cast<std::int64_t>(msb(divisor))) {
    if (exponent < 0 ? (dividend << -exponent) < divisor : dividend < (divisor << exponent))
      --exponent;
    const std::int64_t shift = precision - 1 - exponent;
    significand =
        static_cast<std::uint64_t>(shift < 0 ? divide_to_nearest(dividend, divisor << -shift)
                                             : divide_to_nearest(dividend << shift, divisor));
  }
};

using Bits = Checked<std::uint64_t>;

inline Bits round_to_integer(const Big& dividend, const Big& divisor) {
  if (dividend > divisor * max_uint64) return {max_uint64, true};
  return {static_cast<std::uint64_t>(divide_to_nearest(dividend, divisor))};
}

inline Bits round_to_probability(const Big& dividend, const Big& divisor) {
  if (dividend >= divisor) return {bit(63), dividend > divisor};
  const auto steps = static_cast<std::uint64_t>(divide_to_nearest(dividend << 63, divisor));
  if (steps == 0) return {1};
  return {steps == bit(63) ? steps - 1 : steps};
}

inline Bits round_to_float(const Big& dividend, const Big& divisor) {
  const RoundedFloat rounded(dividend, divisor, 49);
  if (rounded.exponent < -32767) return {samples::float_bits(-32767), true};
  if (rounded.exponent >= 32767) return {samples::float_bits(32767), true};
  return {samples::float_bits(rounded.exponent, rounded.significand - bit(48))};
}

template <class T, class Real>
Bits round_to(const Real& value) {
  const Big& dividend = numerator(value);
  const Big& divisor = denominator(value);
  if (dividend <= 0) return {0, dividend < 0};
  if (is_float<T>) return round_to_float(dividend, divisor);
  if (std::is_same_v<T, BranchProbability>) return round_to_probability(dividend, divisor);
  return round_to_integer(dividend, divisor);
}

template <class T, class Real>
Bits round_quotient_to(const Real& dividend, const Real& divisor) {
  if (!is_zero(divisor)) return round_to<T>(dividend / divisor);
  return {is_zero(dividend) ? 0 : round_to<T>(make_exact<Real>(1, 40000)).value, true};
}

}  // namespace exact
