// Regions past the work budget are iterated, eliminated after all, or refused. The marks and the
// error bound must be true.
#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>
#include <ranges>
#include <string>

#include "support/cfg.hpp"
#include "support/misuse.hpp"
#include "support/scale_down.hpp"
#include "support/shapes.hpp"

using namespace blockfreq;

namespace budget_test {

namespace {

Options make_options(std::uint64_t work_budget) {
  Options options;
  options.work_budget = work_budget;
  return options;
}

Profile<Graph> propagate_within(const Graph& graph, std::uint64_t work_budget) {
  return propagate(graph, make_options(work_budget));
}

/// Unmarked blocks are exact, and marked ones are within the bound, which is returned.
double check_bound(const Cfg& cfg, std::uint64_t work_budget = 0) {
  const Graph graph = to_graph(cfg);
  const auto profile = propagate_within(graph, work_budget);
  reference::Settings settings;
  settings.exact_up_to = 0;
  const reference::Solution expected = reference::solve(cfg, settings);
  REQUIRE(profile.error_bound());
  const double bound = profile.error_bound()->to_double();
  REQUIRE(bound < 1e-6);
  for (const auto block : graph.blocks()) {
    const double error = reference::relative_error(to_value(profile.frequency(block)),
                                                   expected.frequencies[block.number()]);
    REQUIRE(error <= (profile.is_approximate(block) ? bound : 1e-14));
  }
  return bound;
}

/// The weights of `cfg` are edge counts.
void check_exact(const Cfg& cfg, const Options& options = {}) {
  const Graph graph = to_graph(cfg);
  const auto profile = propagate(graph, options);
  CHECK(profile.error_bound() == Ratio::zero());
  CHECK(worst_error(shapes::get_measured_frequencies(cfg), graph, profile) < 1e-14);
}

/// A host that claims any size without storing it. Block 0 has `edge_count` self edges.
struct ClaimedSize {
  std::size_t number_bound;
  std::size_t edge_count;
};

}  // namespace

}  // namespace budget_test

template <>
struct blockfreq::GraphTraits<budget_test::ClaimedSize> {
  using Host = budget_test::ClaimedSize;
  using Block = unsigned;
  static constexpr bool unweighted = true;
  static Block entry(const Host& /*graph*/) { return 0; }
  static auto blocks(const Host& /*graph*/) { return std::views::single(0U); }
  static auto successors(const Host& graph, Block /*block*/) {
    return std::views::repeat(0U, graph.edge_count);
  }
  static unsigned number(Block block) { return block; }
  static std::size_t number_bound(const Host& graph) { return graph.number_bound; }
};

namespace budget_test {

TEST_CASE("iterated regions are accurate, and report a true bound") {
  for (const Cfg& cfg :
       {shapes::make_random_jumps(400), shapes::make_grid(24, 24), shapes::make_complete_cfg(40)}) {
    for (const std::uint64_t budget : {0U, 1000U}) {
      const double bound = check_bound(cfg, budget);
      CHECK(bound > 0);
      CHECK(bound < 1e-9);
    }
  }
}

TEST_CASE("weakly coupled clusters get their right shares") {
  for (const Cfg& cfg : {shapes::make_clusters(5, 40, 30), shapes::make_clusters(3, 150, 3)}) {
    const double bound = check_bound(cfg);
    CHECK(bound > 0);
    const Graph graph = to_graph(cfg);
    reference::Settings settings;
    settings.exact_up_to = 0;
    CHECK(worst_error(reference::solve(cfg, settings), graph, propagate_within(graph, 0)) < 1e-9);
  }
}

TEST_CASE("the bound holds on random graphs, with extreme weights and endless regions") {
  shapes::Random random(20);
  constexpr std::size_t round_count = scale_down(60, 12);
  std::size_t iterated_count = 0;
  for (std::size_t i = 0; i < round_count; ++i) {
    Cfg cfg = shapes::make_clusters(1 + random.below(3), 14 + random.below(10), 8);
    for (auto& edges : cfg) {
      for (auto& edge : edges) {
        if (random.below(i % 2 == 0 ? 4 : 40) == 0)
          edge.weight = random.draw_unconstrained_weight();
      }
    }
    // A loop around the whole graph, or no exit.
    if (i % 3 == 0) {
      cfg.back() = {{0, 9}, {cfg.size(), i % 9 == 0 ? 0U : 1U}};
      cfg.emplace_back();
    }
    iterated_count += check_bound(cfg) > 0 ? 1U : 0U;
  }
  CHECK(2 * iterated_count > round_count);
}

TEST_CASE("only the blocks that an iterated region's flow reaches are approximate") {
  Cfg cfg = shapes::make_complete_cfg(20);
  const std::size_t later_block = cfg.size() - 1;
  const std::size_t unaffected_block = cfg.size();
  cfg[0].push_back({unaffected_block, 500});
  cfg.emplace_back();
  const Graph graph = to_graph(cfg);

  const auto iterated = propagate_within(graph, 0);
  CHECK(iterated.is_approximate(graph.block(7)));
  CHECK(iterated.is_approximate(graph.block(later_block)));
  CHECK(!iterated.is_approximate(graph.entry()));
  CHECK(!iterated.is_approximate(graph.block(unaffected_block)));
  CHECK(!propagate(graph).is_approximate(graph.block(7)));
}

TEST_CASE("a later endless loop does not halve the budget") {
  Cfg cfg = shapes::make_complete_cfg(40);
  std::uint64_t sufficient_budget = 100;
  while (propagate_within(to_graph(cfg), sufficient_budget).error_bound() != Ratio::zero())
    sufficient_budget += 100;
  cfg.back() = {{cfg.size() - 1, 1}};
  CHECK(check_bound(cfg, sufficient_budget) == 0);
}

TEST_CASE("reducible graphs and cheap regions need no budget") {
  CHECK(check_bound(shapes::make_nest_with_restarts(60)) == 0);
  CHECK(check_bound(shapes::make_ladder(200)) == 0);
}

TEST_CASE("meshes are eliminated, whatever the spread of their weights") {
  for (const std::size_t max_bits : {0U, 32U, 56U})
    check_exact(shapes::make_measured_grid(40, max_bits));
}

TEST_CASE("a mesh that mixes very slowly is eliminated without a work budget") {
  const Graph graph = to_graph(shapes::make_grid(6, 1000));
  CHECK(propagate_within(graph, 0).error_bound() == Ratio::zero());
}

TEST_CASE("a mesh with hubs and long jumps is eliminated") {
  constexpr std::size_t cell_count = 40UZ * 40;
  shapes::Random random(22);
  Cfg cfg = shapes::make_measured_grid(40, 20);
  for (std::size_t cell = 10; cell < cell_count; ++cell) {
    shapes::add_cycle(cfg, {cell % 2, cell}, random.draw_bounded_weight());
    if (cell % 50 == 0) shapes::add_cycle(cfg, {cell, 2 + random.below(cell - 2)}, 1);
  }
  check_exact(cfg);
}

TEST_CASE("multifrontal elimination solves any pattern") {
  // A sum of cycles is balanced at each node, so with inflow equal to exit rate every node has 1.
  using detail::WideFloat;
  shapes::Random random(23);
  for (std::size_t round = 0; round < scale_down(300, 30); ++round) {
    const auto size = static_cast<detail::Index>(2 + random.below(150));
    Cfg cfg(size);
    std::vector<std::size_t> nodes(size);
    std::ranges::iota(nodes, 0U);
    shapes::add_cycle(cfg, nodes, 1);
    for (std::size_t cycle = random.below(2 * std::size_t{size}); cycle > 0; --cycle) {
      const std::size_t first = random.below(round % 3 == 0 ? 2 : size);
      const std::size_t second = (first + 1 + random.below(size - 1)) % size;
      shapes::add_cycle(cfg, {first, second}, 1 + (random.draw_unconstrained_weight() >> 12));
    }
    detail::Scratch scratch({}, nullptr);
    detail::LinearSystem system(scratch);
    for (const auto& edges : cfg) {
      for (const auto& edge : edges) {
        system.add_term(static_cast<detail::Index>(edge.target), WideFloat::of(edge.weight));
      }
      const WideFloat exit_rate = WideFloat::of(std::uint64_t{system.size() % 64 == 0 ? 3U : 0U});
      system.finish_row(exit_rate, exit_rate);
    }
    detail::MultifrontalElimination elimination(scratch, system, detail::Pivots::summed);
    detail::Budget budget{UINT64_MAX};
    REQUIRE(elimination.analyze(budget, size));
    REQUIRE(elimination.solve());
    for (const auto& row : system.rows) {
      REQUIRE(absolute_difference(row.visits, WideFloat::one()) < WideFloat::power_of_two(-52));
    }
  }
}

TEST_CASE(
    "a region that iteration cannot bound is eliminated, refused, or approximated on request") {
  const Cfg cfg = shapes::make_ill_conditioned_cfg();
  const Graph graph = to_graph(cfg);
  Options options = make_options(0);
  check_exact(cfg, options);
  const auto solved = try_propagate(graph, options);
  REQUIRE(solved);
  CHECK(solved->error_bound() == Ratio::zero());
  CHECK_MISUSE(solved.get_error(), "there is no error");

  options.work_limit = 10;
  const auto refused = try_propagate(graph, options);
  REQUIRE_FALSE(refused);
  CHECK(refused.get_error() == PropagationError::work_limit_exceeded);
  CHECK_MISUSE(*refused, "the error is work_limit_exceeded");
  CHECK_FALSE(try_propagate_from(graph, {{graph.block(1), 1}}, options));
  CHECK_MISUSE(propagate(graph, options), "`options.work_limit` (10 operations)");

  options.allow_unbounded_error = true;
  for (const auto& profile : {propagate(graph, options), *try_propagate(graph, options)}) {
    CHECK(profile.is_approximate(graph.block(1)));
    CHECK(profile.error_bound().value_or(Ratio(1)).to_double() > 1e-6);
  }
}

TEST_CASE("the work limit also applies inside an endless region") {
  Cfg cfg = shapes::make_ill_conditioned_cfg();
  cfg.back() = {{0, 1}};
  Options options = make_options(0);
  CHECK(try_propagate(to_graph(cfg), options)->endless_region_count() == 1);
  options.work_limit = 0;
  CHECK(try_propagate(to_graph(cfg), options).get_error() == PropagationError::work_limit_exceeded);
}

TEST_CASE("a region that iteration does bound needs no work limit") {
  const Graph graph = to_graph(shapes::make_complete_cfg(20));
  Options options = make_options(0);
  options.work_limit = 0;
  const auto result = try_propagate(graph, options);
  REQUIRE(result);
  CHECK(result->is_approximate(graph.block(1)));
  CHECK(result->frequency(graph.block(1)) == propagate(graph, options).frequency(graph.block(1)));
}

TEST_CASE("a graph over the size limits is refused as a value") {
  CHECK(try_propagate(ClaimedSize{1, 0})->frequency(0) == BlockFrequency::one());
  for (const ClaimedSize graph : {ClaimedSize{max_blocks + 1, 0}, ClaimedSize{1, max_edges + 1}}) {
    CHECK(try_propagate(graph).get_error() == PropagationError::graph_too_large);
    CHECK(try_propagate_from(graph, {{0, 1}}).get_error() == PropagationError::graph_too_large);
    CHECK_MISUSE(propagate(graph), "the graph is too large");
  }
  CHECK(std::string(name_of(PropagationError::graph_too_large)) == "graph_too_large");
  CHECK_MISUSE(try_propagate(ClaimedSize{0, 0}), "try_propagate: invalid `graph`");
}

TEST_CASE("a large grid with weights from 1 to 2^32 is exact" * doctest::test_suite("slow")) {
  check_exact(shapes::make_measured_grid(scale_down(150, 50), 32));
}

TEST_CASE("random jumps among 100,000 blocks are within 1e-9" * doctest::test_suite("slow")) {
  constexpr std::size_t block_count = scale_down(100'000, 10'000);
  constexpr std::size_t cycle_length = 1000;
  shapes::Random random(21);
  Cfg cfg(block_count + 1);
  std::vector<std::size_t> order(block_count);
  std::ranges::iota(order, 0U);
  for (int round = 0; round < 3; ++round) {
    for (std::size_t i = block_count; i > 1; --i) std::swap(order[i - 1], order[random.below(i)]);
    for (const auto cycle : order | std::views::chunk(cycle_length)) {
      shapes::add_cycle(cfg, {cycle.begin(), cycle.end()}, 1000 * random.draw_bounded_weight());
    }
  }
  cfg[0].push_back({block_count / 2, 1});
  cfg[block_count / 2].push_back({block_count, 1});

  const Graph graph = to_graph(cfg);
  const auto profile = propagate(graph);
  REQUIRE(profile.is_approximate(graph.block(1)));
  CHECK(worst_error(shapes::get_measured_frequencies(cfg), graph, profile) <=
        profile.error_bound()->to_double());
  CHECK(profile.error_bound()->to_double() < 1e-9);
}

}  // namespace budget_test
