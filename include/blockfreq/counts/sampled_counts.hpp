// Samples of a function, and the inference of its counts from them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "../detail/counts/sample_inference.hpp"
#include "flow_counts.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// The number of samples that hit each block and edge of a `G`. A block or edge that was not set is
/// unknown, which is not the same as 0. It does not refer to the graph. A negative number, or a
/// block or edge that the graph did not have, is a failure.
template <class G>
class SampledCounts {
 public:
  /// The host's type for a block.
  using Block = BlockOf<G>;

  /// Every block and edge starts as unknown. One sample stands for `sampling_period` executions,
  /// which must be at least 1.
  explicit SampledCounts(const G& graph, IntegerArgument sampling_period = 1,
                         Allocator allocator = {})
      : SampledCounts(read_graph(graph, allocator),
                      sampling_period.get_unsigned("SampledCounts", "sampling_period"), allocator) {
  }

  /// Sets the samples of `block`, replacing an earlier value.
  void set_block_samples(Block block, IntegerArgument sample_count) {
    constexpr const char* function = "SampledCounts::set_block_samples";
    state_.samples.blocks[state_.snapshot.get_slot({function, "block"}, block)] =
        sample_count.get_unsigned(function, "sample_count");
  }

  /// Sets the samples of the edge from `source` to its successor at `successor_index`.
  void set_edge_samples(Block source, std::size_t successor_index, IntegerArgument sample_count) {
    constexpr const char* function = "SampledCounts::set_edge_samples";
    state_.samples.edges[state_.snapshot.get_edge(function, source, successor_index)] =
        sample_count.get_unsigned(function, "sample_count");
  }

  /// Empty if the block is unknown.
  [[nodiscard]] std::optional<std::uint64_t> get_block_samples(Block block) const {
    return state_.samples
        .blocks[state_.snapshot.get_slot({"SampledCounts::get_block_samples", "block"}, block)];
  }

  /// Empty if the edge is unknown.
  [[nodiscard]] std::optional<std::uint64_t> get_edge_samples(Block source,
                                                              std::size_t successor_index) const {
    return state_.samples.edges[state_.snapshot.get_edge("SampledCounts::get_edge_samples", source,
                                                         successor_index)];
  }

  /// The number of executions per sample.
  [[nodiscard]] std::uint64_t get_sampling_period() const { return state_.samples.period; }

 private:
  friend struct detail::CountsAccess;

  struct State {
    detail::SampleStorage samples;
    detail::GraphSnapshot<G> snapshot;
  };

  static detail::GraphSnapshot<G> read_graph(const G& graph, Allocator allocator) {
    detail::Scratch scratch(allocator, nullptr);
    return {scratch, graph, "SampledCounts"};
  }

  SampledCounts(detail::GraphSnapshot<G>&& snapshot, std::uint64_t period, Allocator allocator)
      : state_{{allocator, snapshot.graph(), period}, std::move(snapshot)} {}

  State state_;
};

/// The most likely counts of `graph` under Poisson sampling noise, with outliers discounted.
/// Samples that a flow can match exactly are kept, multiplied by the sampling period. What they
/// leave open follows the graph's weights, or `estimate` where it has none. It is a failure if the
/// CFG has changed since `samples` was constructed.
template <class G>
[[nodiscard]] FlowCounts<G> infer_counts(const G& graph, const SampledCounts<G>& samples,
                                         const Options& options = {}) {
  constexpr const char* function = "infer_counts";
  return detail::run_with_scratch(function, options, [&](detail::Scratch& scratch) {
    const auto& state = detail::CountsAccess::get_state(samples);
    detail::GraphSnapshot<G> snapshot(scratch, graph, function);
    state.snapshot.require_same_cfg(scratch, {function, "samples"}, snapshot.graph());
    const detail::CanonicalOrder order(scratch, snapshot.graph());
    detail::CountStorage storage(options.allocator, snapshot.graph(), order, CountOrigin::sampled);
    if (order.size() != 0) {
      const auto guesses = snapshot.estimate_missing_weights(scratch, graph);
      const detail::LoopOrder loops(scratch, snapshot.graph());
      detail::SampleInference inference(scratch, snapshot.graph(), order, loops, guesses.span(),
                                        options);
      inference.collect_observations(state.samples, state.snapshot.graph());
      // Exact counts can show calls that did not return. Sampling noise would be mistaken for them.
      if (state.samples.period != 1 || !detail::traits::has_may_not_return<G> ||
          !inference.try_match_exactly(snapshot.read_marks(graph, order, loops), storage)) {
        inference.infer_without_early_exits(storage);
      }
    }
    return detail::CountsAccess::create<FlowCounts<G>>(std::move(snapshot), std::move(storage));
  });
}

BLOCKFREQ_END_NAMESPACE
