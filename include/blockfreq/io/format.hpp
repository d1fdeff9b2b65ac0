// Opt-in: std::format for the public value types. Empty where the standard library has no <format>.
#pragma once

#include "../detail/io/standard_streams.hpp"
#include "../detail/io/value_text.hpp"

#if __has_include(<version>)
#include <version>
#endif

#if defined(__cpp_lib_format)
#include <cstddef>
#include <format>
#include <string>
#include <string_view>

/// Formats the number types, `Amount`, `Rated`, `Checked`, `WeightFit`, `SplitCondition`,
/// `EntryCount` and block handles. Takes `[[fill]align][width][.digits]`, and aligns right by
/// default as other numbers do.
template <class T>
  requires blockfreq::detail::has_numeric_text<T>
struct std::formatter<T, char> {
  /// Stops at the first invalid character, which std::format then reports.
  constexpr auto parse(std::format_parse_context& context) {
    std::string_view rest(context.begin(), context.end());
    rest = rest.substr(0, rest.find('}'));
    const std::size_t length = rest.size();
    if (const std::size_t index = rest.substr(0, 2).find_last_of("<^>"); index != rest.npos) {
      if (index == 1) fill_ = rest.front();
      align_ = rest[index];
      rest.remove_prefix(index + 1);
    }
    if (!rest.starts_with('0')) width_ = read_number(rest);
    if (rest.size() > 1 && rest.front() == '.') {
      rest.remove_prefix(1);
      digits_ = read_number(rest);
    }
    return context.begin() + static_cast<std::ptrdiff_t>(length - rest.size());
  }

  /// Writes `value`, padded to the width.
  template <class Context>
  auto format(const T& value, Context& context) const {
    const std::string text = blockfreq::detail::NumericText{digits_}.convert(value);
    const int padding = width_ - static_cast<int>(text.size());
    int left_padding = padding;
    if (align_ != '>') left_padding = align_ == '^' ? padding / 2 : 0;
    auto out = context.out();
    for (int i = 0; i < left_padding; ++i) *out++ = fill_;
    for (const char character : text) *out++ = character;
    for (int i = left_padding; i < padding; ++i) *out++ = fill_;
    return out;
  }

 private:
  static constexpr int read_number(std::string_view& rest) {
    int number = 0;
    while (!rest.empty() && rest.front() >= '0' && rest.front() <= '9' && number < 1'000'000) {
      number = number * 10 + (rest.front() - '0');
      rest.remove_prefix(1);
    }
    return number;
  }

  char fill_ = ' ';
  char align_ = '>';
  int width_ = 0;
  int digits_ = blockfreq::NumberText::default_digits;
};

/// Formats the enumerations, `Outcome`, `Applied`, `Report`, `NumberText` and the error types as
/// strings, with a string's format specification.
template <class T>
  requires blockfreq::detail::has_word_text<T>
struct std::formatter<T, char> : std::formatter<std::string_view, char> {
  /// Writes the text of `value`.
  template <class Context>
  auto format(const T& value, Context& context) const {
    const std::string text = blockfreq::detail::WordText::convert(value);
    return std::formatter<std::string_view, char>::format(text, context);
  }
};
#endif
