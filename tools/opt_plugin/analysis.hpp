// Block frequencies as an analysis that the pass manager caches.
#pragma once

#include <llvm/IR/PassManager.h>

#include <blockfreq/adapters/llvm/entry_count.hpp>
#include <blockfreq/adapters/llvm/function.hpp>
#include <blockfreq/estimate.hpp>
#include <utility>

namespace opt_plugin {

class FrequencyAnalysis : public llvm::AnalysisInfoMixin<FrequencyAnalysis> {
 public:
  // The result has no `invalidate`, so it is dropped unless a pass preserves it or everything.
  // Preserving CFGAnalyses must not keep it: that says nothing of the weights.
  struct Result {
    blockfreq::Estimate<llvm::Function> graph;
    blockfreq::Profile<blockfreq::Estimate<llvm::Function>> profile;
  };

  static Result run(llvm::Function& function, llvm::FunctionAnalysisManager& /*analyses*/) {
    // Even a measured function can lack weights: Clang's front end gives none to an `invoke`.
    auto graph = blockfreq::estimate(function);
    auto profile = blockfreq::propagate(graph);
    return {std::move(graph), std::move(profile)};
  }

 private:
  friend llvm::AnalysisInfoMixin<FrequencyAnalysis>;
  static inline llvm::AnalysisKey Key;  // NOLINT(readability-identifier-naming): LLVM's name
};

}  // namespace opt_plugin
