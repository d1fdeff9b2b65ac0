// Rules that move code between functions. docs/updates.md has a diagram of each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "../detail/update/rules/call_edits.hpp"
#include "../detail/update/rules/loop_iteration.hpp"
#include "../detail/update/rules/primitives.hpp"
#include "../detail/update/rules/refusals.hpp"
#include "apply.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// The entry count of a callee after its call in block `call` of another function is inlined:
/// `callee_entries` less the executions of that call. It is clamped to 0 if they are more. The
/// callee's frequencies do not change. For a recursive call use `entry_count_after_self_inlining`.
template <class G>
Checked<Count> entry_count_after_inlining(Count callee_entries, const Profile<G>& caller,
                                          BlockOf<G> call, Count caller_entries) {
  return checked_subtract(callee_entries, caller.count(call, caller_entries));
}

/// The entry count of a function after its recursive call in block `call` is inlined into itself:
/// `entries / (1 + f)`, where `f` is the frequency of `call`, since each remaining entry also does
/// the work of `f` former ones. It rounds to the nearest, except that a positive count is at least
/// 1. `profile` may be that from before or after the inlining.
template <class G>
Count entry_count_after_self_inlining(Count entries, const Profile<G>& profile, BlockOf<G> call) {
  const Amount remaining = Amount(entries) / (Amount(1) + profile.frequency(call));
  return remaining.is_zero() || Amount(1) < remaining ? remaining.as<Count>() : Count::one();
}

/// Inlines `callee`, which may be `graph` itself, at the call in block `call`. New: a copy of each
/// block of `callee`, in the order of its trait `blocks`; then the rest of `call`, which takes over
/// its successors. Copies without successors jump there, except those of `dead_ends`. Changes flow
/// if one of `dead_ends` runs, and otherwise preserves it. Refused if `callee` has no blocks.
template <class G>
Plan<G> plan_inline_call(const G& graph, const Profile<G>& profile, BlockOf<G> call,
                         const G& callee, const Profile<G>& callee_profile,
                         BlockList<G> dead_ends = {}) {
  Draft<G> draft(graph, profile, "plan_inline_call");
  const DraftBlock call_site = draft.block(call, "call");
  if (!detail::Host<G>::has_blocks(callee)) {
    return draft.refuse(Refusal::pattern_mismatch, "`callee` has no blocks");
  }
  const auto& callee_state = detail::ProfileState<G>::of(callee_profile);
  if (callee_state.options().zero_is_rare !=
      detail::ProfileState<G>::of(profile).options().zero_is_rare) {
    draft.report_flow_changed();
  }
  detail::CalleeCopy<G> copy(draft, callee, callee_state, draft.frequency(call_site));
  const DraftBlock continuation = detail::extract_tail(draft, {&call_site, &call_site + 1});
  copy.copy_edges(continuation, dead_ends);
  copy.connect_entries(call_site);
  return draft.finish();
}

/// Applies `plan_inline_call` to a `Graph`.
template <class G>
AppliedTo<G> inline_call(G& graph, Profile<G>& profile, BlockOf<G> call, const G& callee,
                         const Profile<G>& callee_profile, BlockList<G> dead_ends = {}) {
  return apply_plan(graph, profile,
                    plan_inline_call(graph, profile, call, callee, callee_profile, dead_ends));
}

/// Moves the region of `head` and `blocks` to a new function, and erases it. New: a block that
/// calls the function, with one successor for each block that the region led to, in the order of
/// `blocks` and their successors; then, if some of `blocks` have no successors, one last successor
/// that stands for them. Preserves flow. The outlined blocks keep their weights, and their entry
/// count is the call's count. Refused if an edge enters the region anywhere but at `head`.
template <class G>
Plan<G> plan_outline(const G& graph, const Profile<G>& profile, BlockOf<G> head,
                     BlockList<G> blocks) {
  Draft<G> draft(graph, profile, "plan_outline");
  draft.refresh_frequencies();
  const Region<G> region(draft, head, blocks, "head", "blocks");
  if (!region.side_entries().empty()) {
    return detail::refuse_side_entry(draft, "blocks", region, region.side_entries()[0]);
  }
  const detail::LoopIteration<G> iteration(draft, region);
  const auto targets = detail::find_exit_targets(draft, region);
  const DraftBlock call = draft.intercept(region.entries());
  for (detail::Index i = 0; i < targets.size(); ++i) draft.add_edge(call, targets.key(i), 0);
  detail::for_each_exit_edge(draft, region, [&](DraftEdge exit) {
    const DraftEdge edge{call, targets.find(draft.target(exit))};
    draft.set_weight(edge, draft.weight(edge) + iteration.get_edge_visits(exit));
  });

  std::optional<Amount> return_weight;
  for (const DraftBlock block : region.blocks()) {
    if (draft.successor_count(block) != 0) continue;
    return_weight = return_weight.value_or(0) + iteration.get_visits(block);
  }
  if (return_weight) {
    const Amount frequency =
        draft.frequency(call) * *return_weight / iteration.get_exit_probability();
    draft.add_edge(call, draft.add_block(frequency), *return_weight);
  }
  for (const DraftBlock block : region.blocks()) draft.erase(block);
  return draft.finish();
}

/// Applies `plan_outline` to a `Graph`, and assigns the new function to `outlined`: the region's
/// blocks in order, then an exit for each block that it led to. A refusal leaves `outlined` as it
/// was.
template <class G>
AppliedTo<G> outline(G& graph, Profile<G>& profile, BlockOf<G> head, BlockList<G> blocks,
                     Graph& outlined) {
  auto plan = plan_outline(graph, profile, head, blocks);
  if (!plan) return apply_plan(graph, profile, plan);
  Graph function = detail::copy_region_to_graph(graph, profile, head, blocks);
  Applied applied = apply_plan(graph, profile, plan);
  outlined = std::move(function);
  return applied;
}

BLOCKFREQ_END_NAMESPACE
