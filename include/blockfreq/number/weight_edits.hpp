// Edits to the weights of one block that preserve their proportions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>

#include "../detail/numeric/weight_range.hpp"
#include "number_traits.hpp"
#include "probability.hpp"
#include "weight.hpp"
#include "weight_fit.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// Fits weights to a narrower type, such as the 32 bits of LLVM's metadata. `weights` may also be
/// the probabilities, frequencies or counts of the edges.
///
/// Here and in the other functions of this header, `weights` is a forward range or a braced list.
/// `out` is a range of integers or of `Weight` with one element for each resulting edge; another
/// size is a failure. It may be `weights`, or start at the same element. No weight written exceeds
/// `limit` or the element type. Results that are integers and fit are written unchanged. Others are
/// scaled together, so that 0 stays 0 and a positive weight stays positive.
template <class Range = std::initializer_list<Weight>, class Out>
constexpr WeightFit fit_weights(const Range& weights, Out&& out,
                                Weight limit = UINT64_MAX) noexcept {
  return detail::WeightRange<Range>("fit_weights", weights).write_unchanged(out, limit);
}

/// Omits the edge at index `removed`; the others share its probability in proportion.
template <class Range = std::initializer_list<Weight>, class Out>
constexpr WeightFit remove_weight(const Range& weights, std::size_t removed, Out&& out,
                                  Weight limit = UINT64_MAX) noexcept {
  const detail::WeightRange<Range> input("remove_weight", weights);
  input.check_index("removed", removed);
  return input.write_unchanged(out, limit, removed);
}

/// Omits the edge at index `removed` and adds its probability to the one at `kept`.
template <class Range = std::initializer_list<Weight>, class Out>
constexpr WeightFit merge_weights(const Range& weights, std::size_t kept, std::size_t removed,
                                  Out&& out, Weight limit = UINT64_MAX) noexcept {
  if (kept == removed) detail::fault::edge_merged_with_itself(kept);
  const detail::WeightRange<Range> input("merge_weights", weights);
  const detail::ZeroWeightRule rule(input.get_total().is_zero(), false);
  detail::WideFloat merged = rule.get_effective_weight(input.get_proportion("kept", kept));
  merged += rule.get_effective_weight(input.get_proportion("removed", removed));
  const auto transform = [&](std::size_t index, auto weight) {
    return index == kept ? merged : rule.get_effective_weight(detail::to_proportion(weight));
  };
  return input.write_transformed(transform, out, limit, removed);
}

/// Multiplies the weight at index `scaled` by a probability, ratio or integer.
template <class Range = std::initializer_list<Weight>, class Factor, class Out,
          number_traits::Require<number_traits::is_factor<Factor>> = 0>
constexpr WeightFit scale_weight(const Range& weights, std::size_t scaled, Factor factor, Out&& out,
                                 Weight limit = UINT64_MAX) noexcept {
  const detail::WeightRange<Range> input("scale_weight", weights);
  input.check_index("scaled", scaled);
  const detail::ZeroWeightRule rule(input.get_total().is_zero(), false);
  const detail::WideFloat multiplier = detail::widen_operand(factor, "scale_weight", "factor");
  const auto transform = [&](std::size_t index, auto weight) {
    const detail::WideFloat effective = rule.get_effective_weight(detail::to_proportion(weight));
    return index == scaled ? effective * multiplier : effective;
  };
  return input.write_transformed(transform, out, limit);
}

/// Gives the edge at index `chosen` the probability `share`. The others divide the rest in
/// proportion, or evenly if all of them are 0. The only edge of a block keeps probability 1, which
/// counts as clamped unless `share` is 1.
template <class Range = std::initializer_list<Weight>, class Out>
constexpr WeightFit set_weight_share(const Range& weights, std::size_t chosen,
                                     BranchProbability share, Out&& out,
                                     Weight limit = UINT64_MAX) noexcept {
  const detail::WeightRange<Range> input("set_weight_share", weights);
  input.check_index("chosen", chosen);
  detail::WideFloat others = input.get_total(chosen);
  const detail::ZeroWeightRule rule(others.is_zero(), false);
  others += rule.get_zero_weight(input.size() - 1);
  const auto transform = [&](std::size_t index, auto weight) {
    if (index == chosen) return others * detail::to_proportion(share);
    return rule.get_effective_weight(detail::to_proportion(weight)) *
           detail::to_proportion(share.complement());
  };
  WeightFit fit = input.write_transformed(transform, out, limit);
  fit.clamped = fit.clamped || (input.size() == 1 && !share.is_one());
  return fit;
}

/// Gives each empty optional the mean of the known weights, and so its even share of the branch.
/// If no known weight is positive, the unknown edges share all of it.
template <class Range = std::initializer_list<std::optional<Weight>>, class Out>
constexpr WeightFit fill_unknown_weights(const Range& weights, Out&& out,
                                         Weight limit = UINT64_MAX) noexcept {
  using detail::WideFloat;
  const detail::WeightRange<Range> input("fill_unknown_weights", weights);
  WideFloat total = WideFloat::zero();
  std::size_t known_count = 0;
  for (const auto& weight : weights) {
    if (!weight) continue;
    total += detail::to_proportion(*weight);
    ++known_count;
  }
  const WideFloat mean = total.is_zero() ? WideFloat::one() : total / WideFloat::of(known_count);
  const auto transform = [&](std::size_t, const auto& weight) {
    return weight ? detail::to_proportion(*weight) : mean;
  };
  return input.write_transformed(transform, out, limit);
}

BLOCKFREQ_END_NAMESPACE
