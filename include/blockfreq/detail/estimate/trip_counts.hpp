// Decides how often each loop repeats.
#pragma once

#include <algorithm>
#include <cstdint>

#include "branch_odds.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The rules that turn a loop's hints, weights and predicted length into its backedge count, which
/// is its trip count minus 1.
class TripCounts {
 public:
  template <class Number>
  struct Decision {
    Number backedge_count;
    /// The explanation for the loop's exits.
    HeuristicSet heuristics;
  };

  BLOCKFREQ_CONSTEXPR20 TripCounts(Scratch& scratch, const PathSummary& paths,
                                   const HeuristicTable& table)
      : paths_(paths), analysis_(paths.analysis), table_(table), repeats_rarely_(scratch) {
    find_loops_that_repeat_rarely(scratch);
  }

  /// `model_factor` multiplies the table's backedge count. `LoopFlow::rescale_odds` defines the
  /// other parameters.
  template <class Number>
  constexpr Decision<Number> decide(Index loop, Number model_factor, WideFloat entry_probability,
                                    Number unscaled_count) const {
    const bool is_counted = analysis_.is_counted(loop);
    // A trip count that is given at the header stands for one of the exits.
    const Index counted_exits = is_counted && !analysis_.get_loop(loop).has_counted_exit ? 1 : 0;
    const bool has_guessed_exit = paths_.get_loop(loop).guessed_exit_count > counted_exits;
    const bool has_only_stored_exits =
        analysis_.get_loop(loop).has_positive_stored_exit && !has_guessed_exit && !is_counted;
    // A loop that repeats only through rare edges, such as a retry after an exception, stays short.
    if (analysis_.is_measured_loop(loop) || has_only_stored_exits ||
        is_infinitesimal(static_cast<WideFloat>(unscaled_count))) {
      return {unscaled_count, Heuristic::loop_exit};
    }
    const LoopHints& hints = analysis_.hints.loops[loop];
    const Number known_count{hints.trip_count > 1 ? WideFloat::of(hints.trip_count - 1)
                                                  : WideFloat::power_of_two(-63)};
    if (is_counted && (hints.is_average || !has_guessed_exit)) {
      return {known_count, Heuristic::trip_count};
    }
    Decision<Number> decision = predict(loop, model_factor, entry_probability);
    if (!repeats_rarely_.empty() && repeats_rarely_[loop]) {
      decision = {(std::min)(decision.backedge_count, unscaled_count), Heuristic::loop_exit};
    }
    // With another ordinary exit, as in a search, a known count is only a limit.
    if (is_counted && known_count < decision.backedge_count) {
      return {known_count, Heuristic::trip_count};
    }
    return decision;
  }

 private:
  static constexpr std::int64_t max_guard_count = 8;

  /// Gives 3 trips, with a margin for the flow that rare exits take. Stored weights in the loop are
  /// not rescaled, which can cost one more trip.
  constexpr WideFloat get_min_backedge_count() const {
    return WideFloat::of(analysis_.has_stored_weights() ? 385 : 257, -7);
  }

  template <class Number>
  constexpr Decision<Number> predict(Index loop, Number model_factor,
                                     WideFloat entry_probability) const {
    HeuristicSet heuristics;
    WideFloat exit_odds = WideFloat::one();
    const auto apply_heuristic = [&](Heuristic heuristic) {
      heuristics |= heuristic;
      exit_odds = multiply_positive(exit_odds, HeuristicTableAccess::get_odds(table_, heuristic));
    };
    // Rounds -log2 to the nearest integer, so that the common powers of 2 are not on a boundary.
    const std::int64_t guard_count =
        (std::min)(-(entry_probability * entry_probability).exponent / 2, max_guard_count);
    const PathSummary::Loop& body = paths_.get_loop(loop);
    apply_heuristic(Heuristic::loop_exit);
    if (body.exit_count == 1 && body.fork_count == 0 && guard_count <= 1) {
      apply_heuristic(Heuristic::simple_loop_exit);
    }
    for (std::int64_t i = 0; i < guard_count; ++i) apply_heuristic(Heuristic::guarded_loop_exit);
    if (HeuristicTableAccess::get_model_strength(table_, Heuristic::trip_count_model) != 0) {
      heuristics |= Heuristic::trip_count_model;
    }
    return {(std::max)(model_factor / Number{exit_odds}, Number{get_min_backedge_count()}),
            heuristics};
  }

  constexpr bool is_marked(Index edge) const {
    return analysis_.get_edge(edge).likelihood >= Likelihood::unlikely;
  }

  /// Finds the loops in which every path to a back edge takes an unlikely or rare edge, as in
  /// `do ... while (unlikely(retry))`. Lengthening them would contradict the annotation.
  BLOCKFREQ_CONSTEXPR20 void find_loops_that_repeat_rarely(Scratch& scratch) {
    const LoopEdges& nest = analysis_.nest;
    if (!analysis_.has_unlikely_edge_in_loop()) return;
    // The fewest marked edges on a path from the entry, by slot and for each loop's back edges.
    Temporary<Index> mark_counts(scratch, nest.graph.slot_count(), no_index);
    Temporary<Index> backedge_mark_counts(scratch, nest.loop_count(), no_index);
    mark_counts[nest.graph.entry()] = 0;
    for (const Index slot : nest.order.slots) {
      for (Index edge = nest.graph.get_first_edge(slot); edge != nest.graph.get_end_edge(slot);
           ++edge) {
        const LoopEdges::Role& role = nest.get_role(edge);
        // A loop must be left, even if all its exits are unlikely.
        const bool is_forced = role.is_exit() && paths_.get_loop(role.exited_loop).exit_count == 0;
        Index& count = role.is_back_edge ? backedge_mark_counts[role.common_loop]
                                         : mark_counts[nest.graph.get_target(edge)];
        count = (std::min)(count, mark_counts[slot] + (is_marked(edge) && !is_forced ? 1U : 0U));
      }
    }
    repeats_rarely_.assign(nest.loop_count(), false);
    for (Index loop = 1; loop < nest.loop_count(); ++loop) {
      const Index header = nest.order.slots[nest.order.loops[loop].begin];
      repeats_rarely_[loop] = backedge_mark_counts[loop] > mark_counts[header];
    }
  }

  const PathSummary& paths_;
  const EdgeAnalysis& analysis_;
  const HeuristicTable& table_;
  /// By loop; empty if none does.
  Temporary<bool> repeats_rarely_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
