// How often loops are guessed to repeat.
#pragma once

#include <algorithm>
#include <cmath>

#include "estimate_fixture.hpp"

inline AddHints give_trip_count(std::size_t at, std::uint64_t trips) {
  return [=](std::size_t block, Hints& hints) {
    if (block == at) hints.trip_count(trips);
  };
}

TEST_CASE("a loop with one exit runs one over the exit's chance") {
  const auto table = make_table({{H::loop_exit, 10}});
  CHECK(EstimateFixture(make_unweighted_cfg({{0, 1}, {}}), table).get_frequency(0) ==
        match_to_rounding(10));
  CHECK(EstimateFixture(make_unweighted_cfg({{1}, {2, 3}, {1}, {}}), table).get_frequency(2) ==
        match_to_rounding(9));
  CHECK(EstimateFixture(make_unweighted_cfg({{1}, {1, 2}, {0, 3}, {}}), table).get_frequency(1) ==
        match_to_rounding(100));
}

TEST_CASE("more exits do not shorten a loop") {
  for (const std::size_t exits : {2U, 5U, 100U}) {
    SuccessorLists chain(exits + 1);
    for (std::size_t block = 0; block < exits; ++block) chain[block] = {(block + 1) % exits, exits};
    const Cfg cfg = make_unweighted_cfg(chain);
    CHECK(EstimateFixture(cfg, make_table({{H::loop_exit, 10}})).get_frequency(0) ==
          doctest::Approx(10).epsilon(1e-11));
    CHECK(EstimateFixture(cfg, make_table({{H::loop_exit, 1}}), give_trip_count(0, 10))
              .get_frequency(0) == doctest::Approx(10).epsilon(1e-11));
  }
}

TEST_CASE("each guard makes a loop longer, up to eight") {
  for (std::size_t guards = 0; guards < 12; ++guards) {
    SuccessorLists chain(guards + 2);
    for (std::size_t block = 0; block < guards; ++block) chain[block] = {block + 1, guards + 1};
    chain[guards] = {guards, guards + 1};
    const EstimateFixture result(make_unweighted_cfg(chain),
                                 make_table({{H::guarded_loop_exit, 25}, {H::loop_exit, 20}}));
    const auto depth = static_cast<double>(guards);
    CHECK(result.get_frequency(guards) ==
          match_to_rounding((1 + 4 * std::pow(3, std::min(depth, 8.0))) / std::pow(2, depth)));
    CHECK(result.get_heuristics(guards, 1).contains(H::guarded_loop_exit) == (guards > 0));
  }
}

TEST_CASE("an irreducible cycle is a loop") {
  const EstimateFixture result(make_unweighted_cfg({{1, 2}, {2, 3}, {1, 3}, {}}),
                               make_table({{H::loop_exit, 10}}));
  CHECK(result.get_heuristics(1, 1).contains(H::loop_exit));
  CHECK(result.get_heuristics(2, 1).contains(H::loop_exit));
  // The guesses for an irreducible region are approximate.
  CHECK(result.get_frequency(1) == doctest::Approx(result.get_frequency(2)).epsilon(0.05));
  CHECK(result.get_frequency(1) + result.get_frequency(2) >= 10);
}

TEST_CASE("a known trip count is exact") {
  const Cfg cfg = make_unweighted_cfg({{1, 4}, {2}, {2, 3}, {1, 4}, {}});
  for (const std::uint64_t trips : {1U, 2U, 3U, 10U, 1000U}) {
    const EstimateFixture result(cfg, default_heuristics, [&](std::size_t block, Hints& hints) {
      if (block == 1) hints.trip_count(trips);
      if (block != 2) return;
      hints.trip_count(7);
      hints.trip_count(9);
      hints.edge(1, H::likely);
    });
    const double entries = result.get_probability(0, 0);
    CHECK(result.get_frequency(1) == match_to_rounding(entries * static_cast<double>(trips)));
    CHECK(result.get_frequency(2) == match_to_rounding(entries * static_cast<double>(trips) * 7));
    CHECK(result.get_heuristics(3, 1) == H::trip_count);
  }
  const Cfg loop = make_unweighted_cfg({{0, 1}, {}});
  CHECK(EstimateFixture(loop, {}, give_trip_count(0, 0)).get_frequency(0) == match_to_rounding(1));
  CHECK(EstimateFixture(loop, {}, give_trip_count(0, 4000000000)).get_frequency(0) ==
        doctest::Approx(4e9).epsilon(1e-9));
  CHECK(EstimateFixture(loop, {}, give_trip_count(0, UINT64_MAX)).get_frequency(0) > 1e18);
  CHECK(EstimateFixture(loop, make_table({{H::loop_exit, 25}}), give_trip_count(1, 100))
            .get_frequency(0) == match_to_rounding(4));
  CHECK(EstimateFixture({{{0, 3}, {1, 1}}, {}}, {}, give_trip_count(0, 100)).get_frequency(0) ==
        match_to_rounding(4));
}

TEST_CASE("an unlikely exit does not lengthen a loop, and a likely one keeps its probability") {
  const auto estimate_case = [](H heuristic) {
    return EstimateFixture(make_unweighted_cfg({{0, 1}, {}}),
                           make_table({{H::likely, 99}, {H::cold, 1}, {H::loop_exit, 10}}),
                           [=](std::size_t block, Hints& hints) {
                             if (block == 0) hints.edge(1, heuristic);
                           });
  };
  CHECK(estimate_case(H::likely).get_probability(0, 1) == match_to_rounding(0.99));
  CHECK(estimate_case(H::cold).get_frequency(0) == match_to_rounding(10));
}

TEST_CASE("expected weights give a branch's direction, not its loop's length") {
  // Block 1 is an ordinary branch, 3 an unlikely return and 4 the latch.
  const Cfg cfg = {
      {{1, 0}}, {{2, 1}, {3, 2000}}, {{3, 0}}, {{5, 1}, {4, 2000}}, {{1, 2000}, {6, 1}}, {}, {}};
  const auto table = make_table({{H::loop_exit, 10}});
  const EstimateFixture result(cfg, table,
                               [](auto, Hints& hints) { hints.mark_weights_as_expected(); });
  CHECK(result.get_frequency(1) == match_to_rounding(10));
  CHECK(result.guessed.is_guessed(result.graph.block(4)));
  CHECK(result.get_probability(1, 0) == match_to_rounding(1.0 / 2001));
  CHECK(!result.guessed.is_guessed(result.graph.block(1)));
  CHECK(EstimateFixture(cfg, table).get_frequency(1) > 1000);
}

TEST_CASE("a retry after an exception is not lengthened") {
  const EstimateFixture result(make_unweighted_cfg({{1}, {2, 3}, {1}, {}}), default_heuristics,
                               [](std::size_t block, Hints& hints) {
                                 if (block == 2) hints.block(H::throws);
                               });
  CHECK(result.get_frequency(2) > 0);
  CHECK(result.get_frequency(2) <= 0.001);
}

TEST_CASE("an average trip count holds whatever other exits there are") {
  const EstimateFixture result(make_unweighted_cfg({{1, 2}, {0, 2}, {}}), default_heuristics,
                               [](std::size_t block, Hints& hints) {
                                 if (block == 0) hints.trip_count(5);
                                 if (block == 1) hints.set_average_trip_count(1000);
                               });
  CHECK(result.get_frequency(0) == match_to_rounding(1000));
}

TEST_CASE("a function that ends in a call to exit keeps its trip counts and its rare aborts") {
  const EstimateFixture result(make_unweighted_cfg({{1}, {3, 2}, {1, 4}, {}, {}}),
                               default_heuristics, [](std::size_t block, Hints& hints) {
                                 if (block == 2) hints.trip_count(1000);
                                 if (block >= 3) hints.block(H::unreachable);
                               });
  CHECK(result.get_frequency(1) == doctest::Approx(1000).epsilon(1e-3));
  CHECK(result.get_frequency(3) <= 0.001);
}

TEST_CASE("what follows a loop makes it rare, not long") {
  for (const H after : {H::cold, H::throws, H::unreachable, H::message, H::returns_error}) {
    const auto follows = [&](std::size_t block, Hints& hints) {
      if (block == 4) hints.block(after);
    };
    const EstimateFixture nest(make_unweighted_cfg({{1, 5}, {2, 4}, {2, 3}, {1}, {5}, {}}),
                               make_table({{after, 1}, {H::loop_exit, 25}}), follows);
    const double entries = nest.get_frequency(4);
    CHECK(entries > 0);
    CHECK((after <= H::unreachable ? entries < 0.0101 : entries == match_to_rounding(0.5)));
    CHECK(nest.get_frequency(1) == match_to_rounding(entries * 4));
    CHECK(nest.get_frequency(2) == match_to_rounding(entries * 3 * 4));
  }
  // The inner loop has an ordinary way out of both.
  const EstimateFixture escapes(make_unweighted_cfg({{1, 5}, {2, 4}, {2, 3, 5}, {1}, {}, {}}), {},
                                [](std::size_t block, Hints& hints) {
                                  if (block == 4) hints.block(H::unreachable);
                                });
  CHECK(!escapes.get_heuristics(0, 0).contains(H::unreachable));
}

TEST_CASE("a guessed exit does not cut a measured loop short") {
  const Cfg cfg = {{{1, 0}, {2, 0}}, {{0, 999999}, {3, 1}}, {}, {}};
  const EstimateFixture result(cfg);
  CHECK(result.get_frequency(0) == doctest::Approx(1e6).epsilon(1e-9));
  CHECK(result.get_frequency(2) < 1e-12);
  // Without a measured profile, the given weights may describe only an unlikely exit.
  const EstimateFixture unmeasured(cfg, make_table({{H::loop_exit, 10}}),
                                   [](auto, Hints& hints) { hints.set_measured(false); });
  CHECK(unmeasured.get_frequency(0) == doctest::Approx(10).epsilon(1e-4));
}

TEST_CASE("a count is only a limit on a loop that has another ordinary exit") {
  const auto estimate_case = [](std::uint64_t trips, std::size_t aborting) {
    return EstimateFixture(make_unweighted_cfg({{1, 2}, {0, 3}, {}, {}}),
                           make_table({{H::unreachable, 1}, {H::loop_exit, 25}}),
                           [=](std::size_t block, Hints& hints) {
                             if (block == 1) hints.trip_count(trips);
                             if (block == aborting) hints.block(H::unreachable);
                           });
  };

  CHECK(estimate_case(1000000, 9).get_frequency(0) == match_to_rounding(4));
  CHECK(estimate_case(1, 9).get_frequency(0) == match_to_rounding(1));
  // The count guards against an overflow.
  CHECK(estimate_case(1000000, 3).get_frequency(0) < 4.01);
  CHECK(estimate_case(1000, 2).get_frequency(0) == doctest::Approx(1000).epsilon(0.01));
}

TEST_CASE("a loop without exits stays endless") {
  const EstimateFixture result(make_unweighted_cfg({{1}, {1, 2}, {1}}));
  CHECK(result.profile.is_endless(result.graph.block(2)));
}

TEST_CASE("deep nests and long chains need no recursion") {
  constexpr std::size_t depth = 5000;
  const EstimateFixture nest(without_weights(shapes::make_loop_nest(depth)), make_table({}));
  CHECK(nest.profile.frequency(nest.graph.block(depth)) > BlockFrequency(UINT64_MAX));
  const EstimateFixture loops(without_weights(shapes::make_loops(3 * depth)),
                              make_table({{H::loop_exit, 25}}));
  CHECK(loops.get_frequency(3 * depth - 5) == match_to_rounding(4));
}
