// Builds a first layout greedily, after Pettis and Hansen, "Profile Guided Code Positioning".
//
// The heaviest edges become fallthroughs, which joins the nodes into chains. An edge that would
// close a chain into a cycle rotates it, if that gains. The chains at the ends of each remaining
// edge are then concatenated, densest first, in the better of the two orders. Only the shorter
// chain is traversed, and only short chains are rotated, so this takes O(E log N) time.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "layout_problem.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// A partition of the nodes of a LayoutProblem into sequences, which only ever grow.
class ChainMerger {
 public:
  ChainMerger(Scratch& scratch, const LayoutProblem& problem)
      : scratch_(scratch),
        problem_(problem),
        nodes_(scratch, problem.node_count()),
        chains_(scratch, problem.node_count()) {
    for (Index node = 0; node < problem.node_count(); ++node) {
      nodes_[node] = {0, node, no_index};
      chains_[node] = {0, problem.get_node(node).size, node, node, 1};
    }
    for (Index node = 0; node < problem.node_count(); ++node) {
      const Index next = problem.get_node(node).required_next;
      if (next != no_index) concatenate(nodes_[node].chain, nodes_[next].chain);
    }
  }

  /// Returns an order of all nodes. `sorted_edges` has the edges by descending `adjacent_score`.
  Temporary<Index> run(ArrayView<const LayoutEdge> sorted_edges) {
    for (const LayoutEdge& edge : sorted_edges) {
      if (!is_tail(edge.source) || !is_head(edge.target) ||
          problem_.get_fallthrough_gain(edge) == 0)
        continue;
      if (is_in_same_chain(edge)) {
        rotate_cycle(edge);
      } else {
        link(edge);
      }
    }
    merge_by_density(sorted_edges);
    Temporary<Index> order(scratch_);
    order.reserve(problem_.node_count());
    for (Index head = 0; head < problem_.node_count(); ++head) {
      if (chains_[nodes_[head].chain].head != head) continue;
      for (Index node = head; node != no_index; node = nodes_[node].next) order.push_back(node);
    }
    return order;
  }

 private:
  struct Node {
    /// In the coordinates of its chain.
    std::int64_t start;
    Index chain;
    Index next;
  };

  struct Chain {
    std::int64_t start;
    std::int64_t end;
    Index head;
    Index tail;
    Index node_count;
  };

  static constexpr Index max_rotation_size = 128;

  bool is_tail(Index node) const { return nodes_[node].next == no_index; }
  /// Whether another node can be put before `node`.
  bool is_head(Index node) const { return node != 0 && chains_[nodes_[node].chain].head == node; }
  bool is_in_same_chain(const LayoutEdge& edge) const {
    return nodes_[edge.source].chain == nodes_[edge.target].chain;
  }
  void link(const LayoutEdge& edge) {
    concatenate(nodes_[edge.source].chain, nodes_[edge.target].chain);
  }

  /// A way to open a cycle between `tail` and `head`, with the best fallthroughs that it allows.
  struct Opening {
    Index tail;
    Index head;
    const LayoutEdge* exit = nullptr;
    const LayoutEdge* entry = nullptr;
    LayoutScore gain = 0;
  };

  Opening evaluate_opening(Index tail, Index head) const {
    Opening opening{tail, head};
    LayoutScore exit_gain = 0;
    LayoutScore entry_gain = 0;
    for (const LayoutEdge& edge : problem_.get_outgoing(tail)) {
      const LayoutScore gain = problem_.get_fallthrough_gain(edge);
      if (edge.target == head) opening.gain = -gain;
      if (gain <= exit_gain || is_in_same_chain(edge) || !is_head(edge.target)) continue;
      exit_gain = gain;
      opening.exit = &edge;
    }
    for (const LayoutEdge& edge : problem_.get_incoming(head)) {
      const LayoutScore gain = problem_.get_fallthrough_gain(edge);
      if (gain <= entry_gain || is_in_same_chain(edge) || !is_tail(edge.source)) continue;
      entry_gain = gain;
      opening.entry = &edge;
    }
    opening.gain += exit_gain + entry_gain;
    return opening;
  }

  /// `back_edge` leads from the tail of a chain to its head. Opens that cycle where it gains most.
  void rotate_cycle(const LayoutEdge& back_edge) {
    Chain& chain = chains_[nodes_[back_edge.source].chain];
    if (chain.node_count > max_rotation_size) return;
    Opening best = evaluate_opening(chain.tail, chain.head);
    for (Index node = chain.head; node != chain.tail; node = nodes_[node].next) {
      if (problem_.get_node(node).required_next != no_index) continue;
      const Opening opening = evaluate_opening(node, nodes_[node].next);
      if (opening.gain > best.gain) best = opening;
    }
    if (best.head == chain.head) return;
    nodes_[chain.tail].next = chain.head;
    nodes_[best.tail].next = no_index;
    chain = {0, 0, best.head, best.tail, chain.node_count};
    for (Index node = chain.head; node != no_index; node = nodes_[node].next) {
      nodes_[node].start = chain.end;
      chain.end += problem_.get_node(node).size;
    }
    // Lighter edges still have their turn.
    for (const LayoutEdge* edge : {best.exit, best.entry}) {
      if (edge != nullptr && edge->adjacent_score >= back_edge.adjacent_score &&
          !is_in_same_chain(*edge))
        link(*edge);
    }
  }

  /// A chain that is put next to another lengthens the later jumps by its size, so the jumps are
  /// taken by their score per byte of the chains at their ends.
  void merge_by_density(ArrayView<const LayoutEdge> edges) {
    struct Jump {
      LayoutScore density;
      Index edge;
    };
    const auto get_chain_size = [&](Index node) {
      return chains_[nodes_[node].chain].end - chains_[nodes_[node].chain].start;
    };
    Temporary<Jump> jumps(scratch_);
    jumps.reserve(edges.size());
    for (Index i = 0; i < edges.size(); ++i) {
      if (is_in_same_chain(edges[i])) continue;
      const std::int64_t size =
          (std::min)(get_chain_size(edges[i].source), get_chain_size(edges[i].target));
      jumps.push_back({problem_.get_max_jump_score(edges[i]) / size, i});
    }
    std::sort(jumps.begin(), jumps.end(), [](Jump a, Jump b) {
      return a.density != b.density ? a.density > b.density : a.edge < b.edge;
    });
    for (const Jump jump : jumps) {
      const LayoutEdge& edge = edges[jump.edge];
      if (!is_in_same_chain(edge)) merge(nodes_[edge.source].chain, nodes_[edge.target].chain);
    }
  }

  /// Concatenates two chains in the order in which the edges between them score more.
  void merge(Index first, Index second) {
    const bool must_swap = chains_[second].head == 0;
    if (must_swap || (chains_[first].head != 0 && get_gain_of_swap(first, second) > 0))
      std::swap(first, second);
    concatenate(first, second);
  }

  LayoutScore get_gain_of_swap(Index first, Index second) const {
    const bool is_first_shorter = chains_[first].node_count < chains_[second].node_count;
    const Index shorter = is_first_shorter ? first : second;
    const Index longer = is_first_shorter ? second : first;
    // The shifts from the coordinates of `shorter` to those of `longer`, if it precedes or follows.
    const std::int64_t shift_before = chains_[longer].start - chains_[shorter].end;
    const std::int64_t shift_after = chains_[longer].end - chains_[shorter].start;
    LayoutScore gain_of_following = 0;
    const auto add_edge = [&](const LayoutEdge& edge, std::int64_t sign) {
      const std::int64_t distance = nodes_[edge.target].start - nodes_[edge.source].start -
                                    problem_.get_node(edge.source).size;
      gain_of_following += problem_.get_score(edge, distance + sign * shift_after) -
                           problem_.get_score(edge, distance + sign * shift_before);
    };
    for (Index node = chains_[shorter].head; node != no_index; node = nodes_[node].next) {
      for (const LayoutEdge& edge : problem_.get_outgoing(node)) {
        if (nodes_[edge.target].chain == longer) add_edge(edge, -1);
      }
      for (const LayoutEdge& edge : problem_.get_incoming(node)) {
        if (nodes_[edge.source].chain == longer) add_edge(edge, 1);
      }
    }
    return is_first_shorter ? gain_of_following : -gain_of_following;
  }

  void concatenate(Index first_index, Index second_index) {
    const Chain first = chains_[first_index];
    const Chain second = chains_[second_index];
    const bool keeps_first = first.node_count >= second.node_count;
    const Index kept = keeps_first ? first_index : second_index;
    const std::int64_t shift = keeps_first ? first.end - second.start : second.start - first.end;
    for (Index node = keeps_first ? second.head : first.head; node != no_index;
         node = nodes_[node].next) {
      nodes_[node].chain = kept;
      nodes_[node].start += shift;
    }
    nodes_[first.tail].next = second.head;
    chains_[kept] = {keeps_first ? first.start : first.start + shift,
                     keeps_first ? second.end + shift : second.end, first.head, second.tail,
                     first.node_count + second.node_count};
  }

  Scratch& scratch_;
  const LayoutProblem& problem_;
  Temporary<Node> nodes_;
  Temporary<Chain> chains_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
