// The guarantees of docs/estimating.md, on random graphs with random hints and the default table.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "estimate_fixture.hpp"

namespace estimate_properties {

constexpr int round_count = 150;

using BlockSet = std::set<std::size_t>;

/// The natural loops of a graph from `make_reducible_cfg`, whose back edges do not lead to higher
/// numbers, by header.
inline std::map<std::size_t, BlockSet> find_natural_loops(const Cfg& cfg) {
  std::map<std::size_t, BlockSet> loops;
  for (std::size_t latch = 0; latch < cfg.size(); ++latch) {
    for (const auto& edge : cfg[latch]) {
      if (edge.target <= latch) loops[edge.target].insert({edge.target, latch});
    }
  }
  for (auto& [header, body] : loops) {
    for (std::size_t old_size = 0; old_size != body.size();) {
      old_size = body.size();
      for (std::size_t block = header + 1; block < cfg.size(); ++block) {
        for (const auto& edge : cfg[block]) {
          if (edge.target != header && body.contains(edge.target)) body.insert(block);
        }
      }
    }
  }
  return loops;
}

inline double get_edge_frequency(const EstimateFixture& result, std::size_t block,
                                 std::size_t position) {
  return result.profile.edge_frequency(result.guessed, result.graph.block(block), position)
      .to_double();
}

inline double get_trip_count(const EstimateFixture& result, std::size_t header,
                             const BlockSet& body) {
  double entries = header == 0 ? 1 : 0;
  for (std::size_t block = 0; block < header; ++block) {
    for (std::size_t position = 0;
         const auto target : result.graph.successors(result.graph.block(block))) {
      if (body.contains(target.number())) entries += get_edge_frequency(result, block, position);
      ++position;
    }
  }
  return result.get_frequency(header) / entries;
}

/// Hints that mark no edge as rare or unlikely. They depend only on `seed` and the block.
inline void give_ordinary_hints(std::uint64_t seed, std::size_t block, Hints& hints) {
  if (seed % 2 == 0) return;
  shapes::Random random(seed * 1000 + block);
  const auto draw = [&]<class T>(T last) {
    return static_cast<T>(random.below(static_cast<std::size_t>(last) + 1));
  };
  hints.set_instruction_counts({draw(40U), draw(2U), draw(3U), draw(3U)});
  hints.set_comparison({.predicate = draw(Comparison::Predicate::greater_or_equal),
                        .type = draw(Comparison::Type::floating_point),
                        .is_signed = draw(true),
                        .left = draw(Comparison::Operand::arithmetic),
                        .right = draw(Comparison::Operand::arithmetic),
                        .constant = draw(4) - 2});
  if (draw(9) == 0) hints.block(H::message);
}

/// A graph to which exits with `marks` have been added, each to a new block that ends the function.
struct GraphWithRareExits {
  GraphWithRareExits(const Cfg& original, std::initializer_list<H> choices, shapes::Random& random)
      : cfg(original) {
    for (std::size_t block = 0; block < original.size(); ++block) {
      if (original[block].size() != 1 || random.below(3) == 0) continue;
      marks[cfg.size()] = choices.begin()[random.below(choices.size())];
      cfg[block].push_back({cfg.size(), 0});
      cfg.emplace_back();
    }
  }

  /// `cold` stands for an edge that is marked unlikely.
  void give_hints(std::size_t block, Hints& hints) const {
    if (marks.contains(block) && marks.at(block) != H::cold) hints.block(marks.at(block));
    if (cfg[block].empty()) return;
    const auto mark = marks.find(cfg[block].back().target);
    if (mark != marks.end() && mark->second == H::cold) hints.edge(1, H::cold);
  }

  Cfg cfg;
  std::map<std::size_t, H> marks;
};

TEST_CASE("a loop without a known bound runs at least 3 times per entry") {
  shapes::Random random(11);
  std::size_t loop_count = 0;
  for (int round = 0; round < round_count; ++round) {
    const Cfg cfg = without_weights(shapes::make_reducible_cfg(3 + random.below(30), 2, random));
    const GraphWithRareExits extended(cfg, {H::throws, H::unreachable, H::cold}, random);
    const EstimateFixture result(
        extended.cfg, default_heuristics, [&](std::size_t block, Hints& hints) {
          give_ordinary_hints(static_cast<std::uint64_t>(round), block, hints);
          extended.give_hints(block, hints);
        });
    for (const auto& [header, body] : find_natural_loops(cfg)) {
      REQUIRE(get_trip_count(result, header, body) >= 3);
      ++loop_count;
    }
  }
  CHECK(loop_count > round_count);
}

TEST_CASE("rare edges are taken at most 0.001 times per entry in all") {
  shapes::Random random(12);
  for (int round = 0; round < 2 * round_count; ++round) {
    const std::size_t size = 3 + random.below(30);
    Cfg cfg = without_weights(shapes::make_reducible_cfg(size, 2, random));
    // Half of the graphs get a jump that may make them irreducible.
    if (round % 2 == 0) cfg[random.below(size - 1)].push_back({random.below(size), 0});
    // Handlers that abort, or that go on at any block of the function.
    BlockSet handlers;
    for (std::size_t block = 0; block + 1 < size; ++block) {
      if (random.below(2) == 0) continue;
      handlers.insert(cfg.size());
      cfg[block].push_back({cfg.size(), 0});
      cfg.emplace_back();
      if (round % 3 == 0 && random.below(2) == 0) cfg.back().push_back({random.below(size), 0});
    }
    const EstimateFixture result(cfg, default_heuristics, [&](std::size_t block, Hints& hints) {
      if (handlers.contains(block)) {
        hints.block(cfg[block].empty() && block % 2 == 0 ? H::unreachable : H::throws);
      } else if (random.below(4) == 0) {
        hints.trip_count(2 + random.below(1000000));
      }
    });
    double total = 0;
    for (const std::size_t handler : handlers) total += result.get_frequency(handler);
    CAPTURE(round);
    REQUIRE(total <= 0.001);
  }
}

TEST_CASE("the budget of rare edges holds in a nest too deep for a positive weight") {
  // Blocks 1 to 8 are headers, 9 calls and 10 to 17 are latches.
  SuccessorLists successors(20);
  for (std::size_t block = 0; block < 9; ++block) successors[block] = {block + 1};
  successors[9] = {10, 19};
  for (std::size_t block = 10; block < 18; ++block) successors[block] = {18 - block, block + 1};
  const EstimateFixture result(make_unweighted_cfg(successors), default_heuristics,
                               [](std::size_t block, Hints& hints) {
                                 if (block >= 10 && block < 18) hints.trip_count(1000);
                                 if (block == 19) hints.block(H::throws);
                               });
  CHECK(result.get_frequency(9) == doctest::Approx(1e24));
  CHECK(result.get_frequency(19) <= 0.001);
}

TEST_CASE("exits that throw, abort or are unlikely hardly change trip counts") {
  shapes::Random random(13);
  std::size_t known_count = 0;
  for (int round = 0; round < round_count; ++round) {
    const Cfg cfg = without_weights(shapes::make_reducible_cfg(3 + random.below(30), 1, random));
    const GraphWithRareExits extended(cfg, {H::throws, H::unreachable, H::cold}, random);
    const auto loops = find_natural_loops(cfg);
    // A loop whose only exit is in its own blocks can have a known trip count.
    std::map<std::size_t, std::uint64_t> counts_by_test;
    std::map<std::size_t, std::uint64_t> counts_by_header;
    for (const auto& [header, body] : loops) {
      std::vector<std::size_t> tests;
      for (const std::size_t block : body) {
        for (const auto& edge : cfg[block]) {
          if (!body.contains(edge.target)) tests.push_back(block);
        }
      }
      const auto is_inner_loop_of_test = [&](const auto& other) {
        return other.first > header && other.second.contains(tests[0]);
      };
      if (tests.size() != 1 || std::ranges::any_of(loops, is_inner_loop_of_test) ||
          random.below(2) == 0)
        continue;
      counts_by_header[header] = counts_by_test[tests[0]] = 2 + random.below(5000);
    }
    const auto give_common_hints = [&](std::size_t block, Hints& hints) {
      if (block < cfg.size()) give_ordinary_hints(static_cast<std::uint64_t>(round), block, hints);
      if (counts_by_test.contains(block)) hints.trip_count(counts_by_test[block]);
    };
    const EstimateFixture before(cfg, default_heuristics, give_common_hints);
    const EstimateFixture after(extended.cfg, default_heuristics,
                                [&](std::size_t block, Hints& hints) {
                                  give_common_hints(block, hints);
                                  extended.give_hints(block, hints);
                                });
    for (const auto& [header, body] : loops) {
      CAPTURE(round);
      const double trips = get_trip_count(after, header, body);
      if (counts_by_header.contains(header)) {
        REQUIRE(trips ==
                doctest::Approx(static_cast<double>(counts_by_header[header])).epsilon(0.001));
        ++known_count;
      } else {
        const double ratio = trips / get_trip_count(before, header, body);
        REQUIRE(std::max(ratio, 1 / ratio) <= 2);
      }
    }
  }
  CHECK(known_count > round_count / 4);
}

TEST_CASE("guessed rare edges change no measured count and make nothing hot") {
  shapes::Random random(14);
  for (int round = 0; round < round_count; ++round) {
    Cfg cfg = shapes::make_reducible_cfg(3 + random.below(15), 2, random);
    bool has_branch = false;
    for (auto& edges : cfg) {
      has_branch |= edges.size() > 1;
      for (auto& edge : edges) edge.weight = edges.size() > 1 ? 1 + random.below(9) : 0;
    }
    if (!has_branch) continue;
    const GraphWithRareExits extended(cfg, {H::throws, H::unreachable}, random);
    const EstimateFixture result(
        extended.cfg, default_heuristics,
        [&](std::size_t block, Hints& hints) { extended.give_hints(block, hints); });
    REQUIRE(worst_error(reference::solve(cfg), [&](std::size_t block) {
              return result.profile.frequency(result.graph.block(block));
            }) < 1e-9);
    // With a billion entries, a handler's count is still 0.
    for (const auto& [handler, mark] : extended.marks)
      REQUIRE(result.get_frequency(handler) * 1e9 < 0.5);
  }
}

}  // namespace estimate_properties
