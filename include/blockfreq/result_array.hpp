// The range type for results that own their elements.
#pragma once

#include <cstddef>
#include <cstdint>

#include "detail/support/buffer.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

namespace detail {
struct ResultArrayAccess;
}  // namespace detail

namespace detail::fault {
[[noreturn]] inline void index_out_of_range(std::size_t index, std::size_t size) {
  fail_with("ResultArray::operator[]: `index` is %llu, but the size is %llu", Printed{index},
            Printed{size});
}
}  // namespace detail::fault

/// A contiguous, read-only range that owns its elements. Its memory comes from the allocator of the
/// call that returned it.
template <class T>
class ResultArray {
 public:
  /// An empty range that will allocate from `allocator`.
  explicit constexpr ResultArray(Allocator allocator) noexcept : elements_(allocator) {}
  constexpr ResultArray() noexcept = default;

  constexpr const T* begin() const noexcept { return elements_.begin(); }
  constexpr const T* end() const noexcept { return elements_.end(); }
  constexpr std::uint32_t size() const noexcept { return elements_.size(); }
  constexpr bool empty() const noexcept { return elements_.empty(); }

  /// It is a failure if `index` is not below `size()`.
  constexpr const T& operator[](std::size_t index) const {
    if (index >= size()) detail::fault::index_out_of_range(index, size());
    return begin()[index];
  }

 private:
  friend struct detail::ResultArrayAccess;
  detail::Buffer<T> elements_;
};

namespace detail {

/// Lets the library fill a ResultArray.
struct ResultArrayAccess {
  template <class T>
  static constexpr Buffer<T>& get_buffer(ResultArray<T>& array) noexcept {
    return array.elements_;
  }
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
