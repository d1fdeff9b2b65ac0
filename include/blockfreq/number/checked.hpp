// The result type of the `checked_` functions.
#pragma once

#include "../detail/support/config.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// A result, and whether it had to be clamped.
template <class T>
struct [[nodiscard]] Checked {
  /// The result, clamped to the range of `T`.
  T value{};
  /// The true result is outside the range of `T`, or has a zero divisor.
  bool clamped = false;
};

BLOCKFREQ_END_NAMESPACE
