// Splits the text format into lines and tokens.
#pragma once

#include <cstddef>
#include <string_view>

#include "../../support/config.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::text {

/// Removes `prefix` from `input` if `input` starts with it, and returns whether it did.
constexpr bool consume_prefix(std::string_view& input, std::string_view prefix) {
  if (input.substr(0, prefix.size()) != prefix) return false;
  input.remove_prefix(prefix.size());
  return true;
}

/// A cursor on one token of a text that it does not own. It skips comments, blank lines and UTF-8
/// byte order marks at the start of a line, where concatenating files leaves them.
class Lexer {
 public:
  /// Starts at the first token.
  explicit Lexer(std::string_view input) : rest_(input) {
    begin_line();
    skip_blank_lines();
  }

  /// Empty at the end of a line; after `skip_blank_lines`, only at the end of the text.
  std::string_view get_token() const { return token_; }
  std::size_t get_line() const { return line_; }

  /// Whether the current line is the last one and has no line terminator.
  bool is_line_unterminated() const {
    return rest_.find_first_of("\r\n") == std::string_view::npos;
  }

  /// Moves to the next token of the line.
  void advance() {
    const char* start = rest_.data();
    const char* const limit = start + rest_.size();
    while (start != limit && is_blank(*start)) ++start;
    const bool is_comment = start != limit && *start == '#';
    const char* end = start;
    // The first comparison decides nearly every character.
    while (end != limit && (*end > ' ' || (!is_line_end(*end) && (is_comment || !is_blank(*end)))))
      ++end;
    token_ = {start, is_comment ? 0 : static_cast<std::size_t>(end - start)};
    rest_ = {end, static_cast<std::size_t>(limit - end)};
  }

  /// From the end of a line, moves to the first token of the next line that has one.
  void skip_blank_lines() {
    while (token_.empty() && !rest_.empty()) {
      if (!consume_prefix(rest_, "\r\n")) rest_.remove_prefix(1);
      if (rest_.empty()) return;
      ++line_;
      begin_line();
    }
  }

 private:
  static bool is_blank(char character) { return character == ' ' || character == '\t'; }
  static bool is_line_end(char character) { return character == '\n' || character == '\r'; }

  void begin_line() {
    while (consume_prefix(rest_, "\xEF\xBB\xBF")) {
    }
    advance();
  }

  std::string_view rest_;
  std::string_view token_;
  std::size_t line_ = 1;
};

}  // namespace detail::text
BLOCKFREQ_END_NAMESPACE
