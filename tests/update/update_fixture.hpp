// A Graph with its profile, and the assertions and small graphs that the update tests share.
#pragma once

#include <doctest/doctest.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "support/cfg.hpp"
#include "support/misuse.hpp"

inline constexpr std::uint64_t max_weight = UINT64_MAX;

/// Compares equal to the values within a relative 1e-13 of `expected`.
inline doctest::Approx approximately(double expected) {
  return doctest::Approx(expected).epsilon(1e-13).scale(0);
}

/// Blocks are identified by their numbers.
struct UpdateFixture {
  explicit UpdateFixture(const Cfg& cfg, const blockfreq::Options& options = {})
      : graph(to_graph(cfg)), profile(propagate(graph, options)) {}

  blockfreq::Graph::Block operator[](std::size_t number) const { return graph.block(number); }

  /// The successors and weights of a block in the text format, such as "1:3 2:1".
  std::string format_edges(std::size_t number) const {
    std::string text;
    const std::uint64_t* weight = graph.weights(graph.block(number)).begin();
    for (const auto target : graph.successors(graph.block(number))) {
      text += (text.empty() ? "" : " ") + std::to_string(target.number()) + ":" +
              std::to_string(*weight++);
    }
    return text;
  }

  std::vector<unsigned> get_targets(std::size_t number) const {
    std::vector<unsigned> numbers;
    for (const auto target : graph.successors(graph.block(number)))
      numbers.push_back(target.number());
    return numbers;
  }

  double get_frequency(std::size_t number) const {
    return profile.frequency(graph.block(number)).to_double();
  }

  /// `expected` has the frequency of each block, by ascending number. Both the profile and a new
  /// propagation of the stored weights must agree with it.
  void check_frequencies(const std::vector<double>& expected) const {
    REQUIRE(graph.block_count() == expected.size());
    auto next = expected.begin();
    for (const auto block : graph.blocks()) {
      INFO("block ", block.number());
      const double expected_frequency = *next++;
      if (expected_frequency == 0) {
        CHECK(profile.frequency(block).is_zero());
      } else {
        CHECK(get_frequency(block.number()) == approximately(expected_frequency));
      }
    }
    CHECK(std::string(verify(graph, profile, blockfreq::Ratio::from_double(1e-12)).text()) == "");
  }

  blockfreq::Graph graph;
  blockfreq::Profile<blockfreq::Graph> profile;
};

/// Block 0 enters the loop 1, which exits to 2.
inline Cfg make_one_block_loop(std::uint64_t back_weight = 9, std::uint64_t exit_weight = 1) {
  return {{{1, 1}}, {{1, back_weight}, {2, exit_weight}}, {}};
}

/// Block 0 branches to 1 and 2, which join in 3; that branches to the exits 4 and 5.
inline Cfg make_two_branches(std::uint64_t weight_to_1, std::uint64_t weight_to_2,
                             std::uint64_t weight_to_4, std::uint64_t weight_to_5) {
  return {{{1, weight_to_1}, {2, weight_to_2}}, {{3, 1}}, {{3, 1}},
          {{4, weight_to_4}, {5, weight_to_5}}, {},       {}};
}

/// A loop whose header 1 can exit to 3, and whose latch 2 can exit to 4.
inline Cfg make_two_exit_loop(std::uint64_t body_weight, std::uint64_t header_exit_weight,
                              std::uint64_t back_weight, std::uint64_t latch_exit_weight) {
  return {{{1, 1}},
          {{2, body_weight}, {3, header_exit_weight}},
          {{1, back_weight}, {4, latch_exit_weight}},
          {},
          {}};
}
