// Reduces a function to a graph that is small enough to draw.
#pragma once

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "../function.hpp"

namespace command {

/// A graph whose nodes are hot blocks and groups of cold blocks. Node 0 has the entry.
class FoldedGraph {
 public:
  struct Node {
    /// Block numbers, in ascending order.
    std::vector<std::size_t> blocks;
    ExecutionCount count = 0;
  };
  struct Edge {
    std::size_t source;
    std::size_t target;
    ExecutionCount count;
  };

  /// Keeps the entry and the hottest blocks, `max_block_count` in all. A function with no more
  /// blocks than that keeps every block and edge.
  FoldedGraph(const Graph& graph, const Counts& counts, std::size_t max_block_count)
      : groups_(std::from_range, std::views::iota(0UZ, graph.block_count())) {
    const bool should_fold = graph.block_count() > max_block_count;
    if (should_fold) group_cold_blocks(graph, counts, select_hot_blocks(counts, max_block_count));
    add_nodes_and_edges(graph, counts);
    if (should_fold) remove_cold_edges();
  }

  const std::vector<Node>& get_nodes() const { return nodes_; }
  const std::vector<Edge>& get_edges() const { return edges_; }
  std::size_t get_omitted_edge_count() const { return omitted_edge_count_; }

 private:
  static constexpr std::size_t max_cold_group_count = 6;
  static constexpr std::size_t edges_per_node = 2;

  /// The indices of `values` by descending value.
  static std::vector<std::size_t> sort_indices(const std::vector<ExecutionCount>& values) {
    std::vector<std::size_t> indices(std::from_range, std::views::iota(0UZ, values.size()));
    std::ranges::stable_sort(indices, std::greater(), [&](std::size_t i) { return values[i]; });
    return indices;
  }

  static std::vector<bool> select_hot_blocks(const Counts& counts, std::size_t max_block_count) {
    std::vector<bool> is_hot(counts.blocks.size());
    is_hot[0] = true;
    for (std::size_t hot_count = 1; const std::size_t block : sort_indices(counts.blocks)) {
      if (hot_count == max_block_count || counts.blocks[block] == 0) break;
      if (block != 0) ++hot_count;
      is_hot[block] = true;
    }
    return is_hot;
  }

  std::size_t find_group(std::size_t block) {
    while (groups_[block] != block) block = groups_[block] = groups_[groups_[block]];
    return block;
  }

  /// Each connected set of cold blocks is a group. All but the hottest groups are then merged.
  void group_cold_blocks(const Graph& graph, const Counts& counts,
                         const std::vector<bool>& is_hot) {
    for (std::size_t block = 0; block < groups_.size(); ++block) {
      for (const std::size_t target : get_successor_numbers(graph, block)) {
        if (!is_hot[block] && !is_hot[target]) groups_[find_group(target)] = find_group(block);
      }
    }
    std::vector<ExecutionCount> totals(groups_.size());
    for (std::size_t block = 0; block < groups_.size(); ++block) {
      totals[find_group(block)] += counts.blocks[block];
    }
    std::size_t group_count = 0;
    std::size_t last_group = 0;
    for (const std::size_t group : sort_indices(totals)) {
      if (is_hot[group] || groups_[group] != group) continue;
      if (++group_count <= max_cold_group_count) last_group = group;
      groups_[group] = last_group;
    }
  }

  void add_nodes_and_edges(const Graph& graph, const Counts& counts) {
    std::map<std::size_t, std::size_t> node_indices;
    for (std::size_t block = 0; block < groups_.size(); ++block) {
      const auto [entry, is_new] = node_indices.try_emplace(find_group(block), nodes_.size());
      Node& node = is_new ? nodes_.emplace_back() : nodes_[entry->second];
      node.blocks.push_back(block);
      node.count += counts.blocks[block];
    }
    std::map<std::pair<std::size_t, std::size_t>, std::size_t> edge_indices;
    for (std::size_t block = 0; block < groups_.size(); ++block) {
      const std::size_t source = node_indices[find_group(block)];
      for (std::size_t i = 0; const std::size_t successor : get_successor_numbers(graph, block)) {
        const std::size_t target = node_indices[find_group(successor)];
        const ExecutionCount count = counts.get_edges(block)[i++];
        if (source == target && nodes_[source].blocks.size() > 1) continue;
        const auto [entry, is_new] = edge_indices.try_emplace({source, target}, edges_.size());
        if (is_new) edges_.push_back({source, target, 0});
        edges_[entry->second].count += count;
      }
    }
  }

  /// Keeps the hottest edges overall, and the hottest edge into and out of each node.
  void remove_cold_edges() {
    std::ranges::stable_sort(edges_, std::greater(), &Edge::count);
    std::vector<char> has_outgoing(nodes_.size());
    std::vector<char> has_incoming(nodes_.size());
    std::vector<Edge> kept;
    for (const Edge& edge : edges_) {
      const bool connects_node = edge.source != edge.target &&
                                 (has_outgoing[edge.source] == 0 || has_incoming[edge.target] == 0);
      const bool is_hot = edge.count > 0 && kept.size() < edges_per_node * nodes_.size();
      if (!connects_node && !is_hot) continue;
      if (edge.source != edge.target) has_outgoing[edge.source] = has_incoming[edge.target] = 1;
      kept.push_back(edge);
    }
    omitted_edge_count_ = edges_.size() - kept.size();
    edges_ = std::move(kept);
  }

  /// A union-find forest over the block numbers.
  std::vector<std::size_t> groups_;
  std::vector<Node> nodes_;
  std::vector<Edge> edges_;
  std::size_t omitted_edge_count_ = 0;
};

}  // namespace command
