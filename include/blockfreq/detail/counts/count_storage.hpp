// The data of a FlowCounts, by slot, and its conversion to weights and frequencies.
#pragma once

#include <algorithm>
#include <cstdint>

#include "../../counts/count_origin.hpp"
#include "static_flow.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Counts for the slots and edges of an IndexGraph.
struct CountStorage {
  struct BlockCounts {
    std::uint64_t count = 0;
    /// At most one of these two is positive.
    std::uint64_t early_exit_count = 0;
    std::uint64_t reentry_count = 0;
    bool is_reachable = false;
  };

  /// All counts start at 0.
  CountStorage(Allocator allocator, const IndexGraph& graph, const CanonicalOrder& order,
               CountOrigin count_origin)
      : blocks(allocator, graph.slot_count(), BlockCounts{}),
        edges(allocator, graph.edge_count(), 0),
        cfg_hash(order.get_hash()),
        origin(count_origin) {}

  void set_flows(const IndexGraph& graph, const CanonicalOrder& order, const FlowNetwork& network,
                 const Temporary<std::uint64_t>& flows) {
    entry_count = flows[network.entry_arc()];
    for (Index block = 0; block < network.block_count(); ++block) {
      const Index slot = order.get_slot(block);
      blocks[slot] = {flows[block], 0, 0, true};
      std::copy_n(flows.begin() + network.get_first_edge_arc(block),
                  network.get_successor_count(block), edges.begin() + graph.get_first_edge(slot));
    }
    for (Index arc = network.entry_arc() + 1; arc < network.arc_count(); ++arc) {
      if (network.is_reentry_arc(arc)) {
        BlockCounts& counts = blocks[order.get_slot(network.get_target_block(arc))];
        const std::uint64_t common = (std::min)(counts.early_exit_count, flows[arc]);
        counts.early_exit_count -= common;
        counts.reentry_count = flows[arc] - common;
      } else if (network.get_successor_count(network.get_source_block(arc)) != 0) {
        blocks[order.get_slot(network.get_source_block(arc))].early_exit_count = flows[arc];
      }
    }
  }

  bool is_never_executed(Index slot) const {
    const bool is_exact = origin == CountOrigin::measured || origin == CountOrigin::measured_blocks;
    return is_exact ? blocks[slot].count == 0 : !blocks[slot].is_reachable;
  }

  /// Replaces the weights of `graph`, which are estimates unless the counts are measured, by those
  /// that FlowCounts::get_edge_weight documents.
  void write_weights(IndexGraph& graph) const {
    for (Index slot = 0; slot < graph.slot_count(); ++slot) {
      const Index first = graph.get_first_edge(slot);
      const auto counts = edges.span(first, graph.get_end_edge(slot));
      if (counts.empty()) continue;
      const bool is_exact = origin == CountOrigin::measured || is_never_executed(slot);
      const auto is_uncertain_zero = [&](Index i) {
        return counts[i] == 0 && !is_exact && !is_never_executed(graph.get_target(first + i));
      };
      const std::uint64_t max_count = *std::max_element(counts.begin(), counts.end());
      if (max_count == 0 && !is_exact) continue;
      int shift = 0;
      for (Index i = 0; i < counts.size(); ++i) {
        if (is_uncertain_zero(i)) shift = (std::max)(leading_zeros(max_count) - 33, 0);
      }
      for (Index i = 0; i < counts.size(); ++i)
        graph.set_weight(first + i, is_uncertain_zero(i) ? 1 : counts[i] << shift);
    }
  }

  /// Frequencies that give these counts. Where the weights of `write_weights` alone give them,
  /// their frequencies are used, so that the profile agrees with the graph under `verify`.
  ProfileStorage compute_frequencies(Scratch& scratch, const IndexGraph& graph,
                                     const Options& options) const {
    ProfileStorage propagated =
        propagate_index_graph(scratch, graph, options, options.zero_is_rare);
    bool has_equal_counts = true;
    propagated.for_each_frequency([&](Index slot, BlockFrequency frequency) {
      has_equal_counts &= frequency * Count(entry_count) == Count(blocks[slot].count) &&
                          frequency.is_zero() == (blocks[slot].count == 0);
    });
    if (entry_count == 0 || (has_equal_counts && propagated.get_error_bound() == Ratio() &&
                             propagated.endless_region_count() == 0)) {
      return propagated;
    }

    ProfileStorage storage(options.allocator);
    storage.allocate_slots(graph.slot_count(), graph.block_count());
    const WideFloat entries = WideFloat::of(entry_count);
    propagated.for_each_frequency([&](Index slot, BlockFrequency /*frequency*/) {
      const WideFloat frequency = WideFloat::of(blocks[slot].count) / entries;
      storage.set_frequency(slot, NumberAccess::round<BlockFrequency>(frequency));
    });
    return storage;
  }

  Buffer<BlockCounts> blocks;
  Buffer<std::uint64_t> edges;
  std::uint64_t entry_count = 0;
  std::uint64_t cfg_hash;
  CountOrigin origin;
  bool is_saturated = false;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
