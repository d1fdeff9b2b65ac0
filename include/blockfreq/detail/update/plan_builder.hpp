// Copies a checked overlay into a plan.
#pragma once

#include <cstdint>

#include "outcome_checker.hpp"
#include "plan_data.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Fills the empty `plan` from a finished overlay, and rounds each frequency once.
template <class G>
class PlanBuilder {
 public:
  PlanBuilder(GraphOverlay<G>& overlay, PlanData<G>& plan) : overlay_(overlay), plan_(plan) {}

  /// `inflows` are the results of the subtractions from wide joins.
  void build(const DraftReports& reports, ArrayView<const NodeSummary<InflowSummary>> inflows) {
    plan_.set_origin(overlay_.graph(), overlay_.state());
    plan_.is_refreshed = reports.is_refreshed;
    for (const NodeSummary<InflowSummary>& inflow : inflows) adopt_inflow(inflow);
    OutcomeChecker<G>(overlay_, reports, plan_).run();
    plan_.is_approximate = overlay_.get_read_flags().has_approximate_block;

    Temporary<Index> change_indices(overlay_.scratch(), overlay_.node_count());
    allocate_changes(change_indices.begin());
    Index end_edge = 0;
    for (Index index = 1; index < overlay_.node_count(); ++index) {
      end_edge = add_change(index, change_indices.begin(), end_edge);
    }
    if (overlay_.get_node(OverlayData::caller).is_rewired) add_entries(change_indices.begin());
    if (plan_.reweighted_end - plan_.new_count > max_narrow_edge_count) index_reweighted_blocks();
    for (const auto& [summary, index] : overlay_.get_new_weight_summaries()) {
      const OverlayNode& node = overlay_.get_node(index);
      if (!node.is_reweighted) plan_.get_extras().weight_summaries.push_back({summary, node.slot});
    }
  }

 private:
  using Change = typename PlanData<G>::Change;

  /// If the rule has left the join its remaining inflow, that is kept unrounded for the next rule.
  void adopt_inflow(const NodeSummary<InflowSummary>& inflow) {
    OverlayNode& node = overlay_.get_node(inflow.node);
    if (node.is_erased || !node.has_new_frequency() ||
        !is_within_tolerance(node.frequency, inflow.summary.inflow, weight_tolerance)) {
      return;
    }
    node.frequency = inflow.summary.inflow;
    plan_.get_extras().inflow_summaries.push_back({inflow.summary, node.slot});
  }

  static bool is_reweighted_block(const OverlayNode& node) {
    return !node.is_new && node.is_reweighted && !node.is_erased;
  }

  BLOCKFREQ_INLINE void allocate_changes(Index* change_indices) {
    Index new_count = 0;
    Index reweighted_count = 0;
    std::size_t edge_count = 0;
    for (Index index = 1; index < overlay_.node_count(); ++index) {
      const OverlayNode& node = overlay_.get_node(index);
      new_count += node.is_new ? 1U : 0U;
      reweighted_count += is_reweighted_block(node) ? 1U : 0U;
      if (node.is_rewired && node.state == EdgeState::complete) edge_count += node.edge_count;
    }
    plan_.new_count = new_count;
    plan_.reweighted_end = new_count + reweighted_count;
    Index next_indices[] = {0, new_count, plan_.reweighted_end};
    for (Index index = 1; index < overlay_.node_count(); ++index) {
      const OverlayNode& node = overlay_.get_node(index);
      change_indices[index] = next_indices[node.is_new ? 0 : is_reweighted_block(node) ? 1 : 2]++;
    }
    plan_.changes.allocate(overlay_.node_count() - 1);
    plan_.targets.allocate(edge_count);
    plan_.weights.allocate(edge_count);
    if constexpr (holds_guesses<G>) plan_.get_extras().estimated_edges.reset(edge_count);
  }

  /// Its edges start at `first_edge`. Returns where they end.
  BLOCKFREQ_INLINE Index add_change(Index index, const Index* change_indices, Index first_edge) {
    const OverlayNode& node = overlay_.get_node(index);
    Change& change = plan_.changes[change_indices[index]] = {};
    change.block = overlay_.get_block(index);
    // As in EditedGraph. A refreshed storage has more slots than the profile.
    change.slot = node.is_new ? overlay_.storage().slot_count() + index : node.slot;
    change.old_frequency = node.old_frequency;
    if (BLOCKFREQ_UNLIKELY(plan_.is_refreshed) && !node.is_new)
      change.old_frequency = overlay_.state().storage().get_frequency(node.slot);
    change.frequency = NumberAccess::round<BlockFrequency>(node.frequency);
    change.error_amplification = node.error_amplification;
    change.has_block = node.has_block;
    change.is_rewired = node.is_rewired;
    change.is_reweighted = node.is_reweighted && !node.is_erased;
    change.is_sparse = node.is_rewired && node.state == EdgeState::sparse;
    change.is_erased = node.is_erased;
    change.is_affected = node.is_affected && !node.is_erased;
    change.is_guessed = node.is_guessed;
    change.is_modified = change.frequency != change.old_frequency || node.is_reweighted;
    change.first_edge = change.end_edge = first_edge;
    plan_.erased_count += node.is_erased ? 1U : 0U;
    plan_.has_amplified_errors |= node.error_amplification != 0;
    add_to_fingerprint(change.frequency.bits() + (std::uint64_t{change.slot} << 1) +
                       (node.is_erased ? 1 : 0));
    if (BLOCKFREQ_UNLIKELY(change.is_sparse)) {
      add_retargets(node, change_indices, change);
    } else if (node.is_rewired) {
      add_edges(node, change_indices, change);
      first_edge = change.end_edge;
    }

    return first_edge;
  }

  BLOCKFREQ_INLINE void add_edges(const OverlayNode& node, const Index* change_indices,
                                  Change& change) {
    std::uint64_t hash = node.edge_count;
    for (const OverlayEdge& edge : overlay_.data().get_edges(node)) {
      plan_.targets[change.end_edge] = change_indices[edge.target];
      plan_.weights[change.end_edge] =
          node.omits_weights ? 0
                             : static_cast<typename PlanData<G>::StoredWeight>(edge.stored_weight);
      if constexpr (holds_guesses<G>)
        plan_.extras->estimated_edges[change.end_edge] = {edge.stored_weight, edge.is_exceptional};
      ++change.end_edge;
      hash = extend_fingerprint(hash + edge.target, edge.stored_weight);
    }
    add_to_fingerprint(hash);
    // The host's own edit gives it the right weights if it copies them, or if there are none.
    const bool stays_unweighted =
        node.omits_weights && (node.is_new || node.had_no_weights || node.old_edge_count < 2);
    change.has_unread_weights = change.is_reweighted && node.edge_count > 1 &&
                                !node.has_copied_weights && !stays_unweighted &&
                                (Host<G>::has_weights || Host<G>::has_probabilities);
  }

  BLOCKFREQ_NOINLINE void add_retargets(const OverlayNode& node, const Index* change_indices,
                                        Change& change) {
    Buffer<EdgeRetarget>& retargets = plan_.get_extras().retargets;
    change.first_edge = retargets.size();
    overlay_.data().for_each_sparse_edge(node, [&](const SparseEdge& each) {
      if (each.edge.target == each.old_target) return;
      retargets.push_back({each.position, change_indices[each.edge.target]});
      add_to_fingerprint(std::uint64_t{each.position} << 32 | each.edge.target);
    });
    change.end_edge = retargets.size();
  }

  BLOCKFREQ_NOINLINE void add_entries(const Index* change_indices) {
    const OverlayNode& caller = overlay_.get_node(OverlayData::caller);
    const OverlayEdge* edge = overlay_.data().get_edges(caller).begin();
    if (caller.old_edge_count == 0 ||
        overlay_.data().edges[caller.first_old_edge].target != edge->target)
      plan_.new_entry = change_indices[edge->target];
    add_to_fingerprint(edge->target);
    for (const WeightedEntry entry : overlay_.storage().get_entries()) {
      plan_.get_extras().entries.push_back({entry.weight, change_indices[(++edge)->target]});
      add_to_fingerprint(edge->target);
    }
  }

  void index_reweighted_blocks() {
    KeyIndex<std::uint64_t>& keys = plan_.get_extras().reweighted_keys;
    for (const Change& change : plan_.changes.span(plan_.new_count, plan_.reweighted_end)) {
      keys.insert(get_block_key<G>(change.block));
    }
  }

  BLOCKFREQ_INLINE void add_to_fingerprint(std::uint64_t value) {
    plan_.fingerprint = extend_fingerprint(plan_.fingerprint, value);
  }

  GraphOverlay<G>& overlay_;
  PlanData<G>& plan_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
