// Each rule on a small graph whose frequencies follow from a closed form, and the publicly reported
// faults.
#include "merge_and_vectorize_cases.hpp"
#include "refusal_cases.hpp"
#include "unweighted_cases.hpp"
#include "update_fixture.hpp"

using namespace blockfreq;

namespace {
using Targets = std::vector<unsigned>;
constexpr auto quarter = *BranchProbability::fraction(1, 4);
}  // namespace

TEST_CASE("blocks are added, split, merged, bypassed and erased") {
  UpdateFixture s(make_two_branches(1, 3, 1, 1));
  CHECK(split_edge(s.graph, s.profile, s[0], 1).exact());
  CHECK(s.format_edges(0) == "1:1 6:3");
  CHECK(split_block(s.graph, s.profile, s[3]).exact());
  CHECK(s.format_edges(7) == "4:1 5:1");
  CHECK(split_predecessors(s.graph, s.profile, s[3], {s[1]}).exact());
  CHECK(s.get_targets(1) == Targets{8});
  CHECK(add_block(s.graph, s.profile, {s[4], s[5]}, {2, 3}).exact());
  CHECK(s.format_edges(9) == "4:2 5:3");
  s.check_frequencies({1, 0.25, 0.75, 1, 0.5, 0.5, 0.75, 1, 0.25, 0});

  CHECK(erase_blocks(s.graph, s.profile, {s[9]}).exact());
  CHECK(bypass_block(s.graph, s.profile, s[8]).exact());
  CHECK(merge_blocks(s.graph, s.profile, s[3], s[7]).exact());
  CHECK(bypass_block(s.graph, s.profile, s[6]).exact());
  CHECK(write_text(s.graph, "f") == write_text(to_graph(make_two_branches(1, 3, 1, 1)), "f"));
  s.check_frequencies({1, 0.25, 0.75, 1, 0.5, 0.5});
}

TEST_CASE("probabilities follow successors that are swapped, removed or retargeted") {
  // LLVM 86470 and 67211, .NET 99740.
  UpdateFixture s({{{1, 1}, {2, 3}, {3, 0}, {3, 4}}, {}, {}, {}});
  CHECK(swap_successors(s.graph, s.profile, s[0]).exact());
  CHECK(remove_successor(s.graph, s.profile, s[0], 2).exact());
  CHECK(s.format_edges(0) == "2:3 1:1 3:4");
  s.check_frequencies({1, 0.125, 0.375, 0.5});

  const Outcome removed = remove_successor(s.graph, s.profile, s[0], 2);
  CHECK((removed.clamped && !removed.needs_propagating));
  s.check_frequencies({1, 0.25, 0.75, 0});
  CHECK(s.profile.edge_probability(s.graph, s[0], 1) == quarter);
  CHECK(s.profile.edge_probability(s.graph, s[0], 0) == quarter.complement());

  CHECK(retarget_edge(s.graph, s.profile, s[0], 1, s[3]).needs_propagating);
  CHECK(s.format_edges(0) == "2:3 3:1");
  CHECK(split_block(s.graph, s.profile, s[1]).needs_propagating);
  CHECK(needs_propagating(s.profile));
  propagate_again(s.graph, s.profile);
  CHECK(!needs_propagating(s.profile));
  s.check_frequencies({1, 0, 0.75, 0.25, 0});
}

TEST_CASE("merged successors add their true weights") {
  const auto merged = [](std::uint64_t a, std::uint64_t b, std::uint64_t c) {
    UpdateFixture s({{{1, a}, {1, b}, {2, c}}, {}, {}});
    CHECK(merge_successors(s.graph, s.profile, s[0], 0, 1).exact());
    CHECK(verify(s.graph, s.profile).ok());
    return s.format_edges(0);
  };
  CHECK(merged(30, 40, 50) == "1:70 2:50");
  CHECK(merged(1, 1, 1) == "1:2 2:1");
  CHECK(merged(max_weight, max_weight, max_weight) == "1:2 2:1");

  UpdateFixture s({{{1, max_weight}, {1, 2}, {2, 1000}}, {}, {}});  // LLVM 212520
  CHECK(merge_successors(s.graph, s.profile, s[0], 0, 1).exact());
  s.check_frequencies({1, 1, 1000 * 0x1p-64});
}

TEST_CASE("folding clamps only if it takes flow from a block") {
  const auto fold = [](const Cfg& cfg) {
    UpdateFixture s(cfg);
    const Outcome outcome = fold_branch(s.graph, s.profile, s[0], 0);
    CHECK(s.get_targets(0) == Targets{1});
    CHECK(s.get_frequency(1) == approximately(1));
    CHECK(s.get_frequency(2) == 0);
    return outcome.clamped;
  };
  CHECK(!fold({{{1, 5}, {2, 0}}, {}, {}}));
  CHECK(!fold({{{1, 5}, {1, 7}, {2, 0}}, {}, {}}));
  CHECK(!fold({{{1, 0}, {1, 7}}, {}, {}}));
  CHECK(fold({{{1, 5}, {2, 1}}, {}, {}}));
  CHECK(fold({{{1, 0}, {2, 1}}, {}, {}}));
  CHECK(fold({{{1, 0}, {2, 0}}, {}, {}}));
}

TEST_CASE("a new edge or new weights change flow, unless the edge is never taken") {
  UpdateFixture s({{{1, 0}}, {}, {}});
  CHECK(add_edge(s.graph, s.profile, s[0], s[2]).exact());
  CHECK(s.format_edges(0) == "1:1 2:0");
  CHECK(add_edge(s.graph, s.profile, s[0], s[2], quarter).needs_propagating);
  CHECK(s.format_edges(0) == "1:3 2:0 2:1");
  propagate_again(s.graph, s.profile);
  CHECK(set_weights(s.graph, s.profile, s[0], {10, 0, 20}).needs_propagating);
  CHECK(s.format_edges(0) == "1:10 2:0 2:20");
}

TEST_CASE("an unfolded select gives the new block its share") {
  // LLVM D138132 and 192165.
  for (const std::uint64_t weight : {std::uint64_t{1} << 31, std::uint64_t{0}, max_weight}) {
    UpdateFixture s({{{1, 1}}, {}});
    CHECK(unfold_select(s.graph, s.profile, s[0], weight, weight).exact());
    CHECK(s.get_targets(0) == Targets{2, 1});
    s.check_frequencies({1, 1, 0.5});
  }
}

TEST_CASE("conditions are merged and split") {
  UpdateFixture s({{{2, 65536}, {1, 65536}}, {{2, 65536}, {3, 65536}}, {}, {}});
  CHECK(merge_conditions(s.graph, s.profile, s[0], s[1]).exact());
  CHECK(s.format_edges(0) == "2:3 3:1");  // LLVM 189021
  s.check_frequencies({1, 0.75, 0.25});

  UpdateFixture either({{{1, 1}, {2, 1}}, {}, {}});
  CHECK(split_condition(either.graph, either.profile, either[0], 0).exact());
  CHECK(either.format_edges(0) == "1:1 3:3");
  CHECK(either.format_edges(3) == "1:1 2:2");
  either.check_frequencies({1, 0.5, 0.5, 0.75});  // LLVM D62430

  UpdateFixture shared({{{1, 1}, {2, 3}}, {{2, 1}, {4, 1}}, {{3, 1}, {4, 3}}, {}, {}});
  CHECK(merge_conditions(shared.graph, shared.profile, shared[1], shared[2]).exact());
  CHECK(shared.format_edges(1) == "3:1 4:7");
  shared.check_frequencies({1, 0.25, 0.75, 0.21875, 0.78125});
}

TEST_CASE("threading takes flow from one edge only") {
  // LLVM 134585.
  UpdateFixture s(
      {{{1, 1}, {2, 1}}, {{3, 1}}, {{3, 1}}, {{4, 1}, {5, 7}, {6, 1}, {6, 1}}, {}, {}, {}});
  CHECK(thread_jump(s.graph, s.profile, s[3], {s[1]}, 1).exact());
  CHECK(s.format_edges(3) == "4:1 5:2 6:1 6:1");
  CHECK(s.get_targets(7) == Targets{5});
  s.check_frequencies({1, 0.5, 0.5, 0.5, 0.1, 0.7, 0.2, 0.5});
}

TEST_CASE("threading all of an edge's flow, or more, leaves exactly 0") {
  UpdateFixture all(make_two_branches(1, 2, 1, 2));
  const Outcome emptied = thread_jump(all.graph, all.profile, all[3], {all[1]}, 0);
  CHECK((emptied.cancelled && !emptied.clamped));
  CHECK(all.format_edges(3) == "4:0 5:2");
  all.check_frequencies({1, 1. / 3, 2. / 3, 2. / 3, 1. / 3, 2. / 3, 1. / 3});

  UpdateFixture more(make_two_branches(9, 1, 1, 1));
  CHECK(thread_jump(more.graph, more.profile, more[3], {more[1]}, 0).clamped);
  CHECK(more.format_edges(3) == "4:0 5:1");
  more.check_frequencies({1, 0.9, 0.1, 0.1, 0.9, 0.1, 0.9});
  CHECK(thread_jump(more.graph, more.profile, more[3], {more[2]}, 0).clamped);
  CHECK(more.get_frequency(3) == 0);
}

TEST_CASE("cancellation accumulates over repeated subtractions from one edge") {
  // Each predecessor supplies 2/3 of what is left of the loop's only exit, so errors triple each
  // time, and 3^5 < 256 < 3^6.
  Cfg cfg{{}, {{1, 9}, {2, 1}}, {}};
  for (std::uint64_t weight = 3'486'784'401; weight != 0; weight /= 3) {
    cfg[0].push_back({cfg.size(), weight});
    cfg.push_back({{1, 1}});
  }
  UpdateFixture s(cfg);
  std::size_t exact_count = 0;
  while (thread_jump(s.graph, s.profile, s[1], {s[3 + exact_count]}, 1).exact()) ++exact_count;
  CHECK(exact_count == 5);
}

TEST_CASE("a duplicated tail shares its flow") {
  // .NET 98324: the block 3 runs 10 times, of which 1 supplies 4.
  UpdateFixture s({{{1, 4}, {2, 6}}, {{3, 1}}, {{3, 1}}, {{0, 9}, {4, 1}}, {}});
  CHECK(duplicate_tail(s.graph, s.profile, s[3], {s[1]}).exact());
  s.check_frequencies({10, 4, 6, 6, 1, 4});
  CHECK(duplicate_tail(s.graph, s.profile, s[3], {s[2]}, {s[3]}).exact());
  s.check_frequencies({10, 4, 6, 0, 1, 4, 6});

  UpdateFixture rare(make_two_branches(max_weight, 1, 1, 3));
  CHECK(duplicate_tail(rare.graph, rare.profile, rare[3], {rare[1]}, {rare[4]}).exact());
  rare.check_frequencies({1, 1, 0x1p-64, 0x1p-64, 0x1p-66, 0.75, 1, 0.25});
}

TEST_CASE("a switch becomes a tree of tests") {
  const SwitchTest tests[] = {{SwitchArm::to_test(1), SwitchArm::to_test(2)},
                              {SwitchArm::to_case(1), SwitchArm::to_case(0)},
                              {SwitchArm::to_case(2), SwitchArm::to_case(0)}};
  UpdateFixture s({{{1, 20}, {2, 30}, {3, 50}}, {}, {}, {}});
  CHECK(lower_switch(s.graph, s.profile, s[0], tests).exact());
  CHECK(s.format_edges(0) == "4:40 5:60");
  CHECK(s.format_edges(4) == "2:30 1:10");
  s.check_frequencies({1, 0.2, 0.3, 0.5, 0.4, 0.6});

  UpdateFixture even({{{1, 1}, {2, 1}, {3, 1}}, {}, {}, {}});
  CHECK(lower_switch(even.graph, even.profile, even[0], tests).exact());
  even.check_frequencies({1, 1. / 3, 1. / 3, 1. / 3, 0.5, 0.5});
}

TEST_CASE("peeled iterations keep the total") {
  UpdateFixture s(make_one_block_loop());
  CHECK(peel_loop(s.graph, s.profile, s[1], {s[1]}, 2).exact());
  CHECK(s.format_edges(3) == "4:9 2:1");
  CHECK(s.format_edges(4) == "1:9 2:1");
  s.check_frequencies({1, 8.1, 1, 1, 0.9});  // LLVM 128785

  UpdateFixture hot(make_one_block_loop(4'000'000'000, 1));
  CHECK(hot.get_frequency(1) == 4'000'000'001);
  CHECK(peel_loop(hot.graph, hot.profile, hot[1], {}).exact());
  hot.check_frequencies({1, 4e9, 1, 1});
}

TEST_CASE("a loop is unrolled with every exit kept") {
  UpdateFixture s(make_two_exit_loop(1, 1, 1, 1));
  CHECK(unroll_loop(s.graph, s.profile, s[1], {s[1], s[2]}, 2).exact());
  CHECK(s.get_targets(2) == Targets{5, 4});
  CHECK(s.get_targets(6) == Targets{1, 4});
  s.check_frequencies({1, 16. / 15, 8. / 15, 2. / 3, 1. / 3, 4. / 15, 2. / 15});
}

TEST_CASE("a loop is unrolled with a remainder loop") {
  // The trip count n has probability 0.1 * 0.9^(n - 1), and gives floor(n / 4) unrolled passes.
  const double passes = 0.729 / (1 - 0.6561);
  for (const Remainder where : {Remainder::before, Remainder::after}) {
    UpdateFixture s(make_one_block_loop());
    CHECK(unroll_with_remainder(s.graph, s.profile, s[1], {s[1]}, 4, where).exact());
    const bool after = where == Remainder::after;
    s.check_frequencies(
        {1, 10 - 4 * passes, 1, passes, passes, passes, passes, 1, after ? 0.729 : 1});
    CHECK(s.get_targets(3) == Targets{4});
    CHECK(s.format_edges(6) == (after ? "3:6561 8:3439" : "3:6561 2:3439"));
    CHECK(s.get_targets(7) == (after ? Targets{3, 1} : Targets{1, 8}));
    CHECK(s.get_targets(8) == (after ? Targets{1, 2} : Targets{3, 2}));
    CHECK(s.get_targets(1) == (after ? Targets{1, 2} : Targets{1, 8}));
  }
}

TEST_CASE("a loop that never runs gets the weights that it would get if it ran") {
  Cfg dead = make_two_exit_loop(7, 2, 5, 3);
  dead[0] = {{1, 0}, {4, 1}};
  UpdateFixture cold(dead);
  UpdateFixture warm(make_two_exit_loop(7, 2, 5, 3));
  for (UpdateFixture* s : {&cold, &warm}) {
    CHECK(unroll_with_remainder(s->graph, s->profile, (*s)[1], {(*s)[2]}, 3, Remainder::before)
              .exact());
  }
  // With s = 7/9 and c = 5/8, the remainder's latch has the odds c : 1 + s c.
  CHECK(cold.format_edges(2) == "1:45 12:107");
  CHECK(warm.format_edges(2) == "1:45 12:107");
  CHECK(cold.get_frequency(1) == 0);
}

TEST_CASE("a rotated loop keeps its exits") {
  UpdateFixture s(make_two_exit_loop(9800, 200, 9000, 800));
  CHECK(rotate_loop(s.graph, s.profile, s[1], {s[1], s[2]}).exact());
  CHECK(s.get_targets(0) == Targets{5});
  CHECK(s.format_edges(5) == "2:9800 3:200");
  s.check_frequencies({1, 9, 9.8, 0.2, 0.8, 1});
}

TEST_CASE("a versioned loop shares its flow, and its guard can become the entry") {
  UpdateFixture s({{{0, 9}, {1, 1}}, {}});
  CHECK(version_loop(s.graph, s.profile, s[0], {s[0]}, quarter).exact());
  CHECK(s.graph.entry() == s[3]);
  CHECK(s.format_edges(3) == "2:1 0:3");
  s.check_frequencies({7.5, 1, 2.5, 1});
}

TEST_CASE("a hoisted exit keeps its flow") {
  UpdateFixture s(make_two_exit_loop(50000, 500, 49500, 500));
  CHECK(hoist_exit(s.graph, s.profile, s[1], {s[1], s[2]}, s[1], 1).exact());
  CHECK(s.format_edges(5) == "1:1 3:1");
  s.check_frequencies({1, 50, 50, 0.5, 0.5, 1});

  UpdateFixture test_after_diamond(
      {{{1, 1}}, {{2, 1}, {3, 1}}, {{3, 1}}, {{4, 3}, {5, 1}}, {{1, 2}, {6, 1}}, {}, {}});
  UpdateFixture& d = test_after_diamond;
  CHECK(hoist_exit(d.graph, d.profile, d[1], {d[2], d[3], d[4]}, d[3], 1).exact());
  d.check_frequencies({1, 1.5, 0.75, 1.5, 1.5, 0.5, 0.5, 1});

  UpdateFixture only_exit(make_one_block_loop());
  CHECK(hoist_exit(only_exit.graph, only_exit.profile, only_exit[1], {}, only_exit[1], 1).clamped);
  only_exit.check_frequencies({1, 0, 1, 1});

  UpdateFixture late(make_two_exit_loop(9, 1, 9, 1));
  CHECK(hoist_exit(late.graph, late.profile, late[1], {late[2]}, late[2], 1).clamped);
}

TEST_CASE("a trip count is set through any exit") {
  const auto compute_trip_count = [](const Cfg& cfg, std::size_t test, unsigned trips,
                                     bool clamped) {
    UpdateFixture s(cfg);
    const Outcome outcome =
        set_trip_count(s.graph, s.profile, s[1], {s[2]}, s[test], 1, Ratio(trips));
    CHECK(outcome.needs_propagating);
    CHECK(outcome.clamped == clamped);
    propagate_again(s.graph, s.profile);
    return s.get_frequency(1);
  };
  const Cfg loop = make_two_exit_loop(99, 1, 49, 1);
  CHECK(compute_trip_count(loop, 1, 20, false) == approximately(20));
  CHECK(compute_trip_count(loop, 2, 80, false) == approximately(80));
  CHECK(compute_trip_count(loop, 2, 1, false) == 1);
  CHECK(compute_trip_count(loop, 2, 0, true) == 1);
  CHECK(compute_trip_count(loop, 1, 1000, true) == approximately(50));
  // Half of the iterations skip the test, which lies in an inner loop.
  const Cfg inner{{{1, 1}}, {{2, 1}, {1, 1}}, {{2, 5}, {3, 1}, {1, 2}}, {}};
  CHECK(compute_trip_count(inner, 2, 30, false) == approximately(30));
  CHECK(compute_trip_count(inner, 2, 1, true) == 2);
}

TEST_CASE("an inlined callee is scaled by its calls, not by its entry block") {
  // .NET 112499.
  const UpdateFixture callee({{{0, 99}, {1, 1}}, {}});
  UpdateFixture s(make_one_block_loop());
  const Checked<Count> left = entry_count_after_inlining(Count(500), s.profile, s[1], Count(20));
  CHECK((left.value == Count(300) && !left.clamped));
  const Checked<Count> none = entry_count_after_inlining(Count(1), s.profile, s[0], Count(2));
  CHECK((none.value == Count(0) && none.clamped));  // LLVM 86496

  CHECK(inline_call(s.graph, s.profile, s[1], callee.graph, callee.profile).exact());
  CHECK(s.format_edges(5) == "1:9 2:1");
  s.check_frequencies({1, 10, 1, 1000, 10, 10});
}

TEST_CASE("a callee can be the caller, and need not return") {
  UpdateFixture s({{{1, 1}, {2, 3}}, {}, {}});
  CHECK(inline_call(s.graph, s.profile, s[1], s.graph, s.profile).exact());
  s.check_frequencies({1, 0.25, 0.75, 0.25, 0.0625, 0.1875, 0.25});

  const UpdateFixture aborts({{{1, 1}, {2, 3}}, {}, {}});
  CHECK(inline_call(s.graph, s.profile, s[2], aborts.graph, aborts.profile, {aborts[1]})
            .needs_propagating);
  CHECK(s.get_targets(8).empty());
  propagate_again(s.graph, s.profile);
  CHECK(s.get_frequency(10) == 0.5625);
}

TEST_CASE("an outlined region leaves a call with its exits") {
  UpdateFixture s(make_two_exit_loop(9800, 200, 9000, 800));
  Graph outlined;
  CHECK(outline(s.graph, s.profile, s[1], {s[1], s[2], s[4]}, outlined).exact());
  CHECK(s.format_edges(5) == "3:1 6:4");
  s.check_frequencies({1, 0.2, 1, 0.8});
  CHECK(write_text(outlined, "f") ==
        "version 2\nfunction f 4\n1:9800 3:200\n0:9000 2:800\n-\n-\nend\n");
}

TEST_CASE("a rule that touches an endless region, or a path out of one, asks for propagation") {
  const Cfg cfg{{{1, 1}}, {{2, 1}}, {{2, 1}, {3, 0}}, {{3, 1}, {4, 0}}, {}, {{4, 1}, {4, 0}}};
  UpdateFixture s(cfg);
  CHECK(split_edge(s.graph, s.profile, s[0], 0).exact());
  CHECK(plan_peel_loop(s.graph, s.profile, s[2], {}).outcome().needs_propagating);
  CHECK(plan_split_block(s.graph, s.profile, s[3]).outcome().needs_propagating);
  CHECK(plan_remove_successor(s.graph, s.profile, s[5], 1).outcome().exact());
  CHECK(plan_add_edge(s.graph, s.profile, s[5], s[0]).outcome().needs_propagating);
}

TEST_CASE("the primitives make a transformation that has no rule") {
  // A quarter of the runs go to a specialised copy.
  UpdateFixture s({{{1, 8}}, {{2, 1}}, {}});
  Draft<Graph> draft(s.graph, s.profile);
  const Region<Graph> slow(draft, s[1]);
  const auto fast = slow.copy(quarter);
  slow.scale(quarter.complement());
  const DraftBlock entry = draft.block(s[0]);
  draft.add_edge(entry, fast.head(), 0);
  draft.move_flow({entry, 0}, {entry, 1}, quarter);
  CHECK_MISUSE(draft.move_flow({entry, 0}, {fast.head(), 0}), "`from` leaves block 0, but `to`");
  CHECK_MISUSE(draft.target({entry, 2}), "`position` 2, but block 0 has 2 successors");
  CHECK(apply_plan(s.graph, s.profile, draft.finish()).exact());
  CHECK(s.format_edges(0) == "1:6 3:2");
  s.check_frequencies({1, 0.75, 1, 0.25});
}
