// Reads the text format of docs/text-format.md.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "../detail/io/text/parser.hpp"
#include "text_function.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// Reads a text of any version one function at a time. Apart from the text, it needs memory only
/// for the largest function.
class TextReader {
 public:
  /// `text` must outlive the reader. The graphs take their memory from `allocator`.
  explicit TextReader(std::string_view text, Allocator allocator = {}) : parser_(text, allocator) {}

  /// A temporary string does not compile, since the reader would outlive it.
  template <class String, std::enable_if_t<std::is_same_v<String, std::string>, int> = 0>
  explicit TextReader(String&& text, Allocator allocator = {}) = delete;

  /// The next function. Empty at the end of the text and after an error: call `get_error` then,
  /// before relying on the functions read so far.
  [[nodiscard]] std::optional<TextFunction> read_function() { return parser_.read_function(); }

  /// The error that stopped the reader, if there was one.
  [[nodiscard]] const std::optional<TextError>& get_error() const { return parser_.get_error(); }

 private:
  detail::text::Parser parser_;
};

/// Reads every function in `text`, or returns the first error. The graphs take their memory from
/// `allocator`. The result does not refer to `text`.
[[nodiscard]] inline TextFile read_text(std::string_view text, Allocator allocator = {}) {
  TextReader reader(text, allocator);
  TextFile file;
  while (std::optional<TextFunction> function = reader.read_function()) {
    file.functions.push_back(std::move(*function));
  }
  if (reader.get_error()) return {{}, reader.get_error()};
  return file;
}

BLOCKFREQ_END_NAMESPACE
