// Keeps a profile when the host gives its blocks new numbers.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "../detail/update/graph_access.hpp"
#include "../detail/update/plan_validation.hpp"
#include "../graph.hpp"
#include "list.hpp"
#include "plan.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// Carries a profile over to new block numbers. Make it just before the host renumbers its blocks,
/// and commit it just after. A commit changes nothing if the allocator throws, and is a failure if
/// the profile is not in the state that the renumbering was made from.
template <class G>
class [[nodiscard]] Renumbering {
  using Index = detail::Index;
  using State = detail::ProfileState<G>;

 public:
  /// Records which frequency each block of `graph` has.
  Renumbering(const G& graph, const Profile<G>& profile)
      : blocks_(State::of(profile).allocator()),
        slots_(blocks_.source()),
        revision_(State::of(profile).tracker().revision()) {
    detail::Host<G>::for_each_block(graph, [&](BlockOf<G> block) {
      blocks_.push_back(block);
      slots_.push_back(State::of(profile).find(block));
    });
  }

  /// For blocks that are pointers, which a renumbering does not change.
  void commit(Profile<G>& profile) const {
    static_assert(std::is_pointer_v<BlockOf<G>>, "pass the blocks' new names to commit");
    commit(profile, blocks_);
  }

  /// `renamed` has each block's new name, in the order that the trait `blocks` had before. The
  /// profile forgets the blocks that were gone by then.
  void commit(Profile<G>& profile, BlockList<G> renamed) const {
    constexpr detail::Parameter parameter{"Renumbering::commit", "renamed"};
    if (status_.value == detail::PlanStatus::moved_from)
      detail::fault::plan_was_moved(parameter.function);
    State& state = State::of(profile);
    if (state.tracker().revision() != revision_)
      detail::fault::plan_is_stale({parameter.function, "profile"}, "the renumbering");
    const auto blocks = detail::to_buffer(renamed, slots_.source());
    if (blocks.size() != slots_.size())
      detail::fault::wrong_number_of_blocks(parameter, blocks.size(), slots_.size());

    State next(state.options());
    if (!blocks.empty() && !detail::Host<G>::is_null(blocks[0]))
      next.set_epoch(detail::Host<G>::epoch(blocks[0]));
    detail::require_distinct_blocks<G>(parameter, blocks, next.epoch(), slots_.source());
    const detail::ProfileStorage& old = state.storage();
    detail::Buffer<Index> new_slots(slots_.source(), old.slot_count(), detail::no_index);
    for (Index i = 0; i < blocks.size(); ++i) {
      const Index slot = slots_[i];
      if (old.contains(slot)) new_slots[slot] = next.insert(blocks[i], old.get_frequency(slot));
    }
    next.storage().copy_side_tables(old, new_slots);

    state.storage() = std::move(next.storage());
    state.index() = std::move(next.index());
    state.set_epoch(next.epoch());
    state.tracker().forget_all_slots();
    state.tracker().advance_revision(detail::get_address_bits(state.storage().get_address()));
  }

 private:
  detail::Buffer<BlockOf<G>> blocks_;
  detail::Buffer<Index> slots_;
  std::uint64_t revision_;
  detail::TrackedPlanStatus status_;
};

/// Renumbers a `Graph` and its profile. All blocks get new handles. Both are unchanged if the
/// allocator throws. It is a failure if `profile` belongs to another graph.
template <class G>
std::enable_if_t<std::is_same_v<G, Graph>> renumber(G& graph, Profile<G>& profile) {
  auto& state = detail::ProfileState<G>::of(profile);
  if (graph.block_count() != 0 && state.storage().slot_count() != 0 &&
      detail::Host<G>::epoch(graph.entry()) != state.epoch()) {
    detail::fault::blocks_renumbered<detail::Host<G>>({"renumber", "profile"}, graph.entry());
  }
  const bool follows_graph =
      state.tracker().graph_fingerprint() == detail::get_graph_fingerprint(graph);
  Graph renumbered = detail::GraphAccess::make_renumbered_copy(graph);
  Renumbering<G>(graph, profile).commit(profile, renumbered.blocks());
  graph = std::move(renumbered);
  if (follows_graph) state.tracker().set_graph_fingerprint(detail::get_graph_fingerprint(graph));
}

BLOCKFREQ_END_NAMESPACE
