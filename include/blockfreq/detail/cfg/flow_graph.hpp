// The graph as the solver sees it: flat arrays of indices and probabilities.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../numeric/wide_float.hpp"
#include "../support/scratch.hpp"
#include "loop_forest.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The number of taken edges from which a branch is worth sharing: see SharedSwitches.
inline constexpr Index large_switch = 8;

struct FlowEdge {
  // A WideFloat in 12 bytes: a single edge's probability needs few exponent bits.
  std::uint64_t significand;
  std::int32_t exponent;
  Index target;

  static constexpr FlowEdge to(Index target, WideFloat probability) {
    return {probability.significand, static_cast<std::int32_t>(probability.exponent), target};
  }

  /// An edge that is not taken needs no exponent, so that field can mark it as exceptional.
  constexpr void mark_exceptional() { exponent = 1; }
  constexpr bool is_exceptional() const { return significand == 0 && exponent == 1; }

  /// Only for an edge that is taken.
  constexpr WideFloat probability() const { return {significand, exponent}; }
};

/// A node's edges that are taken lie in [first, taken_end), its zero-weight ones in
/// [taken_end, end).
struct EdgeRange {
  Index first;
  Index taken_end;
  Index end;
};

/// A rooted graph whose edges have probabilities. `find_loops` sees only its taken edges, which are
/// those with a positive probability.
struct FlowGraph {
  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 FlowGraph(Scratch& scratch, std::size_t node_count,
                                                   std::size_t edge_count)
      : ranges(scratch, node_count), edges(scratch, edge_count) {}

  constexpr Index size() const { return ranges.size(); }
  constexpr Index node_count() const { return ranges.size(); }
  BLOCKFREQ_INLINE constexpr Index get_first_edge(Index node) const { return ranges[node].first; }
  BLOCKFREQ_INLINE constexpr Index get_end_edge(Index node) const { return ranges[node].taken_end; }
  BLOCKFREQ_INLINE constexpr Index get_target(Index edge) const { return edges[edge].target; }

  constexpr ArrayView<const FlowEdge> taken_edges(Index node) const {
    return edges.span(ranges[node].first, ranges[node].taken_end);
  }
  constexpr ArrayView<const FlowEdge> untaken_edges(Index node) const {
    return edges.span(ranges[node].taken_end, ranges[node].end);
  }
  constexpr ArrayView<const FlowEdge> all_edges(Index node) const {
    return edges.span(ranges[node].first, ranges[node].end);
  }

  /// Gives `node` the edges from `first` to the last one added, all of which are taken.
  constexpr void finish_node(Index node, Index first) {
    ranges[node] = {first, edges.size(), edges.size()};
    large_switch_count += edges.size() - first >= large_switch ? 1U : 0U;
  }

  /// Calls `send(target, share)` for each edge's share of the positive `flow`.
  template <class Send>
  BLOCKFREQ_INLINE constexpr void split_flow(Index node, WideFloat flow, Send&& send) const {
    const EdgeRange range = ranges[node];
    if (range.taken_end - range.first == 1) {
      send(edges[range.first].target, flow);
      return;
    }
    for (const FlowEdge& edge : edges.span(range.first, range.taken_end)) {
      send(edge.target, multiply_positive(flow, edge.probability()));
    }
  }

  Temporary<EdgeRange> ranges;
  Temporary<FlowEdge> edges;
  /// How many blocks have no successors, and one of them.
  Index exit_count = 0;
  Index last_exit = root;
  /// How many blocks have `large_switch` or more edges that are taken.
  Index large_switch_count = 0;
  /// Every edge leads to a higher node, so the numbering is a topological order.
  bool only_forward = false;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
