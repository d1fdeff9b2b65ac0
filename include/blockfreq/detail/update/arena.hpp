// A Scratch behind the interface of a host's memory resource.
#pragma once

#include <cstddef>

#include "../support/scratch.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Lets temporary Buffers, which take an Allocator, live in a Scratch.
class Arena {
 public:
  explicit Arena(Allocator overflow) : scratch_(overflow, nullptr) {}

  Scratch& scratch() { return scratch_; }

  void* allocate(std::size_t bytes, std::size_t /*alignment*/) { return scratch_.allocate(bytes); }
  void deallocate(void* memory, std::size_t bytes, std::size_t /*alignment*/) {
    scratch_.deallocate(memory, bytes);
  }

 private:
  Scratch scratch_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
