// Graphs too large for the reference, against closed forms, on a small stack.
#include <doctest/doctest.h>
#include <pthread.h>

#include <cmath>
#include <optional>

#include "support/cfg.hpp"
#include "support/scale_down.hpp"
#include "support/shapes.hpp"

using namespace blockfreq;

namespace large_graph_test {

namespace {

constexpr std::size_t block_count = scale_down(1'000'000, 20'000);

Profile<Graph> propagate_on_small_stack(const Graph& graph) {
  struct Job {
    const Graph& graph;
    std::optional<Profile<Graph>> profile;
  } job{graph, std::nullopt};
  pthread_attr_t attributes;
  pthread_t thread;
  REQUIRE(pthread_attr_init(&attributes) == 0);
  REQUIRE(pthread_attr_setstacksize(&attributes, std::size_t{256} * 1024) == 0);
  const auto run = [](void* argument) -> void* {
    Job& own_job = *static_cast<Job*>(argument);
    own_job.profile = propagate(own_job.graph);
    return nullptr;
  };
  REQUIRE(pthread_create(&thread, &attributes, run, &job) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return *job.profile;
}

/// `expected(number)` is the block's frequency.
template <class Expected>
void check_closed_form(const Cfg& cfg, Expected&& expected) {
  const Graph graph = to_graph(cfg);
  const auto profile = propagate_on_small_stack(graph);
  reference::Solution solution;
  for (std::size_t block = 0; block < cfg.size(); ++block)
    solution.frequencies.push_back({expected(block), 0});
  CHECK(worst_error(solution, graph, profile) < 1e-12);
  CHECK(profile.error_bound() == Ratio::zero());
}

long double get_probability(const Cfg& cfg, std::size_t block, std::size_t successor_index) {
  const auto& edges = cfg[block];
  return static_cast<long double>(edges[successor_index].weight) /
         static_cast<long double>(edges[0].weight + edges[1].weight);
}

}  // namespace

TEST_SUITE_BEGIN("slow");

TEST_CASE("a chain of a million blocks, numbered backwards") {
  Cfg cfg(block_count);
  cfg[0] = {{block_count - 1, 1}};
  for (std::size_t block = 2; block < block_count; ++block) cfg[block] = {{block - 1, 1}};
  check_closed_form(cfg, [](std::size_t) { return 1.0L; });
}

TEST_CASE("a million blocks of diamonds") {
  const Cfg cfg = shapes::make_diamonds(block_count);
  check_closed_form(cfg, [&](std::size_t block) {
    return block % 3 == 0 ? 1 : get_probability(cfg, block / 3 * 3, block % 3 - 1);
  });
}

TEST_CASE("a million blocks of loops") {
  const Cfg cfg = shapes::make_loops(block_count);
  check_closed_form(cfg, [&](std::size_t block) {
    return block % 3 == 0 ? 1 : 1 / get_probability(cfg, block / 3 * 3 + 2, 1);
  });
}

TEST_CASE("a million blocks of two-entry loops") {
  const Cfg cfg = shapes::make_two_entry_loops(block_count);
  check_closed_form(cfg, [&](std::size_t block) {
    if (block % 3 == 0) return 1.0L;
    const std::size_t branch = block / 3 * 3;
    const std::size_t other = branch + 3 - block % 3;
    const long double direct = get_probability(cfg, branch, block - branch - 1);
    const long double crossing =
        get_probability(cfg, branch, other - branch - 1) * get_probability(cfg, other, 0);
    return (direct + crossing) /
           (1 - get_probability(cfg, block, 0) * get_probability(cfg, other, 0));
  });
}

TEST_CASE("a switch of a million cases in a loop") {
  const Cfg cfg = shapes::make_switch_in_loop(block_count);
  long double sum = 0;
  for (const auto& edge : cfg[1]) sum += static_cast<long double>(edge.weight);
  check_closed_form(cfg, [&](std::size_t block) {
    if (block < 4) return block == 1 || block == 2 ? 100.0L : 1.0L;
    return 100 * static_cast<long double>(cfg[1][block - 4].weight) / sum;
  });
}

TEST_CASE("loops half a million deep") {
  constexpr std::size_t depth = block_count / 2;
  check_closed_form(shapes::make_loop_nest(depth, 1, 9999), [](std::size_t block) {
    const std::size_t level = block <= depth ? block : 2 * depth + 1 - block;
    return std::exp(static_cast<long double>(level) * std::log1p(1.0L / 9999));
  });
}

TEST_CASE("a ladder of a million blocks") {
  // With equal weights it is a network of unit resistors that carries 1/2 along each rail. A block
  // runs its number of edges times its voltage.
  constexpr std::size_t rung_count = block_count / 2;
  Cfg cfg = shapes::make_ladder(block_count);
  cfg[0].push_back({2, 1});
  cfg[block_count - 1].push_back({block_count + 1, 1});
  for (auto& edges : cfg) {
    for (auto& edge : edges) edge.weight = 1;
  }
  check_closed_form(cfg, [&](std::size_t block) {
    if (block == 0 || block > block_count) return 1.0L;
    const std::size_t remaining_rung_count = rung_count - (block - 1) / 2;
    return static_cast<long double>(cfg[block].size() * remaining_rung_count) / 2;
  });
}

TEST_CASE("blocks after saturated ones are exact") {
  // Level k runs 2^k times, at its header and at its latch.
  constexpr std::size_t depth = 40'000;
  const Graph graph = to_graph(shapes::make_loop_nest(depth));
  const auto profile = propagate_on_small_stack(graph);
  for (std::size_t level = 1; level <= depth; ++level) {
    const BlockFrequency latch = profile.frequency(graph.block(2 * depth + 1 - level));
    REQUIRE(latch.saturated() == (level >= 32767));
    if (latch.saturated()) continue;
    REQUIRE(reference::relative_error(to_value(latch), {1, static_cast<long>(level)}) == 0);
  }
}

TEST_CASE("a flow too small to store stays positive, and a hot loop restores it") {
  // 1000 branches keep 2^-63 each; then 1000 nested loops repeat 2^63 times each.
  constexpr std::size_t step_count = 1000;
  constexpr std::uint64_t exit_weight = (std::uint64_t{1} << 63) - 1;
  Cfg cfg(step_count);
  for (auto edges : shapes::make_loop_nest(step_count, exit_weight, 1)) {
    for (auto& edge : edges) edge.target += step_count;
    cfg.push_back(edges);
  }
  for (std::size_t block = 0; block < step_count; ++block)
    cfg[block] = {{block + 1, 1}, {cfg.size() - 1, exit_weight}};
  const Graph graph = to_graph(cfg);
  const auto profile = propagate(graph);
  CHECK(!profile.frequency(graph.block(step_count)).is_zero());
  CHECK(profile.frequency(graph.block(2 * step_count)) == BlockFrequency::one());
}

TEST_CASE("a hundred thousand endless loops in a row, and nested") {
  constexpr std::size_t count = scale_down(100'000, 4000);
  Cfg row = shapes::make_loops(3 * count);
  for (std::size_t latch = 2; latch < row.size(); latch += 3) row[latch][1].weight = 0;
  check_closed_form(row, [](std::size_t block) { return block % 3 == 0 ? 1.0L : 4096.0L; });

  // Each level is entered at its header, which then runs twice per entry.
  const Graph nest = to_graph(shapes::make_loop_nest(count, 1, 0));
  Options options;
  options.endless_visits = 2;
  const auto profile = propagate(nest, options);
  CHECK(profile.endless_region_count() == 1);
  CHECK(profile.error_bound() == Ratio::zero());
  CHECK(reference::relative_error(to_value(profile.frequency(nest.block(3000))), {1, 3000}) == 0);
}

TEST_CASE("endless loops that share a trap block are all decided") {
  // Each loop leaves half of its flow in the trap, and has a block after it that can reach the
  // trap.
  constexpr std::size_t count = scale_down(30'000, 1000);
  Cfg cfg = shapes::repeat_pattern({{1}, {2}, {1, 4}, {4}}, 4 * count);
  const std::size_t trap = cfg.size();
  for (std::size_t start = 0; start + 1 < trap; start += 4) {
    cfg[start + 1].push_back({trap, 0});
    cfg[start + 2][1] = {start + 3, 0};
    cfg[start + 3].push_back({trap, 0});
  }
  cfg.emplace_back();
  const Graph graph = to_graph(cfg);
  const auto profile = propagate(graph);
  CHECK(profile.error_bound() == Ratio::zero());
  CHECK(profile.endless_region_count() == count);
  CHECK(profile.frequency(graph.block(trap)) == BlockFrequency::one());
}

TEST_SUITE_END();

}  // namespace large_graph_test
