// Numbers as text, without the heap, a locale or floating point.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../detail/numeric/number_formatter.hpp"
#include "number_traits.hpp"
#include "probability.hpp"
#include "weight.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// The result of `to_text`. It owns its characters.
class NumberText {
 public:
  /// An empty string.
  constexpr NumberText() noexcept = default;

  /// The same as `to_text(value, digits)`.
  template <class T, number_traits::Require<number_traits::is_number<T>> = 0>
  constexpr NumberText(T value, int digits) noexcept {
    if (digits < 1) digits = 1;
    if (digits > most_digits) digits = most_digits;
    detail::NumberFormatter formatter(characters_);
    formatter.write_number(value, digits);
    size_ = formatter.size();
    BLOCKFREQ_ASSERT(size_ < sizeof characters_);
  }

  /// The significant digits that `to_text` writes by default, and at most.
  static constexpr int default_digits = 6;
  static constexpr int most_digits = 15;

  /// The characters, null-terminated, and their number without the terminator.
  [[nodiscard]] constexpr const char* c_str() const noexcept { return characters_; }
  [[nodiscard]] constexpr std::size_t size() const noexcept { return size_; }

 private:
  char characters_[31] = {};
  std::uint8_t size_ = 0;
};

/// Any number type as text: a probability as "12.5%", a frequency or ratio as by printf's %g, the
/// others in full. A saturated value starts with ">=". `digits` is clamped to [1, 15], and for a
/// probability to [2, 15].
template <class T, number_traits::Require<number_traits::is_number<T>> = 0>
[[nodiscard]] constexpr NumberText to_text(T value,
                                           int digits = NumberText::default_digits) noexcept {
  return {value, digits};
}

BLOCKFREQ_END_NAMESPACE
