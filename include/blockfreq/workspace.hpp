// Temporary memory that is reused from call to call.
#pragma once

#include <cstdint>

#include "allocator.hpp"
#include "detail/support/buffer.hpp"
#include "detail/support/config.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

namespace detail {
class Scratch;
}

/// Keeps temporary memory between calls. It grows to what the largest call needed, after which
/// such calls allocate nothing but their result. It serves one call at a time.
class Workspace {
 public:
  /// An empty workspace that will take its memory from `allocator`.
  explicit constexpr Workspace(Allocator allocator = {}) noexcept : memory_(allocator) {}

 private:
  friend class detail::Scratch;
  detail::Buffer<std::uint64_t> memory_;
  bool in_use_ = false;
};

BLOCKFREQ_END_NAMESPACE
