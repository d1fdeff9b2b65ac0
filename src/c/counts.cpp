// The C interface to counters and inference.
#include <blockfreq/blockfreq.h>

#include <blockfreq/counts.hpp>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "boundary.hpp"
#include "graph_handle.hpp"

using namespace blockfreq;
using namespace blockfreq::detail::c_interface;
using blockfreq::detail::Printed;

namespace {

static_assert(BLOCKFREQ_MEASURED == static_cast<int>(CountOrigin::measured) &&
              BLOCKFREQ_MEASURED_BLOCKS == static_cast<int>(CountOrigin::measured_blocks) &&
              BLOCKFREQ_REPAIRED == static_cast<int>(CountOrigin::repaired) &&
              BLOCKFREQ_SAMPLED == static_cast<int>(CountOrigin::sampled));

/// Makes `counts` the weights of `handle`, and copies them to `output`.
void export_counts(const FlowCounts<FlaggedGraph>& counts, blockfreq_graph& handle,
                   blockfreq_counts& output) {
  Graph& graph = handle.get_graph();
  handle.profile.reset();
  // Unlike `store_counts`, this allocates nothing, so it cannot stop halfway.
  handle.for_each_edge([&](Graph::Block source, std::size_t index, std::size_t edge) {
    if (graph.successors(source).size() > 1) {
      graph.set_weight(source, index, counts.get_edge_weight(source, index));
    }
    if (output.edge_counts != nullptr) {
      output.edge_counts[edge] = counts.get_edge_count(source, index).value();
    }
  });
  if (output.block_counts != nullptr) {
    for (const Graph::Block block : graph.blocks()) {
      output.block_counts[block.number()] = counts.get_block_count(block).value();
    }
  }
  output.entry_count = counts.get_entry_count().value();
  output.origin = static_cast<blockfreq_count_origin>(counts.get_origin());
  output.is_saturated = counts.is_saturated();
}

}  // namespace

blockfreq_status blockfreq_place_counters(blockfreq_graph* graph, bool may_split_edges,
                                          blockfreq_placement* placement, blockfreq_error* error) {
  return run_call(__func__, error, [&] {
    const FlaggedGraph& cfg = require_non_null(graph, "graph").flagged;
    require_non_null(placement, "placement");
    auto placed = place_counters(
        cfg, may_split_edges ? EdgeSplitting::allowed : EdgeSplitting::forbidden, graph->options);
    detail::Buffer<blockfreq_counter> counters(graph->options.allocator);
    counters.reserve_exactly(placed.get_counters().size());
    for (const auto& counter : placed.get_counters()) {
      const std::size_t successor_index = counter.successor_index.value_or(BLOCKFREQ_BLOCK_START);
      counters.push_back(
          {counter.block.number(), static_cast<uint32_t>(successor_index), counter.requires_split});
    }
    *placement = {counters.begin(), counters.size(), placed.get_hash()};
    graph->counters = std::move(counters);
    graph->placement = std::move(placed);
  });
}

blockfreq_status blockfreq_reconstruct_counts(blockfreq_graph* graph,
                                              const uint64_t* counter_values, size_t value_count,
                                              blockfreq_counts* counts, blockfreq_error* error) {
  return run_call(__func__, error, [&] {
    const FlaggedGraph& cfg = require_non_null(graph, "graph").flagged;
    require_non_null(counts, "counts");
    if (!graph->placement) {
      throw_error(BLOCKFREQ_INVALID_ARGUMENT, "%s",
                  "`graph` has no counters: call blockfreq_place_counters first");
    }
    if (value_count != graph->counters.size()) {
      throw_error(BLOCKFREQ_INVALID_ARGUMENT,
                  "`value_count` is %llu, but the placement has %llu counters",
                  Printed{value_count}, Printed{graph->counters.size()});
    }
    require_non_null(counter_values, "counter_values");
    const ArrayView<const uint64_t> values{counter_values, counter_values + value_count};
    export_counts(reconstruct_counts(cfg, *graph->placement, values, graph->options), *graph,
                  *counts);
  });
}

blockfreq_status blockfreq_infer_counts(blockfreq_graph* graph, const uint64_t* block_samples,
                                        const uint64_t* edge_samples, uint64_t sampling_period,
                                        blockfreq_counts* counts, blockfreq_error* error) {
  return run_call(__func__, error, [&] {
    const FlaggedGraph& cfg = require_non_null(graph, "graph").flagged;
    require_non_null(counts, "counts");
    SampledCounts<FlaggedGraph> samples(cfg, sampling_period, graph->options.allocator);
    if (block_samples != nullptr) {
      for (const Graph::Block block : cfg.blocks()) {
        const std::uint64_t value = block_samples[block.number()];
        if (value != BLOCKFREQ_UNKNOWN_SAMPLES) samples.set_block_samples(block, value);
      }
    }
    if (edge_samples != nullptr) {
      graph->for_each_edge([&](Graph::Block source, std::size_t index, std::size_t edge) {
        const std::uint64_t value = edge_samples[edge];
        if (value != BLOCKFREQ_UNKNOWN_SAMPLES) samples.set_edge_samples(source, index, value);
      });
    }
    export_counts(infer_counts(cfg, samples, graph->options), *graph, *counts);
  });
}
