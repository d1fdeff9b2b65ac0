// LLVM issue 64197. A pass folded three blocks into one. The kept frequency (16) and the recomputed
// one (8) differed only in their integer scale, and the verifier aborted.
//
// Here a frequency has a unit, executions per entry, so the two are both 1.
#undef NDEBUG
#include <blockfreq/blockfreq.hpp>
#include <cassert>
#include <cstdio>

using namespace blockfreq;

int main() {
  // The entry reaches the join directly, and through an empty block.
  Graph graph;
  const auto entry = graph.add_block(), empty = graph.add_block(), join = graph.add_block();
  graph.add_edge(entry, empty, 1);
  graph.add_edge(entry, join, 1);
  graph.add_edge(empty, join);
  auto profile = propagate(graph);
  const auto never_updated = profile;

  const bool is_exact = bypass_block(graph, profile, empty).exact() &&
                        merge_successors(graph, profile, entry, 0, 1).exact() &&
                        merge_blocks(graph, profile, entry, join).exact();

  assert(is_exact && graph.block_count() == 1);
  assert(profile.frequency(entry) == BlockFrequency::one());
  assert(propagate(graph).frequency(entry) == BlockFrequency::one());
  assert(verify(graph, profile).ok());

  // An update that was really missed is still found.
  const auto report = verify(graph, never_updated);
  assert(report.findings().size() == 2);
  std::fputs(report.text(), stdout);
}
