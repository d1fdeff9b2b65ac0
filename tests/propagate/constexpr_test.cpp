// From C++20 on, propagation is a constant expression and gives the same bits.
#include <doctest/doctest.h>

#include <array>
#include <blockfreq/blockfreq.hpp>

using namespace blockfreq;

namespace {

constexpr double get_loop_visits(std::uint64_t backedge_weight, std::uint64_t exit_weight) {
  Graph graph;
  const auto loop = graph.add_block();
  graph.add_edge(loop, loop, backedge_weight);
  graph.add_edge(loop, graph.add_block(), exit_weight);
  const auto profile = propagate(graph);
  return measure_loop(graph, profile, loop, {loop})->visits_per_entry.to_double();
}
static_assert(get_loop_visits(9, 1) == 10);
static_assert(get_loop_visits(4000000000, 1) == 4000000001);
static_assert(get_loop_visits(9, 0) == 4096);

static_assert([] {
  Graph graph;
  const auto entry = graph.add_block();
  return try_propagate(graph)->frequency(entry) == BlockFrequency::one();
}());

constexpr double get_counted_visits(std::uint64_t trip_count) {
  Graph graph;
  const auto loop = graph.add_block();
  graph.add_edge(loop, loop, 0);
  graph.add_edge(loop, graph.add_block(), 0);
  const auto counted = [&](Graph::Block, Hints& hints) { hints.trip_count(trip_count); };
  return propagate(estimate_with(graph, counted)).frequency(loop).to_double();
}
static_assert(get_counted_visits(7) == 7);

/// Blocks named by pointers, without numbers.
struct Node {
  std::array<const Node*, 2> next{};
  std::size_t next_count = 0;
};
struct Pair {
  Node nodes[2];
};
struct Nodes {
  const Node* const* first;
  std::size_t count;
  constexpr const Node* const* begin() const { return first; }
  constexpr const Node* const* end() const { return first + count; }
};

constexpr std::size_t block_count = 12;

/// Irreducible; `degree` edges per block. With `exit_weight` at 0 it is endless.
constexpr std::array<std::uint64_t, block_count> solve_irreducible_graph(
    std::size_t degree, std::uint64_t exit_weight) {
  Graph graph;
  for (std::size_t block = 0; block < block_count; ++block) graph.add_block();
  for (std::size_t block = 0; block + 1 < block_count; ++block) {
    for (std::size_t edge = 1; edge <= degree; ++edge) {
      graph.add_edge(graph.block(block), graph.block(1 + (block + edge * edge) % (block_count - 2)),
                     7 * block + edge);
    }
  }
  graph.add_edge(graph.block(5), graph.block(block_count - 1), exit_weight);
  Workspace workspace;
  Options options;
  options.workspace = &workspace;
  const auto profile = propagate(graph, options);
  std::array<std::uint64_t, block_count> bits{};
  for (const auto block : graph.blocks()) bits[block.number()] = profile.frequency(block).bits();
  return bits;
}

}  // namespace

template <>
struct blockfreq::GraphTraits<Pair> {
  using Block = const Node*;
  static constexpr bool unweighted = true;
  static constexpr Block entry(const Pair& pair) { return pair.nodes; }
  static constexpr const auto& blocks(const Pair& pair) { return pair.nodes; }
  static constexpr Nodes successors(const Pair& /*pair*/, Block node) {
    return {node->next.data(), node->next_count};
  }
};

static_assert([] {
  Pair pair;
  pair.nodes[0] = {{&pair.nodes[0], &pair.nodes[1]}, 2};
  return propagate(pair).frequency(pair.nodes).to_double();
}() == 2);

TEST_CASE("compile time and run time give the same bits") {
  constexpr auto sparse = solve_irreducible_graph(2, 3);
  constexpr auto dense = solve_irreducible_graph(9, 3);
  constexpr auto endless = solve_irreducible_graph(3, 0);
  const volatile std::uint64_t three = 3;  // keeps these calls for run time
  CHECK(solve_irreducible_graph(2, three) == sparse);
  CHECK(solve_irreducible_graph(9, three) == dense);
  CHECK(solve_irreducible_graph(3, three - 3) == endless);
}
