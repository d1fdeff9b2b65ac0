// An `llvm::Function` as a graph, with the weights of its `!prof` metadata.
#pragma once

#include <llvm/IR/Function.h>

#include <cstdint>

#include "../../detail/adapters/llvm/batch.hpp"
#include "../../detail/adapters/llvm/hints.hpp"
#include "../../detail/adapters/llvm/ir_traits.hpp"
#include "../../detail/adapters/llvm/prof_weights.hpp"
#include "../../detail/adapters/llvm/store_prof.hpp"
#include "../../detail/cfg/edge_scan.hpp"
#include "../../detail/cfg/traits.hpp"
#include "../../store_weights.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// Makes an `llvm::Function` a graph whose blocks are `const llvm::BasicBlock*` and whose weights
/// are those of `!prof`.
template <>
struct GraphTraits<llvm::Function> : detail::llvm_ir::IrTraits<llvm::Function> {
  BLOCKFREQ_INLINE static auto weights(const llvm::Function& /*function*/, Block block) {
    return detail::llvm_ir::ProfWeights(*block);
  }
  template <class Function>
  static void store_weights(Function& function, Block block,
                            ArrayView<const std::uint64_t> weights) {
    if (block->getParent() != &function)
      detail::fault::block_outside_graph<detail::Host<Function>>({"store_weights", "block"}, block);
    if (detail::are_all_weights_zero(weights)) weights.last = weights.first;
    detail::llvm_ir::store_prof_weights(function, *block, weights);
  }
  static void hints(const llvm::Function& /*function*/, Block block, Hints& hints) {
    detail::llvm_ir::add_ir_hints(*block, hints);
  }
};

namespace detail {

template <>
struct EdgeScan<llvm::Function> : llvm_ir::BatchedScan<llvm::Function> {
  static void read_branch_weights(const llvm::Function& /*function*/, Branches branches) {
    llvm_ir::read_prof_weights(branches);
  }
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
