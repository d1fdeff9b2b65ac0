// A checksum over the entry counts and hotness of random call graphs.
#pragma once

#include <blockfreq/program.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "../number/samples.hpp"
#include "checksum.hpp"

namespace programs {

using namespace blockfreq;

/// Has three calls per function, each at a frequency below `max_frequency / 16`.
inline CallGraph<std::uint64_t> make_call_graph(samples::Random& random,
                                                std::uint64_t function_count,
                                                std::uint64_t max_frequency) {
  CallGraph<std::uint64_t> graph;
  graph.add_root(0, Count(1 + random.below(1'000'000)));
  if (random.below(4) == 0) graph.add_root(1, std::nullopt);
  if (random.below(4) == 0) graph.set_entry_count(2, Count(random.below(1000)));
  for (std::uint64_t caller = 0; caller < function_count; ++caller) {
    const auto make_frequency = [&] {
      return BlockFrequency::fraction(random.below(max_frequency), 16);
    };
    graph.add_call(caller, (caller + 1) % function_count, make_frequency());
    const std::uint64_t callee = random.below(function_count);
    graph.add_call(caller, callee, make_frequency());
    const CallGraph<std::uint64_t>::Target targets[] = {{random.below(function_count), 3},
                                                        {random.below(function_count), 1}};
    graph.add_indirect_call(caller, targets, make_frequency(), 1);
  }
  return graph;
}

/// Half of the graphs have recursion that converges, and most others recursion that is capped.
inline std::uint64_t hash_call_graphs(std::uint64_t seed, int graph_count) {
  samples::Random random(seed);
  Checksum sum;
  int capped_count = 0;
  for (int i = 0; i < graph_count; ++i) {
    const std::uint64_t function_count = 3 + random.below(12);
    const auto counts = count_entries(make_call_graph(random, function_count, i % 2 == 0 ? 6 : 40));
    CountSummary summary;
    for (std::uint64_t function = 0; function < function_count; ++function) {
      const EntryCount entries = counts.entries(function);
      sum.add(entries.count(), entries.expected(), entries.is_lower_bound(), entries.is_capped());
      summary.add(entries.count());
    }
    for (std::size_t component = 0; component < counts.capped_component_count(); ++component) {
      sum.add(counts.spectral_radius(component));
    }
    capped_count += counts.capped_component_count() > 0 ? 1 : 0;
    const Hotness hotness(summary);
    sum.add(hotness.hot_threshold(), hotness.cold_threshold());
  }
  require(capped_count > 0 && capped_count < graph_count, "some call graphs are capped, not all");
  return sum.value();
}

}  // namespace programs
