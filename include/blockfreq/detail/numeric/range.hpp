// The range operations that the weight functions need, without the compile time of <iterator>.
#pragma once

#include <cstddef>
#include <type_traits>

#include "../support/config.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

template <class Range>
constexpr auto get_begin(Range& range) noexcept {
  if constexpr (std::is_array_v<Range>) {
    return &range[0];
  } else {
    return range.begin();
  }
}

template <class Range>
constexpr std::size_t count_elements(Range& range) noexcept {
  std::size_t count = 0;
  for ([[maybe_unused]] const auto& element : range) ++count;
  return count;
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
