// Applies the library's algorithms to a `Function`.
#include <algorithm>
#include <blockfreq/counts.hpp>
#include <blockfreq/estimate.hpp>
#include <blockfreq/io/text_counts.hpp>
#include <blockfreq/layout.hpp>
#include <blockfreq/propagate.hpp>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "function.hpp"

void blockfreq::fail(const char* message) { throw std::runtime_error(message); }

namespace command {
namespace {

using Profile = blockfreq::Profile<Graph>;

/// Removes the rounding error of propagation from a `count` that is an integer.
ExecutionCount snap_to_integer(ExecutionCount count) {
  const ExecutionCount nearest = std::round(count);
  return std::abs(count - nearest) <= count * 1e-12L ? nearest : count;
}

Count round_to_count(ExecutionCount count) {
  const auto max_count = static_cast<ExecutionCount>(UINT64_MAX);
  return Count(count >= max_count ? UINT64_MAX : static_cast<std::uint64_t>(std::round(count)));
}

/// Sets the weights of each branch that ran to its edge counts, which must be complete.
void copy_counts_to_weights(TextFunction& text) {
  for (const Graph::Block block : text.graph.blocks()) {
    const auto indices = std::views::iota(0UZ, text.graph.successors(block).size());
    const auto get_count = [&](std::size_t i) { return find_edge_count(text, block, i)->value(); };
    if (indices.size() < 2 || std::ranges::none_of(indices, get_count)) continue;
    for (const std::size_t i : indices) text.graph.set_weight(block, i, get_count(i));
  }
}

Counts read_complete_counts(const TextFunction& text) {
  Counts counts;
  ExecutionCount entry_inflow = 0;
  for (const Graph::Block block : text.graph.blocks()) {
    counts.total += counts.blocks.emplace_back(text.get_block_count(block)->value());
    for (std::size_t i = 0; i < text.graph.successors(block).size(); ++i) {
      counts.edges.push_back(find_edge_count(text, block, i)->value());
      if (text.graph.successor(block, i) == text.graph.entry()) entry_inflow += counts.edges.back();
    }
    counts.edge_offsets.push_back(counts.edges.size());
  }
  if (text.entry_count) {
    counts.entry_count = text.entry_count->value();
  } else if (!counts.blocks.empty()) {
    counts.entry_count = std::max(counts.blocks.front() - entry_inflow, 0.0L);
  }
  return counts;
}

Counts infer_missing_counts(const Function& function) {
  Function inferred = function;
  infer_stored_counts(inferred);
  Counts counts = read_complete_counts(inferred.text);
  for (const Graph::Block block : function.text.graph.blocks()) {
    if (function.text.get_block_count(block) != inferred.text.get_block_count(block)) {
      counts.source = CountSource::inferred;
    }
  }
  return counts;
}

Counts propagate_entry_count(const Function& function) {
  const TextFunction& text = function.text;
  Counts counts;
  counts.source = text.entry_count                 ? CountSource::entry_count
                  : function.estimated_entry_count ? CountSource::call_graph
                                                   : CountSource::single_call;
  counts.entry_count = text.entry_count ? static_cast<ExecutionCount>(text.entry_count->value())
                                        : function.estimated_entry_count.value_or(1);
  const auto scale = [&](blockfreq::BlockFrequency frequency) {
    return snap_to_integer(counts.entry_count * frequency.to_double());
  };

  const Graph graph = estimate_weights(function);
  const Profile profile = blockfreq::propagate(graph);
  if (counts.entry_count > 0) counts.endless_regions.resize(profile.endless_region_count());
  for (const Graph::Block block : graph.blocks()) {
    const ExecutionCount count = counts.blocks.emplace_back(scale(profile.frequency(block)));
    counts.total += count;
    profile.for_each_edge(graph, block, [&](const Profile::Edge& edge) {
      counts.edges.push_back(scale(edge.frequency));
    });
    counts.edge_offsets.push_back(counts.edges.size());
    if (count == 0) continue;
    if (is_unweighted_branch(text.graph, block))
      counts.estimated_branches.push_back(block.number());
    if (const auto region = profile.endless_region(block)) {
      counts.endless_regions[*region].push_back(block.number());
    }
  }
  return counts;
}

}  // namespace

bool is_unweighted_branch(const Graph& graph, Graph::Block block) {
  const auto weights = graph.weights(block);
  return weights.size() > 1 && std::ranges::none_of(weights, std::identity());
}

bool has_stored_counts(const TextFunction& text) {
  return std::ranges::any_of(text.blocks, [](const blockfreq::TextBlock& block) {
    return block.count || !block.edge_counts.empty();
  });
}

std::optional<Count> find_edge_count(const TextFunction& text, Graph::Block block,
                                     std::size_t successor_index) {
  const std::optional<Count> count = text.get_edge_count(block, successor_index);
  return count || text.graph.successors(block).size() > 1 ? count : text.get_block_count(block);
}

bool has_complete_counts(const TextFunction& text) {
  for (const Graph::Block block : text.graph.blocks()) {
    if (!text.get_block_count(block)) return false;
    for (std::size_t i = 0; i < text.graph.successors(block).size(); ++i) {
      if (!find_edge_count(text, block, i)) return false;
    }
  }
  return true;
}

std::uint64_t compute_hash(const Graph& graph) { return blockfreq::compute_cfg_hash(graph); }

Graph estimate_weights(const Function& function) {
  if (function.estimated_graph) return *function.estimated_graph;
  Graph graph = function.text.graph;
  const auto is_unweighted = [&](Graph::Block block) { return is_unweighted_branch(graph, block); };
  if (std::ranges::none_of(graph.blocks(), is_unweighted)) return graph;

  using Traits = blockfreq::GraphTraits<blockfreq::Estimate<Graph>>;
  const auto estimate = blockfreq::estimate(graph);
  for (const Graph::Block block : graph.blocks()) {
    if (!is_unweighted(block)) continue;
    for (std::size_t i = 0; const std::uint64_t weight : Traits::weights(estimate, block)) {
      graph.set_weight(block, i++, weight);
    }
  }
  return graph;
}

Counts compute_counts(const Function& function) {
  if (has_complete_counts(function.text)) return read_complete_counts(function.text);
  if (has_stored_counts(function.text)) return infer_missing_counts(function);
  return propagate_entry_count(function);
}

void store_rounded_counts(Function& function, const Counts& counts) {
  TextFunction& text = function.text;
  text.entry_count = round_to_count(counts.entry_count);
  text.cfg_hash = compute_hash(text.graph);
  text.blocks.resize(text.graph.block_count());
  for (std::size_t block = 0; block < text.blocks.size(); ++block) {
    text.blocks[block].count = round_to_count(counts.blocks[block]);
    text.blocks[block].edge_counts.assign_range(counts.get_edges(block) |
                                                std::views::transform(round_to_count));
  }
  const auto has_fraction = [](ExecutionCount count) { return count != std::round(count); };
  if (std::ranges::any_of(counts.edges, has_fraction)) {
    infer_stored_counts(function);
  } else {
    copy_counts_to_weights(text);
  }
}

void infer_stored_counts(Function& function, std::uint64_t sampling_period) {
  TextFunction& text = function.text;
  // `load_samples` takes executions, and divides them by the period.
  const auto scale = [&](std::optional<Count>& count) {
    if (count)
      count = round_to_count(static_cast<ExecutionCount>(count->value()) * sampling_period);
  };
  scale(text.entry_count);
  text.blocks.resize(text.graph.block_count());
  for (blockfreq::TextBlock& block : text.blocks) {
    scale(block.count);
    std::ranges::for_each(block.edge_counts, scale);
  }

  const Graph& graph = function.estimated_graph ? *function.estimated_graph : text.graph;
  blockfreq::SampledCounts<Graph> samples(graph, sampling_period);
  if (const auto error = blockfreq::load_samples(graph, text, samples)) {
    throw std::runtime_error(error->get_message());
  }
  const auto counts = blockfreq::infer_counts(graph, samples);

  text.entry_count = counts.get_entry_count();
  text.cfg_hash = counts.get_cfg_hash();
  for (const Graph::Block block : text.graph.blocks()) {
    blockfreq::TextBlock& stored = text.blocks[block.number()];
    stored.count = counts.get_block_count(block);
    stored.edge_counts.resize(text.graph.successors(block).size());
    for (std::size_t i = 0; i < stored.edge_counts.size(); ++i) {
      stored.edge_counts[i] = counts.get_edge_count(block, i);
      text.graph.set_weight(block, i, counts.get_edge_weight(block, i));
    }
  }
  function.estimated_graph.reset();
}

Layout compute_layout(const Function& function, double max_cold_frequency) {
  if (function.text.graph.block_count() == 0) return {};
  Function weighted = function;
  if (has_complete_counts(weighted.text)) {
    copy_counts_to_weights(weighted.text);
  } else if (has_stored_counts(weighted.text)) {
    infer_stored_counts(weighted);
  }
  const Graph graph = estimate_weights(weighted);
  const Profile profile = blockfreq::propagate(graph);
  const auto get_size = [&](Graph::Block block) -> std::uint32_t {
    return function.block_sizes.empty() ? blockfreq::DefaultBlockSize()(block)
                                        : function.block_sizes[block.number()];
  };
  const auto compute_score = [&](const std::vector<Graph::Block>& order) {
    return blockfreq::score_block_layout(graph, profile, order, get_size).to_double();
  };

  const auto split = blockfreq::split_cold_blocks(
      graph, profile, blockfreq::compute_block_layout(graph, profile, get_size),
      blockfreq::BlockFrequency::from_double(max_cold_frequency).value());
  std::vector<Graph::Block> order(std::from_range, split.hot);
  order.append_range(split.cold);
  return {.order = {std::from_range, order | std::views::transform(&Graph::Block::number)},
          .cold_block_count = split.cold.size(),
          .old_score = compute_score({std::from_range, graph.blocks()}),
          .new_score = compute_score(order)};
}

}  // namespace command
