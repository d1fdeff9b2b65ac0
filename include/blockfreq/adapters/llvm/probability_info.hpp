// An `llvm::Function` as a graph, with the probabilities of a `BranchProbabilityInfo`.
#pragma once

#include <llvm/Analysis/BranchProbabilityInfo.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "../../detail/adapters/cursor_range.hpp"
#include "../../detail/adapters/llvm/irreducible_headers.hpp"
#include "../../detail/adapters/llvm/probabilities.hpp"
#include "../../store_weights.hpp"
#include "function.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// A graph whose weights are LLVM's probabilities: its estimates where there is no `!prof`, and 31
/// bits of `!prof` elsewhere.
class FunctionWithProbabilities {
 public:
  /// Both arguments must outlive the graph. `store_weights` needs a `probabilities` that is not
  /// const.
  FunctionWithProbabilities(const llvm::Function& function,
                            const llvm::BranchProbabilityInfo& probabilities)
      : function_(&function), probabilities_(&probabilities) {}
  FunctionWithProbabilities(const llvm::Function& function,
                            llvm::BranchProbabilityInfo& probabilities)
      : function_(&function),
        probabilities_(&probabilities),
        mutable_probabilities_(&probabilities) {}
  FunctionWithProbabilities(const llvm::Function&, const llvm::BranchProbabilityInfo&&) = delete;

  /// The arguments of the constructor.
  const llvm::Function& function() const { return *function_; }
  const llvm::BranchProbabilityInfo& probabilities() const { return *probabilities_; }

 private:
  friend struct GraphTraits<FunctionWithProbabilities>;

  const llvm::Function* function_;
  const llvm::BranchProbabilityInfo* probabilities_;
  [[maybe_unused]] llvm::BranchProbabilityInfo* mutable_probabilities_ = nullptr;
};

namespace detail::llvm_ir {

/// The numerators of a block's probabilities. A single edge has none, which saves a lookup.
class ProbabilityInfoWeights : public IndexedRange<ProbabilityInfoWeights> {
 public:
  ProbabilityInfoWeights(const llvm::BranchProbabilityInfo& info, const llvm::BasicBlock* block,
                         unsigned successor_count)
      : info_(&info), block_(block), size_(successor_count < 2 ? 0 : successor_count) {}

  unsigned size() const { return size_; }
  std::uint32_t operator[](unsigned index) const {
    return info_->getEdgeProbability(block_, index).getNumerator();
  }

 private:
  const llvm::BranchProbabilityInfo* info_;
  const llvm::BasicBlock* block_;
  unsigned size_;
};

/// `G` is `FunctionWithProbabilities`, so that only callers instantiate `propagate`.
template <class G>
void store_probabilities(llvm::BranchProbabilityInfo& info, const llvm::BasicBlock& block,
                         ArrayView<const std::uint64_t> weights) {
  if (weights.empty()) return;
  info.setEdgeProbability(&block, round_probabilities(weights, [&](std::size_t index) {
    return is_exceptional_edge(block, index);
  }));
  if (weights.size() < 2 || block.getParent() == nullptr) return;
  // A BlockFrequencyInfo that is computed from `info` reads the function's metadata too.
  auto& function = const_cast<llvm::Function&>(*block.getParent());
  update_irr_loop_metadata(G(function, info), function);
}

}  // namespace detail::llvm_ir

/// Makes a `FunctionWithProbabilities` a graph whose blocks are `const llvm::BasicBlock*`.
template <>
struct GraphTraits<FunctionWithProbabilities>
    : detail::llvm_ir::IrTraits<FunctionWithProbabilities> {
  static constexpr int probability_bits = detail::llvm_ir::probability_bits;

  static auto weights(const FunctionWithProbabilities& graph, Block block) {
    return detail::llvm_ir::ProbabilityInfoWeights(graph.probabilities(), block,
                                                   detail::llvm_ir::IrSuccessors(*block).size());
  }
  template <class G>
  static void store_weights(G& graph, Block block, ArrayView<const std::uint64_t> weights) {
    if (block->getParent() != graph.function_)
      detail::fault::block_outside_graph<detail::Host<llvm::Function>>({"store_weights", "block"},
                                                                       block);
    if (graph.mutable_probabilities_ == nullptr)
      fail("store_weights: `graph` was constructed from a const BranchProbabilityInfo");
    detail::llvm_ir::store_probabilities<G>(*graph.mutable_probabilities_, *block, weights);
  }
};

/// Like `store_weights` on a `FunctionWithProbabilities` of `info`: sets the probabilities of the
/// block's edges, in LLVM's 31 bits, and does not change its `!prof`.
template <class Weights = std::initializer_list<Weight>>
void write_weights(llvm::BranchProbabilityInfo& info, const llvm::BasicBlock* block,
                   const Weights& weights) {
  if (block == nullptr)
    detail::fault::block_outside_graph<detail::Host<llvm::Function>>({"write_weights", "block"},
                                                                     block);
  const detail::Buffer<std::uint64_t> integers = detail::collect_weights<llvm::Function>(
      "write_weights", block, weights, detail::llvm_ir::IrSuccessors(*block).size());
  detail::llvm_ir::store_probabilities<FunctionWithProbabilities>(info, *block, integers.span());
}

namespace detail {

template <>
struct EdgeScan<FunctionWithProbabilities> : llvm_ir::BatchedScan<FunctionWithProbabilities> {};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
