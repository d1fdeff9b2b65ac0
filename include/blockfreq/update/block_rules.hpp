// Rules that add, erase, split and merge blocks. All preserve flow. docs/updates.md has a diagram
// of each.
#pragma once

#include <cstddef>

#include "../detail/update/edge_split_planner.hpp"
#include "../detail/update/rules/primitives.hpp"
#include "../detail/update/rules/refusals.hpp"
#include "apply.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// Adds a block without predecessors. New: that block, with `successors` and frequency 0. Refused
/// unless `weights` is empty or has one element for each successor.
template <class G>
Plan<G> plan_add_block(const G& graph, const Profile<G>& profile, BlockList<G> successors = {},
                       List<Weight> weights = {}) {
  Draft<G> draft(graph, profile, "plan_add_block");
  const auto targets = detail::to_buffer(successors, draft.allocator());
  auto edge_weights = detail::to_buffer(weights, draft.allocator());
  if (edge_weights.empty()) edge_weights.resize(targets.size());
  if (edge_weights.size() != targets.size()) {
    return draft.refuse(Refusal::bad_argument,
                        "`weights` has {} element{}, but `successors` has {}", edge_weights.size(),
                        detail::get_plural_suffix(edge_weights.size()), targets.size());
  }
  const DraftBlock added = draft.add_block(0);
  for (detail::Index i = 0; i < targets.size(); ++i) {
    draft.add_edge(added, draft.block(targets[i], "successors"), edge_weights[i]);
  }
  if (!targets.empty()) draft.normalize_zero_weights(added);
  return draft.finish();
}

/// Applies `plan_add_block` to a `Graph`.
template <class G>
AppliedTo<G> add_block(G& graph, Profile<G>& profile, BlockList<G> successors = {},
                       List<Weight> weights = {}) {
  return apply_plan(graph, profile, plan_add_block(graph, profile, successors, weights));
}

/// Erases `blocks`. Refused if one of them is an entry of the function, or has a predecessor that
/// is not in `blocks`.
template <class G>
Plan<G> plan_erase_blocks(const G& graph, const Profile<G>& profile, BlockList<G> blocks) {
  Draft<G> draft(graph, profile, "plan_erase_blocks");
  const auto listed = detail::to_buffer(blocks, draft.allocator());
  if (listed.empty()) return draft.finish();
  const Region<G> dead(draft, listed[0], listed, "blocks", "blocks");
  if (!dead.entries().empty() || !dead.side_entries().empty()) {
    const DraftEdge edge = dead.entries().empty() ? dead.side_entries()[0] : dead.entries()[0];
    if (!draft.original(edge.source)) {
      return draft.refuse(Refusal::has_predecessors,
                          "`blocks` has block {}, an entry of the function", draft.target(edge));
    }
    return draft.refuse(Refusal::has_predecessors,
                        "`blocks` has block {}, but not its predecessor, block {}",
                        draft.target(edge), edge.source);
  }
  for (const DraftBlock block : dead.blocks()) draft.erase(block);
  return draft.finish();
}

/// Applies `plan_erase_blocks` to a `Graph`.
template <class G>
AppliedTo<G> erase_blocks(G& graph, Profile<G>& profile, BlockList<G> blocks) {
  return apply_plan(graph, profile, plan_erase_blocks(graph, profile, blocks));
}

/// Splits `block` in two. New: the second half, which takes over the successors and weights of
/// `block` and has its frequency.
template <class G>
Plan<G> plan_split_block(const G& graph, const Profile<G>& profile, BlockOf<G> block) {
  Draft<G> draft(graph, profile, "plan_split_block");
  const DraftBlock head = draft.block(block, "block");
  detail::extract_tail(draft, {&head, &head + 1});
  return draft.finish();
}

/// Applies `plan_split_block` to a `Graph`.
template <class G>
AppliedTo<G> split_block(G& graph, Profile<G>& profile, BlockOf<G> block) {
  return apply_plan(graph, profile, plan_split_block(graph, profile, block));
}

/// Gives `first` the successors and weights of `second`, and erases `second`. Refused unless
/// `first` leads only to `second`, and nothing else leads to `second`.
template <class G>
Plan<G> plan_merge_blocks(const G& graph, const Profile<G>& profile, BlockOf<G> first,
                          BlockOf<G> second) {
  Draft<G> draft(graph, profile, "plan_merge_blocks");
  const DraftBlock kept = draft.block(first, "first");
  const Region<G> merged(draft, second, {}, "second");
  if (kept == merged.head()) {
    return draft.refuse(Refusal::pattern_mismatch, "`first` and `second` are both block {}", kept);
  }
  if (!detail::leads_only_to(draft, kept, merged.head())) {
    return draft.refuse(Refusal::pattern_mismatch,
                        "`first` (block {}) does not lead only to `second` (block {})", kept,
                        merged.head());
  }
  const auto inflow = merged.split_inflow({first}, "first");
  if (inflow.has_other_edges) {
    return draft.refuse(Refusal::has_predecessors,
                        "`second` (block {}) is an entry, or has a predecessor other than block {}",
                        merged.head(), kept);
  }
  draft.copy_edges(merged.head(), kept);
  detail::eliminate_inflow(draft, merged.head(), inflow);
  return draft.finish();
}

/// Applies `plan_merge_blocks` to a `Graph`.
template <class G>
AppliedTo<G> merge_blocks(G& graph, Profile<G>& profile, BlockOf<G> first, BlockOf<G> second) {
  return apply_plan(graph, profile, plan_merge_blocks(graph, profile, first, second));
}

/// Splits the edge from `source` to its successor at `position`. New: a block on that edge, with
/// the edge's frequency. Refused if there is no such successor.
template <class G>
Plan<G> plan_split_edge(const G& graph, const Profile<G>& profile, BlockOf<G> source,
                        std::size_t position) {
  const detail::EdgeSplitPlanner<G> planner(graph, detail::ProfileState<G>::of(profile), source,
                                            position);
  if (planner.is_applicable()) return detail::PlanAccess::make_plan(planner, "plan_split_edge");
  Draft<G> draft(graph, profile, "plan_split_edge");
  const DraftEdge edge{draft.block(source, "source"), position};
  if (!draft.has(edge)) return detail::refuse_position(draft, "position", edge);
  detail::insert_block(draft, {&edge, &edge + 1}, draft.target(edge));
  return draft.finish();
}

/// Applies `plan_split_edge` to a `Graph`.
template <class G>
AppliedTo<G> split_edge(G& graph, Profile<G>& profile, BlockOf<G> source, std::size_t position) {
  return apply_plan(graph, profile, plan_split_edge(graph, profile, source, position));
}

/// Moves all edges from `predecessors` to `block` onto a common block. New: that block, which jumps
/// to `block`. Refused if one of `predecessors` has no edge to `block`.
template <class G>
Plan<G> plan_split_predecessors(const G& graph, const Profile<G>& profile, BlockOf<G> block,
                                BlockList<G> predecessors) {
  Draft<G> draft(graph, profile, "plan_split_predecessors");
  const Region<G> join(draft, block, {}, "block");
  const auto inflow =
      join.split_inflow(predecessors, "predecessors", /*may_select_back_edges=*/true);
  if (inflow.non_predecessor) {
    return draft.refuse(Refusal::not_a_predecessor,
                        "`predecessors` has block {}, which has no edge to block {}",
                        *inflow.non_predecessor, join.head());
  }
  detail::insert_block(draft, inflow.edges, join.head());
  return draft.finish();
}

/// Applies `plan_split_predecessors` to a `Graph`.
template <class G>
AppliedTo<G> split_predecessors(G& graph, Profile<G>& profile, BlockOf<G> block,
                                BlockList<G> predecessors) {
  return apply_plan(graph, profile, plan_split_predecessors(graph, profile, block, predecessors));
}

/// Erases `block`, and retargets the edges into it to its successor. If `block` is an entry, the
/// successor becomes that entry. Refused unless `block` leads to exactly one other block.
template <class G>
Plan<G> plan_bypass_block(const G& graph, const Profile<G>& profile, BlockOf<G> block) {
  Draft<G> draft(graph, profile, "plan_bypass_block");
  const Region<G> region(draft, block, {}, "block");
  const DraftEdge edge{region.head(), 0};
  if (!draft.has(edge) || draft.target(edge) == region.head() ||
      !detail::leads_only_to(draft, region.head(), draft.target(edge))) {
    return draft.refuse(Refusal::pattern_mismatch,
                        "`block` (block {}) does not lead to exactly one other block",
                        region.head());
  }
  draft.retarget(region.entries(), draft.target(edge));
  draft.erase(region.head());
  return draft.finish();
}

/// Applies `plan_bypass_block` to a `Graph`.
template <class G>
AppliedTo<G> bypass_block(G& graph, Profile<G>& profile, BlockOf<G> block) {
  return apply_plan(graph, profile, plan_bypass_block(graph, profile, block));
}

/// Moves the common tail of `blocks`, with their terminator, to a block that they all jump to. New:
/// that block, whose probabilities are theirs averaged by frequency. Refused if `blocks` is empty,
/// or unless all have the same successors in the same order.
template <class G>
Plan<G> plan_merge_tails(const G& graph, const Profile<G>& profile, BlockList<G> blocks) {
  Draft<G> draft(graph, profile, "plan_merge_tails");
  draft.refresh_frequencies();
  const auto listed = detail::to_buffer(blocks, draft.allocator());
  if (listed.empty()) return draft.refuse(Refusal::bad_argument, "`blocks` is empty");
  const Region<G> tails(draft, listed[0], listed, "blocks", "blocks");
  const std::size_t successor_count = draft.successor_count(tails.head());
  for (const DraftBlock block : tails.blocks()) {
    bool is_equal = draft.successor_count(block) == successor_count;
    for (std::size_t i = 0; is_equal && i < successor_count; ++i) {
      is_equal = draft.target({block, i}) == draft.target({tails.head(), i});
    }
    if (is_equal) continue;
    return draft.refuse(Refusal::pattern_mismatch,
                        "`blocks` has blocks {} and {}, whose successor lists differ", tails.head(),
                        block);
  }
  detail::extract_tail(draft, tails.blocks());
  return draft.finish();
}

/// Applies `plan_merge_tails` to a `Graph`.
template <class G>
AppliedTo<G> merge_tails(G& graph, Profile<G>& profile, BlockList<G> blocks) {
  return apply_plan(graph, profile, plan_merge_tails(graph, profile, blocks));
}

/// Makes each of `exits` jump to a common exit. New: that exit, with the sum of their frequencies.
/// Refused if `exits` is empty, or one of them has a successor.
template <class G>
Plan<G> plan_unify_exits(const G& graph, const Profile<G>& profile, BlockList<G> exits) {
  Draft<G> draft(graph, profile, "plan_unify_exits");
  const auto listed = detail::to_buffer(exits, draft.allocator());
  if (listed.empty()) return draft.refuse(Refusal::bad_argument, "`exits` is empty");
  const Region<G> region(draft, listed[0], listed, "exits", "exits");
  for (const DraftBlock block : region.blocks()) {
    if (draft.successor_count(block) == 0) continue;
    return draft.refuse(Refusal::pattern_mismatch, "`exits` has block {}, which has a successor",
                        block);
  }
  detail::extract_tail(draft, region.blocks());
  return draft.finish();
}

/// Applies `plan_unify_exits` to a `Graph`.
template <class G>
AppliedTo<G> unify_exits(G& graph, Profile<G>& profile, BlockList<G> exits) {
  return apply_plan(graph, profile, plan_unify_exits(graph, profile, exits));
}

BLOCKFREQ_END_NAMESPACE
