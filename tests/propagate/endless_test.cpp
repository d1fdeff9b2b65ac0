// Which zero-weight exits of endless regions carry flow.
#include <algorithm>
#include <ranges>

#include "support/agreement.hpp"
#include "support/scale_down.hpp"
#include "support/shapes.hpp"

using namespace blockfreq;

namespace endless_test {

/// A host whose edges in `exceptional_edges`, as source and successor index, are exceptional.
struct ThrowingCfg {
  Cfg cfg;
  std::vector<std::pair<std::size_t, std::size_t>> exceptional_edges;
};

}  // namespace endless_test

template <>
struct blockfreq::GraphTraits<endless_test::ThrowingCfg> {
  using Host = endless_test::ThrowingCfg;
  using Block = std::size_t;
  static Block entry(const Host& /*host*/) { return 0; }
  static auto blocks(const Host& host) { return std::views::iota(Block{0}, host.cfg.size()); }
  static auto successors(const Host& host, Block block) {
    return host.cfg[block] | std::views::transform(&reference::Edge::target);
  }
  static auto weights(const Host& host, Block block) {
    return host.cfg[block] | std::views::transform(&reference::Edge::weight);
  }
  static bool is_exceptional(const Host& host, Block block, std::size_t successor_index) {
    return std::ranges::contains(host.exceptional_edges, std::pair(block, successor_index));
  }
};

namespace endless_test {
namespace {

/// Appends a loop whose exit has the weight 0, and whose body is `child_count` such loops in a row,
/// `depth` levels deep. `depths` gets the number of loops around each block.
void append_loop_tree(Cfg& cfg, std::vector<std::size_t>& depths, std::size_t depth,
                      std::size_t child_count) {
  // NOLINTNEXTLINE(misc-no-recursion): `depth` is at most 1000.
  const auto append_loop = [&](this const auto& self, std::size_t level) -> void {
    const std::size_t header = cfg.size();
    cfg.push_back({{header + 1, 1}});
    depths.push_back(level);
    for (std::size_t child = 0; level < depth && child < child_count; ++child) self(level + 1);
    cfg.push_back({{header, 1}, {cfg.size() + 1, 0}});
    depths.push_back(level);
  };
  append_loop(1);
}

/// `get_expected(number)` is the block's frequency.
template <class GetExpected>
void check_exact_frequencies(const Cfg& cfg, std::uint64_t endless_visits,
                             GetExpected&& get_expected) {
  const Graph graph = to_graph(cfg);
  Options options;
  options.endless_visits = endless_visits;
  const auto profile = propagate(graph, options);
  reference::Solution expected;
  for (std::size_t block = 0; block < cfg.size(); ++block)
    expected.frequencies.push_back(get_expected(block));
  CHECK(worst_error(expected, graph, profile) < 1e-14);
  CHECK(profile.error_bound() == Ratio::zero());
}

}  // namespace

TEST_CASE("trees of endless loops with random zero-weight jumps agree with the reference") {
  shapes::Random random(40);
  reference::Settings settings;
  settings.exact_up_to = 0;
  for (std::size_t round = 0; round < scale_down(400, 40); ++round) {
    Cfg cfg{{{1, 1}}};
    std::vector<std::size_t> depths;
    append_loop_tree(cfg, depths, 3 + round % 2, 3 - round % 2);
    cfg.emplace_back();
    // Some graphs get a second exit, or a loop from which no exit can be reached.
    if (round % 3 != 0) cfg.emplace_back(round % 3 - 1, reference::Edge{cfg.size(), 1});
    for (std::size_t count = random.below(12); count > 0; --count) {
      auto& edges = cfg[random.below(depths.size())];
      edges.push_back({random.below(cfg.size()), random.below(6) == 0 ? 1U : 0U});
    }
    check_agreement(cfg, settings);
  }
}

TEST_CASE("random graphs with one taken edge per block agree with the reference") {
  shapes::Random random(41);
  reference::Settings settings;
  settings.exact_up_to = 0;
  for (std::size_t round = 0; round < scale_down(2000, 100); ++round) {
    const std::size_t size = 4 + random.below(30);
    Cfg cfg(size + 1);
    const auto draw_neighbor = [&](std::size_t block, std::size_t distance) {
      return std::min(size, std::max(block + random.below(2 * distance + 1), distance) - distance);
    };
    for (std::size_t block = 0; block < size; ++block) {
      cfg[block].push_back({draw_neighbor(block, 1), 1});
      for (std::size_t count = random.below(4); count > 0; --count) {
        cfg[block].push_back({draw_neighbor(block, 2 + round % 8), 0});
      }
    }
    check_agreement(cfg, settings);
  }
}

TEST_CASE("an untaken jump to the start of a long row of endless loops carries no flow") {
  constexpr std::size_t loop_count = scale_down(50'000, 2000);
  for (const bool is_restart_first : {false, true}) {
    Cfg cfg{{{1, 1}}};
    for (std::size_t loop = 1; loop <= loop_count; ++loop) {
      cfg.push_back({{loop, 3}, {loop + 1, 0}, {0, 0}});
      if (is_restart_first) std::swap(cfg.back()[1], cfg.back()[2]);
    }
    cfg.emplace_back();
    check_exact_frequencies(cfg, 4096, [&](std::size_t block) {
      return reference::Value{block == 0 || block > loop_count ? 1.0L : 4096.0L, 0};
    });
  }
}

TEST_CASE("an untaken jump to the start of a large tree of endless loops carries no flow") {
  // Every path from the start to the exit passes through every loop. With 2 visits per entry, a
  // block inside n loops runs 2^n times.
  for (const auto& [depth, child_count] :
       {std::pair{scale_down(14, 9), 2U}, {scale_down(1000, 200), 1U}}) {
    Cfg cfg{{{1, 1}}};
    std::vector<std::size_t> depths{0};
    append_loop_tree(cfg, depths, depth, child_count);
    for (auto& edges : cfg | std::views::drop(1)) edges.push_back({0, 0});
    cfg.emplace_back();
    depths.push_back(0);
    check_exact_frequencies(cfg, 2, [&](std::size_t block) {
      return reference::Value{1, static_cast<long>(depths[block])};
    });
  }
}

TEST_CASE("an exceptional exit carries flow only if the loop has no other exit") {
  // Block 1 is a call in a loop, 2 its latch, 3 the return and 4 the landing pad.
  ThrowingCfg host{{{{1, 1}}, {{4, 0}, {2, 50}}, {{1, 50}, {3, 0}}, {}, {}}, {{1, 0}}};
  const auto check_exits = [&](double returned, double thrown) {
    const auto profile = propagate(host);
    CHECK(profile.frequency(1) == BlockFrequency(4096));
    CHECK(profile.frequency(3).to_double() == returned);
    CHECK(profile.frequency(4).to_double() == thrown);
    CHECK(profile.edge_frequency(host, 1, 0).to_double() == thrown);
    const auto estimated = estimate(host);
    CHECK(propagate(estimated).frequency(4).to_double() == thrown);
  };
  SUBCASE("with a normal exit") { check_exits(1, 0); }
  SUBCASE("without one") {
    host.cfg[2].pop_back();
    check_exits(0, 1);
  }
  SUBCASE("with two normal exits") {
    host.exceptional_edges.clear();
    check_exits(0.5, 0.5);
  }
}

}  // namespace endless_test
