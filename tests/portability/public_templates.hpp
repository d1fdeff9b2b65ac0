// Instantiates and runs the public templates that no checksum uses.
//
// check_public_names.py checks that this directory's headers call every public function.
#pragma once

#include <blockfreq/blockfreq.hpp>
#include <blockfreq/counts.hpp>
#include <blockfreq/io/dot.hpp>
#include <blockfreq/io/format.hpp>
#include <blockfreq/io/hash.hpp>
#include <blockfreq/io/ostream.hpp>
#include <blockfreq/io/text_counts.hpp>
#include <blockfreq/io/text_format.hpp>
#include <blockfreq/layout.hpp>
#include <cstddef>
#include <cstdint>
#include <sstream>
#include <string>
#include <vector>

#include "checksum.hpp"

namespace public_templates {

/// A host whose blocks are pointers without numbers.
struct HostBlock {
  std::vector<const HostBlock*> successors;
  std::vector<unsigned> weights;
};
struct HostFunction {
  std::vector<const HostBlock*> blocks;
};

}  // namespace public_templates

template <>
struct blockfreq::GraphTraits<public_templates::HostFunction> {
  using Function = public_templates::HostFunction;
  using Block = const public_templates::HostBlock*;
  static Block entry(const Function& function) { return function.blocks.front(); }
  static const auto& blocks(const Function& function) { return function.blocks; }
  static const auto& successors(const Function&, Block block) { return block->successors; }
  static const auto& weights(const Function&, Block block) { return block->weights; }
};

// An explicit instantiation compiles every member that is not a template itself.
template class blockfreq::CallGraph<int>;
template class blockfreq::CounterPlacement<blockfreq::Graph>;
template class blockfreq::Coverage<blockfreq::Graph>;
template class blockfreq::CoverageProbes<blockfreq::Graph>;
template class blockfreq::Draft<blockfreq::Graph>;
template class blockfreq::Estimate<blockfreq::Graph>;
template class blockfreq::FlowCheck<blockfreq::Graph>;
template class blockfreq::FlowCounts<blockfreq::Graph>;
template class blockfreq::LayoutConstraints<blockfreq::Graph::Block>;
template class blockfreq::Plan<blockfreq::Graph>;
template class blockfreq::Profile<blockfreq::Graph>;
template class blockfreq::ProgramCounts<int>;
template class blockfreq::PropagationResult<blockfreq::Graph>;
template class blockfreq::Region<blockfreq::Graph>;
template class blockfreq::Renumbering<public_templates::HostFunction>;
template class blockfreq::Report<blockfreq::Graph::Block>;
template class blockfreq::ResultArray<int>;
template class blockfreq::SampledCounts<blockfreq::Graph>;

namespace public_templates {

using namespace blockfreq;

/// An entry, a self loop that runs 10 times, and an exit.
struct LoopFunction {
  LoopFunction() {
    graph.add_edge(entry, loop, 1);
    graph.add_edge(loop, loop, 9);
    graph.add_edge(loop, exit, 1);
    profile = propagate(graph);
  }

  void require_trip_count(const Profile<Graph>& result, unsigned expected, const char* name) const {
    require(result.frequency(loop) == BlockFrequency(expected), name);
  }

  Graph graph;
  Graph::Block entry = graph.add_block(), loop = graph.add_block(), exit = graph.add_block();
  Profile<Graph> profile = propagate(graph);
};

inline void run_numbers() {
  require(both(50_percent, 50_percent) == probability<1, 4>, "both");
  Count count(6);
  count += Count(2);
  count -= Count(4);
  count *= ratio<3, 2>;
  count /= 2U;
  require(count + count - Count(1) == Count(5), "compound assignment");
  const Rated<Count> rated{count, Quality::measured};
  const Rated<Ratio> factor{ratio<2>, Quality::sampled};
  require(((rated + rated - rated) * factor / factor).value == count, "Rated");
  require(std::hash<Count>()(count) != std::hash<Count>()(Count(4)), "std::hash");
  std::ostringstream stream;
  stream << 12.5_percent;
  require(stream.str() == "12.5%", "operator<<");
}

inline void run_propagation() {
  const LoopFunction function;
  const auto& [graph, entry, loop, exit, profile] = function;
  function.require_trip_count(*try_propagate(graph), 10, "try_propagate");
  function.require_trip_count(propagate_from(graph, {{loop, 1}}), 10, "propagate_from");
  function.require_trip_count(*try_propagate_from(graph, {{loop, 1}}), 10, "try_propagate_from");
  require(measure_loop(graph, profile, loop, {loop}).has_value(), "measure_loop");
  require(verify(graph, profile).ok(), "verify");
  require(FlowCheck<Graph>(profile).compare(graph).ok(), "FlowCheck");

  const auto guessed = estimate_with(graph, [](Graph::Block, Hints&) {});
  require(propagate(guessed).frequency(loop) == BlockFrequency(10), "estimate_with");

  CountSummary summary;
  summary.add(profile, Count(1000));
  const Hotness hotness(summary);
  require(hotness.of_block(profile, loop, Count(1000)) == Heat::hot, "Hotness::of_block");
  require(name_of(hotness.of_function(profile, Count(1000))) == std::string("hot"), "name_of");
}

inline void run_maintenance() {
  LoopFunction function;
  auto& [graph, entry, loop, exit, profile] = function;
  store_weights(graph, loop, {3, 1});
  propagate_incrementally(graph, profile);
  function.require_trip_count(profile, 4, "store_weights and propagate_incrementally");

  defer_propagation(profile);
  require(
      apply_plan(graph, profile, plan_set_weights(graph, profile, loop, {4, 1})).needs_propagating,
      "apply_plan");
  propagate_again(graph, profile);
  function.require_trip_count(profile, 5, "propagate_again");

  auto plan = plan_set_weights(graph, profile, loop, {5, 1});
  require(!plan.commit(graph, profile).refused(), "Plan::commit");
  propagate_again(graph, profile);
  function.require_trip_count(profile, 6, "Plan::commit");

  graph.set_entry(loop);
  propagate_again(graph, profile);
  erase(profile, entry);
  graph.erase_block(entry);
  renumber(graph, profile);
  require(graph.number_bound() == 2 && verify(graph, profile).ok(), "erase and renumber");
}

inline void run_pointer_host() {
  HostBlock loop, exit;
  loop = {{&loop, &exit}, {9, 1}};
  const HostFunction function{{&loop, &exit}};
  auto profile = propagate(function);
  Renumbering<HostFunction>(function, profile).commit(profile);
  require(profile.frequency(&loop) == BlockFrequency(10), "Renumbering");
}

inline void run_counts() {
  LoopFunction function;
  auto& [graph, entry, loop, exit, profile] = function;
  const auto placement = place_counters(graph);
  require(!check_cfg_hash(graph, compute_cfg_hash(graph)), "check_cfg_hash");
  // One call with 4 iterations.
  std::vector<std::uint64_t> values;
  for (const auto& counter : placement.get_counters()) {
    values.push_back(counter.block != loop           ? 1
                     : !counter.successor_index      ? 4
                     : *counter.successor_index == 0 ? 3
                                                     : 1);
  }
  CounterTotals totals(placement);
  require(!totals.add_run(placement.get_hash(), values), "CounterTotals::add_run");
  const auto measured = reconstruct_counts(graph, placement, totals);
  store_counts(graph, measured);
  function.require_trip_count(propagate(graph), 4, "store_counts");

  const TextFile file = read_text(write_text(graph, "f", measured));
  SampledCounts<Graph> sampled(graph);
  require(!file.error && !load_samples(graph, file.functions[0], sampled), "load_samples");
  require(sampled.get_block_samples(loop) == 4U, "the counts survive the text format");

  const auto probes = place_coverage_probes(graph);
  const std::vector<bool> was_hit(probes.get_probes().size(), true);
  require(reconstruct_coverage(graph, probes, was_hit).was_executed(exit), "reconstruct_coverage");
}

inline void run_layout() {
  const LoopFunction function;
  const auto& [graph, entry, loop, exit, profile] = function;
  const auto order = compute_block_layout(graph, profile);
  const Graph::Block worse_order[] = {entry, exit, loop};
  require(
      score_block_layout(graph, profile, worse_order) < score_block_layout(graph, profile, order),
      "score_block_layout");
  require(split_cold_blocks(graph, profile, order, BlockFrequency(1)).cold.size() == 1,
          "split_cold_blocks by frequency");
  require(
      split_cold_blocks(graph, profile, order, Hotness(CountSummary()), EntryCount()).cold.empty(),
      "split_cold_blocks by hotness");
}

inline void run_writers() {
  const LoopFunction function;
  TextWriter writer;
  writer.add_function(function.graph, "f");
  require(std::move(writer).finish() == write_text(function.graph, "f"), "TextWriter");
  require(write_dot(function.graph, function.profile).rfind("digraph", 0) == 0, "write_dot");
}

inline void run_all() {
  run_numbers();
  run_propagation();
  run_maintenance();
  run_pointer_host();
  run_counts();
  run_layout();
  run_writers();
}

}  // namespace public_templates
