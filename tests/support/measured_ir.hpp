// Records the measured profile of an IR module and removes it, so that estimates can be scored.
#pragma once

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>

#include <blockfreq/adapters/llvm.hpp>
#include <vector>

#include "estimate_scores.hpp"
#include "strip_profile.hpp"

/// A function that ran and is large enough to be scored. Its blocks are numbered in order.
struct MeasuredFunction {
  llvm::Function* function;
  MeasuredProfile profile;
};

inline std::vector<MeasuredFunction> extract_measured_profiles(llvm::Module& module) {
  using Traits = blockfreq::GraphTraits<llvm::Function>;
  std::vector<MeasuredFunction> functions;
  for (llvm::Function& function : module) {
    const auto entries = blockfreq::read_entry_count(function);
    if (!entries || entries->is_zero() || function.size() < min_scored_block_count) continue;
    function.renumberBlocks();
    const auto profile = blockfreq::propagate(function);
    MeasuredProfile& measured = functions.emplace_back(&function).profile;
    for (const llvm::BasicBlock& block : function) {
      measured.block_counts.push_back(profile.count(&block, *entries).to_double());
      const auto weights = Traits::weights(function, &block);
      auto& edges = measured.cfg.emplace_back();
      for (const llvm::BasicBlock* target : Traits::successors(function, &block)) {
        const auto position = static_cast<unsigned>(edges.size());
        edges.push_back({target->getNumber(), weights.empty() ? 0 : weights[position]});
      }
    }
  }
  strip_profile(module);
  return functions;
}

/// `blocks` lists the blocks of the estimated graph in order.
template <class G>
Prediction predict_with_estimate(const blockfreq::Estimate<G>& guessed, const auto& blocks) {
  const auto profile = blockfreq::propagate(guessed);
  Prediction prediction;
  for (const auto block : blocks) {
    prediction.frequencies.push_back(profile.frequency(block).to_double());
    prediction.first_edge_probabilities.push_back(
        guessed.is_guessed(block) ? profile.edge_probability(guessed, block, 0).to_double() : 0);
  }
  return prediction;
}

inline Prediction predict_with_llvm(const llvm::Function& function,
                                    const llvm::BranchProbabilityInfo& probabilities,
                                    const llvm::LoopInfo& loops) {
  const llvm::BlockFrequencyInfo frequencies(function, probabilities, loops);
  const auto entry = static_cast<double>(frequencies.getEntryFreq().getFrequency());
  Prediction prediction;
  for (const llvm::BasicBlock& block : function) {
    prediction.frequencies.push_back(
        static_cast<double>(frequencies.getBlockFreq(&block).getFrequency()) / entry);
    const bool is_two_way = llvm::succ_size(&block) == 2;
    prediction.first_edge_probabilities.push_back(
        is_two_way ? probabilities.getEdgeProbability(&block, 0U).getNumerator() * 0x1p-31 : 0);
  }
  return prediction;
}
