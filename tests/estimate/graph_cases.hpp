// An estimate as a graph: what it keeps, what it depends on, and what it refuses.
#pragma once

#include <algorithm>
#include <blockfreq/io/dot.hpp>
#include <memory>
#include <numeric>

#include "estimate_fixture.hpp"
#include "support/counting_resource.hpp"
#include "support/pointer_graph.hpp"

inline Cfg make_half_weighted_cfg(std::size_t blocks, shapes::Random& random) {
  Cfg cfg = shapes::make_random_cfg(blocks, random);
  for (auto& edges : cfg) {
    if (random.below(2) == 0) edges = without_weights({edges})[0];
  }
  return cfg;
}

TEST_CASE("given weights stay, ordinary guesses are positive, and the result is the reference's") {
  shapes::Random random(2);
  for (int round = 0; round < 400; ++round) {
    const Cfg cfg = make_half_weighted_cfg(1 + random.below(20), random);
    const EstimateFixture result(cfg, default_heuristics, [&](std::size_t, Hints& hints) {
      const std::size_t kind = random.below(16);
      if (kind < 5) hints.block(static_cast<H>(static_cast<std::size_t>(H::cold) + kind));
      if (kind == 5) hints.trip_count(random.draw_unconstrained_weight());
    });
    const auto is_rare = [&](Graph::Block block, std::size_t position) {
      return !(result.guessed.heuristics(block, position) &
               HeuristicSet{H::throws, H::unreachable, H::loop_exit, H::trip_count})
                  .empty();
    };
    Cfg filled = cfg;
    for (const auto block : result.graph.blocks()) {
      auto& edges = filled[block.number()];
      const bool missing =
          edges.size() > 1 &&
          std::all_of(edges.begin(), edges.end(), [](auto edge) { return edge.weight == 0; });
      REQUIRE(result.guessed.is_guessed(block) == missing);
      const bool runs = !result.profile.frequency(block).is_zero();
      std::size_t position = 0;
      for (const auto weight : GraphTraits<Estimate<Graph>>::weights(result.guessed, block)) {
        if (!missing) REQUIRE(weight == edges[position].weight);
        if (!missing) REQUIRE(result.guessed.heuristics(block, position).empty());
        if (missing && runs && !is_rare(block, position)) REQUIRE(weight > 0);
        edges[position++].weight = weight;
      }
    }
    REQUIRE(worst_error(reference::solve(filled), [&](std::size_t block) {
              return result.profile.frequency(result.graph.block(block));
            }) < 1e-14);
    REQUIRE(verify(result.guessed, result.profile).ok());
  }
}

TEST_CASE("in a reducible graph, guesses depend on no numbering or successor order") {
  shapes::Random random(3);
  const auto shuffle = [&](auto first, auto last) {
    for (; last - first > 1; --last) {
      const auto size = static_cast<std::size_t>(last - first);
      std::iter_swap(last - 1, first + static_cast<std::ptrdiff_t>(random.below(size)));
    }
  };
  for (int round = 0; round < 300; ++round) {
    const Cfg cfg = without_weights(shapes::make_reducible_cfg(3 + random.below(40), 2, random));
    std::vector<std::size_t> numbers(cfg.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    shuffle(numbers.begin() + 1, numbers.end());
    Cfg moved(cfg.size());
    for (std::size_t block = 0; block < cfg.size(); ++block) {
      auto& edges = moved[numbers[block]] = cfg[block];
      for (reference::Edge& edge : edges) edge.target = numbers[edge.target];
      shuffle(edges.begin(), edges.end());
    }
    const EstimateFixture before(cfg);
    const EstimateFixture after(moved);
    for (std::size_t block = 0; block < cfg.size(); ++block) {
      REQUIRE(after.get_frequency(numbers[block]) ==
              match_to_rounding(before.get_frequency(block)));
    }
  }
}

TEST_CASE("splitting an edge changes no heuristic, unless its target repeats") {
  shapes::Random random(4);
  for (int round = 0; round < 300; ++round) {
    const Cfg cfg = without_weights(shapes::make_reducible_cfg(3 + random.below(40), 2, random));
    Cfg split = cfg;
    for (std::size_t block = 0; block < cfg.size(); ++block) {
      for (std::size_t position = 0; position < cfg[block].size(); ++position) {
        const auto is_twin = [&](auto edge) { return edge.target == cfg[block][position].target; };
        const auto twins = std::count_if(cfg[block].begin(), cfg[block].end(), is_twin);
        if (twins > 1 || random.below(2) == 0) continue;
        split.push_back({cfg[block][position]});
        split[block][position].target = split.size() - 1;
      }
    }
    const auto table = make_table({{H::back_edge, 70}, {H::loop_guard, 60}, {H::far_exit, 20}});
    const EstimateFixture before(cfg, table);
    const EstimateFixture after(split, table);
    for (std::size_t block = 0; block < cfg.size(); ++block) {
      REQUIRE(after.get_frequency(block) == match_to_rounding(before.get_frequency(block)));
    }
  }
}

TEST_CASE_TEMPLATE("a host's own graph gets the same guesses, and may go before they are used",
                   Function, NumberedFunction, UnnumberedFunction) {
  shapes::Random random(5);
  const Cfg cfg = make_half_weighted_cfg(200, random);
  const EstimateFixture expected(cfg);
  auto function = std::make_unique<Function>(cfg, 3);
  const auto guessed = estimate(*function);
  const auto profile = propagate(guessed);
  for (std::size_t block = 0; block < cfg.size(); ++block) {
    CHECK(profile.frequency((*function)[block]).to_double() ==
          match_to_rounding(expected.get_frequency(block)));
  }
  function.reset();
  CHECK(propagate(guessed).endless_region_count() == expected.profile.endless_region_count());
}

TEST_CASE("later blocks are unknown to an estimate and to its profile") {
  Graph graph = to_graph(make_unweighted_cfg({{0, 1}, {}, {}, {}}));
  graph.erase_block(graph.block(2));
  const auto reborn = graph.add_block();
  const auto guessed = estimate(graph);
  CHECK(propagate(guessed).find(reborn) == BlockFrequency::zero());
  graph.erase_block(reborn);
  const auto later = graph.add_block();
  CHECK(!propagate(guessed).find(later));
  CHECK_MISUSE(guessed.is_guessed(later), "the estimate does not know block 2");
  CHECK_MISUSE(guessed.heuristics(graph.entry(), 2), "has no successor 2");
  graph.renumber();
  CHECK(!propagate(guessed).find(graph.entry()));
  CHECK_MISUSE(guessed.is_guessed(graph.entry()), "does not know");
}

TEST_CASE("an empty graph has an empty estimate, and a malformed one is a failure") {
  CHECK(write_text(estimate(Graph()), "f") == "version 2\nfunction f 0\nend\n");
  NumberedFunction function(make_unweighted_cfg({{0, 1}, {}}));
  const HostBlock outside;
  function[0]->successors[1] = &outside;
  CHECK_MISUSE(estimate(function), "block 0 has a successor, at index 1, that is not in the graph");
}

TEST_CASE("no output passes a guess for a measurement") {
  const EstimateFixture result({{{1, 3}, {2, 1}}, {{1, 0}, {2, 0}}, {}},
                               make_table({{H::loop_exit, 10}}));
  CHECK(write_text(result.guessed, "f") == "version 2\nfunction f 3\n1:3 2:1\n1:0 2:0\n-\nend\n");
  const std::string dot = write_dot(result.guessed, result.profile);
  CHECK(dot.find(" ~90% ") != std::string::npos);
  CHECK(dot.find(" 75% ") != std::string::npos);
}

TEST_CASE("memory comes from the host's allocator, in proportion to the graph") {
  const Graph graph = to_graph(without_weights(shapes::make_nest_with_restarts(3000)));
  CountingResource resource;
  Options options;
  options.allocator = Allocator(resource);
  {
    const auto guessed = estimate(graph, default_heuristics, options);
    CHECK(resource.in_use > 0);
    CHECK(resource.peak > resource.in_use);
    CHECK(resource.peak < 400 * graph.block_count() + 150 * graph.edge_count());
  }
  CHECK(resource.in_use == 0);
}
