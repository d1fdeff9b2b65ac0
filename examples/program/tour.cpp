// Entry counts and heat for a small program that is described by hand.
#include <blockfreq/blockfreq.hpp>
#include <cassert>
#include <cstdint>

using namespace blockfreq;

int main() {
  enum Function : std::uint8_t { start, parse, term, add, negate, report, plugin };
  CallGraph<Function> graph;
  graph.add_root(start, Count(1000));
  graph.add_root(plugin, std::nullopt);  // called from outside, who knows how often
  graph.add_call(start, parse, BlockFrequency(1));
  graph.add_call(start, report, BlockFrequency(0));
  graph.add_call(parse, term, BlockFrequency(10));
  graph.add_call(term, parse, BlockFrequency::fraction(1, 20));
  graph.add_indirect_call(term, {{add, 3}, {negate, 1}}, BlockFrequency(1));

  const auto counts = count_entries(graph);
  assert(counts.entries(term).count() == Count(20'000));
  assert(counts.entries(add).count() == Count(15'000));
  assert(counts.entries(report).count() == Count(0));  // never ran
  assert(!counts.entries(plugin).count());             // no data
  assert(counts.capped_component_count() == 0);

  Graph body;
  const auto entry = body.add_block(), loop = body.add_block(), done = body.add_block();
  body.add_edge(entry, loop, 1);
  body.add_edge(loop, loop, 999);
  body.add_edge(loop, done, 1);
  const auto profile = propagate(body);

  CountSummary summary;
  summary.add(profile, counts.entries(term));  // and so for every function
  const Hotness hotness(summary);
  assert(hotness.of_block(profile, loop, counts.entries(term)) == Heat::hot);
  assert(hotness.of_call_site(profile.frequency(done), counts.entries(term)) == Heat::cold);
  assert(hotness.of_function(profile, counts.entries(term)) == Heat::hot);
}
