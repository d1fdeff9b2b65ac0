// A function as a closed flow network, in which every run is a circulation.
//
// Each reachable block is an arc from its input vertex to its output vertex, so that blocks and
// edges are counted and sampled alike. One more vertex, the exterior, stands for the callers.
#pragma once

#include <cstdint>

#include "../cfg/loop_order.hpp"
#include "adjacency.hpp"
#include "canonical_order.hpp"
#include "flow_excess.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The ways in which control leaves or enters a block with successors, other than by its edges.
struct BlockMarks {
  bool may_exit_early = false;
  bool may_reenter = false;
};

/// Marks the blocks of each loop that has neither an exit edge nor a block that may exit early.
/// Only a signal or another thread ends such a loop, which can happen in any of its blocks.
inline void mark_endless_loops(const IndexGraph& graph, const CanonicalOrder& order,
                               const LoopOrder& loops, ArrayView<BlockMarks> marks) {
  for (Index loop = 1; loop < loops.loops.size(); ++loop) {
    if (loops.loops[loop].parent != LoopOrder::whole_function) continue;
    const auto slots = loops.slots.span(loops.loops[loop].begin, loops.loops[loop].end);
    const auto has_exit = [&](Index slot) {
      const auto edges = graph.get_edges(slot);
      return marks[order.get_position(slot)].may_exit_early ||
             std::any_of(edges.begin(), edges.end(),
                         [&](const auto& edge) { return !loops.contains(loop, edge.target); });
    };
    if (std::any_of(slots.begin(), slots.end(), has_exit)) continue;
    for (const Index slot : slots) marks[order.get_position(slot)].may_exit_early = true;
  }
}

/// The network of a graph that has a block. Blocks are named by their canonical positions. The arcs
/// are the blocks, the edges in the order of their sources, the entry arc, and then the other arcs
/// at the exterior. It is immutable, and every arc lies on a cycle through the exterior.
class FlowNetwork {
 public:
  /// `marks` is indexed by position, and includes those of `mark_endless_loops`.
  FlowNetwork(Scratch& scratch, const IndexGraph& graph, const CanonicalOrder& order,
              const BlockMarks* marks)
      : arcs_(scratch), first_edge_arcs_(scratch, order.size() + 1), block_count_(order.size()) {
    arcs_.reserve_exactly(std::size_t{block_count_} + order.edge_count() + block_count_ / 8 + 4);
    for (Index block = 0; block < block_count_; ++block)
      arcs_.push_back({get_input(block), get_output(block)});
    for (Index block = 0; block < block_count_; ++block) {
      first_edge_arcs_[block] = arcs_.size();
      for (const auto& edge : graph.get_edges(order.get_slot(block)))
        arcs_.push_back({get_output(block), get_input(order.get_position(edge.target))});
    }
    first_edge_arcs_[block_count_] = arcs_.size();
    arcs_.push_back({exterior(), get_input(0)});
    for (Index block = 0; block < block_count_; ++block) {
      const bool has_successors = get_successor_count(block) != 0;
      const BlockMarks mark = marks[block];
      if (!has_successors || mark.may_exit_early || mark.may_reenter)
        arcs_.push_back({get_output(block), exterior()});
      if (has_successors && mark.may_reenter) arcs_.push_back({exterior(), get_output(block)});
    }
  }

  static Index get_input(Index block) { return 2 * block; }
  static Index get_output(Index block) { return 2 * block + 1; }
  /// The block of an input or output vertex; `block_count()` for the exterior.
  static Index get_block(Index vertex) { return vertex / 2; }

  Index block_count() const { return block_count_; }
  Index vertex_count() const { return 2 * block_count_ + 1; }
  Index arc_count() const { return arcs_.size(); }
  Index exterior() const { return 2 * block_count_; }
  Index entry_arc() const { return first_edge_arcs_[block_count_]; }

  ArrayView<const FlowArc> get_arcs() const { return arcs_.span(); }
  Index get_source_block(Index arc) const { return get_block(arcs_[arc].source); }
  Index get_target_block(Index arc) const { return get_block(arcs_[arc].target); }

  Index get_first_edge_arc(Index block) const { return first_edge_arcs_[block]; }
  Index get_end_edge_arc(Index block) const { return first_edge_arcs_[block + 1]; }
  Index get_successor_count(Index block) const {
    return get_end_edge_arc(block) - get_first_edge_arc(block);
  }

  bool is_edge_arc(Index arc) const { return arc >= block_count_ && arc < entry_arc(); }
  /// A reentry arc directly follows the early exit arc of its block.
  bool is_reentry_arc(Index arc) const {
    return arc > entry_arc() && arcs_[arc].source == exterior();
  }

  /// The vertices that are reachable from the exterior, or that reach it if `is_reversed`, through
  /// arcs for which `is_usable(arc)` holds. Reentry arcs are never usable.
  template <class IsUsable>
  Temporary<bool> find_connected_vertices(Scratch& scratch, bool is_reversed,
                                          IsUsable is_usable) const {
    const auto neighbors = make_adjacency_lists(scratch, vertex_count(), [&](auto visit) {
      for (Index arc = 0; arc < arc_count(); ++arc) {
        if (is_reentry_arc(arc) || !is_usable(arc)) continue;
        const auto [source, target] = arcs_[arc];
        visit(is_reversed ? target : source, is_reversed ? source : target);
      }
    });
    Temporary<bool> is_connected(scratch, vertex_count(), false);
    is_connected[exterior()] = true;
    mark_reachable(scratch, neighbors, is_connected.span());
    return is_connected;
  }

  /// Whether `flows` are conserved at every vertex.
  bool is_circulation(Scratch& scratch, const Temporary<std::uint64_t>& flows) const {
    Temporary<FlowExcess> excesses(scratch, vertex_count(), FlowExcess{});
    for (Index arc = 0; arc < arc_count(); ++arc) {
      excesses[arcs_[arc].source].subtract(flows[arc]);
      excesses[arcs_[arc].target].add(flows[arc]);
    }
    return std::all_of(excesses.begin(), excesses.end(),
                       [](FlowExcess excess) { return excess.get_sign() == 0; });
  }

  /// Whether the entry reaches every block that has flow along edges that have flow, where
  /// `get_flow(arc)` is a circulation.
  template <class GetFlow>
  bool is_flow_connected(Scratch& scratch, GetFlow get_flow) const {
    // Nearly always, one pass in reverse postorder proves it.
    Temporary<bool> is_reached(scratch, block_count_, false);
    is_reached[0] = get_flow(entry_arc()) != 0;
    Index block = 0;
    for (; block < block_count_ && (is_reached[block] || get_flow(block) == 0); ++block) {
      if (!is_reached[block]) continue;
      for (Index arc = get_first_edge_arc(block); arc != get_end_edge_arc(block); ++arc)
        is_reached[get_target_block(arc)] |= get_flow(arc) != 0;
    }
    if (block == block_count_) return true;
    const auto is_connected =
        find_connected_vertices(scratch, false, [&](Index arc) { return get_flow(arc) != 0; });
    for (; block < block_count_; ++block) {
      if (get_flow(block) != 0 && !is_connected[get_input(block)]) return false;
    }
    return true;
  }

 private:
  Temporary<FlowArc> arcs_;
  Temporary<Index> first_edge_arcs_;
  Index block_count_;
};

/// The number of samples, or the counter value, of one arc.
struct Observation {
  std::uint64_t value;
  Index arc;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
