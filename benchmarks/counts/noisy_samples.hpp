// Draws noisy samples from true counts, and scores inferred counts against those.
#pragma once

#include <llvm/Transforms/Utils/SampleProfileInference.h>

#include <algorithm>
#include <array>
#include <blockfreq/counts.hpp>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <numeric>
#include <optional>
#include <random>
#include <string_view>
#include <vector>

#include "support/cfg.hpp"

/// The counts of all blocks, and of all edges in the order of their sources.
struct CountVectors {
  std::vector<double> blocks;
  std::vector<double> edges;
};

/// A function without weights or parallel edges, and its true counts.
struct CountedFunction {
  CountedFunction(const Cfg& measured, blockfreq::Count entry_count) : cfg(measured.size()) {
    const blockfreq::Graph weighted = to_graph(measured);
    const auto profile = blockfreq::propagate(weighted);
    is_endless = profile.endless_region_count() != 0;
    for (const auto block : weighted.blocks()) {
      truth.blocks.push_back(profile.count(block, entry_count).to_double());
      std::map<std::size_t, std::size_t> edge_indices;
      profile.for_each_edge(weighted, block, [&](const auto& edge) {
        const auto [found, is_new] = edge_indices.emplace(edge.target.number(), truth.edges.size());
        if (is_new) {
          cfg[block.number()].push_back({edge.target.number(), 0});
          truth.edges.push_back(0);
        }
        truth.edges[found->second] += (edge.frequency * entry_count).to_double();
      });
    }
    graph = to_graph(cfg);
  }

  Cfg cfg;
  blockfreq::Graph graph;
  CountVectors truth;
  bool is_endless;
};

struct NoiseModel {
  std::string_view name;
  double mean_sample_count;
  double unknown_share;
  double outlier_share;
};

inline constexpr std::array<NoiseModel, 4> noise_models{{{"Sparse", 5, 0, 0},
                                                         {"Dense", 1000, 0, 0},
                                                         {"Missing", 100, 0.3, 0},
                                                         {"Outliers", 1000, 0.1, 0.1}}};

inline constexpr std::uint64_t sampling_period = 1000;

using BlockSamples = std::vector<std::optional<std::uint64_t>>;

/// An outlier reports a random block's count, or its own times a factor from 1/4 to 4.
inline BlockSamples draw_samples(const std::vector<double>& counts, const NoiseModel& model,
                                 std::mt19937_64& random) {
  const double rate = model.mean_sample_count * static_cast<double>(counts.size()) /
                      std::reduce(counts.begin(), counts.end());
  std::uniform_real_distribution<double> uniform;
  BlockSamples samples;
  for (double count : counts) {
    if (uniform(random) < model.outlier_share) {
      count = uniform(random) < 0.5 ? counts[random() % counts.size()]
                                    : count * std::exp2(4 * uniform(random) - 2);
    }
    const std::uint64_t value =
        count == 0 ? 0 : std::poisson_distribution<std::uint64_t>(count * rate)(random);
    samples.push_back(uniform(random) < model.unknown_share ? std::nullopt : std::optional(value));
  }
  return samples;
}

/// 1 minus the overlap of two distributions.
inline double compute_error(const std::vector<double>& inferred, const std::vector<double>& truth) {
  const double inferred_total = std::reduce(inferred.begin(), inferred.end());
  const double true_total = std::reduce(truth.begin(), truth.end());
  double overlap = 0;
  for (std::size_t i = 0; i < truth.size() && inferred_total > 0; ++i)
    overlap += std::min(inferred[i] / inferred_total, truth[i] / true_total);
  return 1 - overlap;
}

inline blockfreq::SampledCounts<blockfreq::Graph> to_sampled_counts(const blockfreq::Graph& graph,
                                                                    const BlockSamples& samples) {
  blockfreq::SampledCounts<blockfreq::Graph> sampled(graph, sampling_period);
  for (std::size_t block = 0; block < samples.size(); ++block) {
    if (samples[block]) sampled.set_block_samples(graph.block(block), *samples[block]);
  }
  return sampled;
}

inline CountVectors infer_with_blockfreq(const CountedFunction& function,
                                         const BlockSamples& samples) {
  const auto counts = infer_counts(function.graph, to_sampled_counts(function.graph, samples));
  CountVectors result;
  for (const auto block : function.graph.blocks()) {
    result.blocks.push_back(counts.get_block_count(block).to_double());
    for (std::size_t i = 0; i < function.cfg[block.number()].size(); ++i)
      result.edges.push_back(counts.get_edge_count(block, i).to_double());
  }
  return result;
}

/// The input that LLVM's sample loader gives to profi, which includes a positive entry weight.
inline llvm::FlowFunction to_flow_function(const Cfg& cfg, const BlockSamples& samples) {
  llvm::FlowFunction function;
  for (std::size_t block = 0; block < cfg.size(); ++block) {
    llvm::FlowBlock& flow_block = function.Blocks.emplace_back();
    flow_block.Index = block;
    flow_block.Weight = samples[block].value_or(0) * sampling_period;
    flow_block.HasUnknownWeight = !samples[block];
    for (const reference::Edge& edge : cfg[block]) function.Jumps.push_back({block, edge.target});
  }
  for (llvm::FlowJump& jump : function.Jumps) {
    function.Blocks[jump.Source].SuccJumps.push_back(&jump);
    function.Blocks[jump.Target].PredJumps.push_back(&jump);
  }
  if (samples[0] == 0U) function.Blocks[0].Weight = 1;
  return function;
}

inline CountVectors infer_with_profi(const CountedFunction& function, const BlockSamples& samples) {
  llvm::FlowFunction flow = to_flow_function(function.cfg, samples);
  llvm::applyFlowInference(flow);
  CountVectors result;
  for (const llvm::FlowBlock& block : flow.Blocks)
    result.blocks.push_back(static_cast<double>(block.Flow));
  for (const llvm::FlowJump& jump : flow.Jumps)
    result.edges.push_back(static_cast<double>(jump.Flow));
  return result;
}
