// The result of `verify` and `FlowCheck::compare`.
#pragma once

#include <cstdint>
#include <optional>

#include "../numbers.hpp"
#include "../result_array.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// The kind of a finding. A report lists its findings in this order, causes before their effects.
enum class Problem : std::uint8_t {
  /// The graph is invalid or past the size limits, so nothing else was checked.
  malformed_graph,
  /// The blocks were renumbered without a `Renumbering`, so nothing else was checked.
  renumbered,
  /// The profile does not know a block of the graph.
  unknown_block,
  /// The profile has a frequency for a block that is not in the graph.
  erased_block,
  /// A frequency is wrong, and also differs from the flow into the block.
  unbalanced,
  /// The frequencies of a block and its copies do not add up to its original frequency.
  not_conserved,
  /// A frequency is wrong only because the frequencies of its predecessors are.
  downstream,
  /// Some or all frequencies could not be compared, because there are no reliable expected values.
  not_compared,
};

/// The name of the enumerator, such as "unknown_block".
constexpr const char* name_of(Problem problem) noexcept {
  switch (problem) {
    case Problem::malformed_graph:
      return "malformed_graph";
    case Problem::renumbered:
      return "renumbered";
    case Problem::unknown_block:
      return "unknown_block";
    case Problem::erased_block:
      return "erased_block";
    case Problem::unbalanced:
      return "unbalanced";
    case Problem::not_conserved:
      return "not_conserved";
    case Problem::downstream:
      return "downstream";
    case Problem::not_compared:
      break;
  }
  return "not_compared";
}

/// The relative difference that the checks allow by default on a host with 64-bit weights.
inline constexpr Ratio default_tolerance = *Ratio::fraction(1, 1'000'000'000);

namespace detail {
template <class Block>
class ReportWriter;
}

/// The findings of one check. It refers to neither the graph nor the profile.
template <class Block>
class [[nodiscard]] Report {
 public:
  /// One problem, usually with one block.
  struct Finding {
    /// The kind of the finding.
    Problem problem;
    /// Empty if the block was erased, or the problem is not with one block.
    std::optional<Block> block;
    /// The frequency in the profile, or the sum over a block and its copies; 0 if there is none.
    BlockFrequency actual;
    /// The frequency from a new propagation, or from before the transformation; 0 if there is none.
    BlockFrequency expected;
  };

  /// Whether the frequencies were compared and there is no finding.
  bool ok() const { return findings_.empty(); }

  /// All findings, ordered by `problem`.
  const ResultArray<Finding>& findings() const { return findings_; }

  /// One line for each of the first 20 findings, with the block's name, both values and the likely
  /// cause. It is empty if the report is `ok()`, and valid as long as the report.
  const char* text() const { return text_.empty() ? "" : text_.begin(); }

 private:
  friend class detail::ReportWriter<Block>;
  explicit Report(Allocator allocator) : findings_(allocator), text_(allocator) {}

  ResultArray<Finding> findings_;
  ResultArray<char> text_;
};

BLOCKFREQ_END_NAMESPACE
