// Numbers, tables and JSON values for the subcommands' output.
#pragma once

#include <cfloat>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "names.hpp"

namespace command {

using Json = nlohmann::ordered_json;

/// `numerator / denominator`, or 0 if `denominator` is 0.
inline ExecutionCount divide_or_zero(ExecutionCount numerator, ExecutionCount denominator) {
  return denominator == 0 ? 0 : numerator / denominator;
}

/// An integer with thousands separators, or 3 significant digits for a small fraction.
inline std::string format_count(ExecutionCount count) {
  if (count >= 1e20L || (count < 100 && count != std::round(count))) {
    return std::format("{:.3g}", count);
  }
  std::string text = std::format("{:.0f}", count);
  for (std::size_t index = text.size(); index > 3; index -= 3) text.insert(index - 3, ",");
  return text;
}

inline std::string format_share(ExecutionCount share) {
  if (share > 0 && share < 0.0005L) return "<0.1%";
  if (share < 1 - 1e-12L && share >= 0.9995L) return ">99.9%";
  return std::format("{:.1f}%", 100 * share);
}

/// For example "1 block" or "2 blocks".
inline std::string format_quantity(ExecutionCount count, std::string_view singular) {
  const char* const suffix = count == 1 ? "" : singular.ends_with("ch") ? "es" : "s";
  return std::format("{} {}{}", format_count(count), singular, suffix);
}

/// An integer where `count` is one below 2^64, and otherwise the nearest finite `double`.
inline Json to_json_number(ExecutionCount count) {
  if (count == std::round(count) && count < 0x1p64L) return static_cast<std::uint64_t>(count);
  return static_cast<double>(std::min<ExecutionCount>(count, DBL_MAX));
}

inline Json to_json_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

/// The members that identify a function in every JSON output.
inline Json make_function_json(const std::string& name) {
  return {{"function", name}, {"demangled", demangle_name(name)}};
}

/// Invalid UTF-8 becomes U+FFFD, and all other non-ASCII characters are escaped.
inline std::string format_json(const Json& value, int indent = 2) {
  return value.dump(indent, ' ', true, Json::error_handler_t::replace);
}

/// Wraps `text` in the terminal's graphic rendition `code` if `use_color` is set.
inline std::string apply_style(const std::string& text, const char* code, bool use_color) {
  return use_color ? std::format("\x1B[{}m{}\x1B[0m", code, text) : text;
}

/// Aligned columns under a header. A column whose cells are all empty is omitted.
class Table {
 public:
  /// The first `number_column_count` columns are aligned right.
  Table(std::vector<std::string> header, std::size_t number_column_count)
      : rows_{std::move(header)}, number_column_count_(number_column_count) {}

  void add_row(std::vector<std::string> cells) {
    for (std::string& cell : cells) cell = escape_text(cell);
    rows_.push_back(std::move(cells));
  }

  /// The table after a blank line; empty if it has no rows.
  std::string format_rows(bool use_color) const {
    if (rows_.size() == 1) return {};
    std::vector<std::size_t> widths(rows_.front().size());
    for (const auto& row : rows_ | std::views::drop(1)) {
      for (const auto& [width, cell, title] : std::views::zip(widths, row, rows_.front())) {
        if (!cell.empty())
          width = std::max({width, std::min(cell.size(), max_width), title.size()});
      }
    }
    std::string text = "\n";
    for (const auto& row : rows_) {
      std::string line;
      for (std::size_t column = 0; column < widths.size(); ++column) {
        if (widths[column] == 0) continue;
        line += column < number_column_count_ ? std::format("{:>{}}  ", row[column], widths[column])
                                              : std::format("{:{}}  ", row[column], widths[column]);
      }
      line.erase(line.find_last_not_of(' ') + 1);
      text += apply_style(line, "1", use_color && &row == &rows_.front()) + '\n';
    }
    return text;
  }

 private:
  /// A longer cell shifts the rest of its own row only.
  static constexpr std::size_t max_width = 48;

  std::vector<std::vector<std::string>> rows_;
  std::size_t number_column_count_;
};

/// Keeps the `limit` rows with the greatest keys, or all rows if `limit` is 0. Ties keep their
/// order.
template <class Row>
class Ranking {
 public:
  explicit Ranking(std::size_t limit) : limit_(limit == 0 ? SIZE_MAX : limit) {}

  /// Calls `make_row()` only if `key` is positive and among the greatest so far.
  void add_row(ExecutionCount key, const auto& make_row) {
    if (key <= 0 || (rows_.size() == limit_ && key <= rows_.rbegin()->first)) return;
    rows_.emplace(key, make_row());
    if (rows_.size() > limit_) rows_.erase(std::prev(rows_.end()));
  }

  /// Pairs of a key and a row, by descending key.
  const auto& get_rows() const { return rows_; }

 private:
  std::size_t limit_;
  std::multimap<ExecutionCount, Row, std::greater<>> rows_;
};

}  // namespace command
