// The properties of the text reader that hold for every input. The fuzz target and the tests share
// them.
#pragma once

#include <algorithm>
#include <blockfreq/io/text_format.hpp>
#include <expected>
#include <ranges>
#include <string>
#include <string_view>

namespace text_properties {

inline std::string write_file(const blockfreq::TextFile& file) {
  blockfreq::TextWriter writer;
  for (const blockfreq::TextFunction& function : file.functions) writer.add_function(function);
  return std::move(writer).finish();
}

inline bool are_equal(const blockfreq::TextFunction& a, const blockfreq::TextFunction& b) {
  if (a.name != b.name || a.entry_count != b.entry_count || a.cfg_hash != b.cfg_hash ||
      a.graph.block_count() != b.graph.block_count()) {
    return false;
  }
  for (const auto block : a.graph.blocks()) {
    const auto other = b.graph.block(block.number());
    if (a.get_block_name(block) != b.get_block_name(other) ||
        a.get_block_count(block) != b.get_block_count(other) ||
        !std::ranges::equal(a.graph.weights(block), b.graph.weights(other))) {
      return false;
    }
    for (std::size_t i = 0; i < a.graph.successors(block).size(); ++i) {
      if (a.graph.successor(block, i).number() != b.graph.successor(other, i).number() ||
          a.get_edge_count(block, i) != b.get_edge_count(other, i)) {
        return false;
      }
    }
  }
  return true;
}

/// Returns whether `text` is accepted, or the property that it violates.
inline std::expected<bool, std::string> check_text(std::string_view text) {
  const blockfreq::TextFile file = blockfreq::read_text(text);
  if (file.error) {
    const auto& [line, cause] = *file.error;
    const auto line_ends = std::ranges::count(text, '\n') + std::ranges::count(text, '\r');
    if (!file.functions.empty()) return std::unexpected("an error comes with functions");
    if (line < 1 || std::cmp_greater(line, line_ends + 1)) {
      return std::unexpected("the line of the error is outside the text");
    }
    if (cause.empty() || !std::ranges::all_of(cause, [](char c) { return c >= ' ' && c <= '~'; })) {
      return std::unexpected("the cause is not printable ASCII");
    }
    return false;
  }

  const std::string written = write_file(file);
  const blockfreq::TextFile reread = blockfreq::read_text(written);
  if (reread.error) return std::unexpected("the written text is rejected: " + reread.error->cause);
  if (!std::ranges::equal(file.functions, reread.functions, are_equal)) {
    return std::unexpected("writing and reading changes the functions");
  }
  // Only the final line terminator is optional. The input picks the size of the prefix.
  const std::size_t prefix_size = 1 + std::hash<std::string_view>()(text) % (written.size() - 2);
  if (!blockfreq::read_text(written.substr(0, prefix_size)).error) {
    return std::unexpected("a truncated text is accepted");
  }
  return true;
}

}  // namespace text_properties
