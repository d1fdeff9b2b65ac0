// Rules that edit the successor list of one block. None adds a block. docs/updates.md has a diagram
// of each.
#pragma once

#include <cstddef>
#include <optional>

#include "../detail/update/rules/primitives.hpp"
#include "../detail/update/rules/refusals.hpp"
#include "apply.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// Appends `target` to the successors of `source`, with probability `share`; the other successors
/// keep their proportions. Without `share` the probability is 0, except that a branch without
/// weights stays so. Changes flow if the new edge is taken.
template <class G>
Plan<G> plan_add_edge(const G& graph, const Profile<G>& profile, BlockOf<G> source,
                      BlockOf<G> target, std::optional<BranchProbability> share = {}) {
  Draft<G> draft(graph, profile, "plan_add_edge");
  const DraftBlock block = draft.block(source, "source");
  const DraftEdge added{block, draft.successor_count(block)};
  draft.add_edge(block, draft.block(target, "target"), added.position == 0 ? 1 : 0);
  if (share && added.position != 0) {
    draft.keep_weights();
    if (!share->is_zero()) draft.set_odds(added, *share, share->complement());
  }
  draft.allow_flow_change();
  return draft.finish();
}

/// Applies `plan_add_edge` to a `Graph`.
template <class G>
AppliedTo<G> add_edge(G& graph, Profile<G>& profile, BlockOf<G> source, BlockOf<G> target,
                      std::optional<BranchProbability> share = {}) {
  return apply_plan(graph, profile, plan_add_edge(graph, profile, source, target, share));
}

/// Exchanges the successors of `block` at the positions `first` and `second`, with their weights.
/// Preserves flow. Refused if either does not exist.
template <class G>
Plan<G> plan_swap_successors(const G& graph, const Profile<G>& profile, BlockOf<G> block,
                             std::size_t first = 0, std::size_t second = 1) {
  Draft<G> draft(graph, profile, "plan_swap_successors");
  const DraftBlock source = draft.block(block, "block");
  if (!draft.has({source, first})) return detail::refuse_position(draft, "first", {source, first});
  if (!draft.has({source, second}))
    return detail::refuse_position(draft, "second", {source, second});
  draft.swap_edges(source, first, second);
  return draft.finish();
}

/// Applies `plan_swap_successors` to a `Graph`.
template <class G>
AppliedTo<G> swap_successors(G& graph, Profile<G>& profile, BlockOf<G> block, std::size_t first = 0,
                             std::size_t second = 1) {
  return apply_plan(graph, profile, plan_swap_successors(graph, profile, block, first, second));
}

/// Removes the successor of `block` at `position`; the others keep their proportions. Clamps if
/// that changes the flow into a block. Refused if there is no such successor.
template <class G>
Plan<G> plan_remove_successor(const G& graph, const Profile<G>& profile, BlockOf<G> block,
                              std::size_t position) {
  Draft<G> draft(graph, profile, "plan_remove_successor");
  const DraftEdge edge{draft.block(block, "block"), position};
  if (!draft.has(edge)) return detail::refuse_position(draft, "position", edge);
  draft.remove_edge(edge);
  return draft.finish();
}

/// Applies `plan_remove_successor` to a `Graph`.
template <class G>
AppliedTo<G> remove_successor(G& graph, Profile<G>& profile, BlockOf<G> block,
                              std::size_t position) {
  return apply_plan(graph, profile, plan_remove_successor(graph, profile, block, position));
}

/// Removes all successors of `block` but the one at position `kept`. Clamps if that changes the
/// flow into a block. Refused if there is no such successor.
template <class G>
Plan<G> plan_fold_branch(const G& graph, const Profile<G>& profile, BlockOf<G> block,
                         std::size_t kept) {
  Draft<G> draft(graph, profile, "plan_fold_branch");
  const DraftEdge edge{draft.block(block, "block"), kept};
  if (!draft.has(edge)) return detail::refuse_position(draft, "kept", edge);
  detail::replace_with_jump(draft, edge.source, draft.target(edge));
  return draft.finish();
}

/// Applies `plan_fold_branch` to a `Graph`.
template <class G>
AppliedTo<G> fold_branch(G& graph, Profile<G>& profile, BlockOf<G> block, std::size_t kept) {
  return apply_plan(graph, profile, plan_fold_branch(graph, profile, block, kept));
}

/// Removes the successor of `block` at position `removed`, and adds its weight to the one at
/// `kept`. Changes flow if the two are different blocks and the removed edge was taken. Refused if
/// either does not exist, or the positions are equal.
template <class G>
Plan<G> plan_merge_successors(const G& graph, const Profile<G>& profile, BlockOf<G> block,
                              std::size_t kept, std::size_t removed) {
  Draft<G> draft(graph, profile, "plan_merge_successors");
  const DraftEdge kept_edge{draft.block(block, "block"), kept};
  const DraftEdge removed_edge{kept_edge.source, removed};
  if (!draft.has(kept_edge)) return detail::refuse_position(draft, "kept", kept_edge);
  if (!draft.has(removed_edge)) return detail::refuse_position(draft, "removed", removed_edge);
  if (kept == removed) {
    return draft.refuse(Refusal::bad_argument, "`kept` and `removed` are both {}", kept);
  }
  if (draft.target(removed_edge) != draft.target(kept_edge)) draft.allow_flow_change();
  draft.move_flow(removed_edge, kept_edge);
  draft.remove_edge(removed_edge);
  return draft.finish();
}

/// Applies `plan_merge_successors` to a `Graph`.
template <class G>
AppliedTo<G> merge_successors(G& graph, Profile<G>& profile, BlockOf<G> block, std::size_t kept,
                              std::size_t removed) {
  return apply_plan(graph, profile, plan_merge_successors(graph, profile, block, kept, removed));
}

/// Replaces the successor of `source` at `position` by `target`; the edge keeps its weight. Changes
/// flow. Refused if there is no such successor.
template <class G>
Plan<G> plan_retarget_edge(const G& graph, const Profile<G>& profile, BlockOf<G> source,
                           std::size_t position, BlockOf<G> target) {
  Draft<G> draft(graph, profile, "plan_retarget_edge");
  const DraftEdge edge{draft.block(source, "source"), position};
  if (!draft.has(edge)) return detail::refuse_position(draft, "position", edge);
  draft.retarget(edge, draft.block(target, "target"));
  draft.report_flow_changed();
  return draft.finish();
}

/// Applies `plan_retarget_edge` to a `Graph`.
template <class G>
AppliedTo<G> retarget_edge(G& graph, Profile<G>& profile, BlockOf<G> source, std::size_t position,
                           BlockOf<G> target) {
  return apply_plan(graph, profile, plan_retarget_edge(graph, profile, source, position, target));
}

/// Replaces the weights of `block` by `weights`, scaled to the host's width. Changes flow. Refused
/// unless there is one for each successor.
template <class G>
Plan<G> plan_set_weights(const G& graph, const Profile<G>& profile, BlockOf<G> block,
                         List<Weight> weights) {
  Draft<G> draft(graph, profile, "plan_set_weights");
  const DraftBlock source = draft.block(block, "block");
  const auto new_weights = detail::to_buffer(weights, draft.allocator());
  const std::size_t successor_count = draft.successor_count(source);
  if (new_weights.size() != successor_count) {
    return draft.refuse(Refusal::bad_argument,
                        "`weights` has {} element{}, but block {} has {} successor{}",
                        new_weights.size(), detail::get_plural_suffix(new_weights.size()), source,
                        successor_count, detail::get_plural_suffix(successor_count));
  }
  for (detail::Index i = 0; i < successor_count; ++i) draft.set_weight({source, i}, new_weights[i]);
  draft.normalize_zero_weights(source);
  draft.report_flow_changed();
  return draft.finish();
}

/// Applies `plan_set_weights` to a `Graph`.
template <class G>
AppliedTo<G> set_weights(G& graph, Profile<G>& profile, BlockOf<G> block, List<Weight> weights) {
  return apply_plan(graph, profile, plan_set_weights(graph, profile, block, weights));
}

BLOCKFREQ_END_NAMESPACE
