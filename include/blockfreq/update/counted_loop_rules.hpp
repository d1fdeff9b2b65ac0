// Rules that divide the iterations of a counted loop among several loops. A counted loop has one
// back edge, from a two-way latch whose other successor is the exit. Loops and their copies are
// given as in loop_rules.hpp, and docs/updates.md has a diagram of each rule.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "../detail/update/rules/loop_iteration.hpp"
#include "../detail/update/rules/primitives.hpp"
#include "../detail/update/rules/refusals.hpp"
#include "../detail/update/rules/trip_count_models.hpp"
#include "apply.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// Where the remainder loop runs.
enum class Remainder : std::uint8_t {
  before,  ///< Before the unrolled loop, as a prologue.
  after,   ///< After the unrolled loop, as an epilogue.
};

/// Unrolls a counted loop by `factor`; the original becomes the remainder loop. New: `factor`
/// copies of the loop, of which only the last keeps the latch's exit; then a guard, to {first loop,
/// past it}; then a check, to {second loop, exit}. Skipping the unrolled loop leads to the
/// remainder loop, and skipping that to the check. Other exits stay in every copy. Preserves flow.
/// Refused if `factor` is below 2, or unless the loop has one entry and one back edge, from a
/// two-way latch that exits it.
template <class G>
Plan<G> plan_unroll_with_remainder(const G& graph, const Profile<G>& profile, BlockOf<G> header,
                                   BlockList<G> blocks, std::size_t factor, Remainder where) {
  Draft<G> draft(graph, profile, "plan_unroll_with_remainder");
  draft.refresh_frequencies();
  const Region<G> loop(draft, header, blocks, "header", "blocks");
  if (factor < 2) return detail::refuse_below_minimum(draft, "factor", factor, 2);
  if (auto refusal = detail::check_loop_copies(draft, loop, "factor", factor))
    return std::move(*refusal);
  if (auto refusal = detail::check_counted_loop(draft, loop)) return std::move(*refusal);
  const DraftEdge back_edge = loop.back_edges()[0];
  const DraftEdge exit = detail::get_sibling_edge(back_edge);
  const DraftBlock exit_block = draft.target(exit);

  const bool is_remainder_first = where == Remainder::before;
  const detail::LoopIteration<G> iteration(draft, loop);
  const Amount latch_probability = iteration.get_visits(back_edge.source);
  const auto model = detail::compute_remainder_model(
      is_remainder_first, factor, {draft.probability(back_edge), draft.probability(exit)},
      latch_probability, iteration.get_exit_probability());
  const auto copies =
      detail::clone_loop(draft, loop, factor, model.first_copy_share, latch_probability);
  const DraftBlock guard = draft.intercept(loop.entries());
  const DraftBlock check = draft.add_block(draft.frequency(loop.head()) * model.check_share);
  loop.scale(model.remainder_share);

  const DraftBlock unrolled = copies[0].head();
  const auto last_copy = copies[copies.size() - 1];
  for (const auto copy : copies.span(0, copies.size() - 1)) draft.remove_edge(copy[exit]);
  draft.retarget(last_copy[back_edge], unrolled);
  detail::set_odds(draft, last_copy[back_edge], model.unrolled_latch);
  detail::set_odds(draft, back_edge, model.remainder_latch);
  if (is_remainder_first) {
    detail::add_branch_edges(draft, guard, loop.head(), check, model.guard);
    draft.retarget(exit, check);
    detail::add_branch_edges(draft, check, unrolled, exit_block, model.check);
  } else {
    detail::add_branch_edges(draft, guard, unrolled, loop.head(), model.guard);
    draft.retarget(last_copy[exit], check);
    detail::add_branch_edges(draft, check, loop.head(), exit_block, model.check);
  }
  return draft.finish();
}

/// Applies `plan_unroll_with_remainder` to a `Graph`.
template <class G>
AppliedTo<G> unroll_with_remainder(G& graph, Profile<G>& profile, BlockOf<G> header,
                                   BlockList<G> blocks, std::size_t factor, Remainder where) {
  return apply_plan(graph, profile,
                    plan_unroll_with_remainder(graph, profile, header, blocks, factor, where));
}

namespace detail {

/// The model's cost and rounding error grow with the width.
inline constexpr std::size_t max_vector_width = 65536;

template <class G>
std::optional<Plan<G>> check_vector_loop(Draft<G>& draft, const Region<G>& loop, std::size_t width,
                                         std::size_t epilogue_width) {
  if (width < 2 || width > max_vector_width) {
    return draft.refuse(Refusal::bad_argument, "`width` is {}, expected 2 to {}", width,
                        max_vector_width);
  }
  if (epilogue_width == 1 || epilogue_width >= width) {
    return draft.refuse(Refusal::bad_argument,
                        "`epilogue_width` is {}, expected 0, or at least 2 and below `width` ({})",
                        epilogue_width, width);
  }
  if (auto refusal = check_loop(draft, loop)) return refusal;
  if (auto refusal = check_counted_loop(draft, loop)) return refusal;
  const DraftBlock latch = loop.back_edges()[0].source;
  std::optional<DraftBlock> exiting_block;
  for (const DraftBlock block : loop.blocks()) {
    if (draft.successor_count(block) == 0) exiting_block = block;
  }
  for_each_exit_edge(draft, loop, [&](DraftEdge edge) {
    if (edge.source != latch) exiting_block = edge.source;
  });
  if (!exiting_block) return std::nullopt;
  return draft.refuse(Refusal::pattern_mismatch,
                      "`blocks` has block {}, which exits the loop; only the latch (block {}) may",
                      *exiting_block, latch);
}

}  // namespace detail

/// Vectorizes a counted loop. One iteration of the vector loop does the work of `width` iterations,
/// one of the vector epilogue that of `epilogue_width`, and the original runs the rest. New: the
/// vector loop and the epilogue, each a copy of the loop; then five tests:
///
/// 1. the guard, which takes over the loop's entries, to {test 2, original};
/// 2. to {vector loop, epilogue};
/// 3. after the vector loop, to {test 4, exit};
/// 4. to {epilogue, original};
/// 5. after the epilogue, to {original, exit}.
///
/// If `epilogue_width` is 0, the new blocks are the vector loop; the guard, to {vector loop,
/// original}; and test 3, to {original, exit}. Preserves flow outside the loop. Refused unless
/// `2 <= epilogue_width < width <= 65536` or there is no epilogue, and the loop has one entry, one
/// back edge and one exit, at its two-way latch.
template <class G>
Plan<G> plan_vectorize_loop(const G& graph, const Profile<G>& profile, BlockOf<G> header,
                            BlockList<G> blocks, std::size_t width,
                            std::size_t epilogue_width = 0) {
  Draft<G> draft(graph, profile, "plan_vectorize_loop");
  const Region<G> loop(draft, header, blocks, "header", "blocks");
  if (auto refusal = detail::check_vector_loop(draft, loop, width, epilogue_width)) {
    return std::move(*refusal);
  }
  const DraftEdge back_edge = loop.back_edges()[0];
  const DraftEdge exit = detail::get_sibling_edge(back_edge);
  const DraftBlock exit_block = draft.target(exit);
  const DraftBlock scalar = loop.head();
  const auto model =
      detail::compute_vector_model({draft.probability(back_edge), draft.probability(exit)}, width,
                                   epilogue_width == 0 ? width : epilogue_width);
  const auto copy_loop = [&](Amount share, detail::Odds latch) {
    const auto copy = loop.copy(share);
    detail::set_odds(draft, copy[back_edge], latch);
    return copy;
  };
  const auto insert_test = [&](DraftEdge edge, DraftBlock first, DraftBlock second,
                               detail::Odds odds) {
    return detail::insert_branch(draft, {&edge, &edge + 1}, first, second, odds);
  };

  // Each test is inserted on an edge whose source has its final frequency and weights.
  const auto vector = copy_loop(model.vector_share, model.vector_latch);
  std::optional<typename Region<G>::Copy> epilogue;
  if (epilogue_width != 0) epilogue = copy_loop(model.epilogue_share, model.epilogue_latch);
  const DraftBlock guard =
      detail::insert_branch(draft, loop.entries(), vector.head(), scalar, model.guard);
  if (epilogue) insert_test({guard, 0}, vector.head(), epilogue->head(), model.width_check);
  const DraftBlock remainder_check =
      insert_test(vector[exit], scalar, exit_block, model.remainder_check);
  if (epilogue) {
    insert_test({remainder_check, 0}, epilogue->head(), scalar, model.epilogue_check);
    insert_test((*epilogue)[exit], scalar, exit_block, model.scalar_check);
  }
  loop.scale(model.scalar_share);
  detail::set_odds(draft, back_edge, model.scalar_latch);
  return draft.finish();
}

/// Applies `plan_vectorize_loop` to a `Graph`.
template <class G>
AppliedTo<G> vectorize_loop(G& graph, Profile<G>& profile, BlockOf<G> header, BlockList<G> blocks,
                            std::size_t width, std::size_t epilogue_width = 0) {
  return apply_plan(graph, profile,
                    plan_vectorize_loop(graph, profile, header, blocks, width, epilogue_width));
}

BLOCKFREQ_END_NAMESPACE
