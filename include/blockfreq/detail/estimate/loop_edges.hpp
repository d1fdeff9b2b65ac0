// Classifies each edge by the loops that it leaves, repeats and enters.
#pragma once

#include "../cfg/index_graph.hpp"
#include "../cfg/loop_order.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// A graph with its loop nest and the role of each edge of a reachable block in that nest. Loops
/// are numbered in preorder. The roles are immutable.
class LoopEdges {
 public:
  static constexpr Index whole_function = LoopOrder::whole_function;

  struct Role {
    /// The innermost loop that contains both ends.
    Index common_loop;
    /// The outermost loop that the edge leaves, or `whole_function` if it leaves none.
    Index exited_loop;
    /// The outermost loop that the edge enters, or `whole_function` if it enters none.
    Index entered_loop;
    /// The edge starts the next iteration of `common_loop`.
    bool is_back_edge;

    constexpr bool is_exit() const { return exited_loop != whole_function; }
    constexpr bool is_entry() const { return entered_loop != whole_function; }
  };

  struct Loop {
    Index depth = 0;
    /// The loops nested in this one have the indices between its own and this bound.
    Index descendants_end = 0;
    bool is_irreducible = false;
  };

  /// `index_graph` has at least one block, and outlives this object.
  BLOCKFREQ_CONSTEXPR20 LoopEdges(Scratch& scratch, const IndexGraph& index_graph)
      : graph(index_graph),
        order(scratch, graph),
        roles_(scratch, graph.edge_count(), Role{}),
        loops_(scratch, order.loops.size(), Loop{}) {
    if (loop_count() == 1) return;
    for (Index loop = loop_count(); loop-- > 1;) {
      Index& parent_end = loops_[get_parent(loop)].descendants_end;
      if (loops_[loop].descendants_end == 0) loops_[loop].descendants_end = loop + 1;
      if (parent_end == 0) parent_end = loops_[loop].descendants_end;
    }
    Temporary<Index> open_loops(scratch, loop_count());
    for (const Index slot : order.slots) {
      const Index loop = order.loop_of(slot);
      if (is_header(slot)) {
        loops_[loop].depth = loops_[get_parent(loop)].depth + 1;
        open_loops[loops_[loop].depth] = loop;
      }
      for (Index edge = graph.get_first_edge(slot); edge != graph.get_end_edge(slot); ++edge) {
        roles_[edge] = classify_edge(slot, graph.get_target(edge), open_loops.begin());
      }
    }
  }

  /// Includes `whole_function`.
  constexpr Index loop_count() const { return loops_.size(); }
  constexpr const Loop& get_loop(Index loop) const { return loops_[loop]; }
  constexpr Index get_parent(Index loop) const { return order.loops[loop].parent; }
  constexpr const Role& get_role(Index edge) const { return roles_[edge]; }
  constexpr bool has_irreducible_loop() const { return has_irreducible_loop_; }

  /// Whether the block is the first of a loop in `order`.
  constexpr bool is_header(Index slot) const {
    const Index loop = order.loop_of(slot);
    return loop != whole_function && order.loops[loop].begin == order.get_position(slot);
  }

  const IndexGraph& graph;
  const LoopOrder order;

 private:
  /// `open_loops` lists the loops around `source` by depth.
  BLOCKFREQ_INLINE constexpr Role classify_edge(Index source, Index target,
                                                const Index* open_loops) {
    Role role{order.loop_of(target), whole_function, whole_function,
              order.leads_back(source, target)};
    if (role.common_loop == order.loop_of(source) && !role.is_back_edge) return role;
    // At most two iterations: an irreducible region, and a loop header in it.
    for (; !order.contains(role.common_loop, source);
         role.common_loop = get_parent(role.common_loop)) {
      role.entered_loop = role.common_loop;
    }
    if (role.common_loop != order.loop_of(source)) {
      role.exited_loop = open_loops[loops_[role.common_loop].depth + 1];
    }
    const Index target_loop = role.is_back_edge ? role.common_loop : role.entered_loop;
    if (target_loop != whole_function &&
        order.loops[target_loop].begin != order.get_position(target)) {
      loops_[target_loop].is_irreducible = has_irreducible_loop_ = true;
    }
    return role;
  }

  Temporary<Role> roles_;
  Temporary<Loop> loops_;
  bool has_irreducible_loop_ = false;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
