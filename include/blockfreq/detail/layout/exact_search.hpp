// Finds the optimal layout of a few nodes by branch and bound.
//
// The search extends a prefix node by node. An edge is scored once both its ends are placed. The
// bound gives each other edge the score of its shortest possible jump, and each unplaced node the
// greatest gain of a fallthrough that can still lead to it.
#pragma once

#include <algorithm>
#include <cstdint>

#include "layout_problem.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The state of the search on a problem of at most `max_node_count` nodes.
class ExactSearch {
 public:
  static constexpr Index max_node_count = 8;

  explicit ExactSearch(const LayoutProblem& problem) : problem_(problem) {}

  /// Replaces `order` by an optimal one. The better it is, the sooner the search ends.
  void run(ArrayView<Index> order) {
    const Index node_count = problem_.node_count();
    for (Index depth = 0; depth < node_count; ++depth) place(depth, order[depth]);
    LayoutScore best_score = prefixes_[node_count].score;
    // The next node to try at each depth. The entry stays at depth 0.
    Index next_nodes[max_node_count + 1] = {};
    for (Index depth = 1; depth != 0;) {
      const Index node = next_nodes[depth]++;
      if (node == node_count) {
        next_nodes[depth--] = 0;
        continue;
      }
      if (!can_place(depth, node)) continue;
      place(depth, node);
      if (get_upper_bound(depth + 1) <= best_score) continue;
      if (depth + 1 < node_count) {
        ++depth;
        continue;
      }
      best_score = prefixes_[node_count].score;
      for (Index i = 0; i < node_count; ++i) order[i] = prefixes_[i + 1].last_node;
    }
  }

 private:
  struct Prefix {
    /// Of the edges between its nodes.
    LayoutScore score;
    std::int64_t end;
    unsigned node_mask;
    Index last_node;

    bool contains(Index node) const { return (node_mask >> node & 1) != 0; }
  };

  bool can_place(Index depth, Index node) const {
    const Prefix& prefix = prefixes_[depth];
    const Index required_next = problem_.get_node(prefix.last_node).required_next;
    if (required_next != no_index) return node == required_next;
    return !prefix.contains(node) && problem_.get_node(node).required_previous == no_index;
  }

  std::int64_t get_end(Index node) const { return starts_[node] + problem_.get_node(node).size; }

  /// Appends `node` to the prefix of `depth` nodes.
  void place(Index depth, Index node) {
    const Prefix& prefix = prefixes_[depth];
    starts_[node] = prefix.end;
    LayoutScore score = prefix.score;
    for (const LayoutEdge& edge : problem_.get_outgoing(node)) {
      if (prefix.contains(edge.target))
        score += problem_.get_score(edge, starts_[edge.target] - get_end(node));
    }
    for (const LayoutEdge& edge : problem_.get_incoming(node)) {
      if (prefix.contains(edge.source))
        score += problem_.get_score(edge, starts_[node] - get_end(edge.source));
    }
    prefixes_[depth + 1] = {score, get_end(node), prefix.node_mask | 1U << node, node};
  }

  LayoutScore get_upper_bound(Index depth) const {
    const Prefix& prefix = prefixes_[depth];
    LayoutScore bound = prefix.score;
    // Each node has at most one fallthrough into it, and one out of it.
    LayoutScore gains_in[max_node_count] = {};
    LayoutScore gains_out[max_node_count] = {};
    for (const LayoutEdge& edge : problem_.get_edges()) {
      if (prefix.contains(edge.target)) {
        if (prefix.contains(edge.source)) continue;
        bound += problem_.get_score(
            edge, starts_[edge.target] - prefix.end - problem_.get_node(edge.source).size);
      } else if (prefix.contains(edge.source) && edge.source != prefix.last_node) {
        bound += problem_.get_score(edge, prefix.end - get_end(edge.source));
      } else {
        bound += problem_.get_max_jump_score(edge);
        const LayoutScore gain = problem_.get_fallthrough_gain(edge);
        gains_in[edge.target] = (std::max)(gains_in[edge.target], gain);
        gains_out[edge.source] = (std::max)(gains_out[edge.source], gain);
      }
    }
    LayoutScore total_in = 0;
    LayoutScore total_out = 0;
    for (Index node = 0; node < max_node_count; ++node) {
      total_in += gains_in[node];
      total_out += gains_out[node];
    }
    return bound + (std::min)(total_in, total_out);
  }

  const LayoutProblem& problem_;
  /// By length.
  Prefix prefixes_[max_node_count + 1] = {};
  /// By node, for those of the current prefix.
  std::int64_t starts_[max_node_count] = {};
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
