// A forward range that applies a function to each element of an array, without <ranges>.
#pragma once

#include <cstddef>
#include <utility>

#include "buffer.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// A view of `projection(element)` for each element of an array. `Projection` is default
/// constructible and returns by value.
template <class T, class Projection>
class ProjectedRange {
 public:
  class Iterator {
   public:
    using value_type = decltype(std::declval<Projection>()(std::declval<const T&>()));
    using difference_type = std::ptrdiff_t;

    constexpr Iterator() = default;
    constexpr Iterator(const T* element, Projection projection)
        : element_(element), projection_(projection) {}

    constexpr value_type operator*() const { return projection_(*element_); }
    constexpr Iterator& operator++() {
      ++element_;
      return *this;
    }
    constexpr Iterator operator++(int) { return {element_++, projection_}; }
    constexpr Iterator operator+(difference_type offset) const {
      return {element_ + offset, projection_};
    }
    constexpr bool operator==(const Iterator& other) const { return element_ == other.element_; }
    constexpr bool operator!=(const Iterator& other) const { return element_ != other.element_; }

   private:
    const T* element_ = nullptr;
    Projection projection_{};
  };

  constexpr ProjectedRange(ArrayView<const T> elements, Projection projection)
      : elements_(elements), projection_(projection) {}

  constexpr Iterator begin() const { return {elements_.begin(), projection_}; }
  constexpr Iterator end() const { return {elements_.end(), projection_}; }
  constexpr std::size_t size() const { return elements_.size(); }

 private:
  ArrayView<const T> elements_;
  Projection projection_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
