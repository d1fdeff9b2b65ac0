// Faults reported against production compilers, each reduced to a small input and its right answer.
#include <doctest/doctest.h>

#include <blockfreq/blockfreq.hpp>
#include <blockfreq/io/ostream.hpp>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "fatal.hpp"

using namespace blockfreq;

namespace {

using Probabilities = std::vector<BranchProbability>;

/// The propagated frequency of block 1, in a graph of three blocks where `source` branches to
/// blocks 1 and 2.
BlockFrequency branch_target(std::size_t source, Weight taken, Weight not_taken) {
  Graph graph;
  const Graph::Block blocks[] = {graph.add_block(), graph.add_block(), graph.add_block()};
  if (source != 0) graph.add_edge(blocks[0], blocks[source]);
  graph.add_edge(blocks[source], blocks[1], taken);
  graph.add_edge(blocks[source], blocks[2], not_taken);
  return propagate(graph).frequency(blocks[1]);
}

BlockFrequency frequency_of_side(Weight taken, Weight other) {
  return branch_target(0, taken, other);
}
BlockFrequency frequency_of_loop(Weight again, Weight leave) {
  return branch_target(1, again, leave);
}

}  // namespace

TEST_CASE("LLVM PR 163609: a block over the entry is a ratio, not a probability") {
  const BlockFrequency entry = BlockFrequency::one();
  const BlockFrequency hot = frequency_of_loop(9, 1);
  static_assert(!std::is_constructible_v<BranchProbability, Ratio>);
  CHECK(*ratio_of(hot, entry) == ratio<10>);
  CHECK_FALSE(ratio_of(hot, entry)->to_probability());

  CHECK(at_least(hot, 55_percent, entry));
  for (int percent = 0; percent < 100; ++percent) {
    const BlockFrequency side = frequency_of_side(percent, 100 - percent);
    CHECK(at_least(side, *BranchProbability::from_percent(percent), entry));
    CHECK(side >= entry * *BranchProbability::from_percent(percent));
    CHECK_FALSE(at_least(side, *BranchProbability::from_percent(percent + 1), entry));
  }
  CHECK(at_least(frequency_of_side(11, 9), 55_percent, entry));
}

TEST_CASE("LLVM D138132 and 192165: equal weights of any size give one half each") {
  for (const std::uint64_t weight : {std::uint64_t{1} << 31, std::uint64_t{0}, UINT64_MAX}) {
    const BranchProbability taken = BranchProbability::from_weights(weight, weight);
    CHECK(taken.to_double() == 0.5);
    CHECK(BlockFrequency(6) * taken == BlockFrequency(3));
  }
}

TEST_CASE("LLVM PR 66506: all-zero weights act as no profile") {
  Probabilities exits(4);
  probabilities_from_weights({0, 0, 0, 0}, exits);
  CHECK(exits == Probabilities(4, 25_percent));

  const BranchProbability latch_exit = 10_percent;
  CHECK(exits[0] > latch_exit * 2);
  CHECK(exits[0] < latch_exit * 3);
}

TEST_CASE("LLVM 72323: a sum of 32-bit weights does not wrap") {
  const std::uint32_t taken = 4036289711;
  const std::uint32_t not_taken = 3082835448;
  CHECK((WeightSum() + taken + not_taken).value() == 7119125159);
  CHECK(BranchProbability::from_weights(taken, not_taken).scale(7119125159) == taken);
}

TEST_CASE("LLVM 212520: merging into the largest weight does not wrap") {
  std::uint64_t merged[2] = {};
  merge_weights({UINT64_MAX, 2, 1000}, 0, 1, merged);
  CHECK(merged[0] == UINT64_MAX);
  CHECK(merged[1] == 1000);
}

TEST_CASE("merging two of three largest weights gives two thirds") {
  std::uint64_t merged[2] = {};
  CHECK(merge_weights({UINT64_MAX, UINT64_MAX, UINT64_MAX}, 0, 1, merged).error.is_zero());
  CHECK(merged[0] == 2);
  CHECK(merged[1] == 1);
}

TEST_CASE("LLVM 189021: the disjunction of two even branches is 3:1") {
  const BranchProbability each = BranchProbability::from_weights(65536, 65536);
  const BranchProbability taken = either(each, each);
  std::uint32_t weights[2] = {};
  fit_weights(Probabilities{taken, taken.complement()}, weights);
  CHECK(weights[0] == 3);
  CHECK(weights[1] == 1);
}

TEST_CASE("LLVM D62430: splitting a disjunction keeps its probability") {
  const auto [first, second] = split_or(BranchProbability::from_weights(1, 1));
  CHECK(first == probability<1, 4>);
  CHECK(second == probability<1, 3>);
  CHECK(either(first, second) == 50_percent);
}

TEST_CASE("LLVM 66280: a scaled threshold does not wrap") {
  const std::uint64_t large = std::uint64_t{1} << 62;
  CHECK_FALSE(at_least(Count(large), 60, Count(large)));
  CHECK_FALSE(at_least(BlockFrequency(large), 60, BlockFrequency(large)));
  CHECK_FALSE(at_least(Count::largest(), 60, Count::largest()));
  CHECK_FALSE(at_least(BlockFrequency::largest(), 60, BlockFrequency::largest()));
}

TEST_CASE("LLVM 86496: a difference of counts is clamped to 0, and reports that") {
  CHECK(Count(1) - Count(2) == Count(0));
  CHECK(checked_subtract(Count(1), Count(2)).clamped);
  CHECK_FALSE(checked_subtract(Count(2), Count(2)).clamped);
}

TEST_CASE("OpenJ9 12747: a negative count is rejected") {
  CHECK_FALSE(Count::from_integer(-1));
  CHECK_FATAL(Count(-1), "Count: `executions` is -1, expected at least 0");
}

TEST_CASE(".NET 86965: the rounding remainder does not go to a zero-weight edge") {
  BranchProbability shares[4];
  probabilities_from_weights({1, 1, 1, 0}, shares);
  CHECK(shares[0].bits() + shares[1].bits() + shares[2].bits() == BranchProbability::one().bits());
  CHECK(shares[3].is_zero());
}

TEST_CASE("LLVM 88361: fitting to 32 bits keeps the hottest edge hottest") {
  std::vector<std::uint32_t> fitted(3);
  CHECK(fit_weights({std::uint64_t{1} << 40, 1, 0}, fitted).clamped);
  CHECK(fitted == std::vector<std::uint32_t>{UINT32_MAX, 1, 0});
}

TEST_CASE("LLVM 22: a loop weighted 4000000000:1 runs 4000000001 times") {
  CHECK(frequency_of_loop(4000000000, 1) == BlockFrequency(4000000001));
}
