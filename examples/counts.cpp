// Both round trips of counts.hpp on one function: from counters, and from samples.
#include <blockfreq/blockfreq.hpp>
#include <blockfreq/counts.hpp>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

using namespace blockfreq;

namespace {

/// for (i = 0; i < 100; ++i) if (i % 4 == 0) rare();
struct Function {
  Function() {
    graph.add_edge(entry, loop, 0);
    graph.add_edge(loop, rare, 0);
    graph.add_edge(loop, latch, 0);
    graph.add_edge(rare, latch, 0);
    graph.add_edge(latch, loop, 0);
    graph.add_edge(latch, done, 0);
  }

  /// Interprets one call, and calls `on_event(block, successor_index)` as instrumented code would.
  void run(auto on_event) const {
    std::size_t iteration = 0;
    for (Graph::Block block = entry;;) {
      on_event(block, std::nullopt);
      if (block == done) return;
      const bool takes_second =
          block == loop ? iteration % 4 != 0 : block == latch && ++iteration == 100;
      on_event(block, takes_second ? 1 : 0);
      block = *std::next(graph.successors(block).begin(), takes_second ? 1 : 0);
    }
  }

  Graph graph;
  Graph::Block entry = graph.add_block();
  Graph::Block loop = graph.add_block();
  Graph::Block rare = graph.add_block();
  Graph::Block latch = graph.add_block();
  Graph::Block done = graph.add_block();
};

void use_counters() {
  Function function;
  Graph& graph = function.graph;

  const auto placement = place_counters(graph);
  const auto counters = placement.get_counters();
  std::vector<std::uint64_t> values(counters.size());
  function.run([&](Graph::Block block, std::optional<std::size_t> successor_index) {
    for (std::uint32_t i = 0; i < counters.size(); ++i) {
      if (counters[i].block == block && counters[i].successor_index == successor_index) ++values[i];
    }
  });
  const std::uint64_t stored_hash = placement.get_hash();

  CounterTotals totals(placement);
  const std::optional<CountsError> error = totals.add_run(stored_hash, values, /*weight=*/10);
  assert(!error);  // Otherwise, report error->get_message().

  const auto counts = reconstruct_counts(graph, placement, totals);
  assert(counts.is_measured());
  assert(counts.get_entry_count() == Count(10));
  assert(counts.get_block_count(function.rare) == Count(250));

  store_counts(graph, counts);
  const auto profile = counts.to_profile();
  assert(profile.frequency(function.loop).to_double() == 100);
  assert(verify(graph, profile).ok());
}

void use_samples() {
  const Function function;
  const Graph& graph = function.graph;

  SampledCounts<Graph> samples(graph, /*sampling_period=*/1000);
  samples.set_block_samples(function.entry, 2);
  samples.set_block_samples(function.loop, 207);
  samples.set_block_samples(function.latch, 193);
  samples.set_edge_samples(function.loop, /*successor_index=*/0, 50);

  const auto counts = infer_counts(graph, samples);
  assert(counts.get_origin() == CountOrigin::sampled);
  assert(counts.get_block_count(function.loop) == counts.get_block_count(function.latch));
  assert(counts.get_block_count(function.loop) > Count(199'000));
  assert(counts.get_block_count(function.loop) < Count(201'000));
}

void use_coverage() {
  const Function function;
  const Graph& graph = function.graph;

  const auto probes = place_coverage_probes(graph);
  const std::vector<bool> bits(probes.get_probes().size(), true);
  const auto coverage = reconstruct_coverage(graph, probes, bits);
  assert(bits.size() == 2 && coverage.was_executed(function.latch));
}

}  // namespace

int main() {
  use_counters();
  use_samples();
  use_coverage();
}
