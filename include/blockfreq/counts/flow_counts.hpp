// The result of reconstruction and of inference, and its conversions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "../detail/counts/count_storage.hpp"
#include "../detail/counts/graph_snapshot.hpp"
#include "count_origin.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// An integer count for every block and edge of a `G`. Flow is conserved exactly: a block's count
/// is the sum of its incoming edges, plus the entry count for the entry. If the block has
/// successors, its count plus its reentries is also the sum of its outgoing edges and early exits.
/// The entry reaches every block that has a count along edges that have counts.
///
/// It does not refer to the graph. Asking about a block or edge that the graph did not have is a
/// failure.
template <class G>
class FlowCounts {
 public:
  /// The host's type for a block.
  using Block = BlockOf<G>;

  /// How often the function was called.
  [[nodiscard]] Count get_entry_count() const { return Count(state_.storage.entry_count); }

  /// How often `block` was entered.
  [[nodiscard]] Count get_block_count(Block block) const {
    return Count(get_counts("FlowCounts::get_block_count", block).count);
  }

  /// How often `source` went on to its successor at `successor_index`.
  [[nodiscard]] Count get_edge_count(Block source, std::size_t successor_index) const {
    return Count(state_.storage.edges[state_.snapshot.get_edge("FlowCounts::get_edge_count", source,
                                                               successor_index)]);
  }

  /// How many more times `block` was entered than it reached a successor, because a call did not
  /// return or an endless loop was stopped. It is 0 for a block without successors.
  [[nodiscard]] Count get_early_exit_count(Block block) const {
    return Count(get_counts("FlowCounts::get_early_exit_count", block).early_exit_count);
  }

  /// How many more times `block` reached a successor than it was entered, because a call returned
  /// twice.
  [[nodiscard]] Count get_reentry_count(Block block) const {
    return Count(get_counts("FlowCounts::get_reentry_count", block).reentry_count);
  }

  /// The branch weight of an edge, which for measured counts is its count. An inferred count of 0
  /// does not prove that an edge is never taken, so it gets the weight 1 beside weights that are
  /// scaled up to at least 2^30. A branch whose inferred counts are all 0 keeps its estimate.
  [[nodiscard]] Weight get_edge_weight(Block source, std::size_t successor_index) const {
    const detail::Index edge =
        state_.snapshot.get_edge("FlowCounts::get_edge_weight", source, successor_index);
    return Weight(state_.snapshot.graph().get_edge(edge).weight);
  }

  /// Whether `block` is known not to have run: it is unreachable, or counters measured 0. A count
  /// of 0 that was inferred does not qualify.
  [[nodiscard]] bool is_never_executed(Block block) const {
    return state_.storage.is_never_executed(
        state_.snapshot.get_slot({"FlowCounts::is_never_executed", "block"}, block));
  }

  /// How the counts were obtained.
  [[nodiscard]] CountOrigin get_origin() const { return state_.storage.origin; }

  /// Whether every count is exact, which is `CountOrigin::measured`.
  [[nodiscard]] bool is_measured() const { return get_origin() == CountOrigin::measured; }

  /// Whether the true counts may be higher, because a counter had saturated or because all counts
  /// were scaled down to fit in 64 bits.
  [[nodiscard]] bool is_saturated() const { return state_.storage.is_saturated; }

  /// The `compute_cfg_hash` of the graph, to store with the counts.
  [[nodiscard]] std::uint64_t get_cfg_hash() const { return state_.storage.cfg_hash; }

  /// A profile whose `count(block, get_entry_count())` is `get_block_count(block)` for every count
  /// below 2^46, and is within the precision of a frequency above that. If the entry count is 0,
  /// the frequencies are those of the weights. Call `store_counts` before asking it about edges.
  /// A count of 0 gives the frequency 0 even if it was inferred, unlike the weights.
  [[nodiscard]] Profile<G> to_profile(const Options& options = {}) const {
    return detail::run_with_scratch(
        "FlowCounts::to_profile", options, [&](detail::Scratch& scratch) {
          Profile<G> profile = detail::ProfileState<G>::make_empty_profile(options);
          auto& state = detail::ProfileState<G>::of(profile);
          state.storage() =
              state_.storage.compute_frequencies(scratch, state_.snapshot.graph(), options);
          state_.snapshot.register_blocks(state);
          return profile;
        });
  }

 private:
  friend struct detail::CountsAccess;

  struct State {
    detail::GraphSnapshot<G> snapshot;
    detail::CountStorage storage;
  };

  FlowCounts(detail::GraphSnapshot<G>&& snapshot, detail::CountStorage&& storage)
      : state_{std::move(snapshot), std::move(storage)} {
    state_.storage.write_weights(state_.snapshot.graph());
  }

  const auto& get_counts(const char* function, Block block) const {
    return state_.storage.blocks[state_.snapshot.get_slot({function, "block"}, block)];
  }

  State state_;
};

/// Stores the `get_edge_weight` values of every branch in `graph` through the trait
/// `store_weights`, as exactly as the host can. The entry count is the caller's to store.
/// It is a failure, and nothing is stored, if the CFG has changed since `counts` were computed.
template <class G>
void store_counts(G& graph, const FlowCounts<G>& counts, const Options& options = {}) {
  using detail::Index;
  static_assert(detail::Host<G>::has_store_weights, "store_counts needs the trait `store_weights`");
  detail::Scratch scratch(options.allocator, options.workspace);
  const detail::GraphSnapshot<G> current(scratch, graph, "store_counts");
  const detail::GraphSnapshot<G>& snapshot = detail::CountsAccess::get_state(counts).snapshot;
  snapshot.require_same_cfg(scratch, {"store_counts", "counts"}, current.graph());

  detail::Buffer<std::uint64_t> weights(options.allocator);
  for (Index slot = 0; slot < snapshot.graph().slot_count(); ++slot) {
    const auto edges = snapshot.graph().get_edges(slot);
    if (edges.size() < 2) continue;
    weights.reset(edges.size());
    for (Index i = 0; i < edges.size(); ++i) weights[i] = edges[i].weight;
    GraphTraits<G>::store_weights(graph, current.get_block(slot), std::as_const(weights).span());
  }
}

BLOCKFREQ_END_NAMESPACE
