// What compiles, what does not, and the boundary cases of each type's contract.
#include <doctest/doctest.h>

#include <blockfreq/io/ostream.hpp>
#include <blockfreq/numbers.hpp>
#include <cstdint>
#include <functional>
#include <limits>
#include <type_traits>

#include "fatal.hpp"

using namespace blockfreq;

namespace {

using P = BranchProbability;
using F = BlockFrequency;

template <class... T>
constexpr bool are_trivial_64_bit_types =
    ((sizeof(T) == 8 && std::is_trivially_copyable_v<T>) && ...);
static_assert(are_trivial_64_bit_types<P, Weight, WeightSum, F, Ratio, Count>);

/// The type of `A op B`, or void if that does not compile. One that compiles must be noexcept.
template <class Operation, class A, class B>
auto get_result_type() {
  if constexpr (std::is_invocable_v<Operation, A, B>) {
    static_assert(std::is_nothrow_invocable_v<Operation, A, B>);
    return std::invoke_result_t<Operation, A, B>();
  }
}

template <class Operation, class A, class... Results>
constexpr bool has_result_types =
    std::is_same_v<void(Results*...), void(decltype(get_result_type<Operation, A, int>())*,
                                           decltype(get_result_type<Operation, A, P>())*,
                                           decltype(get_result_type<Operation, A, Ratio>())*,
                                           decltype(get_result_type<Operation, A, F>())*,
                                           decltype(get_result_type<Operation, A, Count>())*,
                                           decltype(get_result_type<Operation, A, double>())*)>;

// The right operand is, in turn: int, probability, ratio, frequency, count, double.
static_assert(has_result_types<std::multiplies<>, P, P, P, Ratio, F, Count, void>);
static_assert(has_result_types<std::multiplies<>, Ratio, Ratio, Ratio, Ratio, F, Count, void>);
static_assert(has_result_types<std::multiplies<>, F, F, F, F, void, Count, void>);
static_assert(has_result_types<std::multiplies<>, Count, Count, Count, Count, Count, void, void>);
static_assert(has_result_types<std::multiplies<>, Weight, void, void, void, void, void, void>);
static_assert(has_result_types<std::divides<>, P, P, P, void, void, void, void>);
static_assert(has_result_types<std::divides<>, Ratio, Ratio, Ratio, Ratio, void, void, void>);
static_assert(has_result_types<std::divides<>, F, F, F, F, void, void, void>);
static_assert(has_result_types<std::divides<>, Count, Count, Count, Count, Count, void, void>);
static_assert(has_result_types<std::plus<>, P, void, P, void, void, void, void>);
static_assert(has_result_types<std::plus<>, F, void, void, void, F, void, void>);
static_assert(has_result_types<std::plus<>, WeightSum, WeightSum, void, void, void, void, void>);
static_assert(has_result_types<std::minus<>, Count, void, void, void, void, Count, void>);
static_assert(has_result_types<std::less<>, P, void, bool, bool, void, void, void>);
static_assert(has_result_types<std::less<>, F, void, void, void, bool, void, void>);
static_assert(has_result_types<std::equal_to<>, Count, void, void, void, void, bool, void>);

static_assert(!std::is_constructible_v<Weight, float> && !std::is_constructible_v<Weight, bool>);
static_assert(!std::is_constructible_v<F, Count> && !std::is_constructible_v<F, Ratio>);
static_assert(!std::is_convertible_v<int, Count> && !std::is_convertible_v<int, P>);

}  // namespace

TEST_CASE("operators and their assignments") {
  Count count(10);
  CHECK((count += Count(2)) == Count(12));
  CHECK((count -= Count(4)) == Count(8));
  CHECK((count *= 75_percent) == Count(6));
  CHECK((count /= 4) == Count(2));
  CHECK(3 * count == Count(6));
  WeightSum sum;
  CHECK((sum += 7).value() == 7);
  CHECK((sum + sum).value() == 14);
}

TEST_CASE("the six comparisons agree") {
  for (const int a : {1, 2, 3}) {
    const F left(a);
    const F right(2);
    CHECK((left == right) == (a == 2));
    CHECK((left != right) == (a != 2));
    CHECK((left < right) == (a < 2));
    CHECK((left > right) == (a > 2));
    CHECK((left <= right) == (a <= 2));
    CHECK((left >= right) == (a >= 2));
  }
}

TEST_CASE("a saturated weight sum stays saturated") {
  CHECK_FALSE((WeightSum() + (UINT64_MAX - 1)).saturated());
  const WeightSum full = WeightSum() + UINT64_MAX + 1U;
  CHECK(full.value() == UINT64_MAX);
  CHECK((full + 0).saturated());
  CHECK((WeightSum() + full).saturated());
}

TEST_CASE("a positive weight never becomes 0, nor its sibling 1") {
  CHECK(P::from_weights(1, UINT64_MAX).bits() == 1);
  CHECK_FALSE(P::from_weights(UINT64_MAX, 1).is_one());
  CHECK(P::from_weights(1, 0).is_one());
}

TEST_CASE("bad data gives an empty optional") {
  CHECK_FALSE(P::fraction(-1, 2));
  CHECK_FALSE(P::fraction(-1, -1));
  CHECK_FALSE(P::fraction(0, 0));
  CHECK_FALSE(P::from_percent(101));
  CHECK_FALSE(P::from_percent(-1));
  CHECK(*P::from_percent(25) == probability<1, 4>);
  CHECK_FALSE(Ratio::fraction(1, 0));
  CHECK_FALSE(Ratio::fraction(1, -1));
  CHECK_FALSE(frequency_of(Count(1), Count(0)));
  CHECK_FALSE(Weight::from_integer(INT64_MIN));
  CHECK(Weight::from_integer(INT64_MAX)->value() == INT64_MAX);
  CHECK(*Count::from_integer(UINT64_MAX) == Count::largest());
}

TEST_CASE("from_double rejects NaN and values out of range") {
  using Limits = std::numeric_limits<double>;
  for (const double bad : {Limits::quiet_NaN(), -Limits::quiet_NaN(), Limits::infinity(), -1.0,
                           -Limits::denorm_min()}) {
    CHECK_FALSE(P::from_double(bad));
    CHECK_FALSE(F::from_double(bad));
  }
  CHECK_FALSE(P::from_double(1 + Limits::epsilon()));
  CHECK(P::from_double(-0.0)->is_zero());
  CHECK(P::from_double(Limits::denorm_min())->bits() == 1);
  CHECK(*F::from_double(Limits::denorm_min()) * (1ULL << 52) == *F::from_double(Limits::min()));
}

TEST_CASE("from_bits rejects invalid bit patterns") {
  CHECK_FALSE(P::from_bits(P::one().bits() + 1));
  CHECK_FALSE(F::from_bits(F::largest().bits() + 1));
  CHECK_FALSE(F::from_bits(1));
  CHECK_FALSE(Ratio::from_bits((std::uint64_t{1} << 48) - 1));
  CHECK(F::from_bits(F::largest().bits())->saturated());
}

TEST_CASE("misuse at run time is a failure that names it") {
  const int negative = -1;
  CHECK_FATAL(P::from_weights(1, negative), "Weight: `weight` is -1, expected at least 0");
  CHECK_FATAL(WeightSum() + INT64_MIN, "Weight: `weight` is -9223372036854775808,");
  CHECK_FATAL(Count(1) * negative, "checked_multiply or operator*: `factor` is -1,");
  CHECK_FATAL(Ratio(1) / negative, "checked_divide or operator/: `divisor` is -1,");
  CHECK_FATAL(BlockFrequency(negative), "BlockFrequency: `per_entry` is -1,");
  CHECK_FATAL(checked_scale(Count(1), 2, negative), "checked_scale: `denominator` is -1,");
  CHECK_FATAL(at_most(Count(1), negative, Count(1)), "at_most: `factor` is -1,");
  CHECK_FATAL(P::even().scale(negative), "BranchProbability::scale: `amount` is -1,");
  CHECK_FATAL(P::even().pow(negative), "BranchProbability::pow: `exponent` is -1,");
  CHECK_FATAL(P::even().root(0), "BranchProbability::root: `degree` is 0, expected at least 1");
}

TEST_CASE("literals") {
  CHECK((0_percent).is_zero());
  CHECK((100.000_percent).is_one());
  CHECK((12.5_percent).to_double() == 0.125);
  CHECK(0.05_percent == probability<1, 2000>);
  CHECK(.5_percent == probability<1, 200>);
  CHECK(0.000'1_percent == probability<1, 1'000'000>);
  CHECK(99.9999999999999999_percent == P::from_weights(999'999'999'999'999'999, 1));
  CHECK(ratio<3, 2>.to_double() == 1.5);
}

TEST_CASE("a block at exactly n% of the entry is at least and at most n%") {
  for (int percent = 0; percent <= 100; ++percent) {
    const P share = *P::from_percent(percent);
    CHECK(*F::fraction(percent, 100) >= F::one() * share);
    CHECK(*ratio_of(Count(percent), Count(100)) == share);
  }
  // So small a probability has fewer significant bits than a frequency.
  for (int parts = 1; parts < 300; ++parts) {
    CAPTURE(parts);
    const P share = *P::fraction(parts, 1'000'000);
    const Ratio factor = *Ratio::fraction(parts, 1'000'000);
    for (const int entry : {1, 3, 1000}) {
      const auto exactly = [&](auto block, auto of) {
        return at_least(block, share, of) && at_most(block, share, of) &&
               at_least(block, factor, of) && at_most(block, factor, of);
      };
      CHECK(exactly(*F::fraction(parts * entry, 1'000'000), F(entry)));
      CHECK(exactly(Count(parts * entry), Count(entry * 1'000'000)));
    }
  }
}

TEST_CASE("nearly_equal is relative") {
  CHECK(nearly_equal(F(1'000'000'000'000), F(999'999'999'999)));
  CHECK_FALSE(nearly_equal(F(1'000'000'000'000), F(999'999'999'998)));
  CHECK(nearly_equal(Count(99), Count(100), 1_percent));
  CHECK_FALSE(nearly_equal(Count(98), Count(100), 1_percent));
  CHECK(nearly_equal(F::zero(), F::zero()));
  CHECK_FALSE(nearly_equal(F::zero(), F::one() / UINT64_MAX, 99_percent));
}

TEST_CASE("exact powers and roots are exact") {
  CHECK(P::even().pow(63).bits() == 1);
  CHECK(P::zero().pow(0).is_one());
  CHECK(probability<9, 16>.root(2) == probability<3, 4>);
  CHECK(probability<1, 8>.root(3) == P::even());
}

TEST_CASE("a rated result has at most the quality of its operands") {
  const Rated measured{Count(10), Quality::measured};
  const Rated sampled{Count(30), Quality::sampled};
  CHECK((measured + measured).quality == Quality::measured);
  CHECK((sampled - measured).value == Count(20));
  CHECK((sampled - measured).quality == Quality::sampled);
  CHECK((measured - sampled).quality == Quality::guessed);
  CHECK_FALSE((measured + sampled).reliable());

  const Rated<Count> scaled = measured * Rated{30_percent, Quality::measured};
  CHECK(scaled.value == Count(3));
  CHECK(scaled.quality == Quality::adjusted);
  CHECK(scaled.reliable());
  CHECK((measured / Rated{0, Quality::measured}).quality == Quality::guessed);
}
