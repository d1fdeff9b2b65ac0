// Propagates on many threads at once. CI runs this under ThreadSanitizer.
#include <doctest/doctest.h>

#include <thread>

#include "support/cfg.hpp"
#include "support/shapes.hpp"

using namespace blockfreq;

TEST_CASE("threads share graphs and profiles, and get the same bits") {
  const std::vector<Graph> graphs{
      to_graph(shapes::make_loops(60)), to_graph(shapes::make_loop_nest(20, 1, 0)),
      to_graph(shapes::make_nest_with_restarts(60)), to_graph(shapes::make_complete_cfg(20)),
      to_graph(shapes::make_grid(14, 14))};
  Options shared;
  shared.work_budget = 2000;
  std::vector<Profile<Graph>> expected;
  expected.reserve(graphs.size());
  for (const Graph& graph : graphs) expected.push_back(propagate(graph, shared));

  std::vector<int> differences(8);
  std::vector<std::thread> threads;
  threads.reserve(differences.size());
  for (int& difference_count : differences) {
    threads.emplace_back([&] {
      Workspace workspace;
      Options options = shared;
      for (std::size_t round = 0; round < 4 * graphs.size(); ++round) {
        const std::size_t i = round % graphs.size();
        options.workspace = round % 2 == 0 ? &workspace : nullptr;
        const auto profile = propagate(graphs[i], options);
        for (const auto block : graphs[i].blocks()) {
          difference_count += profile.frequency(block) == expected[i].frequency(block) ? 0 : 1;
        }
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(differences == std::vector<int>(8));
}
