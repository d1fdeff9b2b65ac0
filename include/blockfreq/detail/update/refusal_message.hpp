// Formats the message of a refusal.
#pragma once

#include <type_traits>

#include "../support/buffer.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Writes "function: " and then a pattern in which each `{}` stands for the next argument.
class RefusalWriter {
 public:
  RefusalWriter(Buffer<char>& text, const char* function, const char* pattern)
      : text_(text), pattern_(pattern) {
    append_text(function);
    append_text(": ");
  }

  void add_argument(const char* argument) {
    while (*pattern_ != '\0' && (pattern_[0] != '{' || pattern_[1] != '}'))
      text_.push_back(*pattern_++);
    if (*pattern_ == '\0') return;
    pattern_ += 2;
    append_text(argument);
  }

  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  void add_argument(Integer argument) {
    using Text = ShortText<24>;
    add_argument(std::is_signed_v<Integer>
                     ? Text::format("%lld", static_cast<long long>(argument)).text
                     : Text::format("%llu", static_cast<Printed>(argument)).text);
  }

  void finish() {
    append_text(pattern_);
    text_.push_back('\0');
  }

 private:
  void append_text(const char* text) {
    while (*text != '\0') text_.push_back(*text++);
  }

  Buffer<char>& text_;
  const char* pattern_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
