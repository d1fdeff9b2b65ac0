// Derives the outcome of a finished draft, and corrects its frequencies where they are wrong.
#pragma once

#include <optional>
#include <utility>

#include "connectivity.hpp"
#include "edited_graph.hpp"
#include "flow_balance.hpp"
#include "host_weights.hpp"
#include "incoming_edges.hpp"
#include "plan_data.hpp"
#include "weight_rounding.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

namespace fault {
template <class Host>
[[noreturn]] BLOCKFREQ_NOINLINE void erased_block_is_entered(const char* function,
                                                             typename Host::Block block) {
  fail_with("%s: the draft erases block %s, but an edge or an entry still leads to it", function,
            Host::name(block).text);
}
[[noreturn]] inline void entry_was_reweighted(const char* function) {
  fail_with("%s: an entry of the function can only be retargeted", function);
}
}  // namespace fault

/// What a rule has declared about its draft. None of it can hide an imbalance.
struct DraftReports {
  bool is_clamped = false;
  bool is_cancelled = false;
  bool changes_flow = false;
  bool allows_flow_change = false;
  bool is_refreshed = false;
};

/// Runs once on a finished overlay. Afterwards either the outcome has `needs_propagating`, or the
/// frequencies of the overlay and the plan solve the edited graph with its stored weights.
template <class G>
class OutcomeChecker {
 public:
  OutcomeChecker(GraphOverlay<G>& overlay, const DraftReports& reports, PlanData<G>& plan)
      : overlay_(overlay), reports_(reports), plan_(plan), outcome_(plan.outcome) {}

  void run() {
    const bool was_empty = connect_first_block();
    complete_changed_nodes();
    outcome_.clamped |= reports_.is_clamped || overlay_.get_read_flags().has_out_of_range_frequency;
    outcome_.cancelled = reports_.is_cancelled;
    outcome_.needs_propagating |=
        reports_.changes_flow || (overlay_.state().is_stale() && !reports_.is_refreshed);

    bool needs_solve = was_empty || reports_.is_refreshed;
    if (!outcome_.needs_propagating && !was_empty) needs_solve |= check_flow();
    outcome_.needs_propagating |= overlay_.get_read_flags().has_endless_block;
    if (!needs_solve && outcome_.exact()) return;

    mark_affected_nodes(overlay_.data());
    plan_.preserves_exits = preserves_exits(overlay_.data());
    if (outcome_.needs_propagating) return;
    detects_clamping_ = outcome_.exact() && !was_empty;
    if (overlay_.state().tracker().is_deferred() || !solve(was_empty || reports_.is_refreshed))
      outcome_.needs_propagating = true;
  }

 private:
  /// The first block of an empty graph is its entry. Returns whether the draft adds one.
  bool connect_first_block() {
    if (overlay_.storage().slot_count() != 0 || overlay_.node_count() == 1) return false;
    OverlayNode& caller = overlay_.get_node(OverlayData::caller);
    caller.state = EdgeState::complete;
    caller.first_edge = overlay_.data().edges.size();
    caller.edge_count = 1;
    caller.is_rewired = caller.is_reweighted = true;
    overlay_.data().edges.push_back({WideFloat::one(), 1, 1, false});
    return true;
  }

  /// Also rounds their weights, and lists those that need all of their incoming edges.
  BLOCKFREQ_INLINE void complete_changed_nodes() {
    const WeightFormat format = get_weight_format<G>(overlay_.state().options().zero_is_rare);
    WeightRounding rounding;
    bool has_erased_node = false;
    if (overlay_.get_node(OverlayData::caller).is_reweighted &&
        overlay_.storage().slot_count() != 0)
      fault::entry_was_reweighted(overlay_.function());
    for (Index index = 1; index < overlay_.node_count(); ++index) {
      if (overlay_.get_node(index).is_erased) {
        overlay_.get_node(index).frequency = WideFloat::zero();
        has_erased_node = true;
      } else if (overlay_.get_node(index).has_new_frequency()) {
        const OverlayNode& node = overlay_.complete_node(index);
        outcome_.clamped |= packed::is_out_of_range(packed::pack(node.frequency));
        has_collapsed_node_ |= has_collapsed(node);
      }
      OverlayNode& node = overlay_.get_node(index);
      if (node.is_rewired && node.state == EdgeState::complete)
        round_weights(overlay_.scratch(), overlay_.data(), node, format, rounding);
    }
    if (has_erased_node) require_no_edge_to_erased_nodes();
    if (rounding.max_error.is_zero()) return;
    outcome_.weight_error = NumberAccess::round<Ratio>(rounding.max_error);
    outcome_.inexact_weights = weight_tolerance < rounding.max_error;
    outcome_.needs_propagating = rounding.has_wrong_even_split;
  }

  /// Reads each edge into the nodes for which `is_selected(node)`, and returns those nodes.
  Temporary<Index> read_incoming_edges(bool (*is_selected)(const OverlayNode&)) {
    const auto is_target = [&](Index index) { return is_selected(overlay_.get_node(index)); };
    Temporary<Index> targets(overlay_.scratch());
    for (Index index = 1; index < overlay_.node_count(); ++index) {
      if (is_target(index)) targets.push_back(index);
    }
    for_each_incoming_edge(overlay_, targets, is_target, [&](Index source, Index position, Index) {
      if (position < overlay_.get_edge_count(source)) overlay_.get_edge(source, position);
    });
    return targets;
  }

  BLOCKFREQ_NOINLINE void require_no_edge_to_erased_nodes() {
    read_incoming_edges([](const OverlayNode& node) -> bool { return node.is_erased; });
    for (const OverlayNode& node : overlay_.data().nodes) {
      overlay_.data().for_each_new_edge(node, [&](Index target, WideFloat) {
        if (overlay_.get_node(target).is_erased)
          fault::erased_block_is_entered<Host<G>>(overlay_.function(), overlay_.get_block(target));
      });
    }
  }

  /// The relative imbalance that the stored frequencies may have had before the edit.
  WideFloat get_tolerance() const {
    constexpr int bits = Host<G>::probability_bits == 0 ? 40 : Host<G>::probability_bits - 4;
    const WideFloat tolerance = WideFloat::power_of_two(-(std::min)(bits, 40));
    if (!overlay_.get_read_flags().has_approximate_block) return tolerance;
    const std::optional<Ratio> bound = overlay_.storage().get_error_bound();
    return bound ? tolerance + NumberAccess::widen(*bound) * WideFloat::of(4U) : tolerance;
  }

  /// Sets the outcome from the flow. Returns true if only a solve can tell whether it is exact.
  BLOCKFREQ_INLINE bool check_flow() {
    Scratch& scratch = overlay_.scratch();
    OverlayData& data = overlay_.data();
    const WideFloat tolerance = get_tolerance();
    if (!is_flow_balanced(scratch, data, tolerance) ||
        (has_collapsed_node_ &&
         !are_inflows_exact(scratch, data, read_incoming_edges(has_collapsed), tolerance))) {
      (reports_.allows_flow_change ? outcome_.needs_propagating : outcome_.clamped) = true;
      return false;
    }
    if (BLOCKFREQ_UNLIKELY(overlay_.storage().endless_region_count() != 0)) {
      const PathComparison paths = compare_paths(scratch, data);
      outcome_.needs_propagating = paths == PathComparison::different;
      if (paths != PathComparison::equal) return true;
    }
    return may_detach_cycle(scratch, data);
  }

  /// Returns false if the graph has blocks that the profile does not know.
  BLOCKFREQ_NOINLINE bool solve(bool needs_full_solve) {
    for (Index index = 1; index < overlay_.node_count(); ++index) {
      if (overlay_.get_node(index).is_rewired) overlay_.complete_node(index);
    }
    const EditedGraph<G> edited(overlay_);
    const bool follows_graph =
        overlay_.state().tracker().graph_fingerprint() == plan_.graph_fingerprint;
    if (!needs_full_solve && follows_graph && solve_locally(edited)) return true;

    std::optional<ProfileStorage> solution = edited.solve_fully();
    if (!solution) return false;
    for (Index index = 1; index < overlay_.node_count(); ++index) {
      const Index slot = edited.get_node_slot(index);
      if (solution->contains(slot)) set_solved_frequency(index, solution->get_frequency(slot));
    }
    plan_.get_extras().solution = std::move(solution);
    return true;
  }

  bool solve_locally(const EditedGraph<G>& edited) {
    Temporary<typename EditedGraph<G>::Block> unbalanced(overlay_.scratch());
    for (Index index = 1; index < overlay_.node_count(); ++index) {
      const OverlayNode& node = overlay_.get_node(index);
      if (node.is_affected && !node.is_erased) unbalanced.push_back(edited.get_node_block(index));
    }
    Buffer<FrequencyChange> changes(overlay_.allocator());
    if (!edited.solve_locally(nullptr, unbalanced, plan_.preserves_exits, changes)) return false;
    for (const FrequencyChange change : changes) {
      const Index index = edited.find_node(change.slot);
      if (index != no_index) {
        set_solved_frequency(index, change.frequency);
      } else if (change.frequency != overlay_.storage().get_frequency(change.slot)) {
        plan_.get_extras().solved_frequencies.push_back(change);
      }
    }
    plan_.is_solved_locally = true;
    return true;
  }

  void set_solved_frequency(Index index, BlockFrequency frequency) {
    OverlayNode& node = overlay_.get_node(index);
    const WideFloat solved = NumberAccess::widen(frequency);
    if (detects_clamping_ && !is_within_tolerance(solved, node.frequency, get_tolerance()))
      outcome_.clamped = true;
    node.frequency = solved;
    node.error_amplification = 0;
  }

  GraphOverlay<G>& overlay_;
  const DraftReports& reports_;
  PlanData<G>& plan_;
  Outcome& outcome_;
  bool has_collapsed_node_ = false;
  /// The outcome is exact unless the solve changes a frequency.
  bool detects_clamping_ = false;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
