// The solver against the reference, on exhaustive and random graphs.
#include "support/agreement.hpp"

#include <numeric>
#include <utility>

#include "support/scale_down.hpp"
#include "support/shapes.hpp"

using namespace blockfreq;

namespace solver_agreement_test {

namespace {

/// For graphs whose exact fractions run to thousands of digits.
reference::Settings make_float_settings() {
  reference::Settings settings;
  settings.exact_up_to = 0;
  return settings;
}

/// Calls `visit` with every graph in which each edge is absent, positive or, given 3 `kind_count`,
/// zero.
template <class Visit>
void for_each_graph(std::size_t blocks, std::size_t kind_count, Visit&& visit) {
  std::size_t total = 1;
  for (std::size_t pair = 0; pair < blocks * blocks; ++pair) total *= kind_count;
  for (std::size_t code = 0; code < total; ++code) {
    Cfg cfg(blocks);
    for (std::size_t pair = 0, digits = code; pair < blocks * blocks;
         ++pair, digits /= kind_count) {
      if (digits % kind_count == 0) continue;
      cfg[pair / blocks].push_back({pair % blocks, digits % kind_count == 1 ? pair + 1 : 0});
    }
    visit(cfg);
  }
}

}  // namespace

TEST_CASE("every graph of up to 4 blocks" * doctest::test_suite("slow")) {
  for (std::size_t blocks = 1; blocks <= scale_down(4, 3); ++blocks) {
    for_each_graph(blocks, 2, [](const Cfg& cfg) { check_agreement(cfg); });
  }
}

TEST_CASE("every graph of up to 3 blocks, with every choice of zero weights") {
  for (std::size_t blocks = 1; blocks <= scale_down(3, 2); ++blocks) {
    for_each_graph(blocks, 3, [](const Cfg& cfg) { check_agreement(cfg); });
  }
}

TEST_CASE("random reducible graphs") {
  shapes::Random random(10);
  for (std::size_t i = 0; i < scale_down(400, 80); ++i)
    check_agreement(shapes::make_reducible_cfg(2 + random.below(30), 2, random));
}

TEST_CASE("random irreducible graphs") {
  shapes::Random random(11);
  for (std::size_t i = 0; i < scale_down(800, 160); ++i)
    check_agreement(shapes::make_random_cfg(1 + random.below(24), random));
}

TEST_CASE("deep nests with many multi-level exits, with and without side entries") {
  shapes::Random random(12);
  for (std::size_t i = 0; i < scale_down(60, 12); ++i) {
    Cfg cfg = shapes::make_reducible_cfg(60 + random.below(200), 4, random);
    for (auto& edges : cfg) {
      for (auto& edge : edges) edge.weight = random.draw_bounded_weight();
    }
    for (std::size_t side_entry = 0; side_entry < i % 4; ++side_entry) {
      const std::size_t source = random.below(cfg.size() - 9);
      cfg[source].push_back({source + 1 + random.below(8), 50});
    }
    check_agreement(cfg, make_float_settings());
  }
}

TEST_CASE("sparse profiles, in which endless regions nest and follow one another") {
  shapes::Random random(13);
  for (std::size_t i = 0; i < scale_down(1500, 300); ++i) {
    const std::size_t blocks = 3 + random.below(14);
    Cfg cfg = i % 2 == 0 ? shapes::make_reducible_cfg(blocks, 2, random)
                         : shapes::make_random_cfg(blocks, random);
    for (std::size_t block = 0; block < blocks; ++block) {
      for (auto& edge : cfg[block]) {
        edge.weight = random.below(edge.target > block ? 2 : 8) == 0 ? 0 : 1 + random.below(9);
      }
    }
    check_agreement(cfg);
  }
}

TEST_CASE("options and several entries") {
  shapes::Random random(14);
  for (std::size_t i = 0; i < scale_down(300, 60); ++i) {
    const Cfg cfg = shapes::make_random_cfg(1 + random.below(12), random);
    const Graph graph = to_graph(cfg);
    Options options;
    reference::Settings settings;
    settings.zero_is_rare = options.zero_is_rare = i % 3 == 0;
    settings.endless_visits = options.endless_visits = random.draw_bounded_weight();
    settings.entries.clear();
    std::vector<Entry<Graph::Block>> entries;
    for (std::size_t count = 1 + random.below(3); count > 0; --count) {
      settings.entries.push_back({random.below(cfg.size()), random.draw_unconstrained_weight()});
      entries.push_back(
          {graph.block(settings.entries.back().target), settings.entries.back().weight});
    }
    check_agreement(graph, propagate_from(graph, entries, options),
                    reference::solve(cfg, settings));
  }
}

TEST_CASE("numbering and successor order do not matter") {
  shapes::Random random(15);
  const auto shuffle = [&](auto& items) {
    for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[random.below(i)]);
  };
  for (std::size_t i = 0; i < scale_down(300, 60); ++i) {
    const std::size_t blocks = 2 + random.below(200);
    const Cfg cfg = i % 2 == 0 ? shapes::make_reducible_cfg(blocks, 2, random)
                               : shapes::make_random_cfg(blocks, random);
    std::vector<std::size_t> renumbered(blocks);
    std::iota(renumbered.begin(), renumbered.end(), 0);
    shuffle(renumbered);
    Cfg copy(blocks);
    for (std::size_t block = 0; block < blocks; ++block) {
      auto& edges = copy[renumbered[block]] = cfg[block];
      for (auto& edge : edges) edge.target = renumbered[edge.target];
      shuffle(edges);
    }

    const Graph first = to_graph(cfg);
    const Graph second = to_graph(copy);
    const auto before = propagate(first);
    const auto after = propagate_from(second, {{second.block(renumbered[0]), 1}});
    for (const auto block : first.blocks()) {
      const auto renumbered_block = second.block(renumbered[block.number()]);
      REQUIRE(reference::relative_error(to_value(after.frequency(renumbered_block)),
                                        to_value(before.frequency(block))) < 1e-14);
      REQUIRE(after.is_endless(renumbered_block) == before.is_endless(block));
    }
  }
}

TEST_CASE("a nest whose frequencies exceed the precision of the reference's floats") {
  for (std::size_t depth = 2; depth < 14; ++depth)
    check_agreement(shapes::make_loop_nest(depth, UINT64_MAX - 2, 3), make_float_settings());
}

TEST_CASE("the benchmark shapes") {
  for (const Cfg& cfg :
       {shapes::make_diamonds(300), shapes::make_loops(300), shapes::make_two_entry_loops(300),
        shapes::make_switch_in_loop(300), shapes::make_loop_nest(100),
        shapes::make_nest_with_restarts(100), shapes::make_ladder(300), shapes::make_grid(16, 16),
        shapes::make_complete_cfg(70), shapes::make_clusters(4, 30, 30),
        shapes::make_random_jumps(250)}) {
    check_agreement(cfg, make_float_settings());
  }
}

TEST_CASE("dense regions whose weights differ by many orders of magnitude") {
  shapes::Random random(16);
  for (std::size_t i = 0; i < scale_down(30, 6); ++i) {
    Cfg cfg = shapes::make_complete_cfg(5 + random.below(30));
    for (std::size_t block = 1; block < cfg.size(); ++block) {
      for (auto& edge : cfg[block])
        edge.weight = edge.target + 1 == cfg.size() ? 1 : random.draw_unconstrained_weight();
    }
    check_agreement(cfg, make_float_settings());
  }
}

TEST_CASE("threaded interpreters, whose handlers end in copies of a few switches") {
  shapes::Random random(17);
  for (std::size_t i = 0; i < scale_down(60, 12); ++i) {
    const std::size_t handlers = 8 + random.below(12);
    const Cfg switches = shapes::make_complete_cfg(handlers);
    Cfg cfg = switches;
    for (std::size_t block = 1; block <= handlers; ++block) {
      cfg[block] = switches[1 + random.below(2)];
      // A near copy must not be treated as a copy, and without an exit the whole is endless.
      if (random.below(5) == 0)
        cfg[block][random.below(handlers)].weight = random.draw_unconstrained_weight();
      if (i % 4 == 0) cfg[block].back().weight = 0;
    }
    check_agreement(cfg, make_float_settings());
  }
}

TEST_CASE("a loop with many edges to a few exits") {
  shapes::Random random(18);
  Cfg cfg = shapes::make_loop_nest(3);
  const std::size_t exit = cfg.size() - 1;
  for (int i = 0; i < 500; ++i)
    cfg[3].push_back({exit - random.below(3), random.draw_bounded_weight()});
  check_agreement(cfg);
}

}  // namespace solver_agreement_test
