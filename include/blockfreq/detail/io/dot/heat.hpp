// The color and the line width that stand for a frequency.
#pragma once

#include <cstdint>
#include <string>

#include "../../../numbers.hpp"
#include "../append.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::dot {

/// A logarithmic scale with once per entry in the middle. Each half is scaled independently, so
/// that one very cold block does not make all loops look alike.
class HeatScale {
 public:
  void add_frequency(BlockFrequency frequency) {
    if (frequency.is_zero()) return;
    if (hottest_ < frequency) hottest_ = frequency;
    if (frequency < coldest_) coldest_ = frequency < coldest_limit ? coldest_limit : frequency;
  }

  /// From blue through cream to red, all light enough for black text. Gray for frequency 0.
  void append_color(std::string& output, BlockFrequency frequency) const {
    if (frequency.is_zero()) {
      output += "\"#E4E4E4\"";
      return;
    }
    constexpr unsigned char stops[][3] = {
        {116, 173, 219}, {190, 222, 240}, {255, 250, 222}, {253, 184, 99}, {244, 88, 66}};
    constexpr unsigned levels_per_stop = middle_level / 2;
    const unsigned level = get_level(frequency);
    const unsigned stop = level == 2 * middle_level ? 3 : level / levels_per_stop;
    const unsigned offset = level - stop * levels_per_stop;
    output += "\"#";
    for (int channel = 0; channel < 3; ++channel) {
      const unsigned weighted_sum =
          stops[stop][channel] * (levels_per_stop - offset) + stops[stop + 1][channel] * offset;
      append_hex(output, static_cast<unsigned char>(weighted_sum / levels_per_stop));
    }
    output += '"';
  }

  /// In points: from 0.5, through 1.8 for once per entry, to 6.
  void append_width(std::string& output, BlockFrequency frequency) const {
    const unsigned level = get_level(frequency);
    const unsigned tenths = level < middle_level ? 5 + 13 * level / middle_level
                                                 : 18 + 42 * (level - middle_level) / middle_level;
    append_number(output, tenths / 10, '.');
    append_number(output, tenths % 10, ' ');
  }

 private:
  static constexpr unsigned middle_level = 128;
  static constexpr BlockFrequency coldest_limit = *BlockFrequency::fraction(1, 1'000'000);

  /// From 0 to `2 * middle_level`.
  unsigned get_level(BlockFrequency frequency) const {
    if (frequency <= coldest_) return 0;
    if (frequency >= hottest_) return 2 * middle_level;
    // The bits of a float approximate its logarithm.
    constexpr std::uint64_t one = BlockFrequency::one().bits();
    const std::uint64_t bits = frequency.bits();
    if (bits < one) return middle_level - count_levels(one - bits, one - coldest_.bits());
    return middle_level + count_levels(bits - one, hottest_.bits() - one);
  }

  static unsigned count_levels(std::uint64_t distance, std::uint64_t range) {
    return static_cast<unsigned>(distance / (range / middle_level));
  }

  // The minimum range. A narrower one would exaggerate small differences.
  BlockFrequency coldest_ = *BlockFrequency::fraction(1, 16);
  BlockFrequency hottest_{16};
};

}  // namespace detail::dot
BLOCKFREQ_END_NAMESPACE
