// Every operation against Boost.Multiprecision, within its documented rounding.
#include <doctest/doctest.h>

#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "exact_scalars.hpp"
#include "exact_weights.hpp"
#include "samples.hpp"

using namespace exact;
using samples::boundaries;
using samples::Operand;
using samples::Random;

namespace {

/// BLOCKFREQ_RANDOM_CASES overrides the default, for example with 1000000 after changing a kernel.
int get_slow_case_count() {
  if (const char* const count = std::getenv("BLOCKFREQ_RANDOM_CASES")) return std::stoi(count);
#if defined(BLOCKFREQ_ADDRESS_SANITIZER)
  return 1000;
#else
  return 75'000;
#endif
}

template <class Real>
void check_random_scalars(std::uint64_t seed, int cases) {
  Random random(seed);
  for (int i = 0; i < cases; ++i) {
    const Operand first = random.operand();
    ScalarChecks<Real>::run(first, random.operand());
  }
}

template <class Real>
void check_random_weights(std::uint64_t seed, int cases, std::uint64_t max_edge_count) {
  Random random(seed);
  std::vector<std::uint64_t> weights;
  for (int i = 0; i < cases; ++i) {
    weights.resize(2 + random.below(max_edge_count - 1));
    for (std::uint64_t& weight : weights) weight = random.below(8) == 0 ? 0 : random.integer();
    const std::uint64_t limits[] = {UINT32_MAX, max_uint64, random.integer() | 1};
    const Operand operand = random.operand();
    WeightChecks<Real>::run(weights, operand, limits[random.below(3)]);
  }
}

/// `(steps / 2^63)^exponent * 2^400`, low by less than `exponent`: a rational would not fit memory.
Big compute_fixed_point_power(std::uint64_t steps, std::uint64_t exponent) {
  Big power = Big(1) << 400;
  for (Big square = Big(steps) << 337; exponent != 0; exponent /= 2) {
    if (exponent % 2 != 0) power = (power * square) >> 400;
    square = (square * square) >> 400;
  }
  return power;
}

/// Reads what `to_text` wrote, and stores the value of its last significant digit in `unit`.
Unreduced read_decimal(const std::string& text, int digits, Unreduced& unit) {
  const auto power_of_ten = [](int power) {
    const Big magnitude = pow(Big(10), static_cast<unsigned>(std::abs(power)));
    return power < 0 ? Unreduced(1, magnitude) : Unreduced(magnitude);
  };
  const std::size_t end = text.find('e');
  int exponent = end == std::string::npos ? 0 : std::stoi(text.substr(end + 1));
  std::string mantissa = text.substr(0, end);
  if (const std::size_t point = mantissa.find('.'); point != std::string::npos) {
    mantissa.erase(point, 1);
    exponent -= static_cast<int>(mantissa.size() - point);
  }
  const std::uint64_t significand = std::stoull(mantissa);
  unit = power_of_ten(exponent + static_cast<int>(std::to_string(significand).size()) - digits);
  return Unreduced(significand) * power_of_ten(exponent);
}

}  // namespace

TEST_CASE("operations on all pairs of boundary values") {
  for (const Operand a : boundaries) {
    for (const Operand b : boundaries) {
      ScalarChecks<Rational>::run(a, b);
      for (const std::uint64_t limit : {std::uint64_t{1}, bit(32) - 1, max_uint64}) {
        WeightChecks<Unreduced>::run({a.integer, b.integer}, b, limit);
        WeightChecks<Unreduced>::run({a.integer, b.integer, b.integer}, a, limit);
      }
    }
  }
}

TEST_CASE("operations on random values") {
  check_random_scalars<Rational>(1, 2000);
  check_random_weights<Rational>(2, 2000, 8);
}

TEST_CASE("many random pairs" * doctest::test_suite("slow")) {
  check_random_scalars<Unreduced>(3, get_slow_case_count());
}

TEST_CASE("many random lists of weights" * doctest::test_suite("slow")) {
  check_random_weights<Unreduced>(4, get_slow_case_count(), 3);
}

TEST_CASE("powers and roots stay within one step for exponents up to 2^64 - 1") {
  Random random(5);
  const Big step = Big(1) << 337;
  for (int i = 0; i < 2000; ++i) {
    const std::uint64_t exponent = random.integer() | 1;
    // Only a base this close to 1 has a power that is not negligible.
    const std::uint64_t steps = bit(63) - 1 - random.below(max_uint64 / exponent) / 2;
    CAPTURE(exponent);
    CAPTURE(steps);
    const BranchProbability raised = BranchProbability::from_bits(steps)->pow(exponent);
    REQUIRE(static_cast<bool>(
        abs(raised.bits() * step - compute_fixed_point_power(steps, exponent)) <= step));

    const BranchProbability power = random.operand().probability();
    if (power.is_zero()) continue;
    const std::uint64_t root = power.root(exponent).bits();
    REQUIRE(
        static_cast<bool>(compute_fixed_point_power(root - 1, exponent) <= power.bits() * step));
    REQUIRE(
        static_cast<bool>(compute_fixed_point_power(root + 1, exponent) >= power.bits() * step));
  }
}

TEST_CASE("text is within 0.6 of its last digit over the whole range") {
  Random random(6);
  for (int i = 0; i < 1500; ++i) {
    const std::uint64_t smallest = samples::float_bits(-32767);
    const Ratio value =
        *Ratio::from_bits(smallest + random.below(Ratio::largest().bits() - smallest));
    const int digits = i % 2 == 0 ? 15 : 1 + static_cast<int>(random.below(15));
    const std::string text = to_text(value, digits).c_str();
    CAPTURE(text);
    Unreduced unit;
    const Unreduced read = read_decimal(text, digits, unit);
    REQUIRE(static_cast<bool>(absolute_difference(read, to_exact<Unreduced>(value)) <
                              unit * Unreduced(6, 10)));
  }
}
