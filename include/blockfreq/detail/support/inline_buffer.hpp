// An array that needs no allocation while it is small.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "buffer.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// An array of trivially copyable values that is sized once. Up to `InlineCapacity` of them are
/// stored in the object, so a move invalidates pointers to them. A moved-from array is empty.
template <class T, Index InlineCapacity>
class InlineBuffer {
 public:
  explicit InlineBuffer(Allocator allocator) noexcept : heap_(allocator) {}
  InlineBuffer(const InlineBuffer& other) : heap_(other.heap_) { copy_inline_elements(other); }
  InlineBuffer(InlineBuffer&& other) noexcept { *this = std::move(other); }
  ~InlineBuffer() = default;

  InlineBuffer& operator=(const InlineBuffer& other) {
    if (this != &other) *this = InlineBuffer(other);
    return *this;
  }

  InlineBuffer& operator=(InlineBuffer&& other) noexcept {
    if (this == &other) return *this;
    heap_ = std::move(other.heap_);
    copy_inline_elements(other);
    other.size_ = 0;
    other.data_ = other.storage_.elements;
    return *this;
  }

  /// Gives an empty array `size` unwritten elements.
  BLOCKFREQ_INLINE void allocate(std::size_t size) {
    BLOCKFREQ_ASSERT(size_ == 0);
    if (BLOCKFREQ_UNLIKELY(size > InlineCapacity)) {
      heap_.reset(size);
      data_ = heap_.begin();
    }
    size_ = static_cast<Index>(size);
  }

  Allocator source() const noexcept { return heap_.source(); }
  Index size() const noexcept { return size_; }
  T* begin() noexcept { return data_; }
  T* end() noexcept { return data_ + size_; }
  const T* begin() const noexcept { return data_; }
  const T* end() const noexcept { return data_ + size_; }
  ArrayView<const T> span(Index from, Index to) const noexcept {
    return {data_ + from, data_ + to};
  }

  BLOCKFREQ_INLINE T& operator[](Index index) noexcept {
    BLOCKFREQ_ASSERT(index < size_);
    return data_[index];
  }
  BLOCKFREQ_INLINE const T& operator[](Index index) const noexcept {
    BLOCKFREQ_ASSERT(index < size_);
    return data_[index];
  }

 private:
  /// A union, so that the default constructor of `T` does not run.
  union Storage {
    Storage() noexcept {}  // NOLINT(modernize-use-equals-default): that would be deleted
    T elements[InlineCapacity];
  };

  /// `heap_` already holds the elements of `other` if they are not inline.
  void copy_inline_elements(const InlineBuffer& other) noexcept {
    size_ = other.size_;
    data_ = size_ > InlineCapacity ? heap_.begin() : storage_.elements;
    if (size_ <= InlineCapacity) std::copy_n(other.data_, size_, data_);
  }

  Storage storage_;
  Buffer<T> heap_;
  T* data_ = storage_.elements;
  Index size_ = 0;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
