// Parses versions 1 and 2 of the text format, one function at a time.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "../../../io/text_function.hpp"
#include "escape.hpp"
#include "lexer.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::text {

/// Each `parse_` function starts at its first token and returns false after it has recorded an
/// error. Memory is allocated for what has been read, never for the size that a header declares.
class Parser {
 public:
  Parser(std::string_view input, Allocator allocator) : lexer_(input), allocator_(allocator) {}

  const std::optional<TextError>& get_error() const { return error_; }

  /// Empty at the end of the text and after an error.
  std::optional<TextFunction> read_function() {
    std::optional<TextFunction> function;
    if (error_ || !parse_section_marks() || get_token().empty()) return function;
    function.emplace();
    if (!parse_function(*function)) function.reset();
    return function;
  }

 private:
  struct Edge {
    std::uint64_t weight;
    Index source;
    Index target;
  };

  std::string_view get_token() const { return lexer_.get_token(); }
  bool is_version_2() const { return version_line_ != 0; }

  bool report_error(std::size_t line, std::string cause) {
    error_ = TextError{line, std::move(cause)};
    return false;
  }

  std::string describe_missing_end() const {
    return "the text is truncated: 'version 2' on line " + std::to_string(version_line_) +
           " has no 'end'";
  }

  /// Reports `cause` at the current token, unless the encoding or a truncation explains it.
  BLOCKFREQ_NOINLINE bool report_syntax_error(std::string cause) {
    const std::string_view start = get_token().substr(0, 2);
    if (start == "\xFF\xFE" || start == "\xFE\xFF") {
      cause =
          "the text is not UTF-8: it has a UTF-16 or UTF-32 byte order mark; convert it to UTF-8";
    } else if (get_token().find('\0') != std::string_view::npos) {
      cause = "the text is not UTF-8: it has NUL bytes, as UTF-16 and binary files do";
    } else if (is_version_2() && lexer_.is_line_unterminated()) {
      cause = describe_missing_end();
    }
    return report_error(lexer_.get_line(), std::move(cause));
  }

  BLOCKFREQ_NOINLINE bool report_bad_value(const char* field, std::string_view value,
                                           const std::string& expected) {
    return report_syntax_error(std::string(field) + " is " +
                               (value.empty() ? "missing" : quote_input(value)) + ", expected " +
                               expected);
  }

  BLOCKFREQ_INLINE bool parse_integer(const char* field, std::string_view digits,
                                      std::uint64_t& value) {
    const char* const start = digits.data();
    const char* const end = start + digits.size();
    const auto [stop, status] = std::from_chars(start, end, value);
    return (status == std::errc() && stop == end) ||
           report_bad_value(field, digits, "a decimal integer from 0 to 2^64 - 1");
  }

  bool parse_count(const char* field, std::string_view digits, std::optional<Count>& count) {
    if (count) return report_syntax_error(std::string(field) + " is given twice");
    std::uint64_t value = 0;
    if (!parse_integer(field, digits, value)) return false;
    count = Count(value);
    return true;
  }

  bool parse_line_end(const char* previous) {
    if (!get_token().empty()) {
      return report_syntax_error("unexpected " + quote_input(get_token()) + " after " + previous);
    }
    lexer_.skip_blank_lines();
    return !get_token().empty() || !is_version_2() ||
           report_error(lexer_.get_line(), describe_missing_end());
  }

  bool require_version_2() {
    return is_version_2() ||
           report_syntax_error(quote_input(get_token()) +
                               " is valid only between a 'version 2' line and its 'end'");
  }

  /// Parses the `version` and `end` lines before the next function.
  bool parse_section_marks() {
    for (;;) {
      if (get_token() == "end") {
        if (!is_version_2()) return report_syntax_error("'end' has no 'version 2' line before it");
        version_line_ = 0;
        lexer_.advance();
        if (!parse_line_end("'end'")) return false;
      } else if (get_token() == "version") {
        if (is_version_2()) return report_error(lexer_.get_line(), describe_missing_end());
        lexer_.advance();
        if (get_token() != "2") {
          return report_bad_value("the format version", get_token(),
                                  "2, the newest that this release of blockfreq reads; version 1 "
                                  "has no version line");
        }
        version_line_ = lexer_.get_line();
        lexer_.advance();
        if (!parse_line_end("the format version")) return false;
      } else {
        return true;
      }
    }
  }

  bool parse_hash(std::string_view digits, std::optional<std::uint64_t>& hash) {
    const char* const start = digits.data();
    const char* const end = start + digits.size();
    const char* const stop = std::from_chars(start, end, hash.emplace(), 16).ptr;
    return (digits.size() == 16 && stop == end) ||
           report_bad_value("the CFG hash", digits, "16 hexadecimal digits");
  }

  bool parse_header(TextFunction& function) {
    if (get_token() != "function") {
      return report_syntax_error(
          std::string("expected 'function NAME BLOCKS [ENTRY_COUNT]'") +
          (is_version_2() ? " or 'end'" : "") + ", found " + quote_input(get_token()) +
          (header_line_ == 0 ? ""
                             : "; the function on line " + std::to_string(header_line_) +
                                   " is complete with " + describe_block_count()));
    }
    function.line = header_line_ = lexer_.get_line();
    lexer_.advance();
    if (get_token().empty()) return report_syntax_error("the function name is missing");
    function.name = unescape_name(get_token());
    lexer_.advance();
    if (!parse_integer("the number of blocks", get_token(), block_count_)) return false;
    if (block_count_ > max_blocks) {
      return report_bad_value("the number of blocks", get_token(),
                              "at most " + std::to_string(max_blocks));
    }
    lexer_.advance();
    if (!get_token().empty() && get_token().substr(0, 5) != "hash=") {
      if (!parse_count("the entry count", get_token(), function.entry_count)) return false;
      lexer_.advance();
    }
    if (std::string_view value = get_token(); consume_prefix(value, "hash=")) {
      if (!require_version_2() || !parse_hash(value, function.cfg_hash)) return false;
      lexer_.advance();
    }
    return parse_line_end(function.cfg_hash ? "the CFG hash" : "the entry count");
  }

  std::string describe_block_count() const {
    return std::to_string(block_count_) + (block_count_ == 1 ? " block" : " blocks");
  }

  TextBlock& get_block(Index block) {
    if (blocks_.size() <= block) blocks_.resize(std::size_t{block} + 1);
    return blocks_[block];
  }

  bool parse_block_attributes(Index block) {
    for (bool has_name = false;; lexer_.advance()) {
      std::string_view value = get_token();
      if (consume_prefix(value, "name=")) {
        if (!require_version_2()) return false;
        if (has_name) return report_syntax_error("the block name is given twice");
        if (value.empty()) return report_syntax_error("the block name is missing after 'name='");
        has_name = true;
        get_block(block).name = unescape_name(value);
      } else if (consume_prefix(value, "count=")) {
        if (!require_version_2() || !parse_count("the block count", value, get_block(block).count))
          return false;
      } else {
        return true;
      }
    }
  }

  /// Removes the first field of `fields` and the colon after it. Returns whether there was a colon.
  static bool consume_field(std::string_view& fields, std::string_view& field) {
    const auto size =
        static_cast<std::size_t>(std::find(fields.begin(), fields.end(), ':') - fields.begin());
    field = fields.substr(0, size);
    fields.remove_prefix(size);
    return consume_prefix(fields, ":");
  }

  BLOCKFREQ_NOINLINE bool report_missing_edge(Index source, std::size_t successor_index) {
    std::string cause = "expected an edge, TARGET:WEIGHT";
    if (is_version_2()) cause += "[:COUNT]";
    if (successor_index == 0) cause += ", or '-' for a block without successors";
    if (get_token().empty()) return report_syntax_error(cause + ", found the end of the line");
    cause += ", found " + quote_input(get_token());
    if (successor_index == 0 && !get_block(source).name.empty()) {
      cause += "; a space in a block name must be written as %20";
    }
    return report_syntax_error(cause);
  }

  bool parse_edge(Index source, std::size_t successor_index) {
    std::string_view fields = get_token();
    std::string_view field;
    if (!consume_field(fields, field)) return report_missing_edge(source, successor_index);
    std::uint64_t target = 0;
    if (!parse_integer("the edge target", field, target)) return false;
    if (target >= block_count_) {
      return report_bad_value("the edge target", field,
                              "a block number from 0 to " + std::to_string(block_count_ - 1));
    }
    const bool has_count = consume_field(fields, field);
    std::uint64_t weight = 0;
    if (!parse_integer("the edge weight", field, weight)) return false;
    if (edges_.size() == max_edges) {
      return report_syntax_error("the function has more than " + std::to_string(max_edges) +
                                 " edges");
    }
    edges_.push_back({weight, source, static_cast<Index>(target)});
    if (!has_count) return true;
    auto& counts = get_block(source).edge_counts;
    counts.resize(successor_index + 1);
    return require_version_2() && parse_count("the edge count", fields, counts.back());
  }

  bool parse_block(Index block) {
    if (!parse_block_attributes(block)) return false;
    if (get_token() == "-") {
      lexer_.advance();
      return parse_line_end("'-'");
    }
    std::size_t successor_count = 0;
    do {
      if (!parse_edge(block, successor_count++)) return false;
      lexer_.advance();
    } while (!get_token().empty());
    if (block < blocks_.size() && !blocks_[block].edge_counts.empty()) {
      blocks_[block].edge_counts.resize(successor_count);
    }
    return parse_line_end("the edges");
  }

  bool parse_function(TextFunction& function) {
    if (!parse_header(function)) return false;
    edges_.clear();
    blocks_.clear();
    for (Index block = 0; block < block_count_; ++block) {
      const std::string_view token = get_token();
      if (is_version_2() && token == "version") {
        return report_error(lexer_.get_line(), describe_missing_end());
      }
      if (token.empty() || token == "function" || token == "end" || token == "version") {
        return report_error(header_line_, "function " + quote_input(function.name) + " declares " +
                                              describe_block_count() + " but has " +
                                              std::to_string(block));
      }
      if (!parse_block(block)) return false;
    }

    const auto block_count = static_cast<std::size_t>(block_count_);
    Graph& graph = function.graph = Graph(allocator_);
    graph.reserve(block_count, edges_.size());
    for (std::size_t block = 0; block < block_count; ++block) graph.add_block();
    for (const Edge& edge : edges_) {
      graph.add_edge(graph.block(edge.source), graph.block(edge.target), edge.weight);
    }
    if (!blocks_.empty()) {
      function.blocks.resize(block_count);
      std::move(blocks_.begin(), blocks_.end(), function.blocks.begin());
    }
    return true;
  }

  Lexer lexer_;
  Allocator allocator_;
  std::optional<TextError> error_;
  /// The line of the `version 2` whose `end` is still to come; 0 while reading version 1.
  std::size_t version_line_ = 0;

  // These describe the current function, or between functions the previous one.
  std::size_t header_line_ = 0;
  std::uint64_t block_count_ = 0;
  std::vector<Edge> edges_;
  std::vector<TextBlock> blocks_;
};

}  // namespace detail::text
BLOCKFREQ_END_NAMESPACE
