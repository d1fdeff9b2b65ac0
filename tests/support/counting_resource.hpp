// A memory resource that keeps count. It does not use `operator new`.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

struct CountingResource {
  void* allocate(std::size_t bytes, std::size_t /*alignment*/) {
    if (allocations == max_allocations) return nullptr;
    ++allocations;
    peak = std::max(peak, in_use += bytes);
    return std::malloc(bytes);
  }

  void deallocate(void* memory, std::size_t bytes, std::size_t /*alignment*/) {
    in_use -= bytes;
    std::free(memory);
  }

  std::size_t max_allocations = SIZE_MAX;
  std::size_t allocations = 0;
  std::size_t in_use = 0;
  std::size_t peak = 0;
};
