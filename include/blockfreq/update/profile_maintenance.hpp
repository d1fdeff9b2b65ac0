// Changes to a profile that need no plan: forgetting a block, and propagating again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "../detail/update/edited_graph.hpp"
#include "../propagate.hpp"
#include "list.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

namespace detail::fault {
[[noreturn]] inline void entry_is_gone(const char* function, std::size_t remaining_count,
                                       std::size_t entry_count) {
  fail_for({function, "graph"},
           "an entry that the profile was propagated from is no longer in the graph: %llu of %llu "
           "remain",
           Printed{remaining_count}, Printed{entry_count});
}
}  // namespace detail::fault

namespace detail {

/// Solves from the logged blocks of a profile that has followed every edit of `graph`. Returns
/// false, with the profile unchanged, if a full propagation is needed.
template <class G>
bool repair_locally(const char* function, const G& graph, ProfileState<G>& state,
                    Workspace* workspace) {
  UpdateTracker<BlockOf<G>>& tracker = state.tracker();
  if (!tracker.is_log_complete()) return false;
  if (tracker.is_stale()) {
    if (state.storage().slot_count() == 0) return false;
    GraphOverlay<G> overlay(graph, state, function);
    Buffer<FrequencyChange> changes(overlay.allocator());
    if (!EditedGraph<G>(overlay).solve_locally(workspace, tracker.get_unbalanced_blocks(),
                                               tracker.is_flow_conserved(), changes)) {
      return false;
    }
    for (const FrequencyChange change : changes) {
      state.storage().set_frequency(change.slot, change.frequency);
      state.storage().set_flags(change.slot, {});
    }
    tracker.record_local_solve();
  }
  tracker.set_deferred(false);
  tracker.advance_revision(0);
  return true;
}

template <class G>
void repair_fully(const char* function, const G& graph, Profile<G>& profile, Workspace* workspace) {
  const ProfileState<G>& old = ProfileState<G>::of(profile);
  Profile<G> fresh = propagate_like(function, graph, old, workspace);
  const Index entry_count = old.storage().get_entries().size();
  const Index remaining_count = ProfileState<G>::of(fresh).storage().get_entries().size();
  if (remaining_count != entry_count) fault::entry_is_gone(function, remaining_count, entry_count);
  ProfileState<G>::of(fresh).tracker().advance_revision(old.tracker().revision() + 1);
  profile = std::move(fresh);
}

}  // namespace detail

/// Makes the profile forget a block, if it knows it. Call it before the block is destroyed, so that
/// another block with its address or number is unknown. A plan does this for the blocks it erases.
// The block's type is deduced so that this is a better match than `llvm::erase(container, value)`.
template <class G, class Block = BlockOf<G>>
void erase(Profile<G>& profile, Block block) {
  auto& state = detail::ProfileState<G>::of(profile);
  const detail::Index slot = state.find(block);
  if (slot == detail::no_index) return;
  state.storage().erase(slot);
  state.tracker().forget_slot(slot);
  state.tracker().add_unplanned_erasure();
}

/// Whether the profile is stale: a rule has reported `needs_propagating` since it was last
/// propagated. Its frequency queries are failures until then.
template <class G>
[[nodiscard]] bool needs_propagating(const Profile<G>& profile) {
  return detail::ProfileState<G>::of(profile).is_stale();
}

/// Until the next `propagate_again` or `propagate_incrementally`, a rule that clamps or loses
/// precision leaves the profile stale instead of solving. A pass with many such edits pays once.
template <class G>
void defer_propagation(Profile<G>& profile) {
  detail::ProfileState<G>::of(profile).tracker().set_deferred(true);
}

/// Brings the profile up to date with `graph`, with the same options and entries, however the graph
/// was edited. On a `Graph` or an `Estimate` that only rules have edited, it solves just the
/// affected blocks; on other hosts it propagates the whole graph. The profile is unchanged if the
/// allocator throws.
template <class G>
void propagate_again(const G& graph, Profile<G>& profile, Workspace* workspace = nullptr) {
  if constexpr (detail::GraphFingerprint<G>::is_available) {
    auto& state = detail::ProfileState<G>::of(profile);
    if (state.tracker().graph_fingerprint() == detail::get_graph_fingerprint(graph) &&
        detail::repair_locally("propagate_again", graph, state, workspace)) {
      return;
    }
  }
  detail::repair_fully("propagate_again", graph, profile, workspace);
}

/// `propagate_again` for a caller who guarantees that each edit of `graph` since the last
/// propagation was committed through a plan. With the trait `predecessors`, it solves just the
/// affected blocks on any host.
template <class G>
void propagate_incrementally(const G& graph, Profile<G>& profile, Workspace* workspace = nullptr) {
  auto& state = detail::ProfileState<G>::of(profile);
  if (state.tracker().graph_fingerprint() != detail::get_graph_fingerprint(graph) ||
      !detail::repair_locally("propagate_incrementally", graph, state, workspace)) {
    detail::repair_fully("propagate_incrementally", graph, profile, workspace);
  }
}

BLOCKFREQ_END_NAMESPACE
