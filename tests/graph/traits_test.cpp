// Each kind of host graph gives the same answers, and each broken one a clear failure.
#include <doctest/doctest.h>

#include <forward_list>
#include <map>

#include "support/cfg.hpp"
#include "support/misuse.hpp"
#include "support/pointer_graph.hpp"
#include "support/shapes.hpp"

using namespace blockfreq;

namespace {

/// Blocks are arbitrary integers, and edges have probabilities.
struct SparseIdGraph {
  std::vector<long long> ids;
  std::map<long long, std::forward_list<long long>> successors;
  std::map<long long, std::vector<BranchProbability>> probabilities;
};

/// Blocks are their own numbers, and edges have nothing.
struct UnweightedGraph {
  std::vector<int> ids;
  std::vector<std::vector<long long>> successors;
  long long bound = 0;
};

/// Blocks can be replaced and renumbered.
struct VersionedFunction : NumberedFunction {
  using NumberedFunction::NumberedFunction;
  static inline std::map<const HostBlock*, unsigned> generations;
  static inline unsigned epoch = 0;
};

const Cfg ten_iteration_loop{{{1, 1}}, {{1, 9}, {2, 1}}, {}};

}  // namespace

template <>
struct blockfreq::GraphTraits<SparseIdGraph> {
  using Block = long long;
  static Block entry(const SparseIdGraph& graph) { return graph.ids.back(); }
  static const auto& blocks(const SparseIdGraph& graph) { return graph.ids; }
  static const auto& successors(const SparseIdGraph& graph, Block block) {
    return graph.successors.at(block);
  }
  static auto probabilities(const SparseIdGraph& graph, Block block) {
    return graph.probabilities.at(block);
  }
};

template <>
struct blockfreq::GraphTraits<UnweightedGraph> {
  using Block = int;
  static constexpr bool unweighted = true;
  static Block entry(const UnweightedGraph& /*graph*/) { return 0; }
  static const auto& blocks(const UnweightedGraph& graph) { return graph.ids; }
  static const auto& successors(const UnweightedGraph& graph, Block block) {
    return graph.successors[static_cast<std::size_t>(block)];
  }
  static int number(Block block) { return block; }
  static long long number_bound(const UnweightedGraph& graph) { return graph.bound; }
};

template <>
struct blockfreq::GraphTraits<VersionedFunction> : GraphTraits<NumberedFunction> {
  static unsigned generation(Block block) { return VersionedFunction::generations[block]; }
  static unsigned epoch(Block /*block*/) { return VersionedFunction::epoch; }
};

TEST_CASE_TEMPLATE("a pointer graph gets the same bits as Graph", Function, NumberedFunction,
                   UnnumberedFunction) {
  shapes::Random random(40);
  for (unsigned i = 0; i < 200; ++i) {
    const Cfg cfg = shapes::make_random_cfg(1 + random.below(60), random);
    const Graph graph = to_graph(cfg);
    const Function host(cfg, 1 + i % 3);
    const auto expected = propagate(graph);
    const auto profile = propagate(host);
    for (const auto block : graph.blocks()) {
      REQUIRE(profile.frequency(host[block.number()]) == expected.frequency(block));
      REQUIRE(profile.is_endless(host[block.number()]) == expected.is_endless(block));
    }
  }
}

TEST_CASE("integer blocks without numbers, with probabilities") {
  const auto quarter = *BranchProbability::fraction(1, 4);
  SparseIdGraph graph{{1LL << 40, 7, -3},
                      {{-3, {7, 1LL << 40}}, {7, {7, 1LL << 40}}, {1LL << 40, {}}},
                      {{-3, {}}, {7, {quarter.complement(), quarter}}, {1LL << 40, {}}}};
  const auto profile = propagate(graph);
  CHECK(profile.frequency(7).to_double() == 2);
  CHECK(profile.edge_probability(graph, 7, 1) == quarter);
  CHECK(!profile.find(8));
  CHECK_MISUSE(profile.frequency(-8), "does not know block -8");

  graph.successors[7] = {7, 8};
  CHECK_MISUSE(propagate(graph),
               "invalid `graph`: block 7 has a successor, at index 1, that is not in the graph");
}

TEST_CASE("numbered integer blocks with a hole, without weights") {
  UnweightedGraph graph{{3, 0, 1}, {{1}, {1, 1, 3}, {}, {}}, 4};
  const auto profile = propagate(graph);
  CHECK(profile.frequency(1).to_double() == 3);
  for (const int unknown : {2, 4, -1}) CHECK(!profile.find(unknown));

  for (const int outside : {2, 4, -1}) {
    graph.successors[3] = {outside};
    CHECK_MISUSE(propagate(graph),
                 "invalid `graph`: block 3 has a successor, at index 0, that is not in the graph");
  }
  graph.successors[3] = {(1LL << 32) + 1};
  CHECK_MISUSE(propagate(graph),
               "the integer 4294967297 names a block, but does not fit in `Block`");
  graph.successors[3] = {};
  graph.bound = 3;
  CHECK_MISUSE(propagate(graph), "block 3 has a number that is not below number_bound, which is 3");
  for (const long long bound : {(1LL << 28) + 1, 1LL << 40, -1LL}) {
    graph.bound = bound;
    CHECK_MISUSE(propagate(graph), "the graph is too large");
  }
  graph.bound = 4;
  graph.ids = {0, 1, 3, 1};
  CHECK_MISUSE(propagate(graph), "block 1 is listed twice");
  graph.ids = {1, 3};
  CHECK_MISUSE(propagate(graph), "the entry is not in the graph");
}

TEST_CASE_TEMPLATE("a broken pointer graph is a failure", Function, NumberedFunction,
                   UnnumberedFunction) {
  const Function host(ten_iteration_loop);
  const Function other(ten_iteration_loop);
  host[1]->name = "%s loop";

  SUBCASE("a successor in another function, with a number that exists here too") {
    host[1]->successors[1] = other[2];
    CHECK_MISUSE(
        propagate(host),
        "invalid `graph`: block %s loop has a successor, at index 1, that is not in the graph");
    CHECK_MISUSE(
        write_text(host, "f"),
        "invalid `graph`: block %s loop has a successor, at index 1, that is not in the graph");
  }
  SUBCASE("a null successor, even of an unreachable block") {
    host[0]->successors[0] = host[2];
    host[1]->successors[0] = nullptr;
    CHECK_MISUSE(
        propagate(host),
        "invalid `graph`: block %s loop has a successor, at index 0, that is not in the graph");
  }
  SUBCASE("too few or too many weights") {
    host[1]->weights = {1};
    CHECK_MISUSE(propagate(host), "block %s loop has 1 weights for 2 successors");
    host[1]->weights = {1, 2, 3};
    CHECK_MISUSE(propagate(host), "has 3 weights for 2 successors");
  }
  SUBCASE("an entry outside the graph") {
    CHECK_MISUSE(propagate_from(host, {{other[1], 1}}), "is not in the graph");
    CHECK_MISUSE(propagate_from(host, {}), "at least one entry");
  }
  SUBCASE("a null block in a query") { CHECK_MISUSE(propagate(host).frequency(nullptr), "(null)"); }
}

TEST_CASE("a new generation or epoch is never misread") {
  const VersionedFunction host(ten_iteration_loop);
  VersionedFunction::generations[host[2]] = 5;
  const auto profile = propagate(host);
  CHECK(profile.find(host[2]));
  ++VersionedFunction::generations[host[1]];
  ++VersionedFunction::generations[host[2]];
  CHECK(profile.find(host[0]));
  CHECK(!profile.find(host[1]));
  CHECK(!profile.find(host[2]));
  ++VersionedFunction::epoch;
  CHECK_MISUSE(profile.frequency(host[0]), "renumbered");
}

TEST_CASE("Graph keeps each block's edges in order, however they are interleaved") {
  shapes::Random random(41);
  Graph graph;
  Cfg expected(20);
  for (std::size_t block = 0; block < expected.size(); ++block) graph.add_block();
  for (std::uint64_t weight = 0; weight < 1000; ++weight) {
    const std::size_t source = random.below(20);
    expected[source].push_back({random.below(20), weight});
    graph.add_edge(graph.block(source), graph.block(expected[source].back().target), weight);
  }
  const Cfg actual = to_cfg(graph);
  for (std::size_t block = 0; block < expected.size(); ++block) {
    CHECK(std::equal(actual[block].begin(), actual[block].end(), expected[block].begin(),
                     expected[block].end(),
                     [](auto a, auto b) { return a.target == b.target && a.weight == b.weight; }));
  }
  CHECK_MISUSE(graph.add_edge(graph.entry(), Graph::Block{}), "is not in the graph");
  CHECK_MISUSE(graph.block(20), "block 20 is not in the graph");
  CHECK_MISUSE(graph.reserve(max_blocks + 1, 0), "too large");
  CHECK(graph.edge_count() == 1000);
}

TEST_CASE("a moved-from Graph is empty, and can be used again") {
  std::vector<Graph> graphs(2);
  graphs[0] = to_graph(ten_iteration_loop);
  const auto loop = graphs[0].block(1);
  graphs[0].set_entry(loop);
  graphs[1] = std::move(graphs[0]);
  CHECK(propagate(graphs[1]).frequency(loop).to_double() == 10);

  Graph& moved_from = graphs[0];
  CHECK(write_text(moved_from, "f") == "version 2\nfunction f 0\nend\n");
  const auto entry = moved_from.add_block();
  moved_from.add_edge(entry, moved_from.add_block(), 7);
  CHECK(write_text(moved_from, "f") == "version 2\nfunction f 2\n1:7\n-\nend\n");
  CHECK(!moved_from.contains(loop));
}

TEST_CASE("Graph's ranges work with the standard library") {
  const Graph graph = to_graph(ten_iteration_loop);
  const auto successors = graph.successors(graph.block(1));
  CHECK(std::vector<Graph::Block>(successors.begin(), successors.end()) ==
        std::vector<Graph::Block>{graph.block(1), graph.block(2)});
  CHECK(std::distance(graph.blocks().begin(), graph.blocks().end()) == 3);
  const auto sources = graph.predecessors(graph.block(1));
  CHECK(std::count(sources.begin(), sources.end(), graph.entry()) == 1);
}

TEST_CASE("a graph without blocks has an empty profile") {
  Graph graph;
  const auto profile = propagate(graph);
  CHECK(!profile.find(graph.add_block()));
}
