// Each cause of a refusal, with its message.
#pragma once

#include "update_fixture.hpp"

/// Calls the Graph form of `rule` on the fixture `s`. It must be refused and change nothing.
#define CHECK_REFUSAL(reason, message, rule, ...)                                    \
  do {                                                                               \
    const auto revision = s.graph.revision();                                        \
    check_refusal(rule(s.graph, s.profile, __VA_ARGS__), blockfreq::Refusal::reason, \
                  "plan_" #rule ": " message);                                       \
    CHECK(s.graph.revision() == revision);                                           \
  } while (false)

inline void check_refusal(const blockfreq::Applied& applied, blockfreq::Refusal expected_reason,
                          const std::string& expected_message) {
  CHECK(std::string(applied.get_refusal_message()) == expected_message);
  CHECK(applied.refusal == expected_reason);
}

// clang-format off
TEST_CASE("block and edge rules name the cause of a refusal") {
  UpdateFixture s(make_two_branches(1, 3, 1, 1));
  CHECK_REFUSAL(bad_argument, "`weights` has 1 element, but `successors` has 2", add_block, {s[1], s[2]}, {1});
  CHECK_REFUSAL(has_predecessors, "`blocks` has block 4, but not its predecessor, block 3", erase_blocks, {s[4]});
  CHECK_REFUSAL(has_predecessors, "`blocks` has block 0, an entry of the function", erase_blocks, s.graph.blocks());
  CHECK_REFUSAL(pattern_mismatch, "`first` and `second` are both block 1", merge_blocks, s[1], s[1]);
  CHECK_REFUSAL(pattern_mismatch, "`first` (block 0) does not lead only to `second` (block 1)", merge_blocks, s[0], s[1]);
  CHECK_REFUSAL(has_predecessors, "`second` (block 3) is an entry, or has a predecessor other than block 1", merge_blocks, s[1], s[3]);
  CHECK_REFUSAL(no_such_successor, "`position` is 1, but block 1 has 1 successor", split_edge, s[1], 1);
  CHECK_REFUSAL(not_a_predecessor, "`predecessors` has block 0, which has no edge to block 3", split_predecessors, s[3], {s[1], s[0]});
  CHECK_REFUSAL(pattern_mismatch, "`block` (block 3) does not lead to exactly one other block", bypass_block, s[3]);
  CHECK_REFUSAL(bad_argument, "`blocks` is empty", merge_tails, {});
  CHECK_REFUSAL(pattern_mismatch, "`blocks` has blocks 0 and 3, whose successor lists differ", merge_tails, {s[0], s[3]});
  CHECK_REFUSAL(bad_argument, "`exits` is empty", unify_exits, {});
  CHECK_REFUSAL(pattern_mismatch, "`exits` has block 1, which has a successor", unify_exits, {s[4], s[1]});

  CHECK_REFUSAL(no_such_successor, "`first` is 2, but block 0 has 2 successors", swap_successors, s[0], 2, 0);
  CHECK_REFUSAL(no_such_successor, "`second` is 1, but block 1 has 1 successor", swap_successors, s[1]);
  CHECK_REFUSAL(no_such_successor, "`position` is 0, but block 4 has 0 successors", remove_successor, s[4], 0);
  CHECK_REFUSAL(no_such_successor, "`kept` is 2, but block 0 has 2 successors", fold_branch, s[0], 2);
  CHECK_REFUSAL(no_such_successor, "`kept` is 2, but block 0 has 2 successors", merge_successors, s[0], 2, 0);
  CHECK_REFUSAL(no_such_successor, "`removed` is 3, but block 0 has 2 successors", merge_successors, s[0], 0, 3);
  CHECK_REFUSAL(bad_argument, "`kept` and `removed` are both 1", merge_successors, s[0], 1, 1);
  CHECK_REFUSAL(no_such_successor, "`position` is 2, but block 0 has 2 successors", retarget_edge, s[0], 2, s[1]);
  CHECK_REFUSAL(bad_argument, "`weights` has 1 element, but block 0 has 2 successors", set_weights, s[0], {1});
  s.check_frequencies({1, 0.25, 0.75, 1, 0.5, 0.5});
}

TEST_CASE("branch, switch and call rules name the cause of a refusal") {
  UpdateFixture s({{{1, 1}, {2, 1}}, {{3, 1}}, {{3, 1}, {3, 1}}, {{4, 1}, {5, 1}}, {{4, 1}, {6, 1}}, {}, {}});
  CHECK_REFUSAL(pattern_mismatch, "`block` (block 0) has 2 successors, expected 1", unfold_select, s[0], 1, 1);
  CHECK_REFUSAL(pattern_mismatch, "`block` (block 1) has 1 successor, expected at least 2", convert_to_select, s[1], s[3]);
  CHECK_REFUSAL(pattern_mismatch, "block 4, a successor of `block`, does not lead only to `join` (block 5)", convert_to_select, s[3], s[5]);
  CHECK_REFUSAL(pattern_mismatch, "`first` (block 1) has 1 successor, expected 2", merge_conditions, s[1], s[3]);
  CHECK_REFUSAL(pattern_mismatch, "`second` (block 1) has 1 successor, expected 2", merge_conditions, s[0], s[1]);
  CHECK_REFUSAL(pattern_mismatch, "`first` and `second` are both block 4", merge_conditions, s[4], s[4]);
  CHECK_REFUSAL(pattern_mismatch, "`first` (block 2) has 2 edges to `second` (block 3), expected 1", merge_conditions, s[2], s[3]);
  CHECK_REFUSAL(pattern_mismatch, "`second` (block 4) has no edge to block 5, the other successor of `first`", merge_conditions, s[3], s[4]);
  CHECK_REFUSAL(pattern_mismatch, "`block` (block 1) has 1 successor, expected 2", split_condition, s[1], 0);
  CHECK_REFUSAL(no_such_successor, "`shared` is 2, but block 0 has 2 successors", split_condition, s[0], 2);
  CHECK_REFUSAL(no_such_successor, "`position` is 2, but block 3 has 2 successors", thread_jump, s[3], {s[1]}, 2);
  CHECK_REFUSAL(not_a_predecessor, "`predecessors` has block 0, which has no edge to block 3", thread_jump, s[3], {s[0]}, 0);
  CHECK_REFUSAL(not_a_predecessor, "`predecessors` has block 4, which would be copied with block 4", duplicate_tail, s[4], {s[4]});
  CHECK_REFUSAL(multiple_entries, "`tail` has block 3, a successor of block 2; only block 1 may be entered", duplicate_tail, s[1], {s[0]}, {s[3]});

  constexpr auto to_case = blockfreq::SwitchArm::to_case;
  constexpr auto to_test = blockfreq::SwitchArm::to_test;
  CHECK_REFUSAL(bad_argument, "`tests` is empty", lower_switch, s[0], {});
  CHECK_REFUSAL(bad_argument, "no arm of `tests` leads to case 1", lower_switch, s[0], {{to_case(0), to_case(0)}});
  CHECK_REFUSAL(bad_argument, "`tests`[0] leads to case 2, but block 0 has 2 successors", lower_switch, s[0], {{to_case(0), to_case(2)}});
  CHECK_REFUSAL(bad_argument, "`tests`[0] leads to test 0, which is not a later test", lower_switch, s[0], {{to_case(0), to_test(0)}});
  CHECK_REFUSAL(bad_argument, "2 arms lead to `tests`[1], expected 1", lower_switch, s[0], {{to_test(1), to_test(1)}, {to_case(0), to_case(1)}});
  CHECK_REFUSAL(no_such_successor, "`position` is 2, but block 0 has 2 successors", peel_switch_case, s[0], 2);
  CHECK_REFUSAL(pattern_mismatch, "`block` (block 1) has 1 successor, expected at least 2", peel_switch_case, s[1], 0);

  const UpdateFixture empty({});
  blockfreq::Graph outlined;
  CHECK_REFUSAL(pattern_mismatch, "`callee` has no blocks", inline_call, s[1], empty.graph, empty.profile);
  CHECK_REFUSAL(multiple_entries, "`blocks` has block 0, an entry of the function; only block 1 may be entered", outline, s[1], {s[0]}, outlined);
  CHECK(outlined.block_count() == 0);
}

TEST_CASE("loop rules name the cause of a refusal") {
  using blockfreq::Remainder;
  // The loops are {1, 2} with two exits, {3} with two back edges, and {4, 5} with a jump as latch.
  UpdateFixture s({{{1, 1}}, {{2, 1}, {3, 1}}, {{1, 1}, {3, 1}}, {{3, 1}, {3, 1}, {4, 1}}, {{5, 1}, {6, 1}}, {{4, 1}}, {}});
  CHECK_REFUSAL(multiple_entries, "`blocks` has block 1, a successor of block 0; only block 2 may be entered", peel_loop, s[2], {s[1]});
  CHECK_REFUSAL(multiple_entries, "`blocks` has block 1, a successor of block 0; only block 2 may be entered", version_loop, s[2], {s[1]});
  CHECK_REFUSAL(pattern_mismatch, "none of `blocks` has an edge to `header` (block 1)", rotate_loop, s[1], {});
  CHECK_REFUSAL(bad_argument, "`count` is 1000000000, but at most 134217728 copies fit in a graph", peel_loop, s[1], {s[2]}, 1'000'000'000);
  CHECK_REFUSAL(bad_argument, "`factor` is 0, expected at least 1", unroll_loop, s[1], {s[2]}, 0);
  CHECK_REFUSAL(no_such_successor, "`position` is 2, but block 1 has 2 successors", hoist_exit, s[1], {s[2]}, s[1], 2);
  CHECK_REFUSAL(pattern_mismatch, "`test` (block 4) is not in the loop", hoist_exit, s[1], {s[2]}, s[4], 1);
  CHECK_REFUSAL(pattern_mismatch, "`position` is 0, but that successor (block 2) is in the loop", set_trip_count, s[1], {s[2]}, s[1], 0, blockfreq::Ratio(5));
  CHECK_REFUSAL(bad_argument, "`factor` is 1, expected at least 2", unroll_with_remainder, s[1], {s[2]}, 1, Remainder::after);
  CHECK_REFUSAL(pattern_mismatch, "`header` (block 3) has 2 back edges, expected 1", unroll_with_remainder, s[3], {}, 2, Remainder::after);
  CHECK_REFUSAL(pattern_mismatch, "the latch of `blocks` (block 5) is not a two-way branch that exits the loop", vectorize_loop, s[4], {s[5]}, 4);
  CHECK_REFUSAL(bad_argument, "`width` is 1, expected 2 to 65536", vectorize_loop, s[1], {s[2]}, 1);
  CHECK_REFUSAL(bad_argument, "`epilogue_width` is 4, expected 0, or at least 2 and below `width` (4)", vectorize_loop, s[1], {s[2]}, 4, 4);
  CHECK_REFUSAL(pattern_mismatch, "`blocks` has block 1, which exits the loop; only the latch (block 2) may", vectorize_loop, s[1], {s[2]}, 4);
}
// clang-format on
