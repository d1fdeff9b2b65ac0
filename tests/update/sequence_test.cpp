// Random sequences of all the rules, against the arbitrary-precision reference.
#include <cstdlib>
#include <filesystem>
#include <print>

#include "rule_sequence.hpp"
#include "support/scale_down.hpp"

using namespace blockfreq;

namespace update_test {
namespace {

constexpr std::size_t sequence_divisor = scale_down(1, 16);

/// Weights from 1 to 1000, and a path to the exit from every block.
Cfg make_bounded_weight_cfg(shapes::Random& random) {
  const std::size_t block_count = 4 + random.below(10);
  Cfg cfg = random.below(3) == 0
                ? shapes::make_random_cfg(block_count, random)
                : shapes::make_reducible_cfg(block_count, 1 + random.below(2), random);
  for (std::size_t block = 0; block < block_count; ++block) {
    if (!cfg[block].empty()) cfg[block][0].target = block + 1;
    for (reference::Edge& edge : cfg[block]) edge.weight = random.draw_bounded_weight();
  }
  cfg.back().clear();
  return cfg;
}

/// Weights of any size, zeros, unreachable blocks and endless regions.
Cfg make_unconstrained_cfg(shapes::Random& random) {
  const std::size_t block_count = 2 + random.below(10);
  return random.below(2) == 0 ? shapes::make_random_cfg(block_count, random)
                              : shapes::make_reducible_cfg(block_count, 2, random);
}

template <class G>
CoverageStats run_sequences(std::uint64_t seed, std::size_t sequence_count,
                            SequenceOptions options) {
  shapes::Random random(seed);
  CoverageStats stats;
  for (std::size_t i = 0; i < sequence_count / sequence_divisor; ++i) {
    INFO("sequence ", i);
    const Cfg cfg = options.is_feasible || i % 3 == 0 ? make_bounded_weight_cfg(random)
                                                      : make_unconstrained_cfg(random);
    RuleSequence<G>(cfg, options, random, stats).run_steps(100, 40);
  }
  return stats;
}

/// Requires that every rule was applied, and that at least `min_exact_share` of the calls of each
/// flow-preserving rule were exact, so that a rule cannot pass by reporting too much.
void check_coverage(const char* title, const CoverageStats& stats, double min_exact_share) {
  std::println("{}: {} steps ({} clamped, {} on a stale profile), largest error {:.2g}", title,
               stats.step_count, stats.clamped_count, stats.stale_input_count, stats.max_error);
  // The shortened sequences do not reach every rule.
  if (sequence_divisor != 1) return;
  CHECK(stats.detected_mutation_count > 0);
  for (const auto& [name, rule] : stats.rules) {
    INFO(std::string(title), ": ", name);
    CHECK(rule.applied_count >= 5);
    if (rule.kind == RuleKind::changes_flow) continue;
    CHECK(static_cast<double>(rule.exact_count) >=
          min_exact_share * static_cast<double>(rule.applied_count));
    CHECK(rule.exact_count > 0);
  }
}

}  // namespace

TEST_CASE("sequences of feasible rules agree with the reference, and are nearly all exact" *
          doctest::test_suite("slow")) {
  check_coverage("feasible, Graph", run_sequences<Graph>(1, 300, {}), 0.95);
  check_coverage("feasible, 32-bit weights", run_sequences<IrFunction>(2, 200, {}), 0.95);
}

TEST_CASE("sequences of any rules on any graph agree with the reference after every step") {
  const CoverageStats stats = run_sequences<Graph>(3, 120, {.is_feasible = false});
  check_coverage("any, Graph", stats, 0);
  CHECK(stats.clamped_count > 0);
  CHECK(stats.stale_input_count > 0);
}

TEST_CASE("sequences agree with the reference on other hosts and under other options" *
          doctest::test_suite("slow")) {
  check_coverage("any, 32-bit weights", run_sequences<IrFunction>(4, 100, {.is_feasible = false}),
                 0);
  check_coverage("any, two entries",
                 run_sequences<Graph>(5, 100, {.is_feasible = false, .has_two_entries = true}), 0);
  check_coverage("any, zero_is_rare",
                 run_sequences<Graph>(6, 100, {.is_feasible = false, .zero_is_rare = true}), 0);
}

TEST_CASE("sequences on a wide switch and a wide join agree with the reference" *
          doctest::test_suite("slow")) {
  // The rules read only some edges of a wide block, and subtract from the inflow of a wide join.
  shapes::Random random(11);
  CoverageStats stats;
  for (std::size_t i = 0; i < scale_down(30, 2); ++i) {
    INFO("sequence ", i);
    const SequenceOptions options{.is_feasible = i % 2 == 0, .prefers_first_blocks = true};
    const Cfg cfg = shapes::make_switch_in_loop(40 + random.below(20));
    if (i % 3 == 0) {
      RuleSequence<IrFunction>(cfg, options, random, stats).run_steps(60, 120);
    } else {
      RuleSequence<Graph>(cfg, options, random, stats).run_steps(60, 120);
    }
  }
  CHECK(stats.step_count > 0);
}

TEST_CASE("no sequence gives weights to a graph that has none") {
  const CoverageStats feasible = run_sequences<Graph>(8, 80, {.is_unweighted = true});
  const CoverageStats other = run_sequences<IrFunction>(
      10, 60,
      {.is_feasible = false, .zero_is_rare = true, .has_two_entries = true, .is_unweighted = true});
  for (const auto& [name, rule] : feasible.rules) {
    INFO(name);
    if (rule.kind == RuleKind::copies_weights) CHECK(rule.exact_count == rule.applied_count);
  }
  CHECK(feasible.step_count > 0);
  CHECK(other.step_count > 0);
}

TEST_CASE("sequences on real functions agree with the reference" * doctest::test_suite("corpus")) {
  const char* const corpus_directory = std::getenv("BLOCKFREQ_CORPUS");
  REQUIRE(corpus_directory != nullptr);
  std::vector<std::string> paths;
  for (const auto& file : std::filesystem::recursive_directory_iterator(corpus_directory)) {
    if (file.path().extension() == ".cfg") paths.push_back(file.path().string());
  }
  std::ranges::sort(paths);

  shapes::Random random(7);
  CoverageStats stats;
  for (const std::string& path : paths) {
    for (const TextFunction& function : read_functions(path)) {
      INFO(path, " ", function.name);
      const std::size_t block_count = function.graph.block_count();
      const SequenceOptions options{
          .is_feasible = propagate(function.graph).endless_region_count() == 0,
          .mutation_interval = 8};
      // The reference is slow on large functions, so they get fewer steps.
      RuleSequence<Graph>(to_cfg(function.graph), options, random, stats)
          .run_steps(block_count > 200 ? 2 : 10, block_count + 100);
    }
  }
  check_coverage("corpus", stats, 0);
}

}  // namespace update_test
