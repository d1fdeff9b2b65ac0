// Ranges of weights: the answers that a reader can check by hand, and the forms of range accepted.
#include <doctest/doctest.h>

#include <algorithm>
#include <blockfreq/detail/numeric/probability_rounder.hpp>
#include <blockfreq/detail/numeric/weight_format.hpp>
#include <blockfreq/io/ostream.hpp>
#include <blockfreq/numbers.hpp>
#include <cmath>
#include <cstdint>
#include <forward_list>
#include <optional>
#include <vector>

#include "fatal.hpp"
#include "samples.hpp"

using namespace blockfreq;

namespace {
using Weights32 = std::vector<std::uint32_t>;
using Weights64 = std::vector<std::uint64_t>;
using Probabilities = std::vector<BranchProbability>;
constexpr std::uint64_t max_uint64 = UINT64_MAX;
}  // namespace

TEST_CASE("probabilities use the true sum, from any range") {
  Probabilities shares(4);
  probabilities_from_weights(std::forward_list<std::uint64_t>(4, max_uint64), shares);
  CHECK(shares == Probabilities(4, 25_percent));

  const signed char small[] = {4, 2, 1, 1};
  probabilities_from_weights(small, shares);
  CHECK(shares == Probabilities{50_percent, 25_percent, 12.5_percent, 12.5_percent});
}

TEST_CASE("a block without edges is no error") {
  Weights32 none;
  Probabilities shares;
  probabilities_from_weights(none, shares);
  CHECK(remove_weight({7}, 0, none).error.is_zero());
}

TEST_CASE("weights that fit are kept, and others reduced exactly where they can be") {
  Weights32 out(3);
  fit_weights({600, 300, 0}, out);
  CHECK(out == Weights32{600, 300, 0});

  const std::uint64_t large = 1'000'000'000'007;
  CHECK(fit_weights({6 * large, 10 * large, 15 * large}, out).error.is_zero());
  CHECK(out == Weights32{6, 10, 15});
}

TEST_CASE("two weights are fitted by a close fraction") {
  std::uint8_t out[2] = {};
  fit_weights({3'141'592'653'589'793, 1'000'000'000'000'000}, out);
  CHECK(out[0] == 22);
  CHECK(out[1] == 7);
}

TEST_CASE("the limit is the lower of the element type's and the one given") {
  std::int16_t signed_out[2] = {};
  fit_weights({max_uint64, 1}, signed_out, max_uint64);
  CHECK(signed_out[0] == INT16_MAX);

  std::vector<Weight> out(2);
  const WeightFit fit = fit_weights({4000, 1}, out, 1000);
  CHECK(out == std::vector<Weight>{1000, 1});
  CHECK(fit.clamped);
  CHECK(fit.error == ratio<3>);
}

TEST_CASE("probabilities and frequencies become small weights where they can") {
  Weights64 out(3);
  fit_weights(Probabilities{50_percent, 30_percent, 20_percent}, out);
  CHECK(out == Weights64{5, 3, 2});

  const BlockFrequency block = *BlockFrequency::fraction(1, 7);
  fit_weights(std::vector{block * 90_percent, block * 10_percent, block * 0}, out);
  CHECK(out == Weights64{9, 1, 0});
}

TEST_CASE("all-zero weights are edited as the even split that they mean") {
  Weights32 two(2);
  merge_weights({0, 0, 0}, 2, 0, two);
  CHECK(two == Weights32{1, 2});
  scale_weight({0, 0}, 1, 3, two);
  CHECK(two == Weights32{1, 3});
}

TEST_CASE("an edit can be made in place") {
  Weights32 weights{1, 7, 1, 1};
  set_weight_share(weights, 1, 40_percent, weights);
  CHECK(weights == Weights32{1, 2, 1, 1});
  scale_weight(weights, 0, ratio<1, 2>, weights);
  CHECK(weights == Weights32{1, 4, 2, 2});

  struct {
    std::uint32_t* first;
    std::uint32_t* begin() const { return first; }
    std::uint32_t* end() const { return first + 3; }
  } const front{weights.data()};
  merge_weights(weights, 3, 0, front);
  weights.pop_back();
  CHECK(weights == Weights32{4, 2, 3});
}

TEST_CASE("an only edge stays certain") {
  Weights32 out(1);
  CHECK(set_weight_share({5}, 0, 30_percent, out).clamped);
  CHECK_FALSE(set_weight_share({5}, 0, 100_percent, out).clamped);
}

TEST_CASE("unknown edges") {
  Weights32 weights(3);
  fill_unknown_weights({30, std::nullopt, 10}, weights);
  CHECK(weights == Weights32{30, 20, 10});
  fill_unknown_weights({0, std::nullopt, std::nullopt}, weights);
  CHECK(weights == Weights32{0, 1, 1});

  Probabilities shares(3);
  normalize_probabilities({std::nullopt, 50_percent, std::nullopt}, shares);
  CHECK(shares == Probabilities{25_percent, 50_percent, 25_percent});
  normalize_probabilities({75_percent, std::nullopt, 75_percent}, shares);
  CHECK(shares == Probabilities{50_percent, 0_percent, 50_percent});
  shares = {12.5_percent, 25_percent, 12.5_percent};
  normalize_probabilities(shares, shares);
  CHECK(shares == Probabilities{25_percent, 50_percent, 25_percent});
}

TEST_CASE("misuse of a range is a failure that names it") {
  const std::vector<int> weights{1, 2, 3};
  const std::vector<int> negative{1, -2};
  Weights32 two(2);
  Weights32 three(3);
  Probabilities shares(2);
  CHECK_FATAL(probabilities_from_weights(weights, shares),
              "probabilities_from_weights: `out` has 2 elements, expected 3");
  CHECK_FATAL(probabilities_from_weights(negative, shares),
              "probabilities_from_weights: `weights[1]` is -2, expected at least 0");
  CHECK_FATAL(normalize_probabilities({50_percent}, shares),
              "normalize_probabilities: `out` has 2 elements, expected 1");
  CHECK_FATAL(fit_weights(weights, two), "fit_weights: `out` has 2 elements, expected 3");
  CHECK_FATAL(fit_weights(negative, two), "fit_weights: `weights[1]` is -2, expected at least 0");
  CHECK_FATAL(fit_weights(weights, three, 0), "fit_weights: `limit` is 0, expected at least 1");
  CHECK_FATAL(remove_weight(weights, 3, two),
              "remove_weight: `removed` is 3, but `weights` has 3 elements");
  CHECK_FATAL(remove_weight(weights, 0, three), "remove_weight: `out` has 3 elements, expected 2");
  CHECK_FATAL(merge_weights(weights, 0, 3, two), "merge_weights: `removed` is 3, but");
  CHECK_FATAL(merge_weights(weights, 4, 0, two), "merge_weights: `kept` is 4, but");
  CHECK_FATAL(merge_weights(weights, 1, 1, two), "merge_weights: `kept` and `removed` are both 1");
  CHECK_FATAL(scale_weight(weights, 3, 2, three), "scale_weight: `scaled` is 3, but");
  CHECK_FATAL(scale_weight(weights, 0, -2, three), "scale_weight: `factor` is -2, expected");
  CHECK_FATAL(set_weight_share(weights, 3, 1_percent, three),
              "set_weight_share: `chosen` is 3, but");
  const std::optional<int> partly_known[] = {std::nullopt, -7};
  CHECK_FATAL(fill_unknown_weights(partly_known, two), "fill_unknown_weights: `weights[1]` is -7");
}

TEST_CASE("the solver and the queries apply the same zero-weight rule") {
  struct Case {
    Weights64 weights;
    bool zero_is_rare;
    std::vector<double> expected;
  };
  const double rare = 0x1p-32;
  for (const auto& [weights, zero_is_rare, expected] :
       {Case{{3, 0, 1}, false, {0.75, 0, 0.25}},
        Case{{0, 0, 0, 0}, false, {0.25, 0.25, 0.25, 0.25}}, Case{{0, 0}, true, {0.5, 0.5}},
        Case{{1, 0, 0}, true, {1 / (1 + 2 * rare), rare / (1 + 2 * rare), rare / (1 + 2 * rare)}},
        Case{{max_uint64, max_uint64, 0}, true, {0.5, 0.5, 0x1p-97}}}) {
    detail::WeightNormalizer normalizer;
    detail::ProbabilityRounder rounder(zero_is_rare);
    for (const std::uint64_t weight : weights) {
      normalizer.add(weight);
      rounder.add({0, weight});
    }
    normalizer.finish(zero_is_rare);
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const double unrounded = detail::binary64::round(normalizer.probability(weights[i])).value;
      const double rounded = rounder.get_probability({0, weights[i]}).to_double();
      CHECK(std::abs(unrounded - expected[i]) <= 1e-15 * expected[i]);
      CHECK(std::abs(rounded - expected[i]) <= 1e-15 * expected[i] + 0x1p-63);
      CHECK((rounded == 0) == (expected[i] == 0));
    }
  }
}

TEST_CASE("the extended search is never less accurate, and WeightFormat reports the true error") {
  samples::Random random(8);
  int improved_count = 0;
  for (int round = 0; round < 300; ++round) {
    Weights64 input(3);
    for (std::uint64_t& weight : input) weight = (1ULL << 40) + random.below(1ULL << 44);
    const auto get_weight = [&](std::uint32_t i) { return detail::WideFloat::of(input[i]); };
    Weights32 basic(3);
    Weights32 extended(3);
    fit_weights(input, basic);
    const detail::WideFloat reported = detail::WeightFormat{UINT32_MAX}.write_weights(
        get_weight, ArrayView<std::uint32_t>{extended.data(), extended.data() + 3});

    // The largest relative error of a weight over `reduce(weights)`.
    const auto measure_error = [&](const Weights32& output, auto reduce) {
      double error = 0;
      for (std::size_t i = 0; i < 3; ++i) {
        const double expected = static_cast<double>(input[i]) / reduce(input);
        error = std::max(error, std::abs(output[i] / reduce(output) / expected - 1));
      }
      return error;
    };
    const auto get_max = [](const auto& v) { return static_cast<double>(std::ranges::max(v)); };
    const auto get_sum = [](const auto& v) {
      return static_cast<double>(std::uint64_t{v[0]} + v[1] + v[2]);
    };
    CHECK(std::abs(detail::binary64::round(reported).value - measure_error(extended, get_sum)) <
          1e-15);
    CHECK(measure_error(extended, get_max) <= measure_error(basic, get_max) + 1e-15);
    improved_count += measure_error(extended, get_max) < measure_error(basic, get_max) / 2 ? 1 : 0;
  }
  CHECK(improved_count > 150);
}
