// Stores the hints of one function in compact form.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "../../estimate/heuristics.hpp"
#include "../../estimate/instruction_hints.hpp"
#include "loop_edges.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The classes of constants that the models distinguish.
enum class ConstantClass : std::uint8_t {
  none,
  zero,
  one,
  minus_one,
  up_to_8,
  up_to_127,
  up_to_4095,
  large,
  negative,
};

constexpr ConstantClass classify_constant(std::int64_t value) {
  if (value < 0) return value == -1 ? ConstantClass::minus_one : ConstantClass::negative;
  if (value <= 1) return value == 0 ? ConstantClass::zero : ConstantClass::one;
  if (value <= 127) return value <= 8 ? ConstantClass::up_to_8 : ConstantClass::up_to_127;
  return value <= 4095 ? ConstantClass::up_to_4095 : ConstantClass::large;
}

/// What holds on an edge of a comparison. Flipping the lowest bit negates a relation.
enum class Relation : std::uint8_t {
  equal,
  not_equal,
  unsigned_below,
  unsigned_above,
  signed_below,
  signed_above,
};

constexpr Relation get_relation(const Comparison& comparison) {
  using Predicate = Comparison::Predicate;
  if (comparison.predicate == Predicate::equal) return Relation::equal;
  if (comparison.predicate == Predicate::not_equal) return Relation::not_equal;
  if (comparison.predicate <= Predicate::less_or_equal) {
    return comparison.is_signed ? Relation::signed_below : Relation::unsigned_below;
  }
  return comparison.is_signed ? Relation::signed_above : Relation::unsigned_above;
}

struct BlockHints {
  HeuristicSet heuristics;
  /// These counts saturate at 255.
  std::uint8_t instruction_count = 0;
  std::uint8_t call_count = 0;
  std::uint8_t load_count = 0;
  std::uint8_t store_count = 0;
  bool has_comparison = false;
  /// Of the edge to successor 0.
  Relation relation{};
  Comparison::Type type{};
  Comparison::Operand left{};
  Comparison::Operand right{};
  Comparison::Combination combination{};
  ConstantClass constant{};
  ConstantClass step{};
  ConstantClass returned_constant{};
  /// The block's stored weights come from an annotation in the source.
  bool has_expected_weights = false;
};

struct EdgeHints {
  HeuristicSet heuristics;
  ConstantClass returned_constant{};
  bool is_default_case = false;
};

struct LoopHints {
  /// 0 if it is unknown.
  std::uint64_t trip_count = 0;
  /// The block that gave `trip_count`.
  Index counted_slot = no_index;
  /// `trip_count` is the average over all exits, not the limit that one exit sets.
  bool is_average = false;
};

/// The hints for the blocks, edges and loops of a graph, by slot, edge index and loop index.
class HintTable {
 public:
  BLOCKFREQ_CONSTEXPR20 HintTable(Scratch& scratch, const LoopEdges& nest)
      : blocks(scratch, nest.graph.slot_count(), BlockHints{}),
        edges(scratch, nest.graph.edge_count(), EdgeHints{}),
        loops(scratch, nest.loop_count(), LoopHints{}),
        expected_weights_(scratch) {}

  /// An average takes precedence over limits. Of several counts of one kind, the smallest is kept.
  constexpr void add_trip_count(Index loop, LoopHints hints) {
    LoopHints& stored = loops[loop];
    hints.trip_count = (std::max)(hints.trip_count, std::uint64_t{1});
    const bool is_preferred = hints.is_average != stored.is_average
                                  ? hints.is_average
                                  : hints.trip_count < stored.trip_count;
    if (stored.trip_count == 0 || is_preferred) stored = hints;
  }

  /// Records the weight that an annotation gives an edge of a block without stored weights.
  BLOCKFREQ_CONSTEXPR20 void set_expected_weight(Index edge, std::uint64_t weight) {
    if (expected_weights_.empty()) expected_weights_.assign(edges.size(), 0);
    expected_weights_[edge] = (std::max)(weight, std::uint64_t{1});
  }

  /// 0 if `set_expected_weight` was not called for the edge.
  constexpr std::uint64_t get_expected_weight(Index edge) const {
    return expected_weights_.empty() ? 0 : expected_weights_[edge];
  }

  Temporary<BlockHints> blocks;
  Temporary<EdgeHints> edges;
  Temporary<LoopHints> loops;
  /// Selects the models that were trained with instruction hints.
  bool has_instruction_counts = false;
  /// Empty if the host has not said whether the function has a measured profile.
  std::optional<bool> is_measured;

 private:
  /// Empty until the first weight is set.
  Temporary<std::uint64_t> expected_weights_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
