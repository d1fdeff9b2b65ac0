// Prints what it costs to apply one rule for each case of a wide switch on a Graph.
#include <algorithm>
#include <blockfreq/blockfreq.hpp>
#include <cstddef>
#include <limits>
#include <print>

#include "../support/timings.hpp"

using namespace blockfreq;

namespace {

/// Block 0 is the switch, block 1 the join, and block `i + 2` case `i`.
Graph make_switch(std::size_t width) {
  Graph graph;
  const Graph::Block branch = graph.add_block(), join = graph.add_block();
  for (std::size_t i = 0; i < width; ++i) {
    const Graph::Block arm = graph.add_block();
    graph.add_edge(branch, arm, i + 1);
    graph.add_edge(arm, join, 1);
  }
  return graph;
}

/// Prints the fastest of several passes, each of which calls `apply_rule` for all cases but one.
void print_row(const char* name, auto apply_rule) {
  std::print("| `{}` |", name);
  for (const std::size_t width : {1000U, 10'000U, 100'000U}) {
    double nanoseconds = std::numeric_limits<double>::infinity();
    for (int pass = 0; pass < 7; ++pass) {
      Graph graph = make_switch(width);
      auto profile = propagate(graph);
      const auto apply_all = [&] {
        for (std::size_t i = 0; i + 1 < width; ++i) {
          if (!apply_rule(graph, profile, i).exact()) fail("a rule is not exact");
        }
      };
      nanoseconds = std::min(nanoseconds, time_pass(apply_all));
      if (!verify(graph, profile).ok()) fail("the profile is wrong");
    }
    std::print(" {:.1f} |", nanoseconds / 1e6);
  }
  std::println();
}

}  // namespace

int main() {
  std::println(
      "| Rule, once for each case | ms for 1000 cases | 10,000 | 100,000 |\n|---|--:|--:|--:|");
  print_row("split_edge", [](Graph& graph, auto& profile, std::size_t i) {
    return split_edge(graph, profile, graph.block(0), i);
  });
  print_row("bypass_block", [](Graph& graph, auto& profile, std::size_t i) {
    return bypass_block(graph, profile, graph.block(i + 2));
  });
  print_row("split_predecessors", [](Graph& graph, auto& profile, std::size_t i) {
    return split_predecessors(graph, profile, graph.block(1), {graph.block(i + 2)});
  });
  print_row("duplicate_tail", [](Graph& graph, auto& profile, std::size_t i) {
    return duplicate_tail(graph, profile, graph.block(1), {graph.block(i + 2)});
  });
}
