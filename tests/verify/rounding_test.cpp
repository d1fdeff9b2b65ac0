// The default tolerance of the checks on hosts that round what they store.
#include <blockfreq/blockfreq.hpp>
#include <cmath>
#include <vector>

#include "support/cfg.hpp"
#include "support/misuse.hpp"
#include "support/shapes.hpp"

using namespace blockfreq;

namespace rounding_test {

/// Stores each probability as a multiple of 2^-27, as GCC does.
struct FixedPointGraph : Graph {};
/// Stores 16-bit weights.
struct NarrowGraph : Graph {};

}  // namespace rounding_test

template <>
struct blockfreq::GraphTraits<rounding_test::FixedPointGraph> : GraphTraits<Graph> {
  static constexpr int probability_bits = 27;

  static void store_weights(Graph& graph, Block block, ArrayView<const std::uint64_t> weights) {
    long double sum = 0;
    for (const std::uint64_t weight : weights) sum += weight;
    for (std::uint32_t i = 0; i < weights.size(); ++i) {
      const long long numerator =
          weights[i] == 0 ? 0 : std::max(1LL, std::llround(std::ldexp(weights[i] / sum, 27)));
      graph.set_weight(block, i, numerator);
    }
  }
};

template <>
struct blockfreq::GraphTraits<rounding_test::NarrowGraph> : GraphTraits<Graph> {
  static constexpr int weight_bits = 16;
};

namespace rounding_test {

template <class G>
struct StoringEditor {
  template <class Targets, class Weights>
  void set_successors(Graph::Block block, const Targets& targets, const Weights& weights) {
    graph->clear_edges(block);
    for (const Graph::Block target : targets) graph->add_edge(block, target, 0);
    store_weights(*graph, block, weights);
  }
  void set_entry(Graph::Block block) { graph->set_entry(block); }
  void erase(Graph::Block block) { graph->erase_block(block); }

  G* graph;
};

/// Returns the new blocks, or nothing if the plan has to report more than rounding.
template <class G>
std::optional<std::vector<Graph::Block>> commit_and_store(Plan<G> plan, G& graph,
                                                          Profile<G>& profile) {
  const Outcome outcome = plan.outcome();
  if (outcome.refused() || outcome.needs_propagating || outcome.clamped || outcome.cancelled)
    return std::nullopt;
  std::vector<Graph::Block> new_blocks(plan.new_block_count());
  for (Graph::Block& block : new_blocks) block = graph.add_block();
  static_cast<void>(plan.carry_out(profile, new_blocks, StoringEditor<G>{&graph}));
  return new_blocks;
}

TEST_CASE_TEMPLATE("plan, store and verify pass with default arguments", G, FixedPointGraph,
                   NarrowGraph) {
  shapes::Random random(11);
  int rounded_count = 0;
  for (int round = 0; round < 60; ++round) {
    Cfg cfg = shapes::make_reducible_cfg(4 + random.below(10), 4, random);
    for (auto& edges : cfg) {
      for (auto& edge : edges) edge.weight = random.draw_bounded_weight();
    }
    G graph{to_graph(cfg)};
    auto profile = propagate(graph);
    for (int step = 0; step < 12; ++step) {
      const Graph::Block source = graph.block(random.below(graph.block_count()));
      if (graph.successors(source).empty()) continue;
      const std::size_t index = random.below(graph.successors(source).size());
      const Graph::Block target = graph.successor(source, index);
      if (step % 3 == 0) {
        commit_and_store(plan_split_edge(graph, profile, source, index), graph, profile);
      } else if (step % 3 == 1) {
        commit_and_store(plan_thread_jump(graph, profile, target, {source}, 0), graph, profile);
      } else {
        FlowCheck<G> check(propagate(graph));
        const auto copies =
            commit_and_store(plan_duplicate_tail(graph, profile, target, {source}), graph, profile);
        if (copies) check.add_copy(copies->front(), target);
        CHECK(std::string(check.compare(graph).text()) == "");
      }
      REQUIRE(std::string(verify(graph, profile).text()) == "");
    }
    rounded_count += verify(graph, profile, default_tolerance).ok() ? 0 : 1;
  }
  // A plan solves with the integers that it gives the host, but cannot see what the host rounds.
  CHECK((std::is_same_v<G, NarrowGraph> ? rounded_count == 0 : rounded_count >= 10));
}

TEST_CASE("the default tolerance allows for rounding, and for nothing else") {
  // A loop of 10^10 iterations, and then a diamond.
  FixedPointGraph graph{
      to_graph({{{1, 1}}, {{1, 9'999'999'999}, {2, 1}}, {{3, 1}, {4, 2}}, {{5, 1}}, {{5, 1}}, {}})};
  const Graph::Block loop = graph.block(1);
  const Graph::Block diamond = graph.block(2);

  SUBCASE("a probability below the resolution") {
    const auto profile = propagate(graph);
    store_weights(graph, loop, {9'999'999'999, 1});
    CHECK(!verify(graph, profile, Ratio(10)).ok());
    CHECK(verify(graph, profile).ok());
    store_weights(graph, loop, {999'999, 1});
    CHECK(!verify(graph, profile).ok());
  }
  SUBCASE("a wrong weight beside a probability at the resolution") {
    store_weights(graph, graph.block(0), {1});
    graph.set_weight(loop, 0, 1);
    graph.set_weight(loop, 1, (1U << 27) - 1);
    const auto profile = propagate(graph);
    const FlowCheck<FixedPointGraph> check(profile);
    store_weights(graph, diamond, {1, 2});
    CHECK(!verify(graph, profile, default_tolerance).ok());
    CHECK(verify(graph, profile).ok());
    CHECK(check.compare(graph).ok());
    store_weights(graph, diamond, {100'001, 200'000});
    CHECK(!verify(graph, profile).ok());
    CHECK(!check.compare(graph).ok());
  }
}

TEST_CASE("store_weights takes any proportions, and one for each successor") {
  Graph graph = to_graph({{{1, 5}, {2, 5}}, {}, {}});
  const Graph::Block entry = graph.entry();
  const auto get_weights = [&] {
    return std::vector(graph.weights(entry).begin(), graph.weights(entry).end());
  };
  using Weights = std::vector<std::uint64_t>;
  store_weights(graph, entry, {UINT64_MAX, 1});
  CHECK(get_weights() == Weights{UINT64_MAX, 1});
  store_weights(graph, entry, std::vector{75_percent, 25_percent});
  CHECK(get_weights() == Weights{3, 1});
  CHECK_MISUSE(store_weights(graph, entry, {1}), "store_weights: ");
  CHECK(get_weights() == Weights{3, 1});
  store_weights(graph, entry, {});
  CHECK(get_weights() == Weights{0, 0});
}

}  // namespace rounding_test
