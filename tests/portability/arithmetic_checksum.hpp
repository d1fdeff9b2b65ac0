// One checksum over every operation on the number types.
#pragma once

#include <blockfreq/numbers.hpp>
#include <cstdint>
#include <optional>

#include "../number/samples.hpp"
#include "checksum.hpp"

namespace arithmetic {

using namespace blockfreq;

template <class T, class... By>
constexpr void add_quantity(Checksum& sum, T a, T b, By... by) {
  sum.add(checked_add(a, b), checked_subtract(a, b), ratio_of(a, b), checked_ratio_of(a, b));
  sum.add(checked_multiply(a, by)..., checked_divide(a, by)...);
  sum.add(a < b, nearly_equal(a, b, 50_percent), to_text(a, 15));
  sum.add(detail::binary64::bit_cast<std::uint64_t>(a.to_double()), T::from_double(b.to_double()));
}

template <class T>
constexpr void add_thresholds(Checksum& sum, T a, T b, samples::Operand by) {
  sum.add(at_least(a, by.probability(), b), at_most(a, by.ratio(), b), at_least(a, by.integer, b));
  sum.add(weighted_average(by.probability(), a, 10_percent, b));
}

constexpr void add_weights(Checksum& sum, samples::Operand a, samples::Operand b) {
  const std::uint64_t weights[] = {a.integer, b.integer, a.steps};
  const std::optional<std::uint64_t> partly_known[] = {a.integer, std::nullopt, b.steps};
  BranchProbability shares[3];
  std::uint32_t three[3] = {};
  std::uint64_t two[2] = {};
  const auto add_with_output = [&](WeightFit fit) {
    sum.add(fit, three[0], three[1], three[2], two[0], two[1]);
  };
  probabilities_from_weights(weights, shares);
  add_with_output(fit_weights(shares, three));
  normalize_probabilities({a.probability(), std::nullopt, b.probability()}, shares);
  sum.add(shares[0], shares[1], shares[2], checked_add(WeightSum() + a.integer, b.integer));
  add_with_output(merge_weights(weights, 0, 1, two));
  add_with_output(remove_weight(weights, 2, two, 1000));
  add_with_output(scale_weight(weights, 1, b.ratio(), three));
  add_with_output(set_weight_share(weights, 2, b.probability(), three));
  add_with_output(fill_unknown_weights(partly_known, three));
}

constexpr void add_pair(Checksum& sum, samples::Operand a, samples::Operand b) {
  const BranchProbability p = a.probability();
  const BranchProbability q = b.probability();
  add_quantity(sum, p, q, b.integer, q);
  add_quantity(sum, a.ratio(), b.ratio(), b.integer, q, b.ratio());
  add_quantity(sum, a.frequency(), b.frequency(), b.integer, q, b.ratio());
  add_quantity(sum, a.count(), b.count(), b.integer, q, b.ratio(), b.frequency());
  add_thresholds(sum, a.frequency(), b.frequency(), b);
  add_thresholds(sum, a.count(), b.count(), a);
  sum.add(BranchProbability::from_weights(a.integer, b.integer), Ratio(p),
          BranchProbability::fraction(a.integer, b.integer), frequency_of(a.count(), b.count()));
  sum.add(p.scale(b.integer), p.checked_scale_by_inverse(b.integer), a.ratio().to_probability());
  sum.add(checked_scale(p, a.integer, b.integer), checked_scale(a.count(), b.integer, b.steps));
  sum.add(p.pow(b.integer), p.root(1 + b.integer % 4), either(p, q), split_or(p, q),
          split_and(p, q));
  add_weights(sum, a, b);

  // Any bits at all, so that NaNs and subnormals meet -ffast-math.
  for (const std::uint64_t bits : {a.integer, a.integer | (std::uint64_t{0x7FF8} << 48)}) {
    sum.add(Ratio::from_double(detail::binary64::bit_cast<double>(bits)));
  }
}

constexpr std::uint64_t hash_random_operands(std::uint64_t seed, int pairs) {
  Checksum sum;
  samples::Random random(seed);
  for (int i = 0; i < pairs; ++i) {
    const samples::Operand first = random.operand();
    add_pair(sum, first, random.operand());
  }
  return sum.value();
}

inline std::uint64_t hash_boundary_operands() {
  Checksum sum;
  for (const samples::Operand a : samples::boundaries) {
    for (const samples::Operand b : samples::boundaries) add_pair(sum, a, b);
  }
  return sum.value();
}

}  // namespace arithmetic
