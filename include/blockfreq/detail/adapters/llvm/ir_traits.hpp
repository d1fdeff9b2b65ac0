// The traits of LLVM IR that are the same wherever the weights come from.
#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Function.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../../support/config.hpp"
#include "blocks.hpp"
#include "edges.hpp"
#include "identity.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::llvm_ir {

struct PrefetchTerminator {
  BLOCKFREQ_INLINE void operator()(const llvm::BasicBlock& block) const {
    if (block.empty()) return;
    prefetch(&block.back(), 0);
    // An instruction's operands lie just before it.
    prefetch(&block.back(), -cache_line);
  }
};

/// `G` is `llvm::Function`, or has one as its `function()`.
template <class G>
struct IrTraits {
  using Block = const llvm::BasicBlock*;
  static constexpr int weight_bits = 32;

  static Block entry(const G& graph) { return &get_function(graph)->getEntryBlock(); }
  static auto blocks(const G& graph) {
    return PrefetchedBlocks<llvm::Function, PrefetchTerminator>(*get_function(graph));
  }
  BLOCKFREQ_INLINE static IrSuccessors successors(const G& /*graph*/, Block block) {
    return IrSuccessors(*block);
  }
  static auto predecessors(const G& /*graph*/, Block block) { return get_predecessors(*block); }
  static bool is_exceptional(const G& /*graph*/, Block block, std::size_t successor_index) {
    return is_exceptional_edge(*block, successor_index);
  }
  static bool may_not_return(const G& /*graph*/, Block block) {
    return has_call_that_may_not_return(*block);
  }
  static bool may_return_twice(const G& /*graph*/, Block block) {
    return has_call_that_returns_twice(*block);
  }
  static bool can_split_edge(const G& /*graph*/, Block block, std::size_t successor_index) {
    return is_splittable_edge(*block, successor_index);
  }
  static llvm::StringRef name(Block block) { return block->getName(); }

#if LLVM_VERSION_MAJOR >= 20
  // A function never reuses a number in one epoch, so blocks need no generation.
  static int number(Block block) {
    return block->getParent() == nullptr ? -1 : static_cast<int>(block->getNumber());
  }
  static unsigned number_bound(const G& graph) { return get_function(graph)->getMaxBlockNumber(); }
  static std::uint64_t epoch(Block block) {
    const llvm::Function* const function = block->getParent();
    return make_epoch(function, function == nullptr ? 0 : function->getBlockNumberEpoch());
  }
#else
  static std::uint64_t epoch(Block block) { return make_epoch(block->getParent(), 0); }
#endif

 private:
  static const llvm::Function* get_function(const G& graph) {
    if constexpr (std::is_same_v<G, llvm::Function>) {
      return &graph;
    } else {
      return &graph.function();
    }
  }
};

}  // namespace detail::llvm_ir
BLOCKFREQ_END_NAMESPACE
