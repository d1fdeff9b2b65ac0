// An `llvm::MachineFunction` as a graph, with the probabilities of its successor lists.
#pragma once

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/Config/llvm-config.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>

#include "../../detail/adapters/llvm/batch.hpp"
#include "../../detail/adapters/llvm/identity.hpp"
#include "../../detail/adapters/llvm/machine_edges.hpp"
#include "../../detail/cfg/host.hpp"
#include "../../estimate/hints.hpp"
#include "../../store_weights.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// Makes an `llvm::MachineFunction` a graph whose blocks are `const llvm::MachineBasicBlock*` and
/// whose weights are the probabilities of their successors.
template <>
struct GraphTraits<llvm::MachineFunction> {
  using Block = const llvm::MachineBasicBlock*;
  static constexpr int weight_bits = 32;
  static constexpr int probability_bits = detail::llvm_ir::probability_bits;

  static Block entry(const llvm::MachineFunction& function) { return &function.front(); }
  static auto blocks(const llvm::MachineFunction& function) {
    return detail::llvm_ir::PrefetchedBlocks<llvm::MachineFunction,
                                             detail::llvm_ir::PrefetchEdgeLists>(function);
  }
  static auto successors(const llvm::MachineFunction& /*function*/, Block block) {
    return block->successors();
  }
  /// Leaves out blocks that are not in the function yet, or no longer.
  static auto predecessors(const llvm::MachineFunction& /*function*/, Block block) {
    return llvm::make_filter_range(block->predecessors(),
                                   [](Block source) { return source->getNumber() >= 0; });
  }
  static auto weights(const llvm::MachineFunction& /*function*/, Block block) {
    return detail::llvm_ir::MachineWeights(*block);
  }
  static bool is_exceptional(const llvm::MachineFunction& /*function*/, Block block,
                             std::size_t successor_index) {
    return block->succ_begin()[static_cast<std::ptrdiff_t>(successor_index)]->isEHPad();
  }
  /// A machine instruction does not say whether its callee returns, so every call counts.
  static bool may_not_return(const llvm::MachineFunction& /*function*/, Block block) {
    return llvm::any_of(*block,
                        [](const llvm::MachineInstr& instruction) { return instruction.isCall(); });
  }
  static bool may_return_twice(const llvm::MachineFunction& function, Block block) {
    return function.exposesReturnsTwice() && may_not_return(function, block);
  }
  static bool can_split_edge(const llvm::MachineFunction& /*function*/, Block block,
                             std::size_t successor_index) {
    return block->canSplitCriticalEdge(
        block->succ_begin()[static_cast<std::ptrdiff_t>(successor_index)]);
  }
  template <class MachineFunction>
  static void store_weights(MachineFunction& function, Block block,
                            ArrayView<const std::uint64_t> weights) {
    if (block->getParent() != &function)
      detail::fault::block_outside_graph<detail::Host<llvm::MachineFunction>>(
          {"store_weights", "block"}, block);
    if (detail::llvm_ir::store_probabilities(*block, weights))
      detail::llvm_ir::update_machine_header_weights(function);
  }
  static void hints(const llvm::MachineFunction& /*function*/, Block block, Hints& hints) {
    if (block->isEHPad()) hints.block(Heuristic::throws);
  }

  /// As in MIR. Many machine blocks can come from one IR block, so its name alone would not do.
  static std::string name(Block block) {
    const std::string label = "bb." + std::to_string(block->getNumber());
    const llvm::BasicBlock* const source = block->getBasicBlock();
    return source != nullptr && source->hasName() ? label + "." + source->getName().str() : label;
  }

  static int number(Block block) { return block->getNumber(); }
  static unsigned number_bound(const llvm::MachineFunction& function) {
    return function.getNumBlockIDs();
  }

  /// Code generation frees each function before it makes the next, often at the same address, so
  /// the function's own number counts too.
  static std::uint64_t epoch(Block block) {
    const llvm::MachineFunction* const function = block->getParent();
    std::uint64_t epoch = std::uint64_t{function->getFunctionNumber()} << 32;
#if LLVM_VERSION_MAJOR >= 20
    epoch += function->getBlockNumberEpoch();
#endif
    return detail::llvm_ir::make_epoch(function, epoch);
  }

#if LLVM_VERSION_MAJOR < 20
  /// Nothing counts the renumberings, but a block that took another's number has its own address.
  static std::uintptr_t generation(Block block) {
    return reinterpret_cast<std::uintptr_t>(block) / alignof(llvm::MachineBasicBlock);
  }
#endif
};

/// The same as `store_weights`: sets the probabilities of the block's successors, in LLVM's 31
/// bits. Zeros split evenly, and leave a block without probabilities as it is.
template <class Weights = std::initializer_list<Weight>>
void write_weights(llvm::MachineFunction& function, const llvm::MachineBasicBlock* block,
                   const Weights& weights) {
  if (block == nullptr || block->getParent() != &function)
    detail::fault::block_outside_graph<detail::Host<llvm::MachineFunction>>(
        {"write_weights", "block"}, block);
  const detail::Buffer<std::uint64_t> integers = detail::collect_weights<llvm::MachineFunction>(
      "write_weights", block, weights, block->succ_size());
  GraphTraits<llvm::MachineFunction>::store_weights(function, block, integers.span());
}

namespace detail {

template <>
struct EdgeScan<llvm::MachineFunction> : llvm_ir::BatchedScan<llvm::MachineFunction> {};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
