// The one rule for rounding an expected number of executions to a count.
#pragma once

#include "../../numbers.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// `frequency` times `entries`, rounded to the nearest count but at least 1 if it is positive: a
/// count of 0 means that the code never ran.
constexpr Count count_executions(BlockFrequency frequency, WideFloat entries) {
  const WideFloat executions = entries * NumberAccess::widen(frequency);
  if (executions.exponent < 0) return executions.is_zero() ? Count::zero() : Count::one();
  return NumberAccess::round<Count>(executions);
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
