// The escaping of names in the text format, and of input in error messages.
#pragma once

#include <charconv>
#include <cstddef>
#include <string>
#include <string_view>

#include "../append.hpp"
#include "../utf8.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::text {

/// Appends `name` as one token of printable UTF-8.
inline void append_escaped_name(std::string& output, std::string_view name) {
  if (name.empty()) output += '%';
  while (!name.empty()) {
    const char first = name.front();
    const bool is_reserved = first == ' ' || first == '%' || first == '#';
    const std::size_t size = is_reserved ? 0 : get_printable_size(name);
    if (size == 0) {
      output += '%';
      append_hex(output, static_cast<unsigned char>(first));
    }
    output += name.substr(0, size);
    name.remove_prefix(size == 0 ? 1 : size);
  }
}

/// The inverse of `append_escaped_name`. A `%` without two hexadecimal digits stands for itself.
inline std::string unescape_name(std::string_view token) {
  if (token == "%") return {};
  std::string name(token);
  std::size_t size = 0;
  for (std::size_t i = 0; i < token.size(); ++i) {
    unsigned char byte = 0;
    const char* const digits = token.data() + i + 1;
    const bool is_escape = token[i] == '%' && i + 2 < token.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    name[size++] = is_escape ? static_cast<char>(byte) : token[i];
    if (is_escape) i += 2;
  }
  name.resize(size);
  return name;
}

/// `input` for an error message: in quotes, shortened, and in printable ASCII.
inline std::string quote_input(std::string_view input) {
  constexpr std::size_t max_size = 60;
  std::string quoted = "'";
  for (const char character : input.substr(0, max_size)) {
    if (character >= ' ' && character <= '~') {
      quoted += character;
    } else {
      quoted += "\\x";
      append_hex(quoted, static_cast<unsigned char>(character));
    }
  }
  return quoted + (input.size() > max_size ? "...'" : "'");
}

}  // namespace detail::text
BLOCKFREQ_END_NAMESPACE
