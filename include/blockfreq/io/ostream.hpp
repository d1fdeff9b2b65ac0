// Opt-in: writes the number types to a std::ostream.
#pragma once

#include "../detail/io/standard_streams.hpp"
#include "../number/text.hpp"

// After standard_streams.hpp.
#include <ostream>

BLOCKFREQ_BEGIN_NAMESPACE

/// Writes `to_text(value)` with the stream's precision, width and fill.
template <class Char, class Traits, class T,
          number_traits::Require<number_traits::is_number<T>> = 0>
std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& stream, T value) {
  return stream << to_text(value, static_cast<int>(stream.precision())).c_str();
}

BLOCKFREQ_END_NAMESPACE
