// Tail merging, if-conversion, case peeling, vectorization and self-inlining.
#pragma once

#include <cmath>

#include "update_fixture.hpp"

TEST_CASE("merged tails average their probabilities by frequency") {
  UpdateFixture s({{{1, 1}, {2, 3}}, {{3, 9}, {4, 1}}, {{3, 1}, {4, 4}}, {}, {}});
  CHECK(merge_tails(s.graph, s.profile, {s[1], s[2], s[1]}).exact());
  CHECK(s.format_edges(5) == "3:3 4:5");
  CHECK(s.get_targets(1) == std::vector{5U});
  CHECK(s.get_targets(2) == std::vector{5U});
  s.check_frequencies({1, 0.25, 0.75, 0.375, 0.625, 1});

  UpdateFixture dead({{}, {{3, 9}, {4, 1}}, {{3, 1}, {4, 4}}, {}, {}});
  CHECK(merge_tails(dead.graph, dead.profile, {dead[1], dead[2]}).exact());
  CHECK(dead.format_edges(5) == "3:11 4:9");

  UpdateFixture unweighted({{{1, 1}, {2, 3}}, {{3, 0}, {4, 0}}, {{3, 0}, {4, 0}}, {}, {}});
  CHECK(merge_tails(unweighted.graph, unweighted.profile, {unweighted[1], unweighted[2]}).exact());
  CHECK(unweighted.format_edges(5) == "3:0 4:0");
}

TEST_CASE("weights that depend on frequencies are right on a stale profile") {
  UpdateFixture tails({{{1, 1}, {2, 1}}, {{3, 9}, {4, 1}}, {{3, 1}, {4, 4}}, {}, {}});
  CHECK(set_weights(tails.graph, tails.profile, tails[0], {1, 3}).needs_propagating);
  CHECK(merge_tails(tails.graph, tails.profile, {tails[1], tails[2]}).exact());
  CHECK(tails.format_edges(5) == "3:3 4:5");

  UpdateFixture join(make_two_branches(1, 1, 3, 1));
  CHECK(set_weights(join.graph, join.profile, join[0], {1, 3}).needs_propagating);
  CHECK(thread_jump(join.graph, join.profile, join[3], {join[1]}, 0).exact());
  CHECK(join.format_edges(3) == "4:2 5:1");

  UpdateFixture loop(make_two_exit_loop(1, 1, 1, 1));
  CHECK(set_weights(loop.graph, loop.profile, loop[1], {4, 1}).needs_propagating);
  CHECK(hoist_exit(loop.graph, loop.profile, loop[1], {loop[2]}, loop[1], 1).exact());
  CHECK(loop.format_edges(5) == "1:2 3:1");
}

TEST_CASE("a rule that solves a stale profile moves the entries to the right new block") {
  UpdateFixture s({{{0, 1}, {1, 1}}, {}});
  s.profile = blockfreq::propagate_from(s.graph, {{s[0], 3}, {s[1], 1}});
  CHECK(set_weights(s.graph, s.profile, s[0], {3, 1}).needs_propagating);
  CHECK(
      unroll_with_remainder(s.graph, s.profile, s[0], {}, 2, blockfreq::Remainder::after).exact());
  // Of the 3/4 of the flow that enters the loop, 3/4 has a second iteration.
  s.check_frequencies({3. / 7, 1, 9. / 7, 9. / 7, 0.75, 0.5625});
}

TEST_CASE("a unified exit has the sum of the exits") {
  UpdateFixture s({{{1, 3}, {2, 1}}, {}, {}});
  CHECK(unify_exits(s.graph, s.profile, {s[1], s[2]}).exact());
  CHECK(s.get_targets(1) == std::vector{3U});
  CHECK(s.get_targets(2) == std::vector{3U});
  s.check_frequencies({1, 0.75, 0.25, 1});
}

TEST_CASE("if-conversion erases the arms of a diamond or triangle, unless they are shared") {
  UpdateFixture diamond(make_two_branches(1, 3, 1, 4));
  CHECK(convert_to_select(diamond.graph, diamond.profile, diamond[0], diamond[3]).exact());
  CHECK(diamond.get_targets(0) == std::vector{3U});
  diamond.check_frequencies({1, 1, 0.2, 0.8});

  UpdateFixture triangle({{{2, 1}, {1, 3}}, {{2, 1}}, {}});
  CHECK(convert_to_select(triangle.graph, triangle.profile, triangle[0], triangle[2]).exact());
  triangle.check_frequencies({1, 1});

  UpdateFixture shared({{{1, 4}, {2, 1}}, {{2, 1}, {3, 1}}, {{3, 1}}, {}});
  CHECK(convert_to_select(shared.graph, shared.profile, shared[1], shared[3]).exact());
  shared.check_frequencies({1, 0.8, 0.2, 1});
}

TEST_CASE("a peeled case is tested before the other cases") {
  UpdateFixture s({{{1, 5}, {2, 80}, {3, 15}}, {}, {}, {}});
  CHECK(peel_switch_case(s.graph, s.profile, s[0], 1).exact());
  CHECK(s.format_edges(0) == "2:80 4:20");
  CHECK(s.format_edges(4) == "1:5 3:15");
  s.check_frequencies({1, 0.05, 0.8, 0.15, 0.2});

  UpdateFixture only_case({{{1, 0}, {2, 7}, {3, 0}}, {}, {}, {}});
  CHECK(peel_switch_case(only_case.graph, only_case.profile, only_case[0], 1).exact());
  only_case.check_frequencies({1, 0, 1, 0, 0});
}

TEST_CASE("a 99:1 loop is vectorized by 8, with an epilogue by 4 that never repeats") {
  UpdateFixture s(make_one_block_loop(99, 1));
  CHECK(vectorize_loop(s.graph, s.profile, s[1], {}, 8, 4).exact());
  CHECK(std::abs(s.get_frequency(3) - 12.0647) < 5e-5);
  CHECK(std::abs(s.get_frequency(4) - 0.4949) < 5e-5);
  CHECK(std::abs(s.get_frequency(1) - 1.5025) < 5e-5);
  CHECK(s.profile.edge_frequency(s.graph, s[4], 0).is_zero());
  const std::vector<std::vector<unsigned>> expected_targets{{5},    {1, 2}, {},     {3, 7}, {4, 9},
                                                            {6, 1}, {3, 4}, {8, 2}, {4, 1}, {1, 2}};
  for (std::size_t block = 0; block < expected_targets.size(); ++block) {
    CHECK(s.get_targets(block) == expected_targets[block]);
  }
}

/// The frequencies of `make_one_block_loop` after vectorization, as the sum over all trip counts of
/// the path that each takes.
inline std::vector<double> enumerate_vector_paths(long double repeat, unsigned width,
                                                  unsigned epilogue_width) {
  std::vector<long double> totals(epilogue_width == 0 ? 6 : 10);
  long double probability = 1 - repeat;
  // The rest of the series is below 1e-22 for `repeat` up to 0.95.
  for (unsigned n = 1; n <= 1000; ++n) {
    const unsigned rest = n % width;
    std::vector<unsigned> counts{1, rest, 1, n / width, 1, n >= width};
    if (epilogue_width != 0) {
      counts = {1,
                rest % epilogue_width,
                1,
                n / width,
                rest / epilogue_width,
                1,
                n >= epilogue_width,
                n >= width,
                n >= width && rest != 0,
                rest >= epilogue_width};
    }
    for (std::size_t block = 0; block < totals.size(); ++block)
      totals[block] += probability * counts[block];
    probability *= repeat;
  }
  return {totals.begin(), totals.end()};
}

TEST_CASE("every block of a vectorized loop runs as often as the trip counts imply") {
  for (const unsigned back_weight : {0U, 1U, 19U}) {
    for (const auto& [width, epilogue_width] :
         {std::pair{2U, 0U}, {8U, 0U}, {3U, 2U}, {8U, 4U}, {16U, 2U}, {12U, 5U}}) {
      INFO(back_weight, ":1 by ", width, " and ", epilogue_width);
      UpdateFixture s(make_one_block_loop(back_weight, 1));
      CHECK(vectorize_loop(s.graph, s.profile, s[1], {}, width, epilogue_width).exact());
      s.check_frequencies(
          enumerate_vector_paths(back_weight / (back_weight + 1.0L), width, epilogue_width));
    }
  }
}

TEST_CASE("a function that is inlined into itself keeps its calls from outside") {
  using blockfreq::Count;
  // Block 1 has the recursive call: 900 of 1000 entries come from it, and 100 from outside.
  UpdateFixture s({{{1, 9}, {2, 1}}, {{2, 1}}, {}});
  CHECK(entry_count_after_self_inlining(Count(1000), s.profile, s[1]) == Count(526));
  const blockfreq::Applied inlined = inline_call(s.graph, s.profile, s[1], s.graph, s.profile);
  CHECK(inlined.exact());
  const double recursion = s.profile.frequency(inlined.new_blocks[1]).to_double();
  CHECK(std::lround(100 / (1 - recursion)) == 526);
  CHECK(entry_count_after_self_inlining(Count(1000), s.profile, s[1]) == Count(526));

  const UpdateFixture hot(make_one_block_loop());
  CHECK(entry_count_after_self_inlining(Count(1), hot.profile, hot[1]) == Count(1));
  CHECK(entry_count_after_self_inlining(Count(0), hot.profile, hot[1]) == Count(0));
}
