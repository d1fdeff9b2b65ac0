// Reads the weights in a terminator's `!prof`. LLVM's own readers assert on what the verifier would
// reject, and cut each weight to 32 bits.
#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/Metadata.h>

#include <cstddef>
#include <cstdint>

#include "../../support/config.hpp"
#include "../cursor_range.hpp"
#include "batch.hpp"
#include "blocks.hpp"
#include "edges.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::llvm_ir {

BLOCKFREQ_INLINE inline const llvm::MDNode* get_prof_metadata(
    const llvm::Instruction& instruction) {
  return instruction.getMetadata(llvm::LLVMContext::MD_prof);
}

/// `MDOperand::equalsStr`, which in LLVM 19 does not allow for a null operand.
BLOCKFREQ_INLINE inline bool is_string(const llvm::MDOperand& operand, llvm::StringRef text) {
  return operand.get() != nullptr && operand.equalsStr(text);
}

/// Whether `node`, which may be null, starts with the string `label`.
BLOCKFREQ_INLINE inline bool has_label(const llvm::MDNode* node, llvm::StringRef label) {
  return node != nullptr && node->getNumOperands() != 0 && is_string(node->getOperand(0), label);
}

/// One weight for each successor of a block that branches, or none: unless the node reads
/// `"branch_weights"`, perhaps an origin, then one integer per successor, it says nothing of edges.
class ProfWeights : public IndexedRange<ProfWeights> {
 public:
  BLOCKFREQ_INLINE explicit ProfWeights(const llvm::BasicBlock& block)
      : ProfWeights(IrSuccessors(block)) {}

  BLOCKFREQ_INLINE explicit ProfWeights(const IrSuccessors& successors)
      : ProfWeights(successors.size() < 2 ? nullptr : get_prof_metadata(*successors.terminator()),
                    successors.size()) {}

  /// `node`, which may be null, belongs to a terminator with `count` successors.
  BLOCKFREQ_INLINE ProfWeights(const llvm::MDNode* node, unsigned count) {
    if (!has_label(node, "branch_weights")) return;
    const llvm::ArrayRef<llvm::MDOperand> operands = node->operands();
    if (operands.size() <= count) return;
    const bool has_origin = llvm::isa_and_nonnull<llvm::MDString>(operands[1].get());
    if (operands.size() != count + (has_origin ? 2U : 1U)) return;
    first_ = operands.end() - count;
    for (unsigned i = 0; i < count; ++i) {
      const auto* const weight = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(first_[i]);
      if (weight == nullptr) return;
      if (BLOCKFREQ_UNLIKELY(weight->getValue().getBitWidth() > 64))
        update_shift(weight->getValue());
    }
    size_ = count;
    is_expected_ = has_origin && is_string(operands[1], "expected");
  }

  unsigned size() const { return size_; }

  /// Whether the weights come from `__builtin_expect` or a similar annotation, not from a profile.
  bool is_expected() const { return is_expected_; }

  BLOCKFREQ_INLINE std::uint64_t operator[](unsigned index) const {
    const llvm::APInt& weight =
        llvm::mdconst::extract<llvm::ConstantInt>(first_[index])->getValue();
    if (BLOCKFREQ_UNLIKELY(shift_ != 0)) return shift_weight(weight, shift_);
    return weight.getZExtValue();
  }

 private:
  void update_shift(const llvm::APInt& weight) {
    if (weight.getActiveBits() > 64 + shift_) shift_ = weight.getActiveBits() - 64;
  }

  /// A positive weight stays positive.
  BLOCKFREQ_NOINLINE static std::uint64_t shift_weight(const llvm::APInt& weight, unsigned shift) {
    if (weight.getActiveBits() > shift) return weight.lshr(shift).getZExtValue();
    return weight.isZero() ? 0 : 1;
  }

  const llvm::MDOperand* first_ = nullptr;
  unsigned size_ = 0;
  /// The low bits that every weight drops, so that the heaviest fits in 64.
  unsigned shift_ = 0;
  bool is_expected_ = false;
};

/// Each loop follows one more pointer from all of the blocks towards their weights.
BLOCKFREQ_NOINLINE inline void read_prof_weights(
    llvm::MutableArrayRef<ConditionalBranch<const llvm::BasicBlock*>> branches) {
  const llvm::MDNode* nodes[batch_size];
  for (std::size_t i = 0; i < branches.size(); ++i) {
    nodes[i] = get_prof_metadata(branches[i].block->back());
    if (nodes[i] == nullptr) continue;
    // A node's operands lie just before it.
    prefetch(nodes[i], -1);
    prefetch(nodes[i], -cache_line / 2);
  }
  for (const llvm::MDNode* node : llvm::ArrayRef(nodes, branches.size())) {
    if (node == nullptr) continue;
    for (const llvm::MDOperand& operand : node->operands().take_back(2)) {
      // Its kind comes first, and the pointer to its value last.
      prefetch(operand.get(), 0);
      prefetch(operand.get(), int{sizeof(llvm::ConstantAsMetadata)} - 1);
    }
  }
  for (std::size_t i = 0; i < branches.size(); ++i)
    branches[i].set_weights(ProfWeights(nodes[i], 2));
}

}  // namespace detail::llvm_ir
BLOCKFREQ_END_NAMESPACE
