// Rounds one block's weights to probabilities that add up to exactly 1.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../../number/arithmetic.hpp"
#include "../../number/probability.hpp"
#include "encoding.hpp"
#include "unrounded.hpp"
#include "zero_weight_rule.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Pass every weight to `add`, in order, then query `get_probability` for each edge but the first
/// heaviest. That edge gets the complement of their sum: there the rounding errors have the least
/// relative effect, and cannot make a zero probability positive.
class ProbabilityRounder {
 public:
  constexpr explicit ProbabilityRounder(bool zero_is_rare = false) noexcept
      : zero_is_rare_(zero_is_rare) {}

  constexpr void add(Uint128 weight) noexcept {
    sum_ = sum_ + weight;
    zero_count_ += count_zeros(weight);
    if (is_less(max_weight_, weight)) {
      max_weight_ = weight;
      heaviest_index_ = edge_count_;
    }
    ++edge_count_;
  }

  constexpr bool is_heaviest(std::size_t index) const noexcept { return index == heaviest_index_; }

  constexpr BranchProbability get_probability(Uint128 weight) const noexcept {
    const ZeroWeightRule rule(zero_count_ == edge_count_, zero_is_rare_);
    const Unrounded steps =
        unrounded_share(rule.get_fixed_point_weight(weight, count_zeros(weight)),
                        rule.get_fixed_point_weight(sum_, zero_count_));
    return NumberAccess::adopt<BranchProbability>(ProbabilityEncoding::round_steps(steps).value);
  }

 private:
  static constexpr std::size_t count_zeros(Uint128 weight) noexcept {
    return (weight.high | weight.low) == 0 ? 1 : 0;
  }

  Uint128 sum_;
  Uint128 max_weight_;
  std::size_t edge_count_ = 0;
  std::size_t zero_count_ = 0;
  std::size_t heaviest_index_ = 0;
  bool zero_is_rare_;
};

/// Writes to `output` each element's fraction of the total of `get_weight`, which returns a
/// Uint128.
template <class Range, class GetWeight, class Iterator>
constexpr void write_probabilities(const Range& range, GetWeight get_weight,
                                   Iterator output) noexcept {
  ProbabilityRounder rounder;
  for (const auto& element : range) rounder.add(get_weight(element));

  Iterator heaviest_output = output;
  BranchProbability others;
  std::size_t index = 0;
  for (const auto& element : range) {
    if (rounder.is_heaviest(index++)) {
      heaviest_output = output;
    } else {
      const BranchProbability rounded = rounder.get_probability(get_weight(element));
      *output = rounded;
      others += rounded;
    }
    ++output;
  }
  if (index != 0) *heaviest_output = others.complement();
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
