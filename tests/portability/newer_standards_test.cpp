// What standards after C++17 add: concepts, three-way comparison, ranges and std::format.
#include <doctest/doctest.h>

#include <algorithm>
#include <blockfreq/blockfreq.hpp>
#include <blockfreq/counts.hpp>
#include <blockfreq/io/format.hpp>
#include <blockfreq/io/text_format.hpp>
#include <compare>
#include <concepts>
#include <ranges>
#include <utility>

using namespace blockfreq;

namespace newer_standards_test {

static_assert(std::totally_ordered<BlockFrequency> && std::regular<Count>);
static_assert(std::three_way_comparable<BranchProbability, std::strong_ordering>);

TEST_CASE("three-way comparison") {
  CHECK(std::is_lt(Count(1) <=> Count(2)));
  CHECK(std::is_gt(ratio<3, 2> <=> 100_percent));
  CHECK(std::is_eq(BranchProbability(1, 4) <=> 25_percent));
}

/// A self loop that runs 10 times, and its exit.
struct LoopFixture {
  LoopFixture() {
    graph.add_edge(loop, loop, 9);
    graph.add_edge(loop, exit, 1);
    profile = propagate(graph);
  }

  Graph graph;
  Graph::Block loop = graph.add_block(), exit = graph.add_block();
  Profile<Graph> profile = propagate(graph);
};

/// Counts the elements through a view, which compiles only for a conforming forward range.
template <std::ranges::forward_range Range>
std::ptrdiff_t count_through_view(Range&& range) {
  return std::ranges::distance(std::forward<Range>(range) |
                               std::views::filter([](const auto&) { return true; }));
}

TEST_CASE_FIXTURE(LoopFixture, "every returned range is a std::ranges::forward_range") {
  CHECK(count_through_view(graph.blocks()) == 2);
  CHECK(count_through_view(graph.successors(loop)) == 2);
  CHECK(count_through_view(graph.predecessors(exit)) == 1);
  CHECK(count_through_view(graph.weights(loop)) == 2);
  CHECK(std::ranges::max(graph.weights(loop)) == 9);

  const auto guessed = estimate(graph);
  using Traits = GraphTraits<Estimate<Graph>>;
  CHECK(count_through_view(Traits::blocks(guessed)) == 2);
  CHECK(count_through_view(Traits::successors(guessed, loop)) == 2);
  CHECK(count_through_view(Traits::weights(guessed, loop)) == 2);
  CHECK(count_through_view(guessed.heuristics(loop, 0)) == 0);

  const auto report = verify(graph, profile);
  CHECK(count_through_view(report.findings()) == 0);
  const auto placement = place_counters(graph);
  CHECK(count_through_view(placement.get_counters()) == 2);
  CHECK(count_through_view(CounterTotals(placement)) == 2);
  const Applied applied = split_edge(graph, profile, loop, 1);
  CHECK(count_through_view(applied.new_blocks) == 1);

  static_assert(std::ranges::contiguous_range<ArrayView<const int>>);
  static_assert(std::ranges::contiguous_range<ResultArray<int>>);
  static_assert(std::ranges::sized_range<Graph::Successors>);
}

TEST_CASE("std::format of numbers") {
  CHECK(std::format("{} {} {}", 12.5_percent, BlockFrequency(10), Count(7)) == "12.5% 10 7");
  CHECK(std::format("{} {}", WeightSum() + 3U, Amount(3) / Amount(2)) == "3 1.5");
  CHECK(std::format("{:.3}", probability<1, 3>) == "33.3%");
  CHECK(std::format("{:6}|{:<6}|{:*^7.2}", ratio<3>, ratio<3>, ratio<2, 3>) ==
        "     3|3     |*0.67**");
  CHECK(std::format("{:<<3}{:>2}", Weight(1), Weight(123)) == "1<<123");

  const Count count(1);
  for (const char* invalid : {"{:x}", "{:.}", "{:.x}", "{:05}", "{:99999999999}"}) {
    CHECK_THROWS_AS(static_cast<void>(std::vformat(invalid, std::make_format_args(count))),
                    std::format_error);
  }
}

TEST_CASE("std::format of numbers with annotations") {
  CHECK(std::format("{:16.2}", Rated{ratio<2, 3>, Quality::sampled}) == "  0.67 (sampled)");
  CHECK(std::format("{}", checked_subtract(Count(1), Count(2))) == "0 (clamped)");
  CHECK(std::format("{}", (50_percent).checked_scale_by_inverse(2)) == "4");
  CHECK(std::format("{}", WeightFit{Ratio(2), true}) == "2 (clamped)");
  CHECK(std::format("{}", SplitCondition{25_percent, 50_percent}) == "(25%, 50%)");
  CHECK(std::format("{}", EntryCount()) == "no data");
  CHECK(std::format("{}", EntryCount(Count(1234567890123))) == "1234567890123");

  CallGraph<int> calls;
  calls.add_root(0, Count(10));
  calls.add_call(0, 1, BlockFrequency::fraction(1, 4));
  calls.add_root(1, std::nullopt);
  calls.add_root(2, Count(1));
  calls.add_call(2, 2, BlockFrequency(1));
  Options options;
  options.recursion_visits = 16;
  const auto counts = count_entries(calls, options);
  CHECK(std::format("{} {}", counts.entries(1), counts.entries(2)) == ">=2.5 16 (capped)");
}

TEST_CASE("std::format of enumerations") {
  CHECK(std::format("{:5}|{:>5}", Heat::hot, Heat::cold) == "hot  | cold");
  CHECK(std::format("{}", Heuristic::cold) == name_of(Heuristic::cold));
  CHECK(std::format("{}", Problem()) == name_of(Problem()));
  CHECK(std::format("{}", PropagationError()) == name_of(PropagationError()));
  CHECK(std::format("{}", Refusal::none) == "not refused");
  CHECK(std::format("{} {} {} {}", Quality::guessed, Quality::sampled, Quality::adjusted,
                    Quality::measured) == "guessed sampled adjusted measured");
  CHECK(std::format("{} {} {} {}", CountOrigin::measured, CountOrigin::measured_blocks,
                    CountOrigin::repaired,
                    CountOrigin::sampled) == "measured measured_blocks repaired sampled");
  CHECK(std::format("{} {}", Remainder::before, Remainder::after) == "before after");
  CHECK(std::format("{} {}", EdgeSplitting::allowed, EdgeSplitting::forbidden) ==
        "allowed forbidden");
}

TEST_CASE_FIXTURE(LoopFixture, "std::format of blocks, outcomes and errors") {
  CHECK(std::format("{} {} {}", exit, Graph::Block(), DraftBlock{3}) == "1 none 3");
  CHECK(std::format("{}", graph.successors(loop)) == "[0, 1]");
  CHECK(std::format("{:4}|", to_text(Count(7))) == "7   |");
  CHECK(std::format("{}", TextError{2, "no such block"}) == "line 2: no such block");
  const auto mismatch = check_cfg_hash(graph, compute_cfg_hash(graph) + 1);
  CHECK(std::format("{}", *mismatch) == mismatch->get_message());

  CHECK(std::format("{}", split_edge(graph, profile, loop, 5))
            .starts_with("refused: plan_split_edge: "));
  CHECK(std::format("{}", split_edge(graph, profile, loop, 1)) == "exact");
  Outcome outcome;
  outcome.clamped = outcome.inexact_weights = true;
  CHECK(std::format("{}", outcome) == "applied (clamped) (inexact_weights)");

  graph.set_weight(loop, 0, 3);
  const auto report = verify(graph, profile);
  REQUIRE(!report.ok());
  CHECK(std::format("{}", report) == report.text());
}

struct HostCount : Count {};
static_assert(!std::formattable<HostCount, char>, "a host's own type keeps its own formatter");

}  // namespace newer_standards_test
