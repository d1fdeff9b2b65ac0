// Removes a loop's estimated trip count, which LLVM prefers to the weights of its latch.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/CFG.h>

#include "prof_weights.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::llvm_ir {

/// `getLoopEstimatedTripCount` reads `llvm.loop.estimated_trip_count` in preference to the weights
/// of the latch. The loop keeps its other properties.
inline void drop_estimated_trip_count(llvm::Instruction& latch) {
  const llvm::MDNode* const old_id = latch.getMetadata(llvm::LLVMContext::MD_loop);
  if (old_id == nullptr || old_id->getNumOperands() == 0) return;
  // The first operand of a loop's ID is the ID itself.
  llvm::SmallVector<llvm::Metadata*> operands{nullptr};
  for (const llvm::MDOperand& property : old_id->operands().drop_front()) {
    const auto* const node = llvm::dyn_cast_or_null<llvm::MDNode>(property.get());
    if (!has_label(node, "llvm.loop.estimated_trip_count")) operands.push_back(property.get());
  }
  if (operands.size() == old_id->getNumOperands()) return;
  llvm::MDNode* const new_id = llvm::MDNode::getDistinct(latch.getContext(), operands);
  new_id->replaceOperandWith(0, new_id);

  // A loop has properties only if all of its latches have the same ID.
  for (llvm::BasicBlock* const header : llvm::successors(&latch)) {
    if (header == nullptr) continue;
    for (llvm::User* const user : header->users()) {
      auto* const branch = llvm::dyn_cast<llvm::Instruction>(user);
      if (branch != nullptr && branch->getMetadata(llvm::LLVMContext::MD_loop) == old_id) {
        branch->setMetadata(llvm::LLVMContext::MD_loop, new_id);
      }
    }
  }
}

}  // namespace detail::llvm_ir
BLOCKFREQ_END_NAMESPACE
