// The probabilities of one block's edges, read from the host's weights.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../numeric/probability_rounder.hpp"
#include "host.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Rounds as `probabilities_from_weights` does, so a block's probabilities add up to exactly 1.
class EdgeProbabilities {
 public:
  template <class G>
  constexpr EdgeProbabilities(const G& graph, typename Host<G>::Block block, bool zero_is_rare)
      : rounder_(zero_is_rare) {
    Host<G>::for_each_edge(
        graph, block, [&](std::size_t, auto, std::uint64_t weight) { rounder_.add({0, weight}); });
    Host<G>::for_each_edge(graph, block, [&](std::size_t index, auto, std::uint64_t weight) {
      if (!rounder_.is_heaviest(index)) others_ += rounder_.get_probability({0, weight});
    });
  }

  /// The probability of the successor at `index`, whose weight is `weight`.
  constexpr BranchProbability operator()(std::size_t index, std::uint64_t weight) const {
    return rounder_.is_heaviest(index) ? others_.complement()
                                       : rounder_.get_probability({0, weight});
  }

 private:
  ProbabilityRounder rounder_;
  BranchProbability others_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
