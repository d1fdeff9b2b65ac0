// LLVM PR 66506. Loop predication compares each exit's probability with the latch's, and divided by
// the sum of an exit's weights when all of them were 0.
//
// Here all-zero weights act exactly as no profile does: each of n successors has 1/n.
#undef NDEBUG
#include <blockfreq/blockfreq.hpp>
#include <cassert>

using namespace blockfreq;

int main() {
  Graph graph;
  const auto header = graph.add_block(), latch = graph.add_block(), done = graph.add_block();
  graph.add_edge(header, latch, 0);
  graph.add_edge(header, done, 0);
  graph.add_edge(latch, header, 4);
  graph.add_edge(latch, done, 1);
  const auto profile = propagate(graph);

  const BranchProbability header_exit = profile.probability_to(graph, header, done);
  const BranchProbability latch_exit = profile.probability_to(graph, latch, done);
  assert(header_exit == BranchProbability::even());

  // The pass gives up if another exit is likelier than the latch's, times a factor.
  const auto gives_up = [&](unsigned factor) {
    return Ratio(header_exit) > Ratio(latch_exit) * factor;
  };
  assert(gives_up(2));   // 1/2 > 2/5
  assert(!gives_up(3));  // 1/2 < 3/5
}
