// The text that std::format gives each public value type, before padding.
#pragma once

#include <cstddef>
#include <string>
#include <type_traits>

#include "../../blockfreq.hpp"
#include "../../counts.hpp"
#include "../../io/text_function.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

template <class T, class... Types>
inline constexpr bool is_one_of = (std::is_same_v<T, Types> || ...);

/// Appends ` (note)` to `text` if `condition` holds.
inline void append_note(std::string& text, bool condition, const char* note) {
  if (condition) text.append(" (").append(note).append(")");
}

/// `names` lists the enumerators of `T` in order. Any other value is shown as its integer.
template <class T, std::size_t Size>
std::string get_enumerator_name(T value, const char* const (&names)[Size]) {
  const auto index = static_cast<std::size_t>(value);
  return index < Size ? names[index] : std::to_string(index);
}

/// The types that are shown as words.
struct WordText {
  template <class T,
            std::enable_if_t<is_one_of<T, Heat, Heuristic, Problem, PropagationError>, int> = 0>
  static std::string convert(T value) {
    return name_of(value);
  }
  static std::string convert(Refusal refusal) { return describe(refusal); }
  static std::string convert(Quality quality) {
    return get_enumerator_name(quality, {"guessed", "sampled", "adjusted", "measured"});
  }
  static std::string convert(Remainder remainder) {
    return get_enumerator_name(remainder, {"before", "after"});
  }
  static std::string convert(CountOrigin origin) {
    return get_enumerator_name(origin, {"measured", "measured_blocks", "repaired", "sampled"});
  }
  static std::string convert(EdgeSplitting splitting) {
    return get_enumerator_name(splitting, {"allowed", "forbidden"});
  }

  static std::string convert(const NumberText& text) { return text.c_str(); }
  static std::string convert(const CountsError& error) { return error.get_message(); }
  static std::string convert(const TextError& error) {
    return "line " + std::to_string(error.line) + ": " + error.cause;
  }
  template <class Block>
  static std::string convert(const Report<Block>& report) {
    return report.text();
  }

  static std::string convert(const Applied& applied) {
    if (applied.refused()) return std::string("refused: ") + applied.get_refusal_message();
    return convert(static_cast<const Outcome&>(applied));
  }

  static std::string convert(const Outcome& outcome) {
    if (outcome.refused()) return std::string("refused: ") + describe(outcome.refusal);
    std::string text = outcome.exact() ? "exact" : "applied";
    append_note(text, outcome.needs_propagating, "needs_propagating");
    append_note(text, outcome.clamped, "clamped");
    append_note(text, outcome.cancelled, "cancelled");
    append_note(text, outcome.inexact_weights, "inexact_weights");
    return text;
  }
};

/// The types that are shown as numbers with `digits` significant digits.
struct NumericText {
  template <class T, std::enable_if_t<number_traits::is_number<T>, int> = 0>
  std::string convert(T number) const {
    return to_text(number, digits).c_str();
  }
  std::string convert(Amount amount) const { return convert(amount.as<Ratio>()); }
  static std::string convert(Graph::Block block) {
    return block == Graph::Block() ? "none" : std::to_string(block.number());
  }
  static std::string convert(DraftBlock block) {
    return std::to_string(static_cast<std::size_t>(block));
  }

  template <class T>
  std::string convert(const Rated<T>& rated) const {
    return convert(rated.value) + " (" + WordText::convert(rated.quality) + ")";
  }

  template <class T>
  std::string convert(const Checked<T>& checked) const {
    std::string text;
    if constexpr (std::is_integral_v<T>) {
      text = std::to_string(checked.value);
    } else {
      text = convert(checked.value);
    }
    append_note(text, checked.clamped, "clamped");
    return text;
  }

  std::string convert(const WeightFit& fit) const {
    return convert(Checked<Ratio>{fit.error, fit.clamped});
  }
  std::string convert(const SplitCondition& split) const {
    return "(" + convert(split.first) + ", " + convert(split.second) + ")";
  }

  /// Keeps a fraction only if the integer part has at most `digits` digits.
  std::string convert(const EntryCount& entries) const {
    if (!entries.has_data()) return "no data";
    std::string text = convert(*entries.expected());
    const bool is_scientific = text.find("e+") != std::string::npos;
    if (is_scientific && !entries.count()->saturated()) text = convert(*entries.count());
    if (entries.is_lower_bound() && text.front() != '>') text.insert(0, ">=");
    append_note(text, entries.is_capped(), "capped");
    append_note(text, entries.is_approximate(), "approximate");
    return text;
  }

  int digits;
};

// The types are listed, so that a host's type that converts to one of them is not included.
template <class T>
inline constexpr bool has_word_text =
    is_one_of<T, Heat, Heuristic, Problem, PropagationError, Refusal, Quality, Remainder,
              CountOrigin, EdgeSplitting, NumberText, CountsError, TextError, Outcome, Applied>;
template <class Block>
inline constexpr bool has_word_text<Report<Block>> = true;

template <class T>
inline constexpr bool has_numeric_text =
    number_traits::is_number<T> ||
    is_one_of<T, Amount, Graph::Block, DraftBlock, WeightFit, SplitCondition, EntryCount>;
template <class T>
inline constexpr bool has_numeric_text<Rated<T>> = has_numeric_text<T>;
template <class T>
inline constexpr bool has_numeric_text<Checked<T>> = has_numeric_text<T> || std::is_integral_v<T>;

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
