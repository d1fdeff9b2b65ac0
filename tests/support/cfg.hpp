// Converts between the reference's plain graphs and the library's types.
#pragma once

#include <algorithm>
#include <blockfreq/blockfreq.hpp>
#include <blockfreq/io/text_format.hpp>
#include <cstddef>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "../reference/reference.hpp"

using reference::Cfg;

inline Cfg without_weights(Cfg cfg) {
  for (auto& edges : cfg) {
    for (reference::Edge& edge : edges) edge.weight = 0;
  }
  return cfg;
}

inline blockfreq::Graph to_graph(const Cfg& cfg) {
  blockfreq::Graph graph;
  for (std::size_t block = 0; block < cfg.size(); ++block) graph.add_block();
  for (std::size_t block = 0; block < cfg.size(); ++block) {
    for (const reference::Edge& edge : cfg[block]) {
      graph.add_edge(graph.block(block), graph.block(edge.target), edge.weight);
    }
  }
  return graph;
}

/// Blocks keep their numbers.
inline Cfg to_cfg(const blockfreq::Graph& graph) {
  Cfg cfg(graph.number_bound());
  for (const auto block : graph.blocks()) {
    const auto* weight = graph.weights(block).begin();
    for (const auto target : graph.successors(block)) {
      cfg[block.number()].push_back({target.number(), *weight++});
    }
  }
  return cfg;
}

inline reference::Value to_value(blockfreq::BlockFrequency frequency) {
  const auto wide = blockfreq::detail::NumberAccess::widen(frequency);
  if (wide.is_zero()) return {};
  return {static_cast<long double>(wide.significand), static_cast<long>(wide.exponent) - 63};
}

/// The largest relative error of `frequency_of(number)` over all blocks.
template <class FrequencyOf>
double worst_error(const reference::Solution& expected, FrequencyOf&& frequency_of) {
  double worst = 0;
  for (std::size_t block = 0; block < expected.frequencies.size(); ++block) {
    worst = std::max(worst, reference::relative_error(to_value(frequency_of(block)),
                                                      expected.frequencies[block]));
  }
  return worst;
}

inline double worst_error(const reference::Solution& expected, const blockfreq::Graph& graph,
                          const blockfreq::Profile<blockfreq::Graph>& profile) {
  return worst_error(expected,
                     [&](std::size_t block) { return profile.frequency(graph.block(block)); });
}

inline std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot open " + path);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

inline std::vector<blockfreq::TextFunction> read_functions(const std::string& path) {
  blockfreq::TextFile file = blockfreq::read_text(read_file(path));
  if (file.error) {
    throw std::runtime_error(path + ":" + std::to_string(file.error->line) + ": " +
                             file.error->cause);
  }
  return std::move(file.functions);
}
