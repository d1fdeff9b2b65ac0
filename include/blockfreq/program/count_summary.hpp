// The counts of all blocks of a program, and the thresholds that cover a share of them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "../detail/support/buffer.hpp"
#include "../numbers.hpp"
#include "../profile.hpp"
#include "entry_count.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// The execution counts of a program's blocks. It takes 8 bytes for each count that is not 0, and
/// its sums are exact, saturated counts included. If the allocator throws, `add` adds nothing.
class CountSummary {
 public:
  /// An empty summary that allocates from `allocator`, or by default with `operator new`.
  explicit CountSummary(Allocator allocator) : counts_(allocator) {}
  CountSummary() = default;

  /// Adds one block's count. An empty `count` adds nothing.
  void add(std::optional<Count> count) {
    if (count && !count->is_zero()) counts_.push_back(count->value());
  }

  /// Adds the count of every block that `profile` knows, for a function with these `entries`.
  template <class G>
  void add(const Profile<G>& profile, const EntryCount& entries) {
    if (entries.count().value_or(Count::zero()).is_zero()) return;
    const auto& storage =
        detail::ProfileState<G>::of_current("CountSummary::add", profile).storage();
    counts_.reserve(std::size_t{counts_.size()} + storage.slot_count());
    storage.for_each_frequency([&](detail::Index /*slot*/, BlockFrequency frequency) {
      add(entries.count_at(frequency));
    });
  }

  /// The greatest count such that the blocks that run at least that often make up `share` of all
  /// executions, rounded down to a whole execution. Empty if nothing ran; the largest count for a
  /// share of 0. Takes linear time on average.
  [[nodiscard]] std::optional<Count> threshold(BranchProbability share) const {
    if (counts_.empty()) return std::nullopt;
    if (share.is_zero()) return Count::largest();

    // Weighted selection: the result is in [first, last), and `above` sums the counts after that.
    detail::Buffer<std::uint64_t> counts = counts_;
    std::uint64_t* first = counts.begin();
    std::uint64_t* last = counts.end();
    const Uint128 required = compute_share(add_counts({}, first, last), share);
    for (Uint128 above; last - first > 1;) {
      std::uint64_t* const middle = first + (last - first) / 2;
      std::nth_element(first, middle, last);
      const Uint128 sum = add_counts(above, middle, last);
      if (sum.high != required.high ? sum.high > required.high : sum.low >= required.low) {
        first = middle;
      } else {
        above = sum;
        last = middle;
      }
    }
    return Count(*first);
  }

 private:
  using Uint128 = detail::Uint128;

  static Uint128 add_counts(Uint128 sum, const std::uint64_t* first, const std::uint64_t* last) {
    for (; first != last; ++first) sum = sum + Uint128{0, *first};
    return sum;
  }

  /// Rounded down, but at least 1. `share` is read to 18 decimals, so that 99% of 100 is 99.
  static Uint128 compute_share(Uint128 total, BranchProbability share) {
    constexpr std::uint64_t denominator = 1'000'000'000'000'000'000;
    const std::uint64_t numerator = share.scale(denominator);
    const auto [quotient, remainder] = detail::divide_wide(total, denominator);
    const Uint128 result =
        detail::multiply_wide(quotient, numerator) +
        Uint128{
            0,
            detail::divide_wide(detail::multiply_wide(remainder, numerator), denominator).quotient};
    return result.high == 0 && result.low == 0 ? Uint128{0, 1} : result;
  }

  detail::Buffer<std::uint64_t> counts_;
};

BLOCKFREQ_END_NAMESPACE
