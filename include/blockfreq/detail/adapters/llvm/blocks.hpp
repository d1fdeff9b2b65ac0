// Iterates over a function's blocks, and prefetches what reading their edges will need.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../../support/config.hpp"
#include "../../support/prefetch.hpp"
#include "../cursor_range.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::llvm_ir {

inline constexpr int cache_line = cache_line_bytes;

/// Prefetches the cache line at `offset` bytes from `address`, which may be invalid or null.
BLOCKFREQ_INLINE inline void prefetch(const void* address, int offset) {
  const auto target =
      reinterpret_cast<std::uintptr_t>(address) + static_cast<std::uintptr_t>(offset);
  prefetch_lines(reinterpret_cast<const void*>(target));  // NOLINT(performance-no-int-to-ptr)
}

/// Visits the blocks of a function, and calls `Prefetch()(block)` `distance` blocks in advance.
template <class Function, class Prefetch>
class PrefetchingCursor {
 public:
  BLOCKFREQ_INLINE explicit PrefetchingCursor(const Function& function)
      : current_(function.begin()), prefetched_(current_), end_(function.end()) {
    for (int i = 0; i < distance && prefetched_ != end_; ++i) prefetch_next();
  }

  bool is_done() const { return current_ == end_; }
  const auto& get() const { return *current_; }
  BLOCKFREQ_INLINE void advance() {
    ++current_;
    if (prefetched_ != end_) prefetch_next();
  }

 private:
  static constexpr int distance = 16;

  BLOCKFREQ_INLINE void prefetch_next() {
    Prefetch()(*prefetched_);
    ++prefetched_;
  }

  typename Function::const_iterator current_;
  typename Function::const_iterator prefetched_;
  typename Function::const_iterator end_;
};

/// The blocks of a function. Only iteration prefetches, so `size()` alone touches no terminator.
template <class Function, class Prefetch>
class PrefetchedBlocks {
 public:
  explicit PrefetchedBlocks(const Function& function) : function_(&function) {}

  BLOCKFREQ_INLINE auto begin() const {
    return CursorIterator(PrefetchingCursor<Function, Prefetch>(*function_));
  }
  static CursorEnd end() { return {}; }
  std::size_t size() const { return function_->size(); }

 private:
  const Function* function_;
};

}  // namespace detail::llvm_ir
BLOCKFREQ_END_NAMESPACE
