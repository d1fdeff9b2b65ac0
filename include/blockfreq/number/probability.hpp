// Branch probabilities, in 63-bit fixed point.
#pragma once

#include <cstdint>
#include <optional>

#include "../detail/numeric/encoding.hpp"
#include "../detail/numeric/faults.hpp"
#include "../detail/numeric/power.hpp"
#include "../detail/numeric/unrounded.hpp"
#include "checked.hpp"
#include "integer_argument.hpp"
#include "number_base.hpp"
#include "weight.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// A number in [0, 1], in steps of 2^-63; by default 0. Results round to the nearest step, except
/// that a positive result never becomes 0 and a result below 1 never becomes 1.
class BranchProbability : public QuantityBase<BranchProbability> {
 public:
  constexpr BranchProbability() noexcept = default;

#if defined(__cpp_consteval)
  /// `numerator / denominator`, checked at compile time. It needs C++20.
  consteval BranchProbability(IntegerArgument numerator, IntegerArgument denominator) noexcept {
    const std::optional<BranchProbability> checked = fraction(numerator, denominator);
    if (!checked) detail::fault::probability_is_not_between_0_and_1();
    *this = *checked;
  }
#endif

  /// The probability 1/2.
  [[nodiscard]] static constexpr BranchProbability even() noexcept {
    return BranchProbability(Encoding::one / 2);
  }

  /// `taken` over the true sum of both; 1/2 if both are 0. Swapping them gives the complement.
  [[nodiscard]] static constexpr BranchProbability from_weights(Weight taken,
                                                                Weight not_taken) noexcept {
    if (taken == not_taken) return even();
    const detail::Uint128 a{0, taken.value()};
    const detail::Uint128 b{0, not_taken.value()};
    // Rounding the rarer side, whichever it is, keeps ties symmetric.
    const bool rare = taken < not_taken;
    const BranchProbability rarer = from_steps(detail::unrounded_share(rare ? a : b, a + b));
    return rare ? rarer : rarer.complement();
  }

  /// `numerator / denominator`. Empty if that is outside [0, 1] or `denominator` is 0.
  [[nodiscard]] static constexpr std::optional<BranchProbability> fraction(
      IntegerArgument numerator, IntegerArgument denominator) noexcept {
    if (numerator.is_negative() || denominator.is_negative()) return std::nullopt;
    if (denominator.get_bits() == 0 || numerator.get_bits() > denominator.get_bits())
      return std::nullopt;
    return from_weights(numerator.get_bits(), denominator.get_bits() - numerator.get_bits());
  }

  /// `percent / 100`. Empty unless `0 <= percent <= 100`.
  [[nodiscard]] static constexpr std::optional<BranchProbability> from_percent(
      IntegerArgument percent) noexcept {
    return fraction(percent, 100);
  }

  /// Whether the value is exactly 1.
  [[nodiscard]] constexpr bool is_one() const noexcept { return bits() == Encoding::one; }

  /// One minus this, exactly.
  [[nodiscard]] constexpr BranchProbability complement() const noexcept {
    return BranchProbability(Encoding::one - bits());
  }

  /// This to the power `exponent`, within one step. Any zeroth power is 1.
  [[nodiscard]] constexpr BranchProbability pow(IntegerArgument exponent) const noexcept {
    if (exponent.get_unsigned("BranchProbability::pow", "exponent") == 0 || is_one()) return one();
    return round_half_steps(detail::raise_fraction(bits() << 1, exponent.get_bits()).high);
  }

  /// The inverse of `pow`, within one step. A degree of 0 is a failure.
  [[nodiscard]] constexpr BranchProbability root(IntegerArgument degree) const noexcept {
    if (degree.get_unsigned("BranchProbability::root", "degree") == 0) detail::fault::zeroth_root();
    if (is_zero() || is_one()) return *this;
    return round_half_steps(detail::find_fraction_root(bits() << 1, degree.get_bits()));
  }

  /// `amount` times this, to the nearest integer, ties up. It cannot overflow.
  [[nodiscard]] constexpr std::uint64_t scale(IntegerArgument amount) const noexcept {
    const detail::Uint128 product =
        detail::multiply_wide(amount.get_unsigned("BranchProbability::scale", "amount"), bits());
    return 2 * product.high + (((product.low >> 62) + 1) >> 1);
  }

  /// `amount` over this, to the nearest integer, ties up, and at most 2^64 - 1. Over a zero
  /// probability, 0 stays 0 and all else saturates.
  [[nodiscard]] constexpr std::uint64_t scale_by_inverse(IntegerArgument amount) const noexcept {
    return checked_scale_by_inverse(amount).value;
  }
  constexpr Checked<std::uint64_t> checked_scale_by_inverse(IntegerArgument amount) const noexcept {
    return detail::scale_steps<detail::IntegerEncoding>(
        amount.get_unsigned("BranchProbability::scale_by_inverse", "amount"), Encoding::one,
        bits());
  }

 private:
  using Encoding = detail::ProbabilityEncoding;

  constexpr explicit BranchProbability(std::uint64_t steps) noexcept : QuantityBase(steps) {}

  static constexpr BranchProbability from_steps(detail::Unrounded steps) noexcept {
    return BranchProbability(Encoding::round_steps(steps).value);
  }

  /// Rounds a truncated power or root of this, which is positive whenever this is.
  constexpr BranchProbability round_half_steps(std::uint64_t half_steps) const noexcept {
    return from_steps({half_steps >> 1, (half_steps & 1) != 0, !is_zero()});
  }
};

BLOCKFREQ_END_NAMESPACE
