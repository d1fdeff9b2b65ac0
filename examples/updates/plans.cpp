// Deferred propagation, and a rule on an estimated profile, as docs/plans.md describes them.
#include <blockfreq/blockfreq.hpp>
#include <cassert>
#include <initializer_list>

using namespace blockfreq;

namespace {

/// Appends a branch without weights to `block`, and returns the block in which its arms join.
Graph::Block add_triangle(Graph& graph, Graph::Block block) {
  const Graph::Block side = graph.add_block(), join = graph.add_block();
  graph.add_edge(block, side);
  graph.add_edge(block, join);
  graph.add_edge(side, join);
  return join;
}

void fold_branches(Graph graph, std::initializer_list<Graph::Block> constant_branches) {
  auto profile = propagate(graph);

  defer_propagation(profile);
  for (const Graph::Block block : constant_branches) {
    if (fold_branch(graph, profile, block, 0).refused()) return;
  }
  propagate_again(graph, profile);

  for (const Graph::Block block : graph.blocks())
    assert(profile.frequency(block) == BlockFrequency::one());
}

void split_estimated_branch(Graph graph, Graph::Block branch) {
  auto guessed = estimate(graph);
  auto profile = propagate(guessed);
  auto plan = plan_split_block(guessed, profile, branch);
  const Applied split = apply_plan(graph, guessed, profile, plan);
  assert(guessed.is_guessed(split.new_blocks[0]));
  assert(graph.weights(split.new_blocks[0])[0] == 0);
}

}  // namespace

int main() {
  Graph graph;
  const Graph::Block first = graph.add_block();
  const Graph::Block second = add_triangle(graph, first);
  add_triangle(graph, second);
  fold_branches(graph, {first, second});
  split_estimated_branch(graph, second);
}
