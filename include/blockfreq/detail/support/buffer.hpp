// A growable array of trivially copyable values. Unlike std::vector it is cheap to include, takes
// a run-time allocator in constexpr code, and can leave new elements uninitialized.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "../../allocator.hpp"
#include "../../array_view.hpp"
#include "config.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Counts and names blocks, edges and array elements.
using Index = std::uint32_t;
inline constexpr Index no_index = 0xFFFFFFFF;

/// The elements are left uninitialized. A constant expression can allocate only with `new`.
template <class T, class Source>
BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 T* new_array(const Source& source, std::size_t count) {
  static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= Allocator::alignment);
  constexpr std::size_t max_count = SIZE_MAX / 2 / sizeof(T[1]);
  if (count >= no_index) fault::out_of_memory(count, "elements");
  if (count >= max_count) fault::out_of_memory(count, "elements");
  // Unlike `in_constant_expression`, the builtin is folded at -O0, where the branch would warn.
#if defined(__cpp_constexpr_dynamic_alloc)
  if (__builtin_is_constant_evaluated()) return new T[count];
#endif
  return static_cast<T*>(source.allocate(count * sizeof(T[1])));
}

template <class T, class Source>
BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 void delete_array(const Source& source, T* array,
                                                         std::size_t count) noexcept {
  if (array == nullptr) return;
  if (in_constant_expression()) {
    delete[] array;
  } else {
    source.deallocate(static_cast<void*>(array), count * sizeof(T[1]));
  }
}

template <class T, class Source = Allocator>
class Buffer {
 public:
  constexpr Buffer() noexcept = default;
  explicit constexpr Buffer(Source source) noexcept : source_(source) {}

  /// The elements are left uninitialized.
  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 Buffer(Source source, std::size_t size) : source_(source) {
    if (size != 0) data_ = new_array<T>(source_, size);
    size_ = capacity_ = static_cast<Index>(size);
  }

  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 Buffer(Source source, std::size_t size, T value)
      : Buffer(source, size) {
    for (T& element : *this) element = value;
  }

  BLOCKFREQ_CONSTEXPR20 Buffer(const Buffer& other) : Buffer(other.source_, other.size_) {
    copy(other.data_, size_, data_);
  }

  constexpr Buffer(Buffer&& other) noexcept : source_(other.source_) { swap(other); }

  BLOCKFREQ_CONSTEXPR20 Buffer& operator=(Buffer other) noexcept {
    swap(other);
    return *this;
  }

  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 ~Buffer() { delete_array(source_, data_, capacity_); }

  constexpr Source source() const noexcept { return source_; }
  constexpr Index size() const noexcept { return size_; }
  constexpr bool empty() const noexcept { return size_ == 0; }
  constexpr bool full() const noexcept { return size_ == capacity_; }
  constexpr T* begin() noexcept { return data_; }
  constexpr T* end() noexcept { return data_ + size_; }
  constexpr const T* begin() const noexcept { return data_; }
  constexpr const T* end() const noexcept { return data_ + size_; }
  BLOCKFREQ_INLINE constexpr T& operator[](Index index) noexcept {
    BLOCKFREQ_ASSERT(index < size_);
    return data_[index];
  }
  BLOCKFREQ_INLINE constexpr const T& operator[](Index index) const noexcept {
    BLOCKFREQ_ASSERT(index < size_);
    return data_[index];
  }
  constexpr T& back() noexcept { return (*this)[size_ - 1]; }
  constexpr operator ArrayView<const T>() const noexcept { return span(); }
  constexpr ArrayView<T> span() noexcept { return {data_, data_ + size_}; }
  constexpr ArrayView<const T> span() const noexcept { return {data_, data_ + size_}; }
  constexpr ArrayView<T> span(Index from, Index to) noexcept { return {data_ + from, data_ + to}; }
  constexpr ArrayView<const T> span(Index from, Index to) const noexcept {
    return {data_ + from, data_ + to};
  }

  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 void reserve(std::size_t capacity) {
    if (BLOCKFREQ_UNLIKELY(capacity > capacity_)) grow(capacity);
  }

  /// Unlike `reserve`, this leaves geometric growth to the caller.
  BLOCKFREQ_NOINLINE BLOCKFREQ_CONSTEXPR20 void reserve_exactly(std::size_t capacity) {
    if (capacity <= capacity_) return;
    T* const larger = new_array<T>(source_, capacity);
    copy(data_, size_, larger);
    delete_array(source_, data_, capacity_);
    data_ = larger;
    capacity_ = static_cast<Index>(capacity);
  }

  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 void push_back(T value) {
    reserve(std::size_t{size_} + 1);
    data_[size_++] = value;
  }

  constexpr T pop_back() noexcept {
    BLOCKFREQ_ASSERT(size_ != 0);
    return data_[--size_];
  }
  constexpr void truncate(Index size) noexcept {
    BLOCKFREQ_ASSERT(size <= size_);
    size_ = size;
  }
  constexpr void clear() noexcept { size_ = 0; }

  /// New elements are set to `value`.
  BLOCKFREQ_CONSTEXPR20 void resize(std::size_t size, T value = T{}) {
    reserve(size);
    for (T* element = end(); element < data_ + size; ++element) *element = value;
    size_ = static_cast<Index>(size);
  }

  BLOCKFREQ_CONSTEXPR20 void assign(std::size_t size, T value) {
    clear();
    resize(size, value);
  }

  /// Replaces the contents with uninitialized elements.
  BLOCKFREQ_CONSTEXPR20 void reset(std::size_t size) {
    clear();
    reserve(size);
    size_ = static_cast<Index>(size);
  }

 private:
  constexpr void swap(Buffer& other) noexcept {
    // std::swap is not constexpr in C++17.
    const auto swap_values = [](auto& left, auto& right) {
      const auto old_left = left;
      left = right;
      right = old_left;
    };
    swap_values(data_, other.data_);
    swap_values(size_, other.size_);
    swap_values(capacity_, other.capacity_);
    swap_values(source_, other.source_);
  }

  static constexpr void copy(const T* from, Index count, T* to) noexcept {
    for (Index i = 0; i < count; ++i) to[i] = from[i];
  }

  BLOCKFREQ_NOINLINE BLOCKFREQ_CONSTEXPR20 void grow(std::size_t min_capacity) {
    // While an array is small, an allocation costs more than the unused capacity.
    const std::size_t next =
        capacity_ < 4 ? 16 : std::size_t{capacity_} * (capacity_ < 256 ? 4 : 2);
    reserve_exactly(min_capacity > next || next >= no_index ? min_capacity : next);
  }

  T* data_ = nullptr;
  Index size_ = 0;
  Index capacity_ = 0;
  Source source_{};
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
