// A host's graph as flat arrays. Features are non-template functions on it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../support/buffer.hpp"
#include "graph_reader.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// A copy of a graph's edges and weights. A block is named by its slot, which is its number in the
/// host if it has one, so some slots may hold no block. The edges of a block have consecutive
/// indices, in successor order. Edge indices are stable unless `set_edge_range` is called.
class IndexGraph {
 public:
  struct Edge {
    /// The weight as `propagate` reads it: see `Host::with_edges`.
    std::uint64_t weight;
    Index target;
    bool is_exceptional;
  };

  /// A graph without blocks.
  explicit constexpr IndexGraph(Allocator allocator) : blocks_(allocator), edges_(allocator) {}

  /// A graph with `slot_count` empty slots, to be filled by `add_block` and `add_edge`.
  IndexGraph(Allocator allocator, Index slot_count)
      : blocks_(allocator, slot_count, BlockRecord{}), edges_(allocator) {}

  /// Copies the graph of `reader`, and calls `on_block(block, slot)` for each block.
  template <class G, class OnBlock>
  BLOCKFREQ_CONSTEXPR20 IndexGraph(Allocator allocator, const GraphReader<G>& reader,
                                   OnBlock&& on_block)
      : blocks_(allocator, reader.slot_count(), BlockRecord{}),
        edges_(allocator, reader.edge_count()),
        block_count_(reader.block_count()) {
    if (block_count_ == 0) return;
    entry_ = reader.get_entry_slot();
    Index end = 0;
    reader.read_edges([&](auto block, Index slot, Index count, auto next) BLOCKFREQ_INLINE_LAMBDA {
      const Index first = end;
      bool has_weights = false;
      bool has_exceptional_edge = false;
      for (Index i = 0; i < count; ++i) {
        const WeightedEdge edge = next();
        const bool is_exceptional = Host<G>::is_exceptional(reader.graph(), block, i);
        edges_[end++] = {edge.weight, edge.target, is_exceptional};
        has_weights |= edge.weight != 0;
        has_exceptional_edge |= is_exceptional;
      }
      if (has_exceptional_edge) has_weights = Host<G>::has_stored_weights(reader.graph(), block);
      blocks_[slot] = {first, end, true, has_weights};
      on_block(block, slot);
    });
  }

  void add_block(Index slot) {
    blocks_[slot] = {edge_count(), edge_count(), true, false};
    ++block_count_;
  }

  /// `source` must be the block that was added last.
  void add_edge(Index source, Edge edge) {
    edges_.push_back(edge);
    blocks_[source].end_edge = edge_count();
    blocks_[source].has_stored_weights |= edge.weight != 0;
  }

  constexpr Index slot_count() const { return blocks_.size(); }
  constexpr Index block_count() const { return block_count_; }
  constexpr Index edge_count() const { return edges_.size(); }
  /// The slot of the entry. The graph must have a block.
  constexpr Index entry() const { return entry_; }

  constexpr bool contains(Index slot) const { return slot < slot_count() && blocks_[slot].exists; }

  /// Whether the host had a nonzero weight for the block.
  constexpr bool has_stored_weights(Index slot) const { return blocks_[slot].has_stored_weights; }

  constexpr Index get_first_edge(Index slot) const { return blocks_[slot].first_edge; }
  constexpr Index get_end_edge(Index slot) const { return blocks_[slot].end_edge; }
  constexpr Index get_target(Index edge) const { return edges_[edge].target; }
  constexpr const Edge& get_edge(Index edge) const { return edges_[edge]; }

  /// Empty for a slot without a block.
  constexpr ArrayView<const Edge> get_edges(Index slot) const {
    return edges_.span(get_first_edge(slot), get_end_edge(slot));
  }

  // For an Estimate that follows a plan. The caller keeps the ranges and targets valid.

  void reserve(std::size_t slot_capacity, std::size_t edge_capacity) {
    blocks_.reserve(slot_capacity);
    edges_.reserve(edge_capacity);
  }
  void resize_slots(Index count) { blocks_.resize(count); }
  void resize_edges(Index count) { edges_.resize(count); }
  void set_entry(Index slot) { entry_ = slot; }
  void set_edge(Index edge, Edge value) { edges_[edge] = value; }

  void set_exists(Index slot, bool exists) {
    block_count_ = block_count_ - (contains(slot) ? 1 : 0) + (exists ? 1 : 0);
    blocks_[slot].exists = exists;
  }

  void set_edge_range(Index slot, Index first_edge, Index count) {
    blocks_[slot].first_edge = first_edge;
    blocks_[slot].end_edge = first_edge + count;
  }

  constexpr void set_weight(Index edge, std::uint64_t weight) { edges_[edge].weight = weight; }

 private:
  struct BlockRecord {
    Index first_edge;
    Index end_edge;
    bool exists;
    bool has_stored_weights;
  };

  Buffer<BlockRecord> blocks_;
  Buffer<Edge> edges_;
  Index block_count_ = 0;
  Index entry_ = 0;
};

/// Presents a nonempty graph of slots, such as an IndexGraph, to `find_loops`. All edges count,
/// whatever their weights. The edge from `root` to the entry has the index `edge_count()`.
template <class SlotGraph>
class RootedView {
 public:
  explicit constexpr RootedView(const SlotGraph& graph) : graph_(graph) {}

  constexpr Index node_count() const { return graph_.slot_count() + 1; }

  BLOCKFREQ_INLINE constexpr Index get_first_edge(Index node) const {
    return node == 0 ? graph_.edge_count() : graph_.get_first_edge(node - 1);
  }
  BLOCKFREQ_INLINE constexpr Index get_end_edge(Index node) const {
    return node == 0 ? graph_.edge_count() + 1 : graph_.get_end_edge(node - 1);
  }
  BLOCKFREQ_INLINE constexpr Index get_target(Index edge) const {
    return (edge == graph_.edge_count() ? graph_.entry() : graph_.get_target(edge)) + 1;
  }

 private:
  const SlotGraph& graph_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
