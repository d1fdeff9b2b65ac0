// Numbers the reachable blocks by the graph's structure alone, and hashes that structure.
//
// Hashes are stored with counts, so neither the order nor the hash may change between versions.
#pragma once

#include <algorithm>
#include <cstdint>

#include "../cfg/index_graph.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Combines `value` into `hash` with the finalizer of SplitMix64, which is a bijection.
inline std::uint64_t combine_hash(std::uint64_t hash, std::uint64_t value) {
  std::uint64_t bits = hash + value + 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

/// The reverse postorder of a depth-first search that takes successors in order. The entry has
/// position 0, and every other block has a predecessor at a lower position.
class CanonicalOrder {
 public:
  CanonicalOrder(Scratch& scratch, const IndexGraph& graph)
      : slots_(scratch), positions_(scratch, graph.slot_count(), no_index) {
    if (graph.block_count() != 0) search_depth_first(scratch, graph);
    std::reverse(slots_.begin(), slots_.end());
    for (Index position = 0; position < size(); ++position) positions_[slots_[position]] = position;

    hash_ = combine_hash(combine_hash(0, graph.block_count()), graph.edge_count());
    for (const Index slot : slots_) {
      hash_ = combine_hash(hash_, graph.get_edges(slot).size());
      edge_count_ += graph.get_edges(slot).size();
      for (const auto& edge : graph.get_edges(slot))
        hash_ = combine_hash(hash_, positions_[edge.target]);
    }
  }

  /// The number of reachable blocks.
  Index size() const { return slots_.size(); }
  /// The number of edges that leave them.
  Index edge_count() const { return edge_count_; }
  Index get_slot(Index position) const { return slots_[position]; }
  /// `no_index` for an unreachable block.
  Index get_position(Index slot) const { return positions_[slot]; }
  std::uint64_t get_hash() const { return hash_; }

 private:
  void search_depth_first(Scratch& scratch, const IndexGraph& graph) {
    struct Frame {
      Index slot;
      Index next_edge;
    };
    Temporary<Frame> stack(scratch);
    stack.reserve_exactly(graph.block_count());
    slots_.reserve_exactly(graph.block_count());
    const auto visit = [&](Index slot) {
      if (positions_[slot] != no_index) return;
      positions_[slot] = 0;
      stack.push_back({slot, graph.get_first_edge(slot)});
    };
    visit(graph.entry());
    while (!stack.empty()) {
      Frame& frame = stack.back();
      if (frame.next_edge == graph.get_end_edge(frame.slot)) {
        slots_.push_back(stack.pop_back().slot);
      } else {
        visit(graph.get_target(frame.next_edge++));
      }
    }
  }

  Temporary<Index> slots_;
  Temporary<Index> positions_;
  Index edge_count_ = 0;
  std::uint64_t hash_ = 0;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
