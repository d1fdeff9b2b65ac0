// Sums over the edges of blocks that have very many, kept from one update to the next so that an
// update of one edge does not read them all.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../../numbers.hpp"
#include "../cfg/host.hpp"
#include "../numeric/zero_weight_rule.hpp"
#include "../support/key_index.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// A block is wide if it has more successors, or more incoming edges, than this.
inline constexpr Index max_narrow_edge_count = 16;

/// What the probability of one edge needs from all weights of its block.
struct WeightSummary {
  /// The sum of the effective weights; 0 if there is no summary.
  WideFloat total_weight = WideFloat::zero();
  /// The largest stored weight and its position. With `edge_count`, they detect an edit outside the
  /// rules that changes the total but no frequency, such as a rescaling.
  std::uint64_t max_weight = 0;
  Index max_weight_position = 0;
  Index edge_count = 0;
  /// The block has no stored weights, but has exceptional edges: see `Host::with_edges`.
  bool avoids_exceptional_edges = false;
};

template <class G>
WeightSummary summarize_weights(const G& graph, BlockOf<G> block, bool zero_is_rare) {
  WeightSummary summary;
  Uint128 sum{0, 0};
  std::uint64_t zero_count = 0;
  Host<G>::for_each_edge(graph, block, [&](std::size_t, BlockOf<G>, std::uint64_t weight) {
    sum = sum + Uint128{0, weight};
    zero_count += weight == 0 ? 1 : 0;
    if (weight > summary.max_weight) {
      summary.max_weight = weight;
      summary.max_weight_position = summary.edge_count;
    }
    ++summary.edge_count;
  });
  const ZeroWeightRule rule(summary.max_weight == 0, zero_is_rare);
  summary.total_weight = WideFloat::of(sum) + rule.get_zero_weight(zero_count);
  if (summary.max_weight != 0 && !Host<G>::has_stored_weights(graph, block)) {
    summary.avoids_exceptional_edges = true;
    summary.max_weight = 0;
  }
  return summary;
}

/// The inflow of a block from which updates have been subtracting edges.
struct InflowSummary {
  /// Unrounded. It is valid while it rounds to the block's frequency.
  WideFloat inflow = WideFloat::zero();
  /// The inflow before the first subtraction, to which the error of `inflow` is proportional.
  WideFloat initial_inflow = WideFloat::zero();
};

/// The summaries of wide blocks, by slot. A slot that was never set has empty ones.
class WideBlockCache {
 public:
  struct Summaries {
    WeightSummary weights;
    InflowSummary inflow;
  };

  explicit constexpr WideBlockCache(Allocator allocator)
      : slots_(allocator), summaries_(allocator) {}

  Summaries get_summaries(Index slot) const {
    const Index index = slots_.find(slot);
    return index == no_index ? Summaries{} : summaries_[index];
  }

  /// Lets the next `count` calls of `insert` succeed without allocating.
  void reserve_additional(std::size_t count) {
    slots_.reserve(slots_.size() + count);
    summaries_.reserve(slots_.size() + count);
  }

  Summaries& insert(Index slot) {
    const Index index = slots_.insert(slot);
    if (index == summaries_.size()) summaries_.push_back({});
    return summaries_[index];
  }

  void erase(Index slot) noexcept {
    const Index index = slots_.find(slot);
    if (index != no_index) summaries_[index] = {};
  }

 private:
  KeyIndex<Index> slots_;
  Buffer<Summaries> summaries_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
