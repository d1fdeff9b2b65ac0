// The contents of a Plan.
#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

#include "../../update/outcome.hpp"
#include "../profile/profile_state.hpp"
#include "../propagate/local_solver.hpp"
#include "../support/inline_buffer.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

enum class PlanStatus : std::uint8_t { ready, committed, moved_from };

/// A PlanStatus that a move sets to `moved_from`.
struct TrackedPlanStatus {
  TrackedPlanStatus() = default;
  TrackedPlanStatus(const TrackedPlanStatus&) = default;
  TrackedPlanStatus(TrackedPlanStatus&& other) noexcept
      : value(std::exchange(other.value, PlanStatus::moved_from)) {}
  TrackedPlanStatus& operator=(const TrackedPlanStatus&) = default;
  TrackedPlanStatus& operator=(TrackedPlanStatus&& other) noexcept {
    value = std::exchange(other.value, PlanStatus::moved_from);
    return *this;
  }
  ~TrackedPlanStatus() = default;

  PlanStatus value = PlanStatus::ready;
};

/// One block that a rule has read or made.
template <class Block>
struct BlockChange {
  /// For a new block, its original if `has_block`.
  Block block;
  BlockFrequency old_frequency;
  BlockFrequency frequency;
  /// For a new block, its slot in `PlanExtras::solution`.
  Index slot;
  /// A range of `PlanData::targets` or, if `is_sparse`, of `PlanExtras::retargets`.
  Index first_edge;
  Index end_edge;
  std::uint16_t error_amplification;
  /// See OverlayNode.
  bool has_block : 1;
  bool is_rewired : 1;
  bool is_reweighted : 1;
  bool is_sparse : 1;
  bool is_erased : 1;
  bool is_affected : 1;
  bool is_guessed : 1;
  /// An existing block gets `frequency` and `error_amplification` only if this is set.
  bool is_modified : 1;
  /// Only the plan has its new weights, and the host has not asked for them yet.
  mutable bool has_unread_weights;
};

/// A new target for one edge of a wide block.
struct EdgeRetarget {
  Index position;
  /// An index into `PlanData::changes`.
  Index target;
};

/// What an Estimate stores for an edge.
struct EstimatedEdge {
  std::uint64_t weight;
  bool is_exceptional;
};

template <class Summary>
struct SlotSummary {
  Summary summary;
  Index slot;
};

/// The parts that most plans do not have.
struct PlanExtras {
  explicit PlanExtras(Allocator allocator)
      : refusal_message(allocator),
        reweighted_keys(allocator),
        retargets(allocator),
        entries(allocator),
        estimated_edges(allocator),
        solved_frequencies(allocator),
        weight_summaries(allocator),
        inflow_summaries(allocator) {}

  /// Terminated by a null character.
  Buffer<char> refusal_message;
  /// The `get_block_key` of each reweighted block, in order, if there are too many to search.
  KeyIndex<std::uint64_t> reweighted_keys;
  Buffer<EdgeRetarget> retargets;
  /// The entries that `propagate_from` was given, if some move. `slot` is an index into `changes`.
  Buffer<WeightedEntry> entries;
  /// For an Estimate, what it gets in place of `PlanData::weights`.
  Buffer<EstimatedEdge> estimated_edges;
  /// The results of a local solve for the blocks that are not among the changes.
  Buffer<FrequencyChange> solved_frequencies;
  /// The result of a full solve, which replaces the profile's storage.
  std::optional<ProfileStorage> solution;
  Buffer<SlotSummary<WeightSummary>> weight_summaries;
  Buffer<SlotSummary<InflowSummary>> inflow_summaries;
};

/// All that a commit needs, already rounded and solved. A small plan allocates nothing.
template <class G>
struct PlanData {
  using Change = BlockChange<BlockOf<G>>;
  using StoredWeight = std::conditional_t<Host<G>::weight_bits <= 32, std::uint32_t, std::uint64_t>;

  PlanData(Allocator allocator, const char* rule_name)
      : changes(allocator), targets(allocator), weights(allocator), function(rule_name) {}

  Allocator allocator() const { return changes.source(); }

  /// Records the state that the plan is made from.
  BLOCKFREQ_INLINE void set_origin(const G& host_graph, const ProfileState<G>& state) {
    graph = &host_graph;
    graph_fingerprint = get_graph_fingerprint(host_graph);
    profile_revision = state.tracker().revision();
    slot_count = state.storage().slot_count();
  }

  PlanExtras& get_extras() {
    if (!extras) extras.emplace(allocator());
    return *extras;
  }

  ArrayView<const StoredWeight> get_weights(const Change& change) const {
    return weights.span(change.first_edge, change.end_edge);
  }

  ArrayView<const EdgeRetarget> get_retargets(const Change& change) const {
    return extras->retargets.span(change.first_edge, change.end_edge);
  }

  /// The block of the change at `index`, once the host has made `new_blocks`.
  BlockOf<G> get_block(Index index, ArrayView<const BlockOf<G>> new_blocks) const {
    return index < new_count ? new_blocks[index] : changes[index].block;
  }

  /// First the new blocks, then the reweighted ones, then the rest.
  InlineBuffer<Change, 8> changes;
  /// For each edge of a rewired block, an index into `changes`, and the weight for the host.
  InlineBuffer<Index, 16> targets;
  InlineBuffer<StoredWeight, 16> weights;
  std::optional<PlanExtras> extras;
  Outcome outcome;
  const char* function;
  /// Read only to list the other edges of a sparse change.
  const G* graph = nullptr;
  /// The state that the plan was made from.
  std::uint64_t profile_revision = 0;
  std::uint64_t graph_fingerprint = 0;
  Index slot_count = 0;
  /// A hash of the edit.
  std::uint64_t fingerprint = 0;
  Index new_count = 0;
  Index reweighted_end = 0;
  /// The change that becomes the graph's entry, or `no_index`.
  Index new_entry = no_index;
  TrackedPlanStatus status;
  Index erased_count = 0;
  /// Some change has a nonzero `error_amplification`.
  bool has_amplified_errors = false;
  /// Some block that the rule read is marked approximate.
  bool is_approximate = false;
  bool is_solved_locally = false;
  bool preserves_exits = true;
  /// The old frequencies of the rule were not those of the profile: see `refresh_frequencies`.
  bool is_refreshed = false;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
