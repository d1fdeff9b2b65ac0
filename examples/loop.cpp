#include <blockfreq/blockfreq.hpp>
#include <cassert>

int main() {
  blockfreq::Graph graph;  // the first block is the entry
  auto entry = graph.add_block(), loop = graph.add_block(), done = graph.add_block();
  graph.add_edge(entry, loop, 1);
  graph.add_edge(loop, loop, 9);  // branch weights: the loop repeats 9 times out of 10
  graph.add_edge(loop, done, 1);

  auto profile = blockfreq::propagate(graph);  // or your own graph, through GraphTraits
  assert(profile.frequency(loop).to_double() == 10);
}
