// Checksums over the profiles of graphs that between them reach every stage of the solver.
#pragma once

#include <blockfreq/blockfreq.hpp>
#include <blockfreq/layout.hpp>
#include <cstddef>
#include <cstdint>

#include "../number/samples.hpp"
#include "checksum.hpp"

namespace propagation {

using namespace blockfreq;

/// What a graph's profile holds, and which of the rarer paths it took.
struct Summary {
  std::uint64_t checksum = 0;
  bool endless = false;
  bool approximate = false;
};

BLOCKFREQ_CONSTEXPR20 Summary hash_profile(const Graph& graph, const Options& options = {}) {
  const auto profile = propagate(graph, options);
  Checksum sum;
  Summary summary;
  for (const Graph::Block block : graph.blocks()) {
    sum.add(profile.frequency(block), profile.is_endless(block));
    profile.for_each_edge(graph, block,
                          [&](const auto& edge) { sum.add(edge.probability, edge.frequency); });
    summary.endless = summary.endless || profile.is_endless(block);
    summary.approximate = summary.approximate || profile.is_approximate(block);
  }
  sum.add(profile.error_bound());
  summary.checksum = sum.value();
  return summary;
}

/// A chain that ends in an exit. Each other block also has `jumps` edges, to `target(source,
/// jump)`, and every weight comes from `weight()`.
template <class Target, class NextWeight>
BLOCKFREQ_CONSTEXPR20 Graph make_chain_with_jumps(std::size_t blocks, std::size_t jumps,
                                                  Target target, NextWeight weight) {
  Graph graph;
  for (std::size_t i = 0; i <= blocks; ++i) graph.add_block();
  for (std::size_t i = 0; i < blocks; ++i) {
    graph.add_edge(graph.block(i), graph.block(i + 1), weight());
    for (std::size_t jump = 0; jump < jumps; ++jump) {
      const Graph::Block to = graph.block(static_cast<std::size_t>(target(i, jump)));
      graph.add_edge(graph.block(i), to, weight());
    }
  }
  return graph;
}

/// Small graphs, most of them irreducible, whose zero weights make some endless.
BLOCKFREQ_CONSTEXPR20 Summary hash_small_graphs(std::uint64_t seed, int count) {
  samples::Random random(seed);
  Checksum sum;
  bool endless = false;
  for (int i = 0; i < count; ++i) {
    const auto blocks = static_cast<std::size_t>(3 + random.below(12));
    const Summary summary = hash_profile(make_chain_with_jumps(
        blocks, i % 2 == 0 ? 2 : 1, [&](std::size_t, std::size_t) { return random.below(blocks); },
        [&] { return random.below(8) == 0 ? 0 : random.integer(); }));
    sum.add(summary.checksum);
    endless = endless || summary.endless;
  }
  return {sum.value(), endless};
}

/// Small graphs without weights.
inline std::uint64_t hash_estimated_graphs(std::uint64_t seed, int count) {
  samples::Random random(seed);
  Checksum sum;
  for (int i = 0; i < count; ++i) {
    const auto blocks = static_cast<std::size_t>(3 + random.below(12));
    const auto target = [&](std::size_t, std::size_t) { return random.below(blocks + 1); };
    const Graph graph = make_chain_with_jumps(blocks, 1, target, [] { return 0U; });
    const auto profile = propagate(estimate(graph));
    for (const Graph::Block block : graph.blocks()) sum.add(profile.frequency(block));
  }
  return sum.value();
}

/// Small weights make many edges equally heavy, where an unstable sort would show.
inline std::uint64_t hash_layouts(std::uint64_t seed, int count) {
  samples::Random random(seed);
  Checksum sum;
  for (int i = 0; i < count; ++i) {
    const auto blocks = static_cast<std::size_t>(3 + random.below(40));
    const auto target = [&](std::size_t, std::size_t) { return random.below(blocks + 1); };
    const Graph graph = make_chain_with_jumps(blocks, 1, target, [&] { return random.below(3); });
    const auto get_size = [](Graph::Block block) { return block.number() % 7 * 9; };
    for (const Graph::Block block : compute_block_layout(graph, propagate(graph), get_size))
      sum.add(Count(block.number()));
  }
  return sum.value();
}

/// Every block jumps to every other.
BLOCKFREQ_CONSTEXPR20 Summary hash_dense_graph(std::uint64_t seed, std::size_t blocks) {
  samples::Random random(seed);
  return hash_profile(make_chain_with_jumps(
      blocks, blocks, [](std::size_t, std::size_t jump) { return jump; },
      [&] { return 1 + random.below(1000); }));
}

/// Random jumps, under a budget that cannot eliminate them.
inline Summary hash_iterated_graph(std::uint64_t seed) {
  constexpr std::size_t blocks = 2000;
  samples::Random random(seed);
  Options options;
  options.work_budget = 1 << 20;
  const auto target = [&](std::size_t, std::size_t) { return random.below(blocks); };
  return hash_profile(
      make_chain_with_jumps(blocks, 3, target, [&] { return 1 + random.below(1000); }), options);
}

}  // namespace propagation
