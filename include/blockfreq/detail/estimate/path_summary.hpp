// Measures the code that follows each block, and the body of each loop, as input for the models.
//
// Rare edges are left out, so that adding an assertion or an exception handler changes no summary
// of a loop. A path ends with the function, or with the iteration of the loop that it starts in.
#pragma once

#include <algorithm>

#include "edge_analysis.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The post-dominator tree and the path lengths of a graph, with inner loops collapsed.
class PathSummary {
 public:
  /// Extremes over all paths from a block, including the block. They are equal to those of a
  /// post-dominator plus those of the code before it.
  struct Lengths {
    Index max_branches = 0;
    Index max_loops = 0;
    /// The instructions in those loops.
    Index max_loop_instructions = 0;
    Index min_instructions = 0;
    Index min_calls = 0;
  };

  /// Totals over the blocks of a loop that are in no inner loop.
  struct Loop {
    /// Edges of ordinary likelihood. An exit from several loops counts for the innermost and the
    /// outermost of them.
    Index exit_count = 0;
    /// Those among them that have no stored weights and are not the loop's counted exit.
    Index guessed_exit_count = 0;
    /// Blocks with several edges that stay in the loop.
    Index fork_count = 0;
    Index inner_loop_count = 0;
    Index instruction_count = 0;
    Index call_count = 0;
    Index load_count = 0;
    Index store_count = 0;
    bool has_switch = false;
    bool has_far_exit = false;
  };

  BLOCKFREQ_CONSTEXPR20 PathSummary(Scratch& scratch, const EdgeAnalysis& edge_analysis)
      : analysis(edge_analysis),
        nest_(analysis.nest),
        end_(nest_.graph.slot_count()),
        nodes_(scratch, end_ + 1),
        loops_(scratch, nest_.loop_count(), Loop{}),
        loop_successors_(scratch, nest_.loop_count(), Successors{}) {
    nodes_[end_] = {{}, end_, end_, 0};
    for (Index position = nest_.order.slots.size(); position-- > 0;) {
      const Index slot = nest_.order.slots[position];
      summarize_block(slot);
      if (nest_.is_header(slot)) collapse_loop(slot);
    }
    instructions_per_call_ = static_cast<Index>(
        (std::min)(instruction_count_ / (call_count_ + 1), std::uint64_t{no_index}));
  }

  /// The pseudo-slot at which all paths end.
  constexpr Index get_end() const { return end_; }
  /// The slot at which the paths through `edge` go on: its target, or the end for a back edge.
  constexpr Index get_next(Index edge) const {
    return nest_.get_role(edge).is_back_edge ? end_ : nest_.graph.get_target(edge);
  }
  /// For a loop header, these are the paths that enter the loop.
  constexpr const Lengths& get_lengths(Index slot) const { return nodes_[slot].lengths; }
  /// The first block that all paths from `slot` share if they take no exit, or the end.
  constexpr Index get_join(Index slot) const {
    return nest_.is_header(slot) ? loop_successors_[nest_.order.loop_of(slot)].join
                                 : nodes_[slot].parent;
  }
  constexpr const Loop& get_loop(Index loop) const { return loops_[loop]; }

  /// Of the whole function, without the code that throws or aborts.
  constexpr Index get_instructions_per_call() const { return instructions_per_call_; }

  const EdgeAnalysis& analysis;

 private:
  /// A node of the post-dominator tree. `jump` is a skew-binary ancestor pointer (Myers, 1983),
  /// with which the common ancestor of two nodes is found in logarithmic time.
  struct Node {
    Lengths lengths;
    Index parent;
    Index jump;
    Index depth;
  };

  /// The merged paths through several edges.
  struct Successors {
    Lengths lengths;
    Index join = no_index;
  };

  constexpr Index find_common_ancestor(Index a, Index b) const {
    while (a != b) {
      const Node& first = nodes_[a];
      const Node& second = nodes_[b];
      if (first.depth > second.depth) {
        a = nodes_[first.jump].depth >= second.depth ? first.jump : first.parent;
      } else if (first.depth < second.depth) {
        b = nodes_[second.jump].depth >= first.depth ? second.jump : second.parent;
      } else {
        const bool can_jump = first.jump != second.jump;
        a = can_jump ? first.jump : first.parent;
        b = can_jump ? second.jump : second.parent;
      }
    }
    return a;
  }

  BLOCKFREQ_INLINE constexpr void add_successor(Successors& successors, Index slot) const {
    const Lengths& added = nodes_[slot].lengths;
    if (successors.join == no_index) {
      successors = {added, slot};
      return;
    }
    Lengths& merged = successors.lengths;
    merged.max_branches = (std::max)(merged.max_branches, added.max_branches);
    merged.max_loops = (std::max)(merged.max_loops, added.max_loops);
    merged.max_loop_instructions =
        (std::max)(merged.max_loop_instructions, added.max_loop_instructions);
    merged.min_instructions = (std::min)(merged.min_instructions, added.min_instructions);
    merged.min_calls = (std::min)(merged.min_calls, added.min_calls);
    successors.join = find_common_ancestor(successors.join, slot);
  }

  BLOCKFREQ_INLINE constexpr void set_node(Index slot, const Successors& successors) {
    const Index parent = successors.join == no_index ? end_ : successors.join;
    const Node& above = nodes_[parent];
    const Node& jumped = nodes_[above.jump];
    const bool doubles = above.depth - jumped.depth == jumped.depth - nodes_[jumped.jump].depth;
    nodes_[slot] = {successors.lengths, parent, doubles ? jumped.jump : parent, above.depth + 1};
  }

  BLOCKFREQ_INLINE constexpr void summarize_block(Index slot) {
    const IndexGraph& graph = nest_.graph;
    Successors successors;
    Index staying_count = 0;
    Index exit_count = 0;
    for (Index edge = graph.get_first_edge(slot); edge != graph.get_end_edge(slot); ++edge) {
      const Likelihood likelihood = analysis.get_edge(edge).likelihood;
      if (likelihood == Likelihood::rare) continue;
      if (!nest_.get_role(edge).is_exit()) {
        ++staying_count;
        add_successor(successors, get_next(edge));
      } else if (likelihood == Likelihood::ordinary) {
        ++exit_count;
        add_exit(slot, edge);
      }
    }
    const BlockHints& hints = analysis.hints.blocks[slot];
    const Index branch_count = staying_count + exit_count > 1 ? 1 : 0;
    successors.lengths.max_branches += branch_count;
    successors.lengths.min_instructions += hints.instruction_count;
    successors.lengths.min_calls += hints.call_count;
    set_node(slot, successors);

    if (analysis.get_block(slot).coldness < Coldness::leads_to_throw) {
      instruction_count_ += hints.instruction_count;
      call_count_ += hints.call_count;
    }
    if (nest_.order.loop_of(slot) == LoopEdges::whole_function) return;
    Loop& loop = loops_[nest_.order.loop_of(slot)];
    loop.fork_count += staying_count > 1 ? 1U : 0U;
    loop.has_switch |= staying_count > 2;
    loop.instruction_count += hints.instruction_count;
    loop.call_count += hints.call_count;
    loop.load_count += hints.load_count;
    loop.store_count += hints.store_count;
  }

  constexpr void add_exit(Index slot, Index edge) {
    const auto count_exit = [&](Index loop) {
      const bool is_guessed = analysis.get_block(slot).origin != WeightOrigin::stored &&
                              analysis.hints.loops[loop].counted_slot != slot;
      ++loops_[loop].exit_count;
      loops_[loop].guessed_exit_count += is_guessed ? 1U : 0U;
    };
    const Index innermost = nest_.order.loop_of(slot);
    const Index outermost = nest_.get_role(edge).exited_loop;
    add_successor(loop_successors_[outermost], get_next(edge));
    count_exit(outermost);
    if (innermost == outermost) return;
    count_exit(innermost);
    loops_[innermost].has_far_exit = true;
  }

  /// Makes the header's node stand for the whole loop, and keeps its join within the loop.
  constexpr void collapse_loop(Index header) {
    const Index loop = nest_.order.loop_of(header);
    const Node body = nodes_[header];
    Successors& successors = loop_successors_[loop];
    successors.lengths.max_branches += body.lengths.max_branches;
    successors.lengths.max_loops += body.lengths.max_loops + 1;
    successors.lengths.max_loop_instructions +=
        body.lengths.max_loop_instructions + loops_[loop].instruction_count;
    successors.lengths.min_instructions += body.lengths.min_instructions;
    successors.lengths.min_calls += body.lengths.min_calls;
    set_node(header, successors);
    successors.join = body.parent;
    ++loops_[nest_.get_parent(loop)].inner_loop_count;
  }

  const LoopEdges& nest_;
  Index end_;
  /// By slot.
  Temporary<Node> nodes_;
  Temporary<Loop> loops_;
  Temporary<Successors> loop_successors_;
  std::uint64_t instruction_count_ = 0;
  std::uint64_t call_count_ = 0;
  Index instructions_per_call_ = 0;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
