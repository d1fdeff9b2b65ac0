// Counter placement, reconstruction, merging, the CFG hash and coverage probes.
#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <string>

#include "marked_cfg.hpp"
#include "support/cfg.hpp"
#include "support/counting_resource.hpp"
#include "support/misuse.hpp"
#include "support/pointer_graph.hpp"

namespace counts_test {
namespace {

using Placement = CounterPlacement<MarkedCfg>;

Values read_counters(const Placement& placement, const Trace& trace) {
  Values values;
  for (const auto& counter : placement.get_counters()) {
    values.push_back(counter.successor_index ? trace.edges[counter.block][*counter.successor_index]
                                             : trace.blocks[counter.block]);
  }
  return values;
}

MarkedCfg make_diamond(std::uint64_t left_weight, std::uint64_t right_weight) {
  return {{{{1, left_weight}, {2, right_weight}}, {{3, 1}}, {{3, 1}}, {}}};
}

TEST_CASE(
    "counters are minimal, and reconstruct runs with early exits, reentries and endless loops") {
  shapes::Random random(1);
  for (int round = 0; round < 300; ++round) {
    CAPTURE(round);
    const MarkedCfg graph = make_random_graph(1 + random.below(14), random, round % 2 == 0);
    const Placement placement = place_counters(graph);
    const Trace trace = run_function(graph, random.below(12), random);
    const Counts counts = reconstruct_counts(graph, placement, read_counters(placement, trace));
    REQUIRE(counts.is_measured());
    REQUIRE(to_trace(graph, counts) == trace);
    check_flow(graph, counts);
    check_profile(graph, counts);

    // The dimension of the cycle space, with one arc to the exterior wherever a run can stop.
    const std::vector<bool> can_stop = find_stopping_blocks(graph);
    std::size_t dimension = 1;
    for (const std::size_t block : find_reachable(graph.cfg, 0)) {
      const bool has_exit = can_stop[block] || graph.may_return_twice.contains(block);
      dimension += graph.cfg[block].size() + (has_exit ? 1 : 0) - 1;
      REQUIRE(counts.is_never_executed(block) == (trace.blocks[block] == 0));
    }
    // A block that returns twice is an exit of its own, which can replace those of an endless loop.
    if (graph.may_return_twice.empty()) REQUIRE(placement.get_counters().size() == dimension);
  }
}

TEST_CASE("counters go on the coldest arcs, and into blocks where that is equivalent") {
  // A 99:1 loop around a 9:1 diamond. The coldest cycle basis costs 1 + 10 + 90 increments.
  const MarkedCfg graph{{{{1, 1}}, {{2, 9}, {3, 1}}, {{4, 1}}, {{4, 1}}, {{1, 99}, {5, 1}}, {}}};
  const Placement placement = place_counters(graph);
  std::set<std::size_t> blocks;
  for (const auto& counter : placement.get_counters()) {
    CHECK(!counter.successor_index);
    blocks.insert(counter.block);
  }
  CHECK(blocks == std::set<std::size_t>{0, 2, 3});
}

TEST_CASE("a critical edge is split only where that saves increments") {
  const auto count_splits = [](std::uint64_t bypass_weight) {
    // Block 1 is optional. Without the bypass edge, the entry needs a counter.
    const MarkedCfg graph{{{{1, 100 - bypass_weight}, {2, bypass_weight}}, {{2, 1}}, {}}};
    const Placement placement = place_counters(graph);
    return std::ranges::count(placement.get_counters(), true,
                              &Counter<std::size_t>::requires_split);
  };
  CHECK(count_splits(10) == 1);
  CHECK(count_splits(95) == 0);
}

TEST_CASE("without splitting, block counts stay exact and edge counts conserve flow") {
  shapes::Random random(2);
  int undetermined_count = 0;
  for (int round = 0; round < 300; ++round) {
    CAPTURE(round);
    MarkedCfg graph = make_random_graph(2 + random.below(14), random, round % 4 == 0);
    const bool splits_some = round % 2 == 0;
    for (std::size_t block = 0; block < graph.cfg.size(); ++block)
      graph.unsplittable_edges.insert({block, random.below(2)});
    const Placement placement =
        place_counters(graph, splits_some ? EdgeSplitting::allowed : EdgeSplitting::forbidden);
    for (const auto& [block, successor_index, requires_split] : placement.get_counters()) {
      REQUIRE(requires_split == (successor_index && graph.cfg[block].size() > 1));
      if (requires_split)
        REQUIRE((splits_some && !graph.unsplittable_edges.contains({block, *successor_index})));
    }
    const Trace trace = run_function(graph, 1 + random.below(12), random);
    const Counts counts = reconstruct_counts(graph, placement, read_counters(placement, trace));
    check_flow(graph, counts);
    REQUIRE(to_trace(graph, counts).blocks == trace.blocks);
    if (placement.determines_all_edges()) {
      REQUIRE(counts.is_measured());
      REQUIRE(to_trace(graph, counts) == trace);
    } else {
      REQUIRE(counts.get_origin() == CountOrigin::measured_blocks);
      ++undetermined_count;
    }
  }
  CHECK(undetermined_count > 50);
}

TEST_CASE("a call that exits from a loop leaves the code after the loop at 0") {
  MarkedCfg graph = make_unweighted({{1}, {2, 3}, {1}, {}});
  graph.may_not_return = {2};
  const Placement placement = place_counters(graph);
  const Trace trace{1, {1, 2000, 2000, 0}, {{1}, {2000, 0}, {1999}, {}}};
  const Counts counts = reconstruct_counts(graph, placement, read_counters(placement, trace));
  CHECK(to_trace(graph, counts) == trace);
  CHECK(counts.get_early_exit_count(2) == Count(1));
  CHECK(counts.is_never_executed(3));
  CHECK(counts.to_profile().frequency(2).to_double() == 2000);
  CHECK(!counts.to_profile().is_endless(2));
}

TEST_CASE("any counter values give a conserving result, and contradictions are reported") {
  shapes::Random random(3);
  int repaired_count = 0;
  for (int round = 0; round < 300; ++round) {
    CAPTURE(round);
    const MarkedCfg graph = make_random_graph(2 + random.below(12), random, round % 3 == 0);
    const Placement placement =
        place_counters(graph, round % 4 == 0 ? EdgeSplitting::forbidden : EdgeSplitting::allowed);
    Values values(placement.get_counters().size());
    for (std::uint64_t& value : values)
      value = round % 2 == 0 ? random.draw_unconstrained_weight() : random.below(5);
    const Counts counts = reconstruct_counts(graph, placement, values);
    check_flow(graph, counts);
    const bool is_unchanged = read_counters(placement, to_trace(graph, counts)) == values;
    const bool is_repaired = counts.get_origin() == CountOrigin::repaired;
    REQUIRE((is_unchanged || is_repaired));
    REQUIRE((!is_unchanged || !is_repaired || counts.is_saturated()));
    repaired_count += is_repaired ? 1 : 0;
  }
  CHECK(repaired_count > 100);
}

TEST_CASE("lost increments are repaired by the least change") {
  // The entry has a counter because the bypass edge cannot be split. It lost 20 increments.
  const MarkedCfg graph = make_unweighted({{1, 2}, {2}, {}});
  const Placement placement = place_counters(graph, EdgeSplitting::forbidden);
  const Trace trace{0, {999'980, 1'000'000, 999'980}, {}};
  const Counts counts = reconstruct_counts(graph, placement, read_counters(placement, trace));
  CHECK(counts.get_origin() == CountOrigin::repaired);
  CHECK(counts.get_block_count(1).value() >= 999'980 - 500);
  CHECK(counts.get_block_count(0).value() <= 1'000'000 + 500);
}

TEST_CASE("counts past 64 bits are scaled down in proportion") {
  const MarkedCfg graph = make_diamond(1, 1);
  const Placement placement = place_counters(graph);
  const Trace trace{0, {0, UINT64_MAX / 4 * 3, UINT64_MAX / 2, 0}, {}};
  const Counts counts = reconstruct_counts(graph, placement, read_counters(placement, trace));
  check_flow(graph, counts);
  CHECK(counts.is_saturated());
  CHECK(counts.get_entry_count().value() >= UINT64_MAX / 4);
  CHECK(counts.get_block_count(1).to_double() / counts.get_block_count(2).to_double() ==
        doctest::Approx(1.5));
}

TEST_CASE("runs merge with weights and saturation, and foreign runs change nothing") {
  const Placement placement = place_counters(make_diamond(1, 1));
  CounterTotals totals(placement);
  CHECK(!totals.add_run(placement.get_hash(), Values{1, 2}));
  CHECK(!totals.add_run(placement.get_hash(), Values{10, UINT64_MAX / 2}, 3));
  const Values expected{31, UINT64_MAX};
  CHECK(std::ranges::equal(totals, expected));

  const auto other_hash = place_counters(make_unweighted({{1, 2}, {2}, {}})).get_hash();
  const CountsError hash_error = totals.add_run(other_hash, Values{1, 1}).value();
  CHECK(hash_error.get_kind() == CountsError::Kind::hash_mismatch);
  CHECK(std::string(hash_error.get_message()).contains("for another CFG or counter placement"));
  const CountsError size_error = totals.add_run(placement.get_hash(), Values{1}).value();
  CHECK(size_error.get_kind() == CountsError::Kind::size_mismatch);
  CHECK(std::string(size_error.get_message())
            .contains("`values` is 1, but the number of counters is 2"));
  CHECK(std::ranges::equal(totals, expected));
  CHECK(reconstruct_counts(make_diamond(1, 1), placement, totals).is_saturated());
}

TEST_CASE("the placement hash tells apart placements on one CFG") {
  const auto get_hash = [](std::uint64_t bypass_weight) {
    return place_counters(MarkedCfg{{{{1, 10}, {2, bypass_weight}}, {{2, 1}}, {}}}).get_hash();
  };
  CHECK(get_hash(1) == get_hash(2));
  CHECK(get_hash(1) != get_hash(1000));
}

TEST_CASE("the CFG hash depends on the structure alone") {
  const std::uint64_t hash = compute_cfg_hash(make_diamond(1, 1));
  // SplitMix64 chained over 4, 4, and then 2 2 1, 1 3, 1 3, 0. Stored counts depend on this value.
  CHECK(hash == 0x30276F68C1BE6217);
  CHECK(compute_cfg_hash(to_graph(make_diamond(7, 0).cfg)) == hash);
  CHECK(compute_cfg_hash(NumberedFunction(make_diamond(1, 1).cfg, 3)) == hash);
  CHECK(compute_cfg_hash(make_unweighted({{3, 2}, {}, {1}, {1}})) == hash);
  CHECK(compute_cfg_hash(make_unweighted({{1, 2}, {2}, {3}, {}})) != hash);
  CHECK(compute_cfg_hash(make_unweighted({{1, 2}, {2}, {}})) !=
        compute_cfg_hash(make_unweighted({{2, 1}, {2}, {}})));
  CHECK(!check_cfg_hash(make_diamond(2, 3), hash));
  CHECK(std::string(check_cfg_hash(make_unweighted({{}}), hash).value().get_message())
            .contains("the counts are for another CFG"));
}

TEST_CASE("measured counts become weights and a profile that verify accepts") {
  Graph graph = to_graph(make_unweighted({{1}, {1, 2, 3}, {}, {}}).cfg);
  const auto placement = place_counters(graph);
  const Trace trace{3, {3, 100, 3, 0}, {{3}, {97, 3, 0}, {}, {}}};
  Values values;
  for (const auto& counter : placement.get_counters()) {
    const std::size_t block = counter.block.number();
    values.push_back(counter.successor_index ? trace.edges[block][*counter.successor_index]
                                             : trace.blocks[block]);
  }
  const auto counts = reconstruct_counts(graph, placement, values);
  store_counts(graph, counts);
  CHECK(std::ranges::equal(graph.weights(graph.block(1)), trace.edges[1]));
  CHECK(counts.get_cfg_hash() == compute_cfg_hash(graph));
  CHECK(verify(graph, counts.to_profile()).ok());
  CHECK(counts.to_profile().count(graph.block(1), counts.get_entry_count()) == Count(100));
}

TEST_CASE("misuse of counters names the parameter") {
  const MarkedCfg graph = make_diamond(1, 1);
  MarkedCfg other = make_unweighted({{1, 2}, {2}, {3}, {}});
  const Placement placement = place_counters(graph);
  CHECK_MISUSE(reconstruct_counts(other, placement, {1, 2}),
               "invalid `placement`: made for another CFG");
  CHECK_MISUSE(reconstruct_counts(graph, placement, {1}),
               "invalid `counter_values`: its size is 1, expected 2");
  const Counts counts = reconstruct_counts(graph, placement, {1, 2});
  CHECK_MISUSE(counts.get_block_count(4), "block 4 is not in the graph");
  CHECK_MISUSE(counts.get_edge_count(0, 2), "block 0 has no successor 2");
  CHECK_MISUSE(store_counts(other, counts), "invalid `counts`: made for another CFG");
  CHECK(other.cfg[0][0].weight == 0);
  CHECK_MISUSE(reconstruct_coverage(other, place_coverage_probes(graph), {true, true}),
               "invalid `probes`");
}

TEST_CASE("a graph without blocks has no counters, and all memory comes from the allocator") {
  const MarkedCfg empty;
  CHECK(reconstruct_counts(empty, place_counters(empty), Values{}).get_entry_count() == Count(0));
  CHECK(place_coverage_probes(empty).get_probes().empty());

  CountingResource resource;
  {
    const Options options{.allocator = Allocator(resource)};
    const MarkedCfg graph = make_diamond(1, 1);
    const Placement placement = place_counters(graph, EdgeSplitting::allowed, options);
    const std::size_t placement_bytes = resource.in_use;
    const Counts counts = reconstruct_counts(graph, placement, {1, 2}, options);
    CHECK(placement_bytes > 0);
    CHECK(resource.in_use > placement_bytes);
  }
  CHECK(resource.in_use == 0);
}

/// Every set of blocks, as a bit mask, that some calls cover: each of its blocks lies on a path
/// within the set from the entry to a block where a run can stop.
std::vector<unsigned> enumerate_coverages(const MarkedCfg& graph) {
  const std::vector<bool> can_stop = find_stopping_blocks(graph);
  std::vector<unsigned> coverages{0};
  for (unsigned mask = 1; mask < 1U << graph.cfg.size(); mask += 2) {
    const auto is_inside = [&](std::size_t block, std::size_t i) {
      return (mask >> graph.cfg[block][i].target & 1U) != 0;
    };
    const auto reached = find_reachable(graph.cfg, 0, is_inside);
    const auto can_finish = [&](std::size_t block) {
      return std::ranges::any_of(find_reachable(graph.cfg, block, is_inside),
                                 [&](std::size_t last) { return can_stop[last]; });
    };
    if (std::cmp_equal(reached.size(), std::popcount(mask)) &&
        std::ranges::all_of(reached, can_finish))
      coverages.push_back(mask);
  }
  return coverages;
}

TEST_CASE("coverage probes are as few as exhaustive search finds, and determine every coverage") {
  shapes::Random random(4);
  for (int round = 0; round < 150; ++round) {
    CAPTURE(round);
    MarkedCfg graph = make_random_graph(1 + random.below(8), random, round % 2 == 0);
    graph.may_return_twice.clear();
    const auto probes = place_coverage_probes(graph);
    const std::vector<unsigned> coverages = enumerate_coverages(graph);
    for (const unsigned mask : coverages) {
      Values bits;
      for (const std::size_t block : probes.get_probes()) bits.push_back(mask >> block & 1U);
      const auto coverage = reconstruct_coverage(graph, probes, bits);
      for (std::size_t block = 0; block < graph.cfg.size(); ++block)
        REQUIRE(coverage.was_executed(block) == ((mask >> block & 1U) != 0));
    }
    for (unsigned fewer = 0; fewer < 1U << graph.cfg.size(); ++fewer) {
      if (!std::cmp_equal(std::popcount(fewer) + 1, probes.get_probes().size())) continue;
      std::set<unsigned> readings;
      for (const unsigned mask : coverages) readings.insert(mask & fewer);
      REQUIRE(readings.size() < coverages.size());
    }
  }
}

TEST_CASE("coverage probes determine the coverage of larger runs") {
  shapes::Random random(5);
  for (int round = 0; round < 60; ++round) {
    CAPTURE(round);
    const MarkedCfg graph = make_random_graph(10 + random.below(30), random, round % 2 == 0);
    const auto probes = place_coverage_probes(graph);
    const Trace trace = run_function(graph, 1 + random.below(2), random);
    Values bits;
    for (const std::size_t block : probes.get_probes()) bits.push_back(trace.blocks[block]);
    const auto coverage = reconstruct_coverage(graph, probes, bits);
    for (std::size_t block = 0; block < graph.cfg.size(); ++block)
      REQUIRE(coverage.was_executed(block) == (trace.blocks[block] != 0));
  }
}

}  // namespace
}  // namespace counts_test
