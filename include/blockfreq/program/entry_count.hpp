// How often one function is entered, and how reliable that count is.
#pragma once

#include <optional>

#include "../detail/call_graph/function_count_state.hpp"
#include "../detail/profile/execution_count.hpp"
#include "../numbers.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

template <class Function>
class ProgramCounts;

/// A function's entries, unrounded. Its counts are empty where there is no data, and 0 only for
/// code that never ran: they round to the nearest, except that a positive one is at least 1.
class EntryCount {
  using Access = detail::NumberAccess;
  using WideFloat = detail::WideFloat;

 public:
  /// A count without data.
  constexpr EntryCount() { state_.is_lower_bound = true; }

  /// A count that the host has measured, if it has one.
  constexpr EntryCount(Count measured) { state_.entries = Access::widen(measured); }
  constexpr EntryCount(std::optional<Count> measured)
      : EntryCount(measured ? EntryCount(*measured) : EntryCount()) {}

  /// Whether anything is known about the entries. A lower bound of 0 is no data.
  [[nodiscard]] constexpr bool has_data() const {
    return !state_.is_lower_bound || !state_.entries.is_zero();
  }

  /// How often the function is entered.
  [[nodiscard]] constexpr std::optional<Count> count() const {
    return count_at(BlockFrequency::one());
  }

  /// How often a block or call site of this function with that `frequency` runs. For a measured
  /// count, it equals `Profile::count`.
  [[nodiscard]] constexpr std::optional<Count> count_at(BlockFrequency frequency) const {
    if (!has_data()) return std::nullopt;
    return detail::count_executions(frequency, state_.entries);
  }

  /// The count with its fraction, and beyond the range of a `Count`.
  [[nodiscard]] constexpr std::optional<Ratio> expected() const {
    if (!has_data()) return std::nullopt;
    return Access::round<Ratio>(state_.entries);
  }

  /// Whether the function may also be called an unknown number of times.
  [[nodiscard]] constexpr bool is_lower_bound() const { return state_.is_lower_bound; }

  /// Whether the function lies in a capped component, or is called from one, directly or
  /// indirectly.
  [[nodiscard]] constexpr bool is_capped() const { return state_.is_capped; }

  /// Whether the count depends on a component that was iterated instead of eliminated.
  [[nodiscard]] constexpr bool is_approximate() const { return state_.is_approximate; }

  /// A proved bound on the relative error of `expected()`, that of rounding the given frequencies
  /// included. Empty if there is no data, the count is capped or out of range, or no bound under
  /// 1/3 could be proved.
  [[nodiscard]] constexpr std::optional<Ratio> error_bound() const {
    if (!has_data() || state_.error_bound >= detail::unbounded_error ||
        detail::FloatEncoding::round(state_.entries).clamped) {
      return std::nullopt;
    }
    if (state_.entries.is_zero()) return Ratio::zero();
    const WideFloat sum = detail::to_wide_float(state_.error_bound + detail::rate_error);
    return Access::round<Ratio>(sum / absolute_difference(WideFloat::one(), sum));
  }

 private:
  template <class Function>
  friend class ProgramCounts;
  explicit constexpr EntryCount(const detail::FunctionCountState& state) : state_(state) {}

  detail::FunctionCountState state_;
};

BLOCKFREQ_END_NAMESPACE
