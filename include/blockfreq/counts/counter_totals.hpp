// Merges the counter values of several runs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "../detail/numeric/range.hpp"
#include "cfg_hash.hpp"
#include "counter_placement.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// The weighted sums of one function's counter values over any number of runs. It is a range of
/// `std::uint64_t`, for `reconstruct_counts`. Sums saturate at 2^64 - 1.
class CounterTotals {
 public:
  /// `counter_count` zeros, for the placement whose `get_hash()` is `hash`.
  CounterTotals(std::uint64_t hash, std::size_t counter_count, Allocator allocator = {})
      : values_(allocator, counter_count, 0), hash_(hash) {}

  /// A zero for each counter of `placement`.
  template <class G>
  explicit CounterTotals(const CounterPlacement<G>& placement, Allocator allocator = {})
      : CounterTotals(placement.get_hash(), placement.get_counters().size(), allocator) {}

  /// Adds `weight` times `values`, a range of `std::uint64_t` that was stored with `hash`. If they
  /// belong to another CFG or placement, it returns an error and changes nothing.
  template <class Values>
  [[nodiscard]] std::optional<CountsError> add_run(std::uint64_t hash, const Values& values,
                                                   IntegerArgument weight = 1) {
    using Message = detail::ShortText<200>;
    using detail::Printed;
    const std::uint64_t factor = weight.get_unsigned("CounterTotals::add_run", "weight");
    if (hash != hash_) {
      return CountsError(
          CountsError::Kind::hash_mismatch,
          Message::format("CounterTotals::add_run: the values are for another CFG or "
                          "counter placement: `hash` is %016llx, expected %016llx",
                          Printed{hash}, Printed{hash_})
              .text);
    }
    if (const std::size_t value_count = detail::count_elements(values); value_count != size()) {
      return CountsError(
          CountsError::Kind::size_mismatch,
          Message::format("CounterTotals::add_run: the size of `values` is %llu, but "
                          "the number of counters is %llu",
                          Printed{value_count}, Printed{size()})
              .text);
    }
    std::uint64_t* total = values_.begin();
    for (const std::uint64_t value : values) {
      const detail::Uint128 sum = detail::multiply_wide(value, factor) + detail::Uint128{0, *total};
      *total++ = sum.high == 0 ? sum.low : UINT64_MAX;
    }
    return std::nullopt;
  }

  /// The hash to store with the totals.
  [[nodiscard]] std::uint64_t get_hash() const { return hash_; }

  /// The totals, in the order of the counters.
  [[nodiscard]] const std::uint64_t* begin() const { return values_.begin(); }
  [[nodiscard]] const std::uint64_t* end() const { return values_.end(); }
  [[nodiscard]] std::size_t size() const { return values_.size(); }

 private:
  detail::Buffer<std::uint64_t> values_;
  std::uint64_t hash_;
};

BLOCKFREQ_END_NAMESPACE
