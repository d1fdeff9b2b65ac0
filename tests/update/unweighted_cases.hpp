// Rules on blocks without weights: an even split is never stored as explicit weights.
#pragma once

#include "update_fixture.hpp"

TEST_CASE("weights that would depend only on even splits stay 0, and the outcome reports it") {
  UpdateFixture loop({{{1, 0}}, {{1, 0}, {2, 0}}, {}});
  CHECK(unroll_with_remainder(loop.graph, loop.profile, loop[1], {}, 4, blockfreq::Remainder::after)
            .needs_propagating);
  CHECK(loop.format_edges(1) == "1:0 2:0");
  CHECK(loop.format_edges(6) == "3:0 8:0");
  CHECK(loop.format_edges(7) == "3:0 1:0");
  CHECK(loop.format_edges(8) == "1:0 2:0");

  UpdateFixture either({{{2, 0}, {1, 0}}, {{2, 0}, {3, 0}}, {}, {}});
  const blockfreq::Outcome merged =
      merge_conditions(either.graph, either.profile, either[0], either[1]);
  CHECK((merged.needs_propagating && merged.inexact_weights));
  CHECK(merged.weight_error.to_double() == approximately(1));  // 1/2 for 1/4
  CHECK(either.format_edges(0) == "2:0 3:0");

  UpdateFixture cases({{{1, 0}, {1, 0}, {2, 0}}, {}, {}});
  CHECK(merge_successors(cases.graph, cases.profile, cases[0], 0, 1).needs_propagating);
  CHECK(cases.format_edges(0) == "1:0 2:0");
  propagate_again(cases.graph, cases.profile);
  CHECK(add_edge(cases.graph, cases.profile, cases[0], cases[2]).needs_propagating);
  CHECK(cases.format_edges(0) == "1:0 2:0 2:0");
}

TEST_CASE("a rule without weights is exact where even splits are right") {
  using blockfreq::SwitchArm;
  UpdateFixture s({{{1, 0}, {2, 0}, {3, 0}, {4, 0}}, {}, {}, {}, {}});
  CHECK(lower_switch(s.graph, s.profile, s[0],
                     {{SwitchArm::to_test(1), SwitchArm::to_test(2)},
                      {SwitchArm::to_case(0), SwitchArm::to_case(1)},
                      {SwitchArm::to_case(2), SwitchArm::to_case(3)}})
            .exact());
  CHECK(s.format_edges(0) == "5:0 6:0");
  CHECK(version_loop(s.graph, s.profile, s[1], {}).exact());
  CHECK(s.format_edges(8) == "7:0 1:0");
  s.check_frequencies({1, 0.125, 0.25, 0.25, 0.25, 0.5, 0.5, 0.125, 0.25});
}

TEST_CASE("the weights of adjacent branches are kept, and do not make an even split explicit") {
  UpdateFixture threaded(make_two_branches(1, 3, 0, 0));
  CHECK(thread_jump(threaded.graph, threaded.profile, threaded[3], {threaded[1]}, 0)
            .needs_propagating);
  CHECK(threaded.format_edges(0) == "1:1 2:3");
  CHECK(threaded.format_edges(3) == "4:0 5:0");

  UpdateFixture s(make_two_exit_loop(99, 1, 0, 0));
  CHECK(unroll_with_remainder(s.graph, s.profile, s[1], {s[2]}, 2, blockfreq::Remainder::after)
            .needs_propagating);
  CHECK(s.format_edges(1) == "2:99 3:1");
  CHECK(s.format_edges(2) == "1:0 4:0");
  CHECK(s.format_edges(5) == "6:99 3:1");
  CHECK(s.format_edges(9) == "5:0 1:0");
}

TEST_CASE("a given weight is not lost by combining it with a branch that has none") {
  UpdateFixture first({{{2, 3}, {1, 1}}, {{2, 0}, {3, 0}}, {}, {}});
  UpdateFixture second({{{2, 0}, {1, 0}}, {{2, 3}, {3, 1}}, {}, {}});
  for (UpdateFixture* s : {&first, &second}) {
    CHECK(merge_conditions(s->graph, s->profile, (*s)[0], (*s)[1]).exact());
    CHECK(s->format_edges(0) == "2:7 3:1");
  }
}

TEST_CASE("the caller's own numbers are stored in a graph without weights") {
  constexpr auto share = *blockfreq::BranchProbability::fraction(1, 4);
  const Cfg loop{{{1, 0}}, {{1, 0}, {2, 0}}, {}};
  UpdateFixture s(loop);
  CHECK(version_loop(s.graph, s.profile, s[1], {}, share).exact());
  CHECK(s.format_edges(4) == "3:1 1:3");
  CHECK(add_edge(s.graph, s.profile, s[0], s[2], blockfreq::BranchProbability()).exact());
  CHECK(s.format_edges(0) == "4:1 2:0");
  CHECK(set_trip_count(s.graph, s.profile, s[1], {}, s[1], 1, blockfreq::Ratio(10))
            .needs_propagating);
  CHECK(s.format_edges(1) == "1:9 2:1");

  UpdateFixture split(loop);
  CHECK(split_condition(split.graph, split.profile, split[1], 0, share).exact());
  CHECK(split.format_edges(1) == "1:1 3:7");

  UpdateFixture select(loop);
  CHECK(unfold_select(select.graph, select.profile, select[0], 3, 1).exact());
  CHECK(select.format_edges(0) == "3:3 1:1");
  CHECK(add_edge(select.graph, select.profile, select[1], select[0], share).needs_propagating);
  CHECK(select.format_edges(1) == "1:3 2:3 0:2");
}

TEST_CASE("in a measured profile, branches that never ran cost no weights and no propagation") {
  UpdateFixture hoisted(
      {{{1, 0}}, {{3, 1000}, {2, 0}}, {{3, 0}, {5, 0}}, {{1, 990}, {4, 10}}, {}, {}});
  CHECK(hoist_exit(hoisted.graph, hoisted.profile, hoisted[1], {hoisted[2], hoisted[3]}, hoisted[2],
                   1)
            .exact());
  CHECK(hoisted.format_edges(6) == "1:1 5:0");
  hoisted.check_frequencies({1, 100, 0, 100, 1, 0, 1});

  UpdateFixture moved({{{1, 0}}, {{3, 0}}, {{3, 0}, {4, 0}}, {}, {}});
  blockfreq::Graph outlined;
  CHECK(outline(moved.graph, moved.profile, moved[1], {moved[2]}, outlined).exact());
  CHECK(moved.format_edges(5) == "3:1 4:0");

  UpdateFixture dead({{{1, 100}, {2, 0}}, {}, {{4, 0}, {3, 0}}, {{4, 0}, {5, 0}}, {}, {}});
  CHECK(merge_conditions(dead.graph, dead.profile, dead[2], dead[3]).exact());
  CHECK(split_condition(dead.graph, dead.profile, dead[2], 0).exact());
  CHECK(add_edge(dead.graph, dead.profile, dead[2], dead[5]).exact());
  CHECK(dead.format_edges(2) == "4:0 3:0 5:0");  // The new test has the erased one's number.
}

TEST_CASE("weights that a rule reads count as explicit, even if it does not change their block") {
  UpdateFixture loop({{{1, 0}}, {{3, 3}, {2, 1}}, {{3, 0}, {5, 0}}, {{1, 0}, {4, 0}}, {}, {}});
  CHECK(!hoist_exit(loop.graph, loop.profile, loop[1], {loop[2], loop[3]}, loop[2], 1)
             .needs_propagating);
  CHECK(loop.format_edges(6) == "1:7 5:2");  // 7/8 * 1/2 against 1/8

  UpdateFixture s({{{1, 1}, {2, 1}}, {{3, 0}, {2, 0}}, {{3, 3}, {4, 1}}, {}, {}});
  CHECK(merge_conditions(s.graph, s.profile, s[1], s[2]).exact());
  CHECK(s.format_edges(1) == "3:7 4:1");
}

TEST_CASE("a custom rule turns a jump into weights, but not an even split") {
  UpdateFixture s({{{1, 0}, {2, 0}}, {{2, 0}}, {}, {}});
  blockfreq::Draft<blockfreq::Graph> draft(s.graph, s.profile);
  draft.normalize_zero_weights(draft.block(s[0]));
  draft.add_edge(draft.block(s[1]), draft.block(s[3]), 0);
  CHECK(apply_plan(s.graph, s.profile, draft.finish()).exact());
  CHECK(s.format_edges(0) == "1:0 2:0");
  CHECK(s.format_edges(1) == "2:1 3:0");
}
