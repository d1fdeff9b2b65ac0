// The inputs of the branch model and of the trip count model.
//
// Every feature is categorical, and each of its values selects one row of a model's weights. The
// features that need only the graph's shape come first, so that the shape models use a prefix of
// the rows. After any change here, train the models again: see benchmarks/estimate/README.md.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "path_summary.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The rows of one feature.
struct Feature {
  Index first_row;
  Index value_count;

  constexpr Index get_end_row() const { return first_row + value_count; }
  /// The feature that follows this one.
  constexpr Feature append(Index count) const { return {get_end_row(), count}; }
  /// Values beyond the last one share its row.
  template <class Value>
  BLOCKFREQ_INLINE constexpr Index operator()(Value value) const {
    return first_row + (std::min)(static_cast<Index>(value), value_count - 1);
  }
};

/// 0 for 0, 1 for 1, 2 for 2 and 3, 3 for 4 to 7, and so on.
BLOCKFREQ_INLINE constexpr Index get_log_bucket(std::uint64_t count) {
  return static_cast<Index>(63 - leading_zeros(count << 1 | 1));
}

inline constexpr Index relation_count = 6;
inline constexpr Index type_count = 6;
inline constexpr Index operand_count = 10;
inline constexpr Index constant_class_count = 9;

/// The relation that holds on the edge at `position` of a two-way branch.
constexpr Index get_edge_relation(const BlockHints& hints, Index position) {
  return static_cast<Index>(hints.relation) ^ position;
}

/// The features of a branch and its edges. An edge's *arm* is the code between it and the join.
class BranchFeatures {
  static constexpr Feature loop_depth{0, 4};
  static constexpr Feature loop_exits = loop_depth.append(4);
  static constexpr Feature distance = loop_exits.append(6);
  static constexpr Feature successor_count = distance.append(5);
  static constexpr Feature join_kind = successor_count.append(4);
  static constexpr Feature role = join_kind.append(6);
  static constexpr Feature sibling_role = role.append(7);
  static constexpr Feature target_predecessors = sibling_role.append(5);
  static constexpr Feature sibling_predecessors = target_predecessors.append(5);
  static constexpr Feature target_successors = sibling_predecessors.append(4);
  static constexpr Feature arm_size = target_successors.append(8);
  static constexpr Feature sibling_arm_size = arm_size.append(8);
  static constexpr Feature arm_loops = sibling_arm_size.append(8);
  static constexpr Feature remaining_branches = arm_loops.append(7);
  static constexpr Feature target_sharing = remaining_branches.append(6);

  static constexpr Feature left_operand = target_sharing.append(operand_count + 1);
  static constexpr Feature right_operand = left_operand.append(operand_count + 1);
  static constexpr Feature call_distance = right_operand.append(5);
  static constexpr Feature block_effects = call_distance.append(4);
  static constexpr Feature relation_and_constant =
      block_effects.append(relation_count * constant_class_count);
  static constexpr Feature relation_and_left = relation_and_constant.append(4 * operand_count);
  static constexpr Feature relation_and_type = relation_and_left.append(4 * type_count);
  static constexpr Feature outcome = relation_and_type.append(5);
  static constexpr Feature arm_instructions = outcome.append(8);
  static constexpr Feature sibling_arm_instructions = arm_instructions.append(8);
  static constexpr Feature arm_loop_size = sibling_arm_instructions.append(7);
  static constexpr Feature sibling_arm_loop_size = arm_loop_size.append(7);
  static constexpr Feature arm_calls = sibling_arm_loop_size.append(4);
  static constexpr Feature target_effects = arm_calls.append(12);
  static constexpr Feature returned_constant = target_effects.append(6);

 public:
  static constexpr Index shape_row_count = target_sharing.get_end_row();
  static constexpr Index row_count = returned_constant.get_end_row();

  /// What an edge's own features and its sibling's have in common.
  struct Arm {
    Index edge = no_index;
    /// After skipping an empty block on a split edge.
    Index target = no_index;
    /// The last value stands for the siblings in a switch.
    Index role = 6;
    Index predecessor_bucket = 0;
    Index size_bucket = 0;
    Index loop_bucket = 0;
    Index instruction_bucket = 0;
    Index loop_size_bucket = 0;
    Index call_bucket = 0;
  };

  BLOCKFREQ_INLINE constexpr BranchFeatures(const PathSummary& paths, Index slot)
      : paths_(paths),
        analysis_(paths.analysis),
        graph_(analysis_.nest.graph),
        hints_(analysis_.hints),
        slot_(slot),
        join_(paths.get_join(slot)) {}

  /// Calls `visit(row)` for each feature that all edges share.
  template <class Visit>
  BLOCKFREQ_INLINE constexpr void for_each_block_row(Visit&& visit) const {
    const LoopEdges& nest = analysis_.nest;
    const EdgeAnalysis::Block& block = analysis_.get_block(slot_);
    visit(loop_depth(nest.get_loop(nest.order.loop_of(slot_)).depth));
    visit(loop_exits(get_log_bucket(paths_.get_loop(nest.order.loop_of(slot_)).exit_count)));
    visit(distance(get_log_bucket(block.distance)));
    visit(successor_count(get_log_bucket(graph_.get_edges(slot_).size() - 1) - 1));
    visit(join_kind(join_ == paths_.get_end()
                        ? 0
                        : 1 + get_log_bucket(paths_.get_lengths(join_).max_branches)));
    if (!hints_.has_instruction_counts) return;
    const BlockHints& hints = hints_.blocks[slot_];
    visit(left_operand(hints.has_comparison ? static_cast<Index>(hints.left) : operand_count));
    visit(right_operand(hints.has_comparison ? static_cast<Index>(hints.right) : operand_count));
    visit(call_distance(get_log_bucket(paths_.get_instructions_per_call() / 8)));
    visit(block_effects((hints.call_count != 0 ? 1 : 0) + (hints.store_count != 0 ? 2 : 0)));
  }

  BLOCKFREQ_INLINE constexpr Arm get_arm(Index edge) const {
    const LoopEdges::Role& edge_role = analysis_.nest.get_role(edge);
    const HeuristicSet heuristics = analysis_.get_edge(edge).heuristics;
    const Index last_edge = skip_empty_block(edge);
    const Index next = paths_.get_next(last_edge);
    Arm arm;
    arm.edge = edge;
    arm.target = graph_.get_target(last_edge);
    PathSummary::Lengths lengths = paths_.get_lengths(next);
    if (edge_role.is_exit()) {
      arm.role = heuristics.contains(Heuristic::far_exit) ? 5 : next == paths_.get_end() ? 4 : 3;
    } else {
      arm.role = (heuristics.contains(Heuristic::back_edge) ? 1U : 0U) +
                 (heuristics.contains(Heuristic::loop_guard) ? 2U : 0U);
      const PathSummary::Lengths& joined = paths_.get_lengths(join_);
      lengths.max_branches -= joined.max_branches;

      lengths.max_loops -= joined.max_loops;
      lengths.max_loop_instructions -= joined.max_loop_instructions;
      lengths.min_instructions -= joined.min_instructions;
      lengths.min_calls -= joined.min_calls;
    }
    const Index predecessors = analysis_.get_block(arm.target).predecessor_count;
    arm.predecessor_bucket = get_log_bucket(predecessors == 0 ? 0 : predecessors - 1);
    arm.size_bucket = next == join_ ? 0 : 1 + get_log_bucket(lengths.max_branches);
    arm.loop_bucket = (std::min)(get_log_bucket(lengths.max_loops), Index{3});
    arm.instruction_bucket = get_log_bucket(lengths.min_instructions);
    arm.loop_size_bucket = get_log_bucket(lengths.max_loop_instructions / 4);
    arm.call_bucket = get_log_bucket(lengths.min_calls);
    return arm;
  }

  /// Calls `visit(row)` for each feature of an edge. In a switch, `sibling` is a default `Arm`, and
  /// `parallel_edge_count` edges have the same target as this one.
  template <class Visit>
  BLOCKFREQ_INLINE constexpr void for_each_edge_row(const Arm& arm, const Arm& sibling,
                                                    Index parallel_edge_count,
                                                    Visit&& visit) const {
    const bool is_two_way = sibling.edge != no_index;
    visit(role(arm.role));
    visit(sibling_role(sibling.role));
    visit(target_predecessors(arm.predecessor_bucket));
    visit(sibling_predecessors(sibling.predecessor_bucket));
    visit(target_successors(graph_.get_edges(arm.target).size()));
    visit(arm_size(arm.size_bucket));
    visit(sibling_arm_size(sibling.size_bucket));
    visit(arm_loops(arm.loop_bucket + (sibling.loop_bucket != 0 ? 4 : 0)));
    visit(remaining_branches(
        get_log_bucket(paths_.get_lengths(paths_.get_next(arm.edge)).max_branches)));
    visit(target_sharing(is_two_way ? get_short_circuit_kind(arm, sibling)
                                    : 2 + get_log_bucket(parallel_edge_count)));
    if (!hints_.has_instruction_counts) return;

    const BlockHints& hints = hints_.blocks[slot_];
    if (!is_two_way) {
      visit(outcome(hints_.edges[arm.edge].is_default_case ? 4 : 3));
    } else if (hints.has_comparison) {
      const Index position = arm.edge - graph_.get_first_edge(slot_);
      const Index relation = get_edge_relation(hints, position);
      const Index unsigned_relation = relation < 4 ? relation : relation - 2;
      visit(relation_and_constant(relation_count * static_cast<Index>(hints.constant) + relation));
      visit(relation_and_left(4 * static_cast<Index>(hints.left) + unsigned_relation));
      visit(relation_and_type(4 * static_cast<Index>(hints.type) + unsigned_relation));
      visit(outcome(get_outcome(hints.combination, position)));
    }
    const BlockHints& target = hints_.blocks[arm.target];
    visit(arm_instructions(arm.instruction_bucket));
    visit(sibling_arm_instructions(sibling.instruction_bucket));
    visit(arm_loop_size(arm.loop_size_bucket));
    visit(sibling_arm_loop_size(sibling.loop_size_bucket));
    visit(arm_calls(arm.call_bucket));
    visit(target_effects(4 * (std::min)(Index{target.store_count}, Index{2}) +
                         (target.call_count != 0 ? 2 : 0) + (target.load_count != 0 ? 1 : 0)));
    visit(returned_constant(get_returned_constant(arm)));
  }

 private:
  /// Returns the edge out of the target of `edge` if that block only forwards, and else `edge`.
  BLOCKFREQ_INLINE constexpr Index skip_empty_block(Index edge) const {
    const Index target = graph_.get_target(edge);
    const bool forwards =
        hints_.has_instruction_counts && hints_.blocks[target].instruction_count == 0 &&
        graph_.get_edges(target).size() == 1 &&
        analysis_.get_block(target).predecessor_count == 1 && !analysis_.nest.is_header(target);
    return forwards ? graph_.get_first_edge(target) : edge;
  }

  /// Recognises `a && b` and `a || b`: 1 if `sibling` tests `b`, 2 if `arm` does, and else 0.
  BLOCKFREQ_INLINE constexpr Index get_short_circuit_kind(const Arm& arm,
                                                          const Arm& sibling) const {
    const auto branches_to = [&](Index source, Index target) {
      const auto edges = graph_.get_edges(source);
      return edges.size() == 2 && (edges[0].target == target || edges[1].target == target);
    };
    if (branches_to(sibling.target, arm.target)) return 1;
    return branches_to(arm.target, sibling.target) ? 2 : 0;
  }

  /// 0 for a simple condition, 1 if the edge requires all operands of a compound condition to have
  /// one value, and 2 if one operand suffices.
  static constexpr Index get_outcome(Comparison::Combination combination, Index position) {
    if (combination == Comparison::Combination::none) return 0;
    return (combination == Comparison::Combination::conjunction) == (position == 0) ? 1 : 2;
  }

  BLOCKFREQ_INLINE constexpr ConstantClass get_returned_constant(const Arm& arm) const {
    const Index target = graph_.get_target(arm.edge);
    ConstantClass constant = (std::max)(hints_.edges[arm.edge].returned_constant,
                                        hints_.blocks[arm.target].returned_constant);
    if (graph_.get_edges(target).size() == 1) {
      constant =
          (std::max)(constant, hints_.edges[graph_.get_first_edge(target)].returned_constant);
    }
    return constant;
  }

  const PathSummary& paths_;
  const EdgeAnalysis& analysis_;
  const IndexGraph& graph_;
  const HintTable& hints_;
  Index slot_;
  Index join_;
};

/// The features of a loop and of its exits of ordinary likelihood.
class LoopFeatures {
  static constexpr Feature depth{0, 4};
  static constexpr Feature exit_count = depth.append(5);
  static constexpr Feature fork_count = exit_count.append(6);
  static constexpr Feature inner_loop_count = fork_count.append(3);
  static constexpr Feature sibling_loop_count = inner_loop_count.append(4);
  static constexpr Feature irreducible = sibling_loop_count.append(2);
  static constexpr Feature switches = irreducible.append(2);
  static constexpr Feature far_exits = switches.append(2);
  static constexpr Feature trip_limit = far_exits.append(6);
  static constexpr Feature exit_position = trip_limit.append(2);
  static constexpr Feature code_after_exit = exit_position.append(4);

  static constexpr Feature instruction_count = code_after_exit.append(8);
  static constexpr Feature call_distance = instruction_count.append(6);
  static constexpr Feature call_count = call_distance.append(4);
  static constexpr Feature load_count = call_count.append(2);
  static constexpr Feature store_count = load_count.append(3);
  static constexpr Feature relation_and_constant = store_count.append(3 * relation_count);
  static constexpr Feature type = relation_and_constant.append(type_count);
  static constexpr Feature left_operand = type.append(operand_count);
  static constexpr Feature right_operand = left_operand.append(operand_count);
  static constexpr Feature step = right_operand.append(constant_class_count);
  static constexpr Feature compound = step.append(2);

 public:
  static constexpr Index shape_row_count = code_after_exit.get_end_row();
  static constexpr Index row_count = compound.get_end_row();

  /// Calls `visit(row)` for each feature of the loop's body.
  template <class Visit>
  static constexpr void for_each_body_row(const PathSummary& paths, Index loop, Visit&& visit) {
    const PathSummary::Loop& body = paths.get_loop(loop);
    const LoopEdges::Loop& shape = paths.analysis.nest.get_loop(loop);
    const HintTable& hints = paths.analysis.hints;
    visit(depth(shape.depth - 1));
    visit(exit_count(body.exit_count));
    visit(fork_count(get_log_bucket(body.fork_count)));
    visit(inner_loop_count(body.inner_loop_count));
    const Index parent = paths.analysis.nest.get_parent(loop);
    visit(sibling_loop_count(get_log_bucket(paths.get_loop(parent).inner_loop_count - 1)));
    visit(irreducible(shape.is_irreducible));
    visit(switches(body.has_switch));
    visit(far_exits(body.has_far_exit));
    visit(trip_limit((get_log_bucket(hints.loops[loop].trip_count) + 1) / 2));
    if (!hints.has_instruction_counts) return;
    visit(instruction_count(get_log_bucket(body.instruction_count / 4)));
    visit(call_distance(get_log_bucket(paths.get_instructions_per_call() / 8)));
    visit(call_count(get_log_bucket(body.call_count)));
    visit(load_count(body.load_count));
    visit(store_count(body.store_count));
  }

  /// Whether `edge` is an exit that `for_each_exit_row` describes.
  static constexpr bool is_ordinary_exit(const EdgeAnalysis& analysis, Index edge) {
    return analysis.nest.get_role(edge).is_exit() &&
           analysis.get_edge(edge).likelihood == Likelihood::ordinary;
  }

  /// Calls `visit(row)` for each feature of `edge`, an exit from the block at `slot`.
  template <class Visit>
  static constexpr void for_each_exit_row(const PathSummary& paths, Index slot, Index edge,
                                          Visit&& visit) {
    const IndexGraph& graph = paths.analysis.nest.graph;
    const Index position = edge - graph.get_first_edge(slot);
    const bool is_two_way = graph.get_edges(slot).size() == 2;
    const Index staying_edge = graph.get_first_edge(slot) + (position ^ 1);
    visit(exit_position(is_two_way &&
                        paths.get_lengths(paths.get_next(staying_edge)).max_branches == 0));
    const PathSummary::Lengths& after = paths.get_lengths(paths.get_next(edge));
    visit(code_after_exit(after.max_loops != 0 ? 3 : (std::min)(after.max_branches, Index{2})));
    const BlockHints& hints = paths.analysis.hints.blocks[slot];
    if (!paths.analysis.hints.has_instruction_counts || !hints.has_comparison) return;
    visit(type(hints.type));
    visit(left_operand(hints.left));
    if (!is_two_way) return;
    const Index constant = (std::min)(static_cast<Index>(hints.constant), Index{2});
    visit(relation_and_constant(relation_count * constant + get_edge_relation(hints, position)));
    visit(right_operand(hints.right));
    visit(step(hints.step));
    visit(compound(hints.combination));
  }
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
