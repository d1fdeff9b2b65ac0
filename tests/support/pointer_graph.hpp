// A host graph as a compiler would have it: blocks on the heap that point at each other.
#pragma once

#include <blockfreq/traits.hpp>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "../reference/reference.hpp"

struct HostBlock {
  std::vector<const HostBlock*> successors;
  std::vector<std::uint64_t> weights;
  unsigned number = 0;
  std::string name;
};

/// `Numbered` says whether its traits tell the library the blocks' numbers.
template <bool Numbered>
struct HostFunction {
  /// Block `i` gets the number `i * stride`.
  explicit HostFunction(const reference::Cfg& cfg, unsigned stride = 1) {
    for (std::size_t i = 0; i < cfg.size(); ++i) {
      blocks.push_back(std::make_unique<HostBlock>());
      blocks.back()->number = number_bound;
      number_bound += stride;
    }
    for (std::size_t i = 0; i < cfg.size(); ++i) {
      for (const reference::Edge& edge : cfg[i]) {
        blocks[i]->successors.push_back(blocks[edge.target].get());
        blocks[i]->weights.push_back(edge.weight);
      }
    }
  }

  HostBlock* operator[](std::size_t i) const { return blocks[i].get(); }

  std::vector<std::unique_ptr<HostBlock>> blocks;
  unsigned number_bound = 0;
};

using NumberedFunction = HostFunction<true>;
using UnnumberedFunction = HostFunction<false>;

template <class Function>
struct HostTraits {
  using Block = const HostBlock*;
  static Block entry(const Function& function) { return function[0]; }
  static const auto& blocks(const Function& function) { return function.blocks; }
  static const auto& successors(const Function& /*function*/, Block b) { return b->successors; }
  static const auto& weights(const Function& /*function*/, Block block) { return block->weights; }
  static const std::string& name(Block block) { return block->name; }
};

template <>
struct blockfreq::GraphTraits<UnnumberedFunction> : HostTraits<UnnumberedFunction> {};

template <>
struct blockfreq::GraphTraits<NumberedFunction> : HostTraits<NumberedFunction> {
  static unsigned number(Block block) { return block->number; }
  static unsigned number_bound(const NumberedFunction& function) { return function.number_bound; }
};
