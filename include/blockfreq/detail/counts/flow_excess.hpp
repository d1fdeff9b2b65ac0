// The signed sum of 64-bit flows at a vertex.
#pragma once

#include <cstdint>

#include "../support/config.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Inflow minus outflow, as a 128-bit two's complement integer, so that no sum overflows.
class FlowExcess {
 public:
  void add(std::uint64_t flow) {
    low_ += flow;
    high_ += low_ < flow ? 1 : 0;
  }

  void subtract(std::uint64_t flow) {
    high_ -= low_ < flow ? 1 : 0;
    low_ -= flow;
  }

  /// -1, 0 or 1.
  int get_sign() const { return high_ < 0 ? -1 : static_cast<int>(high_ != 0 || low_ != 0); }

  /// Whether the magnitude is 2^64 or more.
  bool exceeds_64_bits() const { return high_ > 0 || high_ < -1 || (high_ == -1 && low_ == 0); }

  /// Saturates at 2^64 - 1.
  std::uint64_t get_magnitude() const {
    if (exceeds_64_bits()) return UINT64_MAX;
    return high_ < 0 ? 0 - low_ : low_;
  }

 private:
  std::uint64_t low_ = 0;
  std::int64_t high_ = 0;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
