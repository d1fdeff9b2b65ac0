// Inference from samples: reported cases, invariants, and an arbitrary-precision optimum.
#include <algorithm>
#include <blockfreq/blockfreq.hpp>
#include <boost/multiprecision/cpp_bin_float.hpp>
#include <cmath>
#include <optional>
#include <valarray>

#include "marked_cfg.hpp"
#include "support/misuse.hpp"
#include "support/scale_down.hpp"

namespace counts_test {
namespace {

using Samples = SampledCounts<MarkedCfg>;

Counts infer_from_blocks(const MarkedCfg& graph,
                         const std::vector<std::optional<std::uint64_t>>& values,
                         std::uint64_t period = 1) {
  Samples samples(graph, period);
  for (std::size_t block = 0; block < values.size(); ++block) {
    if (values[block]) samples.set_block_samples(block, *values[block]);
  }
  const Counts counts = infer_counts(graph, samples);
  check_flow(graph, counts);
  return counts;
}

/// Sets each block and edge to `get_sample(true count, is_block)`, unless that is empty.
Samples sample_trace(const MarkedCfg& graph, const Trace& trace, std::uint64_t period,
                     auto get_sample) {
  Samples samples(graph, period);
  for (std::size_t block = 0; block < graph.cfg.size(); ++block) {
    if (const std::optional<std::uint64_t> value = get_sample(trace.blocks[block], true))
      samples.set_block_samples(block, *value);
    for (std::size_t i = 0; i < graph.cfg[block].size(); ++i) {
      if (const std::optional<std::uint64_t> value = get_sample(trace.edges[block][i], false))
        samples.set_edge_samples(block, i, *value);
    }
  }
  return samples;
}

TEST_CASE("block samples that determine the branches give them exactly") {
  const MarkedCfg graph = make_unweighted({{1, 2}, {2}, {3, 4}, {5}, {5}, {2, 6}, {}});
  const Counts counts = infer_from_blocks(graph, {200, 50, 1000, 700});
  CHECK(counts.get_origin() == CountOrigin::sampled);
  CHECK(to_trace(graph, counts).edges ==
        std::vector<Values>{{50, 150}, {50}, {700, 300}, {700}, {300}, {800, 200}, {}});
}

TEST_CASE("a loop whose exit was not sampled has the sampled trip count") {
  const MarkedCfg graph = make_unweighted({{1}, {1, 2}, {}});
  Samples samples(graph, 1000);
  samples.set_edge_samples(0, 0, 1);
  samples.set_edge_samples(1, 0, 4);
  samples.set_edge_samples(1, 1, 0);
  CHECK(samples.get_edge_samples(1, 1) == 0U);
  CHECK(!samples.get_block_samples(1));
  CHECK(to_trace(graph, infer_counts(graph, samples)).blocks == Values{1000, 5000, 1000});
}

TEST_CASE("unknown parts follow the weights, or else the estimate") {
  // A 3:1 diamond, and then a 99:1 loop around a 9:1 loop.
  const MarkedCfg graph{
      {{{1, 3}, {2, 1}}, {{3, 1}}, {{3, 1}}, {{4, 1}}, {{4, 9}, {5, 1}}, {{3, 99}, {6, 1}}, {}}};
  const std::vector<double> frequencies{1, 0.75, 0.25, 100, 1000, 100, 1};
  for (const Counts& counts :
       {infer_from_blocks(graph, {40}, 1000), infer_from_blocks(graph, {}, 40'000),
        infer_from_blocks(graph, {42, {}, {}, {}, {}, {}, 38}, 1000)}) {
    for (std::size_t block = 0; block < frequencies.size(); ++block) {
      CHECK(counts.get_block_count(block).to_double() ==
            doctest::Approx(40'000 * frequencies[block]).epsilon(0.01));
    }
  }
  const MarkedCfg loop = make_unweighted({{1}, {1, 2}, {}});
  CHECK(
      infer_from_blocks(loop, {100}, 1000).get_block_count(1).to_double() ==
      doctest::Approx(100'000 * propagate(estimate(loop)).frequency(1).to_double()).epsilon(0.01));
}

TEST_CASE("zero samples do not mean that a block never ran") {
  MarkedCfg graph = make_unweighted({{1, 2}, {3}, {3}, {}, {3}});
  const Counts counts = infer_from_blocks(graph, {10, 10, 0, 10, 7});
  CHECK(to_trace(graph, counts).blocks == Values{10, 10, 0, 10, 0});
  CHECK(!counts.is_never_executed(2));
  CHECK(counts.is_never_executed(4));
  check_profile(graph, counts);
  store_counts(graph, counts);
  CHECK(graph.cfg[0][1].weight == 1);
  CHECK(!propagate(graph).frequency(2).is_zero());
  CHECK(!infer_from_blocks(graph, {0, 0, 0, 0}).is_never_executed(0));
}

TEST_CASE("one wrong sample is outvoted") {
  const MarkedCfg graph = make_unweighted({{1, 2}, {3}, {3}, {4}, {}});
  for (const std::uint64_t wrong : {0U, 250U, 4000U}) {
    CAPTURE(wrong);
    const Counts counts = infer_from_blocks(graph, {1010, 700, 290, wrong, 995}, 1000);
    CHECK(counts.get_block_count(3).to_double() == doctest::Approx(1e6).epsilon(0.02));
  }
}

TEST_CASE("consistent samples come back unchanged") {
  shapes::Random random(6);
  for (int round = 0; round < 240; ++round) {
    CAPTURE(round);
    const bool has_marks = round % 4 == 0;
    const MarkedCfg graph = make_random_graph(1 + random.below(16), random, has_marks);
    const Trace trace = run_function(graph, 1 + random.below(20), random);
    const std::uint64_t period = has_marks ? 1 : std::uint64_t{1} << random.below(40);
    const bool has_blocks = round % 3 != 0;
    const bool has_edges = round % 3 != 1;
    const Counts counts = infer_counts(
        graph, sample_trace(graph, trace, period, [&](std::uint64_t count, bool is_block) {
          return (is_block ? has_blocks : has_edges) ? std::optional(count) : std::nullopt;
        }));
    check_flow(graph, counts);
    const Trace inferred = to_trace(graph, counts);
    for (std::size_t block = 0; block < graph.cfg.size(); ++block) {
      if (has_blocks) REQUIRE(inferred.blocks[block] == trace.blocks[block] * period);
      for (std::size_t i = 0; has_edges && i < graph.cfg[block].size(); ++i)
        REQUIRE(inferred.edges[block][i] == trace.edges[block][i] * period);
    }
  }
}

TEST_CASE("any samples give a connected flow") {
  shapes::Random random(7);
  for (int round = 0; round < 300; ++round) {
    CAPTURE(round);
    const MarkedCfg graph = make_random_graph(1 + random.below(24), random, round % 5 == 0);
    const bool is_extreme = round % 2 == 0;
    const std::uint64_t period = std::max<std::uint64_t>(
        is_extreme ? random.draw_unconstrained_weight() : random.below(3) * random.below(2) * 100,
        1);
    const std::size_t known_interval = 1 + random.below(6);
    const Samples samples =
        sample_trace(graph, run_function(graph, 0, random), period, [&](std::uint64_t, bool) {
          const std::uint64_t value =
              is_extreme ? random.draw_unconstrained_weight() : random.below(4);
          return random.below(known_interval) == 0 ? std::optional(value) : std::nullopt;
        });
    const Counts counts = infer_counts(graph, samples);
    check_flow(graph, counts);
    if (std::ranges::max(to_trace(graph, counts).blocks) < std::uint64_t{1} << 46)
      check_profile(graph, counts);
  }
}

using Real = boost::multiprecision::number<boost::multiprecision::cpp_bin_float<50>,
                                           boost::multiprecision::et_off>;

/// The block counts that maximize the Poisson likelihood of block and edge `samples`, by Newton's
/// method on the fundamental cycles. `trace` is a positive flow to start from. Block 0 has no
/// predecessor, and each other block has one with a lower index.
std::vector<double> maximize_likelihood(const Cfg& cfg, const Trace& trace,
                                        const Samples& samples) {
  // Rows are the blocks, and then the edges. A path holds 1 for each row from the entry to a block.
  Values flows = trace.blocks;
  Values observed;
  for (std::size_t block = 0; block < cfg.size(); ++block)
    observed.push_back(samples.get_block_samples(block).value());
  for (std::size_t block = 0; block < cfg.size(); ++block) {
    for (std::size_t i = 0; i < cfg[block].size(); ++i) {
      flows.push_back(trace.edges[block][i]);
      observed.push_back(samples.get_edge_samples(block, i).value());
    }
  }
  std::vector<std::valarray<int>> paths(cfg.size(), std::valarray<int>(flows.size()));
  std::vector<std::valarray<int>> cycles;
  paths[0][0] = 1;
  for (std::size_t block = 0, row = cfg.size(); block < cfg.size(); ++block) {
    if (cfg[block].empty()) cycles.push_back(paths[block]);
    for (const reference::Edge& edge : cfg[block]) {
      std::valarray<int> path = paths[block];
      ++path[row++];
      ++path[edge.target];
      if (paths[edge.target][0] == 0) {
        paths[edge.target] = path;
      } else {
        cycles.emplace_back(path - paths[edge.target]);
      }
    }
  }

  std::vector<Real> x(flows.begin(), flows.end());
  const std::size_t size = cycles.size();
  for (int iteration = 0; iteration < 5; ++iteration) {
    std::vector matrix(size, std::vector<Real>(size + 1));
    for (std::size_t row = 0; row < x.size(); ++row) {
      const Real ratio = observed[row] / x[row];
      const Real curvature = ratio / x[row];
      for (std::size_t i = 0; i < size; ++i) {
        if (cycles[i][row] == 0) continue;
        matrix[i][size] += (ratio - 1) * cycles[i][row];
        for (std::size_t j = 0; j < size; ++j)
          matrix[i][j] += curvature * (cycles[i][row] * cycles[j][row]);
      }
    }
    for (std::size_t pivot = 0; pivot < size; ++pivot) {
      for (std::size_t i = 0; i < size; ++i) {
        const Real factor = i == pivot ? Real(0) : matrix[i][pivot] / matrix[pivot][pivot];
        for (std::size_t j = pivot; j <= size; ++j) matrix[i][j] -= factor * matrix[pivot][j];
      }
    }
    for (std::size_t i = 0; i < size; ++i) {
      const Real step = matrix[i][size] / matrix[i][i];
      for (std::size_t row = 0; row < x.size(); ++row) x[row] += step * cycles[i][row];
    }
  }
  std::vector<double> counts;
  counts.reserve(cfg.size());
  for (std::size_t block = 0; block < cfg.size(); ++block)
    counts.push_back(x[block].convert_to<double>());
  return counts;
}

TEST_CASE("noisy samples give the maximum of the likelihood") {
  shapes::Random random(8);
  for (int round = 0; round < 12; ++round) {
    CAPTURE(round);
    MarkedCfg graph{Cfg(4 + random.below(4))};
    for (std::size_t block = 0; block + 1 < graph.cfg.size(); ++block)
      graph.cfg[block] = {{block + 1, 0}, {1 + random.below(graph.cfg.size() - 1), 0}};
    Trace trace = run_function(graph, 200, random);
    // The noise is uniform up to 1.5 standard deviations, so no sample is an outlier.
    const Samples samples = sample_trace(graph, trace, 1000, [&](std::uint64_t count, bool) {
      const auto range = static_cast<std::size_t>(1.5 * std::sqrt(count));
      return count + random.below(2 * range + 1) - range;
    });
    const Counts counts = infer_counts(graph, samples);
    const std::vector<double> expected = maximize_likelihood(graph.cfg, trace, samples);
    // The prior is worth 1/32 of a sample for each branch.
    for (std::size_t block = 0; block < expected.size(); ++block)
      CHECK(std::abs(counts.get_block_count(block).to_double() / 1000 - expected[block]) < 0.1);
  }
}

TEST_CASE("large and dense graphs are inferred to within their noise" *
          doctest::test_suite("slow")) {
  const std::size_t block_count = scale_down(20'000, 2'000);
  // The last two leave a core that the general solver eliminates.
  for (const Cfg& cfg : {shapes::make_diamonds(block_count), shapes::make_loops(block_count),
                         shapes::make_switch_in_loop(block_count / 100),
                         shapes::make_complete_cfg(20), shapes::make_grid(14, 14)}) {
    const MarkedCfg graph{cfg};
    const auto profile = propagate(graph);
    shapes::Random random(9);
    Samples samples(graph, 1000);
    const auto get_mean = [&](std::size_t block) {
      return profile.frequency(block).to_double() * 1e5;
    };
    double input_error = 0;
    for (std::size_t block = 0; block < cfg.size(); ++block) {
      const double noise =
          std::sqrt(get_mean(block)) * (static_cast<double>(random.below(201)) / 100 - 1);
      samples.set_block_samples(block, std::llround(std::max(get_mean(block) + noise, 0.0)));
      input_error += std::abs(noise);
    }
    const Counts counts = infer_counts(graph, samples);
    check_flow(graph, counts);
    double error = 0;
    for (std::size_t block = 0; block < cfg.size(); ++block)
      error += std::abs(counts.get_block_count(block).to_double() / 1000 - get_mean(block));
    CAPTURE(cfg.size());
    CHECK(error < 1.25 * input_error);
  }
}

TEST_CASE("misuse of samples names the parameter") {
  const MarkedCfg graph = make_unweighted({{1}, {}});
  CHECK_MISUSE(Samples(graph, 0), "invalid `sampling_period`: it is 0");
  Samples samples(graph);
  CHECK_MISUSE(samples.set_block_samples(2, 1), "block 2 is not in the graph");
  CHECK_MISUSE(samples.set_edge_samples(0, 1, 1), "block 0 has no successor 1");
  CHECK_MISUSE(infer_counts(make_unweighted({{1}, {0}}), samples),
               "invalid `samples`: made for another CFG");
  const MarkedCfg empty;
  CHECK(infer_counts(empty, Samples(empty)).get_entry_count() == Count(0));
}

}  // namespace
}  // namespace counts_test
