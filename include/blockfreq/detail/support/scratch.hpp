// The allocator for the temporary arrays of one call.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../../workspace.hpp"
#include "buffer.hpp"
#include "config.hpp"

#if defined(BLOCKFREQ_ADDRESS_SANITIZER) && !defined(BLOCKFREQ_COMPILED)
#include <sanitizer/asan_interface.h>
#endif

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

namespace fault {
[[noreturn]] inline void workspace_in_use() {
  fail("Options: `workspace` is in use by another call that has not returned");
}
}  // namespace fault

// AddressSanitizer sees a Scratch as one allocation. To let it detect overruns, each slice is
// followed by a red zone, and all memory but the live slices is poisoned. The compiled library may
// lack the sanitizer that its caller has, and would then leave its own slices poisoned.
#if defined(BLOCKFREQ_ADDRESS_SANITIZER) && !defined(BLOCKFREQ_COMPILED)
inline constexpr std::size_t red_zone_words = 2;
constexpr void set_poisoned(const void* memory, std::size_t bytes, bool is_poisoned) noexcept {
  if (in_constant_expression()) return;
  (is_poisoned ? __asan_poison_memory_region : __asan_unpoison_memory_region)(memory, bytes);
}
#else
inline constexpr std::size_t red_zone_words = 0;
BLOCKFREQ_INLINE constexpr void set_poisoned(const void* /*memory*/, std::size_t /*bytes*/,
                                             bool /*is_poisoned*/) noexcept {}
#endif

/// The temporary memory of one call: a bump allocator on the workspace, or on the object itself if
/// that is larger. Requests that do not fit go to the host's allocator. Slices are not reused.
class Scratch {
 public:
  // `local_` stays uninitialized: clearing it would cost more than solving a small function.
  BLOCKFREQ_CONSTEXPR20 Scratch(Allocator allocator, Workspace* workspace)
      : overflow_(allocator), workspace_(workspace), block_(local_) {
    if (workspace != nullptr) {
      if (workspace->in_use_) fault::workspace_in_use();
      workspace->in_use_ = true;
      if (workspace->memory_.size() > capacity_) {
        block_ = workspace->memory_.begin();
        capacity_ = workspace->memory_.size();
      }
    }
    set_poisoned(block_, capacity_ * word_size, true);
  }

  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  BLOCKFREQ_CONSTEXPR20 ~Scratch() {
    set_poisoned(block_, capacity_ * word_size, false);
    if (workspace_ != nullptr) workspace_->in_use_ = false;
  }

  /// The host's allocator.
  constexpr Allocator allocator() const { return overflow_; }

  /// Grows the workspace to the total of all requests. Call it last, with every slice deallocated.
  BLOCKFREQ_CONSTEXPR20 void fit_workspace() {
    if (workspace_ != nullptr && requested_ > capacity_ && requested_ < no_index) {
      set_poisoned(block_, capacity_ * word_size, false);
      capacity_ = 0;
      workspace_->memory_.reset(static_cast<std::size_t>(requested_));
    }
  }

  BLOCKFREQ_INLINE void* allocate(std::size_t bytes) {
    const std::size_t words = (bytes + word_size - 1) / word_size + red_zone_words;
    requested_ += words;
    if (BLOCKFREQ_UNLIKELY(words > capacity_ - used_)) return allocate_overflow(bytes);
    std::uint64_t* const slice = block_ + used_;
    used_ += words;
    set_poisoned(slice, bytes, false);
    return slice;
  }

  BLOCKFREQ_INLINE void deallocate(void* memory, std::size_t bytes) noexcept {
    const auto offset =
        reinterpret_cast<std::uintptr_t>(memory) - reinterpret_cast<std::uintptr_t>(block_);
    if (BLOCKFREQ_UNLIKELY(offset >= capacity_ * word_size)) {
      deallocate_overflow(memory, bytes);
    } else {
      set_poisoned(memory, bytes, true);
    }
  }

 private:
  BLOCKFREQ_NOINLINE void* allocate_overflow(std::size_t bytes) const {
    return overflow_.allocate(bytes);
  }

  BLOCKFREQ_NOINLINE void deallocate_overflow(void* memory, std::size_t bytes) const noexcept {
    overflow_.deallocate(memory, bytes);
  }

  static constexpr std::size_t word_size = sizeof(std::uint64_t);
  static constexpr std::size_t local_words = 1024;

  Allocator overflow_;
  Workspace* workspace_;
  std::uint64_t* block_;
  std::size_t capacity_ = local_words;
  std::size_t used_ = 0;
  std::uint64_t requested_ = 0;
  alignas(Allocator::alignment) std::uint64_t local_[local_words];
};

/// Lets a Buffer allocate from a Scratch.
class ScratchRef {
 public:
  constexpr ScratchRef(Scratch& scratch) noexcept : scratch_(&scratch) {}
  BLOCKFREQ_INLINE void* allocate(std::size_t bytes) const { return scratch_->allocate(bytes); }
  BLOCKFREQ_INLINE void deallocate(void* memory, std::size_t bytes) const noexcept {
    scratch_->deallocate(memory, bytes);
  }

 private:
  Scratch* scratch_;
};

template <class T>
using Temporary = Buffer<T, ScratchRef>;

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
