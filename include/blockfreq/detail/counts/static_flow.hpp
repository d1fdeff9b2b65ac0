// What the graph's weights predict for each arc of a flow network.
#pragma once

#include <cstdint>

#include "../propagate/make_profile.hpp"
#include "flow_network.hpp"
#include "log_number.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The frequencies that the weights of `graph` give. The caller needs no proof of their precision,
/// so a region past the work budget is only iterated.
inline ProfileStorage propagate_index_graph(Scratch& scratch, const IndexGraph& graph,
                                            Options options, bool zero_is_rare) {
  options.zero_is_rare = zero_is_rare;
  options.work_limit = 0;
  options.allow_unbounded_error = true;
  ProfileStorage storage(options.allocator);
  if (graph.block_count() != 0) propagate_slots(scratch, graph, graph.entry(), options, storage);
  return storage;
}

/// Positive frequencies for all blocks and edges of a network, from the weights of its graph.
class StaticFlow {
 public:
  StaticFlow(Scratch& scratch, const IndexGraph& graph, const CanonicalOrder& order,
             const FlowNetwork& network, const Options& options)
      : network_(network), values_(scratch, network.entry_arc()) {
    const ProfileStorage storage = propagate_index_graph(scratch, graph, options, true);
    for (Index block = 0; block < network.block_count(); ++block) {
      const Index slot = order.get_slot(block);
      values_[block] = LogNumber::from_wide(storage.get_flow(slot));
      const auto edges = graph.get_edges(slot);
      const auto probabilities =
          values_.span(network.get_first_edge_arc(block), network.get_end_edge_arc(block));
      if (edges.size() == 1) {
        probabilities[0] = LogNumber::one();
        continue;
      }
      // If all weights are zero they are all equally rare, which is an even split.
      WideFloat total = WideFloat::zero();
      for (Index i = 0; i < edges.size(); ++i) {
        const WideFloat weight =
            ZeroWeightRule(false, true).get_effective_weight(WideFloat::of(edges[i].weight));
        probabilities[i] = LogNumber::from_wide(weight);
        total += weight;
      }
      const LogNumber log_total = LogNumber::from_wide(total);
      for (LogNumber& probability : probabilities) probability = probability / log_total;
    }
  }

  LogNumber get_probability(Index edge_arc) const { return values_[edge_arc]; }

  /// For a block arc, an edge arc or the entry arc.
  LogNumber get_frequency(Index arc) const {
    if (arc == network_.entry_arc()) return LogNumber::one();
    return network_.is_edge_arc(arc) ? values_[arc] * values_[network_.get_source_block(arc)]
                                     : values_[arc];
  }

 private:
  const FlowNetwork& network_;
  /// The frequency of each block arc, and the probability of each edge arc.
  Temporary<LogNumber> values_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
