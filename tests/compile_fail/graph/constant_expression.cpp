// In a constant expression, a failure is a compile error that names the fault.
// standard: c++20
#include <blockfreq/blockfreq.hpp>

constexpr bool entry_runs() {
  blockfreq::Graph graph;
  const auto entry = graph.add_block();
  const auto profile = blockfreq::propagate(graph);
#if CASE == 1  // error: unknown_block
  return !profile.frequency(graph.add_block()).is_zero();
#elif CASE == 2  // error: no_such_successor
  return !profile.edge_frequency(graph, entry, 0).is_zero();
#else
  return !profile.frequency(entry).is_zero();
#endif
}
static_assert(entry_runs());
