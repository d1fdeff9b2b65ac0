// The C interface to graphs, weights, frequencies and layout.
#include <blockfreq/blockfreq.h>

#include <algorithm>
#include <blockfreq/layout.hpp>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>

#include "boundary.hpp"
#include "graph_handle.hpp"

using namespace blockfreq;
using namespace blockfreq::detail::c_interface;
using blockfreq::detail::Printed;

namespace {

void check_block(const char* parameter, std::uint32_t block, std::size_t block_count) {
  if (block < block_count) return;
  throw_error(BLOCKFREQ_INVALID_ARGUMENT, "`%s` is %llu, but the graph has %llu blocks", parameter,
              Printed{block}, Printed{block_count});
}

void check_size(const char* parameter, std::uint32_t size, std::size_t max_size) {
  if (size <= max_size) return;
  throw_error(BLOCKFREQ_LIMIT_EXCEEDED, "`%s` is %llu, expected at most %llu", parameter,
              Printed{size}, Printed{max_size});
}

void check_options(const blockfreq_options& options) {
  if (options.endless_visits == 0) {
    throw_error(BLOCKFREQ_INVALID_ARGUMENT, "%s",
                "`options->endless_visits` is 0, expected at least 1");
  }
  if ((options.allocator.allocate == nullptr) != (options.allocator.deallocate == nullptr)) {
    throw_error(BLOCKFREQ_INVALID_ARGUMENT, "%s",
                "`options->allocator` has only one of `allocate` and `deallocate`");
  }
}

void check_cfg(const blockfreq_cfg& cfg) {
  constexpr blockfreq_status invalid = BLOCKFREQ_INVALID_ARGUMENT;
  check_size("cfg->block_count", cfg.block_count, max_blocks);
  check_block("cfg->entry", cfg.entry, cfg.block_count);
  if (require_non_null(cfg.edge_offsets, "cfg->edge_offsets") != 0) {
    throw_error(invalid, "`cfg->edge_offsets[0]` is %llu, expected 0", Printed{*cfg.edge_offsets});
  }
  for (std::uint32_t block = 0; block < cfg.block_count; ++block) {
    if (cfg.edge_offsets[block + 1] < cfg.edge_offsets[block]) {
      throw_error(invalid, "`cfg->edge_offsets[%llu]` is %llu, expected at least %llu",
                  Printed{block + 1}, Printed{cfg.edge_offsets[block + 1]},
                  Printed{cfg.edge_offsets[block]});
    }
    constexpr unsigned all_flags = BLOCKFREQ_MAY_NOT_RETURN | BLOCKFREQ_MAY_RETURN_TWICE;
    if (cfg.block_flags != nullptr && (cfg.block_flags[block] & ~all_flags) != 0) {
      throw_error(invalid, "`cfg->block_flags[%llu]` is %llu, which has an unknown bit",
                  Printed{block}, Printed{cfg.block_flags[block]});
    }
  }
  const std::uint32_t edge_count = cfg.edge_offsets[cfg.block_count];
  check_size("cfg->edge_offsets[block_count]", edge_count, max_edges);
  if (edge_count != 0) require_non_null(cfg.targets, "cfg->targets");
  for (std::uint32_t edge = 0; edge < edge_count; ++edge) {
    if (cfg.targets[edge] < cfg.block_count) continue;
    throw_error(invalid, "`cfg->targets[%llu]` is %llu, but the graph has %llu blocks",
                Printed{edge}, Printed{cfg.targets[edge]}, Printed{cfg.block_count});
  }
}

void copy_cfg(const blockfreq_cfg& cfg, FlaggedGraph& graph) {
  graph.reserve(cfg.block_count, cfg.edge_offsets[cfg.block_count]);
  for (std::uint32_t block = 0; block < cfg.block_count; ++block) graph.add_block();
  graph.set_entry(graph.block(cfg.entry));
  for (std::uint32_t block = 0; block < cfg.block_count; ++block) {
    const Graph::Block source = graph.block(block);
    for (std::uint32_t edge = cfg.edge_offsets[block]; edge < cfg.edge_offsets[block + 1]; ++edge) {
      graph.add_edge(source, graph.block(cfg.targets[edge]),
                     cfg.weights != nullptr ? cfg.weights[edge] : 0);
    }
  }
  if (cfg.block_flags == nullptr) return;
  graph.flags.reset(cfg.block_count);
  std::copy_n(cfg.block_flags, cfg.block_count, graph.flags.begin());
}

}  // namespace

const char* blockfreq_get_status_name(blockfreq_status status) {
  switch (status) {
    case BLOCKFREQ_OK:
      return "BLOCKFREQ_OK";
    case BLOCKFREQ_INVALID_ARGUMENT:
      return "BLOCKFREQ_INVALID_ARGUMENT";
    case BLOCKFREQ_OUT_OF_MEMORY:
      return "BLOCKFREQ_OUT_OF_MEMORY";
    case BLOCKFREQ_LIMIT_EXCEEDED:
      return "BLOCKFREQ_LIMIT_EXCEEDED";
  }
  return "unknown status";
}

blockfreq_options blockfreq_get_default_options() {
  constexpr Options defaults;
  return {{},
          defaults.endless_visits,
          defaults.work_budget,
          defaults.work_limit,
          defaults.zero_is_rare};
}

blockfreq_status blockfreq_create_graph(const blockfreq_cfg* cfg, const blockfreq_options* options,
                                        blockfreq_graph** graph, blockfreq_error* error) {
  return run_call(__func__, error, [&] {
    require_non_null(graph, "graph") = nullptr;
    const blockfreq_options settings =
        options != nullptr ? *options : blockfreq_get_default_options();
    check_options(settings);
    check_cfg(require_non_null(cfg, "cfg"));

    static_assert(alignof(blockfreq_graph) <= Allocator::alignment);
    HostResource resource{settings.allocator};
    void* const memory = resource.make_allocator().allocate(sizeof(blockfreq_graph));
    std::unique_ptr<blockfreq_graph, decltype(&blockfreq_destroy_graph)> handle(
        new (memory) blockfreq_graph(settings.allocator), blockfreq_destroy_graph);
    handle->options.endless_visits = settings.endless_visits;
    handle->options.work_budget = settings.work_budget;
    handle->options.work_limit = settings.work_limit;
    handle->options.zero_is_rare = settings.zero_is_rare;
    copy_cfg(*cfg, handle->flagged);
    *graph = handle.release();
  });
}

void blockfreq_destroy_graph(blockfreq_graph* graph) {
  if (graph == nullptr) return;
  HostResource resource = graph->resource;
  std::destroy_at(graph);
  resource.make_allocator().deallocate(graph, sizeof(blockfreq_graph));
}

blockfreq_status blockfreq_estimate_weights(blockfreq_graph* graph, blockfreq_error* error) {
  return run_call(__func__, error, [&] {
    Graph& cfg = require_non_null(graph, "graph").get_graph();
    const Estimate<Graph> guessed = estimate(cfg, default_heuristics, graph->options);
    graph->profile.reset();
    for (const Graph::Block block : cfg.blocks()) {
      if (cfg.successors(block).size() < 2 || !guessed.is_guessed(block)) continue;
      std::size_t successor_index = 0;
      for (const std::uint64_t weight : GraphTraits<Estimate<Graph>>::weights(guessed, block)) {
        cfg.set_weight(block, successor_index++, weight);
      }
    }
  });
}

blockfreq_status blockfreq_set_weights(blockfreq_graph* graph, uint32_t block,
                                       const uint64_t* weights, size_t weight_count,
                                       blockfreq_error* error) {
  return run_call(__func__, error, [&] {
    Graph& cfg = require_non_null(graph, "graph").get_graph();
    check_block("block", block, cfg.block_count());
    const Graph::Block source = cfg.block(block);
    if (weight_count != cfg.successors(source).size()) {
      throw_error(BLOCKFREQ_INVALID_ARGUMENT,
                  "`weight_count` is %llu, but block %llu has %llu successors",
                  Printed{weight_count}, Printed{block}, Printed{cfg.successors(source).size()});
    }
    if (weight_count == 0) return;
    require_non_null(weights, "weights");
    if (!graph->profile) {
      for (std::size_t i = 0; i < weight_count; ++i) cfg.set_weight(source, i, weights[i]);
      return;
    }
    const Applied applied = set_weights(cfg, *graph->profile, source,
                                        ArrayView<const uint64_t>{weights, weights + weight_count});
    if (applied.refused())
      throw_error(BLOCKFREQ_INVALID_ARGUMENT, "%s", applied.get_refusal_message());
  });
}

blockfreq_status blockfreq_get_weights(const blockfreq_graph* graph, uint64_t* weights,
                                       blockfreq_error* error) {
  return run_call(__func__, error, [&] {
    const Graph& cfg = require_non_null(graph, "graph").get_graph();
    if (cfg.edge_count() != 0) require_non_null(weights, "weights");
    for (const Graph::Block block : cfg.blocks()) {
      weights = std::copy(cfg.weights(block).begin(), cfg.weights(block).end(), weights);
    }
  });
}

blockfreq_status blockfreq_propagate(blockfreq_graph* graph, blockfreq_error* error) {
  return run_call(__func__, error, [&] {
    const Graph& cfg = require_non_null(graph, "graph").get_graph();
    try {
      if (graph->profile) {
        propagate_again(cfg, *graph->profile);
      } else {
        graph->profile = propagate(cfg, graph->options);
      }
    } catch (const detail::TrappedFailure&) {
      // The graph and the options have been validated, which leaves this one failure.
      throw_error(BLOCKFREQ_LIMIT_EXCEEDED,
                  "an irreducible region cannot be solved within `work_limit` (%llu operations)",
                  Printed{graph->options.work_limit});
    }
  });
}

blockfreq_status blockfreq_get_block_frequencies(const blockfreq_graph* graph, uint32_t first_block,
                                                 uint32_t block_count, double* frequencies,
                                                 blockfreq_error* error) {
  return run_call(__func__, error, [&] {
    const Graph& cfg = require_non_null(graph, "graph").get_graph();
    const Printed end_block = Printed{first_block} + block_count;
    if (end_block > cfg.block_count()) {
      throw_error(BLOCKFREQ_INVALID_ARGUMENT,
                  "`first_block` + `block_count` is %llu, but the graph has %llu blocks", end_block,
                  Printed{cfg.block_count()});
    }
    if (block_count != 0) require_non_null(frequencies, "frequencies");
    const Profile<Graph>& profile = graph->get_current_profile();
    for (std::uint32_t i = 0; i < block_count; ++i) {
      frequencies[i] = profile.frequency(cfg.block(first_block + i)).to_double();
    }
  });
}

blockfreq_status blockfreq_compute_layout(const blockfreq_graph* graph, const uint32_t* block_sizes,
                                          uint32_t* order, blockfreq_error* error) {
  return run_call(__func__, error, [&] {
    const Graph& cfg = require_non_null(graph, "graph").get_graph();
    require_non_null(order, "order");
    const auto get_size = [&](Graph::Block block) {
      return block_sizes != nullptr ? block_sizes[block.number()] : DefaultBlockSize()(block);
    };
    for (const auto block : compute_block_layout(cfg, graph->get_current_profile(), get_size)) {
      *order++ = block.number();
    }
  });
}
