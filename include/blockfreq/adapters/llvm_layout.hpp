// Block sizes and layout constraints of LLVM's machine code. See docs/layout.md.
#pragma once

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>

#include <cstddef>
#include <cstdint>

#include "../layout.hpp"
#include "llvm_machine.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// The size of `block` in bytes, as the `get_size` of `compute_block_layout`. An instruction counts
/// as 4 bytes on a target that cannot tell its size before encoding, such as x86.
inline std::uint64_t get_machine_block_size(const llvm::MachineBasicBlock* block) {
  constexpr unsigned unknown_size = ~0U;
  constexpr unsigned assumed_size = 4;
  const llvm::TargetInstrInfo& target = *block->getParent()->getSubtarget().getInstrInfo();
  std::uint64_t bytes = 0;
  for (const llvm::MachineInstr& instruction : *block) {
    if (instruction.isMetaInstruction()) continue;
    const unsigned size = target.getInstSizeInBytes(instruction);
    bytes += size == unknown_size ? assumed_size : size;
  }
  return bytes;
}

/// The constraints under which `updateTerminator` can repair the branches of `function` after its
/// blocks are reordered. A block whose terminators LLVM cannot analyse keeps the block that it
/// falls into, and its other edges are jumps. The landing pads are kept together. `function` is not
/// changed, but LLVM analyses only the branches of a mutable one.
inline LayoutConstraints<const llvm::MachineBasicBlock*> read_layout_constraints(
    llvm::MachineFunction& function, Allocator allocator = {}) {
  LayoutConstraints<const llvm::MachineBasicBlock*> constraints(allocator);
  const llvm::TargetInstrInfo& target = *function.getSubtarget().getInstrInfo();
  llvm::SmallVector<llvm::MachineOperand, 4> condition;
  for (llvm::MachineBasicBlock& block : function) {
    if (block.isEHPad()) constraints.keep_together(&block);
    llvm::MachineBasicBlock* true_target = nullptr;
    llvm::MachineBasicBlock* false_target = nullptr;
    condition.clear();
    // It returns true if it cannot analyse the terminators.
    if (block.succ_empty() || !target.analyzeBranch(block, true_target, false_target, condition))
      continue;
    const llvm::MachineBasicBlock* const next = block.getFallThrough();
    if (next != nullptr) constraints.require_adjacent(&block, next);
    std::size_t successor_index = 0;
    for (const llvm::MachineBasicBlock* successor : block.successors()) {
      if (successor != next) constraints.forbid_fallthrough(&block, successor_index);
      ++successor_index;
    }
  }
  return constraints;
}

BLOCKFREQ_END_NAMESPACE
