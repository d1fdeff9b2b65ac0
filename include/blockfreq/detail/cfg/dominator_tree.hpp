// Dominators in O(m log n) time, by the algorithm of Lengauer and Tarjan with path compression.
#pragma once

#include <algorithm>
#include <cstddef>

#include "../support/scratch.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// A list of indices for each node, in one array.
class AdjacencyLists {
 public:
  explicit constexpr AdjacencyLists(Scratch& scratch) : offsets_(scratch), elements_(scratch) {}

  /// Replaces the lists. `for_each_pair(add)` calls `add(node, element)`, and runs twice.
  template <class ForEachPair>
  BLOCKFREQ_CONSTEXPR20 void assign(Index node_count, ForEachPair&& for_each_pair) {
    offsets_.assign(std::size_t{node_count} + 1, 0);
    for_each_pair([&](Index node, Index /*element*/) { ++offsets_[node]; });
    for (Index node = 0; node < node_count; ++node) offsets_[node + 1] += offsets_[node];
    elements_.reset(offsets_[node_count]);
    for_each_pair([&](Index node, Index element) { elements_[--offsets_[node]] = element; });
  }

  constexpr Index node_count() const { return offsets_.size() - 1; }

  constexpr ArrayView<const Index> operator[](Index node) const {
    return elements_.span(offsets_[node], offsets_[node + 1]);
  }

 private:
  Temporary<Index> offsets_;
  Temporary<Index> elements_;
};

/// The dominator tree of the nodes that a start node reaches. Queries take only such nodes.
class DominatorTree {
 public:
  explicit constexpr DominatorTree(Scratch& scratch)
      : numbers_(scratch), vertices_(scratch), path_(scratch) {}

  /// Replaces the tree. `predecessors` is the transpose of `successors`.
  BLOCKFREQ_CONSTEXPR20 void compute(const AdjacencyLists& successors,
                                     const AdjacencyLists& predecessors, Index start) {
    number_vertices(successors, start);
    for (Index number = vertices_.size(); number-- > 1;) {
      Vertex& vertex = vertices_[number];
      for (const Index source : predecessors[vertex.node]) {
        if (numbers_[source] == no_index) continue;
        vertex.semidominator =
            (std::min)(vertex.semidominator, vertices_[evaluate(numbers_[source])].semidominator);
      }
      vertex.next_in_bucket = vertices_[vertex.semidominator].bucket;
      vertices_[vertex.semidominator].bucket = number;
      vertex.ancestor = vertex.parent;
      for (Index& first = vertices_[vertex.parent].bucket; first != no_index;
           first = vertices_[first].next_in_bucket) {
        const Index best = evaluate(first);
        vertices_[first].dominator =
            vertices_[best].semidominator < vertex.parent ? best : vertex.parent;
      }
    }
    for (Vertex& vertex : vertices_.span(1, vertices_.size())) {
      if (vertex.dominator != vertex.semidominator) {
        vertex.dominator = vertices_[vertex.dominator].dominator;
      }
    }
    assign_intervals();
  }

  /// Every node dominates itself.
  constexpr bool dominates(Index dominator, Index node) const {
    const Vertex& outer = vertices_[numbers_[dominator]];
    return vertices_[numbers_[node]].interval_end - 1 - (outer.interval_end - outer.subtree_size) <
           outer.subtree_size;
  }

  /// Calls `visit(node, immediate_dominator)` for each node but the start, dominators first.
  template <class Visit>
  constexpr void for_each_node(Visit&& visit) const {
    for (const Vertex& vertex : vertices_.span(1, vertices_.size())) {
      visit(vertex.node, vertices_[vertex.dominator].node);
    }
  }

 private:
  /// Apart from `node`, links are preorder numbers of the depth-first search.
  struct Vertex {
    Index node;
    Index parent;
    Index semidominator;
    /// The vertex with the least semidominator on the compressed path up to `ancestor`.
    Index label;
    Index ancestor = no_index;
    Index dominator = 0;
    /// The list of vertices whose semidominator is this one.
    Index bucket = no_index;
    Index next_in_bucket = no_index;
    Index visited_successor_count = 0;
    /// The vertex is the last in an interval that holds exactly its dominator subtree.
    Index subtree_size = 1;
    Index interval_end = 0;
    Index next_child_start = 0;
  };

  BLOCKFREQ_CONSTEXPR20 void number_vertices(const AdjacencyLists& successors, Index start) {
    numbers_.assign(successors.node_count(), no_index);
    vertices_.clear();
    vertices_.reserve(successors.node_count());
    const auto add_vertex = [&](Index node, Index parent) {
      const Index number = numbers_[node] = vertices_.size();
      vertices_.push_back({node, parent, number, number});
      return number;
    };
    for (Index number = add_vertex(start, no_index); number != no_index;) {
      Vertex& vertex = vertices_[number];
      if (vertex.visited_successor_count == successors[vertex.node].size()) {
        number = vertex.parent;
      } else if (const Index target = successors[vertex.node][vertex.visited_successor_count++];
                 numbers_[target] == no_index) {
        number = add_vertex(target, number);
      }
    }
  }

  /// The vertex with the least semidominator on the linked path above `number`, its root excluded.
  BLOCKFREQ_CONSTEXPR20 Index evaluate(Index number) {
    if (vertices_[number].ancestor == no_index) return number;
    for (Index step = number; vertices_[vertices_[step].ancestor].ancestor != no_index;
         step = vertices_[step].ancestor) {
      path_.push_back(step);
    }
    while (!path_.empty()) {
      Vertex& vertex = vertices_[path_.pop_back()];
      const Vertex& ancestor = vertices_[vertex.ancestor];
      if (vertices_[ancestor.label].semidominator < vertices_[vertex.label].semidominator) {
        vertex.label = ancestor.label;
      }
      vertex.ancestor = ancestor.ancestor;
    }
    return vertices_[number].label;
  }

  constexpr void assign_intervals() {
    for (Index number = vertices_.size(); number-- > 1;) {
      vertices_[vertices_[number].dominator].subtree_size += vertices_[number].subtree_size;
    }
    vertices_[0].interval_end = vertices_.size();
    for (Vertex& vertex : vertices_.span(1, vertices_.size())) {
      Index& start = vertices_[vertex.dominator].next_child_start;
      vertex.next_child_start = start;
      vertex.interval_end = start += vertex.subtree_size;
    }
  }

  /// Each node's preorder number, or `no_index`.
  Temporary<Index> numbers_;
  Temporary<Vertex> vertices_;
  Temporary<Index> path_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
