// Reads a function's edges a batch of blocks at a time.
//
// A weight is up to six pointers away from its block, each a likely cache miss, and whether a block
// has one successor or two is a likely misprediction. Block by block these stalls are serial. They
// overlap when a batch is partitioned by successor count and each pointer is followed for all of
// it.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <cstddef>
#include <cstdint>

#include "../../cfg/edge_scan.hpp"
#include "../../cfg/host.hpp"
#include "../../support/config.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::llvm_ir {

inline constexpr std::size_t batch_size = 64;

/// A block with two successors, and their weights once they are read.
template <class Block>
struct ConditionalBranch {
  Block block;
  std::uint64_t weights[2];

  template <class Weights>
  BLOCKFREQ_INLINE void set_weights(const Weights& source) {
    weights[0] = source.empty() ? 0 : source[0];
    weights[1] = source.empty() ? 0 : source[1];
  }
};

/// A base for `EdgeScan<G>`, which can have a faster `read_branch_weights` of its own.
template <class G>
struct BatchedScan {
  using Block = typename Host<G>::Block;
  using Branches = llvm::MutableArrayRef<ConditionalBranch<Block>>;

  static void read_branch_weights(const G& graph, Branches branches) {
    for (ConditionalBranch<Block>& branch : branches)
      branch.set_weights(GraphTraits<G>::weights(graph, branch.block));
  }

  template <class Visit>
  BLOCKFREQ_INLINE static void run(const G& graph, Visit&& visit) {
    const auto blocks = GraphTraits<G>::blocks(graph);
    const auto end = blocks.end();
    for (auto next = blocks.begin(); next != end;) {
      Block jumps[batch_size];
      ConditionalBranch<Block> branches[batch_size];
      std::size_t jump_count = 0;
      std::size_t branch_count = 0;
      for (; next != end && jump_count + branch_count < batch_size; ++next) {
        const Block block = &*next;
        const std::size_t is_branch = Host<G>::successor_count(graph, block) - 1;
        if (is_branch > 1) {
          Host<G>::with_edges(graph, block,
                              [&](std::size_t count, auto edges)
                                  BLOCKFREQ_INLINE_LAMBDA { visit(block, count, edges); });
          continue;
        }
        // Written to both lists and counted in one, which leaves nothing to mispredict.
        jumps[jump_count] = branches[branch_count].block = block;
        branch_count += is_branch;
        jump_count += 1 - is_branch;
      }

      if (branch_count != 0)
        EdgeScan<G>::read_branch_weights(graph, Branches(branches, branch_count));
      for (const Block jump : llvm::ArrayRef(jumps, jump_count)) {
        const std::uint64_t weights[] = {1};
        visit_edges(graph, jump, weights, visit);
      }
      for (ConditionalBranch<Block>& branch : Branches(branches, branch_count)) {
        if ((branch.weights[0] | branch.weights[1]) == 0) apply_even_split(graph, branch);
        visit_edges(graph, branch.block, branch.weights, visit);
      }
    }
  }

 private:
  struct Edge {
    Block target;
    std::uint64_t weight;
  };

  /// Gives a branch without weights those that `Host::with_edges` would.
  BLOCKFREQ_INLINE static void apply_even_split(const G& graph, ConditionalBranch<Block>& branch) {
    const bool is_first_exceptional = Host<G>::is_exceptional(graph, branch.block, 0);
    if (is_first_exceptional != Host<G>::is_exceptional(graph, branch.block, 1)) {
      branch.weights[is_first_exceptional ? 1 : 0] = 1;
    }
  }

  template <std::size_t Size, class Visit>
  BLOCKFREQ_INLINE static void visit_edges(const G& graph, Block block,
                                           const std::uint64_t (&weights)[Size], Visit& visit) {
    const auto successors = GraphTraits<G>::successors(graph, block);
    auto successor = successors.begin();
    const std::uint64_t* weight = weights;
    visit(block, Size, [&]() BLOCKFREQ_INLINE_LAMBDA {
      const Edge edge{*successor, *weight++};
      ++successor;
      return edge;
    });
  }
};

}  // namespace detail::llvm_ir
BLOCKFREQ_END_NAMESPACE
