// Builds the findings and the text of a Report.
#pragma once

#include <cstddef>
#include <utility>

#include "../../verify/report.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

using ReportLine = ShortText<512>;

/// Collects findings, which must be added in the order of `Problem`. It formats only the first
/// `max_line_count`, and only counts the downstream blocks once their cause has a line.
template <class Block>
class ReportWriter {
 public:
  explicit ReportWriter(Allocator allocator) : report_(allocator) {}

  bool empty() const { return report_.ok(); }

  /// `format_line()` returns the finding's ReportLine, and is called only if that is shown.
  template <class FormatLine>
  void add_finding(typename Report<Block>::Finding finding, FormatLine format_line) {
    has_unbalanced_block_ = has_unbalanced_block_ || finding.problem == Problem::unbalanced;
    if (finding.problem == Problem::downstream && has_unbalanced_block_) {
      ++downstream_count_;
    } else if (report_.findings_.size() < max_line_count) {
      append_line(format_line());
    } else {
      ++omitted_count_;
    }
    ResultArrayAccess::get_buffer(report_.findings_).push_back(finding);
  }

  /// Adds a finding that is not about one block.
  void add_message(Problem problem, const char* message) {
    add_finding({problem, {}, {}, {}}, [&] { return ReportLine::format("%s", message); });
  }

  Report<Block> finish() {
    if (omitted_count_ != 0) append_line(ReportLine::format("and %llu more", omitted_count_));
    if (downstream_count_ != 0) {
      append_line(ReportLine::format("blocks that are wrong as a result: %llu", downstream_count_));
    }
    if (!empty()) ResultArrayAccess::get_buffer(report_.text_).push_back('\0');
    return std::move(report_);
  }

 private:
  static constexpr Index max_line_count = 20;

  /// Replaces control characters, so that a block's name cannot start a line or an escape sequence.
  void append_line(const ReportLine& line) {
    Buffer<char>& text = ResultArrayAccess::get_buffer(report_.text_);
    for (const char* c = line.text; *c != '\0'; ++c) {
      text.push_back(static_cast<unsigned char>(*c) < ' ' || *c == '\x7F' ? '?' : *c);
    }
    text.push_back('\n');
  }

  Report<Block> report_;
  Printed omitted_count_ = 0;
  Printed downstream_count_ = 0;
  bool has_unbalanced_block_ = false;
};

/// Two frequencies as text, with enough digits to distinguish them.
struct ComparisonText {
  ComparisonText(BlockFrequency actual_value, BlockFrequency expected_value) {
    for (int digits = NumberText::default_digits; digits <= NumberText::most_digits; digits += 3) {
      actual = to_text(actual_value, digits);
      expected = to_text(expected_value, digits);
      for (std::size_t i = 0; i <= actual.size(); ++i) {
        if (actual.c_str()[i] != expected.c_str()[i]) return;
      }
    }
  }

  NumberText actual;
  NumberText expected;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
