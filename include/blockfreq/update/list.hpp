// A parameter that takes a braced list or any range, so that the rules need not be templates on it.
#pragma once

#include <array>  // for std::begin, at a fraction of the cost of <iterator>
#include <initializer_list>
#include <type_traits>

#include "../detail/cfg/host.hpp"
#include "../detail/support/buffer.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

namespace detail {
struct ListAccess;
}  // namespace detail

/// Refers to a braced list or to any range of `T`. Use it only as a parameter.
template <class T>
class List {
 public:
  List() = default;

  /// Refers to `items` or `range`, which must outlive the list.
  List(std::initializer_list<T> items) : items_(items) {}
  template <class Range, class = decltype(*std::begin(std::declval<Range&>()))>
  List(Range&& range)  // NOLINT(bugprone-forwarding-reference-overload): a List is not a range
      : range_(&range), append_range_(&append_range<std::remove_reference_t<Range>>) {}

 private:
  friend struct detail::ListAccess;

  template <class Range>
  static void append_range(const void* range, detail::Buffer<T>& elements) {
    for (auto&& element : *const_cast<Range*>(static_cast<const Range*>(range))) {
      elements.push_back(detail::traits::as_block<T>(element, 0));
    }
  }

  std::initializer_list<T> items_;
  const void* range_ = nullptr;
  void (*append_range_)(const void*, detail::Buffer<T>&) = nullptr;
};

/// A braced list or any range of the blocks of a `G`.
template <class G>
using BlockList = List<BlockOf<G>>;

namespace detail {

struct ListAccess {
  /// The elements of `list`. They are copied into the empty `storage` unless it is a braced list.
  template <class T>
  static ArrayView<const T> get_elements(const List<T>& list, Buffer<T>& storage) {
    if (list.range_ == nullptr) return {list.items_.begin(), list.items_.end()};
    list.append_range_(list.range_, storage);
    return storage;
  }
};

/// A copy of the elements of `list`.
template <class T>
Buffer<T> to_buffer(const List<T>& list, Allocator allocator) {
  Buffer<T> buffer(allocator);
  const ArrayView<const T> elements = ListAccess::get_elements(list, buffer);
  if (buffer.empty()) {
    buffer.reserve_exactly(elements.size());
    for (const T& element : elements) buffer.push_back(element);
  }
  return buffer;
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
