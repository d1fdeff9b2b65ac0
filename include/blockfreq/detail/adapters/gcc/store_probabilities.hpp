// Rounds weights to GCC's probabilities and stores them on a block's edges.
#pragma once

#include <cstdint>

#include "../../../array_view.hpp"
#include "../../../numbers.hpp"
#include "../../support/buffer.hpp"
#include "../weight_conversion.hpp"
#include "branch.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::gcc {

/// GCC allows a probability no quality below `GUESSED`.
inline profile_probability make_probability(std::uint64_t numerator, profile_quality quality) {
  return {static_cast<std::uint32_t>(numerator), quality < GUESSED ? GUESSED : quality};
}

/// Replaces `weights` by numerators that add up to exactly `probability_denominator`. Only a zero
/// weight gives 0.
inline void round_to_numerators(Buffer<std::uint64_t>& weights) {
  Buffer<BranchProbability> shares(Allocator(), weights.size(), BranchProbability::one());
  probabilities_from_weights(weights, shares);

  // A share that is too small to round gets the numerator 1. Each of the others takes its part of
  // what remains of the denominator, which keeps the sum exact.
  const auto is_tiny = [](BranchProbability share) {
    return !share.is_zero() &&
           share.bits() < 2 * (BranchProbability::one().bits() >> probability_bits);
  };
  std::uint64_t remaining_numerator = probability_denominator;
  std::uint64_t remaining_bits = 0;
  for (const BranchProbability share : shares) {
    remaining_numerator -= is_tiny(share) ? 1U : 0U;
    remaining_bits += is_tiny(share) ? 0 : share.bits();
  }
  for (Index i = 0; i < shares.size(); ++i) {
    weights[i] = shares[i].is_zero() ? 0 : 1;
    if (shares[i].is_zero() || is_tiny(shares[i])) continue;
    weights[i] =
        BranchProbability::fraction(shares[i].bits(), remaining_bits)->scale(remaining_numerator);
    remaining_numerator -= weights[i];
    remaining_bits -= shares[i].bits();
  }
}

/// `weights` has one element for each real edge, and may have one more for an implicit exit. Zeros
/// split evenly, or make the probabilities uninitialized if one already is.
inline void store_probabilities(basic_block block, ArrayView<const std::uint64_t> weights,
                                profile_quality quality) {
  const Branch branch(block);
  const unsigned edge_count = branch.get_real_edge_count();
  if (edge_count == 0) return;
  const bool is_cleared = are_all_weights_zero(weights);
  const bool stays_unknown =
      is_cleared && edge_count > 1 && !branch.has_initialized_probabilities();

  Buffer<std::uint64_t> numerators(Allocator{});
  for (const edge_def* edge : get_real_edges(block->succs)) {
    const std::uint64_t even_weight = branch.takes_even_share(*edge) ? 1 : 0;
    numerators.push_back(is_cleared ? even_weight : weights[numerators.size()]);
  }
  if (weights.size() > edge_count && weights[edge_count] != 0) {
    numerators.push_back(weights[edge_count]);
    // Only reliable probabilities are read as having an implicit exit.
    if (quality < ADJUSTED) quality = ADJUSTED;
  }
  round_to_numerators(numerators);

  const std::uint64_t* numerator = numerators.begin();
  for (edge_def* edge : get_real_edges(block->succs)) {
    edge->probability = stays_unknown ? profile_probability::uninitialized()
                                      : make_probability(*numerator++, quality);
  }
  // A conditional jump repeats its probability in a note, which GCC checks against the edge.
  if (is_rtl(block) && edge_count == 2) update_br_prob_note(block);
}

/// The quality of new probabilities that are derived from the block's present ones.
inline profile_quality get_derived_quality(basic_block block) {
  for (const edge_def* edge : get_real_edges(block->succs)) {
    if (!has_reliable_probability(*edge)) return GUESSED;
  }
  return has_reliable_count(block) ? ADJUSTED : GUESSED;
}

}  // namespace detail::gcc
BLOCKFREQ_END_NAMESPACE
