// What a rule reports.
#pragma once

#include <cstdint>

#include "../numbers.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// Why a rule does not apply. `Plan::get_refusal_message` names the argument.
enum class Refusal : std::uint8_t {
  none,               ///< The rule applies.
  no_such_successor,  ///< A successor position is out of range.
  not_a_predecessor,  ///< A block given as a predecessor has no such edge.
  pattern_mismatch,   ///< The blocks are not connected as the rule requires.
  has_predecessors,   ///< A block that the rule would erase is still entered.
  multiple_entries,   ///< A loop or region has a second entry.
  bad_argument,       ///< A count or a list is not valid for the rule.
};

/// One sentence on the kind of refusal.
constexpr const char* describe(Refusal refusal) noexcept {
  switch (refusal) {
    case Refusal::none:
      break;
    case Refusal::no_such_successor:
      return "the block has no successor at that position";
    case Refusal::not_a_predecessor:
      return "a block given as a predecessor does not enter the block or region";
    case Refusal::pattern_mismatch:
      return "the blocks are not connected as the rule requires";
    case Refusal::has_predecessors:
      return "a block that would be erased is an entry, or has another predecessor";
    case Refusal::multiple_entries:
      return "the loop or region is entered at a block other than its first";
    case Refusal::bad_argument:
      return "a count or a list is not valid for the rule";
  }
  return "not refused";
}

/// What a rule did to the flow. After the commit, the frequencies agree with the stored weights
/// unless `needs_propagating` is set, whatever else is.
struct [[nodiscard]] Outcome {
  /// A refused rule changes nothing, and reports nothing else.
  Refusal refusal = Refusal::none;

  /// The profile is stale, and its frequency queries fail until `propagate_again`. This rule or an
  /// earlier one changes flow, touches an endless region, leaves a branch without weights that
  /// should not split evenly, or was deferred by `defer_propagation`.
  bool needs_propagating = false;

  /// The rule could not preserve the old flow or meet the request, or a frequency is out of range.
  /// Blocks outside the edit may have new frequencies.
  bool clamped = false;

  /// A weight had to be computed by subtraction, and has lost more than 8 bits.
  bool cancelled = false;

  /// `weight_error` is above 1e-12.
  bool inexact_weights = false;

  /// The largest relative error that the new weights, by their width or absence, cause in a
  /// probability.
  Ratio weight_error;

  /// Whether the rule does not apply.
  constexpr bool refused() const noexcept { return refusal != Refusal::none; }

  /// The rule applies and has nothing to report.
  constexpr bool exact() const noexcept {
    return !(refused() || needs_propagating || clamped || cancelled || inexact_weights);
  }
};

BLOCKFREQ_END_NAMESPACE
