// Reads and stores the probabilities of a machine block's successors.
#pragma once

#include <llvm/CodeGen/MachineFunction.h>

#include <cstddef>
#include <cstdint>

#include "../cursor_range.hpp"
#include "blocks.hpp"
#include "irreducible_headers.hpp"
#include "probabilities.hpp"
#include "prof_weights.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::llvm_ir {

/// Whether the block, which has probabilities, splits evenly among successors that include an EH
/// pad, although its IR does not say so. That is how LLVM reports probabilities that are all
/// unknown, and it has no other way to ask for them.
inline bool has_default_share_for_eh_pad(const llvm::MachineBasicBlock& block) {
  const auto is_eh_pad = [](const llvm::MachineBasicBlock* target) { return target->isEHPad(); };
  if (llvm::none_of(block.successors(), is_eh_pad)) return false;
  const llvm::BranchProbability first = block.getSuccProbability(block.succ_begin());
  for (auto successor = block.succ_begin(); successor != block.succ_end(); ++successor) {
    if (block.getSuccProbability(successor) != first) return false;
  }
  return block.getBasicBlock() == nullptr || ProfWeights(*block.getBasicBlock()).empty();
}

/// The numerators of a block's probabilities, if it branches and has any. LLVM gives each unknown
/// one an equal share of what the known ones leave.
class MachineWeights : public IndexedRange<MachineWeights> {
 public:
  explicit MachineWeights(const llvm::MachineBasicBlock& block)
      : block_(&block),
        size_(block.succ_size() > 1 && block.hasSuccessorProbabilities() &&
                      !has_default_share_for_eh_pad(block)
                  ? block.succ_size()
                  : 0) {}

  unsigned size() const { return size_; }
  std::uint32_t operator[](unsigned index) const {
    return block_->getSuccProbability(block_->succ_begin() + index).getNumerator();
  }

 private:
  const llvm::MachineBasicBlock* block_;
  unsigned size_;
};

/// A machine block is large, and its lists of edges lie in the cache lines after its links.
struct PrefetchEdgeLists {
  BLOCKFREQ_INLINE void operator()(const llvm::MachineBasicBlock& block) const {
    for (int line = 1; line <= 3; ++line) prefetch(&block, line * cache_line);
  }
};

inline void set_successor_probabilities(llvm::MachineBasicBlock& block,
                                        ArrayView<const std::uint64_t> weights) {
  const llvm::SmallVector<llvm::MachineBasicBlock*> targets(block.successors());
  const auto probabilities =
      round_probabilities(weights, [&](std::size_t index) { return targets[index]->isEHPad(); });
  if (block.hasSuccessorProbabilities()) {
    for (unsigned i = 0; i < targets.size(); ++i) {
      block.setSuccProbability(block.succ_begin() + i, probabilities[i]);
    }
    return;
  }
  // LLVM ignores a probability for a successor that was added without one.
  while (!block.succ_empty()) block.removeSuccessor(block.succ_end() - 1);
  for (unsigned i = 0; i < targets.size(); ++i) block.addSuccessor(targets[i], probabilities[i]);
}

/// Returns whether the block has new probabilities. Zeros give it none if it had none.
inline bool store_probabilities(const llvm::MachineBasicBlock& block,
                                ArrayView<const std::uint64_t> weights) {
  const bool is_trivial = weights.size() < 2 || are_all_weights_zero(weights);
  if (is_trivial && !block.hasSuccessorProbabilities()) return false;
  // The caller may change the function, and so its blocks.
  auto& source = const_cast<llvm::MachineBasicBlock&>(block);
  set_successor_probabilities(source, weights);
  if (!is_trivial && has_default_share_for_eh_pad(source)) {
    // One unit less distinguishes an even split that was asked for from unknown probabilities.
    const std::uint32_t numerator = source.getSuccProbability(source.succ_begin()).getNumerator();
    source.setSuccProbability(source.succ_begin(), llvm::BranchProbability::getRaw(numerator - 1));
  }
  return weights.size() > 1;
}

/// It is a template so that only its callers instantiate `propagate`.
template <class MachineFunction>
void update_machine_header_weights(MachineFunction& function) {
  const auto is_header = [](const llvm::MachineBasicBlock& block) {
    return block.getIrrLoopHeaderWeight().has_value();
  };
  if (!has_header_weights(function.getFunction(), function, is_header)) return;
  recompute_header_weights(function, function, is_header,
                           [](llvm::MachineBasicBlock& block, std::uint64_t weight) {
                             block.setIrrLoopHeaderWeight(weight);
                           });
}

}  // namespace detail::llvm_ir
BLOCKFREQ_END_NAMESPACE
