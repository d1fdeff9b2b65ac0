// The number that the rules calculate with.
#pragma once

#include <cstdint>

#include "../numbers.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

class Amount;

namespace detail {
constexpr Amount to_amount(WideFloat value) noexcept;
constexpr WideFloat to_wide_float(Amount amount) noexcept;
}  // namespace detail

/// A frequency, share or weight on its way through a rule, with 64 significant bits and no bound on
/// its range; by default 0. It cannot be subtracted, so rounding errors stay small.
class Amount {
 public:
  constexpr Amount() noexcept = default;

  /// From any of the library's numbers or a non-negative integer, exactly.
  template <class T, number_traits::Require<number_traits::is_number<T>> = 0>
  constexpr Amount(T number) noexcept : value_(detail::NumberAccess::widen(number)) {}
  template <class T, number_traits::Require<number_traits::is_integer<T>> = 0>
  constexpr Amount(T integer) noexcept : Amount(Weight(integer)) {}

  /// Whether it is exactly 0.
  constexpr bool is_zero() const noexcept { return value_.is_zero(); }

  /// The nearest `BlockFrequency`, `Ratio`, `BranchProbability` or `Count`.
  template <class T>
  constexpr T as() const noexcept {
    return detail::NumberAccess::round<T>(value_);
  }

  /// Arithmetic that truncates to 64 bits, and comparisons. Division by 0 gives 0.
  friend constexpr Amount operator+(Amount a, Amount b) noexcept {
    return detail::to_amount(a.value_ + b.value_);
  }
  friend constexpr Amount operator*(Amount a, Amount b) noexcept {
    return detail::to_amount(a.value_ * b.value_);
  }
  friend constexpr Amount operator/(Amount a, Amount b) noexcept {
    return b.is_zero() ? b : detail::to_amount(a.value_ / b.value_);
  }
  friend constexpr Amount& operator+=(Amount& a, Amount b) noexcept { return a = a + b; }
  friend constexpr Amount& operator*=(Amount& a, Amount b) noexcept { return a = a * b; }
  friend constexpr bool operator<(Amount a, Amount b) noexcept { return a.value_ < b.value_; }
  friend constexpr bool operator==(Amount a, Amount b) noexcept { return a.value_ == b.value_; }

 private:
  friend constexpr Amount detail::to_amount(detail::WideFloat value) noexcept;
  friend constexpr detail::WideFloat detail::to_wide_float(Amount amount) noexcept;

  detail::WideFloat value_ = detail::WideFloat::zero();
};

namespace detail {

constexpr Amount to_amount(WideFloat value) noexcept {
  Amount amount;
  amount.value_ = value;
  return amount;
}

constexpr WideFloat to_wide_float(Amount amount) noexcept { return amount.value_; }

/// `|a - b|`. The caller must account for the cancellation.
constexpr Amount absolute_difference(Amount a, Amount b) noexcept {
  return to_amount(absolute_difference(to_wide_float(a), to_wide_float(b)));
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
