// The library in one screen.
#undef NDEBUG
#include <blockfreq/blockfreq.hpp>
#include <cassert>
using namespace blockfreq;

constexpr auto even = BranchProbability::from_weights(1u << 31, 1u << 31);
static_assert(even == *BranchProbability::fraction(1, 2));
static_assert(!BranchProbability::fraction(3, 2));  // an empty std::optional
static_assert((WeightSum{} + UINT64_MAX + 1u).saturated());

int main() {
  Graph graph;  // the first block is the entry
  auto entry = graph.add_block(), loop = graph.add_block(), done = graph.add_block();
  graph.add_edge(entry, loop, 1);
  graph.add_edge(loop, loop, 9);
  graph.add_edge(loop, done, 1);

  auto profile = propagate(graph);  // or any type with GraphTraits
  assert(profile.frequency(loop).to_double() == 10);
  assert(ratio_of(profile.frequency(loop), profile.frequency(entry)));  // may exceed 1
  assert(!profile.is_endless(loop));
  assert(verify(graph, profile).ok());
  const auto added = graph.add_block();
  assert(!profile.find(added));  // the profile never saw this block

  auto guessed = estimate(graph);  // a graph with guesses where weights are missing
  assert(propagate(guessed).frequency(done) == profile.frequency(done));
}
