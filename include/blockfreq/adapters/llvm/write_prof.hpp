// Writes weights to a terminator's `!prof`, and reports how well they fit.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>

#include "../../detail/adapters/llvm/store_prof.hpp"
#include "../../store_weights.hpp"
#include "function.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// Like `store_weights`, but returns how well `weights` fit LLVM's 32 bits. The result is empty for
/// a `catchswitch`, where LLVM allows no weights. Only an empty range removes `!prof`; zeros
/// replace existing weights, and are not written where there were none.
template <class Weights = std::initializer_list<Weight>>
std::optional<WeightFit> write_weights(llvm::Function& function, const llvm::BasicBlock* block,
                                       const Weights& weights) {
  if (block == nullptr || block->getParent() != &function)
    detail::fault::block_outside_graph<detail::Host<llvm::Function>>({"write_weights", "block"},
                                                                     block);
  const detail::Buffer<std::uint64_t> integers = detail::collect_weights<llvm::Function>(
      "write_weights", block, weights, detail::llvm_ir::IrSuccessors(*block).size());
  const detail::Index weight_count = detail::size_of(weights) == 0 ? 0 : integers.size();
  return detail::llvm_ir::store_prof_weights(function, *block, integers.span(0, weight_count));
}

BLOCKFREQ_END_NAMESPACE
