// The nodes and edges of a draft, before and after its edit, independent of the host's types.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../../numbers.hpp"
#include "../profile/wide_block_cache.hpp"
#include "../support/key_index.hpp"
#include "../support/scratch.hpp"
#include "provenance.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

struct OverlayEdge {
  /// The effective weight: see ZeroWeightRule.
  WideFloat weight;
  /// The weight as `Host::with_edges` reads it. For a reweighted node it is set by `finish`.
  std::uint64_t stored_weight;
  Index target;
  bool is_exceptional;
};

/// How many of a node's edges have been read from the host.
enum class EdgeState : std::uint8_t {
  unread,
  /// The node is wide. Its edge count and total weight are known, and single edges are read on
  /// demand. They can only be retargeted.
  sparse,
  complete,
};

struct OverlayNode {
  WideFloat frequency;
  /// The sum of the weights, or 0 if it has not been computed since they changed.
  WideFloat total_weight;
  /// 0 for a new node.
  BlockFrequency old_frequency;
  /// `no_index` for a new node and for the caller.
  Index slot;
  /// For a sparse node, the head of its list in `sparse_edges`.
  Index first_edge;
  Index edge_count;
  /// The edges as they were read, if the state is `complete`. They are copied before a change.
  Index first_old_edge;
  Index old_edge_count;
  /// See BlockFlags.
  std::uint16_t error_amplification;
  WeightSource source;
  EdgeState state;
  /// The node has a block: its own or, for a new node, its original.
  bool has_block : 1;
  bool is_new : 1;
  /// Its targets or its weights have changed.
  bool is_rewired : 1;
  bool is_reweighted : 1;
  /// Its weights are an unchanged copy of those of an existing block.
  bool has_copied_weights : 1;
  bool had_no_weights : 1;
  bool is_erased : 1;
  /// Its frequency after the edit may differ from its inflow.
  bool is_affected : 1;
  /// Set by `finish`: the host gets zero weights, and an Estimate marks them as guessed.
  bool omits_weights : 1;
  bool is_guessed : 1;

  WideFloat get_old_flow() const { return NumberAccess::widen(old_frequency); }
  bool has_new_frequency() const { return !(frequency == get_old_flow()); }
  bool is_changed() const { return is_new || is_rewired || is_erased || has_new_frequency(); }
};

/// One edge of a sparse node.
struct SparseEdge {
  OverlayEdge edge;
  Index old_target;
  Index position;
  /// The next of the same source, or `no_index`.
  Index next;
};

/// A wide block whose summaries the commit stores in the profile.
template <class Summary>
struct NodeSummary {
  Summary summary;
  Index node;
};

/// The part of a GraphOverlay that the checks work on. Nodes are numbered in order of creation.
struct OverlayData {
  /// Stands for the caller, so that a rule moves an entry as it moves any edge. Its first edge
  /// leads to the graph's own entry, and the rest to those that `propagate_from` was given.
  static constexpr Index caller = 0;

  BLOCKFREQ_INLINE explicit OverlayData(Scratch& scratch)
      : nodes(scratch, initial_node_capacity),
        edges(scratch, std::size_t{2} * initial_node_capacity),
        sparse_edges(scratch) {
    nodes.clear();
    edges.clear();
  }

  /// The current edges of a complete node. The result is valid until an edge is added.
  BLOCKFREQ_INLINE ArrayView<OverlayEdge> get_edges(const OverlayNode& node) {
    BLOCKFREQ_ASSERT(node.state == EdgeState::complete);
    return edges.span(node.first_edge, node.first_edge + node.edge_count);
  }

  /// Calls `visit(target, weight)` for each edge that has been read, as it is after the edit.
  template <class Visit>
  BLOCKFREQ_INLINE void for_each_new_edge(const OverlayNode& node, Visit&& visit) const {
    if (node.state == EdgeState::complete) {
      for (const OverlayEdge& edge : edges.span(node.first_edge, node.first_edge + node.edge_count))
        visit(edge.target, edge.weight);
    }
    for_each_sparse_edge(
        node, [&](const SparseEdge& each) { visit(each.edge.target, each.edge.weight); });
  }

  /// The same as they were before the edit.
  template <class Visit>
  BLOCKFREQ_INLINE void for_each_old_edge(const OverlayNode& node, Visit&& visit) const {
    for (const OverlayEdge& edge :
         edges.span(node.first_old_edge, node.first_old_edge + node.old_edge_count)) {
      visit(edge.target, edge.weight);
    }
    for_each_sparse_edge(node,
                         [&](const SparseEdge& each) { visit(each.old_target, each.edge.weight); });
  }

  /// Calls `visit(old_target, edge)` for each retargeted edge of a node that is not reweighted.
  template <class Visit>
  BLOCKFREQ_INLINE void for_each_retargeted_edge(const OverlayNode& node, Visit&& visit) const {
    BLOCKFREQ_ASSERT(!node.is_reweighted);
    for (Index i = 0; i < node.old_edge_count; ++i) {
      const Index old_target = edges[node.first_old_edge + i].target;
      if (edges[node.first_edge + i].target != old_target)
        visit(old_target, edges[node.first_edge + i]);
    }
    for_each_sparse_edge(node, [&](const SparseEdge& each) {
      if (each.edge.target != each.old_target) visit(each.old_target, each.edge);
    });
  }

  template <class Visit>
  BLOCKFREQ_INLINE void for_each_sparse_edge(const OverlayNode& node, Visit&& visit) const {
    if (node.state != EdgeState::sparse) return;
    for (Index i = node.first_edge; i != no_index; i = sparse_edges[i].next) visit(sparse_edges[i]);
  }

  /// The current sum of the weights of a node that is not unread.
  BLOCKFREQ_INLINE WideFloat get_total_weight(OverlayNode& node) {
    if (node.total_weight.is_zero() && node.state == EdgeState::complete) {
      for (const OverlayEdge& edge : get_edges(node)) accumulate(node.total_weight, edge.weight);
    }
    return node.total_weight;
  }

  /// The probability of an edge of `node` that has `weight`. If all weights are 0, they split
  /// evenly.
  BLOCKFREQ_INLINE WideFloat get_probability(OverlayNode& node, WideFloat weight) {
    if (node.edge_count == 1) return WideFloat::one();
    const WideFloat total = get_total_weight(node);
    return total.is_zero() ? WideFloat::one() / WideFloat::of(node.edge_count) : weight / total;
  }

  /// Copies the edges of a complete node to the end of `edges`, and returns where they start.
  BLOCKFREQ_INLINE Index append_edges(const OverlayNode& node) {
    const Index first = edges.size();
    edges.reserve(std::size_t{first} + node.edge_count);
    for (Index i = 0; i < node.edge_count; ++i) edges.push_back(edges[node.first_edge + i]);
    return first;
  }

  /// Call it before the targets of a complete node change.
  BLOCKFREQ_INLINE void mark_rewired(OverlayNode& node) {
    if (!node.is_rewired) node.first_edge = append_edges(node);
    node.is_rewired = true;
  }

  /// Call it before the list of weights of a complete node changes.
  BLOCKFREQ_INLINE void mark_reweighted(OverlayNode& node) {
    // The rule may already have moved an existing block's flow to its copies.
    const bool is_executed =
        node.is_new ? !node.frequency.is_zero() : !node.old_frequency.is_zero();
    provenance.record_dependency(node.source, node.edge_count, is_executed);
    mark_rewired(node);
    node.is_reweighted = true;
    node.has_copied_weights = false;
    node.total_weight = WideFloat::zero();
  }

  static constexpr Index initial_node_capacity = 16;

  Temporary<OverlayNode> nodes;
  Temporary<OverlayEdge> edges;
  Temporary<SparseEdge> sparse_edges;
  Provenance provenance;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
