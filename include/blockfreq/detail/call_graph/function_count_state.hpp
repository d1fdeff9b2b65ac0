// The entry count of one function, with its error bound and its flags.
#pragma once

#include <algorithm>
#include <cstdint>

#include "../numeric/wide_float.hpp"
#include "../support/buffer.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// A sum of relative error bounds, in units of 2^-63. Errors whose bounds add up to `d` compound to
/// at most `d / (1 - d)`.
using RelativeErrorBound = std::uint64_t;
/// A sum of this value or more means that there is no bound.
inline constexpr RelativeErrorBound unbounded_error = RelativeErrorBound{1} << 61;
/// Twice the rounding error of a stored frequency, which also covers one product with it.
inline constexpr RelativeErrorBound rate_error = RelativeErrorBound{1} << 15;
/// Twice the truncation error of one operation.
inline constexpr RelativeErrorBound operation_error = 2;

constexpr WideFloat to_wide_float(RelativeErrorBound bound) { return WideFloat::of(bound, -63); }

/// Rounds `error` up, with a margin for the few rounded operations that computed it.
constexpr RelativeErrorBound to_error_bound(WideFloat error) {
  if (!(error < to_wide_float(unbounded_error))) return unbounded_error;
  const std::uint64_t units = error.exponent < -63 ? 0 : error.significand >> -error.exponent;
  return units + (units >> 32) + 2;
}

/// The contents of an `EntryCount`.
struct FunctionCountState {
  WideFloat entries = WideFloat::zero();
  RelativeErrorBound error_bound = 0;
  /// The capped component that contains the function itself, or `no_index`.
  Index capped_component = no_index;
  /// These flags propagate from callers to callees.
  bool is_capped = false;
  bool is_approximate = false;
  bool is_lower_bound = false;

  /// Records that `entries` is a positive combination that includes the entries of `source`.
  constexpr void add_dependency(const FunctionCountState& source) {
    error_bound = (std::max)(error_bound, source.error_bound);
    is_capped |= source.is_capped;
    is_approximate |= source.is_approximate;
  }

  constexpr void add_error(RelativeErrorBound error) {
    error_bound = (std::min)(error_bound + error, unbounded_error);
  }
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
