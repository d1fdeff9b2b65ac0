// The functions that the layout benchmark orders, in our form and in LLVM's.
#pragma once

#include <llvm/Transforms/Utils/CodeLayout.h>

#include <blockfreq/adapters/llvm_layout.hpp>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "support/cfg.hpp"
#include "support/mir_file.hpp"
#include "support/shapes.hpp"

using Order = std::vector<std::uint64_t>;

/// Blocks are numbered in their original order. LLVM's layout takes no constraints, so neither side
/// gets any.
struct LayoutInput {
  LayoutInput(blockfreq::Graph cfg, std::vector<std::uint64_t> block_sizes, double entries = 1)
      : graph(std::move(cfg)),
        profile(propagate(graph)),
        sizes(std::move(block_sizes)),
        entry_count(entries) {
    double total = 0;
    for (const auto block : graph.blocks()) total += profile.frequency(block).to_double();
    count_scale = 0x1p50 / total;
    const auto to_count = [&](blockfreq::BlockFrequency frequency) {
      return static_cast<std::uint64_t>(std::ceil(frequency.to_double() * count_scale));
    };
    for (const auto block : graph.blocks()) {
      block_counts.push_back(to_count(profile.frequency(block)));
      profile.for_each_edge(graph, block, [&](const auto& edge) {
        edge_counts.push_back({block.number(), edge.target.number(), to_count(edge.frequency)});
      });
    }
  }

  auto compute_layout() const {
    return compute_block_layout(graph, profile, [&](auto block) { return sizes[block.number()]; });
  }

  Order get_our_order() const {
    Order order;
    for (const auto block : compute_layout()) order.push_back(block.number());
    return order;
  }

  Order get_llvm_order() const {
    return llvm::codelayout::computeExtTspLayout(sizes, block_counts, edge_counts);
  }

  double get_score(const Order& order) const {
    return llvm::codelayout::calcExtTspScore(order, sizes, edge_counts);
  }

  /// The executions of the edges that do not fall through in `order`.
  double count_taken_branches(const Order& order) const {
    std::vector<std::uint64_t> positions(order.size());
    for (std::size_t i = 0; i < order.size(); ++i) positions[order[i]] = i;
    double count = 0;
    for (const auto& edge : edge_counts) {
      if (positions[edge.dst] != positions[edge.src] + 1) count += static_cast<double>(edge.count);
    }
    return count / count_scale * entry_count;
  }

  /// The same function with the weights that `estimate` guesses from its shape.
  LayoutInput make_estimated() const {
    const blockfreq::Graph unweighted = to_graph(without_weights(to_cfg(graph)));
    const auto estimate = blockfreq::estimate(unweighted);
    const auto guesses = propagate(estimate);
    Cfg cfg = to_cfg(graph);
    for (const auto block : unweighted.blocks()) {
      guesses.for_each_edge(estimate, block, [&](const auto& edge) {
        cfg[block.number()][edge.position].weight = edge.probability.bits();
      });
    }
    return {to_graph(cfg), sizes};
  }

  blockfreq::Graph graph;
  blockfreq::Profile<blockfreq::Graph> profile;
  std::vector<std::uint64_t> sizes;
  double entry_count;
  /// LLVM's counts per unit of frequency.
  double count_scale = 1;
  std::vector<std::uint64_t> block_counts;
  std::vector<llvm::codelayout::EdgeCount> edge_counts;
};

/// With seeded sizes from 2 to 33 bytes.
inline LayoutInput make_input(const Cfg& cfg, double entry_count = 1) {
  shapes::Random random(cfg.size());
  std::vector<std::uint64_t> sizes(cfg.size());
  for (std::uint64_t& size : sizes) size = 2 + random.below(32);
  return {to_graph(cfg), std::move(sizes), entry_count};
}

/// The functions of three blocks or more. Of a `.mir` file it takes only those that ran.
inline std::vector<LayoutInput> read_inputs(const std::string& path) {
  std::vector<LayoutInput> inputs;
  if (!path.ends_with(".mir")) {
    for (const auto& function : read_functions(path)) {
      if (function.graph.block_count() < 3) continue;
      const auto entry_count = function.entry_count.value_or(blockfreq::Count(1));
      inputs.push_back(
          make_input(to_cfg(function.graph), static_cast<double>(entry_count.value())));
    }
    return inputs;
  }
  const MirFile file(path);
  for (const llvm::Function& source : *file.module) {
    llvm::MachineFunction* const function = file.functions->getMachineFunction(source);
    const auto entry_count = source.getEntryCount();
    if (function == nullptr || function->size() < 3 || !entry_count || entry_count->getCount() == 0)
      continue;
    function->RenumberBlocks();
    Cfg cfg;
    std::vector<std::uint64_t> sizes;
    for (const llvm::MachineBasicBlock& block : *function) {
      sizes.push_back(std::max(blockfreq::get_machine_block_size(&block), std::uint64_t{1}));
      auto& edges = cfg.emplace_back();
      for (auto successor = block.succ_begin(); successor != block.succ_end(); ++successor) {
        edges.push_back({static_cast<std::size_t>((*successor)->getNumber()),
                         block.getSuccProbability(successor).getNumerator()});
      }
    }
    inputs.emplace_back(to_graph(cfg), std::move(sizes),
                        static_cast<double>(entry_count->getCount()));
  }
  return inputs;
}
