// The range type for consecutive elements that someone else owns.
#pragma once

#include <cstdint>

#include "failure.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// A contiguous range from `first` up to `last`. It does not own its elements, and is valid until
/// their owner changes.
template <class T>
struct ArrayView {
  T* first;
  T* last;

  constexpr T* begin() const noexcept { return first; }
  constexpr T* end() const noexcept { return last; }
  constexpr std::uint32_t size() const noexcept { return static_cast<std::uint32_t>(last - first); }
  constexpr bool empty() const noexcept { return first == last; }

  /// `index` must be below `size()`; only builds with assertions check that.
  constexpr T& operator[](std::uint32_t index) const noexcept {
    BLOCKFREQ_ASSERT(index < size());
    return first[index];
  }
};

BLOCKFREQ_END_NAMESPACE
