// A host graph with every trait that counts.hpp reads, and an interpreter that gives true counts.
#pragma once

#include <doctest/doctest.h>

#include <blockfreq/counts.hpp>
#include <boost/multiprecision/cpp_int.hpp>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <set>
#include <utility>
#include <vector>

#include "support/shapes.hpp"

namespace counts_test {

using reference::Cfg;

struct MarkedCfg {
  Cfg cfg;
  std::set<std::size_t> may_not_return{};
  std::set<std::size_t> may_return_twice{};
  std::set<std::pair<std::size_t, std::size_t>> unsplittable_edges{};
};

}  // namespace counts_test

template <>
struct blockfreq::GraphTraits<counts_test::MarkedCfg> {
  using G = counts_test::MarkedCfg;
  using Block = std::size_t;

  static Block entry(const G& /*graph*/) { return 0; }
  static auto blocks(const G& graph) { return std::views::iota(0UZ, graph.cfg.size()); }
  static auto successors(const G& graph, Block block) {
    return graph.cfg[block] | std::views::transform(&reference::Edge::target);
  }
  static auto weights(const G& graph, Block block) {
    return graph.cfg[block] | std::views::transform(&reference::Edge::weight);
  }
  static void store_weights(G& graph, Block block, ArrayView<const std::uint64_t> weights) {
    for (std::uint32_t i = 0; i < weights.size(); ++i) graph.cfg[block][i].weight = weights[i];
  }
  static bool may_not_return(const G& graph, Block block) {
    return graph.may_not_return.contains(block);
  }
  static bool may_return_twice(const G& graph, Block block) {
    return graph.may_return_twice.contains(block);
  }
  static bool can_split_edge(const G& graph, Block block, std::size_t successor_index) {
    return !graph.unsplittable_edges.contains({block, successor_index});
  }
};

namespace counts_test {

using namespace blockfreq;
using Counts = FlowCounts<MarkedCfg>;
using Values = std::vector<std::uint64_t>;

/// A graph without weights, from each block's successors.
inline MarkedCfg make_unweighted(const std::vector<std::vector<std::size_t>>& successors) {
  MarkedCfg graph{Cfg(successors.size())};
  for (std::size_t block = 0; block < successors.size(); ++block) {
    for (const std::size_t target : successors[block]) graph.cfg[block].push_back({target, 0});
  }
  return graph;
}

/// Any shape: self-loops, parallel edges, edges into the entry, endless and unreachable regions.
inline MarkedCfg make_random_graph(std::size_t block_count, shapes::Random& random,
                                   bool has_marks) {
  MarkedCfg graph{Cfg(block_count)};
  const bool has_weights = random.below(2) == 0;
  for (std::size_t block = 0; block < block_count; ++block) {
    const std::size_t degree = random.below(block == 0 ? 1 : 8) == 1 ? 0 : 1 + random.below(5) / 2;
    for (std::size_t i = 0; i < degree && block + 1 < block_count; ++i) {
      const std::size_t target = random.below(3) == 0
                                     ? random.below(block_count)
                                     : std::min(block + 1 + random.below(3), block_count - 1);
      graph.cfg[block].push_back({target, has_weights ? random.draw_unconstrained_weight() : 0});
    }
    if (has_marks && random.below(4) == 0) graph.may_not_return.insert(block);
    if (has_marks && random.below(12) == 0) graph.may_return_twice.insert(block);
  }
  return graph;
}

inline std::set<std::size_t> find_reachable(const Cfg& cfg, std::size_t start, auto is_usable) {
  std::set<std::size_t> reached{start};
  for (std::vector<std::size_t> stack{start}; !stack.empty();) {
    const std::size_t block = stack.back();
    stack.pop_back();
    for (std::size_t i = 0; i < cfg[block].size(); ++i) {
      if (is_usable(block, i) && reached.insert(cfg[block][i].target).second)
        stack.push_back(cfg[block][i].target);
    }
  }
  return reached;
}

inline std::set<std::size_t> find_reachable(const Cfg& cfg, std::size_t start) {
  return find_reachable(cfg, start, [](std::size_t, std::size_t) { return true; });
}

/// For each block, whether a run can end in it: at a return, in a marked call, or by a signal in a
/// cycle that has no other way out.
inline std::vector<bool> find_stopping_blocks(const MarkedCfg& graph) {
  const auto has_exit = [&](std::size_t block) {
    return graph.cfg[block].empty() || graph.may_not_return.contains(block);
  };
  std::vector<std::set<std::size_t>> reachable;
  reachable.reserve(graph.cfg.size());
  for (std::size_t block = 0; block < graph.cfg.size(); ++block)
    reachable.push_back(find_reachable(graph.cfg, block));
  std::vector<bool> can_stop;
  can_stop.reserve(graph.cfg.size());
  for (std::size_t block = 0; block < graph.cfg.size(); ++block) {
    can_stop.push_back(has_exit(block) ||
                       std::ranges::all_of(reachable[block], [&](std::size_t other) {
                         return !has_exit(other) && reachable[other].contains(block);
                       }));
  }
  return can_stop;
}

/// The true counts of some calls.
struct Trace {
  std::uint64_t entry_count = 0;
  Values blocks;
  std::vector<Values> edges;

  bool operator==(const Trace&) const = default;
};

/// Calls the function, takes random branches, and stops or resumes wherever the marks allow it.
inline Trace run_function(const MarkedCfg& graph, std::uint64_t call_count,
                          shapes::Random& random) {
  const std::vector<bool> can_stop = find_stopping_blocks(graph);
  Trace trace{call_count, Values(graph.cfg.size()), {}};
  for (const auto& edges : graph.cfg) trace.edges.emplace_back(edges.size());
  for (std::uint64_t call = 0; call < call_count; ++call) {
    std::vector<std::size_t> jump_targets;
    for (std::size_t block = 0;;) {
      ++trace.blocks[block];
      if (graph.cfg[block].empty()) break;
      if (graph.may_return_twice.contains(block)) jump_targets.push_back(block);
      if (can_stop[block] && random.below(6) == 0) {
        if (jump_targets.empty() || random.below(3) == 0) break;
        block = jump_targets[random.below(jump_targets.size())];
      }
      const std::size_t successor_index = random.below(graph.cfg[block].size());
      ++trace.edges[block][successor_index];
      block = graph.cfg[block][successor_index].target;
    }
  }
  return trace;
}

inline Trace to_trace(const MarkedCfg& graph, const Counts& counts) {
  Trace trace{counts.get_entry_count().value(), {}, {}};
  for (std::size_t block = 0; block < graph.cfg.size(); ++block) {
    trace.blocks.push_back(counts.get_block_count(block).value());
    Values& edges = trace.edges.emplace_back();
    for (std::size_t i = 0; i < graph.cfg[block].size(); ++i)
      edges.push_back(counts.get_edge_count(block, i).value());
  }
  return trace;
}

/// Checks conservation in arbitrary precision, and that the entry reaches every block with a count.
inline void check_flow(const MarkedCfg& graph, const Counts& counts) {
  using boost::multiprecision::uint128_t;
  const Trace trace = to_trace(graph, counts);
  std::vector<uint128_t> inflows(graph.cfg.size());
  inflows[0] = trace.entry_count;
  for (std::size_t block = 0; block < graph.cfg.size(); ++block) {
    uint128_t outflow = counts.get_early_exit_count(block).value();
    for (std::size_t i = 0; i < graph.cfg[block].size(); ++i) {
      inflows[graph.cfg[block][i].target] += trace.edges[block][i];
      outflow += trace.edges[block][i];
    }
    if (!graph.cfg[block].empty())
      REQUIRE(outflow == uint128_t{trace.blocks[block]} + counts.get_reentry_count(block).value());
  }
  const auto reached = find_reachable(
      graph.cfg, 0, [&](std::size_t block, std::size_t i) { return trace.edges[block][i] != 0; });
  for (std::size_t block = 0; block < graph.cfg.size(); ++block) {
    REQUIRE(inflows[block] == trace.blocks[block]);
    REQUIRE((trace.blocks[block] == 0 || (trace.entry_count != 0 && reached.contains(block))));
  }
}

/// Checks that `to_profile` gives back every block count.
inline void check_profile(const MarkedCfg& graph, const Counts& counts) {
  const auto profile = counts.to_profile();
  for (std::size_t block = 0; block < graph.cfg.size(); ++block)
    REQUIRE(profile.count(block, counts.get_entry_count()).value() ==
            counts.get_block_count(block).value());
}

}  // namespace counts_test
