// Makes the edit of a plan in a GraphStorage.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../cfg/graph_storage.hpp"
#include "plan_data.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Allocates what `edit_edges` needs. `get_number(index)` gives the number that the block of the
/// change at `index` has, or will have.
template <class G, class GetNumber>
BLOCKFREQ_INLINE inline void reserve_edges(const char* function, const PlanData<G>& plan,
                                           GraphStorage& storage, GetNumber&& get_number) {
  std::size_t index_count = storage.targets.size();
  std::size_t edge_count = storage.edge_count;
  for (Index index = 0; index < plan.reweighted_end; ++index) {
    const Index number = get_number(index);
    const Index count = plan.changes[index].end_edge - plan.changes[index].first_edge;
    index_count += storage.get_edge_growth(number, count);
    edge_count += count;
    if (number < storage.slots.size()) edge_count -= storage.slots[number].edge_count;
  }
  if (edge_count > max_edges) fault::graph_too_large(function, edge_count, "edges");
  storage.reserve_edges(index_count);
}

/// Gives the rewired blocks their new edges, with `weights` by edge of the plan. The new blocks
/// must exist. It does not allocate after `reserve_edges`.
template <class G, class GetNumber>
BLOCKFREQ_INLINE inline void edit_edges(const PlanData<G>& plan, const std::uint64_t* weights,
                                        GraphStorage& storage, GetNumber&& get_number) {
  for (Index index = 0; index < plan.changes.size(); ++index) {
    const auto& change = plan.changes[index];
    if (!change.is_rewired) continue;
    const Index source = get_number(index);
    const auto set_target = [&](Index position, Index target_change) BLOCKFREQ_INLINE_LAMBDA {
      const Index edge = storage.slots[source].first_edge + position;
      const Index target = get_number(target_change);
      if (storage.targets[edge] != target) storage.set_target(edge, target);
      return edge;
    };
    if (BLOCKFREQ_UNLIKELY(change.is_sparse)) {
      for (const EdgeRetarget each : plan.get_retargets(change))
        set_target(each.position, each.target);
      continue;
    }
    const Index count = change.end_edge - change.first_edge;
    const Index old_count = storage.slots[source].edge_count;
    if (count < old_count) storage.remove_edges(source, count, old_count - count);
    storage.reserve_successors(source, count);
    for (Index position = 0; position < count; ++position) {
      const Index edge = change.first_edge + position;
      if (position < old_count) {
        storage.weights[set_target(position, plan.targets[edge])] = weights[edge];
      } else {
        storage.append_edge(source, get_number(plan.targets[edge]), weights[edge]);
      }
    }
  }
  if (plan.new_entry != no_index) storage.entry = get_number(plan.new_entry);
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
