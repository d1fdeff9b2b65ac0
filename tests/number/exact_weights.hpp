// Checks every operation on a range of weights against exact arithmetic in `Real`.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>
#include <vector>

#include "exact.hpp"

namespace exact {

template <class Real>
class WeightChecks {
 public:
  /// There must be at least two weights. The first is the one that is edited.
  static void run(const std::vector<std::uint64_t>& weights, samples::Operand operand,
                  std::uint64_t limit) {
    INFO("weights: ", weights[0], " ", weights[1], " ... ", weights.back(), "; limit: ", limit);
    INFO("operand: ", operand.integer, " ", operand.steps, " ", operand.floating);
    const WeightChecks checks(weights, limit);
    checks.check_probabilities();
    checks.check_fit_and_remove();
    checks.check_merge_and_scale(operand.ratio());
    checks.check_set_share(operand.probability());
    checks.check_fill_unknown(operand.integer);
  }

 private:
  using Reals = std::vector<Real>;
  using Weights = std::vector<std::uint64_t>;

  WeightChecks(const Weights& weights, std::uint64_t limit) : weights_(weights), limit_(limit) {
    for (const std::uint64_t weight : weights) given_.push_back(make_real(weight));
  }

  static Real make_real(std::uint64_t value, std::int64_t power = 0) {
    return make_exact<Real>(value, power);
  }
  static Real compute_sum(const Reals& all) {
    return std::accumulate(all.begin(), all.end(), make_real(0));
  }
  static Reals normalize_zero_weights(const Reals& all) {
    return is_zero(compute_sum(all)) ? Reals(all.size(), make_real(1)) : all;
  }

  static void expect_shares(const std::vector<BranchProbability>& actual, const Reals& given) {
    const Reals expected = normalize_zero_weights(given);
    const Real sum = compute_sum(expected);
    const auto heaviest = std::max_element(expected.begin(), expected.end());
    Big steps = 0;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      steps += actual[i].bits();
      if (&expected[i] == &*heaviest) continue;
      VERIFY_EQ(actual[i].bits(), round_to<BranchProbability>(expected[i] / sum).value);
    }
    VERIFY(steps == bit(63));
  }

  void expect_fit(const char* operation, WeightFit fit, const Weights& actual,
                  const Reals& expected) const {
    INFO(doctest::String(operation));
    const std::uint64_t max_weight = *std::max_element(actual.begin(), actual.end());
    VERIFY(max_weight <= limit_);
    const Real& heaviest = *std::max_element(expected.begin(), expected.end());
    const Real* lightest = &heaviest;
    Real max_error = make_real(0);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      VERIFY_EQ(actual[i] == 0, is_zero(expected[i]));
      if (actual[i] == 0) continue;
      if (expected[i] < *lightest) lightest = &expected[i];
      max_error = std::max(max_error, absolute_difference(make_real(actual[i]) * heaviest /
                                                              (expected[i] * make_real(max_weight)),
                                                          make_real(1)));
    }
    if (max_weight == 0) return;
    // The reported error is the true one, and no worse than rounding at the largest scale.
    const Real reported = to_exact<Real>(fit.error);
    if (!fit.error.saturated()) {
      VERIFY(absolute_difference(reported, max_error) <
             reported * make_real(1, -48) + make_real(1, -58));
    }
    const Real unit = heaviest / (*lightest * make_real(limit_));
    VERIFY(max_error < unit * make_real(1, fit.clamped ? 0 : -1) + make_real(1, -46));
    if (make_real(1) + make_real(1, -58) < unit) VERIFY(fit.clamped);
    if (unit + make_real(1, -58) < make_real(1)) VERIFY(!fit.clamped);
  }

  void check_probabilities() const {
    std::vector<BranchProbability> out(weights_.size());
    probabilities_from_weights(weights_, out);
    expect_shares(out, given_);
  }

  void check_fit_and_remove() const {
    Weights out(weights_.size());
    expect_fit("fit", fit_weights(weights_, out, limit_), out, given_);
    out.pop_back();
    expect_fit("remove", remove_weight(weights_, 0, out, limit_), out,
               {given_.begin() + 1, given_.end()});
  }

  void check_merge_and_scale(Ratio factor) const {
    Reals expected = normalize_zero_weights(given_);
    const Real first = expected[0];
    Weights out(weights_.size());
    expected[0] = first * to_exact<Real>(factor);
    expect_fit("scale", scale_weight(weights_, 0, factor, out, limit_), out, expected);

    expected.erase(expected.begin());
    expected.back() = expected.back() + first;
    out.pop_back();
    expect_fit("merge", merge_weights(weights_, out.size(), 0, out, limit_), out, expected);
  }

  void check_set_share(BranchProbability share) const {
    Reals expected = normalize_zero_weights({given_.begin() + 1, given_.end()});
    const Real chosen = compute_sum(expected) * to_exact<Real>(share);
    for (Real& other : expected) other = other * (make_real(1) - to_exact<Real>(share));
    expected.insert(expected.begin(), chosen);
    Weights out(weights_.size());
    expect_fit("set share", set_weight_share(weights_, 0, share, out, limit_), out, expected);
  }

  /// Edge `i` is unknown if bit `i` of the mask is set.
  void check_fill_unknown(std::uint64_t mask) const {
    const std::size_t length = weights_.size();
    std::vector<std::optional<std::uint64_t>> weights(length);
    std::vector<std::optional<BranchProbability>> shares(length);
    Reals expected_weights = given_;
    Reals expected_shares(length);
    Real weight_total = make_real(0);
    std::size_t known = 0;
    for (std::size_t i = 0; i < length; ++i) {
      if (((mask >> i) & 1) != 0) continue;
      weights[i] = weights_[i];
      shares[i] = BranchProbability::from_bits(weights_[i] / 2);
      expected_shares[i] = to_exact<Real>(*shares[i]);
      weight_total = weight_total + given_[i];
      ++known;
    }
    const Real remainder = std::max(make_real(0), make_real(1) - compute_sum(expected_shares));
    for (std::size_t i = 0; i < length; ++i) {
      if (weights[i]) continue;
      expected_weights[i] = is_zero(weight_total) ? make_real(1) : weight_total / make_real(known);
      expected_shares[i] = remainder / make_real(length - known);
    }

    Weights out(length);
    expect_fit("fill", fill_unknown_weights(weights, out, limit_), out, expected_weights);
    std::vector<BranchProbability> normal(length);
    normalize_probabilities(shares, normal);
    expect_shares(normal, expected_shares);
  }

  const Weights& weights_;
  std::uint64_t limit_;
  Reals given_;
};

}  // namespace exact
