// Cache prefetch hints. A compiler analyses a function once, so its graph is rarely in the cache.
#pragma once

#include <cstddef>
#include <cstdint>

#include "config.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

inline constexpr std::size_t cache_line_bytes = 64;

/// Starts loading `LineCount` cache lines from `address` on. They need not be valid memory.
template <std::size_t LineCount = 1>
BLOCKFREQ_INLINE constexpr void prefetch_lines([[maybe_unused]] const void* address) {
#if defined(__GNUC__)
  if (in_constant_expression()) return;
#pragma GCC unroll 16
  for (std::size_t line = 0; line < LineCount; ++line) {
    const std::uintptr_t location =
        reinterpret_cast<std::uintptr_t>(address) + line * cache_line_bytes;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic must stay within an object
    __builtin_prefetch(reinterpret_cast<const void*>(location));
  }
#endif
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
