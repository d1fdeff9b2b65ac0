// Rules for loops with any number of latches and exits. docs/updates.md has a diagram of each.
//
// A loop is `header` and `blocks`. Each rule refuses one that flow enters anywhere but at `header`.
// A copy of a loop has one new block for each of `blocks`, in order; `header` comes first if it is
// not listed. A new block that takes over the edges into an entry of the function becomes the
// entry.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include "../detail/update/rules/loop_iteration.hpp"
#include "../detail/update/rules/primitives.hpp"
#include "../detail/update/rules/refusals.hpp"
#include "../detail/update/rules/trip_count_models.hpp"
#include "apply.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// Peels the first `count` iterations off a loop. New: `count` copies of the loop, in the order in
/// which they run. Preserves flow. Refused unless `header` and `blocks` form a single-entry loop.
template <class G>
Plan<G> plan_peel_loop(const G& graph, const Profile<G>& profile, BlockOf<G> header,
                       BlockList<G> blocks, std::size_t count = 1) {
  Draft<G> draft(graph, profile, "plan_peel_loop");
  const Region<G> loop(draft, header, blocks, "header", "blocks");
  if (auto refusal = detail::check_loop_copies(draft, loop, "count", count))
    return std::move(*refusal);
  const detail::LoopIteration<G> iteration(draft, loop);
  const Amount ratio = iteration.get_back_edge_probability();
  const auto copies =
      detail::clone_loop(draft, loop, count, iteration.get_exit_probability(), ratio);
  if (count != 0) draft.retarget(loop.entries(), copies[0].head());
  loop.scale(detail::compute_series(ratio, count).power);
  return draft.finish();
}

/// Applies `plan_peel_loop` to a `Graph`.
template <class G>
AppliedTo<G> peel_loop(G& graph, Profile<G>& profile, BlockOf<G> header, BlockList<G> blocks,
                       std::size_t count = 1) {
  return apply_plan(graph, profile, plan_peel_loop(graph, profile, header, blocks, count));
}

/// Unrolls a loop by `factor`, keeping every exit. New: `factor - 1` copies of the loop, which run
/// after the original in order. Preserves flow. Refused if `factor` is 0, or unless `header` and
/// `blocks` form a single-entry loop.
template <class G>
Plan<G> plan_unroll_loop(const G& graph, const Profile<G>& profile, BlockOf<G> header,
                         BlockList<G> blocks, std::size_t factor) {
  Draft<G> draft(graph, profile, "plan_unroll_loop");
  const Region<G> loop(draft, header, blocks, "header", "blocks");
  if (factor == 0) return detail::refuse_below_minimum(draft, "factor", factor, 1);
  if (auto refusal = detail::check_loop_copies(draft, loop, "factor", factor))
    return std::move(*refusal);
  const Amount ratio = detail::LoopIteration<G>(draft, loop).get_back_edge_probability();
  const Amount original_share = Amount(1) / detail::compute_series(ratio, factor).sum;
  const auto copies = detail::clone_loop(draft, loop, factor - 1, original_share * ratio, ratio);
  if (factor > 1) draft.retarget(loop.back_edges(), copies[0].head());
  loop.scale(original_share);
  return draft.finish();
}

/// Applies `plan_unroll_loop` to a `Graph`.
template <class G>
AppliedTo<G> unroll_loop(G& graph, Profile<G>& profile, BlockOf<G> header, BlockList<G> blocks,
                         std::size_t factor) {
  return apply_plan(graph, profile, plan_unroll_loop(graph, profile, header, blocks, factor));
}

/// Moves a loop's test to its bottom: `header` keeps only the back edges. New: a copy of `header`
/// with the same weights, which takes over the loop's entries. Preserves flow. Refused unless
/// `header` and `blocks` form a single-entry loop.
template <class G>
Plan<G> plan_rotate_loop(const G& graph, const Profile<G>& profile, BlockOf<G> header,
                         BlockList<G> blocks) {
  Draft<G> draft(graph, profile, "plan_rotate_loop");
  const Region<G> loop(draft, header, blocks, "header", "blocks");
  if (auto refusal = detail::check_loop(draft, loop)) return std::move(*refusal);
  detail::clone_region(draft, Region<G>(draft, header, {}, "header"), loop.entries(),
                       draft.flow(loop.back_edges()));
  return draft.finish();
}

/// Applies `plan_rotate_loop` to a `Graph`.
template <class G>
AppliedTo<G> rotate_loop(G& graph, Profile<G>& profile, BlockOf<G> header, BlockList<G> blocks) {
  return apply_plan(graph, profile, plan_rotate_loop(graph, profile, header, blocks));
}

/// Makes a second version of a loop, or of any single-entry region. New: a copy of it; then a guard
/// that takes over its entries and leads to {copy, original}. The copy has probability `share`;
/// without that the guard has no weights. Preserves flow. Refused if flow enters `blocks` anywhere
/// but at `header`.
template <class G>
Plan<G> plan_version_loop(const G& graph, const Profile<G>& profile, BlockOf<G> header,
                          BlockList<G> blocks, std::optional<BranchProbability> share = {}) {
  Draft<G> draft(graph, profile, "plan_version_loop");
  const Region<G> loop(draft, header, blocks, "header", "blocks");
  if (auto refusal = detail::check_single_entry(draft, "blocks", loop)) return std::move(*refusal);
  const BranchProbability copy_share = share.value_or(BranchProbability::even());
  const auto copy = loop.copy(copy_share);
  loop.scale(copy_share.complement());
  const DraftBlock guard =
      detail::insert_branch(draft, loop.entries(), copy.head(), loop.head(),
                            share ? detail::Odds{*share, share->complement()} : detail::Odds{});
  if (!share) draft.normalize_zero_weights(guard);
  return draft.finish();
}

/// Applies `plan_version_loop` to a `Graph`.
template <class G>
AppliedTo<G> version_loop(G& graph, Profile<G>& profile, BlockOf<G> header, BlockList<G> blocks,
                          std::optional<BranchProbability> share = {}) {
  return apply_plan(graph, profile, plan_version_loop(graph, profile, header, blocks, share));
}

/// Hoists a loop-invariant exit: `test` loses its successor at `position`. New: a guard that takes
/// over the loop's entries and leads to {`header`, that successor}. Preserves flow, except in
/// `test` and the blocks before it. Clamps if an iteration can miss `test` or run it twice, or if
/// no other exit is taken. Refused unless the edge exits a single-entry loop from a branch.
template <class G>
Plan<G> plan_hoist_exit(const G& graph, const Profile<G>& profile, BlockOf<G> header,
                        BlockList<G> blocks, BlockOf<G> test, std::size_t position) {
  Draft<G> draft(graph, profile, "plan_hoist_exit");
  draft.refresh_frequencies();
  const Region<G> loop(draft, header, blocks, "header", "blocks");
  const DraftEdge exit{draft.block(test, "test"), position};
  if (auto refusal = detail::check_loop_exit(draft, loop, exit)) return std::move(*refusal);
  const detail::LoopIteration<G> iteration(draft, loop);
  const Amount hoisted_exit = iteration.get_edge_visits(exit);
  const Amount other_exits = iteration.sum_exits_except(exit);
  const Amount other_weights = draft.other_weights(exit);
  if (!draft.flow(exit).is_zero()) {
    const auto prefix = detail::find_blocks_before_test(draft, loop, exit.source);
    if (prefix.empty() || (other_exits.is_zero() && !other_weights.is_zero()))
      draft.report_clamped();
    if (other_exits.is_zero()) loop.scale(0);
    const Amount share = other_weights / (other_weights + draft.weight(exit));
    for (const DraftBlock block : prefix)
      draft.set_frequency(block, draft.frequency(block) * share);
  }
  detail::insert_branch(draft, loop.entries(), loop.head(), draft.target(exit),
                        {hoisted_exit.is_zero() ? Amount(1) : other_exits, hoisted_exit});
  for (const DraftBlock block : loop.blocks()) draft.draw_on_weights(block);
  draft.remove_edge(exit);
  return draft.finish();
}

/// Applies `plan_hoist_exit` to a `Graph`.
template <class G>
AppliedTo<G> hoist_exit(G& graph, Profile<G>& profile, BlockOf<G> header, BlockList<G> blocks,
                        BlockOf<G> test, std::size_t position) {
  return apply_plan(graph, profile,
                    plan_hoist_exit(graph, profile, header, blocks, test, position));
}

/// Sets the probability of the exit at `position` of `test` so that `header` runs `trips` times per
/// entry of the loop. Changes flow. Clamps if no probability achieves that. Refused unless the edge
/// exits a single-entry loop from a branch.
template <class G>
Plan<G> plan_set_trip_count(const G& graph, const Profile<G>& profile, BlockOf<G> header,
                            BlockList<G> blocks, BlockOf<G> test, std::size_t position,
                            Ratio trips) {
  using detail::absolute_difference;
  Draft<G> draft(graph, profile, "plan_set_trip_count");
  const Region<G> loop(draft, header, blocks, "header", "blocks");
  const DraftEdge exit{draft.block(test, "test"), position};
  if (auto refusal = detail::check_loop_exit(draft, loop, exit)) return std::move(*refusal);
  draft.report_flow_changed();
  draft.keep_weights();
  if (trips < Ratio::one()) draft.report_clamped();
  const Amount back_edge_count =
      trips < Ratio::one() ? Amount() : absolute_difference(Amount(trips), Amount(1));

  // An iteration must take a back edge `back_edge_count` times as often as an exit. Both
  // probabilities are linear in the odds of `exit`, given the paths before and after the test.
  const auto after = detail::solve_loop_iteration(draft, loop, exit.source, exit);
  const auto before = exit.source == loop.head()
                          ? detail::AbsorptionProbabilities{0, 0, 1}
                          : detail::solve_loop_iteration(draft, loop, loop.head(), exit);
  const Amount absorbed = after.back_edge + after.exit;
  const Amount back_if_never_taken = before.back_edge * absorbed + before.test * after.back_edge;
  const Amount exit_if_never_taken =
      back_edge_count * (before.exit * absorbed + before.test * after.exit);
  const Amount exit_if_always_taken = back_edge_count * (before.exit + before.test);
  const bool is_above_maximum = back_if_never_taken < exit_if_never_taken;
  const bool is_below_minimum = exit_if_always_taken < before.back_edge;
  if (is_above_maximum || is_below_minimum) draft.report_clamped();
  const Amount taken =
      is_above_maximum ? Amount() : absolute_difference(back_if_never_taken, exit_if_never_taken);
  const Amount not_taken =
      is_below_minimum ? Amount() : absolute_difference(exit_if_always_taken, before.back_edge);
  // If both are 0, this exit has no effect on the trip count.
  if (!(taken + not_taken).is_zero()) draft.set_odds(exit, taken, not_taken);
  return draft.finish();
}

/// Applies `plan_set_trip_count` to a `Graph`.
template <class G>
AppliedTo<G> set_trip_count(G& graph, Profile<G>& profile, BlockOf<G> header, BlockList<G> blocks,
                            BlockOf<G> test, std::size_t position, Ratio trips) {
  return apply_plan(graph, profile,
                    plan_set_trip_count(graph, profile, header, blocks, test, position, trips));
}

BLOCKFREQ_END_NAMESPACE
