// The code in docs/numbers.md.
#undef NDEBUG
#include <blockfreq/numbers.hpp>
#include <cassert>
#include <cstdint>
#include <cstring>

using namespace blockfreq;

namespace {

void show_arithmetic() {
  constexpr BranchProbability taken = BranchProbability::from_weights(11, 9);
  constexpr BlockFrequency entry = BlockFrequency::one();
  constexpr BlockFrequency block = entry * taken;

  static_assert(at_least(block, 55_percent, entry));
  static_assert(block * Count(1000) == Count(550));
  static_assert(*ratio_of(entry, block) > ratio<9, 5>);
  static_assert(checked_subtract(Count(1), Count(2)).clamped);
  assert(std::strcmp(to_text(taken).c_str(), "55%") == 0);
}

void show_conditions() {
  constexpr auto split = split_or(50_percent);
  static_assert(split.first == 25_percent && split.second == probability<1, 3>);
  static_assert(either(split.first, split.second) == 50_percent);
}

void show_weight_edits() {
  const std::uint64_t before[] = {UINT64_MAX, UINT64_MAX, UINT64_MAX};
  std::uint32_t after[2];
  const WeightFit fit = merge_weights(before, 0, 1, after);
  assert(after[0] == 2 && after[1] == 1 && fit.error.is_zero());
}

void show_quality() {
  constexpr Rated calls{Count(1000), Quality::measured};
  constexpr Rated hot_calls = calls * Rated{80_percent, Quality::guessed};
  static_assert(hot_calls.value == Count(800) && !hot_calls.reliable());
}

}  // namespace

int main() {
  show_arithmetic();
  show_conditions();
  show_weight_edits();
  show_quality();
}
