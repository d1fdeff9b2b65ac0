// Runs the stages of block layout on indices.
#pragma once

#include <algorithm>
#include <tuple>

#include "chain_merger.hpp"
#include "exact_search.hpp"
#include "layout_problem.hpp"
#include "local_search.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// An order of the nodes of `problem` that starts with node 0 and meets the constraints.
inline Temporary<Index> order_nodes(Scratch& scratch, const LayoutProblem& problem) {
  Temporary<LayoutEdge> sorted_edges(scratch, problem.get_edges().size());
  std::copy(problem.get_edges().begin(), problem.get_edges().end(), sorted_edges.begin());
  // No two edges compare equal, so every implementation of std::sort gives the same order.
  std::sort(sorted_edges.begin(), sorted_edges.end(), [](const LayoutEdge& a, const LayoutEdge& b) {
    return std::tie(b.adjacent_score, a.source, a.target) <
           std::tie(a.adjacent_score, b.source, b.target);
  });
  Temporary<Index> order = ChainMerger(scratch, problem).run(std::as_const(sorted_edges).span());
  if (order.size() <= 2) return order;
  if (order.size() <= ExactSearch::max_node_count) {
    ExactSearch(problem).run(order.span());
  } else {
    LocalSearch(scratch, problem, order.span()).run(std::as_const(sorted_edges).span());
  }
  return order;
}

/// An order of `nodes`, which are in their original order, that starts with `entry`. The nodes that
/// no edge touches and no constraint ties to such a node come last, in their original order. It
/// renumbers the ends of `edges`.
BLOCKFREQ_LIBRARY_INLINE Temporary<Index> solve_layout(Scratch& scratch,
                                                       ArrayView<const LayoutNode> nodes,
                                                       Index entry,
                                                       ArrayView<LayoutEdgeInput> edges,
                                                       const LayoutParameters& parameters) {
  Temporary<bool> is_hot(scratch, nodes.size(), false);
  is_hot[entry] = true;
  for (const LayoutEdgeInput& edge : edges) is_hot[edge.source] = is_hot[edge.target] = true;
  // Each required sequence is listed as a whole, so that its nodes get consecutive hot indices.
  Temporary<Index> hot_indices(scratch, nodes.size(), no_index);
  Temporary<Index> hot_to_original(scratch);
  Temporary<LayoutNode> hot_nodes(scratch);
  hot_to_original.reserve(nodes.size());
  hot_nodes.reserve(nodes.size());
  const auto add_if_hot = [&](Index head) {
    Index node = head;
    while (node != no_index && !is_hot[node]) node = nodes[node].required_next;
    if (node == no_index) return;
    for (node = head; node != no_index; node = nodes[node].required_next) {
      const Index index = hot_indices[node] = hot_nodes.size();
      hot_to_original.push_back(node);
      hot_nodes.push_back({nodes[node].size, node == head ? no_index : index - 1,
                           nodes[node].required_next == no_index ? no_index : index + 1});
    }
  };
  const auto is_head = [&](Index node) { return nodes[node].required_previous == no_index; };
  add_if_hot(entry);
  for (Index node = 0; node < nodes.size(); ++node) {
    if (node != entry && is_head(node)) add_if_hot(node);
  }
  for (LayoutEdgeInput& edge : edges) {
    edge.source = hot_indices[edge.source];
    edge.target = hot_indices[edge.target];
  }

  const LayoutProblem problem(scratch, std::as_const(hot_nodes).span(), {edges.first, edges.last},
                              parameters);
  Temporary<Index> order = order_nodes(scratch, problem);
  order.reserve_exactly(nodes.size());
  for (Index& node : order) node = hot_to_original[node];
  for (Index head = 0; head < nodes.size(); ++head) {
    if (!is_head(head) || hot_indices[head] != no_index) continue;
    for (Index node = head; node != no_index; node = nodes[node].required_next)
      order.push_back(node);
  }
  return order;
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
