// Lets blocks that end in the same large switch share one copy of it.
//
// A threaded interpreter repeats its dispatch at the end of each handler, which makes one dense,
// irreducible region. Sending the copies through a single new node changes no block's frequency,
// and leaves the sparse loop that the interpreter was written as.
#pragma once

#include <cstdint>

#include "../cfg/flow_graph.hpp"
#include "../support/key_index.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Groups the nodes whose taken edges are equal and number at least `large_switch`.
class SharedSwitches {
 public:
  BLOCKFREQ_CONSTEXPR20 SharedSwitches(Scratch& scratch, const FlowGraph& graph)
      : scratch_(scratch), graph_(graph), first_with_hash_(scratch), users_(scratch) {
    KeyIndex<std::uint64_t, ScratchRef> hashes(scratch);
    for (Index node = 0; node < graph.size(); ++node) {
      const ArrayView<const FlowEdge> edges = graph.taken_edges(node);
      if (edges.size() < large_switch) continue;
      const Index group = hashes.insert(compute_hash(edges));
      if (group == first_with_hash_.size()) {
        first_with_hash_.push_back(node);
      } else if (are_equal(edges, graph.taken_edges(first_with_hash_[group]))) {
        edges_saved_ += edges.size();
      } else {
        continue;
      }
      users_.push_back({node, group});
    }
  }

  constexpr bool is_profitable() const { return edges_saved_ > graph_.edges.size() / 4; }

  /// The graph with a new node, after all of its own, for each distinct large switch.
  BLOCKFREQ_CONSTEXPR20 FlowGraph rewrite() const {
    FlowGraph shared(scratch_, std::size_t{graph_.size()} + first_with_hash_.size(), 0);
    shared.edges.reserve(std::size_t{graph_.edges.size()} - edges_saved_ + users_.size());
    const User* user = users_.begin();
    for (Index node = 0; node < shared.size(); ++node) {
      const Index first = shared.edges.size();
      if (user != users_.end() && user->node == node) {
        shared.edges.push_back(FlowEdge::to(graph_.size() + user++->group, WideFloat::one()));
      } else {
        for (const FlowEdge& edge : graph_.taken_edges(get_original(node)))
          shared.edges.push_back(edge);
      }
      shared.finish_node(node, first);
    }
    return shared;
  }

  /// For a new node, a block that ends in its switch.
  constexpr Index get_original(Index node) const {
    return node < graph_.size() ? node : first_with_hash_[node - graph_.size()];
  }

 private:
  struct User {
    Index node;
    Index group;
  };

  /// A few edges are enough to tell unrelated switches apart.
  static constexpr std::uint64_t compute_hash(ArrayView<const FlowEdge> edges) {
    std::uint64_t result = edges.size();
    for (Index i = 0; i < edges.size(); i += edges.size() / large_switch) {
      result =
          (result ^ (result >> 29)) * 0x9E3779B97F4A7C15 + edges[i].significand + edges[i].target;
    }
    return result;
  }

  static constexpr bool are_equal(ArrayView<const FlowEdge> a, ArrayView<const FlowEdge> b) {
    if (a.size() != b.size()) return false;
    for (Index i = 0; i < a.size(); ++i) {
      if (a[i].target != b[i].target || !(a[i].probability() == b[i].probability())) return false;
    }
    return true;
  }

  Scratch& scratch_;
  const FlowGraph& graph_;
  Temporary<Index> first_with_hash_;
  Temporary<User> users_;
  Index edges_saved_ = 0;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
