// What the writers of text and DOT share. Nothing here depends on the locale.
#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "../support/config.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Appends `value` in decimal, then `separator`.
inline void append_number(std::string& text, std::uint64_t value, char separator) {
  char digits[21];
  char* const end = std::to_chars(digits, digits + 20, value).ptr;
  *end = separator;
  text.append(digits, static_cast<std::size_t>(end + 1 - digits));
}

inline void append_hex(std::string& text, unsigned char byte) {
  constexpr std::string_view hex_digits = "0123456789ABCDEF";
  text += {hex_digits[byte / 16U], hex_digits[byte % 16U]};
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
