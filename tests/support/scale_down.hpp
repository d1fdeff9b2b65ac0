// Sizes for tests that also run, unoptimized, under AddressSanitizer.
#pragma once

#include <blockfreq/detail/support/config.hpp>
#include <cstddef>

/// `sanitized_size` under AddressSanitizer, which is 20 to 40 times slower; else `size`.
constexpr std::size_t scale_down([[maybe_unused]] std::size_t size,
                                 [[maybe_unused]] std::size_t sanitized_size) {
#if defined(BLOCKFREQ_ADDRESS_SANITIZER)
  return sanitized_size;
#else
  return size;
#endif
}
