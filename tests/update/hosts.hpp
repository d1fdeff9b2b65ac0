// Two hosts that can apply any plan: Graph, and one whose blocks are pointers.
#pragma once

#include <algorithm>
#include <blockfreq/blockfreq.hpp>
#include <cstddef>
#include <cstdint>
#include <list>
#include <unordered_map>
#include <vector>

#include "../reference/reference.hpp"

/// As in LLVM: no numbers, lists of predecessors, and 32-bit weights. Erased blocks are freed.
struct IrBlock {
  std::vector<IrBlock*> successors;
  std::vector<IrBlock*> predecessors;
  std::vector<std::uint32_t> weights;
};

class IrFunction {
 public:
  IrFunction() = default;
  IrFunction(const IrFunction&) = delete;
  IrFunction& operator=(const IrFunction&) = delete;

  IrBlock* add_block() {
    IrBlock* const block = &blocks.emplace_back();
    if (entry == nullptr) entry = block;
    return block;
  }

  static void add_edge(IrBlock* source, IrBlock* target, std::uint64_t weight) {
    source->successors.push_back(target);
    source->weights.push_back(
        static_cast<std::uint32_t>(std::min<std::uint64_t>(weight, UINT32_MAX)));
    target->predecessors.push_back(source);
  }

  static void set_weight(IrBlock* block, std::size_t position, std::uint64_t weight) {
    block->weights[position] = static_cast<std::uint32_t>(weight);
  }

  // What `Plan::carry_out` calls.

  template <class Targets, class Weights>
  static void set_successors(IrBlock* block, const Targets& targets, const Weights& weights) {
    for (IrBlock* old : block->successors) {
      old->predecessors.erase(std::find(old->predecessors.begin(), old->predecessors.end(), block));
    }
    block->successors.clear();
    block->weights.clear();
    auto weight = weights.begin();
    for (IrBlock* target : targets) add_edge(block, target, *weight++);
  }

  void set_entry(IrBlock* block) { entry = block; }

  void erase(const IrBlock* block) {
    blocks.remove_if([&](const IrBlock& each) { return &each == block; });
  }

  mutable std::list<IrBlock> blocks;
  IrBlock* entry = nullptr;
};

template <>
struct blockfreq::GraphTraits<IrFunction> {
  using Block = IrBlock*;
  static Block entry(const IrFunction& function) { return function.entry; }
  static auto& blocks(const IrFunction& function) { return function.blocks; }
  static const auto& successors(const IrFunction& /*function*/, Block b) { return b->successors; }
  static const auto& predecessors(const IrFunction& /*function*/, Block b) {
    return b->predecessors;
  }
  static const auto& weights(const IrFunction& /*function*/, Block block) { return block->weights; }
};

/// Makes the edit of `plan`, commits it, and returns the new blocks.
inline std::vector<blockfreq::Graph::Block> apply_to_host(
    blockfreq::Plan<blockfreq::Graph>& plan, blockfreq::Graph& graph,
    blockfreq::Profile<blockfreq::Graph>& profile) {
  const blockfreq::Applied applied = apply_plan(graph, profile, plan);
  return {applied.new_blocks.begin(), applied.new_blocks.end()};
}

inline std::vector<IrBlock*> apply_to_host(blockfreq::Plan<IrFunction>& plan, IrFunction& function,
                                           blockfreq::Profile<IrFunction>& profile) {
  std::vector<IrBlock*> added(plan.new_block_count());
  for (IrBlock*& block : added) block = function.add_block();
  static_cast<void>(plan.carry_out(profile, added, function));
  return added;
}

template <class G>
std::vector<blockfreq::BlockOf<G>> add_cfg(G& graph, const reference::Cfg& cfg) {
  std::vector<blockfreq::BlockOf<G>> blocks(cfg.size());
  for (auto& block : blocks) block = graph.add_block();
  for (std::size_t i = 0; i < cfg.size(); ++i) {
    for (const reference::Edge& edge : cfg[i])
      graph.add_edge(blocks[i], blocks[edge.target], edge.weight);
  }
  return blocks;
}

/// A copy of a host's graph, with its blocks indexed from 0.
template <class G>
struct IndexedGraph {
  using Block = blockfreq::BlockOf<G>;
  using Host = blockfreq::detail::Host<G>;

  explicit IndexedGraph(const G& graph) {
    Host::for_each_block(graph, [&](Block block) {
      indices[get_key(block)] = blocks.size();
      blocks.push_back(block);
    });
    entry = get_index(Host::entry(graph));
    for (const Block block : blocks) {
      auto& edges = cfg.emplace_back();
      Host::for_each_edge(graph, block, [&](std::size_t, Block target, std::uint64_t weight) {
        edges.push_back({get_index(target), weight});
      });
    }
  }

  static std::uintptr_t get_key(blockfreq::Graph::Block block) { return block.number(); }
  static std::uintptr_t get_key(const IrBlock* block) {
    return reinterpret_cast<std::uintptr_t>(block);
  }
  std::size_t get_index(Block block) const { return indices.at(get_key(block)); }

  std::vector<Block> blocks;
  std::unordered_map<std::uintptr_t, std::size_t> indices;
  reference::Cfg cfg;
  std::size_t entry;
};
