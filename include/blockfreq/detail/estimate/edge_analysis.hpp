// Finds the heuristics that apply to each edge, and the edges that are rare or marked unlikely.
//
// It visits the blocks last to first, so that the code behind an edge is known when it is reached.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "coldness.hpp"
#include "hint_table.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Where the weights of a block come from.
enum class WeightOrigin : std::uint8_t {
  none,        ///< The block has fewer than two successors.
  stored,      ///< The host's weights, which are kept.
  annotation,  ///< An annotation in the source, stored as weights or given as a hint.
  heuristics,  ///< The heuristics and the branch model.
};

enum class Likelihood : std::uint8_t {
  ordinary,
  /// The edge leads to cold code.
  cold,
  /// An annotation says that another edge of the block is taken.
  unlikely,
  /// The edge throws or aborts and another does not, or it would shorten a measured loop.
  rare,
};

/// The result of the analysis for a graph and its hints. It is immutable.
class EdgeAnalysis {
 public:
  struct Edge {
    HeuristicSet heuristics;
    Likelihood likelihood = Likelihood::ordinary;
    Coldness coldness = Coldness::none;
  };

  struct Block {
    /// The heuristics for an edge that is the only way into the block.
    HeuristicSet inherited_heuristics;
    /// Distinct predecessors, without back edges.
    Index predecessor_count = 0;
    /// The predecessor that was counted last, which a switch may repeat.
    Index last_predecessor = no_index;
    /// Holds for the block, or for some block on every path from it.
    Coldness coldness = Coldness::none;
    WeightOrigin origin = WeightOrigin::none;
    /// The fewest branches that precede the block in an iteration of its loop. It saturates.
    std::uint8_t distance = UINT8_MAX;
  };

  struct Loop {
    LoopExitColdness exit_coldness;
    /// Of the exits for which this is the outermost loop left.
    bool has_positive_stored_exit = false;
    bool has_zero_stored_exit = false;
    /// The block that gave the trip count has an exit.
    bool has_counted_exit = false;
  };

  BLOCKFREQ_CONSTEXPR20 EdgeAnalysis(Scratch& scratch, const LoopEdges& loop_edges,
                                     const HintTable& hint_table, const HeuristicTable& table)
      : nest(loop_edges),
        hints(hint_table),
        graph_(nest.graph),
        enabled_coldness_(get_enabled_coldness(table)),
        edges_(scratch, graph_.edge_count(), Edge{}),
        blocks_(scratch, graph_.slot_count(), Block{}),
        loops_(scratch, nest.loop_count(), Loop{}),
        branches_(scratch, graph_.block_count()) {
    blocks_[graph_.entry()].distance = 0;
    for (const Index slot : nest.order.slots) scan_block(slot);
    for (Index position = nest.order.slots.size(); position-- > 0;) {
      const Index slot = nest.order.slots[position];
      analyze_block(slot);
      if (nest.is_header(slot)) {
        const Index loop = nest.order.loop_of(slot);
        loops_[nest.get_parent(loop)].exit_coldness.merge(loops_[loop].exit_coldness);
      }
    }
  }

  constexpr const Edge& get_edge(Index edge) const { return edges_[edge]; }
  constexpr const Block& get_block(Index slot) const { return blocks_[slot]; }
  constexpr const Loop& get_loop(Index loop) const { return loops_[loop]; }
  /// The slots of the reachable blocks with several successors.
  constexpr ArrayView<const Index> get_branches() const { return branches_.span(0, branch_count_); }
  constexpr bool has_stored_weights() const { return has_stored_weights_; }
  /// Whether some edge that stays in a loop is unlikely.
  constexpr bool has_unlikely_edge_in_loop() const { return has_unlikely_edge_in_loop_; }
  constexpr bool is_measured() const { return hints.is_measured.value_or(has_stored_weights_); }

  /// The weight of an edge of a block whose origin is `stored` or `annotation`.
  constexpr std::uint64_t get_given_weight(Index slot, Index edge) const {
    return graph_.has_stored_weights(slot) ? graph_.get_edge(edge).weight
                                           : hints.get_expected_weight(edge);
  }

  /// Whether the loop has a known trip count that no stored weights override.
  constexpr bool is_counted(Index loop) const {
    const Index slot = hints.loops[loop].counted_slot;
    if (slot == no_index) return false;
    const bool is_guessed_test =
        loops_[loop].has_counted_exit && blocks_[slot].origin != WeightOrigin::stored;
    return is_guessed_test || !loops_[loop].has_positive_stored_exit;
  }

  /// Whether measured weights determine the loop's trip count.
  constexpr bool is_measured_loop(Index loop) const {
    return loops_[loop].has_positive_stored_exit && is_measured() && !is_counted(loop);
  }

  /// Whether the block returns. In GCC, such a block is followed by an empty exit block.
  constexpr bool is_return(Index slot) const {
    const auto edges = graph_.get_edges(slot);
    if (edges.size() != 1) return edges.empty();
    return graph_.get_edges(edges[0].target).empty() &&
           blocks_[edges[0].target].predecessor_count == 1;
  }

  const LoopEdges& nest;
  const HintTable& hints;

 private:
  /// Where a compiler merges all returns, this many predecessors are mostly early returns.
  static constexpr Index min_shared_exit_predecessors = 5;
  /// An annotation marks an edge unlikely if another has at least this multiple of its weight.
  static constexpr std::uint64_t unlikely_weight_ratio = 4;
  static constexpr HeuristicSet rare_heuristics{Heuristic::throws, Heuristic::unreachable};

  constexpr WeightOrigin get_origin(Index slot) const {
    if (graph_.get_edges(slot).size() < 2) return WeightOrigin::none;
    if (graph_.has_stored_weights(slot)) {
      return hints.blocks[slot].has_expected_weights ? WeightOrigin::annotation
                                                     : WeightOrigin::stored;
    }
    return hints.get_expected_weight(graph_.get_first_edge(slot)) != 0 ? WeightOrigin::annotation
                                                                       : WeightOrigin::heuristics;
  }

  /// The forward pass: counts predecessors and exits.
  BLOCKFREQ_INLINE constexpr void scan_block(Index slot) {
    Block& block = blocks_[slot];
    const auto edges = graph_.get_edges(slot);
    block.origin = get_origin(slot);
    if (nest.is_header(slot)) block.distance = 0;
    const bool is_branch = edges.size() > 1 && !edges[0].is_exceptional && !edges[1].is_exceptional;
    branches_[branch_count_] = slot;
    branch_count_ += edges.size() > 1 ? 1U : 0U;
    function_exit_count_ += edges.empty() ? 1U : 0U;
    const auto distance = static_cast<std::uint8_t>(
        block.distance + (is_branch && block.distance != UINT8_MAX ? 1 : 0));
    for (Index edge = graph_.get_first_edge(slot); edge != graph_.get_end_edge(slot); ++edge) {
      const LoopEdges::Role& role = nest.get_role(edge);
      if (block.origin == WeightOrigin::stored) {
        has_stored_weights_ = true;
        Loop& loop = loops_[role.exited_loop];
        const bool is_positive = graph_.get_edge(edge).weight != 0;
        (is_positive ? loop.has_positive_stored_exit : loop.has_zero_stored_exit) |= role.is_exit();
      }
      if (role.is_exit() && hints.loops[nest.order.loop_of(slot)].counted_slot == slot) {
        loops_[nest.order.loop_of(slot)].has_counted_exit = true;
      }
      if (role.is_back_edge) continue;
      Block& target = blocks_[graph_.get_target(edge)];
      target.predecessor_count += target.last_predecessor == slot ? 0U : 1U;
      target.last_predecessor = slot;
      target.distance = (std::min)(target.distance, distance);
    }
  }

  /// A heuristic holds through blocks with one predecessor and one successor, as on a split edge.
  BLOCKFREQ_INLINE constexpr HeuristicSet get_target_heuristics(Index edge) const {
    const LoopEdges::Role& role = nest.get_role(edge);
    if (role.is_back_edge) return Heuristic::back_edge;
    if (role.is_entry()) return Heuristic::loop_guard;
    const Index target = graph_.get_target(edge);
    const Block& block = blocks_[target];
    if (block.predecessor_count == 1) return block.inherited_heuristics;
    const bool is_shared =
        block.predecessor_count >= min_shared_exit_predecessors && is_return(target);
    return is_shared ? Heuristic::shared_exit : HeuristicSet();
  }

  BLOCKFREQ_INLINE constexpr Coldness get_edge_coldness(Index slot, Index edge) const {
    const LoopEdges::Role& role = nest.get_role(edge);
    HeuristicSet marks = hints.edges[edge].heuristics;
    if (graph_.get_edge(edge).is_exceptional) marks |= Heuristic::throws;
    const Coldness own = get_marked_coldness(marks & enabled_coldness_, Coldness::never_taken);
    if (role.is_back_edge) return own;
    const Block& target = blocks_[graph_.get_target(edge)];
    Coldness behind = target.coldness;
    // An abort that several paths share, or that follows a counted loop, may be the normal end.
    if (behind == Coldness::unreachable &&
        (target.predecessor_count > 1 ||
         (role.is_exit() && hints.loops[role.exited_loop].counted_slot == slot))) {
      behind = Coldness::leads_to_unreachable;
    }
    if (role.is_entry()) {
      const Index depth = nest.get_loop(role.entered_loop).depth;
      behind = (std::max)(behind, loops_[role.entered_loop].exit_coldness.get_coldness(depth));
    }
    return (std::max)(own, behind);
  }

  /// The backward pass.
  BLOCKFREQ_INLINE constexpr void analyze_block(Index slot) {
    Block& block = blocks_[slot];
    const HeuristicSet marks = hints.blocks[slot].heuristics;
    const Index first = graph_.get_first_edge(slot);
    const Index end = graph_.get_end_edge(slot);
    block.coldness = get_marked_coldness(marks & enabled_coldness_, Coldness::unreachable);
    block.inherited_heuristics = marks - rare_heuristics;
    if (first == end) {
      if (function_exit_count_ > 1) block.inherited_heuristics |= Heuristic::early_exit;
      return;
    }
    Coldness min_coldness = Coldness::never_taken;
    for (Index edge = first; edge != end; ++edge) {
      edges_[edge].heuristics = hints.edges[edge].heuristics - rare_heuristics;
      edges_[edge].heuristics |= get_target_heuristics(edge);
      edges_[edge].coldness = get_edge_coldness(slot, edge);
      min_coldness = (std::min)(min_coldness, edges_[edge].coldness);
    }
    if (end - first == 1) {
      block.inherited_heuristics |= edges_[first].heuristics;
      block.coldness = (std::max)(block.coldness, min_coldness);
      return;
    }
    block.coldness = (std::max)(block.coldness, make_indirect(min_coldness));
    classify_edges(slot, min_coldness);
    if (nest.order.loop_of(slot) != LoopEdges::whole_function) analyze_exits(slot);
  }

  /// Sets the likelihood of each edge of a branch whose least cold edge has `min_coldness`.
  BLOCKFREQ_INLINE constexpr void classify_edges(Index slot, Coldness min_coldness) {
    const Index first = graph_.get_first_edge(slot);
    const Index end = graph_.get_end_edge(slot);
    const bool is_annotated = blocks_[slot].origin == WeightOrigin::annotation;
    std::uint64_t max_weight = 0;
    HeuristicSet all_marks;
    for (Index edge = first; edge != end; ++edge) {
      all_marks |= hints.edges[edge].heuristics;
      if (is_annotated) max_weight = (std::max)(max_weight, get_given_weight(slot, edge));
    }
    for (Index edge = first; edge != end; ++edge) {
      Edge& result = edges_[edge];
      const HeuristicSet marks = hints.edges[edge].heuristics;
      bool is_unlikely =
          marks.contains(Heuristic::cold) || (all_marks - marks).contains(Heuristic::likely);
      if (is_annotated) {
        const std::uint64_t weight = get_given_weight(slot, edge);
        result.heuristics = weight == max_weight ? Heuristic::likely : HeuristicSet();
        is_unlikely = weight <= max_weight / unlikely_weight_ratio;
      }
      const bool is_colder = get_rank(result.coldness) > get_rank(min_coldness);
      if (is_colder) result.heuristics |= get_heuristic(result.coldness);
      if (is_colder && result.coldness != Coldness::cold) {
        result.likelihood = Likelihood::rare;
      } else if (is_unlikely) {
        result.likelihood = Likelihood::unlikely;
      } else if (is_colder) {
        result.likelihood = Likelihood::cold;
      }
    }
  }

  constexpr void analyze_exits(Index slot) {
    const Index loop = nest.order.loop_of(slot);
    const Index first = graph_.get_first_edge(slot);
    const Index end = graph_.get_end_edge(slot);
    bool can_stay = false;
    for (Index edge = first; edge != end; ++edge) {
      if (nest.get_role(edge).is_exit()) continue;
      can_stay |= edges_[edge].likelihood != Likelihood::rare;
      has_unlikely_edge_in_loop_ |= edges_[edge].likelihood == Likelihood::unlikely;
    }
    for (Index edge = first; edge != end; ++edge) {
      const LoopEdges::Role& role = nest.get_role(edge);
      if (!role.is_exit()) continue;
      Edge& result = edges_[edge];
      // An exit does not become likelier because another loop follows.
      result.heuristics =
          result.heuristics - HeuristicSet{Heuristic::back_edge, Heuristic::loop_guard};
      if (role.exited_loop != loop) result.heuristics |= Heuristic::far_exit;
      loops_[loop].exit_coldness.add_exit(result.coldness, nest.get_loop(role.common_loop).depth);
      if (can_stay && blocks_[slot].origin != WeightOrigin::stored &&
          (is_measured_loop(loop) || is_measured_loop(role.exited_loop))) {
        result.likelihood = Likelihood::rare;
      }
    }
  }

  const IndexGraph& graph_;
  HeuristicSet enabled_coldness_;
  Temporary<Edge> edges_;
  Temporary<Block> blocks_;
  Temporary<Loop> loops_;
  Temporary<Index> branches_;
  Index branch_count_ = 0;
  Index function_exit_count_ = 0;
  bool has_stored_weights_ = false;
  bool has_unlikely_edge_in_loop_ = false;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
