// The wide integers and the working float against Boost.Multiprecision. This file is built twice:
// with native and with portable arithmetic.
#include <doctest/doctest.h>

#include <blockfreq/detail/numeric/packed_float.hpp>
#include <blockfreq/detail/numeric/power.hpp>
#include <blockfreq/detail/numeric/wide_float.hpp>
#include <blockfreq/detail/numeric/wide_integer.hpp>
#include <boost/multiprecision/cpp_int.hpp>
#include <cstdint>

#include "samples.hpp"

using namespace blockfreq::detail;

namespace {

using Big = boost::multiprecision::uint512_t;

Big to_big_integer(Uint128 value) { return (Big(value.high) << 64) | value.low; }

bool are_equal(const Big& a, const Big& b) { return a == b; }

void check_integers(std::uint64_t a, std::uint64_t b, std::uint64_t c) {
  INFO(a, " ", b, " ", c);
  REQUIRE(are_equal(to_big_integer(multiply_wide(a, b)), Big(a) * b));
  REQUIRE(are_equal(to_big_integer(Uint128{a, b} + Uint128{b, c}),
                    (to_big_integer({a, b}) + to_big_integer({b, c})) % (Big(1) << 128)));
  REQUIRE(are_equal(to_big_integer(multiply_fractions({a, b}, {c, a})),
                    (to_big_integer({a, b}) * to_big_integer({c, a})) >> 128));
  if (c == 0) return;
  REQUIRE(are_equal(63 - leading_zeros(c), msb(Big(c))));
  for (const std::uint64_t high : {a % c, c - 1}) {
    const Division division = divide_wide({high, b}, c);
    REQUIRE(are_equal(division.quotient, to_big_integer({high, b}) / c));
    REQUIRE(are_equal(division.remainder, to_big_integer({high, b}) % c));
  }
}

/// `actual` must be `value * 2^power`, truncated to 64 bits.
void check_truncated(const char* operation, WideFloat actual, const Big& value, int power) {
  INFO(doctest::String(operation));
  if (value == 0) {
    REQUIRE(actual == WideFloat::zero());
    return;
  }
  const auto top = static_cast<int>(msb(value));
  REQUIRE_EQ(actual.exponent, top + power);
  REQUIRE(are_equal(actual.significand, top > 63 ? value >> (top - 63) : value << (63 - top)));
}

/// On the operands `a * 2^shift` and `b`.
void check_floats(std::uint64_t a, std::uint64_t b, int shift) {
  INFO(a, " ", b, " ", shift);
  const WideFloat x = WideFloat::of(a, shift);
  const WideFloat y = WideFloat::of(b);
  const Big exact_x = Big(a) << shift;
  check_truncated("of", WideFloat::of(Uint128{a, b}, -shift), to_big_integer({a, b}), -shift);
  check_truncated("x + y", x + y, exact_x + b, 0);
  check_truncated("y + x", y + x, exact_x + b, 0);
  check_truncated("x * y", x * y, exact_x * b, 0);
  check_truncated("absolute_difference", absolute_difference(x, y),
                  exact_x < b ? b - exact_x : exact_x - b, 0);
  if (b != 0) check_truncated("x / y", x / y, (exact_x << 128) / b, -128);
  REQUIRE_EQ(x < y, exact_x < b);
  REQUIRE_EQ(x == y, exact_x == b);

  const unsigned dropped = a >> 49 == 0 ? 0 : static_cast<unsigned>(msb(Big(a))) - 48;
  const Big rounded = ((Big(a) * 2 + (Big(1) << dropped)) >> (dropped + 1)) << dropped;
  check_truncated("pack", packed::unpack(packed::pack(x)), rounded, shift);
}

}  // namespace

TEST_CASE("wide arithmetic on boundary values") {
  for (const samples::Operand a : samples::boundaries) {
    for (const samples::Operand b : samples::boundaries) {
      for (const samples::Operand c : samples::boundaries) {
        check_integers(a.integer, b.integer, c.integer);
      }
      for (int shift = 0; shift < 200; ++shift) check_floats(a.integer, b.integer, shift);
    }
  }
}

TEST_CASE("wide arithmetic on random values") {
  samples::Random random(7);
  for (int i = 0; i < 100'000; ++i) {
    const std::uint64_t a = random.integer();
    const std::uint64_t b = random.integer();
    check_integers(a, b, random.integer());
    check_floats(a, b, static_cast<int>(random.below(i % 2 == 0 ? 3 : 200)));
  }
}
