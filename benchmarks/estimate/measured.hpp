// Loads a program whose IR has a measured profile.
#pragma once

#include <llvm/ADT/STLExtras.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "../llvm/modules.hpp"
#include "support/measured_ir.hpp"

/// Instrumentation splits some critical edges, which `clang -O2` leaves alone.
enum class SplitEdges : unsigned char { keep, undo };

inline void undo_edge_splits(llvm::Function& function) {
  for (llvm::BasicBlock& block : llvm::make_early_inc_range(function)) {
    llvm::BasicBlock* const source = block.getSinglePredecessor();
    llvm::BasicBlock* const target = block.getSingleSuccessor();
    if (!block.getName().contains("_crit_edge") || block.size() != 1 || !source || !target)
      continue;
    source->getTerminator()->replaceSuccessorWith(&block, target);
    target->replacePhiUsesWith(&block, source);
    block.eraseFromParent();
  }
}

/// The profile is recorded in `functions` and removed from the IR.
struct MeasuredProgram : LoadedModule {
  MeasuredProgram(const std::string& path, SplitEdges split_edges) : LoadedModule(path) {
    if (split_edges == SplitEdges::undo) llvm::for_each(*module, undo_edge_splits);
    functions = extract_measured_profiles(*module);
    if (functions.empty()) throw std::runtime_error(path + " has no measured profile");
  }

  std::vector<MeasuredFunction> functions;
};
