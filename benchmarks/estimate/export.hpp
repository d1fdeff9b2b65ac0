// Writes the training samples of a program.
#pragma once

#include <filesystem>
#include <fstream>

#include "measured.hpp"
#include "training/sample_file.hpp"

inline TrainingSample create_sample(const MeasuredFunction& measured) {
  using namespace blockfreq::detail;
  std::vector<const llvm::BasicBlock*> blocks;
  for (const llvm::BasicBlock& block : *measured.function) blocks.push_back(&block);
  const IndexGraph graph = read_index_graph(*measured.function);
  Scratch scratch({}, nullptr);
  const LoopEdges nest(scratch, graph);
  HintTable table(scratch, nest);
  HintsAccess::fill_table(nest, table, [&](Index slot, blockfreq::Hints& hints) {
    blockfreq::GraphTraits<llvm::Function>::hints(*measured.function, blocks[slot], hints);
  });

  TrainingSample sample;
  sample.block_counts = measured.profile.block_counts;
  sample.block_hints.assign(table.blocks.begin(), table.blocks.end());
  sample.loop_hints.assign(table.loops.begin(), table.loops.end());
  for (Index slot = 0; slot < graph.slot_count(); ++slot) {
    double total_weight = 0;
    for (const auto& edge : measured.profile.cfg[slot])
      total_weight += static_cast<double>(edge.weight);
    for (Index index = graph.get_first_edge(slot); const auto& edge : measured.profile.cfg[slot]) {
      const double probability = static_cast<double>(edge.weight) / std::max(total_weight, 1.0);
      sample.edges.push_back({slot, graph.get_target(index),
                              sample.block_counts[slot] * probability,
                              graph.get_edge(index).is_exceptional});
      sample.edge_hints.push_back(table.edges[index++]);
    }
  }
  return sample;
}

/// Writes NAME.samples into `output_directory`, with and without the instrumentation's edge splits.
inline void export_samples(const std::string& path, const std::filesystem::path& output_directory) {
  const auto output = output_directory / std::filesystem::path(path).stem().concat(".samples");
  std::ofstream file(output, std::ios::binary);
  for (const SplitEdges split_edges : {SplitEdges::keep, SplitEdges::undo}) {
    const MeasuredProgram program(path, split_edges);
    for (const MeasuredFunction& function : program.functions)
      create_sample(function).write_to(file);
  }
  if (!file.flush()) throw std::runtime_error("cannot write " + output.string());
}
