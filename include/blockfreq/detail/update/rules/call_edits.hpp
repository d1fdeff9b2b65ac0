// Copies blocks from one function to another, for inlining and outlining.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../../../graph.hpp"
#include "../../../update/region.hpp"
#include "loop_iteration.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The copy of a callee in the draft of its caller. Call `copy_edges` and then `connect_entries`.
template <class G>
class CalleeCopy {
  using Block = BlockOf<G>;

 public:
  /// Adds a block without successors for each block of `callee`, which is called `call_frequency`
  /// times.
  CalleeCopy(Draft<G>& draft, const G& callee, const ProfileState<G>& profile,
             Amount call_frequency)
      : draft_(draft),
        callee_(callee),
        profile_(profile),
        copies_(draft.allocator(), profile.storage().slot_count(), DraftBlock{no_index}) {
    // Scaled frequencies are right only if the callee's are current and conserve flow.
    bool is_scalable = !profile.is_stale();
    Host<G>::for_each_block(callee, [&](Block block) {
      const Index slot = get_slot("callee_profile", block);
      const BlockFlags flags = profile.storage().get_flags(slot);
      is_scalable = is_scalable && flags.endless_region == no_index && !flags.is_approximate;
      copies_[slot] = draft.add_block(call_frequency * profile.storage().get_frequency(slot));
    });
    if (!is_scalable) draft.report_flow_changed();
  }

  /// Gives each copy its successors. Exits other than `dead_ends` jump to `continuation`.
  void copy_edges(DraftBlock continuation, BlockList<G> dead_ends) {
    Buffer<bool> is_dead_end(draft_.allocator(), copies_.size(), false);
    for (const Block block : to_buffer(dead_ends, draft_.allocator())) {
      is_dead_end[get_slot("dead_ends", block)] = true;
    }
    Amount returned_flow;
    bool loses_flow = false;
    Host<G>::for_each_block(callee_, [&](Block block) {
      const Index slot = get_slot("callee_profile", block);
      const DraftBlock copy = copies_[slot];
      Host<G>::for_each_edge(callee_, block, [&](std::size_t, Block target, std::uint64_t weight) {
        draft_.add_edge(copy, copies_[get_slot("callee_profile", target)], weight);
      });
      if (draft_.successor_count(copy) != 0) {
        draft_.normalize_zero_weights(copy);
        if (Host<G>::is_guessed(callee_, block)) draft_.mark_guessed(copy);
      } else if (is_dead_end[slot]) {
        loses_flow = loses_flow || !draft_.frequency(copy).is_zero();
      } else {
        draft_.add_edge(copy, continuation);
        returned_flow += draft_.frequency(copy);
      }
    });
    if (!loses_flow) return;
    draft_.set_frequency(continuation, returned_flow);
    draft_.report_flow_changed();
  }

  /// Replaces the successors of `call_site` by the copies of the callee's entries.
  void connect_entries(DraftBlock call_site) {
    const auto entries = profile_.storage().get_entries();
    if (entries.empty()) {
      return draft_.retarget({call_site, 0},
                             copies_[get_slot("callee_profile", Host<G>::entry(callee_))]);
    }
    draft_.clear_edges(call_site);
    for (const WeightedEntry entry : entries)
      draft_.add_edge(call_site, copies_[entry.slot], entry.weight);
    draft_.normalize_zero_weights(call_site);
  }

 private:
  Index get_slot(const char* parameter, Block block) const {
    return profile_.get_slot({"plan_inline_call", parameter}, block);
  }

  Draft<G>& draft_;
  const G& callee_;
  const ProfileState<G>& profile_;
  /// Indexed by the slots of the callee's profile.
  Buffer<DraftBlock> copies_;
};

/// The blocks outside `region` that it leads to, in the order of its blocks and their successors.
template <class G>
KeyIndex<DraftBlock> find_exit_targets(Draft<G>& draft, const Region<G>& region) {
  KeyIndex<DraftBlock> targets(draft.allocator());
  for_each_exit_edge(draft, region, [&](DraftEdge edge) { targets.insert(draft.target(edge)); });
  return targets;
}

/// A function with the blocks of a region of a `Graph`, then an exit for each exit target.
template <class G>
Graph copy_region_to_graph(const G& graph, const Profile<G>& profile, BlockOf<G> head,
                           BlockList<G> blocks) {
  Draft<G> draft(graph, profile, "outline");
  const Region<G> region(draft, head, blocks, "head", "blocks");
  const auto targets = find_exit_targets(draft, region);
  Graph function(ProfileState<G>::of(profile).allocator());
  const Index block_count = region.blocks().size();
  for (Index i = 0; i < block_count + targets.size(); ++i) function.add_block();
  const auto get_copy = [&](DraftBlock block) {
    return function.block(region.contains(block) ? get_index_in_region(region, block)
                                                 : block_count + targets.find(block));
  };
  function.set_entry(get_copy(region.head()));
  for (const DraftBlock block : region.blocks()) {
    const std::uint64_t* const weights = graph.weights(*draft.original(block)).begin();
    for (std::size_t i = 0; i < draft.successor_count(block); ++i) {
      function.add_edge(get_copy(block), get_copy(draft.target({block, i})), weights[i]);
    }
  }
  return function;
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
