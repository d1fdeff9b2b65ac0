// Rescales the odds of the branches in loops, so that each loop runs a chosen number of times.
//
// Scaling only the exits cannot do that: an exit may be reached too rarely, or leave several loops
// at once. So this constructs a flow that is conserved at every block and has the chosen trip
// counts. A branch's odds are then its edges' flows, and the frequencies that `propagate` computes
// from them are that flow. In an irreducible region they only approximate it.
//
// The forward pass sends a unit of *base flow* through the function, and through each loop once.
// The backward pass finds the *ratio* of final flow to base flow at each block. The ratio at the
// back edges gives a loop its iterations, and that at the exits lets all that entered leave again.
// So a loop's iterations keep the original odds given that they repeat, and its last iteration
// keeps them given that it exits.
#pragma once

#include <algorithm>

#include "loop_edges.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// `Number` is WideFloat, or a type with the same operators that also records derivatives, with
/// which the models are trained.
template <class Number>
class LoopFlow {
 public:
  /// `odds` has a positive value for each edge of a reachable branch, by edge index.
  BLOCKFREQ_CONSTEXPR20 LoopFlow(Scratch& scratch, const LoopEdges& nest, ArrayView<Number> odds)
      : nest_(nest),
        graph_(nest.graph),
        odds_(odds),
        base_flows_(scratch, graph_.slot_count(), Number::zero()),
        ratios_(scratch, graph_.slot_count()),
        loops_(scratch, nest.loop_count(), Loop{}),
        closed_loops_(scratch),
        exits_(scratch),
        far_exit_flows_(scratch) {
    closed_loops_.reserve_exactly(nest.loop_count());
  }

  /// Rescales the odds of the blocks in loops, and normalises those of the others before
  /// `end_position`, which must be past the last loop.
  ///
  /// `get_backedge_count(loop, entry_probability, unscaled_count)` returns how often a loop with
  /// exits repeats per entry. `entry_probability` is that of entering it in an iteration of its
  /// parent, and `unscaled_count` is the result that leaves its odds unchanged.
  template <class GetBackedgeCount>
  BLOCKFREQ_CONSTEXPR20 void rescale_odds(Index end_position,
                                          GetBackedgeCount&& get_backedge_count) {
    const LoopOrder& order = nest_.order;
    base_flows_[graph_.entry()] = loops_[whole_function].inflow = Number::one();
    loops_[order.loop_of(graph_.entry())].inflow = Number::one();
    for (Index position = 0; position < end_position; ++position) {
      const Index slot = order.slots[position];
      distribute_base_flow(slot);
      for (Index loop = order.loop_of(slot);
           loop != whole_function && order.loops[loop].end == position + 1;
           loop = nest_.get_parent(loop)) {
        close_loop(loop, get_backedge_count);
      }
    }
    for (Index position = end_position; position-- > 0;) {
      while (!closed_loops_.empty() && order.loops[closed_loops_.back()].end == position + 1) {
        set_loop_ratios(closed_loops_.pop_back());
      }
      const Index slot = order.slots[position];
      if (order.loop_of(slot) != whole_function) rescale_block(slot);
    }
  }

  /// The final flow through a block before `end_position`.
  constexpr Number get_frequency(Index slot) const {
    return nest_.order.loop_of(slot) == whole_function ? base_flows_[slot]
                                                       : base_flows_[slot] * ratios_[slot];
  }

 private:
  static constexpr Index whole_function = LoopEdges::whole_function;

  struct Loop {
    /// Base flows.
    Number inflow = Number::zero();
    Number back_flow = Number::zero();
    Number exit_flow = Number::zero();
    /// Of the exits that also leave the parent. It may include others of the inner loops that have
    /// such an exit.
    Number far_exit_flow = Number::zero();
    /// The outermost loop that those exits leave.
    Index outermost_exited_loop = no_index;
    /// Makes the base flows of all exits add up to `inflow`.
    Number exit_scale = Number::one();
    Number backedge_count = Number::one();
    Number entry_ratio = Number::one();
    Number back_ratio = Number::one();
    /// The list of the exits for which this is the outermost loop left.
    Index first_exit = no_index;
  };

  struct Exit {
    Number base_flow;
    Index edge;
    Index innermost_loop;
    Index next_exit;
  };

  BLOCKFREQ_INLINE constexpr void deliver_base_flow(Index edge, Number flow) {
    const LoopEdges::Role& role = nest_.get_role(edge);
    if (role.is_back_edge) return accumulate(loops_[role.common_loop].back_flow, flow);
    const Index target = graph_.get_target(edge);
    accumulate(base_flows_[target], flow);
    if (!role.is_entry()) return;
    for (Index loop = nest_.order.loop_of(target); loop != role.common_loop;
         loop = nest_.get_parent(loop)) {
      accumulate(loops_[loop].inflow, flow);
    }
  }

  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 void distribute_base_flow(Index slot) {
    const Index first = graph_.get_first_edge(slot);
    const Index end = graph_.get_end_edge(slot);
    const Number flow = base_flows_[slot];
    BLOCKFREQ_ASSERT(!flow.is_zero());
    if (end - first < 2) {
      if (first != end) deliver_base_flow(first, flow);
      return;
    }
    Number total = odds_[first];
    for (Index edge = first + 1; edge != end; ++edge) total = total + odds_[edge];
    const Number scale = Number::one() / total;
    for (Index edge = first; edge != end; ++edge) {
      odds_[edge] = multiply_positive(odds_[edge], scale);
      const Number edge_flow = multiply_positive(flow, odds_[edge]);
      const LoopEdges::Role& role = nest_.get_role(edge);
      if (!role.is_exit()) {
        deliver_base_flow(edge, edge_flow);
        continue;
      }
      Loop& loop = loops_[role.exited_loop];
      accumulate(loop.exit_flow, edge_flow);
      exits_.push_back({edge_flow, edge, nest_.order.loop_of(slot), loop.first_exit});
      loop.first_exit = exits_.size() - 1;
      note_far_exit(nest_.order.loop_of(slot), role.exited_loop, edge_flow);
    }
  }

  BLOCKFREQ_INLINE constexpr void note_far_exit(Index index, Index exited_loop, Number flow) {
    // A loop's ancestors have lower indices.
    if (exited_loop >= index) return;
    accumulate(loops_[index].far_exit_flow, flow);
    loops_[index].outermost_exited_loop =
        (std::min)(loops_[index].outermost_exited_loop, exited_loop);
  }

  template <class GetBackedgeCount>
  BLOCKFREQ_CONSTEXPR20 void close_loop(Index index, GetBackedgeCount& get_backedge_count) {
    Loop& loop = loops_[index];
    if (loop.first_exit == no_index) return;
    closed_loops_.push_back(index);
    note_far_exit(nest_.get_parent(index), loop.outermost_exited_loop, loop.far_exit_flow);
    const Number exit_flow = loop.exit_flow + loop.far_exit_flow;
    loop.exit_scale = loop.inflow / exit_flow;
    loop.backedge_count = get_backedge_count(
        index, loop.inflow / loops_[nest_.get_parent(index)].inflow, loop.back_flow / exit_flow);
    for (Index exit = loop.first_exit; exit != no_index; exit = exits_[exit].next_exit) {
      exits_[exit].base_flow = multiply_positive(exits_[exit].base_flow, loop.exit_scale);
      deliver_base_flow(exits_[exit].edge, exits_[exit].base_flow);
    }
  }

  /// The ratio for the base flow that `edge` delivers.
  BLOCKFREQ_INLINE constexpr Number get_target_ratio(Index edge) const {
    const LoopEdges::Role& role = nest_.get_role(edge);
    if (role.is_back_edge) return loops_[role.common_loop].back_ratio;
    if (role.common_loop == whole_function) return Number::one();
    return role.is_entry() ? loops_[role.entered_loop].entry_ratio
                           : ratios_[graph_.get_target(edge)];
  }

  /// Call it when the ratios behind the loop are known. As much flow enters it as leaves it.
  BLOCKFREQ_CONSTEXPR20 void set_loop_ratios(Index index) {
    Loop& loop = loops_[index];
    Number entries = sum_far_exit_flows(index, nest_.get_loop(index).descendants_end);
    for (Index exit = loop.first_exit; exit != no_index; exit = exits_[exit].next_exit) {
      const Number flow =
          multiply_positive(exits_[exit].base_flow, get_target_ratio(exits_[exit].edge));
      accumulate(entries, flow);
      if (exits_[exit].innermost_loop != index) {
        add_far_exit_flow(exits_[exit].innermost_loop, flow);
      }
    }
    loop.entry_ratio = entries / loop.inflow;
    loop.back_ratio = multiply_positive(entries, loop.backedge_count) / loop.back_flow;
  }

  BLOCKFREQ_INLINE constexpr void rescale_block(Index slot) {
    const Index first = graph_.get_first_edge(slot);
    const Index end = graph_.get_end_edge(slot);
    if (end - first == 1) {
      ratios_[slot] = get_target_ratio(first);
      return;
    }
    Number total = Number::zero();
    for (Index edge = first; edge != end; ++edge) {
      const LoopEdges::Role& role = nest_.get_role(edge);
      Number odds = multiply_positive(odds_[edge], get_target_ratio(edge));
      if (role.is_exit()) odds = multiply_positive(odds, loops_[role.exited_loop].exit_scale);
      odds_[edge] = odds;
      accumulate(total, odds);
    }
    ratios_[slot] = total;
  }

  // The final flows of the exits that leave several loops are summed in a segment tree over their
  // innermost loops, because adding each to every loop that it leaves would take quadratic time.

  BLOCKFREQ_CONSTEXPR20 void add_far_exit_flow(Index loop, Number flow) {
    if (far_exit_flows_.empty()) far_exit_flows_.assign(2 * loops_.size(), Number::zero());
    for (Index node = loops_.size() + loop; node != 0; node /= 2) {
      accumulate(far_exit_flows_[node], flow);
    }
  }

  constexpr Number sum_far_exit_flows(Index first_loop, Index end_loop) const {
    Number sum = Number::zero();
    if (far_exit_flows_.empty()) return sum;
    for (Index begin = loops_.size() + first_loop, end = loops_.size() + end_loop; begin < end;
         begin /= 2, end /= 2) {
      if (begin % 2 != 0) accumulate(sum, far_exit_flows_[begin++]);
      if (end % 2 != 0) accumulate(sum, far_exit_flows_[--end]);
    }
    return sum;
  }

  const LoopEdges& nest_;
  const IndexGraph& graph_;
  ArrayView<Number> odds_;
  /// By slot.
  Temporary<Number> base_flows_;
  Temporary<Number> ratios_;
  Temporary<Loop> loops_;
  /// The loops with exits, in postorder.
  Temporary<Index> closed_loops_;
  Temporary<Exit> exits_;
  Temporary<Number> far_exit_flows_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
