// Rules that restructure two-way branches and the paths through a join. All preserve flow.
// docs/updates.md has a diagram of each.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include "../detail/update/rules/primitives.hpp"
#include "../detail/update/rules/refusals.hpp"
#include "apply.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// Turns a select in `block` into a branch to {new block, old successor}, with the weights
/// `if_true` and `if_false`. New: the block for the true side, which jumps to the old successor.
/// Refused unless `block` has one successor.
template <class G>
Plan<G> plan_unfold_select(const G& graph, const Profile<G>& profile, BlockOf<G> block,
                           Weight if_true, Weight if_false) {
  Draft<G> draft(graph, profile, "plan_unfold_select");
  const DraftEdge true_edge{draft.block(block, "block"), 0};
  if (draft.successor_count(true_edge.source) != 1) {
    return detail::refuse_successor_count(draft, "block", true_edge.source, "1");
  }
  const DraftBlock join = draft.target(true_edge);
  draft.clear_edges(true_edge.source);
  detail::add_branch_edges(draft, true_edge.source, join, join, {if_true, if_false});
  draft.normalize_zero_weights(true_edge.source);
  detail::insert_block(draft, {&true_edge, &true_edge + 1}, join);
  return draft.finish();
}

/// Applies `plan_unfold_select` to a `Graph`.
template <class G>
AppliedTo<G> unfold_select(G& graph, Profile<G>& profile, BlockOf<G> block, Weight if_true,
                           Weight if_false) {
  return apply_plan(graph, profile, plan_unfold_select(graph, profile, block, if_true, if_false));
}

/// If-conversion: replaces the branch in `block` by a select and a jump to `join`. The select takes
/// the branch's weights as they are. Each other successor is erased or, if it has other
/// predecessors, keeps their flow. Refused unless `block` has at least two successors, each of
/// which is `join` or leads only to `join`.
template <class G>
Plan<G> plan_convert_to_select(const G& graph, const Profile<G>& profile, BlockOf<G> block,
                               BlockOf<G> join) {
  Draft<G> draft(graph, profile, "plan_convert_to_select");
  const DraftBlock source = draft.block(block, "block");
  const DraftBlock target = draft.block(join, "join");
  if (draft.successor_count(source) < 2) {
    return detail::refuse_successor_count(draft, "block", source, "at least 2");
  }
  detail::KeyIndex<DraftBlock> arms(draft.allocator());
  for (std::size_t i = 0; i < draft.successor_count(source); ++i) {
    const DraftBlock arm = draft.target({source, i});
    if (arm == target || arms.find(arm) != detail::no_index) continue;
    if (!detail::leads_only_to(draft, arm, target)) {
      return draft.refuse(
          Refusal::pattern_mismatch,
          "block {}, a successor of `block`, does not lead only to `join` (block {})", arm, target);
    }
    arms.insert(arm);
  }
  for (detail::Index i = 0; i < arms.size(); ++i) {
    const Region<G> arm(draft, *draft.original(arms.key(i)), {}, "block");
    detail::eliminate_inflow(draft, arm.head(), arm.split_inflow({block}, "block"));
  }
  detail::replace_with_jump(draft, source, target);
  return draft.finish();
}

/// Applies `plan_convert_to_select` to a `Graph`.
template <class G>
AppliedTo<G> convert_to_select(G& graph, Profile<G>& profile, BlockOf<G> block, BlockOf<G> join) {
  return apply_plan(graph, profile, plan_convert_to_select(graph, profile, block, join));
}

/// Merges two branches into one `and` or `or`: the edge from `first` to `second` now leads to the
/// successor of `second` that `first` does not have. `second` is erased or, if it has other
/// predecessors, keeps their flow. Refused unless both are two-way branches with a common
/// successor, and `first` has one edge to `second`.
template <class G>
Plan<G> plan_merge_conditions(const G& graph, const Profile<G>& profile, BlockOf<G> first,
                              BlockOf<G> second) {
  Draft<G> draft(graph, profile, "plan_merge_conditions");
  const DraftBlock outer = draft.block(first, "first");
  const Region<G> region(draft, second, {}, "second");
  const DraftBlock inner = region.head();
  if (draft.successor_count(outer) != 2)
    return detail::refuse_successor_count(draft, "first", outer, "2");
  if (draft.successor_count(inner) != 2)
    return detail::refuse_successor_count(draft, "second", inner, "2");
  if (outer == inner) {
    return draft.refuse(Refusal::pattern_mismatch, "`first` and `second` are both block {}", outer);
  }
  const auto inflow = region.split_inflow({first}, "first");
  if (inflow.edges.size() != 1) {
    return draft.refuse(Refusal::pattern_mismatch,
                        "`first` (block {}) has {} edges to `second` (block {}), expected 1", outer,
                        inflow.edges.size(), inner);
  }
  const DraftEdge to_inner = inflow.edges[0];
  const DraftEdge outer_common = detail::get_sibling_edge(to_inner);
  const DraftBlock common = draft.target(outer_common);
  const DraftEdge inner_common{inner, draft.target({inner, 0}) == common ? 0U : 1U};
  const DraftEdge inner_other = detail::get_sibling_edge(inner_common);
  if (draft.target(inner_common) != common) {
    return draft.refuse(
        Refusal::pattern_mismatch,
        "`second` (block {}) has no edge to block {}, the other successor of `first`", inner,
        common);
  }

  const Amount inner_probability = draft.probability(to_inner);
  draft.set_odds(
      outer_common,
      draft.probability(outer_common) + inner_probability * draft.probability(inner_common),
      inner_probability * draft.probability(inner_other));
  draft.draw_on_weights(inner);
  draft.retarget(to_inner, draft.target(inner_other));
  detail::eliminate_inflow(draft, inner, inflow);
  return draft.finish();
}

/// Applies `plan_merge_conditions` to a `Graph`.
template <class G>
AppliedTo<G> merge_conditions(G& graph, Profile<G>& profile, BlockOf<G> first, BlockOf<G> second) {
  return apply_plan(graph, profile, plan_merge_conditions(graph, profile, first, second));
}

/// Splits a branch on an `or` or `and` into two tests. Both can take the successor at position
/// `shared`: the true side of an `or`, the false side of an `and`. The first test decides `share`
/// of the executions that go there, by default half. New: the second test, with the successors that
/// `block` had. Refused unless `block` has two successors and `shared` is 0 or 1.
template <class G>
Plan<G> plan_split_condition(const G& graph, const Profile<G>& profile, BlockOf<G> block,
                             std::size_t shared, std::optional<BranchProbability> share = {}) {
  using detail::TreeEdge;
  Draft<G> draft(graph, profile, "plan_split_condition");
  const DraftEdge edge{draft.block(block, "block"), shared};
  if (draft.successor_count(edge.source) != 2) {
    return detail::refuse_successor_count(draft, "block", edge.source, "2");
  }
  if (!draft.has(edge)) return detail::refuse_position(draft, "shared", edge);
  if (share) draft.keep_weights();
  const BranchProbability decided = share.value_or(BranchProbability::even());
  const std::size_t other = 1 - shared;
  TreeEdge tree[4];
  tree[shared] = TreeEdge::to_successor(0, shared, decided);
  tree[other] = TreeEdge::to_test(0, 1);
  tree[2 + shared] = TreeEdge::to_successor(1, shared, decided.complement());
  tree[2 + other] = TreeEdge::to_successor(1, other);
  detail::expand_branch(draft, edge.source, {tree, tree + 4});
  return draft.finish();
}

/// Applies `plan_split_condition` to a `Graph`.
template <class G>
AppliedTo<G> split_condition(G& graph, Profile<G>& profile, BlockOf<G> block, std::size_t shared,
                             std::optional<BranchProbability> share = {}) {
  return apply_plan(graph, profile, plan_split_condition(graph, profile, block, shared, share));
}

/// Threads `predecessors` past the branch in `block`, which is known to take the successor at
/// `position` for them. New: a copy of `block` that has only that successor. Clamps if they supply
/// more flow than that edge has. Refused if there is no such successor, or one of `predecessors` is
/// `block` or has no edge to it.
template <class G>
Plan<G> plan_thread_jump(const G& graph, const Profile<G>& profile, BlockOf<G> block,
                         BlockList<G> predecessors, std::size_t position) {
  Draft<G> draft(graph, profile, "plan_thread_jump");
  draft.refresh_frequencies();
  const Region<G> branch(draft, block, {}, "block");
  const DraftEdge edge{branch.head(), position};
  if (!draft.has(edge)) return detail::refuse_position(draft, "position", edge);
  const auto inflow = branch.split_inflow(predecessors, "predecessors");
  if (inflow.non_predecessor)
    return detail::refuse_non_predecessor(draft, branch, *inflow.non_predecessor);
  const DraftBlock copy = draft.add_copy(branch.head(), inflow.selected_flow);
  draft.add_edge(copy, draft.target(edge));
  draft.divert_flow(edge, inflow.selected_flow, inflow.remaining_flow);
  draft.retarget(inflow.edges, copy);
  return draft.finish();
}

/// Applies `plan_thread_jump` to a `Graph`.
template <class G>
AppliedTo<G> thread_jump(G& graph, Profile<G>& profile, BlockOf<G> block, BlockList<G> predecessors,
                         std::size_t position) {
  return apply_plan(graph, profile,
                    plan_thread_jump(graph, profile, block, predecessors, position));
}

/// Gives `predecessors` their own copy of `block`, and of the further blocks in `tail`. New: the
/// copies, in the order of `tail`; `block` comes first if it is not listed. Refused if flow enters
/// `tail` anywhere but at `block`, or one of `predecessors` would be copied or has no edge to
/// `block`.
template <class G>
Plan<G> plan_duplicate_tail(const G& graph, const Profile<G>& profile, BlockOf<G> block,
                            BlockList<G> predecessors, BlockList<G> tail = {}) {
  Draft<G> draft(graph, profile, "plan_duplicate_tail");
  const Region<G> region(draft, block, tail, "block", "tail");
  if (auto refusal = detail::check_single_entry(draft, "tail", region)) return std::move(*refusal);
  const auto inflow = region.split_inflow(predecessors, "predecessors");
  if (inflow.non_predecessor)
    return detail::refuse_non_predecessor(draft, region, *inflow.non_predecessor);
  detail::clone_region(draft, region, inflow.edges, inflow.remaining_flow);
  return draft.finish();
}

/// Applies `plan_duplicate_tail` to a `Graph`.
template <class G>
AppliedTo<G> duplicate_tail(G& graph, Profile<G>& profile, BlockOf<G> block,
                            BlockList<G> predecessors, BlockList<G> tail = {}) {
  return apply_plan(graph, profile, plan_duplicate_tail(graph, profile, block, predecessors, tail));
}

BLOCKFREQ_END_NAMESPACE
