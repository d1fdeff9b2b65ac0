// What a call graph's counts mean, and what is hot and cold.
#include <doctest/doctest.h>

#include <algorithm>
#include <blockfreq/graph.hpp>
#include <functional>
#include <ranges>

#include "call_shapes.hpp"
#include "support/counting_resource.hpp"
#include "support/misuse.hpp"

using namespace blockfreq;

namespace call_graph_interface_test {

namespace {

enum class Name : std::uint8_t { start, a, b, c, d, e };
using Calls = CallGraph<Name>;

BlockFrequency make_frequency(std::uint64_t numerator, std::uint64_t denominator = 1) {
  return *BlockFrequency::fraction(numerator, denominator);
}

BranchProbability from_percent(int share) { return *BranchProbability::fraction(share, 100); }

Calls make_graph_with_root(std::uint64_t count) {
  Calls graph;
  graph.add_root(Name::start, Count(count));
  return graph;
}

CountSummary make_summary(const std::vector<std::uint64_t>& counts) {
  CountSummary summary;
  for (const std::uint64_t count : counts) summary.add(Count(count));
  return summary;
}

}  // namespace

TEST_CASE("finite recursion is solved") {
  Calls graph = make_graph_with_root(3);
  graph.add_call(Name::start, Name::a, make_frequency(1));
  graph.add_call(Name::a, Name::b, make_frequency(10));
  graph.add_call(Name::b, Name::a, make_frequency(1, 20));
  const auto counts = count_entries(graph);
  CHECK(counts.entries(Name::a).count() == Count(6));
  CHECK(counts.entries(Name::b).count() == Count(60));
  CHECK(counts.entries(Name::b).error_bound()->to_double() < 1e-13);
  CHECK(counts.capped_component_count() == 0);
}

TEST_CASE("endless recursion is capped and reported, and only where flow reaches it") {
  Calls graph = make_graph_with_root(2);
  graph.add_call(Name::start, Name::a, make_frequency(1));
  graph.add_call(Name::a, Name::a, make_frequency(3));
  graph.add_call(Name::a, Name::b, make_frequency(5));
  graph.add_call(Name::start, Name::c, make_frequency(0));
  graph.add_call(Name::c, Name::c, make_frequency(3));
  Options options;
  options.recursion_visits = 4096;
  options.endless_visits = 7;  // It applies to loops only.
  const auto counts = count_entries(graph, options);
  CHECK(counts.entries(Name::a).count() == Count(2 * 4096));
  CHECK(counts.entries(Name::b).count() == Count(5 * 2 * 4096));
  CHECK(counts.entries(Name::c).count() == Count(0));
  CHECK(counts.capped_component_count() == 1);
  CHECK(counts.capped_component(Name::a) == 0);
  CHECK(counts.spectral_radius(0) == Ratio(3));
  CHECK_FALSE(counts.capped_component(Name::b));
  CHECK(counts.entries(Name::b).is_capped());
  CHECK_FALSE(counts.entries(Name::b).error_bound());
  CHECK_FALSE(counts.entries(Name::start).is_capped());
  CHECK_FALSE(counts.entries(Name::c).is_capped());
  CHECK_MISUSE(counts.spectral_radius(1), "invalid `component`: there is no capped component 1");

  options.recursion_visits = 1;
  CHECK(count_entries(graph, options).entries(Name::a).count() == Count(4));
  options.recursion_visits = UINT64_MAX;
  CHECK(count_entries(graph, options).entries(Name::a).expected()->to_double() ==
        doctest::Approx(0x1p33).epsilon(1e-8));
  options.recursion_visits = 0;
  CHECK_MISUSE(count_entries(graph, options), "`recursion_visits` is 0");
}

TEST_CASE("a cap keeps the count that a function gets without recursion") {
  constexpr int last = 7;
  constexpr int outside = 8;
  CallGraph<int> graph;
  graph.add_root(0, Count(1'000'000));
  for (int f = 0; f < last; ++f) graph.add_call(f, f + 1, make_frequency(1));
  graph.add_call(last, last, make_frequency(10));
  graph.add_call(last, 0, make_frequency(1, 1000));
  graph.add_call(6, outside, make_frequency(2));
  std::uint64_t expected = 1'000'000;
  SUBCASE("along a chain") {}
  SUBCASE("past a rare shortcut") { graph.add_call(0, 5, make_frequency(1, 1000)); }
  SUBCASE("past small roots") {
    for (int f = 1; f <= last; ++f) graph.add_root(f, Count(1));
  }
  SUBCASE("by several calls, or one in a loop") {
    graph.add_call(3, 4, make_frequency(4));
    expected = 5'000'000;
  }
  const auto counts = count_entries(graph);
  REQUIRE(counts.capped_component_count() == 1);
  for (int f = 0; f <= last; ++f) CHECK(*counts.entries(f).count() >= Count(1'000'000));
  CHECK(counts.entries(6).count() == Count(expected));
  CHECK(counts.entries(outside).count() == Count(2 * expected));

  const Hotness hotness(make_summary({std::uint64_t{1} << 40, 1U << 30}));
  REQUIRE(hotness.of_count(Count(2 * expected)) == Heat::cold);
  CHECK(hotness.of_entry(counts.entries(6)) == Heat::no_data);
  CHECK(hotness.of_entry(counts.entries(outside)) == Heat::no_data);
  CHECK(hotness.of_call_site(make_frequency(1U << 30), counts.entries(6)) == Heat::hot);
  CHECK(hotness.of_call_site(make_frequency(0), counts.entries(6)) == Heat::never_ran);
}

TEST_CASE("under a cap, a call from both arms of a branch is still always made") {
  constexpr int last = 7;
  CallGraph<int> graph;
  graph.add_root(0, Count(1000));
  for (int f = 0; f < last; ++f) {
    for (int arm = 0; arm < 2; ++arm) graph.add_call(f, f + 1, make_frequency(1, 2));
    graph.add_call(0, f + 1, make_frequency(1, 1'000'000));
  }
  graph.add_call(last, last, make_frequency(10));
  graph.add_call(last, 0, make_frequency(1, 1'000'000));
  const auto counts = count_entries(graph);
  REQUIRE(counts.capped_component_count() == 1);
  for (int f = 0; f <= last; ++f) CHECK(*counts.entries(f).count() >= Count(1000));
}

TEST_CASE("an indirect call is shared by weight") {
  Calls graph = make_graph_with_root(1200);
  const auto count = [&](Name name, const Options& options = {}) {
    return count_entries(graph, options).entries(name).count()->value();
  };
  SUBCASE("with unknown targets") {
    graph.add_indirect_call(Name::start, {{Name::a, 3}, {Name::b, 1}, {Name::c, 0}},
                            make_frequency(2), 2);
    graph.add_indirect_call(Name::start, {}, make_frequency(2));
    CHECK(count(Name::a) == 1200);
    CHECK(count(Name::b) == 400);
    CHECK(count(Name::c) == 0);
    Options options;
    options.zero_is_rare = true;
    CHECK(count(Name::c, options) == 1);
  }
  SUBCASE("with weights that are all zero, or overflow") {
    for (const std::uint64_t weight : {std::uint64_t{0}, UINT64_MAX}) {
      const std::vector<Calls::Target> targets{
          {Name::a, weight}, {Name::b, weight}, {Name::a, weight}};
      graph.add_indirect_call(Name::start, targets, make_frequency(1));
    }
    CHECK(count(Name::a) == 1600);
    CHECK(count(Name::b) == 800);
  }
  SUBCASE("with only unknown targets taken") {
    graph.add_indirect_call(Name::start, {{Name::a, 0}}, make_frequency(1), 7);
    CHECK(count(Name::a) == 0);
  }
}

TEST_CASE("roots add to calls, and measured counts replace them") {
  Calls graph = make_graph_with_root(UINT64_MAX - 2);
  graph.add_root(Name::start, Count(1));
  graph.add_call(Name::start, Name::a, make_frequency(2));
  graph.add_call(Name::a, Name::b, make_frequency(1, 8));
  graph.add_call(Name::b, Name::c, make_frequency(9));
  graph.add_call(Name::c, Name::c, make_frequency(9));
  graph.add_root(Name::c, std::nullopt);
  graph.set_entry_count(Name::c, Count(5));
  graph.add_call(Name::c, Name::d, make_frequency(2));
  graph.add_root(Name::d, Count(1));
  const auto counts = count_entries(graph);
  CHECK(counts.entries(Name::start).count() == Count(UINT64_MAX - 1));
  CHECK(counts.entries(Name::a).count()->saturated());
  CHECK(counts.entries(Name::b).count() == Count(std::uint64_t{1} << 62));
  CHECK(counts.entries(Name::c).count() == Count(5));
  CHECK(counts.entries(Name::d).count() == Count(11));
  CHECK_FALSE(counts.entries(Name::d).is_lower_bound());
  CHECK(counts.capped_component_count() == 0);
}

TEST_CASE("never ran and no data stay distinct") {
  Calls graph = make_graph_with_root(10);
  graph.add_call(Name::a, Name::b, make_frequency(1));
  graph.add_call(Name::a, Name::c, make_frequency(0));
  const auto count = [&](Name name) { return count_entries(graph).entries(name).count(); };
  const auto is_lower_bound = [&](Name name) {
    return count_entries(graph).entries(name).is_lower_bound();
  };
  CHECK_FALSE(count(Name::e));
  CHECK_FALSE(count_entries(Calls()).entries(Name::e).has_data());

  SUBCASE("no root reaches it") {
    for (const Name name : {Name::a, Name::b, Name::c}) CHECK_FALSE(count(name));
    graph.add_call(Name::start, Name::b, make_frequency(0));
    CHECK_FALSE(count(Name::b));
    graph.add_call(Name::start, Name::b, make_frequency(2));
    CHECK(count(Name::b) == Count(20));
    CHECK(is_lower_bound(Name::b));
  }
  SUBCASE("its root never ran") {
    graph.add_root(Name::a, Count(0));
    graph.add_call(Name::a, Name::d, std::nullopt);
    for (const Name name : {Name::a, Name::b, Name::c, Name::d}) CHECK(count(name) == Count(0));
  }
  SUBCASE("its root has no count") {
    graph.add_call(Name::start, Name::a, make_frequency(0));
    CHECK(count(Name::b) == Count(0));
    graph.add_root(Name::a, std::nullopt);
    CHECK_FALSE(count(Name::b));
    CHECK(count(Name::c) == Count(0));
  }
  SUBCASE("a call has no frequency") {
    graph.add_indirect_call(Name::start, {{Name::a, 1}, {Name::d, 0}}, std::nullopt);
    CHECK_FALSE(count(Name::b));
    CHECK(count(Name::d) == Count(0));
    CHECK_FALSE(is_lower_bound(Name::start));
  }
  SUBCASE("its expected count is below 1") {
    graph.add_call(Name::start, Name::a, make_frequency(1, 1000));
    CHECK(count(Name::b) == Count(1));
    CHECK(count_entries(graph).entries(Name::b).expected()->to_double() == doctest::Approx(0.01));
  }
}

TEST_CASE("a count beyond a ratio's range has no bound") {
  Calls graph = make_graph_with_root(1);
  graph.add_call(Name::start, Name::a, BlockFrequency::largest());
  graph.add_call(Name::a, Name::b, make_frequency(2));
  const EntryCount entries = count_entries(graph).entries(Name::b);
  CHECK(entries.expected()->saturated());
  CHECK_FALSE(entries.error_bound());
}

TEST_CASE("a null function is refused, and adds nothing") {
  const int function = 0;
  CallGraph<const int*> graph;
  CHECK_MISUSE(graph.add_call(&function, nullptr, make_frequency(1)),
               "CallGraph::add_call: invalid `callee`");
  CHECK_MISUSE(
      graph.add_indirect_call(&function, {{&function, 1}, {nullptr, 1}}, make_frequency(1)),
      "CallGraph::add_indirect_call: invalid `targets`");
  CHECK(graph.function_count() == 0);
}

TEST_CASE("a call graph over the size limits is refused, and is unchanged") {
  Calls graph = make_graph_with_root(1);
  const auto targets = std::views::repeat(Calls::Target{Name::a, 1}, max_edges + 1);
  CHECK_MISUSE(graph.add_indirect_call(Name::b, targets, make_frequency(1)),
               "CallGraph::add_indirect_call: the call graph is too large");
  CHECK(graph.function_count() == 1);
}

TEST_CASE("a call graph is unchanged if any allocation fails") {
  constexpr int function_count = 80;
  const auto describe_graph = [](const CallGraph<int>& graph) {
    const auto counts = count_entries(graph);
    std::vector<std::optional<Ratio>> description{Ratio(graph.function_count())};
    for (int f = 0; f < function_count; ++f) description.push_back(counts.entries(f).expected());
    return description;
  };
  // Each step names new functions, so that every array grows several times.
  const auto apply_step = [](CallGraph<int>& graph, int step) {
    const int first = 3 * step;
    if (step % 4 == 0) graph.add_root(first + 2, Count(7));
    if (step % 4 == 1) graph.add_call(first - 1, first + 2, make_frequency(2));
    if (step % 4 == 2)
      graph.add_indirect_call(first - 1, {{first, 1}, {first + 1, 3}}, make_frequency(1));
    if (step % 4 == 3) graph.set_entry_count(first, Count(5));
  };
  std::size_t failure_count = 0;
  // The first step decides which kind of call meets each reallocation.
  for (int first_step = 0; first_step < 4; ++first_step) {
    CountingResource memory;
    CallGraph<int> graph{Allocator(memory)};
    CallGraph<int> expected;
    const auto fail_each_allocation = [&](CallGraph<int>& target, const auto& change) {
      for (std::size_t allowed_count = 0;; ++allowed_count, ++failure_count) {
        // A copy has no spare capacity, and keeps none from an earlier attempt.
        memory.max_allocations = SIZE_MAX;
        CallGraph<int> attempt = target;
        memory.max_allocations = memory.allocations + allowed_count;
        try {
          change(attempt);
          target = std::move(attempt);
          return;
        } catch (const Misuse&) {
          REQUIRE(describe_graph(attempt) == describe_graph(target));
          // Whatever the failed call left behind must not affect the next one.
          memory.max_allocations = SIZE_MAX;
          change(attempt);
          REQUIRE(describe_graph(attempt) == describe_graph(expected));
        }
      }
    };
    for (int step = first_step; step < 24; ++step) {
      apply_step(expected, step);
      fail_each_allocation(graph, [&](CallGraph<int>& attempt) { apply_step(attempt, step); });
    }
    CallGraph<int> assigned;
    assigned.add_root(1, Count(9));
    fail_each_allocation(assigned, [&](CallGraph<int>& attempt) { attempt = graph; });
    CHECK(describe_graph(assigned) == describe_graph(expected));
  }
  CHECK(failure_count > 200);
}

TEST_CASE("a summary is unchanged if an allocation fails") {
  Graph graph;
  for (int i = 0; i < 100; ++i) graph.add_block();
  for (std::size_t i = 1; i < 100; ++i) graph.add_edge(graph.block(i - 1), graph.block(i), 1);
  CountingResource memory;
  CountSummary summary{Allocator(memory)};
  summary.add(Count(1));
  memory.max_allocations = memory.allocations;
  CHECK_MISUSE(summary.add(propagate(graph), Count(50)), "out of memory");
  memory.max_allocations = SIZE_MAX;
  CHECK(summary.threshold(from_percent(50)) == Count(1));
}

TEST_CASE("a profile and an entry count round a count alike") {
  shapes::Random random(7);
  for (int round = 0; round < 500; ++round) {
    Graph graph;
    const auto branch = graph.add_block(), arm = graph.add_block();
    graph.add_edge(branch, arm, round == 0 ? 1 : random.draw_unconstrained_weight());
    graph.add_edge(branch, graph.add_block(), round == 0 ? 9 : random.draw_unconstrained_weight());
    const Count entries(round == 0 ? 1 : random.draw_unconstrained_weight());
    const auto profile = propagate(graph);
    const Count count = profile.count(arm, entries);
    REQUIRE(count == EntryCount(entries).count_at(profile.frequency(arm)));
    REQUIRE(count.is_zero() == (entries.is_zero() || profile.frequency(arm).is_zero()));
    if (round == 0) CHECK(count == Count(1));
  }
}

TEST_CASE("memory comes from the given allocators") {
  CountingResource graph_memory;
  CountingResource counts_memory;
  const auto program = call_shapes::make_random_scc(300).make_program_with_radius(2, 1);
  {
    Workspace workspace{Allocator(counts_memory)};
    Options options;
    options.allocator = Allocator(counts_memory);
    options.workspace = &workspace;
    CallGraph<std::size_t> graph{Allocator(graph_memory)};
    graph.add_root(0, Count(1));
    for (const auto& call : program.calls) {
      graph.add_call(call.caller, call.callee, make_frequency(call.numerator, call.denominator));
    }
    const std::size_t graph_allocations = graph_memory.allocations;
    CHECK(count_entries(graph, options).capped_component_count() == 1);
    CHECK(graph_memory.allocations == graph_allocations);
    // The result is four arrays.
    const std::size_t before = counts_memory.allocations;
    CHECK(count_entries(graph, options).capped_component_count() == 1);
    CHECK(counts_memory.allocations == before + 4);
  }
  CHECK(graph_memory.in_use + counts_memory.in_use == 0);
}

TEST_CASE("a threshold is the count that completes the share") {
  shapes::Random random(5);
  for (int round = 0; round < 2000; ++round) {
    std::vector<std::uint64_t> counts(1 + random.below(60), 1);
    const std::uint64_t base = random.draw_unconstrained_weight();
    for (std::size_t i = 1; i < counts.size(); ++i) {
      counts[i] = round % 2 == 0 ? random.draw_unconstrained_weight() : base ^ random.below(200);
    }
    const std::uint64_t millionths = 1 + random.below(1'000'000);
    const auto actual =
        make_summary(counts).threshold(*BranchProbability::fraction(millionths, 1'000'000));

    std::sort(counts.begin(), counts.end(), std::greater<>());
    __uint128_t total = 0;
    for (const std::uint64_t count : counts) total += count;
    std::size_t last = 0;
    for (__uint128_t sum = counts[0]; sum < total * millionths / 1'000'000;) sum += counts[++last];
    REQUIRE(actual == Count(counts[last]));
  }
  CHECK(make_summary({98, 1, 1}).threshold(from_percent(99)) == Count(1));
  CHECK(make_summary({99, 1}).threshold(from_percent(99)) == Count(99));
  CHECK(make_summary({99, 1, 0}).threshold(from_percent(100)) == Count(1));
  CHECK(make_summary({99, 1}).threshold(from_percent(0)) == Count::largest());
  CHECK(make_summary({UINT64_MAX, UINT64_MAX, 1}).threshold(from_percent(100)) == Count(1));
}

TEST_CASE("heat of a count") {
  const Hotness hotness(make_summary({900, 90, 9, 1}), from_percent(90), from_percent(100));
  CHECK(hotness.of_count(Count(900)) == Heat::hot);
  CHECK(hotness.of_count(Count(899)) == Heat::warm);
  CHECK(hotness.of_count(Count(2)) == Heat::warm);
  CHECK(hotness.of_count(Count(1)) == Heat::cold);
  CHECK(hotness.of_count(Count(0)) == Heat::never_ran);
  CHECK(hotness.of_count(std::nullopt) == Heat::no_data);
  CHECK(Hotness(make_summary({7, 7, 7})).of_count(Count(7)) == Heat::hot);
  CHECK_MISUSE(Hotness(make_summary({1}), from_percent(90), from_percent(80)),
               "Hotness: `hot_share` (90%) exceeds `cold_share` (80%)");

  for (const CountSummary& empty_summary : {make_summary({}), make_summary({0, 0})}) {
    CHECK_FALSE(Hotness(empty_summary).hot_threshold());
    CHECK(Hotness(empty_summary).of_count(Count(0)) == Heat::never_ran);
    CHECK(Hotness(empty_summary).of_count(Count(5)) == Heat::no_data);
  }
}

TEST_CASE("heat of blocks, call sites and functions") {
  Graph body;
  const auto entry = body.add_block(), loop = body.add_block(), erased = body.add_block(),
             unused = body.add_block(), done = body.add_block();
  body.erase_block(erased);
  body.add_edge(entry, loop, 1);
  body.add_edge(entry, unused, 0);
  body.add_edge(loop, loop, 99'999'999);
  body.add_edge(loop, done, 1);
  const auto profile = propagate(body);
  CountSummary summary;
  summary.add(profile, Count(2));
  summary.add(profile, EntryCount());
  summary.add(Count(1000));
  const Hotness hotness(summary);
  CHECK(hotness.hot_threshold() == Count(200'000'000));
  CHECK(hotness.cold_threshold() == Count(1000));

  CHECK(hotness.of_block(profile, loop, Count(2)) == Heat::hot);
  CHECK(hotness.of_block(profile, done, Count(2)) == Heat::cold);
  CHECK(hotness.of_block(profile, unused, Count(2)) == Heat::never_ran);
  CHECK(hotness.of_block(profile, loop, EntryCount()) == Heat::no_data);
  CHECK_MISUSE(hotness.of_block(profile, erased, Count(2)), "does not know");
  CHECK(hotness.of_call_site(profile.frequency(loop) * from_percent(1), Count(2)) == Heat::warm);
  CHECK(hotness.of_call_site(std::nullopt, Count(2)) == Heat::no_data);
  CHECK(hotness.of_call_site(std::nullopt, Count(0)) == Heat::never_ran);
  CHECK(hotness.of_entry(Count(2)) == Heat::cold);
  CHECK(hotness.of_function(profile, Count(2)) == Heat::hot);
  CHECK(hotness.of_function(profile, Count(0)) == Heat::never_ran);
  CHECK(hotness.of_function(profile, std::optional<Count>()) == Heat::no_data);

  Calls graph = make_graph_with_root(2);
  graph.add_root(Name::start, std::nullopt);
  const EntryCount lower_bound = count_entries(graph).entries(Name::start);
  CHECK(hotness.of_block(profile, loop, lower_bound) == Heat::hot);
  CHECK(hotness.of_block(profile, done, lower_bound) == Heat::no_data);
  CHECK(hotness.of_block(profile, unused, lower_bound) == Heat::never_ran);
}

}  // namespace call_graph_interface_test
