// Arcs of a flow network, and searches on adjacency lists.
#pragma once

#include "../cfg/dominator_tree.hpp"
#include "../support/scratch.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// A directed arc between two vertices.
struct FlowArc {
  Index source;
  Index target;
};

/// `for_each_pair(add)` calls `add(vertex, element)` for each list element, and runs twice.
template <class ForEachPair>
AdjacencyLists make_adjacency_lists(Scratch& scratch, Index vertex_count,
                                    ForEachPair for_each_pair) {
  AdjacencyLists lists(scratch);
  lists.assign(vertex_count, for_each_pair);
  return lists;
}

/// Sets `is_marked` for each vertex that a marked vertex reaches in `graph`.
inline void mark_reachable(Scratch& scratch, const AdjacencyLists& graph,
                           ArrayView<bool> is_marked) {
  Temporary<Index> stack(scratch);
  stack.reserve_exactly(graph.node_count());
  for (Index vertex = 0; vertex < graph.node_count(); ++vertex) {
    if (is_marked[vertex]) stack.push_back(vertex);
  }
  while (!stack.empty()) {
    for (const Index neighbor : graph[stack.pop_back()]) {
      if (!is_marked[neighbor]) stack.push_back(neighbor);
      is_marked[neighbor] = true;
    }
  }
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
