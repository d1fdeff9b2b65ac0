// Connects the samples of an IndexGraph to FlowInference.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "count_storage.hpp"
#include "infer_flow.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The data of a SampledCounts, by slot and by edge index.
struct SampleStorage {
  SampleStorage(Allocator allocator, const IndexGraph& graph, std::uint64_t sampling_period)
      : blocks(allocator, graph.slot_count(), std::nullopt),
        edges(allocator, graph.edge_count(), std::nullopt),
        period(sampling_period) {
    if (period == 0)
      fail_for({"SampledCounts", "sampling_period"}, "%s", "it is 0, expected at least 1");
  }

  Buffer<std::optional<std::uint64_t>> blocks;
  Buffer<std::optional<std::uint64_t>> edges;
  std::uint64_t period;
};

/// Infers the counts of a graph that has a block, and weights for every branch.
class SampleInference {
 public:
  SampleInference(Scratch& scratch, const IndexGraph& graph, const CanonicalOrder& order,
                  const LoopOrder& loops, ArrayView<const EdgeGuess> guesses,
                  const Options& options)
      : scratch_(scratch),
        graph_(graph),
        order_(order),
        loops_(loops),
        guesses_(guesses),
        options_(options),
        observations_(scratch) {}

  /// `samples` uses the edge indices of `sampled_graph`. Unreachable blocks are left out.
  void collect_observations(const SampleStorage& samples, const IndexGraph& sampled_graph) {
    period_ = samples.period;
    observations_.reserve(order_.size());
    Index edge_arc = order_.size();
    for (Index block = 0; block < order_.size(); ++block) {
      const Index slot = order_.get_slot(block);
      if (const auto& value = samples.blocks[slot]) observations_.push_back({*value, block});
      for (const auto& value : samples.edges.span(sampled_graph.get_first_edge(slot),
                                                  sampled_graph.get_end_edge(slot))) {
        if (value) observations_.push_back({*value, edge_arc});
        ++edge_arc;
      }
    }
  }

  /// Fills `storage` and returns true if the samples are consistent under `marks`.
  bool try_match_exactly(const Buffer<BlockMarks>& marks, CountStorage& storage) const {
    return infer_counts(marks.begin(), true, storage);
  }

  /// Fills `storage` with counts that exit early only from endless loops.
  void infer_without_early_exits(CountStorage& storage) const {
    Temporary<BlockMarks> marks(scratch_, order_.size(), BlockMarks{});
    mark_endless_loops(graph_, order_, loops_, marks.span());
    infer_counts(marks.begin(), false, storage);
  }

 private:
  bool infer_counts(const BlockMarks* marks, bool requires_consistency,
                    CountStorage& storage) const {
    const FlowNetwork network(scratch_, graph_, order_, marks);
    const std::optional<NetworkFlow> flow =
        infer_flow_from_samples(scratch_, {graph_, order_, loops_, network, guesses_},
                                observations_.span(), period_, requires_consistency, options_);
    if (!flow) return false;
    storage.set_flows(graph_, order_, network, flow->flows);
    storage.is_saturated = flow->is_saturated;
    return true;
  }

  Scratch& scratch_;
  const IndexGraph& graph_;
  const CanonicalOrder& order_;
  const LoopOrder& loops_;
  ArrayView<const EdgeGuess> guesses_;
  const Options& options_;
  Temporary<Observation> observations_;
  std::uint64_t period_ = 1;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
