// Decides which bytes of a name the writers can copy, and which they must escape.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "../support/config.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Whether `code_point` is valid in XML and has no effect on the layout of the text around it.
constexpr bool is_printable(std::uint32_t code_point) {
  const auto is_in = [code_point](std::uint32_t first, std::uint32_t last) {
    return first <= code_point && code_point <= last;
  };
  const bool is_control = code_point < ' ' || is_in(0x7F, 0x9F);
  const bool is_line_break = is_in(0x2028, 0x2029);
  // Unicode's Bidi_Control property, and the deprecated shaping controls that follow it.
  const bool is_bidi_control = code_point == 0x061C || is_in(0x200E, 0x200F) ||
                               is_in(0x202A, 0x202E) || is_in(0x2066, 0x206F);
  const bool is_invalid = is_in(0xD800, 0xDFFF) || is_in(0xFFFE, 0xFFFF) || code_point > 0x10FFFF;
  return !is_control && !is_line_break && !is_bidi_control && !is_invalid;
}

/// The size in bytes of the printable UTF-8 character at the start of `text`, which must not be
/// empty; 0 if there is none.
constexpr std::size_t get_printable_size(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return is_printable(lead) ? 1 : 0;
  std::size_t size = 0;
  while ((lead & (0x80U >> size)) != 0) ++size;
  if (size < 2 || size > 4 || size > text.size()) return 0;
  std::uint32_t code_point = lead & (0x7FU >> size);
  for (const char next : text.substr(1, size - 1)) {
    const auto byte = static_cast<unsigned char>(next);
    if (byte >> 6 != 2) return 0;
    code_point = code_point << 6 | (byte & 0x3FU);
  }
  constexpr std::uint32_t min_code_point[] = {0x80, 0x800, 0x10000};
  return code_point >= min_code_point[size - 2] && is_printable(code_point) ? size : 0;
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
