// Function and block names: demangling, escaping and selection.
#pragma once

#include <cxxabi.h>
#include <fnmatch.h>

#include <algorithm>
#include <blockfreq/detail/io/utf8.hpp>
#include <cstdlib>
#include <format>
#include <memory>
#include <stdexcept>

#include "function.hpp"

namespace command {

/// `text` with `\xNN` for each byte that is not part of a printable UTF-8 character.
inline std::string escape_text(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const std::size_t size = blockfreq::detail::get_printable_size(text);
    escaped += size != 0 ? std::string(text.substr(0, size))
                         : std::format("\\x{:02X}", static_cast<unsigned char>(text.front()));
    text.remove_prefix(std::max(size, 1UZ));
  }
  return escaped;
}

/// `name` itself unless it is a symbol of the Itanium C++ ABI.
inline std::string demangle_name(const std::string& name) {
  if (!name.starts_with("_Z") || name.contains('\0')) return name;
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), &std::free);
  return demangled ? demangled.get() : name;
}

/// The two parts of a block name of the form `LABEL@FILE:LINE`.
struct BlockName {
  /// The block's number if it has no label.
  std::string label;
  /// `FILE:LINE`, or empty.
  std::string source;
};

inline BlockName get_block_name(const TextFunction& text, std::size_t block) {
  std::string_view label = text.get_block_name(text.graph.block(block));
  std::string_view source;
  const std::size_t at = label.find('@');
  const std::size_t colon = label.find_last_not_of("0123456789");
  if (at != std::string_view::npos && label[colon] == ':' && colon + 1 < label.size()) {
    source = label.substr(at + 1);
    label = label.substr(0, at);
  }
  return {label.empty() ? std::to_string(block) : std::string(label), std::string(source)};
}

/// The source location of the first block that has one.
inline std::string get_function_source(const TextFunction& text) {
  for (std::size_t block = 0; block < text.blocks.size(); ++block) {
    if (BlockName name = get_block_name(text, block); !name.source.empty()) return name.source;
  }
  return {};
}

/// Removes from a demangled `name` each balanced group from `open` to `close`.
inline std::string remove_groups(std::string_view name, char open, char close) {
  std::string result;
  for (std::size_t depth = 0; const char character : name) {
    if (character == open && !result.ends_with("operator") && !result.ends_with("operator<"))
      ++depth;
    if (depth == 0) result += character;
    if (character == close && depth > 0) --depth;
  }
  return result;
}

/// The patterns of `--function`. Without patterns, it selects every function.
class FunctionFilter {
 public:
  explicit FunctionFilter(const std::vector<std::string>& patterns)
      : patterns_(patterns), has_match_(patterns.size()) {}

  bool select_function(const std::string& name) {
    if (patterns_.empty()) return true;
    const std::string demangled = demangle_name(name);
    const std::string qualified = remove_parameters(demangled);
    const std::string plain = remove_groups(remove_groups(qualified, '<', '>'), '[', ']');
    bool is_selected = false;
    for (const auto& [pattern, has_match] : std::views::zip(patterns_, has_match_)) {
      const auto matches = [&](const std::string& spelling) {
        return spelling == pattern || spelling.ends_with("::" + pattern) ||
               spelling.ends_with(' ' + pattern) ||
               fnmatch(pattern.c_str(), spelling.c_str(), 0) == 0 ||
               fnmatch(("*::" + pattern).c_str(), spelling.c_str(), 0) == 0;
      };
      if (name == pattern || demangled == pattern || matches(qualified) || matches(plain)) {
        has_match = is_selected = true;
      }
    }
    return is_selected;
  }

  /// Throws if a pattern has matched none of the names passed to `select_function`.
  void require_matches() const {
    for (const auto& [pattern, has_match] : std::views::zip(patterns_, has_match_)) {
      if (!has_match) throw std::runtime_error("--function: no function matches '" + pattern + "'");
    }
  }

 private:
  /// Cuts `name` at the parenthesis that opens its last parameter list.
  static std::string remove_parameters(const std::string& name) {
    std::size_t depth = 0;
    for (std::size_t index = name.size(); index-- > 0;) {
      if (name[index] == ')') ++depth;
      if (name[index] != '(' || depth == 0) continue;
      if (--depth == 0) return name.substr(0, index);
    }
    return name;
  }

  std::vector<std::string> patterns_;
  std::vector<bool> has_match_;
};

}  // namespace command
