// Frequencies as integers, for hosts that add up costs.
#pragma once

#include <cstdint>

#include "../failure.hpp"
#include "../numbers.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

namespace detail::fault {
[[noreturn]] inline void headroom_too_large(unsigned bits) {
  fail_with("IntegerScale: `headroom_bits` is %u, but must be at most 62 bits", bits);
}
}  // namespace detail::fault

/// Multiplies frequencies by one power of two: the largest that leaves the headroom free.
class IntegerScale {
 public:
  /// `hottest` is the greatest frequency that will be converted. `headroom_bits` is at most 62.
  constexpr IntegerScale(BlockFrequency hottest, unsigned headroom_bits) {
    if (headroom_bits > 62) detail::fault::headroom_too_large(headroom_bits);
    limit_ = UINT64_MAX >> headroom_bits;
    const detail::WideFloat top = detail::NumberAccess::widen(hottest);
    power_ = 63 - static_cast<std::int64_t>(headroom_bits) - (top.is_zero() ? 0 : top.exponent);
  }

  /// Rounds to the nearest. Only 0 gives 0, and nothing gives 2^(64 - headroom) or more.
  [[nodiscard]] constexpr std::uint64_t operator()(BlockFrequency frequency) const noexcept {
    using Access = detail::NumberAccess;
    const detail::WideFloat value = Access::widen(frequency);
    if (value.is_zero()) return 0;
    const std::uint64_t scaled =
        Access::round<Count>(value * detail::WideFloat::power_of_two(power_)).bits();
    if (scaled == 0) return 1;
    return scaled < limit_ ? scaled : limit_;
  }

 private:
  std::uint64_t limit_ = 0;
  std::int64_t power_ = 0;
};

BLOCKFREQ_END_NAMESPACE
