// The members that several number types share.
#pragma once

#include <cstdint>
#include <optional>

#if defined(__cpp_impl_three_way_comparison)
#include <compare>
#endif

#include "../detail/numeric/double_bits.hpp"
#include "../detail/numeric/number_access.hpp"
#include "checked.hpp"
#include "integer_argument.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// The members of every number type `T`. Each is 8 bytes, trivially copyable, and 0 by default.
template <class T>
class NumberBase {
 public:
  /// The stored form, the same on every host. Values order as their bits do.
  [[nodiscard]] constexpr std::uint64_t bits() const noexcept { return bits_; }

  /// The inverse of `bits`. Empty if no value has these bits.
  [[nodiscard]] static constexpr std::optional<T> from_bits(std::uint64_t bits) noexcept {
    if (!detail::EncodingOf<T>::is_valid(bits)) return std::nullopt;
    return detail::NumberAccess::adopt<T>(bits);
  }

  /// Whether the value is exactly 0.
  [[nodiscard]] constexpr bool is_zero() const noexcept { return bits_ == 0; }

  /// Compares the stored values, which are totally ordered.
  friend constexpr bool operator==(T a, T b) noexcept { return a.bits() == b.bits(); }
  friend constexpr bool operator!=(T a, T b) noexcept { return a.bits() != b.bits(); }
  friend constexpr bool operator<(T a, T b) noexcept { return a.bits() < b.bits(); }
  friend constexpr bool operator>(T a, T b) noexcept { return a.bits() > b.bits(); }
  friend constexpr bool operator<=(T a, T b) noexcept { return a.bits() <= b.bits(); }
  friend constexpr bool operator>=(T a, T b) noexcept { return a.bits() >= b.bits(); }
#if defined(__cpp_impl_three_way_comparison)
  /// The same order, from C++20 on.
  friend constexpr std::strong_ordering operator<=>(T a, T b) noexcept {
    return a.bits() <=> b.bits();
  }
#endif

 protected:
  // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): QuantityBase derives from it too
  constexpr explicit NumberBase(std::uint64_t stored = 0) noexcept : bits_(stored) {}

 private:
  friend detail::NumberAccess;
  std::uint64_t bits_;
};

/// The members of `BranchProbability`, `Ratio`, `BlockFrequency` and `Count`.
template <class T>
class QuantityBase : public NumberBase<T> {
 public:
  /// The values 0 and 1.
  [[nodiscard]] static constexpr T zero() noexcept { return T(); }
  [[nodiscard]] static constexpr T one() noexcept {
    return detail::NumberAccess::adopt<T>(detail::EncodingOf<T>::one);
  }

  /// The value at which arithmetic saturates.
  [[nodiscard]] static constexpr T largest() noexcept {
    return detail::NumberAccess::adopt<T>(detail::EncodingOf<T>::largest);
  }

  /// Rounded as `T` rounds. Empty for a negative number, a NaN or one above `largest()`.
  [[nodiscard]] static constexpr std::optional<T> from_double(double value) noexcept {
    const std::optional<detail::WideFloat> wide = detail::binary64::widen(value);
    if (!wide) return std::nullopt;
    const detail::CheckedBits rounded = detail::EncodingOf<T>::round(*wide);
    if (rounded.clamped) return std::nullopt;
    return detail::NumberAccess::adopt<T>(rounded.value);
  }

  /// The nearest `double`, ties up. A positive value is clamped to [DBL_MIN, DBL_MAX].
  [[nodiscard]] constexpr double to_double() const noexcept { return checked_to_double().value; }
  constexpr Checked<double> checked_to_double() const noexcept {
    return detail::binary64::round(detail::EncodingOf<T>::widen(this->bits()));
  }

 protected:
  // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): FloatBase derives from it too
  constexpr explicit QuantityBase(std::uint64_t stored = 0) noexcept : NumberBase<T>(stored) {}
};

/// The members of `BlockFrequency` and `Ratio`, the two software floating-point types. Both have
/// 49 significant bits and range from 2^-32767 to 2^32767. Results round to nearest, ties up, and a
/// positive one never becomes 0.
template <class T>
class FloatBase : public QuantityBase<T> {
 public:
  /// `numerator / denominator`. Empty if either is negative or `denominator` is 0.
  [[nodiscard]] static constexpr std::optional<T> fraction(IntegerArgument numerator,
                                                           IntegerArgument denominator) noexcept {
    if (numerator.is_negative() || denominator.is_negative()) return std::nullopt;
    return detail::try_divide<T>(detail::WideFloat::of(numerator.get_bits()),
                                 detail::WideFloat::of(denominator.get_bits()));
  }

  /// Whether the true value is about 2^32767 or more.
  [[nodiscard]] constexpr bool saturated() const noexcept {
    return this->bits() == detail::FloatEncoding::largest;
  }

 private:
  friend T;
  constexpr FloatBase() noexcept = default;
  constexpr explicit FloatBase(detail::WideFloat value) noexcept
      : QuantityBase<T>(detail::FloatEncoding::round(value).value) {}
};

BLOCKFREQ_END_NAMESPACE
