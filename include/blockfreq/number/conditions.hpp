// Probabilities of conditions that a compiler combines, splits or merges.
#pragma once

#include "../detail/numeric/encoding.hpp"
#include "../detail/numeric/unrounded.hpp"
#include "arithmetic.hpp"
#include "count.hpp"
#include "frequency.hpp"
#include "probability.hpp"
#include "weight.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// `first && second`, where `second` is the probability given that the first test is true.
[[nodiscard]] constexpr BranchProbability both(BranchProbability first,
                                               BranchProbability second) noexcept {
  return first * second;
}

/// `first || second`, where `second` is the probability given that the first test is false.
[[nodiscard]] constexpr BranchProbability either(BranchProbability first,
                                                 BranchProbability second) noexcept {
  return both(first.complement(), second.complement()).complement();
}

/// Two tests that replace one.
struct [[nodiscard]] SplitCondition {
  /// The probability that the first test is true.
  BranchProbability first;
  /// The probability that the second test is true, given that it is evaluated.
  BranchProbability second;
};

/// Two tests whose `either` is `whole`, within one step. The first decides `share` of the true
/// outcomes.
constexpr SplitCondition split_or(BranchProbability whole,
                                  BranchProbability share = BranchProbability::even()) noexcept {
  const BranchProbability first = whole * share;
  return {first, whole.is_one() ? whole : (whole - first) / first.complement()};
}

/// Two tests whose `both` is `whole`, within one step. The first decides `share` of the false
/// outcomes.
constexpr SplitCondition split_and(BranchProbability whole,
                                   BranchProbability share = BranchProbability::even()) noexcept {
  const SplitCondition negated = split_or(whole.complement(), share);
  return {negated.first.complement(), negated.second.complement()};
}

/// The probability of a branch that replaces two, within two steps and never outside the two. Two
/// zero weights count equally.
[[nodiscard]] constexpr BranchProbability weighted_average(BranchProbability a, Weight a_weight,
                                                           BranchProbability b,
                                                           Weight b_weight) noexcept {
  const BranchProbability share = BranchProbability::from_weights(a_weight, b_weight);
  return detail::NumberAccess::adopt<BranchProbability>(
      detail::ProbabilityEncoding::round_steps(
          detail::divide_by_2_pow_63(detail::multiply_wide(a.bits(), share.bits()) +
                                     detail::multiply_wide(b.bits(), share.complement().bits())))
          .value);
}

/// The same, weighted by two frequencies or two counts.
template <class T, number_traits::Require<number_traits::has_unit<T>> = 0>
[[nodiscard]] constexpr BranchProbability weighted_average(BranchProbability a, T a_weight,
                                                           BranchProbability b,
                                                           T b_weight) noexcept {
  const detail::WideFloat larger =
      detail::NumberAccess::widen(a_weight < b_weight ? b_weight : a_weight);
  return weighted_average(
      a, detail::align_significand(larger, detail::NumberAccess::widen(a_weight)), b,
      detail::align_significand(larger, detail::NumberAccess::widen(b_weight)));
}

BLOCKFREQ_END_NAMESPACE
