// Finds the endless regions of a graph, with Tarjan's search for strongly connected components.
//
// A component that no flow leaves is contracted into a new node, whose edges are its zero-weight
// exits that carry flow. The search continues from that node, so later regions, and larger ones
// around it, are found in the same pass. Each node belongs directly to at most one region.
#pragma once

#include <algorithm>

#include "../../cfg/flow_graph.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The tree of endless regions, and the graph in which each is contracted. The constructor computes
/// both.
class EndlessRegions {
 public:
  /// A node of the graph or, from `graph.size()` on, a region. Inner regions come first.
  struct Node {
    /// The region that it directly belongs to, or `root`.
    Index region;
    /// The outermost region that flow enters at this block, or `root`.
    Index entered_region;
    /// Its edges that carry flow, in `edges`; none if no flow reaches it.
    Index first_edge;
    Index edges_end;
    /// Of a region: one of its direct members, and one of its blocks.
    Index pivot;
    Index block;
  };

  /// A zero-weight edge that takes an equal share of what entered `region`.
  struct ZeroWeightExit {
    Index source;
    Index target;
    Index region;
  };

  /// Only the edges of `graph` for which `is_followed` is true are considered.
  BLOCKFREQ_CONSTEXPR20 EndlessRegions(Scratch& scratch, const FlowGraph& graph,
                                       const Temporary<bool>& is_followed)
      : nodes(scratch),
        edges(scratch),
        exits(scratch),
        graph_(graph),
        is_followed_(&is_followed),
        states_(scratch),
        path_(scratch),
        component_stack_(scratch) {
    nodes.reserve(graph.size());
    states_.reserve(graph.size());
    edges.reserve(graph.edges.size());
    for (Index node = 0; node < graph.size(); ++node) add_node(node);
    run_search();
    for (Index node = 0; node < nodes.size(); ++node) {
      if (nodes[node].region == root) resolve_edges(node);
    }
  }

  Temporary<Node> nodes;
  /// Each joins two nodes that belong directly to the same region, or to none.
  Temporary<FlowEdge> edges;
  /// Those of one source are consecutive, in the order of its successors.
  Temporary<ZeroWeightExit> exits;

 private:
  static constexpr Index completed = no_index;

  struct SearchState {
    /// Its position in `component_stack_` plus 1; 0 if unvisited; `completed` once its component is
    /// complete.
    Index position;
    Index lowlink;
    Index next_edge;
    /// A region around it, or itself: a union-find link.
    Index enclosing;
  };

  BLOCKFREQ_CONSTEXPR20 void add_node(Index block) {
    states_.push_back({0, 0, 0, nodes.size()});
    nodes.push_back({root, root, 0, 0, root, block});
  }

  constexpr Index find_outermost(Index node) {
    while (states_[node].enclosing != node) {
      node = states_[node].enclosing = states_[states_[node].enclosing].enclosing;
    }
    return node;
  }

  constexpr ArrayView<FlowEdge> get_edges(Index node) {
    return edges.span(nodes[node].first_edge, nodes[node].edges_end);
  }

  /// Pushes `node`, whose edges are those from `first_edge` on.
  BLOCKFREQ_CONSTEXPR20 void push_node(Index node, Index first_edge) {
    nodes[node].first_edge = states_[node].next_edge = first_edge;
    nodes[node].edges_end = edges.size();
    component_stack_.push_back(node);
    path_.push_back(node);
    states_[node].position = states_[node].lowlink = component_stack_.size();
  }

  BLOCKFREQ_CONSTEXPR20 void push_block(Index node) {
    const Index first_edge = edges.size();
    for (Index edge = graph_.get_first_edge(node); edge < graph_.get_end_edge(node); ++edge) {
      if ((*is_followed_)[edge]) edges.push_back(graph_.edges[edge]);
    }
    push_node(node, first_edge);
  }

  BLOCKFREQ_CONSTEXPR20 void run_search() {
    push_block(root);
    while (!path_.empty()) {
      const Index node = path_.back();
      SearchState& state = states_[node];
      if (state.next_edge == nodes[node].edges_end) {
        path_.pop_back();
        if (state.lowlink == state.position) complete_component(state.position - 1);
        continue;
      }
      // The edge is examined again after the search below it, to read the target's lowlink.
      const Index target = find_outermost(edges[state.next_edge].target);
      if (states_[target].position == 0) {
        push_block(target);
        continue;
      }
      ++state.next_edge;
      if (states_[target].position != completed) {
        state.lowlink = (std::min)(state.lowlink, states_[target].lowlink);
      }
    }
  }

  BLOCKFREQ_CONSTEXPR20 void complete_component(Index first) {
    const ArrayView<Index> members = component_stack_.span(first, component_stack_.size());
    // Flow ends at a function exit, and in a region without exits.
    bool is_endless = members[0] < graph_.size() ? !graph_.all_edges(members[0]).empty()
                                                 : !get_edges(members[0]).empty();
    for (const Index member : members) {
      for (const FlowEdge& edge : get_edges(member)) {
        is_endless = is_endless && states_[find_outermost(edge.target)].position != completed;
      }
    }
    for (const Index member : members) states_[member].position = completed;
    component_stack_.truncate(first);
    if (is_endless) contract(members);
  }

  /// Points the node's edges at whole regions, and records where those are entered.
  constexpr void resolve_edges(Index node) {
    for (FlowEdge& edge : get_edges(node)) {
      const Index block = edge.target;
      edge.target = find_outermost(block);
      if (edge.target != block) nodes[block].entered_region = edge.target;
    }
  }

  BLOCKFREQ_CONSTEXPR20 void contract(ArrayView<Index> members) {
    const Index region = nodes.size();
    for (const Index member : members) resolve_edges(member);
    add_node(nodes[members[0]].block);
    nodes[region].pivot = members[0];
    for (const Index member : members) nodes[member].region = states_[member].enclosing = region;

    const Index first_exit = exits.size();
    add_exits(members, region);
    const Index first_edge = edges.size();
    const ArrayView<ZeroWeightExit> new_exits = exits.span(first_exit, exits.size());
    for (const ZeroWeightExit& exit : new_exits) {
      edges.push_back(
          FlowEdge::to(exit.target, WideFloat::one() / WideFloat::of(new_exits.size())));
    }
    push_node(region, first_edge);
  }

  /// Inner regions add none: their followed exits lead to members of this region.
  BLOCKFREQ_CONSTEXPR20 void add_exits(ArrayView<Index> members, Index region) {
    for (const Index member : members) {
      if (member >= graph_.size()) continue;
      const EdgeRange range = graph_.ranges[member];
      for (Index edge = range.taken_end; edge < range.end; ++edge) {
        const Index target = graph_.edges[edge].target;
        if ((*is_followed_)[edge] && find_outermost(target) != region) {
          exits.push_back({member, target, region});
        }
      }
    }
  }

  const FlowGraph& graph_;
  /// Valid during construction only.
  const Temporary<bool>* is_followed_;
  Temporary<SearchState> states_;
  Temporary<Index> path_;
  /// The nodes whose component is not complete.
  Temporary<Index> component_stack_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
