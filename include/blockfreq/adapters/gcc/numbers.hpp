// Conversions between GCC's number types and the library's.
#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>

#include "../../detail/adapters/gcc/store_probabilities.hpp"
#include "../../detail/adapters/weight_conversion.hpp"
#include "../../numbers.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// Exact. Empty if `probability` is uninitialized.
[[nodiscard]] inline std::optional<BranchProbability> from_gcc(profile_probability probability) {
  if (!probability.initialized_p()) return std::nullopt;
  return BranchProbability::fraction(probability.value(), detail::gcc::probability_denominator);
}

/// Rounds to the nearest multiple of 2^-27, except that only 0 gives 0 and only 1 gives 1.
[[nodiscard]] inline profile_probability to_gcc(BranchProbability probability,
                                                profile_quality quality = GUESSED) {
  const std::uint32_t numerator =
      detail::round_to_numerator(probability, detail::gcc::probability_denominator);
  return detail::gcc::make_probability(numerator, quality);
}

/// Empty if `count` is uninitialized, or is a guess that has a meaning only within its function.
[[nodiscard]] inline std::optional<Count> from_gcc(profile_count count) {
  const profile_count executions = count.ipa();
  if (!executions.initialized_p()) return std::nullopt;
  return Count(executions.value());
}

/// How often `body` was called. Empty if it has no CFG, or `from_gcc` gives no count. Prefer it to
/// the count of ENTRY, to which GCC adds one for each computed goto that the function executes.
[[nodiscard]] inline std::optional<Count> read_entry_count(const ::function& body) {
  if (body.cfg == nullptr) return std::nullopt;
  return from_gcc(detail::gcc::get_entry_count(body));
}

/// Saturates at GCC's limit, 2^60 - 2.
[[nodiscard]] inline profile_count to_gcc(Count count, profile_quality quality = GUESSED) {
  constexpr std::uint64_t limit = profile_count::max_count;
  return profile_count::from_gcov_type(
      static_cast<gcov_type>(count.value() < limit ? count.value() : limit), quality);
}

/// A block's frequency, from its count and that of its function's entry block, which may be local
/// guesses. Empty if either is uninitialized, they are in different units, or `entry` is 0.
[[nodiscard]] inline std::optional<BlockFrequency> from_gcc(profile_count count,
                                                            profile_count entry) {
  if (!count.initialized_p() || !entry.initialized_p()) return std::nullopt;
  if (count.nonzero_p() && !count.compatible_p(entry)) return std::nullopt;
  return BlockFrequency::fraction(count.value(), entry.value());
}

/// A frequency or ratio, to the nearest of `sreal`'s 30 bits.
template <class T,
          number_traits::Require<std::is_same_v<T, BlockFrequency> || std::is_same_v<T, Ratio>> = 0>
[[nodiscard]] sreal to_gcc(T value) {
  const detail::WideFloat wide = detail::NumberAccess::widen(value);
  if (wide.is_zero()) return 0;
  return {static_cast<std::int64_t>(wide.significand >> 2), static_cast<int>(wide.exponent - 61)};
}

/// Exact within the range of `T`, which is `Ratio` or `BlockFrequency`, and clamped outside it.
/// Empty if `value` is negative.
template <class T = Ratio, class Real, number_traits::Require<std::is_same_v<Real, sreal>> = 0>
[[nodiscard]] std::optional<T> from_gcc(Real value) {
  static_assert(std::is_same_v<T, BlockFrequency> || std::is_same_v<T, Ratio>,
                "an sreal converts to a Ratio or a BlockFrequency");
  if (value < 0) return std::nullopt;
  if (value == 0) return T::zero();
  // An sreal hides its exponent, so search for the one that leaves a 30-bit integer.
  int exponent = -(1 << 16);
  for (int step = 1 << 16; step != 0; step /= 2) {
    if (value >= sreal(1, exponent + step)) exponent += step;
  }
  const bool in_range = exponent > -(1 << 16) && exponent < (1 << 16) - 1;
  const std::int64_t significand = in_range ? value.shift(29 - exponent).to_int() : 1 << 29;
  return detail::NumberAccess::round<T>(
      detail::WideFloat::of(static_cast<std::uint64_t>(significand), exponent - 29));
}

BLOCKFREQ_END_NAMESPACE
