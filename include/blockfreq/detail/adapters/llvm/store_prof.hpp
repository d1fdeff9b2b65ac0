// Stores weights as the `!prof` metadata of a terminator.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/MDBuilder.h>

#include <cstdint>
#include <optional>

#include "../../../array_view.hpp"
#include "../../../numbers.hpp"
#include "../weight_conversion.hpp"
#include "irreducible_headers.hpp"
#include "loop_metadata.hpp"
#include "prof_weights.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::llvm_ir {

/// Replaces the `!prof` of the block's terminator by `weights`, fitted to 32 bits; an empty view
/// removes the weights. Returns an empty optional for a `catchswitch`, which may have none.
inline std::optional<WeightFit> set_prof_weights(llvm::BasicBlock& block,
                                                 ArrayView<const std::uint64_t> weights,
                                                 bool keeps_expected_origin) {
  llvm::Instruction* const terminator = block.getTerminator();
  if (terminator == nullptr) return WeightFit();
  if (llvm::isa<llvm::CatchSwitchInst>(terminator)) return std::nullopt;

  const llvm::MDNode* const old_node = get_prof_metadata(*terminator);
  const bool has_weights_label = has_label(old_node, "branch_weights");
  const bool had_weights = !ProfWeights(block).empty();
  if (weights.size() < 2 || (!had_weights && are_all_weights_zero(weights))) {
    // An invoke's single weight is the count of its calls.
    const bool is_call_count = !had_weights && llvm::isa<llvm::InvokeInst>(terminator);
    if (has_weights_label && !is_call_count) {
      terminator->setMetadata(llvm::LLVMContext::MD_prof, nullptr);
    }
    return WeightFit();
  }

  llvm::SmallVector<std::uint32_t> fitted(weights.size());
  const WeightFit fit = fit_weights(weights, fitted);
  const bool is_expected = keeps_expected_origin && has_weights_label &&
                           old_node->getNumOperands() > 1 &&
                           is_string(old_node->getOperand(1), "expected");
  terminator->setMetadata(
      llvm::LLVMContext::MD_prof,
      llvm::MDBuilder(block.getContext()).createBranchWeights(fitted, is_expected));
  drop_estimated_trip_count(*terminator);
  return fit;
}

/// Like `set_prof_weights`, and updates the rest of `function`. It is a template so that only its
/// callers instantiate `propagate`.
template <class Function>
std::optional<WeightFit> store_prof_weights(Function& function, const llvm::BasicBlock& block,
                                            ArrayView<const std::uint64_t> weights) {
  const bool had_weights = !ProfWeights(block).empty();
  // The caller may change the function, and so its blocks.
  const std::optional<WeightFit> fit = set_prof_weights(const_cast<llvm::BasicBlock&>(block),
                                                        weights, /*keeps_expected_origin=*/true);
  if (had_weights || !ProfWeights(block).empty()) {
    update_irr_loop_metadata(function, function);
  }
  return fit;
}

}  // namespace detail::llvm_ir
BLOCKFREQ_END_NAMESPACE
