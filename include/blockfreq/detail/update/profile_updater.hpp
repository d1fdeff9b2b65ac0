// Writes a plan into a profile.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "plan_data.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// One commit of a plan that has been validated. All allocations come first, so the profile and
/// the plan are unchanged if one throws.
template <class G>
class ProfileUpdater {
 public:
  ProfileUpdater(PlanData<G>& plan, ProfileState<G>& state, ArrayView<const BlockOf<G>> new_blocks)
      : plan_(plan), state_(state), new_blocks_(new_blocks) {}

  BLOCKFREQ_INLINE void run() {
    const bool has_solution = plan_.extras && plan_.extras->solution;
    reserve_memory();
    if (BLOCKFREQ_UNLIKELY(has_solution)) {
      ProfileStorage storage = remap_solution();
      erase_blocks();
      state_.storage() = std::move(storage);
    } else {
      erase_blocks();
      write_frequencies();
    }
    if (plan_.slot_count == 0 && !new_blocks_.empty())
      state_.set_epoch(Host<G>::epoch(new_blocks_[0]));
    update_tracker(has_solution);
    plan_.status.value = PlanStatus::committed;
  }

 private:
  using Change = typename PlanData<G>::Change;

  /// A key without a frequency is not observable, so the index is extended ahead of the rest.
  BLOCKFREQ_INLINE void reserve_memory() {
    ProfileStorage& storage = state_.storage();
    Index slot_bound = storage.slot_count();
    bool has_generations = false;
    for (const BlockOf<G> block : new_blocks_) {
      const Index slot = state_.index().insert(block);
      slot_bound = (std::max)(slot_bound, slot + 1);
      has_generations |= Host<G>::generation(block) != storage.get_generation(slot);
    }
    storage.reserve(slot_bound, has_generations,
                    plan_.is_approximate || plan_.has_amplified_errors);
    if (plan_.outcome.needs_propagating)
      state_.tracker().reserve_log(state_.allocator(), plan_.changes.size());
    if (!plan_.extras) return;
    const PlanExtras& extras = *plan_.extras;
    if (!extras.entries.empty()) storage.reserve_entries(extras.entries.size());
    const Index summary_count = extras.weight_summaries.size() + extras.inflow_summaries.size();
    if (summary_count != 0) get_wide_blocks().reserve_additional(summary_count);
  }

  BLOCKFREQ_INLINE Index get_slot(Index index) const {
    return index < plan_.new_count ? state_.index().find(new_blocks_[index])
                                   : plan_.changes[index].slot;
  }

  WideBlockCache& get_wide_blocks() { return state_.tracker().get_wide_blocks(state_.allocator()); }

  /// The solution of the plan, with the slots that the new blocks have got.
  BLOCKFREQ_NOINLINE ProfileStorage remap_solution() const {
    const ProfileStorage& solution = *plan_.extras->solution;
    const ProfileStorage& old = state_.storage();
    ProfileStorage storage(state_.allocator());
    storage.reserve(solution.slot_count(), false, false);
    Buffer<Index> slots(state_.allocator(), solution.slot_count(), no_index);
    for (Index slot = 0; slot < plan_.slot_count; ++slot) {
      if (!solution.contains(slot) || !old.contains(slot)) continue;
      slots[slot] = slot;
      storage.insert(slot, old.get_generation(slot), solution.get_frequency(slot));
    }
    for (Index index = 0; index < plan_.new_count; ++index) {
      const Change& change = plan_.changes[index];
      slots[change.slot] = get_slot(index);
      storage.insert(get_slot(index), Host<G>::generation(new_blocks_[index]), change.frequency);
    }
    storage.copy_side_tables(solution, slots);
    return storage;
  }

  /// It comes first, because a new block may take the slot of an erased one.
  BLOCKFREQ_INLINE void erase_blocks() noexcept {
    if (plan_.erased_count == 0) return;
    for (const Change& change : plan_.changes.span(plan_.reweighted_end, plan_.changes.size())) {
      if (!change.is_erased) continue;
      if (!state_.storage().contains(change.slot)) state_.tracker().confirm_erasure();
      state_.storage().erase(change.slot);
      state_.tracker().forget_slot(change.slot);
    }
  }

  BLOCKFREQ_INLINE void write_frequencies() {
    ProfileStorage& storage = state_.storage();
    for (Index index = 0; index < plan_.changes.size(); ++index) {
      const Change& change = plan_.changes[index];
      if (change.is_erased || !(change.is_modified || index < plan_.new_count)) continue;
      const Index slot = get_slot(index);
      if (index < plan_.new_count) {
        storage.insert(slot, Host<G>::generation(new_blocks_[index]), change.frequency);
      } else {
        storage.set_frequency(slot, change.frequency);
      }
      BlockFlags flags = storage.get_flags(slot);
      flags.is_approximate |= plan_.is_approximate && change.frequency != change.old_frequency;
      flags.error_amplification = change.error_amplification;
      storage.set_flags(slot, flags);
    }
    if (!plan_.extras) return;
    for (const FrequencyChange change : plan_.extras->solved_frequencies) {
      if (storage.contains(change.slot)) storage.set_frequency(change.slot, change.frequency);
    }
    if (!plan_.extras->entries.empty()) storage.clear_entries();
    for (const WeightedEntry entry : plan_.extras->entries) {
      storage.add_entry({entry.weight, get_slot(entry.slot)});
    }
  }

  BLOCKFREQ_INLINE void update_tracker(bool has_solution) {
    UpdateTracker<BlockOf<G>>& tracker = state_.tracker();
    tracker.advance_revision(plan_.fingerprint);
    // Only `apply_plan` knows that a Graph gets exactly this edit.
    if constexpr (GraphFingerprint<G>::is_available)
      tracker.set_graph_fingerprint(unknown_graph_fingerprint);
    for (const Change& change : plan_.changes.span(plan_.new_count, plan_.reweighted_end)) {
      tracker.forget_summaries(change.slot);
    }
    if (plan_.is_solved_locally) tracker.record_local_solve();
    if (plan_.outcome.needs_propagating) log_affected_blocks();
    if (!plan_.extras) return;
    if (has_solution) tracker.record_full_solve();
    for (const auto& [summary, slot] : plan_.extras->weight_summaries)
      get_wide_blocks().insert(slot).weights = summary;
    for (const auto& [summary, slot] : plan_.extras->inflow_summaries)
      get_wide_blocks().insert(slot).inflow = summary;
  }

  void log_affected_blocks() {
    UpdateTracker<BlockOf<G>>& tracker = state_.tracker();
    tracker.mark_stale(plan_.function, plan_.preserves_exits);
    if (plan_.is_refreshed) tracker.abandon_log();
    for (Index index = 0; index < plan_.changes.size(); ++index) {
      if (!plan_.changes[index].is_affected) continue;
      tracker.log_unbalanced_block({get_slot(index), plan_.get_block(index, new_blocks_)},
                                   state_.storage().slot_count());
    }
  }

  static constexpr std::uint64_t unknown_graph_fingerprint = 1;

  PlanData<G>& plan_;
  ProfileState<G>& state_;
  ArrayView<const BlockOf<G>> new_blocks_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
