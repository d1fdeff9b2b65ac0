// Which heuristics apply to a branch, and how they combine.
#pragma once

#include <cmath>
#include <string>

#include "estimate_fixture.hpp"

inline const Cfg unweighted_diamond = make_unweighted_cfg({{1, 2}, {3}, {3}, {}});

TEST_CASE("evidence combines by Wu and Larus's formula") {
  shapes::Random random(1);
  for (int round = 0; round < 100; ++round) {
    unsigned percent[3];
    for (unsigned& each : percent) each = 1 + static_cast<unsigned>(random.below(99));
    const auto table =
        make_table({{H::zero, percent[0]}, {H::likely, percent[1]}, {H::cold, percent[2]}});
    const EstimateFixture result(unweighted_diamond, table, [](std::size_t block, Hints& hints) {
      if (block == 2) hints.block(H::cold);
      if (block != 0) return;
      hints.edge(0, H::zero);
      hints.edge(0, H::likely);
    });
    double taken = 0.5;
    for (const unsigned evidence : {percent[0], percent[1], 100 - percent[2]}) {
      const double chance = evidence / 100.0;
      taken = taken * chance / (taken * chance + (1 - taken) * (1 - chance));
    }
    CHECK(result.get_frequency(1) == match_to_rounding(taken));
    CHECK(result.get_heuristics(0, 0) == HeuristicSet{H::zero, H::likely});
    CHECK(result.get_heuristics(0, 1) == H::cold);
  }
}

TEST_CASE("in a switch, each edge has its own odds") {
  const EstimateFixture result(make_unweighted_cfg({{1, 2, 3, 3}, {4}, {4}, {4}, {}}),
                               make_table({{H::cold, 20}, {H::likely, 75}}),
                               [](std::size_t block, Hints& hints) {
                                 if (block == 0) hints.edge(1, H::likely);
                                 if (block == 1) hints.block(H::cold);
                               });
  const double total = 0.25 + 3 + 1 + 1;
  CHECK(result.get_frequency(1) == match_to_rounding(0.25 / total));
  CHECK(result.get_frequency(2) == match_to_rounding(3 / total));
  CHECK(result.get_frequency(3) == match_to_rounding(2 / total));
}

TEST_CASE("a guess is never certain") {
  const EstimateFixture result(unweighted_diamond, make_table({{H::cold, 0}, {H::likely, 100}}),
                               [](std::size_t block, Hints& hints) {
                                 if (block == 0) hints.edge(0, H::likely);
                                 if (block == 2) hints.block(H::cold);
                               });
  CHECK(result.get_frequency(2) > 0);
  CHECK(result.get_frequency(2) < 1e-18);
}

TEST_CASE("what leads only to rare blocks is as rare as the least rare of them") {
  const Cfg cfg = make_unweighted_cfg({{1, 4}, {2, 3}, {5}, {5}, {5}, {}});
  const auto estimate_case = [&](H first, H second) {
    return EstimateFixture(cfg, make_table({{H::throws, 1}, {H::unreachable, 1}}),
                           [=](std::size_t block, Hints& hints) {
                             if (block == 2) hints.block(first);
                             if (block == 3) hints.block(second);
                           });
  };
  CHECK(estimate_case(H::throws, H::unreachable).get_heuristics(0, 0) == H::unreachable);
  CHECK(estimate_case(H::throws, H::cold).get_heuristics(0, 0) == H::cold);
  CHECK(estimate_case(H::throws, H::message).get_heuristics(0, 0).empty());
  CHECK(estimate_case(H::throws, H::message).get_heuristics(1, 1) == H::message);
  // What holds for every edge tells none apart.
  CHECK(estimate_case(H::throws, H::throws).get_heuristics(1, 0).empty());
}

TEST_CASE("in a function that never returns, cold code and exceptions are still rare") {
  for (const H rare : {H::cold, H::throws}) {
    const EstimateFixture result(make_unweighted_cfg({{1, 2}, {2}, {}}),
                                 make_table({{rare, 10}, {H::unreachable, 1}}),
                                 [&](std::size_t block, Hints& hints) {
                                   if (block != 0) hints.block(block == 1 ? rare : H::unreachable);
                                 });
    CHECK(result.get_frequency(1) == match_to_rounding(0.1));
  }
}

TEST_CASE("an exit is early only among several") {
  const auto table = make_table({{H::early_exit, 25}});
  const EstimateFixture guarded(make_unweighted_cfg({{1, 2}, {}, {3, 4}, {5}, {5}, {}}), table);
  CHECK(guarded.get_heuristics(0, 0) == H::early_exit);
  CHECK(guarded.get_frequency(1) == match_to_rounding(0.25));
  CHECK(EstimateFixture(make_unweighted_cfg({{0, 1}, {}}), table).get_heuristics(0, 1) ==
        HeuristicSet{H::loop_exit, H::simple_loop_exit});
}

TEST_CASE("an exit is shared by five blocks or more, however many edges each has to it") {
  const auto table = make_table({{H::shared_exit, 25}});
  const EstimateFixture five(make_unweighted_cfg({{6, 1}, {5, 2}, {6, 3}, {6, 4}, {6}, {6}, {}}),
                             table);
  CHECK(five.get_heuristics(0, 0) == H::shared_exit);
  CHECK(five.get_heuristics(1, 0) == H::shared_exit);
  CHECK(five.get_frequency(3) == match_to_rounding(0.75 * 0.75 * 0.75));
  CHECK(five.get_heuristics(3, 0).empty());

  const EstimateFixture four(make_unweighted_cfg({{4, 4, 1}, {4, 4, 2}, {4, 3}, {4}, {}}), table);
  CHECK(four.get_heuristics(0, 0).empty());
  const EstimateFixture padded(make_unweighted_cfg({{5, 1}, {5, 2}, {5, 3}, {5, 4}, {5}, {6}, {}}),
                               table);
  CHECK(padded.get_heuristics(0, 0) == H::shared_exit);
  const EstimateFixture join(
      make_unweighted_cfg({{5, 1}, {5, 2}, {5, 3}, {5, 4}, {5}, {6, 7}, {7}, {}}), table);
  CHECK(join.get_heuristics(0, 0).empty());
}

TEST_CASE("guards, back edges and far exits") {
  const EstimateFixture guard(make_unweighted_cfg({{1, 3}, {2}, {2, 3}, {}}),
                              make_table({{H::loop_guard, 75}}));
  CHECK(guard.get_heuristics(0, 0) == H::loop_guard);
  CHECK(guard.get_frequency(1) == match_to_rounding(0.75));

  const EstimateFixture skips(make_unweighted_cfg({{0, 1}, {0, 2}, {}}),
                              make_table({{H::back_edge, 80}, {H::loop_exit, 25}}));
  CHECK(skips.get_heuristics(0, 0) == H::back_edge);
  // Three of four iterations repeat, and they do so through the two back edges at 0.8 to 0.16.
  CHECK(skips.get_probability(0, 0) == match_to_rounding(0.75 * 0.8 / 0.96));

  const EstimateFixture nest(make_unweighted_cfg({{1}, {2, 4}, {1, 3}, {0, 4}, {}}));
  CHECK(nest.get_heuristics(1, 1).contains(H::far_exit));
  CHECK(!nest.get_heuristics(2, 1).contains(H::far_exit));
}

TEST_CASE("heuristics have names, and the table gives back what it was given") {
  std::string names;
  for (const H each : HeuristicSet{H::trip_count, H::loop_exit, H::out_of_range, H::cold}) {
    names.append(name_of(each)).append(" ");
  }
  CHECK(names == "loop_exit cold out_of_range trip_count ");
  CHECK(make_table({{H::zero, 30}})[H::zero] == BranchProbability::from_percent(30));
  CHECK_MISUSE(default_heuristics[H::trip_count], "`trip_count` has no entry");
}

TEST_CASE("wrong hints are failures") {
  const auto estimate_case = [](const AddHints& hints) {
    return EstimateFixture(unweighted_diamond, {}, hints);
  };
  CHECK_MISUSE(estimate_case([](auto, Hints& hints) { hints.edge(1, H::zero); }),
               "Hints::edge: invalid `position`: block 1 has no successor 1");
  CHECK_MISUSE(estimate_case([](auto, Hints& hints) { hints.block(H::loop_exit); }),
               "Hints::block: invalid `heuristic`: it is `loop_exit`");
  CHECK_MISUSE(estimate_case([](auto, Hints& hints) { hints.trip_count(-1); }),
               "Hints::trip_count: `trips` is -1");
  CHECK_MISUSE(estimate_case([](auto, Hints& hints) { hints.set_default_case(2); }),
               "Hints::set_default_case: invalid `position`: block 0 has no successor 2");
  CHECK_MISUSE(estimate_case([](auto, Hints& hints) {
                 hints.set_comparison({.left = static_cast<Comparison::Operand>(99)});
               }),
               "`left` is 99, which is not an enumerator");
}

TEST_CASE("an expected probability is exact, and the other edges share the remainder") {
  const EstimateFixture result(make_unweighted_cfg({{1, 2, 3}, {3}, {3}, {}}), default_heuristics,
                               [](std::size_t block, Hints& hints) {
                                 if (block == 0)
                                   hints.set_expected_probability(
                                       1, *BranchProbability::fraction(7, 10));
                                 if (block == 2) hints.block(H::message);
                               });
  CHECK(result.get_frequency(2) == match_to_rounding(0.7));
  CHECK(result.get_frequency(1) == match_to_rounding(0.15));
  CHECK(result.get_heuristics(0, 1) == H::likely);
}

TEST_CASE("a model's chance scales its logarithmic odds, and the explanation names it") {
  const Cfg cfg = make_unweighted_cfg({{1, 2}, {1, 2}, {}});
  const auto get_log_odds = [&](unsigned percent) {
    const EstimateFixture result(cfg, make_table({{H::branch_model, percent}}));
    const double taken = result.get_probability(0, 0);
    CHECK(result.get_heuristics(0, 0).contains(H::branch_model) == (taken > 0.5));
    CHECK(result.get_heuristics(0, 1).contains(H::branch_model) == (taken < 0.5));
    return std::log2(taken / (1 - taken));
  };
  CHECK(get_log_odds(50) == 0);
  CHECK(get_log_odds(10) == 0);
  REQUIRE(get_log_odds(100) != 0);
  // Scores are multiples of 1/32.
  CHECK(std::abs(get_log_odds(75) - get_log_odds(100) / 2) <= 1.0 / 32 + 1e-9);
  CHECK(EstimateFixture(cfg).get_heuristics(1, 1).contains(H::trip_count_model));
}

TEST_CASE("the models' scores are converted to powers of 2") {
  for (std::int32_t score = -100; score <= 100; ++score) {
    const detail::WideFloat factor = detail::convert_score_to_factor(score);
    CHECK(std::ldexp(static_cast<double>(factor.significand),
                     static_cast<int>(factor.exponent) - 63) ==
          match_to_rounding(std::exp2(score / 32.0)));
  }
}
