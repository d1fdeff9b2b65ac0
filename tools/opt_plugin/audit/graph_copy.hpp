// A copy of a function's weighted graph. It outlives the IR that a pass rewrites, and can be edited
// to ask what a frequency depends on.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

#include <blockfreq/adapters/llvm/entry_count.hpp>
#include <blockfreq/adapters/llvm/function.hpp>
#include <blockfreq/graph.hpp>
#include <blockfreq/propagate.hpp>
#include <cstdint>
#include <optional>
#include <random>
#include <vector>

namespace opt_plugin {

using Node = blockfreq::Graph::Block;
using FlowProfile = blockfreq::Profile<blockfreq::Graph>;

/// The value that a conditional branch or a switch tests; otherwise null.
inline llvm::Value* get_condition(const llvm::Instruction& terminator) {
  if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&terminator)) {
    return branch->isConditional() ? branch->getCondition() : nullptr;
  }
  const auto* switch_instruction = llvm::dyn_cast<llvm::SwitchInst>(&terminator);
  return switch_instruction == nullptr ? nullptr : switch_instruction->getCondition();
}

/// The successor's index, for a branch or a switch on a constant.
inline std::optional<unsigned> get_constant_successor_index(const llvm::Instruction& terminator) {
  const auto* value = llvm::dyn_cast_or_null<llvm::ConstantInt>(get_condition(terminator));
  if (value == nullptr) return std::nullopt;
  if (const auto* switch_instruction = llvm::dyn_cast<llvm::SwitchInst>(&terminator)) {
    return switch_instruction->findCaseValue(value)->getSuccessorIndex();
  }
  return value->isOne() ? 0 : 1;
}

/// Whether a branch or a switch would go straight into undefined behaviour by this edge. LLVM's own
/// analysis overrules the weight of such an edge, so passes leave it stale.
inline bool leads_to_unreachable(const llvm::Instruction& terminator, unsigned successor_index) {
  return get_condition(terminator) != nullptr &&
         llvm::isa<llvm::UnreachableInst>(
             *terminator.getSuccessor(successor_index)->getFirstNonPHIOrDbgOrLifetime());
}

/// The index of the only successor that a block can take, if that is known without a profile.
inline std::optional<unsigned> get_certain_successor_index(const llvm::Instruction& terminator) {
  // Inlining makes invokes without weights, and LLVM takes those never to unwind.
  if (llvm::isa<llvm::InvokeInst>(terminator)) return 0;
  if (const auto forced = get_constant_successor_index(terminator)) return forced;
  std::optional<unsigned> only;
  for (unsigned successor_index = 0; successor_index < terminator.getNumSuccessors();
       ++successor_index) {
    if (leads_to_unreachable(terminator, successor_index)) continue;
    if (only) return std::nullopt;
    only = successor_index;
  }
  return only;
}

/// The nodes are numbered in the order of the blocks. A branch about which nothing is known keeps
/// weights of 0.
inline blockfreq::Graph copy_graph(const llvm::Function& function) {
  blockfreq::Graph flow;
  llvm::DenseMap<const llvm::BasicBlock*, Node> nodes;
  for (const llvm::BasicBlock& block : function) nodes[&block] = flow.add_block();
  for (const llvm::BasicBlock& block : function) {
    const Node node = nodes[&block];
    for (const llvm::BasicBlock* target : llvm::successors(&block)) {
      flow.add_edge(node, nodes[target], 0U);
    }
    const llvm::Instruction& terminator = *block.getTerminator();
    unsigned successor_index = 0;
    bool weighted = false;
    for (const auto weight : blockfreq::GraphTraits<llvm::Function>::weights(function, &block)) {
      if (weight != 0 && !leads_to_unreachable(terminator, successor_index)) {
        flow.set_weight(node, successor_index, weight);
        weighted = true;
      }
      ++successor_index;
    }
    if (weighted) continue;
    if (const auto only = get_certain_successor_index(terminator)) flow.set_weight(node, *only, 1U);
  }
  return flow;
}

inline bool are_graphs_equal(const blockfreq::Graph& a, const blockfreq::Graph& b) {
  const auto same_number = [](Node x, Node y) { return x.number() == y.number(); };
  return a.block_count() == b.block_count() && llvm::all_of(a.blocks(), [&](Node node) {
           const Node counterpart = b.block(node.number());
           return llvm::equal(a.weights(node), b.weights(counterpart)) &&
                  llvm::equal(a.successors(node), b.successors(counterpart), same_number);
         });
}

inline bool lacks_weights(const blockfreq::Graph& flow, Node node) {
  return flow.successors(node).size() > 1 &&
         llvm::all_of(flow.weights(node), [](std::uint64_t weight) { return weight == 0; });
}

/// Gives a branch arbitrary weights, the same in every run. A frequency that stays as it was does
/// not depend on that branch.
inline void randomize_weights(blockfreq::Graph& flow, Node node) {
  std::mt19937_64 random(node.number());
  for (std::size_t successor_index = 0; successor_index < flow.successors(node).size();
       ++successor_index) {
    flow.set_weight(node, successor_index, 1 + random() % 1'000'000);
  }
}

}  // namespace opt_plugin
