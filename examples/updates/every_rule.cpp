// The call for each rule of docs/updates.md, on a Graph.
#undef NDEBUG
#include <blockfreq/blockfreq.hpp>
#include <cassert>

using namespace blockfreq;

namespace {

/// One function that has the pattern of every rule.
struct Example {
  Graph graph;
  Graph::Block p = graph.add_block(), q = graph.add_block(), a = graph.add_block(),
               b = graph.add_block(), s = graph.add_block(), h = graph.add_block(),
               l = graph.add_block(), x = graph.add_block(), y = graph.add_block(),
               dead = graph.add_block();
  Profile<Graph> profile = add_edges_and_propagate();

  Profile<Graph> add_edges_and_propagate() {
    const auto add_branch = [&](auto from, auto first, int first_weight, auto second,
                                int second_weight) {
      graph.add_edge(from, first, first_weight);
      graph.add_edge(from, second, second_weight);
    };
    add_branch(p, q, 1, a, 3);
    graph.add_edge(q, a);
    add_branch(a, x, 2, b, 3);
    add_branch(b, x, 1, s, 9);
    add_branch(s, h, 5, y, 2);
    add_branch(s, y, 3, x, 0);
    add_branch(h, l, 99, x, 1);
    add_branch(l, h, 9, y, 1);
    return propagate(graph);
  }

  /// Asserts that a rule was applied and the profile is right, and restores the original graph.
  void check_and_reset(const Outcome& outcome, bool changes_flow = false) {
    assert(changes_flow ? outcome.needs_propagating : outcome.exact());
    if (changes_flow) propagate_again(graph, profile);
    assert(verify(graph, profile).ok());
    *this = Example();
  }

  void apply_block_rules() {
    check_and_reset(add_block(graph, profile, {x, y}, {3, 1}));
    check_and_reset(erase_blocks(graph, profile, {dead}));
    const Applied split = split_block(graph, profile, a);
    const Graph::Block rest = split.new_blocks[0];
    assert(split.exact() && profile.frequency(rest) == profile.frequency(a));
    check_and_reset(merge_blocks(graph, profile, a, rest));
    check_and_reset(split_edge(graph, profile, a, 0));
    check_and_reset(split_predecessors(graph, profile, a, {p, q}));
    check_and_reset(bypass_block(graph, profile, q));
    check_and_reset(unify_exits(graph, profile, {x, y}));
    const Graph::Block c = duplicate_tail(graph, profile, a, {q}).new_blocks[0];
    check_and_reset(merge_tails(graph, profile, {a, c}));
  }

  void apply_edge_rules() {
    check_and_reset(swap_successors(graph, profile, a, 0, 1));
    check_and_reset(remove_successor(graph, profile, s, 3));
    check_and_reset(merge_successors(graph, profile, s, 1, 2));
    assert(add_edge(graph, profile, q, x).exact());
    check_and_reset(fold_branch(graph, profile, q, 0));
    check_and_reset(retarget_edge(graph, profile, a, 0, y), true);
    check_and_reset(set_weights(graph, profile, a, {9, 1}), true);
  }

  void apply_branch_rules() {
    check_and_reset(unfold_select(graph, profile, q, 3, 1));
    check_and_reset(convert_to_select(graph, profile, p, a));
    check_and_reset(merge_conditions(graph, profile, a, b));
    check_and_reset(split_condition(graph, profile, a, 0));
    check_and_reset(thread_jump(graph, profile, a, {q}, 0));
    check_and_reset(duplicate_tail(graph, profile, a, {q}));
    const SwitchTest tests[] = {{SwitchArm::to_test(1), SwitchArm::to_test(2)},
                                {SwitchArm::to_case(0), SwitchArm::to_case(1)},
                                {SwitchArm::to_case(2), SwitchArm::to_case(3)}};
    const Applied lowered = lower_switch(graph, profile, s, tests);
    check_and_reset(lowered);
    check_and_reset(peel_switch_case(graph, profile, s, 0));
  }

  void apply_loop_rules() {
    check_and_reset(peel_loop(graph, profile, h, {h, l}, 2));
    check_and_reset(unroll_loop(graph, profile, h, {h, l}, 4));
    check_and_reset(unroll_with_remainder(graph, profile, h, {h, l}, 4, Remainder::after));
    check_and_reset(rotate_loop(graph, profile, h, {h, l}));
    check_and_reset(version_loop(graph, profile, h, {h, l}, BranchProbability::even()));
    check_and_reset(hoist_exit(graph, profile, h, {h, l}, h, 1));
    check_and_reset(set_trip_count(graph, profile, h, {h, l}, l, 1, Ratio(50)), true);
    // A vectorized loop exits only at its latch.
    assert(remove_successor(graph, profile, h, 1).clamped);
    check_and_reset(vectorize_loop(graph, profile, h, {h, l}, 8, 4));
  }

  void apply_call_rules() {
    const Example other;
    const Graph& callee = other.graph;
    const Profile<Graph>& callee_profile = other.profile;
    const Checked<Count> remaining = entry_count_after_inlining(Count(500), profile, q, Count(400));
    assert(remaining.value == Count(400) && !remaining.clamped);
    const Count entries = entry_count_after_self_inlining(Count(1000), profile, q);
    assert(entries == Count(800));
    check_and_reset(inline_call(graph, profile, q, callee, callee_profile));
    Graph outlined;
    check_and_reset(outline(graph, profile, h, {h, l}, outlined));
    assert(outlined.block_count() == 4);
  }

  /// A quarter of the runs of `q` go to a specialised copy instead.
  void apply_draft() {
    const BranchProbability share = *BranchProbability::fraction(1, 4);
    Draft<Graph> draft(graph, profile);
    const Region<Graph> region(draft, q);
    const auto copy = region.copy(share);
    region.scale(share.complement());
    const DraftBlock source = draft.block(p);
    draft.add_edge(source, copy.head(), 0);
    draft.move_flow({source, 0}, {source, 2}, share);
    draft.keep_weights();
    auto plan = draft.finish();
    check_and_reset(apply_plan(graph, profile, plan));
  }
};

}  // namespace

int main() {
  Example example;
  example.apply_block_rules();
  example.apply_edge_rules();
  example.apply_branch_rules();
  example.apply_loop_rules();
  example.apply_call_rules();
  example.apply_draft();
}
