// Prints the table of docs/boost-graph.md: `propagate` through the adapter, over `propagate` on the
// built-in Graph with the same edges.
#include <benchmark/benchmark.h>

#include <blockfreq/adapters/boost_graph.hpp>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <print>
#include <string>
#include <vector>

#include "../support/timings.hpp"
#include "support/cfg.hpp"
#include "support/shapes.hpp"

namespace {

template <class Value>
struct Bundle {
  Value weight;
};

/// Modest weights, which every value type holds exactly.
Cfg make_cfg(std::size_t blocks) {
  shapes::Random random(1);
  Cfg cfg = shapes::repeat_pattern({{1, 2}, {2}, {3, 4}, {5, 0}, {5}}, blocks);
  for (auto& edges : cfg) {
    for (reference::Edge& edge : edges) edge.weight = random.draw_bounded_weight();
  }
  return cfg;
}

/// The two take turns, so that a change in the machine's speed affects both.
template <class View>
double compute_time_ratio(const View& view, const Cfg& cfg) {
  const blockfreq::Graph graph = to_graph(cfg);
  const auto add = [](const char* name, const auto& subject) {
    benchmark::RegisterBenchmark(name, [&subject](benchmark::State& state) {
      for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(propagate(subject));
    })->MinTime(0.03);
  };
  add("graph", graph);
  add("view", view);
  Timings timings;
  for (int round = 0; round < 5; ++round) benchmark::RunSpecifiedBenchmarks(&timings);
  benchmark::ClearRegisteredBenchmarks();
  return timings.nanoseconds("view") / timings.nanoseconds("graph");
}

template <class Container, class Value>
double time_adjacency_list(const Cfg& cfg) {
  boost::adjacency_list<Container, Container, boost::directedS, boost::no_property, Bundle<Value>>
      graph;
  std::vector<typename decltype(graph)::vertex_descriptor> vertex_list(cfg.size());
  for (auto& vertex : vertex_list) vertex = add_vertex(graph);
  for (std::size_t block = 0; block < cfg.size(); ++block) {
    for (const reference::Edge& edge : cfg[block]) {
      add_edge(vertex_list[block], vertex_list[edge.target], {static_cast<Value>(edge.weight)},
               graph);
    }
  }
  return compute_time_ratio(
      blockfreq::BoostGraph(graph, vertex_list[0], get(&Bundle<Value>::weight, graph)), cfg);
}

template <class Value>
double time_compressed_rows(const Cfg& cfg) {
  std::vector<std::pair<std::size_t, std::size_t>> ends;
  std::vector<Bundle<Value>> weights;
  for (std::size_t block = 0; block < cfg.size(); ++block) {
    for (const reference::Edge& edge : cfg[block]) {
      ends.emplace_back(block, edge.target);
      weights.push_back({static_cast<Value>(edge.weight)});
    }
  }
  const boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, Bundle<Value>>
      graph(boost::edges_are_sorted, ends.begin(), ends.end(), weights.begin(), cfg.size());
  return compute_time_ratio(blockfreq::BoostGraph(graph, 0, get(&Bundle<Value>::weight, graph)),
                            cfg);
}

void print_row(const char* name, double (*measure)(const Cfg&)) {
  std::print("| {} |", name);
  for (const std::size_t blocks : {30U, 3'000U, 300'000U}) {
    std::print(" {:.1f} |", measure(make_cfg(blocks)));
  }
  std::println();
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  std::print("| Time over `Graph`'s | 30 blocks | 3,000 | 300,000 |\n|---|--:|--:|--:|\n");
  print_row("`compressed_sparse_row_graph`, `unsigned`", time_compressed_rows<unsigned>);
  print_row("`adjacency_list<vecS, vecS>`, `int`", time_adjacency_list<boost::vecS, int>);
  print_row("`adjacency_list<vecS, vecS>`, `double`", time_adjacency_list<boost::vecS, double>);
  print_row("`adjacency_list<listS, listS>`, `unsigned`",
            time_adjacency_list<boost::listS, unsigned>);
}
