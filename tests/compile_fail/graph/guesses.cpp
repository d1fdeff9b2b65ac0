// Guessed weights do not turn into given ones.
#include <blockfreq/blockfreq.hpp>

void split_first_edge(const blockfreq::Graph& graph, blockfreq::Graph::Block added) {
  auto guessed = blockfreq::estimate(graph);
  auto profile = blockfreq::propagate(guessed);
  auto plan = blockfreq::plan_split_edge(guessed, profile, graph.entry(), 0);
  const auto store = [](auto /*block*/, auto /*weights*/) {};
#if CASE == 1  // error: a plan on an Estimate must edit it too
  static_cast<void>(plan.commit(profile, {added}, store));
#elif CASE == 2  // error: would take guesses as given
  static_cast<void>(blockfreq::estimate(guessed));
#else
  static_cast<void>(plan.commit(guessed, profile, {added}, store));
#endif
}
