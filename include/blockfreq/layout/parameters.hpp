// The parameters of the Ext-TSP objective.
#pragma once

#include <cstdint>

#include "../numbers.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// The objective of a block layout, after Newell and Pupyrev, "Improved Basic Block Reordering".
/// Each edge scores its frequency times a weight. The weight of a jump falls linearly with the
/// distance from the end of its source to the start of its target. The defaults are LLVM's.
struct LayoutParameters {
  /// The weight of a fallthrough from a block with several successors.
  Ratio conditional_fallthrough_weight = Ratio::one();
  /// The weight of a fallthrough from a block with one successor, which also saves an instruction.
  Ratio unconditional_fallthrough_weight = *Ratio::fraction(105, 100);
  /// The weight of a forward jump over 0 bytes.
  Ratio forward_jump_weight = *Ratio::fraction(1, 10);
  /// The weight of a backward jump over 0 bytes.
  Ratio backward_jump_weight = *Ratio::fraction(1, 10);
  /// The distance in bytes from which a forward jump scores 0.
  std::uint32_t max_forward_distance = 1024;
  /// The distance in bytes from which a backward jump scores 0.
  std::uint32_t max_backward_distance = 640;
};

/// The block size to use where the host has none: 16 bytes, about the mean in x86-64 code.
struct DefaultBlockSize {
  /// Returns 16 for every block.
  template <class Block>
  constexpr unsigned operator()(const Block& /*block*/) const noexcept {
    return 16;
  }
};

BLOCKFREQ_END_NAMESPACE
