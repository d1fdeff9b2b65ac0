// The interface through which a host describes a block to `estimate`.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "../detail/cfg/faults.hpp"
#include "../detail/cfg/host.hpp"
#include "../detail/estimate/hint_table.hpp"
#include "heuristics.hpp"
#include "instruction_hints.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

namespace detail {
struct HintsAccess;
}  // namespace detail

namespace detail::fault {
[[noreturn]] inline void not_a_hint(const char* function, Heuristic heuristic) {
  fail_for({function, "heuristic"}, "it is `%s`, expected one from `cold` to `out_of_range`",
           name_of(heuristic));
}
[[noreturn]] inline void not_an_enumerator(const char* field, unsigned value) {
  fail_for({"Hints::set_comparison", "comparison"}, "`%s` is %llu, which is not an enumerator",
           field, Printed{value});
}
}  // namespace detail::fault

/// Receives the hints for one block. It is valid only during the call that it is passed to. Every
/// hint is optional. A `position` is an index into the block's successors, and must exist.
class Hints {
 public:
  /// The block is `cold`, `throws`, is `unreachable`, has a `message` or `returns_error`.
  constexpr void block(Heuristic heuristic) {
    block_.heuristics |= require_hint("Hints::block", heuristic);
  }

  /// `heuristic` holds for the edge to the successor at `position`.
  constexpr void edge(std::size_t position, Heuristic heuristic) {
    if (EdgeHints* const hints = find_edge("Hints::edge", position)) {
      hints->heuristics |= require_hint("Hints::edge", heuristic);
    }
  }

  /// The header of the innermost loop around the block runs `trips` times for each entry into that
  /// loop, unless another exit is taken first. 0 acts as 1. Outside loops it has no effect.
  constexpr void trip_count(IntegerArgument trips) {
    table_.add_trip_count(get_loop(), {require_count("Hints::trip_count", trips), slot_, false});
  }

  /// As `trip_count`, but `trips` is the average over all exits, so no other exit lowers it.
  constexpr void set_average_trip_count(IntegerArgument trips) {
    table_.add_trip_count(get_loop(),
                          {require_count("Hints::set_average_trip_count", trips), slot_, true});
  }

  /// Whether the edge at `position` leaves the innermost loop, for hosts without a loop analysis.
  [[nodiscard]] constexpr bool leaves_loop(std::size_t position) {
    return find_edge("Hints::leaves_loop", position) != nullptr &&
           nest_.get_role(first_edge_ + static_cast<Index>(position)).is_exit();
  }

  /// Describes the block's instructions. A host calls this for all blocks or for none: it selects
  /// the models that also use comparisons, returned constants and default cases.
  constexpr void set_instruction_counts(const InstructionCounts& counts) {
    const auto saturate = [](unsigned count) {
      return static_cast<std::uint8_t>((std::min)(count, 255U));
    };
    block_.instruction_count = saturate(counts.total);
    block_.call_count = saturate(counts.calls);
    block_.load_count = saturate(counts.loads);
    block_.store_count = saturate(counts.stores);
    table_.has_instruction_counts = true;
  }

  /// Describes the condition of the block's branch. This implies those of the heuristics from
  /// `equal_pointers` to `out_of_range` that apply.
  constexpr void set_comparison(const Comparison& comparison) {
    require_at_most("predicate", comparison.predicate, Comparison::Predicate::greater_or_equal);
    block_.has_comparison = true;
    block_.relation = detail::get_relation(comparison);
    block_.type = require_at_most("type", comparison.type, Comparison::Type::floating_point);
    block_.left = require_at_most("left", comparison.left, Operand::arithmetic);
    block_.right = require_at_most("right", comparison.right, Operand::arithmetic);
    block_.combination = require_at_most("combination", comparison.combination,
                                         Comparison::Combination::disjunction);
    block_.constant = comparison.right == Operand::constant
                          ? detail::classify_constant(comparison.constant)
                          : detail::ConstantClass::none;
    block_.step = detail::classify_constant(comparison.step);
    if (edge_count_ == 2 && comparison.combination == Comparison::Combination::none) {
      add_implied_heuristic(comparison);
    }
  }

  /// The block returns the constant `value`. Null and false are 0. A negative value implies
  /// `returns_error`.
  constexpr void set_returned_constant(std::int64_t value) {
    record_returned_constant(block_, value);
  }

  /// The successor at `position` returns the constant `value` if it is entered from this block.
  constexpr void set_returned_constant(std::size_t position, std::int64_t value) {
    if (EdgeHints* const hints = find_edge("Hints::set_returned_constant", position)) {
      record_returned_constant(*hints, value);
    }
  }

  /// The edge at `position` is the default case of a switch.
  constexpr void set_default_case(std::size_t position) {
    if (EdgeHints* const hints = find_edge("Hints::set_default_case", position)) {
      hints->is_default_case = true;
    }
  }

  /// An annotation in the source gives the edge at `position` this `probability`. The other edges
  /// share the remainder equally. Stored weights take precedence.
  BLOCKFREQ_CONSTEXPR20 void set_expected_probability(std::size_t position,
                                                      BranchProbability probability) {
    if (find_edge("Hints::set_expected_probability", position) == nullptr) return;
    for (Index i = 0; i < edge_count_; ++i) {
      table_.set_expected_weight(
          first_edge_ + i,
          i == position ? probability.bits() : probability.complement().bits() / (edge_count_ - 1));
    }
  }

  /// The block's stored weights come from an annotation such as `__builtin_expect`. They then give
  /// the direction of the branch, but neither a trip count nor the rate of an exception or abort.
  constexpr void mark_weights_as_expected() { block_.has_expected_weights = true; }

  /// Whether the function has a measured profile. One call, for any block, is enough. By default it
  /// has one if some branch has stored weights that are not marked as expected.
  BLOCKFREQ_CONSTEXPR20 void set_measured(bool is_measured) {
    table_.is_measured = std::optional<bool>(is_measured);
  }

  Hints(const Hints&) = delete;
  Hints& operator=(const Hints&) = delete;

 private:
  friend detail::HintsAccess;
  using EdgeHints = detail::EdgeHints;
  using Index = detail::Index;
  using Operand = Comparison::Operand;

  constexpr Hints(const detail::LoopEdges& nest, detail::HintTable& table, Index slot)
      : nest_(nest),
        table_(table),
        block_(table.blocks[slot]),
        slot_(slot),
        first_edge_(nest.graph.get_first_edge(slot)),
        edge_count_(nest.graph.get_end_edge(slot) - first_edge_) {}

  static constexpr Heuristic require_hint(const char* function, Heuristic heuristic) {
    if (heuristic < Heuristic::cold || heuristic > Heuristic::out_of_range) {
      detail::fault::not_a_hint(function, heuristic);
    }
    return heuristic;
  }

  static constexpr std::uint64_t require_count(const char* function, IntegerArgument trips) {
    if (trips.is_negative())
      detail::fault::negative_argument({function, "trips"}, trips.get_bits());
    return trips.get_bits();
  }

  template <class Enum>
  static constexpr Enum require_at_most(const char* field, Enum value, Enum last) {
    if (value > last) detail::fault::not_an_enumerator(field, static_cast<unsigned>(value));
    return value;
  }

  template <class Record>
  static constexpr void record_returned_constant(Record& record, std::int64_t value) {
    record.returned_constant = detail::classify_constant(value);
    if (value < 0) record.heuristics |= Heuristic::returns_error;
  }

  constexpr Index get_loop() const { return nest_.order.loop_of(slot_); }

  /// Returns null for an invalid `position`, which the caller of the host's function reports,
  /// because only it can name the block.
  constexpr EdgeHints* find_edge(const char* function, std::size_t position) {
    if (position < edge_count_) return &table_.edges[first_edge_ + static_cast<Index>(position)];
    failed_function_ = function;
    invalid_position_ = position;
    return nullptr;
  }

  constexpr void add_implied_heuristic(const Comparison& comparison) {
    using Predicate = Comparison::Predicate;
    using Type = Comparison::Type;
    const Predicate predicate = comparison.predicate;
    const bool is_equality = predicate <= Predicate::not_equal;
    const bool has_constant = comparison.right == Operand::constant;
    const std::int64_t constant = comparison.constant;
    // The edge on which `left` is equal to `right`, or below it.
    const std::size_t position = static_cast<std::size_t>(block_.relation) & 1;
    if (comparison.type == Type::pointer) {
      const bool tests_result = has_constant && comparison.left == Operand::call_result;
      if (is_equality) {
        edge(position, tests_result ? Heuristic::null_result : Heuristic::equal_pointers);
      }
      return;
    }
    if (comparison.type > Type::byte || !has_constant) return;
    const bool tests_sign = constant == 0 || (predicate == Predicate::less && constant == 1) ||
                            (predicate == Predicate::greater && constant == -1);
    if (is_equality) {
      if (constant == 0) edge(position, Heuristic::zero);
    } else if (comparison.is_signed && tests_sign) {
      edge(position, Heuristic::negative);
    } else if (constant >= 256 || constant < -256) {
      edge(constant < 0 ? position : 1 - position, Heuristic::out_of_range);
    }
  }

  const detail::LoopEdges& nest_;
  detail::HintTable& table_;
  detail::BlockHints& block_;
  Index slot_;
  Index first_edge_;
  Index edge_count_;
  const char* failed_function_ = nullptr;
  std::size_t invalid_position_ = 0;
};

namespace detail {

/// The estimator's access to `Hints`.
struct HintsAccess {
  /// Calls `read_hints(slot, Hints&)` for each reachable block. The order is by slot, which is
  /// closest to the order of the host's blocks in memory.
  template <class ReadHints>
  static constexpr void fill_table(const LoopEdges& nest, HintTable& table,
                                   ReadHints&& read_hints) {
    for (Index slot = 0; slot < nest.graph.slot_count(); ++slot) {
      if (!nest.order.is_reached(slot)) continue;
      Hints hints(nest, table, slot);
      read_hints(slot, hints);
    }
  }

  /// Calls `hints_of(block, hints)`, and fails if that names a successor that `block` lacks.
  template <class G, class HintsOf>
  static constexpr void read_host_hints(HintsOf&& hints_of, BlockOf<G> block, Hints& hints) {
    hints_of(BlockOf<G>(block), hints);
    if (hints.failed_function_ != nullptr) {
      fault::no_such_successor<Host<G>>({hints.failed_function_, "position"}, block,
                                        hints.invalid_position_);
    }
  }

  /// Returns the `hints_of` that calls the trait `hints`, if G has it.
  template <class G>
  static constexpr auto get_trait_hints(const G& graph) {
    return [&]([[maybe_unused]] BlockOf<G> block, [[maybe_unused]] Hints& hints) {
      if constexpr (Host<G>::has_hints) GraphTraits<G>::hints(graph, block, hints);
    };
  }
};

}  // namespace detail

BLOCKFREQ_END_NAMESPACE
