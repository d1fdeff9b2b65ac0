// Writes version 2 of the text format of docs/text-format.md.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "../detail/io/text/function_printer.hpp"
#include "text_function.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// Writes any number of functions as one text with one end mark, so that the reader rejects the
/// text if it is truncated anywhere. If a call throws, the text is as it was before that call.
class TextWriter {
 public:
  /// Appends `graph`, as `write_text` writes it.
  template <class G>
  void add_function(const G& graph, std::string_view name,
                    std::optional<Count> entry_count = std::nullopt) {
    add_function(graph, name, entry_count, std::nullopt, detail::text::NoCounts());
  }

  /// The same with a CFG hash and counts. `counts` is a `FlowCounts`, or any object whose
  /// `get_block_count(block)` and `get_edge_count(block, successor_index)` return a `Count` or a
  /// `std::optional<Count>`.
  template <class G, class Counts>
  void add_function(const G& graph, std::string_view name, std::optional<Count> entry_count,
                    std::optional<std::uint64_t> cfg_hash, const Counts& counts) {
    function_text_.clear();
    detail::text::append_function(function_text_, "TextWriter::add_function",
                                  {name, entry_count, cfg_hash}, graph, counts);
    text_ += function_text_;
  }

  /// Appends `function` with its CFG hash, block names and counts.
  void add_function(const TextFunction& function) {
    function_text_.clear();
    detail::text::append_function(
        function_text_, "TextWriter::add_function",
        {function.name, function.entry_count, function.cfg_hash}, function.graph, function,
        [&](Graph::Block block, auto visit) { visit(function.get_block_name(block)); });
    text_ += function_text_;
  }

  /// Removes and returns the text so far, so that a large file can be written in pieces.
  [[nodiscard]] std::string take_text() { return std::exchange(text_, {}); }

  /// Returns the text that `take_text` has not taken, followed by the end mark.
  [[nodiscard]] std::string finish() && {
    text_ += detail::text::end_line;
    return take_text();
  }

 private:
  std::string text_{detail::text::version_line};
  std::string function_text_;
};

/// A complete text with one function. The entry becomes block 0, and the others follow in the order
/// of the `blocks` trait. Blocks keep the names of the `name` trait. Absent and estimated weights
/// are written as 0. Concatenated results are a valid text too.
template <class G>
[[nodiscard]] std::string write_text(const G& graph, std::string_view name,
                                     std::optional<Count> entry_count = std::nullopt) {
  std::string text(detail::text::version_line);
  detail::text::append_function(text, "write_text", {name, entry_count, std::nullopt}, graph,
                                detail::text::NoCounts());
  text += detail::text::end_line;
  return text;
}

BLOCKFREQ_END_NAMESPACE
