// Lays out a loop with a rare slow path and an error exit that never ran.
#include <algorithm>
#include <array>
#include <blockfreq/blockfreq.hpp>
#include <blockfreq/layout.hpp>
#include <cassert>

using namespace blockfreq;

int main() {
  Graph graph;
  const auto entry = graph.add_block(), error = graph.add_block(), header = graph.add_block(),
             escape = graph.add_block(), latch = graph.add_block(), done = graph.add_block();
  graph.add_edge(entry, error, 0);
  graph.add_edge(entry, header, 1);
  graph.add_edge(header, escape, 2);
  graph.add_edge(header, latch, 98);
  graph.add_edge(escape, latch, 1);
  graph.add_edge(latch, header, 99);
  graph.add_edge(latch, done, 1);
  const auto profile = propagate(graph);

  const auto get_size = [&](Graph::Block block) { return block == escape ? 200 : 16; };
  const auto order = compute_block_layout(graph, profile, get_size);
  assert(std::ranges::equal(order, std::array{entry, escape, latch, header, done, error}));
  assert(score_block_layout(graph, profile, order, get_size) >
         score_block_layout(graph, profile, graph.blocks(), get_size));

  LayoutConstraints<Graph::Block> constraints;
  constraints.require_adjacent(latch, done);
  const auto constrained = compute_block_layout(graph, profile, get_size, constraints);
  assert(std::ranges::equal(constrained, std::array{entry, header, latch, done, escape, error}));

  const auto split =
      split_cold_blocks(graph, profile, constrained, BlockFrequency::zero(), constraints);
  assert(split.hot.size() == 5 && split.cold[0] == error);
}
