// Whether a block, a call site or a function is hot or cold, compared with the whole program.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "../numbers.hpp"
#include "../profile.hpp"
#include "count_summary.hpp"
#include "entry_count.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// How a count compares with the thresholds of a `Hotness`.
enum class Heat : std::uint8_t {
  no_data,    ///< The count is unknown, or is too unreliable to be called cold.
  never_ran,  ///< The count is 0.
  cold,       ///< The count is positive, at most the cold threshold, and not hot.
  warm,       ///< The count is between the thresholds.
  hot,        ///< The count is at least the hot threshold.
};

/// The enumerator's name.
[[nodiscard]] constexpr const char* name_of(Heat heat) noexcept {
  switch (heat) {
    case Heat::never_ran:
      return "never_ran";
    case Heat::cold:
      return "cold";
    case Heat::warm:
      return "warm";
    case Heat::hot:
      return "hot";
    case Heat::no_data:
      break;
  }
  return "no_data";
}

namespace detail::fault {
[[noreturn]] inline void hot_share_exceeds_cold_share(BranchProbability hot_share,
                                                      BranchProbability cold_share) {
  fail_with("Hotness: `hot_share` (%s) exceeds `cold_share` (%s)", to_text(hot_share).c_str(),
            to_text(cold_share).c_str());
}
}  // namespace detail::fault

/// Classifies counts. A count is hot if it is at least the hot threshold. Any other is cold if it
/// is at most the cold threshold.
class Hotness {
 public:
  /// The shares of all executions that the two thresholds cover by default: 99% and 99.9999%.
  static constexpr BranchProbability default_hot_share = *BranchProbability::fraction(99, 100);
  static constexpr BranchProbability default_cold_share =
      *BranchProbability::fraction(999'999, 1'000'000);

  /// Takes the thresholds of `summary` at both shares. It is a failure if `hot_share` is greater.
  explicit Hotness(const CountSummary& summary, BranchProbability hot_share = default_hot_share,
                   BranchProbability cold_share = default_cold_share)
      : hot_(summary.threshold(hot_share)), cold_(summary.threshold(cold_share)) {
    if (hot_share > cold_share) detail::fault::hot_share_exceeds_cold_share(hot_share, cold_share);
  }

  /// The thresholds. Both are empty if nothing in the summary ran.
  [[nodiscard]] std::optional<Count> hot_threshold() const { return hot_; }
  [[nodiscard]] std::optional<Count> cold_threshold() const { return cold_; }

  /// The heat of any count. An empty one is `no_data`.
  [[nodiscard]] Heat of_count(std::optional<Count> count) const {
    if (count && count->is_zero()) return Heat::never_ran;
    if (!count || !hot_) return Heat::no_data;
    if (*count >= *hot_) return Heat::hot;
    return *count <= *cold_ ? Heat::cold : Heat::warm;
  }

  /// The heat of a call.
  /// `frequency` is that of the call's block, or a target's share of it; `caller` has the entries
  /// of the function that it lies in. Neither a lower bound nor a capped count, which stands for
  /// a greater one, can show that anything is cold.
  [[nodiscard]] Heat of_call_site(std::optional<BlockFrequency> frequency,
                                  const EntryCount& caller) const {
    if (!frequency) return caller.count() == Count::zero() ? Heat::never_ran : Heat::no_data;
    const Heat heat = of_count(caller.count_at(*frequency));
    const bool may_be_greater = caller.is_lower_bound() || caller.is_capped();
    return heat == Heat::cold && may_be_greater ? Heat::no_data : heat;
  }

  /// The heat of `block`, in a function with these `entries`.
  template <class G>
  [[nodiscard]] Heat of_block(const Profile<G>& profile, typename Profile<G>::Block block,
                              const EntryCount& entries) const {
    return of_call_site(profile.frequency(block), entries);
  }

  /// The heat of a function by its number of entries alone.
  [[nodiscard]] Heat of_entry(const EntryCount& entries) const {
    return of_call_site(BlockFrequency::one(), entries);
  }

  /// The heat of a function's entry or of its hottest block. Takes time linear in the blocks.
  template <class G>
  [[nodiscard]] Heat of_function(const Profile<G>& profile, const EntryCount& entries) const {
    const BlockFrequency hottest =
        detail::ProfileState<G>::of_current("Hotness::of_function", profile)
            .storage()
            .get_max_frequency();
    return of_call_site((std::max)(hottest, BlockFrequency::one()), entries);
  }

 private:
  std::optional<Count> hot_;
  std::optional<Count> cold_;
};

BLOCKFREQ_END_NAMESPACE
