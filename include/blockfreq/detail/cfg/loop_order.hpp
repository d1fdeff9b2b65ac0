// Linearizes a LoopForest, so that a loop is a range of positions.
//
// An edge leads to a later position unless it closes a cycle. An irreducible region counts as one
// loop. Every edge counts, whatever its weight, so that a zero weight hides no loop.
#pragma once

#include "index_graph.hpp"
#include "loop_finder.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The reachable blocks of a graph in a topological order, with their loops. It is immutable.
class LoopOrder {
 public:
  struct Loop {
    Index begin;
    Index end;
    Index parent;
  };

  /// The loop around all others.
  static constexpr Index whole_function = 0;

  /// `graph` has at least one block.
  BLOCKFREQ_CONSTEXPR20 LoopOrder(Scratch& scratch, const IndexGraph& graph)
      : slots(scratch, graph.block_count()),
        loops(scratch),
        locations_(scratch, graph.slot_count(), {no_index, whole_function}) {
    const LoopForest forest = find_loops(scratch, RootedView(graph));
    loops.reserve_exactly(forest.max_loop_count() + 1);
    linearize(scratch, forest);
  }

  constexpr Index get_position(Index slot) const { return locations_[slot].position; }

  constexpr bool is_reached(Index slot) const { return locations_[slot].position != no_index; }

  /// The innermost loop around a block. A header is part of its loop.
  constexpr Index loop_of(Index slot) const { return locations_[slot].loop; }

  constexpr bool contains(Index loop, Index slot) const {
    return locations_[slot].position - loops[loop].begin < loops[loop].end - loops[loop].begin;
  }

  constexpr bool leads_back(Index source, Index target) const {
    return locations_[target].position <= locations_[source].position;
  }

  /// The blocks that the entry reaches, by position.
  Temporary<Index> slots;
  Temporary<Loop> loops;

 private:
  struct Location {
    Index position;
    Index loop;
  };

  BLOCKFREQ_CONSTEXPR20 void linearize(Scratch& scratch, const LoopForest& forest) {
    /// How an open loop ends, and the member of its parent that follows it.
    struct OpenLoop {
      Index end_node;
      Index next_node;
    };
    Temporary<OpenLoop> open_loops(scratch);
    loops.push_back({0, 0, whole_function});
    open_loops.push_back({root, root});
    Index loop = whole_function;
    Index position = 0;
    for (Index node = forest.get_first_member(root); !open_loops.empty();) {
      if (node == open_loops.back().end_node) {
        node = open_loops.pop_back().next_node;
        loops[loop].end = position;
        loop = loops[loop].parent;
        continue;
      }
      const NodeKind kind = forest.get_kind(node);
      if (kind != NodeKind::block) {
        loops.push_back({position, position, loop});
        loop = loops.size() - 1;
        open_loops.push_back(kind == NodeKind::loop_header ? OpenLoop{root, forest.get_next(node)}
                                                           : OpenLoop{forest.get_region_end(node),
                                                                      forest.get_region_end(node)});
      }
      locations_[node - 1] = {position, loop};
      slots[position++] = node - 1;
      node = kind == NodeKind::loop_header ? forest.get_first_member(node) : forest.get_next(node);
    }
    slots.truncate(position);
  }

  Temporary<Location> locations_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
