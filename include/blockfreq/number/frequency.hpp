// Block frequencies and ratios, the two software floating-point types.
#pragma once

#include <optional>

#include "../detail/numeric/number_access.hpp"
#include "count.hpp"
#include "integer_argument.hpp"
#include "number_base.hpp"
#include "probability.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// Executions per entry of the function; by default 0.
class BlockFrequency : public FloatBase<BlockFrequency> {
 public:
  constexpr BlockFrequency() noexcept = default;

  /// A negative `per_entry` is a failure.
  constexpr explicit BlockFrequency(IntegerArgument per_entry) noexcept
      : FloatBase(detail::WideFloat::of(per_entry.get_unsigned("BlockFrequency", "per_entry"))) {}
};

/// A factor with no unit, such as one frequency over another; by default 0. It may exceed 1.
class Ratio : public FloatBase<Ratio> {
 public:
  constexpr Ratio() noexcept = default;

  /// A negative `factor` is a failure.
  constexpr explicit Ratio(IntegerArgument factor) noexcept
      : FloatBase(detail::WideFloat::of(factor.get_unsigned("Ratio", "factor"))) {}

  /// Every probability is a ratio, so the two compare, at a ratio's precision.
  constexpr Ratio(BranchProbability share) noexcept
      : FloatBase(detail::NumberAccess::widen(share)) {}

  /// The nearest probability. Empty if this exceeds 1.
  [[nodiscard]] constexpr std::optional<BranchProbability> to_probability() const noexcept {
    if (*this > one()) return std::nullopt;
    return detail::NumberAccess::round<BranchProbability>(detail::NumberAccess::widen(*this));
  }
};

/// A block's frequency, from its count and that of its function. Empty if the latter is 0.
[[nodiscard]] constexpr std::optional<BlockFrequency> frequency_of(Count block,
                                                                   Count entry) noexcept {
  return BlockFrequency::fraction(block.value(), entry.value());
}

BLOCKFREQ_END_NAMESPACE
