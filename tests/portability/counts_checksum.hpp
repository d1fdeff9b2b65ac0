// A checksum over counter placement, count reconstruction and inference from samples.
#pragma once

#include <blockfreq/counts.hpp>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../number/samples.hpp"
#include "checksum.hpp"
#include "propagation_checksum.hpp"

namespace counts {

using namespace blockfreq;

inline void add_flow_counts(Checksum& sum, const Graph& graph, const FlowCounts<Graph>& result) {
  sum.add(result.get_entry_count(), result.is_measured());
  for (const Graph::Block block : graph.blocks()) {
    for (std::size_t index = 0; index < graph.successors(block).size(); ++index) {
      sum.add(result.get_edge_count(block, index));
    }
  }
}

/// The counter values and samples are random, so most of them contradict each other.
inline std::uint64_t hash_counts(std::uint64_t seed, int graph_count) {
  samples::Random random(seed);
  Checksum sum;
  for (int i = 0; i < graph_count; ++i) {
    const auto block_count = static_cast<std::size_t>(3 + random.below(12));
    const Graph graph = propagation::make_chain_with_jumps(
        block_count, 1, [&](std::size_t, std::size_t) { return random.below(block_count + 1); },
        [&] { return 1 + random.below(1000); });
    sum.add(compute_cfg_hash(graph));

    const auto placement = place_counters(graph);
    std::vector<std::uint64_t> values;
    for (const auto& counter : placement.get_counters()) {
      sum.add(counter.block.number(), counter.successor_index);
      values.push_back(random.below(1000));
    }
    add_flow_counts(sum, graph, reconstruct_counts(graph, placement, values));

    SampledCounts<Graph> sampled(graph, 1000);
    for (const Graph::Block block : graph.blocks()) {
      if (random.below(4) != 0) sampled.set_block_samples(block, random.below(100));
    }
    add_flow_counts(sum, graph, infer_counts(graph, sampled));
  }
  return sum.value();
}

}  // namespace counts
