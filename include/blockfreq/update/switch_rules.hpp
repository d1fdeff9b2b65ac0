// Rules that replace a switch by several branches. All preserve flow. docs/updates.md has a diagram
// of each.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include "../detail/update/rules/primitives.hpp"
#include "../detail/update/rules/refusals.hpp"
#include "apply.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// The target of one side of a test in a lowered switch.
struct SwitchArm {
  /// Leads to the successor that the switch had at `position`.
  static constexpr SwitchArm to_case(std::size_t position) { return {position, false}; }
  /// Leads to the test at `index`, which must be later in the list.
  static constexpr SwitchArm to_test(std::size_t index) { return {index, true}; }

  /// The successor position of a case, or the index of a test.
  std::size_t index;
  /// Whether `index` names a test.
  bool is_test;
};

/// A two-way branch in a lowered switch.
struct SwitchTest {
  /// The successor at position 0.
  SwitchArm first;
  /// The successor at position 1.
  SwitchArm second;
};

namespace detail {

/// Checks that `tests` form a tree that reaches every successor of `tree_root`. `arm_counts` holds
/// a 0 for each successor, and receives the number of arms that lead to it.
template <class G>
std::optional<Plan<G>> check_switch_tests(Draft<G>& draft, DraftBlock tree_root,
                                          const Buffer<SwitchTest>& tests,
                                          Buffer<Index>& arm_counts) {
  constexpr Refusal refusal = Refusal::bad_argument;
  if (tests.empty()) return draft.refuse(refusal, "`tests` is empty");
  Buffer<Index> parent_counts(draft.allocator(), tests.size(), 0);
  for (Index i = 0; i < tests.size(); ++i) {
    if (i != 0 && parent_counts[i] != 1) {
      return draft.refuse(refusal, "{} arms lead to `tests`[{}], expected 1", parent_counts[i], i);
    }
    for (const SwitchArm arm : {tests[i].first, tests[i].second}) {
      if (arm.is_test && (arm.index <= i || arm.index >= tests.size())) {
        return draft.refuse(refusal, "`tests`[{}] leads to test {}, which is not a later test", i,
                            arm.index);
      }
      if (!arm.is_test && arm.index >= arm_counts.size()) {
        return draft.refuse(
            refusal, "`tests`[{}] leads to case {}, but block {} has {} successor{}", i, arm.index,
            tree_root, arm_counts.size(), get_plural_suffix(arm_counts.size()));
      }
      ++(arm.is_test ? parent_counts : arm_counts)[static_cast<Index>(arm.index)];
    }
  }
  for (Index i = 0; i < arm_counts.size(); ++i) {
    if (arm_counts[i] == 0) return draft.refuse(refusal, "no arm of `tests` leads to case {}", i);
  }
  return std::nullopt;
}

}  // namespace detail

/// Lowers the switch in `block` to a tree of two-way branches; `block` becomes the first of
/// `tests`. New: the other tests, in order. A case that several arms lead to gives each an equal
/// part of its weight. Refused unless `tests` form a tree that reaches every case.
template <class G>
Plan<G> plan_lower_switch(const G& graph, const Profile<G>& profile, BlockOf<G> block,
                          List<SwitchTest> tests) {
  using detail::Index;
  using detail::TreeEdge;
  Draft<G> draft(graph, profile, "plan_lower_switch");
  const DraftBlock tree_root = draft.block(block, "block");
  const auto listed = detail::to_buffer(tests, draft.allocator());
  detail::Buffer<Index> arm_counts(draft.allocator(), draft.successor_count(tree_root), 0);
  if (auto refusal = detail::check_switch_tests(draft, tree_root, listed, arm_counts)) {
    return std::move(*refusal);
  }
  detail::Buffer<TreeEdge> tree(draft.allocator());
  for (Index i = 0; i < listed.size(); ++i) {
    for (const SwitchArm arm : {listed[i].first, listed[i].second}) {
      tree.push_back(
          arm.is_test ? TreeEdge::to_test(i, arm.index)
                      : TreeEdge::to_successor(
                            i, arm.index, Amount(1) / arm_counts[static_cast<Index>(arm.index)]));
    }
  }
  detail::expand_branch(draft, tree_root, tree);
  return draft.finish();
}

/// Applies `plan_lower_switch` to a `Graph`.
template <class G>
AppliedTo<G> lower_switch(G& graph, Profile<G>& profile, BlockOf<G> block, List<SwitchTest> tests) {
  return apply_plan(graph, profile, plan_lower_switch(graph, profile, block, tests));
}

/// Tests the case at `position`, usually the dominant one, before the rest of the switch: `block`
/// becomes a branch to {that case, new block}. New: the switch over the other successors, in their
/// order. Refused if there is no such successor, or no other.
template <class G>
Plan<G> plan_peel_switch_case(const G& graph, const Profile<G>& profile, BlockOf<G> block,
                              std::size_t position) {
  using detail::TreeEdge;
  Draft<G> draft(graph, profile, "plan_peel_switch_case");
  const DraftEdge edge{draft.block(block, "block"), position};
  const std::size_t successor_count = draft.successor_count(edge.source);
  if (!draft.has(edge)) return detail::refuse_position(draft, "position", edge);
  if (successor_count < 2)
    return detail::refuse_successor_count(draft, "block", edge.source, "at least 2");
  detail::Buffer<TreeEdge> tree(draft.allocator());
  tree.push_back(TreeEdge::to_successor(0, position));
  tree.push_back(TreeEdge::to_test(0, 1));
  for (std::size_t i = 0; i < successor_count; ++i) {
    if (i != position) tree.push_back(TreeEdge::to_successor(1, i));
  }
  detail::expand_branch(draft, edge.source, tree);
  return draft.finish();
}

/// Applies `plan_peel_switch_case` to a `Graph`.
template <class G>
AppliedTo<G> peel_switch_case(G& graph, Profile<G>& profile, BlockOf<G> block,
                              std::size_t position) {
  return apply_plan(graph, profile, plan_peel_switch_case(graph, profile, block, position));
}

BLOCKFREQ_END_NAMESPACE
