// Opt-in: std::hash for the number types.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>  // the cheapest header that declares std::hash

#include "../number/count.hpp"
#include "../number/frequency.hpp"
#include "../number/probability.hpp"
#include "../number/weight.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

template <class T>
struct NumberHash {
  /// Round values differ only in their top bits, which many tables drop, so these are mixed down.
  constexpr std::size_t operator()(T value) const noexcept {
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    const std::uint64_t mixed = (value.bits() ^ (value.bits() >> 32)) * golden_ratio;
    return static_cast<std::size_t>(mixed ^ (mixed >> 32));
  }
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE

#define BLOCKFREQ_DEFINE_HASH(Type) \
  template <>                       \
  struct std::hash<blockfreq::Type> : blockfreq::detail::NumberHash<blockfreq::Type> {}

BLOCKFREQ_DEFINE_HASH(BlockFrequency);
BLOCKFREQ_DEFINE_HASH(BranchProbability);
BLOCKFREQ_DEFINE_HASH(Count);
BLOCKFREQ_DEFINE_HASH(Ratio);
BLOCKFREQ_DEFINE_HASH(Weight);
BLOCKFREQ_DEFINE_HASH(WeightSum);
#undef BLOCKFREQ_DEFINE_HASH
