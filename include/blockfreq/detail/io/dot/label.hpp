// Turns any bytes into a DOT string that Graphviz shows as text.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "../append.hpp"
#include "../utf8.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::dot {

/// Appends a `label` attribute of one or more lines. Call `finish` after the last.
class Label {
 public:
  explicit Label(std::string& output) : output_(output) { output_ += "label=\""; }

  /// Continues the line. A byte that is not part of a printable character appears as `\xNN`.
  Label& operator<<(std::string_view text) {
    while (!text.empty()) {
      // Graphviz rejects a quoted string of over 16,384 bytes, and cannot lay out very wide nodes.
      if (column_ >= max_columns || (column_ >= wrap_column && output_.back() == ' ')) start_line();
      text.remove_prefix(append_first_character(text));
    }
    return *this;
  }

  Label& start_line() {
    output_ += R"(\n" + ")";
    column_ = 0;
    return *this;
  }

  void finish() { output_ += '"'; }

 private:
  /// A line wraps at the first space from `wrap_column` on, and at `max_columns` without one.
  static constexpr std::size_t wrap_column = 56;
  static constexpr std::size_t max_columns = 72;

  /// Returns the number of bytes consumed.
  std::size_t append_first_character(std::string_view text) {
    const std::size_t size = get_printable_size(text);
    if (size == 0) {
      output_ += "\\\\x";
      append_hex(output_, static_cast<unsigned char>(text.front()));
      column_ += 4;
      return 1;
    }
    // Graphviz expands escapes such as \N, and entities even outside HTML labels.
    if (text.front() == '\\' || text.front() == '"') output_ += '\\';
    output_ += text.substr(0, size);
    if (text.front() == '&') output_ += "amp;";
    ++column_;
    return size;
  }

  std::string& output_;
  std::size_t column_ = 0;
};

}  // namespace detail::dot
BLOCKFREQ_END_NAMESPACE
