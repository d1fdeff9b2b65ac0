// Estimates of graphs that are written as lists of successors.
#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <initializer_list>
#include <utility>
#include <vector>

#include "support/cfg.hpp"
#include "support/misuse.hpp"
#include "support/shapes.hpp"

using namespace blockfreq;
using H = Heuristic;
using SuccessorLists = std::vector<std::vector<std::size_t>>;
using AddHints = std::function<void(std::size_t, Hints&)>;

inline void give_no_hints(std::size_t /*block*/, Hints& /*hints*/) {}

inline doctest::Approx match_to_rounding(double value) {
  return doctest::Approx(value).epsilon(1e-13).scale(1e-300);
}

/// Disables the models and every heuristic but the `chosen` ones, which get their percentages.
inline HeuristicTable make_table(std::initializer_list<std::pair<Heuristic, unsigned>> chosen) {
  HeuristicTable table;
  for (std::size_t row = 0; row < HeuristicTable::size; ++row) {
    table.set(static_cast<Heuristic>(row), BranchProbability::even());
  }
  for (const auto& [heuristic, percent] : chosen) {
    table.set(heuristic, *BranchProbability::from_percent(percent));
  }
  return table;
}

inline Cfg make_unweighted_cfg(const SuccessorLists& successors) {
  Cfg cfg(successors.size());
  for (std::size_t block = 0; block < cfg.size(); ++block) {
    for (const std::size_t target : successors[block]) cfg[block].push_back({target, 0});
  }
  return cfg;
}

struct EstimateFixture {
  explicit EstimateFixture(const Cfg& cfg, const HeuristicTable& table = default_heuristics,
                           const AddHints& add_hints = give_no_hints)
      : graph(to_graph(cfg)),
        guessed(estimate_with(
            graph, [&](Graph::Block block, Hints& hints) { add_hints(block.number(), hints); },
            table)),
        profile(propagate(guessed)) {}

  double get_frequency(std::size_t block) const {
    return profile.frequency(graph.block(block)).to_double();
  }
  double get_probability(std::size_t block, std::size_t position) const {
    return profile.edge_probability(guessed, graph.block(block), position).to_double();
  }
  HeuristicSet get_heuristics(std::size_t block, std::size_t position) const {
    return guessed.heuristics(graph.block(block), position);
  }

  Graph graph;
  Estimate<Graph> guessed;
  Profile<Estimate<Graph>> profile;
};
