// LLVM PR 163609. A call's frequency over the entry's was built as a probability, which aborts when
// the call is in a hot loop.
//
// Here that quotient is a Ratio, which becomes a probability only through a check.
#undef NDEBUG
#include <blockfreq/blockfreq.hpp>
#include <cassert>
#include <type_traits>

using namespace blockfreq;

static_assert(!std::is_convertible_v<Ratio, BranchProbability>);

int main() {
  Graph graph;
  const auto entry = graph.add_block(), likelier = graph.add_block(), rarer = graph.add_block();
  const auto loop = graph.add_block(), done = graph.add_block();
  graph.add_edge(entry, likelier, 11);
  graph.add_edge(entry, rarer, 9);
  graph.add_edge(likelier, loop);
  graph.add_edge(rarer, loop);
  graph.add_edge(loop, loop, 9);
  graph.add_edge(loop, done, 1);
  const auto profile = propagate(graph);

  const Ratio per_entry = *ratio_of(profile.frequency(loop), profile.frequency(entry));
  assert(per_entry == Ratio(10));
  assert(!per_entry.to_probability());

  const auto worth_inlining = [&](Graph::Block call) {
    return at_least(profile.frequency(call), 55_percent, profile.frequency(entry));
  };
  assert(worth_inlining(loop));
  assert(worth_inlining(likelier));  // Exactly 55%.
  assert(!worth_inlining(rarer));
}
