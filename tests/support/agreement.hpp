// Checks a propagation against the reference.
#pragma once

#include <doctest/doctest.h>

#include <map>

#include "cfg.hpp"

/// Every block is within 1e-14 of the reference, solved directly, and in the same endless region.
inline void check_agreement(const blockfreq::Graph& graph,
                            const blockfreq::Profile<blockfreq::Graph>& profile,
                            const reference::Solution& expected) {
  INFO(blockfreq::write_text(graph, "failing"));
  REQUIRE(worst_error(expected, graph, profile) < 1e-14);
  REQUIRE(profile.error_bound() == blockfreq::Ratio::zero());
  std::map<int, std::size_t> our_region;
  for (const auto block : graph.blocks()) {
    const int region = expected.endless_region[block.number()];
    REQUIRE(profile.is_endless(block) == (region >= 0));
    if (region < 0) continue;
    const std::size_t ours = *profile.endless_region(block);
    REQUIRE(our_region.emplace(region, ours).first->second == ours);
  }
  REQUIRE(profile.endless_region_count() == our_region.size());
}

inline void check_agreement(const Cfg& cfg, const reference::Settings& settings = {}) {
  const blockfreq::Graph graph = to_graph(cfg);
  check_agreement(graph, blockfreq::propagate(graph), reference::solve(cfg, settings));
}
