// Operands for the number types: their boundary values, and seeded random ones that favor rounding
// ties and carries. All of it is constexpr, and the same on every host.
#pragma once

#include <blockfreq/numbers.hpp>
#include <cstdint>

namespace samples {

using namespace blockfreq;

inline constexpr std::uint64_t max_uint64 = UINT64_MAX;

constexpr std::uint64_t bit(int position) { return std::uint64_t{1} << position; }

/// The bits of the frequency or ratio `(1 + fraction / 2^48) * 2^exponent`.
constexpr std::uint64_t float_bits(std::int64_t exponent, std::uint64_t fraction = 0) {
  return (static_cast<std::uint64_t>(exponent + 32768) << 48) + fraction;
}

/// The bits of one value of each kind.
struct Operand {
  std::uint64_t integer;
  std::uint64_t steps;
  std::uint64_t floating;

  constexpr Count count() const { return Count(integer); }
  constexpr BranchProbability probability() const { return *BranchProbability::from_bits(steps); }
  constexpr Ratio ratio() const { return *Ratio::from_bits(floating); }
  constexpr BlockFrequency frequency() const { return *BlockFrequency::from_bits(floating); }
};

inline constexpr Operand boundaries[] = {
    {0, 0, 0},
    {1, 1, float_bits(-32767)},
    {2, 2, float_bits(-32767, 1)},
    {3, 3, float_bits(-16384, bit(48) - 1)},
    {10, bit(31), float_bits(-64)},
    {bit(31), bit(32) - 1, float_bits(-63)},
    {bit(32) - 1, bit(32), float_bits(-49)},
    {bit(32), bit(61), float_bits(-1)},
    {bit(49) + 1, bit(63) / 3, float_bits(-1, bit(48) - 1)},
    {bit(53) + 1, bit(62) - 1, float_bits(0)},
    {bit(62), bit(62), float_bits(0, 1)},
    {max_uint64 / 3, bit(62) + 1, float_bits(0, bit(47))},
    {bit(63) - 1, bit(62) + bit(61), float_bits(63, bit(48) - 1)},
    {bit(63), bit(63) - bit(14), float_bits(64)},
    {bit(63) + 1, bit(63) - 2, float_bits(16384)},
    {max_uint64 - 1, bit(63) - 1, float_bits(32766, bit(48) - 1)},
    {max_uint64, bit(63), float_bits(32767)},
};

/// SplitMix64.
class Random {
 public:
  constexpr explicit Random(std::uint64_t seed) : state_(seed) {}

  constexpr std::uint64_t uniform() {
    std::uint64_t mixed = state_ += 0x9E3779B97F4A7C15;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB;
    return mixed ^ (mixed >> 31);
  }

  constexpr std::uint64_t below(std::uint64_t bound) { return uniform() % bound; }

  /// Of any length, and often with long runs of zeros or ones, which make ties and carries.
  constexpr std::uint64_t integer() {
    const std::uint64_t choice = uniform();
    std::uint64_t value = uniform();
    if ((choice & 1) != 0) value >>= (choice >> 8) & 63;
    if ((choice & 6) == 0) value <<= (choice >> 16) & 63;
    return (choice & 24) == 0 ? ~value : value;
  }

  constexpr Operand operand() {
    const std::uint64_t whole = integer();
    const std::uint64_t half = integer();
    const std::uint64_t max_exponent = below(4096) == 0 ? 32766 : 40;
    const auto exponent = static_cast<std::int64_t>(below(2 * max_exponent) - max_exponent);
    return {whole, half / 2 + half % 2, float_bits(exponent, integer() >> 16)};
  }

 private:
  std::uint64_t state_;
};

}  // namespace samples
