// Integer parameters that keep their sign until it is checked, and reject floating point.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../detail/numeric/faults.hpp"
#include "number_traits.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// The type of a parameter that takes any built-in integer without an implicit conversion that
/// would change its value. Callers pass a plain integer and need not name this type.
class IntegerArgument {
 public:
  /// Keeps the magnitude and the sign of `value`.
  template <class T, number_traits::Require<number_traits::is_integer<T>> = 0>
  constexpr IntegerArgument(T value) noexcept : bits_(static_cast<std::uint64_t>(+value)) {
    if constexpr (std::is_signed_v<T>) is_negative_ = value < 0;
  }

  /// Floating point does not compile.
  template <class T, number_traits::Require<std::is_floating_point_v<T>> = 0,
            class = number_traits::FloatingPointIsNotAnInteger>
  IntegerArgument(T) = delete;

  /// Whether the argument is below 0.
  constexpr bool is_negative() const noexcept { return is_negative_; }

  /// The argument, in two's complement if it is negative.
  constexpr std::uint64_t get_bits() const noexcept { return bits_; }

  /// The argument. A negative one is a failure whose message names `function` and `parameter`.
  constexpr std::uint64_t get_unsigned(const char* function, const char* parameter) const noexcept {
    if (is_negative_) detail::fault::negative_argument({function, parameter}, bits_);
    return bits_;
  }

 private:
  std::uint64_t bits_;
  bool is_negative_ = false;
};

BLOCKFREQ_END_NAMESPACE
