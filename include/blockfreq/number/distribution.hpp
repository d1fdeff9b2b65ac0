// The probabilities of all of a block's edges at once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>

#include "../detail/numeric/probability_rounder.hpp"
#include "../detail/numeric/weight_range.hpp"
#include "probability.hpp"
#include "weight.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// Writes each weight over the true sum, even past 2^64; weights that are all 0 split evenly. The
/// results add up to exactly 1: each is rounded, except that the first heaviest edge takes the
/// remainder. `weights` is a forward range or a braced list of at most 2^31 elements. `out` is a
/// range of `BranchProbability` of the same size; another size is a failure.
template <class Range = std::initializer_list<Weight>, class Out>
constexpr void probabilities_from_weights(const Range& weights, Out&& out) noexcept {
  const char* const function = "probabilities_from_weights";
  const std::size_t size = detail::WeightRange<Range>(function, weights).size();
  detail::write_probabilities(
      weights, [](auto weight) { return detail::Uint128{0, Weight(weight).value()}; },
      detail::begin_output(function, out, size));
}

/// Makes `probabilities` add up to exactly 1; `out` may be the same range. Empty optionals share
/// equally what the known ones leave, which may be nothing. If none is empty, or the known ones
/// exceed 1, these are scaled in proportion, as by `probabilities_from_weights`.
template <class Range = std::initializer_list<std::optional<BranchProbability>>, class Out>
constexpr void normalize_probabilities(const Range& probabilities, Out&& out) noexcept {
  std::uint64_t unknown_count = 0;
  BranchProbability remainder = BranchProbability::one();
  for (const auto& element : probabilities) {
    const std::optional<BranchProbability> known = element;
    if (known) {
      remainder -= *known;
    } else {
      ++unknown_count;
    }
  }
  // Multiplying the known ones, rather than dividing the remainder, keeps every weight exact.
  const std::uint64_t scale = unknown_count == 0 ? 1 : unknown_count;
  const auto get_weight = [&](std::optional<BranchProbability> known) {
    return known ? detail::multiply_wide(known->bits(), scale)
                 : detail::Uint128{0, remainder.bits()};
  };
  detail::write_probabilities(
      probabilities, get_weight,
      detail::begin_output("normalize_probabilities", out, detail::count_elements(probabilities)));
}

BLOCKFREQ_END_NAMESPACE
