// The ways to misuse a plan, and the checks that a commit makes before it changes anything.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "plan_data.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

namespace fault {
[[noreturn]] inline void plan_was_moved(const char* function) {
  fail_with("%s: the plan has been moved from", function);
}
[[noreturn]] inline void plan_was_refused(const char* function, const char* message) {
  fail_with("%s: the plan was refused: %s", function, message);
}
[[noreturn]] inline void plan_committed_twice(const char* function, const char* rule_name) {
  fail_with("%s: the plan of %s has already been committed", function, rule_name);
}
[[noreturn]] inline void plan_is_stale(Parameter parameter, const char* rule_name) {
  fail_for(parameter,
           "the plan of %s is stale: it was made from another %s, or from an earlier state",
           rule_name, parameter.name);
}
[[noreturn]] inline void wrong_number_of_blocks(Parameter parameter, std::size_t given_count,
                                                std::size_t expected_count) {
  fail_for(parameter, "it has %llu blocks, expected %llu", Printed{given_count},
           Printed{expected_count});
}
template <class Host>
[[noreturn]] BLOCKFREQ_NOINLINE void block_is_not_new(Parameter parameter,
                                                      typename Host::Block block) {
  fail_for(parameter, "block %s is not new: the profile knows it, or was not told of an erasure",
           Host::name(block).text);
}
[[noreturn]] inline void weights_were_dropped(const char* rule_name, const char* block_name) {
  fail_with(
      "Plan::commit: %s has new weights for block %s; pass `store`, or read them from the plan "
      "first",
      rule_name, block_name);
}
}  // namespace fault

/// A failure of `function` unless the plan can be committed, and was made from `state` as it is.
template <class G>
BLOCKFREQ_INLINE inline void require_current_plan(const char* function, const PlanData<G>& plan,
                                                  const ProfileState<G>& state) {
  if (plan.status.value == PlanStatus::moved_from) fault::plan_was_moved(function);
  if (plan.outcome.refused())
    fault::plan_was_refused(function, plan.extras->refusal_message.begin());
  if (plan.status.value == PlanStatus::committed)
    fault::plan_committed_twice(function, plan.function);
  const ProfileStorage& storage = state.storage();
  bool is_current = state.tracker().revision() == plan.profile_revision &&
                    storage.slot_count() == plan.slot_count;
  // A profile that took the memory of a destroyed one has its revision, but rarely its frequencies.
  for (const auto& change : plan.changes.span(plan.new_count, plan.changes.size())) {
    is_current &= storage.contains(change.slot)
                      ? storage.get_frequency(change.slot) == change.old_frequency
                      : change.is_erased;
  }
  if (!is_current) fault::plan_is_stale({function, "profile"}, plan.function);
}

/// A failure unless each of `blocks` can have its own slot in a profile whose blocks have `epoch`.
template <class G>
void require_distinct_blocks(Parameter parameter, ArrayView<const BlockOf<G>> blocks,
                             std::uint64_t epoch, Allocator allocator) {
  const auto get_key = [](BlockOf<G> block) {
    if constexpr (Host<G>::numbered) return Host<G>::number(block);
    return get_block_key<G>(block);
  };
  const bool is_hashed = blocks.size() > max_narrow_edge_count;
  KeyIndex<std::uint64_t> keys(allocator);
  for (Index i = 0; i < blocks.size(); ++i) {
    const BlockOf<G> block = blocks[i];
    if (Host<G>::is_null(block) || (Host<G>::numbered && get_key(block) >= max_blocks))
      fault::block_outside_graph<Host<G>>(parameter, block);
    if (Host<G>::epoch(block) != epoch) fault::blocks_renumbered<Host<G>>(parameter, block);
    const auto has_same_key = [&](BlockOf<G> other) { return get_key(other) == get_key(block); };
    if (is_hashed ? keys.insert(get_key(block)) != i
                  : std::any_of(blocks.begin(), blocks.begin() + i, has_same_key)) {
      fault::block_listed_twice<Host<G>>(parameter, block);
    }
  }
}

/// A failure of `function` unless `blocks` can be the new blocks of the plan.
template <class G>
void require_new_blocks(const char* function, const PlanData<G>& plan, const ProfileState<G>& state,
                        ArrayView<const BlockOf<G>> blocks) {
  const Parameter parameter{function, "new_blocks"};
  if (blocks.size() != plan.new_count)
    fault::wrong_number_of_blocks(parameter, blocks.size(), plan.new_count);
  if (blocks.empty()) return;
  // The profile of an empty graph has seen no epoch yet.
  const bool adopts_epoch = plan.slot_count == 0 && !Host<G>::is_null(blocks[0]);
  require_distinct_blocks<G>(parameter, blocks,
                             adopts_epoch ? Host<G>::epoch(blocks[0]) : state.epoch(),
                             plan.allocator());
  KeyIndex<Index> erased_slots(plan.allocator());
  for (const BlockOf<G> block : blocks) {
    const Index slot = state.find(block);
    if (slot == no_index) continue;
    if (erased_slots.size() == 0) {
      for (const auto& change : plan.changes) {
        if (change.is_erased) erased_slots.insert(change.slot);
      }
    }
    if (erased_slots.find(slot) == no_index) fault::block_is_not_new<Host<G>>(parameter, block);
  }
}

/// A failure if the host has not read weights that only the plan has.
template <class G>
void require_weights_read(const PlanData<G>& plan, ArrayView<const BlockOf<G>> new_blocks) {
  for (Index index = 0; index < plan.reweighted_end; ++index) {
    if (plan.changes[index].has_unread_weights)
      fault::weights_were_dropped(plan.function,
                                  Host<G>::name(plan.get_block(index, new_blocks)).text);
  }
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
