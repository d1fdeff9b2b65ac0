// Writes reconstructed or inferred counts to an IR function.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../../detail/adapters/count_checks.hpp"
#include "../../detail/adapters/llvm/store_prof.hpp"
#include "entry_count.hpp"
#include "function.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// Gives `function` the entry count of `counts`, and each branch their edge weights, in linear
/// time. The weights lose the origin "expected", and a branch that never ran gets none. `G` is
/// `llvm::Function` or another graph over its blocks. It is a failure, which changes nothing, if
/// `counts` are for another function or the CFG has changed.
template <class G>
void write_counts(llvm::Function& function, const FlowCounts<G>& counts) {
  detail::require_current_counts(function, counts);
  if (function.isDeclaration()) return;
  // This fails for the counts of another function with the same CFG.
  static_cast<void>(counts.get_block_count(&function.getEntryBlock()));
  llvm::SmallVector<std::uint64_t> weights;
  for (llvm::BasicBlock& block : function) {
    weights.resize(detail::llvm_ir::IrSuccessors(block).size());
    if (weights.size() < 2) continue;
    for (std::size_t i = 0; i < weights.size(); ++i)
      weights[i] = counts.get_edge_weight(&block, i).value();
    if (detail::are_all_weights_zero(weights)) weights.clear();
    detail::llvm_ir::set_prof_weights(block, {weights.begin(), weights.end()},
                                      /*keeps_expected_origin=*/false);
  }
  for (llvm::BasicBlock& block : function) {
    if (detail::llvm_ir::has_irr_loop_metadata(block)) {
      detail::llvm_ir::set_irr_loop_metadata(block, counts.get_block_count(&block).value());
    }
  }
  write_entry_count(function, counts.get_entry_count());
}

BLOCKFREQ_END_NAMESPACE
