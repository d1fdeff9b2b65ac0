// Edge weights and their sums.
#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>

#include "../detail/numeric/faults.hpp"
#include "checked.hpp"
#include "integer_argument.hpp"
#include "number_base.hpp"
#include "number_traits.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// How often an edge is taken, relative to its siblings. Any integer converts to it.
class Weight : public NumberBase<Weight> {
 public:
  constexpr Weight() noexcept = default;

  /// A negative `weight` is a failure.
  template <class T, number_traits::Require<number_traits::is_integer<T>> = 0>
  constexpr Weight(T weight) noexcept : NumberBase(static_cast<std::uint64_t>(+weight)) {
    if (IntegerArgument(weight).is_negative()) detail::fault::negative_weight(bits());
  }

  /// Floating point does not compile.
  template <class T, number_traits::Require<std::is_floating_point_v<T>> = 0,
            class = number_traits::FloatingPointIsNotAWeight>
  Weight(T) = delete;

  /// For unvalidated input: empty if `weight` is negative.
  [[nodiscard]] static constexpr std::optional<Weight> from_integer(
      IntegerArgument weight) noexcept {
    return weight.is_negative() ? std::nullopt : from_bits(weight.get_bits());
  }

  /// The value as an integer.
  [[nodiscard]] constexpr std::uint64_t value() const noexcept { return bits(); }
};

/// A total of weights that saturates at 2^64 - 1. Do not divide by it:
/// `probabilities_from_weights` uses the true sum.
class WeightSum : public NumberBase<WeightSum> {
 public:
  /// An empty sum.
  constexpr WeightSum() noexcept : NumberBase(0) {}

  /// The value as an integer.
  [[nodiscard]] constexpr std::uint64_t value() const noexcept { return bits(); }

  /// Whether the true sum is 2^64 - 1 or more.
  [[nodiscard]] constexpr bool saturated() const noexcept { return bits() == UINT64_MAX; }
};

/// `a + b`, at most 2^64 - 1.
constexpr Checked<WeightSum> checked_add(WeightSum a, Weight b) noexcept {
  return detail::NumberAccess::adopt<WeightSum>(detail::IntegerEncoding::sum(a.value(), b.value()));
}
constexpr Checked<WeightSum> checked_add(WeightSum a, WeightSum b) noexcept {
  return checked_add(a, Weight(b.value()));
}

BLOCKFREQ_END_NAMESPACE
