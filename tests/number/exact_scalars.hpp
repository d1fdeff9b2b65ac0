// Checks every operation on single numbers against exact arithmetic in `Real`.
#pragma once

#include <doctest/doctest.h>

#include <cmath>
#include <limits>

#include "exact.hpp"

namespace exact {

template <class Real>
class ScalarChecks {
 public:
  static void run(samples::Operand a, samples::Operand b) {
    INFO("a: ", a.integer, " ", a.steps, " ", a.floating);
    INFO("b: ", b.integer, " ", b.steps, " ", b.floating);
    const auto count = make_operand(a.count());
    const auto frequency = make_operand(a.frequency());
    const auto factor = make_operand(a.ratio());
    const auto share = make_operand(a.probability());
    const auto other_count = make_operand(b.count());
    const auto other_frequency = make_operand(b.frequency());
    const auto other_factor = make_operand(b.ratio());
    const auto other_share = make_operand(b.probability());
    const auto integer = make_operand(b.integer);

    check_same_type(count, other_count);
    check_same_type(frequency, other_frequency);
    check_same_type(share, other_share);
    check_sum_and_difference(factor, other_factor);
    check_scaling(count, integer, other_share, other_factor, other_frequency);
    check_scaling(frequency, integer, other_share, other_factor);
    check_scaling(factor, integer, other_share, other_factor);
    check_scaling(share, integer, other_share);
    check_fractions(count, integer, share, b.steps);
    check_conditions(share, other_share);
    check_powers(share, static_cast<unsigned>(b.integer % 5));
    check_average(share, count, other_share, other_count);
    check_average(share, frequency, other_share, other_frequency);
    check_thresholds(count, other_count, share, factor, b.steps % 100);
    check_thresholds(frequency, other_frequency, share, other_factor, b.steps % 100);
    check_conversions(share, factor, a.integer);
  }

 private:
  using P = BranchProbability;

  /// An operand with its exact value.
  template <class T>
  struct ExactOperand {
    T value;
    Real real;
  };

  template <class T>
  static ExactOperand<T> make_operand(T operand) {
    return {operand, to_exact<Real>(operand)};
  }

  static Real make_real(std::uint64_t value, std::int64_t power = 0) {
    return make_exact<Real>(value, power);
  }

  static void expect_bits(const char* operation, Bits actual, Bits expected) {
    INFO(doctest::String(operation));
    VERIFY_EQ(actual.value, expected.value);
    VERIFY_EQ(actual.clamped, expected.clamped);
  }

  template <class T>
  static void expect(const char* operation, Checked<T> actual, Bits expected) {
    expect_bits(operation, {actual.value.bits(), actual.clamped}, expected);
  }

  template <class T>
  static void expect(const char* operation, T actual, const Real& expected) {
    expect_bits(operation, {actual.bits()}, {round_to<T>(expected).value});
  }

  static void expect_within(const char* operation, const Real& actual, const Real& expected,
                            std::uint64_t steps) {
    INFO(doctest::String(operation));
    VERIFY(!(make_real(steps, -63) < absolute_difference(actual, expected)));
  }

  template <class T>
  static void check_sum_and_difference(const ExactOperand<T>& a, const ExactOperand<T>& b) {
    expect("+", checked_add(a.value, b.value), round_to<T>(a.real + b.real));
    expect("-", checked_subtract(a.value, b.value), round_to<T>(a.real - b.real));
    VERIFY_EQ(a.value < b.value, a.real < b.real);
  }

  template <class T>
  static void check_same_type(const ExactOperand<T>& a, const ExactOperand<T>& b) {
    check_sum_and_difference(a, b);
    const Bits quotient = round_quotient_to<Ratio>(a.real, b.real);
    expect("checked_ratio_of", checked_ratio_of(a.value, b.value), quotient);
    const std::optional<Ratio> optional = ratio_of(a.value, b.value);
    VERIFY_EQ(optional.has_value(), !is_zero(b.real));
    if (optional) VERIFY_EQ(optional->bits(), quotient.value);
    check_to_double(a);
    if (is_zero(a.real) && is_zero(b.real)) return;
    // The exact relative difference, and the second ratio below it, straddle the answer.
    const Bits tolerance =
        round_to<Ratio>(absolute_difference(a.real, b.real) / (a.real < b.real ? b : a).real);
    const std::uint64_t min_tolerance = tolerance.value == 0 ? 0 : tolerance.value + 1;
    VERIFY(nearly_equal(a.value, b.value, *Ratio::from_bits(min_tolerance)));
    if (min_tolerance != 0)
      VERIFY(!nearly_equal(a.value, b.value, *Ratio::from_bits(min_tolerance - 3)));
  }

  template <class T>
  static void check_to_double(const ExactOperand<T>& a) {
    using Limits = std::numeric_limits<double>;
    Checked<double> expected;
    if (!is_zero(a.real)) {
      const RoundedFloat rounded(numerator(a.real), denominator(a.real), 53);
      expected.value = std::ldexp(static_cast<double>(rounded.significand),
                                  static_cast<int>(rounded.exponent) - 52);
      if (expected.value < Limits::min()) expected = {Limits::min(), true};
      if (expected.value > Limits::max()) expected = {Limits::max(), true};
    }
    VERIFY_EQ(a.value.to_double(), expected.value);
    VERIFY_EQ(a.value.checked_to_double().clamped, expected.clamped);
  }

  template <class T, class... By>
  static void check_scaling(const ExactOperand<T>& a, const ExactOperand<By>&... by) {
    (expect("*", checked_multiply(a.value, by.value), round_to<T>(a.real * by.real)), ...);
    (expect("/", checked_divide(a.value, by.value), round_quotient_to<T>(a.real, by.real)), ...);
  }

  static void check_fractions(const ExactOperand<Count>& a, const ExactOperand<std::uint64_t>& b,
                              const ExactOperand<P>& share, std::uint64_t denominator) {
    const std::uint64_t first = a.value.value();
    if (first <= b.value && b.value != 0) {
      expect("from_weights", P::from_weights(first, b.value), a.real / (a.real + b.real));
      VERIFY(P::from_weights(b.value, first) == P::from_weights(first, b.value).complement());
      expect("fraction", *P::fraction(first, b.value), a.real / b.real);
    } else {
      VERIFY(!P::fraction(first, b.value));
    }
    if (b.value != 0) {
      expect("Ratio::fraction", *Ratio::fraction(first, b.value), a.real / b.real);
      expect("frequency_of", *frequency_of(a.value, Count(b.value)), a.real / b.real);
    }
    expect("WeightSum", checked_add(WeightSum() + first, b.value),
           round_to<Count>(a.real + b.real));
    expect("scale", Count(share.value.scale(b.value)), share.real * b.real);
    expect_bits("scale_by_inverse", share.value.checked_scale_by_inverse(b.value),
                round_quotient_to<Count>(b.real, share.real));
    expect("checked_scale of a count", checked_scale(a.value, b.value, denominator),
           round_quotient_to<Count>(a.real * b.real, make_real(denominator)));
    expect("checked_scale of a probability", checked_scale(share.value, first, b.value),
           round_quotient_to<P>(share.real * a.real, b.real));
  }

  static void check_conditions(const ExactOperand<P>& a, const ExactOperand<P>& b) {
    const Real one = make_real(1);
    expect("complement", a.value.complement(), one - a.real);
    expect("both", both(a.value, b.value), a.real * b.real);
    expect("either", either(a.value, b.value).complement(), (one - a.real) * (one - b.real));

    const SplitCondition any = split_or(a.value, b.value);
    const Real first = to_exact<Real>(any.first);
    expect("split_or", any.first, a.real * b.real);
    expect_within("split_or", first + (one - first) * to_exact<Real>(any.second), a.real, 1);
    const SplitCondition all = split_and(a.value, b.value);
    expect("split_and", all.first.complement(), (one - a.real) * b.real);
    expect_within("split_and", to_exact<Real>(all.first) * to_exact<Real>(all.second), a.real, 1);
  }

  static Real raise_to_power(const Real& base, unsigned exponent) {
    return Real(pow(numerator(base), exponent), pow(denominator(base), exponent));
  }

  static void check_powers(const ExactOperand<P>& a, unsigned exponent) {
    const P raised = a.value.pow(exponent);
    expect_within("pow", to_exact<Real>(raised), raise_to_power(a.real, exponent), 1);
    if (exponent == 0) return;
    const P root = a.value.root(exponent);
    for (const P result : {raised, root}) {
      VERIFY_EQ(result.is_zero(), a.value.is_zero());
      VERIFY_EQ(result.is_one(), a.value.is_one());
    }
    if (root.is_zero()) return;
    VERIFY(!(a.real < raise_to_power(make_real(root.bits() - 1, -63), exponent)));
    VERIFY(!(raise_to_power(make_real(root.bits() + 1, -63), exponent) < a.real));
  }

  template <class T>
  static void check_average(const ExactOperand<P>& a, const ExactOperand<T>& a_weight,
                            const ExactOperand<P>& b, const ExactOperand<T>& b_weight) {
    const Real total = a_weight.real + b_weight.real;
    const Real share = is_zero(total) ? make_real(1, -1) : a_weight.real / total;
    const P actual = weighted_average(a.value, a_weight.value, b.value, b_weight.value);
    expect_within("average", to_exact<Real>(actual), b.real + (a.real - b.real) * share, 2);
    VERIFY(actual >= a.value || actual >= b.value);
    VERIFY(actual <= a.value || actual <= b.value);
  }

  /// A value at the threshold passes both tests; one beyond the documented slack fails one.
  template <class T, class Factor>
  static void check_threshold(const ExactOperand<T>& value, const ExactOperand<Factor>& factor,
                              const Real& slack, const ExactOperand<T>& reference) {
    const Real expected = factor.real * reference.real;
    const Real margin =
        slack * reference.real + (is_float<T> ? expected * make_real(1, -47) : make_real(0));
    const Bits rounded = round_to<T>(expected);
    const ExactOperand<T> rounded_threshold = make_operand(*T::from_bits(rounded.value));
    for (const ExactOperand<T>* tested : {&value, &rounded_threshold}) {
      const bool below = tested->real < expected;
      const bool is_at_least = at_least(tested->value, factor.value, reference.value);
      const bool is_at_most = at_most(tested->value, factor.value, reference.value);
      VERIFY(below ? is_at_most : is_at_least);
      const Real distance = absolute_difference(tested->real, expected);
      if (margin < distance) VERIFY(!(below ? is_at_least : is_at_most));
      if (is_zero(distance) || (is_float<T> && tested == &rounded_threshold && !rounded.clamped)) {
        VERIFY(is_at_least && is_at_most);
      }
    }
  }

  template <class T>
  static void check_thresholds(const ExactOperand<T>& value, const ExactOperand<T>& reference,
                               const ExactOperand<P>& share, const ExactOperand<Ratio>& factor,
                               std::uint64_t times) {
    check_threshold(value, share, make_real(3, -64), reference);
    check_threshold(value, factor, factor.real * make_real(1, -48), reference);
    check_threshold(value, make_operand(times), make_real(0), reference);
  }

  template <class T>
  static void check_from_double(double value, const Real& real) {
    const Bits expected = round_to<T>(real);
    const std::optional<T> actual = T::from_double(value);
    VERIFY_EQ(actual.has_value(), !expected.clamped);
    if (actual) VERIFY_EQ(actual->bits(), expected.value);
  }

  static void check_conversions(const ExactOperand<P>& share, const ExactOperand<Ratio>& factor,
                                std::uint64_t integer) {
    expect("Ratio(probability)", Ratio(share.value), share.real);
    expect("BlockFrequency(integer)", BlockFrequency(integer), make_real(integer));
    VERIFY_EQ(factor.value.to_probability().has_value(), !(make_real(1) < factor.real));
    if (const auto narrow = factor.value.to_probability()) expect("narrow", *narrow, factor.real);

    const int exponent = static_cast<int>(share.value.bits() % 140) - 120;
    const double value = std::ldexp(static_cast<double>(integer >> 11), exponent);
    const Real real = make_real(integer >> 11, exponent);
    check_from_double<P>(value, real);
    check_from_double<Count>(value, real);
    check_from_double<Ratio>(value, real);
  }
};

}  // namespace exact
