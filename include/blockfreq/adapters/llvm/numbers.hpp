// Conversions between LLVM's number types and the library's.
#pragma once

#include <llvm/Support/BlockFrequency.h>
#include <llvm/Support/BranchProbability.h>
#include <llvm/Support/ScaledNumber.h>

#include <cstdint>
#include <optional>

#include "../../detail/adapters/weight_conversion.hpp"
#include "../../numbers.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// Exact. Empty if `probability` is unknown, or a raw value above 1.
[[nodiscard]] inline std::optional<BranchProbability> from_llvm(
    llvm::BranchProbability probability) {
  return BranchProbability::from_bits(std::uint64_t{probability.getNumerator()} << 32);
}

/// Rounds to the nearest multiple of 2^-31, except that only 0 gives 0 and only 1 gives 1.
[[nodiscard]] inline llvm::BranchProbability to_llvm(BranchProbability probability) {
  const std::uint32_t denominator = llvm::BranchProbability::getDenominator();
  return llvm::BranchProbability::getRaw(detail::round_to_numerator(probability, denominator));
}

/// An empty optional is LLVM's unknown probability.
[[nodiscard]] inline llvm::BranchProbability to_llvm(std::optional<BranchProbability> probability) {
  return probability ? to_llvm(*probability) : llvm::BranchProbability::getUnknown();
}

/// `entry` is LLVM's frequency for one entry of the function. Empty if that is 0.
[[nodiscard]] inline std::optional<BlockFrequency> from_llvm(llvm::BlockFrequency frequency,
                                                             llvm::BlockFrequency entry) {
  return BlockFrequency::fraction(frequency.getFrequency(), entry.getFrequency());
}

/// On the scale where one entry of the function is `entry`. Rounds to the nearest and saturates; a
/// positive product does not become 0.
[[nodiscard]] inline llvm::BlockFrequency to_llvm(BlockFrequency frequency,
                                                  llvm::BlockFrequency entry) {
  if (frequency.is_zero() || entry.getFrequency() == 0) return llvm::BlockFrequency(0);
  const Count scaled = frequency * Count(entry.getFrequency());
  return llvm::BlockFrequency(scaled.is_zero() ? 1 : scaled.value());
}

/// Rounds to a ratio's 49 bits.
template <class Digits>
[[nodiscard]] Ratio from_llvm(const llvm::ScaledNumber<Digits>& number) {
  using detail::WideFloat;
  return detail::NumberAccess::round<Ratio>(WideFloat::of(number.getDigits()) *
                                            WideFloat::power_of_two(number.getScale()));
}

/// Exact within LLVM's narrower range. Beyond it a ratio saturates, or loses bits but stays
/// positive.
[[nodiscard]] inline llvm::ScaledNumber<std::uint64_t> to_llvm(Ratio ratio) {
  using Scaled = llvm::ScaledNumber<std::uint64_t>;
  using detail::WideFloat;
  constexpr std::int64_t min_scale = llvm::ScaledNumbers::MinScale;
  if (ratio.is_zero()) return Scaled::getZero();
  const WideFloat value = detail::NumberAccess::widen(ratio);
  const std::int64_t scale = value.exponent - 63;
  if (scale > llvm::ScaledNumbers::MaxScale) return Scaled::getLargest();
  if (scale >= min_scale) return {value.significand, static_cast<std::int16_t>(scale)};
  const auto digits =
      detail::NumberAccess::round<Count>(value * WideFloat::power_of_two(-min_scale));
  return {digits.is_zero() ? 1 : digits.value(), min_scale};
}

BLOCKFREQ_END_NAMESPACE
