// Static estimation on an IndexGraph. Include estimate_weights.hpp instead. The stages are:
//
// 1. LoopEdges finds the loops, and the host fills a HintTable.
// 2. EdgeAnalysis finds each edge's heuristics and the rare edges; PathSummary measures the code.
// 3. The heuristics and the branch model give each edge its odds.
// 4. TripCounts decides how often each loop repeats, and LoopFlow rescales the odds to match.
// 5. The rare edges share a fixed budget per function entry, and the odds become weights.
#pragma once

#include <algorithm>
#include <cstdint>

#include "../../estimate/hints.hpp"
#include "estimator_interface.hpp"
#include "loop_flow.hpp"
#include "model.hpp"
#include "trip_counts.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Runs the stages after the hints have been read.
class StaticEstimator {
 public:
  /// `nest` refers to `graph`. `guesses` has one element for each edge.
  BLOCKFREQ_CONSTEXPR20 StaticEstimator(Scratch& scratch, IndexGraph& graph, const LoopEdges& nest,
                                        const HintTable& hints, const HeuristicTable& table,
                                        ArrayView<EdgeGuess> guesses)
      : scratch_(scratch),
        graph_(graph),
        nest_(nest),
        table_(table),
        model_(select_model(hints)),
        analysis_(scratch, nest, hints, table),
        paths_(scratch, analysis_),
        guesses_(guesses),
        odds_(scratch, graph.edge_count()),
        loops_(scratch, nest.loop_count(), Loop{}) {}

  BLOCKFREQ_NOINLINE BLOCKFREQ_CONSTEXPR20 void run() {
    BranchInputs inputs(scratch_, paths_);
    const std::int32_t strength =
        HeuristicTableAccess::get_model_strength(table_, Heuristic::branch_model);
    for (const Index slot : analysis_.get_branches()) {
      set_prior_odds(slot);
      if (strength != 0 && inputs.is_modeled(slot)) apply_branch_model(inputs, slot, strength);
    }
    if (nest_.loop_count() > 1) apply_trip_counts();
    for (const Index slot : analysis_.get_branches()) {
      if (needs_new_weights(slot)) store_weights(slot);
    }
  }

 private:
  struct Loop {
    /// The sum of the trip count model's scores of the ordinary exits, and their number.
    std::int64_t exit_score = 0;
    Index scored_exit_count = 0;
    HeuristicSet heuristics;
    /// The trip count, and later its product with those of the enclosing loops. That bounds the
    /// frequency of the loop's blocks.
    WideFloat max_frequency = WideFloat::one();
    /// The loop has an exit that is not rare, or that takes its flow for lack of another.
    bool terminates = false;
  };

  static constexpr std::int32_t scale_score(std::int64_t score, std::int32_t strength) {
    return static_cast<std::int32_t>(score * strength / HeuristicTableAccess::full_model_strength);
  }

  constexpr bool is_rare(Index edge) const {
    return analysis_.get_edge(edge).likelihood == Likelihood::rare;
  }

  constexpr bool is_throwing(Index edge) const {
    return analysis_.get_edge(edge).heuristics.contains(Heuristic::throws);
  }

  /// Also counts the rare edges and scores the exits.
  BLOCKFREQ_INLINE constexpr void set_prior_odds(Index slot) {
    for (Index edge = graph_.get_first_edge(slot); edge != graph_.get_end_edge(slot); ++edge) {
      odds_[edge] = get_prior_odds(analysis_, table_, slot, edge);
      if (is_rare(edge)) ++rare_edge_counts_[is_throwing(edge) ? 1 : 0];
      if (!LoopFeatures::is_ordinary_exit(analysis_, edge)) continue;
      Loop& loop = loops_[nest_.order.loop_of(slot)];
      ++loop.scored_exit_count;
      LoopFeatures::for_each_exit_row(paths_, slot, edge,
                                      [&](Index row) { loop.exit_score += model_.loop_rows[row]; });
    }
  }

  /// Marks the edges that the model scores above the lowest one.
  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 void apply_branch_model(BranchInputs& inputs, Index slot,
                                                                 std::int32_t strength) {
    HiddenLayer shared;
    std::int32_t min_score = INT32_MAX;
    scores_.reset(graph_.get_edges(slot).size());
    const Index first = graph_.get_first_edge(slot);
    inputs.visit_branch(
        slot, [&](Index row) BLOCKFREQ_INLINE_LAMBDA { shared.add_row(model_.branch_rows[row]); },
        [&](Index edge, auto&& for_each_row) BLOCKFREQ_INLINE_LAMBDA {
          HiddenLayer hidden = shared;
          for_each_row([&](Index row)
                           BLOCKFREQ_INLINE_LAMBDA { hidden.add_row(model_.branch_rows[row]); });
          scores_[edge - first] = scale_score(hidden.compute_score(model_.branch_output), strength);
          min_score = (std::min)(min_score, scores_[edge - first]);
        });
    for (Index edge = first; edge != graph_.get_end_edge(slot); ++edge) {
      if (is_rare(edge)) continue;
      const std::int32_t score = scores_[edge - first] - min_score;
      odds_[edge] = multiply_positive(odds_[edge], convert_score_to_factor(score));
      guesses_[edge].heuristics = score != 0 ? Heuristic::branch_model : HeuristicSet();
    }
  }

  /// The factor by which the trip count model multiplies the table's backedge count.
  constexpr WideFloat get_model_factor(Index index) const {
    const Loop& loop = loops_[index];
    std::int64_t score = loop.exit_score / (std::max)(loop.scored_exit_count, Index{1});
    LoopFeatures::for_each_body_row(paths_, index,
                                    [&](Index row) { score += model_.loop_rows[row]; });
    return convert_score_to_factor(scale_score(
        score, HeuristicTableAccess::get_model_strength(table_, Heuristic::trip_count_model)));
  }

  BLOCKFREQ_CONSTEXPR20 void apply_trip_counts() {
    const TripCounts trip_counts(scratch_, paths_, table_);
    Index end_position = 0;
    for (Index loop = 1; loop < loops_.size(); ++loop) {
      end_position = (std::max)(end_position, nest_.order.loops[loop].end);
    }
    LoopFlow<WideFloat>(scratch_, nest_, odds_.span())
        .rescale_odds(end_position,
                      [&](Index loop, WideFloat entry_probability, WideFloat unscaled_count) {
                        const auto decision = trip_counts.decide(loop, get_model_factor(loop),
                                                                 entry_probability, unscaled_count);
                        loops_[loop].heuristics = decision.heuristics;
                        loops_[loop].max_frequency += decision.backedge_count;
                        loops_[loop].terminates = true;
                        return decision.backedge_count;
                      });
    for (Index loop = 1; loop < loops_.size(); ++loop) {
      loops_[loop].max_frequency *= loops_[nest_.get_parent(loop)].max_frequency;
      has_endless_loop_ |= !loops_[loop].terminates;
    }
  }

  /// Weights that an annotation stored are kept unless a rare edge or a trip count changes them.
  BLOCKFREQ_INLINE constexpr bool needs_new_weights(Index slot) const {
    if (analysis_.get_block(slot).origin == WeightOrigin::stored) return false;
    if (!graph_.has_stored_weights(slot)) return true;
    const auto get_scale = [&](Index edge) {
      const std::uint64_t weight = graph_.get_edge(edge).weight;
      return odds_[edge] / (weight != 0 ? WideFloat::of(weight) : get_infinitesimal(1));
    };
    const WideFloat scale = get_scale(graph_.get_first_edge(slot));
    const WideFloat tolerance = scale * WideFloat::power_of_two(-20);
    for (Index edge = graph_.get_first_edge(slot); edge != graph_.get_end_edge(slot); ++edge) {
      if (tolerance < absolute_difference(get_scale(edge), scale)) return true;
    }
    return false;
  }

  /// The weight that the largest odds of a block get has 63 bits, and `max_exponent` is theirs.
  static constexpr std::uint64_t convert_to_weight(WideFloat odds, std::int64_t max_exponent) {
    const std::int64_t shift = max_exponent - odds.exponent + 1;
    return shift < 64 ? odds.significand >> (std::max)(shift, std::int64_t{1}) : 0;
  }

  /// The weight of a rare edge of the block at `slot`, whose edges have the odds `total` together.
  constexpr std::uint64_t get_rare_weight(Index slot, Index edge, WideFloat total,
                                          std::int64_t max_exponent) const {
    const Index loop = nest_.order.loop_of(slot);
    const bool throws = is_throwing(edge);
    const WideFloat budget =
        total *
        HeuristicTableAccess::get_odds(table_,
                                       throws ? Heuristic::throws : Heuristic::unreachable) /
        (WideFloat::of(rare_edge_counts_[throws ? 1 : 0]) * loops_[loop].max_frequency);
    const bool has_no_alternative = budget < odds_[edge];
    if (has_no_alternative) {
      return (std::max)(convert_to_weight(odds_[edge], max_exponent), std::uint64_t{1});
    }
    // The only positive exit of a loop would take all its flow, whatever its weight.
    const Index exited = nest_.get_role(edge).exited_loop;
    for (const Index candidate : {loop, exited}) {
      const EdgeAnalysis::Loop& exits = analysis_.get_loop(candidate);
      if (exited != LoopEdges::whole_function && exits.has_zero_stored_exit &&
          !exits.has_positive_stored_exit && paths_.get_loop(candidate).guessed_exit_count == 0) {
        return 0;
      }
    }
    // `max_frequency` is no bound if stored weights, an irreducible region or `endless_visits`
    // set the frequencies. In a measured profile, no count may become visible.
    const bool is_unbounded =
        loop != LoopEdges::whole_function &&
        (analysis_.has_stored_weights() || nest_.has_irreducible_loop() || has_endless_loop_);
    const std::uint64_t weight = convert_to_weight(budget, max_exponent);
    return analysis_.is_measured() || is_unbounded ? (std::min)(weight, std::uint64_t{1}) : weight;
  }

  BLOCKFREQ_INLINE constexpr void store_weights(Index slot) {
    const Index first = graph_.get_first_edge(slot);
    const Index end = graph_.get_end_edge(slot);
    std::int64_t max_exponent = WideFloat::zero_exponent;
    HeuristicSet common = analysis_.get_edge(first).heuristics;
    for (Index edge = first; edge != end; ++edge) {
      max_exponent = (std::max)(max_exponent, odds_[edge].exponent);
      common = common & analysis_.get_edge(edge).heuristics;
    }
    WideFloat total = WideFloat::zero();
    for (Index edge = first; edge != end; ++edge) {
      if (is_rare(edge)) {
        if (total.is_zero()) {
          for (const WideFloat odds : odds_.span(first, end)) total += odds;
        }
        graph_.set_weight(edge, get_rare_weight(slot, edge, total, max_exponent));
      } else {
        graph_.set_weight(
            edge, (std::max)(convert_to_weight(odds_[edge], max_exponent), std::uint64_t{1}));
      }
      guesses_[edge].is_guessed = true;
      guesses_[edge].heuristics |= analysis_.get_edge(edge).heuristics - common;
      guesses_[edge].heuristics |= loops_[nest_.get_role(edge).exited_loop].heuristics;
    }
  }

  Scratch& scratch_;
  IndexGraph& graph_;
  const LoopEdges& nest_;
  const HeuristicTable& table_;
  Model model_;
  EdgeAnalysis analysis_;
  PathSummary paths_;
  ArrayView<EdgeGuess> guesses_;
  /// By edge index.
  Temporary<WideFloat> odds_;
  Temporary<Loop> loops_;
  /// Of the edges of one branch.
  Temporary<std::int32_t> scores_{scratch_};
  /// Of the edges that do not throw, and of those that do.
  Index rare_edge_counts_[2]{};
  bool has_endless_loop_ = false;
};

/// `estimate_weights` with the type of the hint reader erased.
BLOCKFREQ_LIBRARY_CONSTEXPR20 void run_estimator(Scratch& scratch, IndexGraph& graph,
                                                 const HeuristicTable& table,
                                                 const HintSource& source,
                                                 Buffer<EdgeGuess>& guesses) {
  guesses.assign(graph.edge_count(), EdgeGuess{});
  if (graph.edge_count() < 2) return;
  const LoopEdges nest(scratch, graph);
  HintTable hints(scratch, nest);
  source.fill_table(source, nest, hints);
  StaticEstimator(scratch, graph, nest, hints, table, guesses.span()).run();
  if (nest.order.slots.size() == graph.block_count()) return;
  // Unreachable branches keep the weights that they were read with, which split evenly.
  for (Index slot = 0; slot < graph.slot_count(); ++slot) {
    if (nest.order.is_reached(slot) || graph.get_edges(slot).size() < 2) continue;
    for (Index edge = graph.get_first_edge(slot); edge != graph.get_end_edge(slot); ++edge) {
      guesses[edge].is_guessed = !graph.has_stored_weights(slot);
    }
  }
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
