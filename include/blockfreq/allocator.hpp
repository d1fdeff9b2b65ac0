// The source of all memory that the library allocates.
#pragma once

#include <cstddef>
#include <new>
#include <type_traits>

#include "failure.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

namespace detail::fault {
[[noreturn]] inline void out_of_memory(std::size_t count, const char* unit) {
  fail_with("Allocator::allocate: out of memory for %llu %s", Printed{count}, unit);
}
}  // namespace detail::fault

/// Refers to the host's memory resource or, by default, to the global `operator new`. The resource
/// must outlive everything that was allocated from it.
class Allocator {
 public:
  constexpr Allocator() noexcept = default;

  /// `Resource` has `allocate(bytes, alignment)` and `deallocate(pointer, bytes, alignment)`, as
  /// `std::pmr::memory_resource` does.
  template <class Resource,
            class = std::enable_if_t<!std::is_same_v<const Resource, const Allocator>>>
  explicit constexpr Allocator(Resource& resource) noexcept
      : resource_(&resource), functions_(&functions_for<Resource>) {}

  /// The alignment of every request.
  static constexpr std::size_t alignment = 8;

  /// It is a failure if the resource returns null.
  [[nodiscard]] void* allocate(std::size_t bytes) const {
    void* memory =
        functions_ != nullptr ? functions_->allocate(resource_, bytes) : ::operator new(bytes);
    if (memory == nullptr) detail::fault::out_of_memory(bytes, "bytes");
    return memory;
  }

  /// Frees a result of `allocate(bytes)`.
  void deallocate(void* memory, std::size_t bytes) const noexcept {
    if (functions_ != nullptr) {
      functions_->deallocate(resource_, memory, bytes);
    } else {
      ::operator delete(memory);
    }
  }

 private:
  struct Functions {
    void* (*allocate)(void* resource, std::size_t bytes);
    void (*deallocate)(void* resource, void* memory, std::size_t bytes);
  };

  template <class Resource>
  static constexpr Functions functions_for{
      [](void* resource, std::size_t bytes) -> void* {
        return static_cast<Resource*>(resource)->allocate(bytes, alignment);
      },
      [](void* resource, void* memory, std::size_t bytes) {
        static_cast<Resource*>(resource)->deallocate(memory, bytes, alignment);
      }};

  void* resource_ = nullptr;
  const Functions* functions_ = nullptr;
};

BLOCKFREQ_END_NAMESPACE
