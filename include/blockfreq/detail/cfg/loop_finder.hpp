// Builds a LoopForest with one depth-first search.
//
// A node is open while the search is below it. A node lies in the loop of the open ancestor `h` if
// it reaches `h` through descendants of `h`, and its header is the deepest such `h`. An edge
// reveals such an ancestor either directly or as the header of a finished target. If that header
// has finished too, the edge is a side entry into its loop, and the loop is irreducible.
//
// This follows Wei, Mao, Zou and Chen, "A New Algorithm for Identifying Loops in Decompilation",
// except that the outer headers of a node are deferred in heaps instead of a sorted chain, which
// would take quadratic time on deep nests.
#pragma once

#include <utility>

#include "../support/skew_heap.hpp"
#include "loop_forest.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The state of the search. Use it through `find_loops`.
class LoopFinder {
 public:
  template <class RootedGraph>
  BLOCKFREQ_INLINE static BLOCKFREQ_CONSTEXPR20 LoopForest build(Scratch& scratch,
                                                                 const RootedGraph& graph) {
    LoopForest forest(scratch, graph.node_count());
    LoopFinder finder(scratch, forest.nodes_.span());
    forest.max_loop_count_ = finder.search(graph);
    if (finder.has_regions_) finder.flatten_regions();
    return forest;
  }

 private:
  using Node = LoopForest::Node;

  static constexpr Index unvisited = 0;
  static constexpr Index finished = no_index;
  /// How many levels of a header chain are sorted directly before a heap takes over.
  static constexpr int max_insertion_steps = 8;

  struct Visit {
    /// The depth in the search tree while the node is open; otherwise `unvisited` or `finished`.
    Index depth;
    /// Of a finished node: a header around it, with path compression across finished loops.
    Index outer_header;
  };

  struct StackFrame {
    Index node;
    Index next_edge;
  };

  struct PendingHeaders {
    /// The headers around this open node that are not sorted yet.
    Index heap;
    /// The node into whose heap this header was last pushed.
    Index last_owner;
  };

  struct OuterHeader {
    /// The depth of `node`.
    Index key;
    Index node;
    static constexpr void merge_subtree_sum(const OuterHeader& /*other*/) {}
    static constexpr void push_down_lazy_factor(OuterHeader* /*left*/, OuterHeader* /*right*/) {}
  };

  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 LoopFinder(Scratch& scratch, ArrayView<Node> nodes)
      : nodes_(nodes),
        visits_(scratch, nodes.size(), Visit{}),
        stack_(scratch, nodes.size()),
        pending_(scratch),
        heaps_(scratch) {}

  /// Returns the number of nodes that were loop headers when they finished.
  template <class RootedGraph>
  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 Index search(const RootedGraph& graph) {
    Node* const nodes = nodes_.begin();
    Visit* const visits = visits_.begin();
    StackFrame* const stack = stack_.begin();
    Index loop_count = 0;
    Index current = root;
    Index edge = graph.get_first_edge(root);
    Index end = graph.get_end_edge(root);
    Index depth = visits[root].depth = 1;
    for (;;) {
      while (edge != end) {
        const Index target = graph.get_target(edge++);
        if (visits[target].depth == unvisited) {
          stack[depth] = {current, edge};
          visits[target].depth = ++depth;
          current = target;
          edge = graph.get_first_edge(target);
          end = graph.get_end_edge(target);
        } else if (visits[target].depth == finished) {
          const Index header = nodes[target].header;
          if (header != nodes[current].header) add_header(current, find_open_header(header));
        } else {
          nodes[target].kind = NodeKind::loop_header;
          add_header(current, target);
        }
      }
      if (current == root) return loop_count;

      if (BLOCKFREQ_UNLIKELY(!pending_.empty())) resolve_pending_headers(current);
      Node& node = nodes[current];
      const StackFrame parent = stack[--depth];
      loop_count += node.kind == NodeKind::loop_header ? 1 : 0;
      visits[current] = {finished, node.header};
      node.next = nodes[node.header].first_or_end;
      nodes[node.header].first_or_end = current;
      if (node.header != nodes[parent.node].header) add_header(parent.node, node.header);
      current = parent.node;
      edge = parent.next_edge;
      end = graph.get_end_edge(current);
    }
  }

  /// Records that the open node `member` lies in the loop of its ancestor `header`.
  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 void add_header(Index member, Index header) {
    Index& known = nodes_[member].header;
    if (header == member || header == root) return;
    if (known == root) {
      known = header;
    } else if (known != header) {
      insert_header(known, header);
    }
  }

  /// Inserts `header` into the chain of headers that starts at `innermost`, sorted by depth.
  BLOCKFREQ_NOINLINE BLOCKFREQ_CONSTEXPR20 void insert_header(Index& innermost, Index header) {
    Index* link = &innermost;
    for (int step = 1;; ++step) {
      if (visits_[*link].depth < visits_[header].depth) std::swap(*link, header);
      const Index inner = *link;
      link = &nodes_[inner].header;
      if (*link == root) *link = header;
      if (*link == header) return;
      if (step == max_insertion_steps) return defer_header(inner, header);
    }
  }

  BLOCKFREQ_CONSTEXPR20 void defer_header(Index owner, Index header) {
    pending_.resize(nodes_.size(), {no_index, root});
    // Many edges to a few headers would otherwise fill the heap with duplicates.
    if (pending_[header].last_owner == owner) return;
    pending_[header].last_owner = owner;
    heaps_.push(pending_[owner].heap, {visits_[header].depth, header});
  }

  /// Determines the header of a node that is finishing, and defers the outer ones to that header.
  BLOCKFREQ_NOINLINE BLOCKFREQ_CONSTEXPR20 void resolve_pending_headers(Index node) {
    Index& heap = pending_[node].heap;
    if (heap == no_index) return;
    add_header(node, heaps_.pop(heap).node);
    const Index header = nodes_[node].header;
    while (heap != no_index && heaps_.top(heap).node == header) heaps_.pop(heap);
    heaps_.merge(pending_[header].heap, heap);
  }

  /// The innermost open header from `header` outward. The finished ones before it have a side
  /// entry, and are marked irreducible.
  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 Index find_open_header(Index header) {
    Index open = header;
    while (BLOCKFREQ_UNLIKELY(visits_[open].depth == finished)) {
      nodes_[open].kind = NodeKind::region_start;
      has_regions_ = true;
      open = visits_[open].outer_header;
    }
    while (header != open) header = std::exchange(visits_[header].outer_header, open);
    return open;
  }

  /// Moves the nodes of each irreducible loop into the single-entry loop around it.
  BLOCKFREQ_NOINLINE constexpr void flatten_regions() {
    for (Index header = 0; header < nodes_.size(); ++header) {
      if (header != root && nodes_[header].kind != NodeKind::loop_header) continue;
      for (Index node = nodes_[header].first_or_end; node != root;) {
        const Index end = nodes_[node].next;
        if (nodes_[node].kind == NodeKind::region_start) {
          for (Index member = node; member != end; member = nodes_[member].next) {
            if (nodes_[member].kind == NodeKind::region_start) splice_members(member, header);
          }
          nodes_[node].kind = NodeKind::region_start;
          nodes_[node].first_or_end = end;
        }
        node = end;
      }
    }
  }

  /// Makes the members of the loop of `start` follow it, as members of `header`.
  constexpr void splice_members(Index start, Index header) {
    Index* link = &nodes_[start].first_or_end;
    for (; *link != root; link = &nodes_[*link].next) nodes_[*link].header = header;
    *link = nodes_[start].next;
    nodes_[start].next = nodes_[start].first_or_end;
    nodes_[start].kind = NodeKind::block;
  }

  ArrayView<Node> nodes_;
  Temporary<Visit> visits_;
  /// The ancestors of the current node, by depth.
  Temporary<StackFrame> stack_;
  /// By node. It stays empty unless a nest is deeper than `max_insertion_steps`.
  Temporary<PendingHeaders> pending_;
  SkewHeaps<OuterHeader> heaps_;
  bool has_regions_ = false;
};

/// Finds the loops of a rooted graph: any type with `node_count()`, `get_target(edge)`, and the
/// range of a node's edge indices from `get_first_edge(node)` up to `get_end_edge(node)`.
template <class RootedGraph>
BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 LoopForest find_loops(Scratch& scratch,
                                                             const RootedGraph& graph) {
  return LoopFinder::build(scratch, graph);
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
