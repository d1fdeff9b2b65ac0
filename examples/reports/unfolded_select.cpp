// LLVM review D138132 and issue 192165. Unfolding a select weighted 2^31:2^31 narrowed the sum of
// the weights to 0 and divided by it. The same code crashed again on 0:0.
//
// Here equal weights of any size mean 1/2 each.
#undef NDEBUG
#include <blockfreq/blockfreq.hpp>
#include <cassert>
#include <cstdint>

using namespace blockfreq;

int main() {
  for (const Weight weight : {Weight(1U << 31), Weight(0), Weight(UINT64_MAX)}) {
    Graph graph;
    const auto select = graph.add_block(), user = graph.add_block();
    graph.add_edge(select, user);
    auto profile = propagate(graph);

    const Applied unfolded = unfold_select(graph, profile, select, weight, weight);

    assert(unfolded.exact());
    assert(profile.edge_probability(graph, select, 0) == BranchProbability::even());
    assert(profile.frequency(unfolded.new_blocks[0]) == BlockFrequency::fraction(1, 2));
    assert(verify(graph, profile).ok());
  }
}
