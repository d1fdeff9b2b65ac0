// A rule on one edge of a wide switch or join does not read the others.
#pragma once

#include <algorithm>
#include <numeric>
#include <ranges>
#include <span>
#include <vector>

#include "staleness_cases.hpp"

namespace wide_block_cases {

/// Blocks are numbers. It counts the successors, predecessors and weights that are read.
struct CountingHost {
  struct Node {
    std::vector<unsigned> successors;
    std::vector<unsigned> predecessors;
    std::vector<std::uint64_t> weights;
  };

  unsigned add_block() {
    nodes.emplace_back();
    return static_cast<unsigned>(nodes.size() - 1);
  }

  void add_edge(unsigned source, unsigned target, std::uint64_t weight) {
    nodes[source].successors.push_back(target);
    nodes[source].weights.push_back(weight);
    nodes[target].predecessors.push_back(source);
  }

  void unlink(unsigned source, unsigned target) {
    std::vector<unsigned>& sources = nodes[target].predecessors;
    sources.erase(std::ranges::find(sources, source));
  }

  // What `Plan::carry_out` calls.

  void set_successor(unsigned source, std::size_t position, unsigned target) {
    unlink(source, std::exchange(nodes[source].successors[position], target));
    nodes[target].predecessors.push_back(source);
  }
  void set_successors(unsigned source, const auto& targets, const auto& weights) {
    for (const unsigned target : std::exchange(nodes[source].successors, {}))
      unlink(source, target);
    nodes[source].weights.clear();
    for (std::uint32_t i = 0; i < targets.size(); ++i) add_edge(source, targets[i], weights[i]);
  }
  static void set_entry(unsigned /*block*/) { FAIL("the entry must not move"); }
  static void erase(unsigned /*block*/) { FAIL("no block may be erased"); }

  template <class T>
  auto count_reads(const std::vector<T>& elements) const {
    return std::views::transform(std::span(elements), [this](T element) {
      ++read_count;
      return element;
    });
  }

  std::vector<Node> nodes;
  mutable std::size_t read_count = 0;
};

}  // namespace wide_block_cases

template <>
struct blockfreq::GraphTraits<wide_block_cases::CountingHost> {
  using Host = wide_block_cases::CountingHost;
  using Block = unsigned;
  static Block entry(const Host& /*host*/) { return 0; }
  static auto blocks(const Host& host) { return std::views::iota(0U, number_bound(host)); }
  static auto successors(const Host& host, Block b) {
    return host.count_reads(host.nodes[b].successors);
  }
  static auto predecessors(const Host& host, Block b) {
    return host.count_reads(host.nodes[b].predecessors);
  }
  static auto weights(const Host& host, Block b) { return host.count_reads(host.nodes[b].weights); }
  static unsigned number(Block block) { return block; }
  static unsigned number_bound(const Host& host) {
    return static_cast<unsigned>(host.nodes.size());
  }
};

namespace wide_block_cases {
using namespace blockfreq;

/// Block 0 is a switch whose case `i` is block `i + 2` and has the weight `i + 1`. They join in 1.
inline Cfg make_switch(std::size_t width) {
  Cfg cfg(width + 2, {{1, 1}});
  cfg[0].clear();
  cfg[1].clear();
  for (std::size_t i = 0; i < width; ++i) cfg[0].push_back({i + 2, i + 1});
  return cfg;
}

TEST_CASE("one rule for each case of a switch takes linear time in all") {
  constexpr unsigned width = 1000;
  constexpr double total_weight = width * (width + 1.) / 2;
  CountingHost host;
  add_cfg(host, make_switch(width));
  auto profile = propagate(host);
  const auto get_new_frequency = [&](Plan<CountingHost> plan) {
    const unsigned added = host.add_block();
    REQUIRE(plan.carry_out(profile, {added}, host).exact());
    return profile.frequency(added).to_double();
  };

  host.read_count = 0;
  // The heaviest cases come first, so the join loses nearly all of its frequency.
  for (unsigned i = width; --i > 0;) {
    REQUIRE(get_new_frequency(plan_duplicate_tail(host, profile, 1U, {i + 2})) ==
            approximately((i + 1) / total_weight));
    REQUIRE(profile.frequency(1).to_double() == approximately(i * (i + 1.) / 2 / total_weight));
  }
  CHECK(host.read_count < 60 * width);

  host.read_count = 0;
  for (unsigned i = 0; i < width; ++i) {
    REQUIRE(get_new_frequency(plan_split_edge(host, profile, 0U, i)) ==
            approximately((i + 1) / total_weight));
  }
  CHECK(host.read_count < 10 * width);
  CHECK(verify(host, profile).ok());
}

TEST_CASE("the cached total weight of a switch follows its weights") {
  UpdateFixture s(make_switch(40));
  const auto get_edge_flow = [&](std::size_t position) {
    return s.profile.frequency(split_edge(s.graph, s.profile, s[0], position).new_blocks[0])
        .to_double();
  };
  CHECK(get_edge_flow(9) == approximately(10. / 820));
  // This changes no frequency, so the profile is still right.
  for (std::size_t i = 0; i < 40; ++i) s.graph.set_weight(s[0], i, 2 * (i + 1));
  CHECK(get_edge_flow(9) == approximately(10. / 820));

  propagate_again(s.graph, s.profile);
  CHECK(get_edge_flow(9) == approximately(10. / 820));
  std::vector<std::uint64_t> weights(40, 0);
  weights[9] = 20;
  weights[39] = 80;
  CHECK(set_weights(s.graph, s.profile, s[0], weights).needs_propagating);
  propagate_again(s.graph, s.profile);
  CHECK(get_edge_flow(9) == approximately(0.2));
  CHECK(get_edge_flow(8) == 0);
}

TEST_CASE("a wide switch without weights, or with rare zeros, gives each edge its share") {
  UpdateFixture unweighted(without_weights(make_switch(32)));
  CHECK(split_edge(unweighted.graph, unweighted.profile, unweighted[0], 5).exact());
  CHECK(bypass_block(unweighted.graph, unweighted.profile, unweighted[4]).exact());
  CHECK(unweighted.get_frequency(34) == 1. / 32);
  CHECK(std::ranges::count(unweighted.graph.weights(unweighted[0]), 0U) == 32);

  Cfg cfg = without_weights(make_switch(32));
  cfg[0][0].weight = 1;
  Options options;
  options.zero_is_rare = true;
  UpdateFixture rare(cfg, options);
  CHECK(split_edge(rare.graph, rare.profile, rare[0], 5).exact());
  CHECK(rare.get_frequency(34) == approximately(1 / (0x1p32 + 31)));
}

TEST_CASE("an editor without set_successor gets all edges of a wide switch") {
  IrFunction function;
  const std::vector<IrBlock*> blocks = add_cfg(function, make_switch(40));
  auto profile = propagate(function);
  const IrBlock expected = *blocks[0];
  auto plan = plan_split_edge(function, profile, blocks[0], 7);
  IrBlock* const added = apply_to_host(plan, function, profile)[0];
  CHECK(blocks[0]->weights == expected.weights);
  CHECK(std::exchange(blocks[0]->successors[7], blocks[9]) == added);
  CHECK(blocks[0]->successors == expected.successors);
}

TEST_CASE("a plan finds the weights of each of many blocks") {
  UpdateFixture s(make_switch(100));
  Draft<Graph> draft(s.graph, s.profile);
  for (std::size_t i = 2; i < 102; i += 2) draft.add_edge(draft.block(s[i]), draft.block(s[1]), i);
  const auto plan = draft.finish();
  for (std::size_t i = 2; i < 102; i += 2) {
    CHECK((*plan.weights(s[i]))[1] == i);
    CHECK(!plan.weights(s[i + 1]));
  }
}

}  // namespace wide_block_cases
