// Fingerprints that tell objects, and the states of one object, apart without a global counter.
// They decide only whether a check fails or a shortcut applies, never a result.
#pragma once

#include <cstdint>

#include "config.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The fingerprint of a sequence that has `fingerprint`, with `value` appended.
BLOCKFREQ_INLINE constexpr std::uint64_t extend_fingerprint(std::uint64_t fingerprint,
                                                            std::uint64_t value) noexcept {
  const std::uint64_t product = ((fingerprint ^ value) + 1) * 0x9E3779B97F4A7C15;
  return product ^ (product >> 32);
}

/// Differs between allocations that are live at the same time. It is 0 in a constant expression,
/// which cannot read an address.
constexpr std::uint64_t get_address_bits(const void* address) noexcept {
  return in_constant_expression() ? 0 : reinterpret_cast<std::uintptr_t>(address);
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
