// Block layout against an enumeration of all orders, scored by the definition of Ext-TSP.
#include <doctest/doctest.h>

#include <algorithm>
#include <blockfreq/layout.hpp>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <ranges>
#include <set>
#include <vector>

#include "support/cfg.hpp"
#include "support/counting_resource.hpp"
#include "support/misuse.hpp"
#include "support/pointer_graph.hpp"
#include "support/shapes.hpp"

using namespace blockfreq;

namespace layout_test {

using Order = std::vector<std::size_t>;

/// A function with the inputs of a layout.
struct LayoutFixture {
  explicit LayoutFixture(Cfg edges)
      : cfg(std::move(edges)),
        graph(to_graph(cfg)),
        profile(propagate(graph)),
        sizes(cfg.size(), 16) {}

  Graph::Block operator[](std::size_t number) const { return graph.block(number); }
  auto get_size_function() const {
    return [this](Graph::Block block) { return sizes[block.number()]; };
  }

  static Order to_order(const ResultArray<Graph::Block>& blocks) {
    return blocks |
           std::views::transform([](Graph::Block block) -> std::size_t { return block.number(); }) |
           std::ranges::to<Order>();
  }

  Order compute_order() const {
    return to_order(
        compute_block_layout(graph, profile, get_size_function(), constraints, parameters));
  }

  /// The definition, in floating point, on the frequencies of the reference solver.
  double get_expected_score(const Order& order) {
    if (frequencies.empty()) {
      for (const reference::Value value : reference::solve(cfg).frequencies) {
        frequencies.push_back(
            static_cast<double>(std::ldexp(value.fraction, static_cast<int>(value.exponent))));
      }
    }
    std::vector<double> starts(order.size());
    double address = 0;
    for (const std::size_t block : order) address = (starts[block] = address) + sizes[block];
    double score = 0;
    for (std::size_t source = 0; source < cfg.size(); ++source) {
      double total = 0;
      for (const reference::Edge edge : cfg[source]) total += static_cast<double>(edge.weight);
      for (const reference::Edge edge : cfg[source]) {
        const double distance = starts[edge.target] - starts[source] - sizes[source];
        score += frequencies[source] * static_cast<double>(edge.weight) / total *
                 get_weight(distance, cfg[source].size() > 1);
      }
    }
    return score;
  }

  double get_weight(double distance, bool is_conditional) const {
    if (distance == 0) {
      return (is_conditional ? parameters.conditional_fallthrough_weight
                             : parameters.unconditional_fallthrough_weight)
          .to_double();
    }
    return distance > 0 ? parameters.forward_jump_weight.to_double() *
                              std::max(0.0, 1 - distance / parameters.max_forward_distance)
                        : parameters.backward_jump_weight.to_double() *
                              std::max(0.0, 1 + distance / parameters.max_backward_distance);
  }

  Cfg cfg;
  Graph graph;
  Profile<Graph> profile;
  std::vector<unsigned> sizes;
  LayoutConstraints<Graph::Block> constraints;
  LayoutParameters parameters;
  std::vector<double> frequencies;
};

/// Each block leads to the next, so all run and reach the exit. The other edges go anywhere.
LayoutFixture make_random_function(std::size_t block_count, shapes::Random& random) {
  Cfg cfg(block_count);
  for (std::size_t block = 0; block + 1 < block_count; ++block) {
    cfg[block].push_back({block + 1, 1 + random.below(100)});
    for (std::size_t i = random.below(3); i > 0; --i)
      cfg[block].push_back({random.below(block_count), 1 + random.below(100)});
  }
  LayoutFixture function(cfg);
  for (unsigned& size : function.sizes)
    size = 1 + static_cast<unsigned>(random.below(random.below(4) == 0 ? 600 : 40));
  return function;
}

Order make_identity_order(std::size_t size) {
  return std::views::iota(0UZ, size) | std::ranges::to<Order>();
}

bool is_adjacent(const Order& order, std::size_t first, std::size_t second) {
  return std::ranges::contains_subrange(order, Order{first, second});
}

TEST_CASE("the layout of up to 8 blocks is optimal, with constraints and any parameters") {
  shapes::Random random(60);
  for (std::size_t trial = 0; trial < 120; ++trial) {
    // An enumeration of 8 blocks costs as much as 42 of 6.
    LayoutFixture function = make_random_function(trial % 12 == 0 ? 8 : 3 + trial % 5, random);
    Order order = make_identity_order(function.cfg.size());
    const bool is_constrained = trial % 3 == 1;
    if (is_constrained) function.constraints.require_adjacent(function[2], function[1]);
    if (trial % 7 == 3)
      function.parameters = {Ratio(2), Ratio(1), *Ratio::fraction(3, 2), *Ratio::fraction(1, 3),
                             100,      2000};
    double best_score = 0;
    do {
      if (!is_constrained || is_adjacent(order, 2, 1))
        best_score = std::max(best_score, function.get_expected_score(order));
    } while (std::next_permutation(order.begin() + 1, order.end()));
    CAPTURE(trial);
    REQUIRE(function.get_expected_score(function.compute_order()) ==
            doctest::Approx(best_score).epsilon(1e-11).scale(0));
  }
}

TEST_CASE("a large layout is a permutation that meets the constraints, and scores as defined") {
  shapes::Random random(61);
  for (int trial = 0; trial < 30; ++trial) {
    LayoutFixture function = make_random_function(10 + random.below(20), random);
    for (std::size_t first = 1; first + 4 < function.cfg.size(); first += 3) {
      function.constraints.require_adjacent(function[first + 4], function[first]);
    }
    const Order order = function.compute_order();
    REQUIRE(order[0] == 0);
    REQUIRE(std::ranges::is_permutation(order, make_identity_order(function.cfg.size())));
    for (std::size_t first = 1; first + 4 < function.cfg.size(); first += 3)
      REQUIRE(is_adjacent(order, first + 4, first));
    const auto blocks =
        order | std::views::transform([&](std::size_t number) { return function[number]; });
    REQUIRE(
        score_block_layout(function.graph, function.profile, blocks, function.get_size_function())
            .to_double() ==
        doctest::Approx(function.get_expected_score(order)).epsilon(1e-11).scale(0));
  }
}

TEST_CASE("the likelier arm of each of many diamonds falls through") {
  const LayoutFixture function(shapes::repeat_pattern({{1, 2}, {3}, {3}}, 900));
  const Order order = function.compute_order();
  for (std::size_t fork = 0; fork < 900; fork += 3) {
    const auto& edges = function.cfg[fork];
    const std::size_t likelier = edges[0].weight > edges[1].weight ? fork + 1 : fork + 2;
    // With nearly even arms, a short jump can be worth more than the difference.
    if (std::max(edges[0].weight, edges[1].weight) < 2 * std::min(edges[0].weight, edges[1].weight))
      continue;
    REQUIRE((is_adjacent(order, fork, likelier) && is_adjacent(order, likelier, fork + 3)));
  }
}

TEST_CASE("blocks that never ran come last, in their original order") {
  LayoutFixture function({{{4, 0}, {5, 9}, {1, 0}}, {{3, 1}}, {{3, 1}}, {}, {{2, 1}}, {{3, 1}}});
  CHECK(function.compute_order() == Order{0, 5, 3, 1, 2, 4});
  function.constraints.require_adjacent(function[4], function[1]);
  CHECK(function.compute_order() == Order{0, 5, 3, 2, 4, 1});
  function.constraints.require_adjacent(function[0], function[2]);
  CHECK(function.compute_order() == Order{0, 2, 5, 3, 4, 1});
  const Graph empty;
  CHECK(compute_block_layout(empty, propagate(empty)).empty());
}

TEST_CASE("an edge that cannot fall through scores as a jump") {
  LayoutFixture function({{{1, 3}, {2, 1}}, {}, {}});
  CHECK(function.compute_order() == Order{0, 1, 2});
  function.constraints.forbid_fallthrough(function[0], 0);
  CHECK(function.compute_order() == Order{0, 2, 1});
  CHECK(score_block_layout(function.graph, function.profile, function.graph.blocks(), {},
                           function.constraints)
            .to_double() ==
        doctest::Approx(0.75 * 0.1 + 0.25 * 0.1 * (1 - 16.0 / 1024)).epsilon(1e-11));
}

TEST_CASE("every host gets the same layout, also from an estimate, with the profile's allocator") {
  shapes::Random random(62);
  const LayoutFixture function = make_random_function(400, random);
  const Cfg cfg = without_weights(function.cfg);
  const UnnumberedFunction host(cfg);
  const auto host_estimate = estimate(host);
  CountingResource memory;
  Options options;
  options.allocator = Allocator(memory);
  const auto host_profile = propagate(host_estimate, options);
  const std::size_t profile_bytes = memory.in_use;
  const auto host_order = compute_block_layout(host_estimate, host_profile);
  CHECK(memory.in_use == profile_bytes + 400 * sizeof(const HostBlock*));

  const auto graph_estimate = estimate(to_graph(cfg));
  const auto order = compute_block_layout(graph_estimate, propagate(graph_estimate));
  CHECK(std::ranges::equal(host_order, order, {}, &HostBlock::number, &Graph::Block::number));
}

TEST_CASE("bad layout input is a failure that names the blocks") {
  LayoutFixture function(shapes::make_diamonds(3));
  auto& constraints = function.constraints;
  constraints.require_adjacent(function[1], function[2]);
  const char* message = "";
  SUBCASE("two followers") {
    constraints.require_adjacent(function[1], function[3]);
    message =
        "compute_block_layout: invalid `constraints`: blocks 2 and 3 must both follow block 1";
  }
  SUBCASE("two leaders") {
    constraints.require_adjacent(function[3], function[2]);
    message = "blocks 1 and 3 must both precede block 2";
  }
  SUBCASE("a cycle") {
    constraints.require_adjacent(function[2], function[1]);
    message = "block 1 must follow block 2, which closes a cycle";
  }
  SUBCASE("a block before the entry") {
    constraints.require_adjacent(function[3], function[0]);
    message = "block 3 must precede block 0, which is the entry";
  }
  SUBCASE("an edge that does not exist") {
    constraints.forbid_fallthrough(function[1], 1);
    message = "block 1 has no successor 1";
  }
  SUBCASE("a block that the profile does not know") {
    static_cast<void>(function.graph.add_block());
    function.sizes.push_back(1);
    message = "the profile does not know block 4";
  }
  CHECK_MISUSE(function.compute_order(), message);
}

TEST_CASE("a bad size or order is a failure") {
  const LayoutFixture function(shapes::make_diamonds(3));
  CHECK_MISUSE(compute_block_layout(function.graph, function.profile,
                                    [](Graph::Block /*block*/) { return -1; }),
               "invalid `get_size`: block 0 has the size -1");
  CHECK_MISUSE(score_block_layout(function.graph, function.profile,
                                  std::vector{function[0], function[1], function[3]}),
               "score_block_layout: invalid `order`: block 2 is missing");
  CHECK_MISUSE(
      score_block_layout(function.graph, function.profile, std::vector{function[0], function[0]}),
      "block 0 is listed twice");
}

TEST_CASE("a split moves only blocks that are known to be cold") {
  // Blocks 2 and 3 run once in 1000 entries, and blocks 4 and 5 never.
  LayoutFixture function({{{1, 998}, {2, 1}, {3, 1}, {4, 0}, {5, 0}}, {}, {}, {}, {}, {}});
  const auto get_cold_part = [&](const auto&... criterion) {
    const auto split = split_cold_blocks(function.graph, function.profile, function.graph.blocks(),
                                         criterion..., function.constraints);
    CHECK(split.hot.size() + split.cold.size() == function.graph.block_count());
    return LayoutFixture::to_order(split.cold);
  };
  CHECK(get_cold_part(BlockFrequency::zero()) == Order{4, 5});
  CHECK(get_cold_part(*BlockFrequency::fraction(1, 100)) == Order{2, 3, 4, 5});
  CHECK(get_cold_part(BlockFrequency(2)) == Order{1, 2, 3, 4, 5});

  const EntryCount entries(Count(1000));
  CountSummary summary;
  summary.add(function.profile, entries);
  const Hotness hotness(summary);
  CHECK(get_cold_part(hotness, entries) == Order{2, 3, 4, 5});
  CHECK(get_cold_part(hotness, EntryCount()).empty());

  function.constraints.keep_together(function[2]);
  function.constraints.keep_together(function[4]);
  CHECK(get_cold_part(hotness, entries) == Order{2, 3, 4, 5});
  CHECK(get_cold_part(BlockFrequency::zero()) == Order{5});
  function.constraints.require_adjacent(function[4], function[5]);
  static_cast<void>(function.graph.add_block());
  CHECK(get_cold_part(BlockFrequency::zero()).empty());
}

}  // namespace layout_test
