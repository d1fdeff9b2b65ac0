// A number together with how far to trust it. The plain types have no bit to spare for that.
#pragma once

#include <cstdint>

#include "arithmetic.hpp"
#include "checked.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// Where a number came from, least trusted first.
enum class Quality : std::uint8_t {
  guessed,   ///< From a heuristic, or clamped because its inputs contradict each other.
  sampled,   ///< From a sampling profiler.
  adjusted,  ///< Measured, then scaled.
  measured,  ///< From instrumentation, or proved.
};

/// A number and its `Quality`. To compare two, compare their values.
template <class T>
struct [[nodiscard]] Rated {
  /// The number.
  T value{};
  /// Its origin.
  Quality quality = Quality::guessed;

  /// Whether `quality` is `adjusted` or `measured`.
  [[nodiscard]] constexpr bool reliable() const noexcept { return quality >= Quality::adjusted; }
};

template <class T>
Rated(T, Quality) -> Rated<T>;

namespace detail {
constexpr Quality combine_qualities(Quality a, Quality b, Quality limit) noexcept {
  const Quality lower = a < b ? a : b;
  return lower < limit ? lower : limit;
}
}  // namespace detail

/// A result has the lower quality of its operands. A product or quotient is at best `adjusted`, and
/// a clamped result is `guessed`.
template <class A, class B>
constexpr auto operator+(Rated<A> a, Rated<B> b) noexcept
    -> Rated<decltype(checked_add(a.value, b.value).value)> {
  const auto result = checked_add(a.value, b.value);
  return {result.value,
          detail::combine_qualities(a.quality, b.quality,
                                    result.clamped ? Quality::guessed : Quality::measured)};
}
template <class A, class B>
constexpr auto operator-(Rated<A> a, Rated<B> b) noexcept
    -> Rated<decltype(checked_subtract(a.value, b.value).value)> {
  const auto result = checked_subtract(a.value, b.value);
  return {result.value,
          detail::combine_qualities(a.quality, b.quality,
                                    result.clamped ? Quality::guessed : Quality::measured)};
}
template <class A, class B>
constexpr auto operator*(Rated<A> a, Rated<B> b) noexcept
    -> Rated<decltype(checked_multiply(a.value, b.value).value)> {
  const auto result = checked_multiply(a.value, b.value);
  return {result.value,
          detail::combine_qualities(a.quality, b.quality,
                                    result.clamped ? Quality::guessed : Quality::adjusted)};
}
template <class A, class B>
constexpr auto operator/(Rated<A> a, Rated<B> b) noexcept
    -> Rated<decltype(checked_divide(a.value, b.value).value)> {
  const auto result = checked_divide(a.value, b.value);
  return {result.value,
          detail::combine_qualities(a.quality, b.quality,
                                    result.clamped ? Quality::guessed : Quality::adjusted)};
}

BLOCKFREQ_END_NAMESPACE
