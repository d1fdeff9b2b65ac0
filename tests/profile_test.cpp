// The queries of a profile, on graphs small enough to solve by hand.
#include <doctest/doctest.h>

#include "support/cfg.hpp"
#include "support/misuse.hpp"
#include "support/shapes.hpp"

using namespace blockfreq;

namespace {

struct ProfileFixture {
  explicit ProfileFixture(const Cfg& cfg, const Options& options = {})
      : graph(to_graph(cfg)), profile(propagate(graph, options)) {}

  Graph::Block operator[](std::size_t number) const { return graph.block(number); }
  double get_frequency(std::size_t number) const {
    return profile.frequency((*this)[number]).to_double();
  }
  double get_edge_frequency(std::size_t number, std::size_t position) const {
    return profile.edge_frequency(graph, (*this)[number], position).to_double();
  }

  Graph graph;
  Profile<Graph> profile;
};

doctest::Approx approximate(double value) { return doctest::Approx(value).epsilon(1e-14).scale(0); }

}  // namespace

TEST_CASE("an unreachable block is 0, and an unknown one is a failure") {
  ProfileFixture s({{{1, 1}, {2, 0}}, {}, {}, {{1, 1}}});
  CHECK(s.get_frequency(2) == 0);
  CHECK(s.profile.find(s[3]) == BlockFrequency::zero());
  const auto added = s.graph.add_block();
  CHECK(!s.profile.find(added));
  CHECK_MISUSE(s.profile.frequency(added), "does not know block 4");
  CHECK_MISUSE(s.profile.is_endless(added), "does not know block 4");
  CHECK_MISUSE(s.profile.frequency_to(s.graph, s[0], added), "does not know block 4");
}

TEST_CASE("edges by position, and totals by target") {
  const ProfileFixture s({{{0, 8}, {1, 1}, {2, 4}, {1, 3}}, {}, {}});
  CHECK(s.profile.edge_probability(s.graph, s[0], 3) == BranchProbability::fraction(3, 16));
  CHECK(s.get_edge_frequency(0, 3) == 0.375);
  CHECK(s.profile.probability_to(s.graph, s[0], s[1]) == BranchProbability::fraction(1, 4));
  CHECK(s.profile.frequency_to(s.graph, s[0], s[1]).to_double() == 0.5);
  CHECK(s.profile.frequency_to(s.graph, s[1], s[2]).is_zero());
  CHECK_MISUSE(s.get_edge_frequency(0, 4), "block 0 has no successor 4");
  CHECK_MISUSE(s.get_edge_frequency(1, 0), "block 1 has no successor 0");

  std::vector<double> flows;
  s.profile.for_each_edge(s.graph, s[0], [&](const Profile<Graph>::Edge& edge) {
    CHECK(edge.position == flows.size());
    flows.push_back(edge.frequency.to_double());
  });
  CHECK(flows == std::vector<double>{1, 0.125, 0.5, 0.375});
}

TEST_CASE("edge probabilities are those of the number types, and add up to exactly 1") {
  shapes::Random random(50);
  for (int i = 0; i < 500; ++i) {
    Cfg cfg(2);
    const std::size_t count = 1 + random.below(5);
    for (std::size_t edge = 0; edge < count; ++edge)
      cfg[0].push_back({1, random.draw_unconstrained_weight()});
    const ProfileFixture s(cfg);
    std::uint64_t sum = 0;
    s.profile.for_each_edge(s.graph, s[0], [&](const Profile<Graph>::Edge& edge) {
      REQUIRE(edge.probability == s.profile.edge_probability(s.graph, s[0], edge.position));
      sum += edge.probability.bits();
    });
    REQUIRE(sum == BranchProbability::one().bits());
    REQUIRE(s.profile.probability_to(s.graph, s[0], s[1]).is_one());
    if (count != 2) continue;
    REQUIRE(s.profile.edge_probability(s.graph, s[0], 0) ==
            BranchProbability::from_weights(cfg[0][0].weight, cfg[0][1].weight));
  }
}

TEST_CASE("a hot loop is exact, and counts round to the nearest") {
  const ProfileFixture s({{{0, 4000000000}, {1, 1}}, {{2, 2}, {3, 1}}, {}, {}});
  CHECK(s.get_frequency(0) == 4000000001);
  CHECK(s.profile.count(s[2], Count(100)) == Count(67));
  CHECK(s.profile.count(s[0], Count(UINT64_MAX / 2)).saturated());
}

TEST_CASE("a block at exactly n% of a block in a loop is at least and at most n% of it") {
  for (std::uint64_t percent = 1; percent < 100; ++percent) {
    for (std::uint64_t exit_weight = 1; exit_weight < 30; ++exit_weight) {
      const ProfileFixture s(
          {{{1, percent}, {2, 100 - percent}}, {{2, 1}}, {{0, 2}, {3, exit_weight}}, {}});
      const auto share = *BranchProbability::from_percent(percent);
      const BlockFrequency side = s.profile.frequency(s[1]);
      const BlockFrequency header = s.profile.frequency(s[0]);
      REQUIRE((at_least(side, share, header) && at_most(side, share, header)));
      REQUIRE(!at_least(side, *BranchProbability::from_percent(percent + 1), header));
    }
  }
}

TEST_CASE("several entries share one unit of flow") {
  const Graph graph = to_graph({{{1, 1}}, {{1, 1}, {2, 1}}, {}});
  const auto profile = propagate_from(graph, {{graph.block(0), 1}, {graph.block(2), 3}});
  CHECK(profile.frequency(graph.block(0)).to_double() == 0.25);
  CHECK(profile.frequency(graph.block(1)).to_double() == 0.5);
  CHECK(profile.frequency(graph.block(2)).to_double() == 1);
}

TEST_CASE("zero weights can count as very rare") {
  Options options;
  options.zero_is_rare = true;
  const ProfileFixture s({{{1, 3}, {2, 0}}, {}, {{2, 1}, {1, 1}}}, options);
  CHECK(s.get_frequency(2) == approximate(2 / (3 * 0x1p32 + 1)));
  CHECK(s.get_edge_frequency(0, 1) == approximate(1 / (3 * 0x1p32 + 1)));
  CHECK(!s.profile.edge_probability(s.graph, s[0], 1).is_zero());
  CHECK(!s.profile.edge_probability(s.graph, s[0], 0).is_one());
}

TEST_CASE("a loop's trips and exits") {
  // Header 9800:200 and body 9000:800, entered half of the time.
  const ProfileFixture s({{{1, 1}, {3, 1}}, {{2, 9800}, {3, 200}}, {{4, 800}, {1, 9000}}, {}, {}});
  const auto loop = measure_loop(s.graph, s.profile, s[1], {s[1], s[2], s[1]});
  CHECK(loop->entries.to_double() == approximate(0.5));
  CHECK(loop->visits_per_entry.to_double() == approximate(10));
  REQUIRE(loop->exits.size() == 2);
  CHECK(loop->exits[0].probability.to_double() == approximate(0.2));
  CHECK(loop->exits[1].probability.to_double() == approximate(0.8));
  CHECK((loop->exits[1].source == s[2] && loop->exits[1].position == 0));
  CHECK_MISUSE(measure_loop(s.graph, s.profile, s[0], {s[1]}), "block 0, is not in the loop");
}

TEST_CASE("a loop that never runs, or is out of range, has no measure") {
  const ProfileFixture cold({{{1, 0}, {2, 1}}, {{1, 1}, {2, 1}}, {}});
  CHECK(!measure_loop(cold.graph, cold.profile, cold[1], {cold[1]}));
  const ProfileFixture hot(shapes::make_loop_nest(600, UINT64_MAX, 1));
  CHECK(!measure_loop(hot.graph, hot.profile, hot[600], {hot[600], hot[601]}));
}

TEST_CASE("an endless region passes its inflow on through the exits that lead somewhere") {
  // Of block 2's zero-weight exits, one leads back, one into an infinite loop, and two to the exit.
  const ProfileFixture s({{{1, 1}, {5, 3}},
                          {{1, 3}, {2, 1}},
                          {{3, 0}, {5, 0}, {1, 1}, {4, 0}, {5, 0}},
                          {{1, 1}},
                          {{4, 1}},
                          {}});
  CHECK(s.profile.endless_region_count() == 1);
  CHECK(s.profile.endless_region(s[2]) == 0U);
  CHECK(!s.profile.is_endless(s[4]));
  CHECK(s.get_frequency(1) == 1024);
  CHECK(s.get_frequency(2) == 256);
  CHECK(s.get_frequency(5) == 1);
  CHECK(std::vector<double>{s.get_edge_frequency(2, 0), s.get_edge_frequency(2, 1),
                            s.get_edge_frequency(2, 3),
                            s.get_edge_frequency(2, 4)} == std::vector<double>{0, 0.125, 0, 0.125});
  CHECK(measure_loop(s.graph, s.profile, s[1], {s[1], s[2]})->visits_per_entry.to_double() == 4096);
  CHECK(measure_loop(s.graph, s.profile, s[1], {s[1]})->visits_per_entry.to_double() == 4);
}

TEST_CASE("an endless region without exits keeps its inflow") {
  Options options;
  options.endless_visits = 100;
  const ProfileFixture s({{{1, 1}, {2, 1}}, {{1, 1}}, {}}, options);
  CHECK(s.get_frequency(1) == 50);
  CHECK(s.get_frequency(2) == 0.5);
  CHECK(measure_loop(s.graph, s.profile, s[1], {s[1]})->visits_per_entry.to_double() == 100);
  options.endless_visits = 0;
  CHECK_MISUSE(propagate(s.graph, options), "endless_visits");
}

TEST_CASE("the integer view leaves headroom and keeps cold blocks nonzero") {
  const ProfileFixture s({{{0, 2}, {1, 1}}, {{2, 1}, {3, UINT64_MAX}, {4, 0}}, {}, {}, {}});
  const IntegerScale cost = s.profile.integer_scale(24);
  CHECK(cost(s.profile.frequency(s[0])) == std::uint64_t{3} << 38);
  CHECK(cost(s.profile.frequency(s[1])) == std::uint64_t{1} << 38);
  CHECK(cost(s.profile.frequency(s[2])) == 1);
  CHECK(cost(s.profile.frequency(s[4])) == 0);
  CHECK(cost(BlockFrequency::largest()) == (std::uint64_t{1} << 40) - 1);
  CHECK(s.profile.integer_scale(0)(s.profile.frequency(s[0])) == std::uint64_t{3} << 62);
  CHECK_MISUSE(s.profile.integer_scale(63), "headroom");
}
