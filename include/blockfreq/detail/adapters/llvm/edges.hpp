// The edges out of and into an IR block, including one that is under construction.
#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/BasicBlock.h>
#include <llvm/IR/Instructions.h>

#include <cstddef>

#include "../../support/config.hpp"
#include "../cursor_range.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::llvm_ir {

/// A block without a terminator has none. Branches are read inline, where `llvm::successors` would
/// call into the library for each edge.
class IrSuccessors : public IndexedRange<IrSuccessors> {
 public:
  BLOCKFREQ_INLINE explicit IrSuccessors(const llvm::BasicBlock& block)
      : terminator_(block.getTerminator()) {
    if (BLOCKFREQ_UNLIKELY(terminator_ == nullptr)) return;
    if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(terminator_)) {
      size_ = branch->getNumSuccessors();
    } else if (!llvm::isa<llvm::ReturnInst>(terminator_)) {
      size_ = terminator_->getNumSuccessors();
    }
  }

  unsigned size() const { return size_; }
  const llvm::Instruction* terminator() const { return terminator_; }

  BLOCKFREQ_INLINE const llvm::BasicBlock* operator[](unsigned index) const {
    if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(terminator_)) {
      return branch->getSuccessor(index);
    }
    return terminator_->getSuccessor(index);
  }

 private:
  const llvm::Instruction* terminator_;
  unsigned size_ = 0;
};

/// Whether the edge is the one of an `invoke` that is not normally taken: the unwind edge, or the
/// normal edge if the callee does not return.
inline bool is_exceptional_edge(const llvm::BasicBlock& block, std::size_t successor_index) {
  const auto* const invoke = llvm::dyn_cast_or_null<llvm::InvokeInst>(block.getTerminator());
  return invoke != nullptr && successor_index == (invoke->doesNotReturn() ? 0 : 1);
}

/// Whether a call in the block may exit, `longjmp`, or unwind without an edge.
inline bool has_call_that_may_not_return(const llvm::BasicBlock& block) {
  return llvm::any_of(block, [](const llvm::Instruction& instruction) {
    const auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return call != nullptr &&
           (!call->willReturn() || (llvm::isa<llvm::CallInst>(call) && !call->doesNotThrow()));
  });
}

inline bool has_call_that_returns_twice(const llvm::BasicBlock& block) {
  return llvm::any_of(block, [](const llvm::Instruction& instruction) {
    const auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return call != nullptr && call->hasFnAttr(llvm::Attribute::ReturnsTwice);
  });
}

/// No block can be inserted before an EH pad, or on an edge whose target is an address.
inline bool is_splittable_edge(const llvm::BasicBlock& block, std::size_t successor_index) {
  const IrSuccessors successors(block);
  if (llvm::isa<llvm::IndirectBrInst>(successors.terminator())) return false;
  return !successors[static_cast<unsigned>(successor_index)]->isEHPad();
}

/// Unlike `llvm::predecessors`, leaves out branches that end no block of the same function.
inline auto get_predecessors(const llvm::BasicBlock& block) {
  const auto get_source = [function = block.getParent()](const llvm::User* user) {
    const auto* const jump = llvm::dyn_cast<llvm::Instruction>(user);
    const llvm::BasicBlock* const source = jump == nullptr ? nullptr : jump->getParent();
    const bool is_edge =
        source != nullptr && source->getParent() == function && source->getTerminator() == jump;
    return is_edge ? source : nullptr;
  };
  return llvm::make_filter_range(llvm::map_range(block.users(), get_source),
                                 [](const llvm::BasicBlock* source) { return source != nullptr; });
}

}  // namespace detail::llvm_ir
BLOCKFREQ_END_NAMESPACE
