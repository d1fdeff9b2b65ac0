// The reference's arbitrary-precision numbers.
#pragma once

#include <boost/multiprecision/cpp_bin_float.hpp>
#include <boost/multiprecision/cpp_int.hpp>

#include "reference.hpp"

namespace reference {

namespace mp = boost::multiprecision;
using Rational = mp::number<mp::cpp_rational_backend, mp::et_off>;
using Float = mp::number<mp::cpp_bin_float<100>, mp::et_off>;

inline Value to_value(const Float& number) {
  int exponent = 0;
  const Float fraction = frexp(number, &exponent);
  return {fraction.convert_to<long double>(), exponent};
}

inline Value to_value(const Rational& number) {
  return to_value(Float(numerator(number)) / Float(denominator(number)));
}

}  // namespace reference
