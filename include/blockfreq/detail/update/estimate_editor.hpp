// Makes the edit of a plan in an Estimate, so that it keeps describing the host's graph.
#pragma once

#include <algorithm>
#include <cstddef>

#include "../estimate/estimate_state.hpp"
#include "plan_validation.hpp"
#include "profile_updater.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// One commit of a validated plan to an estimate and its profile. All allocations come first, so
/// both are unchanged if one throws.
template <class G>
class EstimateEditor {
 public:
  using Data = PlanData<Estimate<G>>;

  EstimateEditor(Data& plan, Estimate<G>& estimate, ArrayView<const BlockOf<G>> new_blocks)
      : plan_(plan),
        estimate_(EstimateState<G>::of(estimate)),
        graph_(estimate_.graph),
        new_blocks_(new_blocks),
        slots_(plan.allocator(), plan.changes.size()) {}

  void run(ProfileState<Estimate<G>>& profile) {
    const bool follows_estimate = profile.tracker().graph_fingerprint() == estimate_.fingerprint;
    const Index slot_count = find_slots();
    reserve_memory(slot_count);
    ProfileUpdater<Estimate<G>>(plan_, profile, new_blocks_).run();

    for (Index index = 0; index < plan_.changes.size(); ++index) {
      if (plan_.changes[index].is_erased) erase_block(slots_[index]);
    }
    graph_.resize_slots(slot_count);
    estimate_.blocks.resize(slot_count);
    estimate_.incoming.first_incoming.resize(slot_count, no_index);
    for (Index index = 0; index < plan_.new_count; ++index) add_block(index);
    for (Index index = 0; index < plan_.changes.size(); ++index) {
      if (plan_.changes[index].is_rewired && !plan_.changes[index].is_erased) edit_edges(index);
    }
    if (plan_.new_entry != no_index) graph_.set_entry(slots_[plan_.new_entry]);
    estimate_.fingerprint = extend_fingerprint(estimate_.fingerprint, plan_.fingerprint);
    if (follows_estimate) profile.tracker().set_graph_fingerprint(estimate_.fingerprint);
  }

 private:
  /// Returns the new number of slots. Erased blocks may be destroyed, so none is dereferenced.
  Index find_slots() {
    Index slot_count = graph_.slot_count();
    for (Index index = 0; index < plan_.changes.size(); ++index) {
      const auto& change = plan_.changes[index];
      if (index < plan_.new_count) {
        slots_[index] = estimate_.index.insert(new_blocks_[index]);
        slot_count = (std::max)(slot_count, slots_[index] + 1);
      } else if (Host<G>::numbered || change.has_block) {
        slots_[index] = Host<G>::numbered ? change.slot : estimate_.index.find(change.block);
      }
    }
    return slot_count;
  }

  Index get_capacity(Index slot) const {
    if (slot >= graph_.slot_count()) return 0;
    return (std::max)(estimate_.blocks[slot].edge_capacity, graph_.get_edges(slot).size());
  }

  /// How many new edge indices a block needs for `edge_count` edges.
  Index get_edge_growth(Index slot, Index edge_count) const {
    return edge_count <= get_capacity(slot) ? 0 : (std::max)(edge_count, 2 * get_capacity(slot));
  }

  void reserve_memory(Index slot_count) {
    std::size_t index_count = graph_.edge_count();
    for (Index index = 0; index < plan_.reweighted_end; ++index) {
      const auto& change = plan_.changes[index];
      index_count += get_edge_growth(slots_[index], change.end_edge - change.first_edge);
    }
    graph_.reserve(slot_count, index_count);
    estimate_.blocks.reserve(slot_count);
    estimate_.guesses.reserve(index_count);
    estimate_.incoming.first_incoming.reserve(slot_count);
    estimate_.incoming.links.reserve(index_count);
  }

  void clear_edges(Index slot) {
    estimate_.blocks[slot].edge_capacity = get_capacity(slot);
    for (Index edge = graph_.get_first_edge(slot); edge < graph_.get_end_edge(slot); ++edge) {
      estimate_.incoming.unlink(edge, graph_.get_target(edge));
    }
    graph_.set_edge_range(slot, graph_.get_first_edge(slot), 0);
  }

  void erase_block(Index slot) {
    clear_edges(slot);
    graph_.set_exists(slot, false);
  }

  /// The slot may still hold a block that the host erased without a plan.
  void add_block(Index index) {
    const Index slot = slots_[index];
    if (graph_.block_count() == 0) estimate_.epoch = Host<G>::epoch(new_blocks_[index]);
    clear_edges(slot);
    graph_.set_exists(slot, true);
    estimate_.blocks[slot].block = new_blocks_[index];
    estimate_.blocks[slot].generation = Host<G>::generation(new_blocks_[index]);
  }

  void retarget(Index slot, Index position, Index target_change) {
    const Index edge = graph_.get_first_edge(slot) + position;
    IndexGraph::Edge value = graph_.get_edge(edge);
    estimate_.incoming.unlink(edge, value.target);
    value.target = slots_[target_change];
    graph_.set_edge(edge, value);
    estimate_.incoming.link(edge, slot, value.target);
  }

  void edit_edges(Index index) {
    const auto& change = plan_.changes[index];
    const Index slot = slots_[index];
    const Index count = change.end_edge - change.first_edge;
    if (change.is_sparse) {
      for (const EdgeRetarget edge : plan_.get_retargets(change))
        retarget(slot, edge.position, edge.target);
    } else if (!change.is_reweighted) {
      for (Index i = 0; i < count; ++i) retarget(slot, i, plan_.targets[change.first_edge + i]);
    } else {
      clear_edges(slot);
      const Index first = allocate_edges(slot, count);
      for (Index i = 0; i < count; ++i) {
        const EstimatedEdge& edge = plan_.extras->estimated_edges[change.first_edge + i];
        const Index target = slots_[plan_.targets[change.first_edge + i]];
        graph_.set_edge(first + i, {edge.weight, target, edge.is_exceptional});
        estimate_.guesses[first + i] = {{}, change.is_guessed};
        estimate_.incoming.link(first + i, slot, target);
      }
    }
  }

  /// Gives a block without edges `count` unwritten ones, and returns the index of the first.
  Index allocate_edges(Index slot, Index count) {
    Index first = graph_.get_first_edge(slot);
    if (const Index capacity = get_edge_growth(slot, count); capacity != 0) {
      first = graph_.edge_count();
      graph_.resize_edges(first + capacity);
      estimate_.guesses.resize(first + capacity);
      estimate_.incoming.links.resize(first + capacity);
      estimate_.blocks[slot].edge_capacity = capacity;
    }
    graph_.set_edge_range(slot, first, count);
    return first;
  }

  Data& plan_;
  EstimateState<G>& estimate_;
  IndexGraph& graph_;
  ArrayView<const BlockOf<G>> new_blocks_;
  /// By change, the slot in the estimate.
  Buffer<Index> slots_;
};

/// Commits a plan that was made from `estimate`, on behalf of the public `function`.
template <class G>
void commit_to_estimate(const char* function, PlanData<Estimate<G>>& plan, Estimate<G>& estimate,
                        ProfileState<Estimate<G>>& profile,
                        ArrayView<const BlockOf<G>> new_blocks) {
  if (plan.graph_fingerprint != get_graph_fingerprint(estimate))
    fault::plan_is_stale({function, "estimate"}, plan.function);
  EstimateEditor<G>(plan, estimate, new_blocks).run(profile);
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
