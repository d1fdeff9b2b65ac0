// Keeps the weights of irreducible-loop headers consistent with the branch weights.
//
// LLVM's block frequency analyses divide the flow of an irreducible loop among its headers by these
// weights, whatever the branch weights are. New weights on any block in or before the loop can
// change that division. Without header weights LLVM only approximates it, so they are recomputed.
#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include <cstddef>
#include <cstdint>

#include "../../../propagate.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::llvm_ir {

/// Whether a block of `blocks`, which are those of `function` or of its machine code, `is_header`.
/// Only the pass that applies a profile attaches header weights, and it also adds the module's
/// summary. Without a summary the search is bounded, so that storing takes constant time.
template <class Blocks, class IsHeader>
bool has_header_weights(const llvm::Function& function, const Blocks& blocks, IsHeader is_header) {
  constexpr std::size_t limit_without_summary = 256;
  const llvm::Module* const module = function.getParent();
  const bool has_summary = module != nullptr && (module->getProfileSummary(false) != nullptr ||
                                                 module->getProfileSummary(true) != nullptr);
  std::size_t remaining_count = has_summary ? SIZE_MAX : limit_without_summary;
  for (const auto& block : blocks) {
    if (remaining_count-- == 0) break;
    if (is_header(block)) return true;
  }
  return false;
}

/// False while a pass has left an edge to a block that is not in the function.
template <class G>
bool are_all_targets_in_graph(const G& graph) {
  const std::uint64_t epoch = Host<G>::epoch(Host<G>::entry(graph));
  for (const auto& block : GraphTraits<G>::blocks(graph)) {
    for (const BlockOf<G> target : GraphTraits<G>::successors(graph, &block)) {
      if (target == nullptr || Host<G>::epoch(target) != epoch) return false;
      if constexpr (Host<G>::numbered) {
        if (GraphTraits<G>::number(target) < 0) return false;
      }
    }
  }
  return true;
}

/// Calls `set_weight(block, weight)` for each of the `blocks` of `graph` that `is_header`.
template <class G, class Blocks, class IsHeader, class SetWeight>
void recompute_header_weights(const G& graph, Blocks& blocks, IsHeader is_header,
                              SetWeight set_weight) {
  if (!are_all_targets_in_graph(graph)) return;
  const Profile<G> profile = propagate(graph);
  const IntegerScale scale = profile.integer_scale();
  for (auto& block : blocks) {
    if (is_header(block)) set_weight(block, scale(profile.frequency(&block)));
  }
}

inline bool has_irr_loop_metadata(const llvm::BasicBlock& block) {
  const llvm::Instruction* const terminator = block.getTerminator();
  return terminator != nullptr && terminator->hasMetadata(llvm::LLVMContext::MD_irr_loop);
}

inline void set_irr_loop_metadata(llvm::BasicBlock& block, std::uint64_t weight) {
  block.getTerminator()->setMetadata(
      llvm::LLVMContext::MD_irr_loop,
      llvm::MDBuilder(block.getContext()).createIrrLoopHeaderWeight(weight));
}

/// Updates the `!irr_loop` metadata of `function` from the weights of `graph`, a graph over its
/// blocks.
template <class G>
void update_irr_loop_metadata(const G& graph, llvm::Function& function) {
  if (!has_header_weights(function, function, has_irr_loop_metadata)) return;
  recompute_header_weights(graph, function, has_irr_loop_metadata, set_irr_loop_metadata);
}

}  // namespace detail::llvm_ir
BLOCKFREQ_END_NAMESPACE
