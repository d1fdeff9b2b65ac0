// Decides which zero-weight exits of endless regions carry flow: those whose target can reach a
// function exit, by edges of any weight, without re-entering the region.
//
// Say that a region cuts off the blocks that cannot. The regions depend on these decisions, since
// an exit that carries flow can close a larger cycle. But following an exit to a block that is cut
// off adds only such blocks to the larger region, which changes no decision about it. So the
// regions are first found with every exit followed, and all decisions are then made on that fixed
// tree.
//
// A region is strongly connected, so contracting it changes no path that avoids a disjoint region.
// One post-dominator tree therefore tells what each of any set of disjoint regions cuts off. For a
// chain of nested regions, one backward search from the outermost tells the rest: it enters the
// regions one at a time, from the outside in, and what it has not reached before it enters one is
// cut off by that one. The tree of regions splits into such chains (heavy paths) in at most log n
// layers of disjoint chains, so the time is O(m log^2 n), and nearly always that of one layer.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>

#include "../../cfg/dominator_tree.hpp"
#include "../../cfg/flow_graph.hpp"
#include "endless_regions.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Runs once, on a graph in which some zero-weight edge is live: see `find_live_edges`.
class ExitClassifier {
  // Clang evaluates it in a constant expression only if it is defined before its first use.
  template <class Visit>
  constexpr void for_each_live_edge(Visit&& visit) const {
    for (Index block = 0; block < graph_.size(); ++block) {
      for (Index edge = graph_.ranges[block].first; edge < graph_.ranges[block].end; ++edge) {
        if (is_live_[edge]) visit(block, graph_.edges[edge].target);
      }
    }
  }

 public:
  BLOCKFREQ_CONSTEXPR20 ExitClassifier(Scratch& scratch, const FlowGraph& graph,
                                       const Temporary<bool>& is_live)
      : graph_(graph),
        is_live_(is_live),
        nodes_(scratch),
        direct_blocks_(scratch),
        block_predecessors_(scratch),
        successors_(scratch),
        predecessors_(scratch),
        post_dominators_(scratch) {
    build_heavy_paths(EndlessRegions(scratch, graph, is_live));
    direct_blocks_.assign(nodes_.size(), [&](auto&& add) {
      for (Index block = 0; block < graph.size(); ++block) add(nodes_[block].parent, block);
    });
    block_predecessors_.assign(graph.size(), [&](auto&& add) {
      for_each_live_edge([&](Index source, Index target) { add(target, source); });
    });
  }

  /// Sets `carries_flow[edge]` for each zero-weight exit that does so if its source is endless.
  BLOCKFREQ_CONSTEXPR20 void run(Temporary<bool>& carries_flow) {
    for (Index layer = 0; layer < layer_count_; ++layer) {
      select_chains(layer);
      compute_post_dominators();
      search_backward(carries_flow);
    }
  }

 private:
  /// A block or a region, numbered as in `EndlessRegions`. A link to `root` means none.
  struct Node {
    Index parent = root;
    Index block_count = 0;
    /// Of a region: the next one in its chain, the chain's outermost region, and its layer.
    Index heavy_child = root;
    Index head = root;
    Index layer = 0;

    // The state of the current layer.
    /// The innermost region that contains the node and belongs to a chain of the layer.
    Index chain_region = root;
    /// Of a node of the contracted graph: the nearest other head that cuts it off.
    Index owner = root;
    /// Of a head: the outermost region of its chain that the search has not entered.
    Index unentered_region = root;
    /// Of a head or of `root`: the list of reached nodes that it owns and has yet to expand.
    Index first_pending = no_index;
    Index next_pending = no_index;
    bool is_reached = false;
  };

  constexpr bool is_region(Index node) const { return node >= graph_.size(); }

  BLOCKFREQ_CONSTEXPR20 void build_heavy_paths(const EndlessRegions& regions) {
    nodes_.resize(regions.nodes.size());
    for (Index index = 0; index < nodes_.size(); ++index) {
      Node& node = nodes_[index];
      node.parent = regions.nodes[index].region;
      if (node.parent == root) continue;
      Node& parent = nodes_[node.parent];
      parent.block_count += is_region(index) ? node.block_count : 1;
      if (node.block_count > nodes_[parent.heavy_child].block_count) parent.heavy_child = index;
    }
    for (Index index = nodes_.size(); index-- > graph_.size();) {
      Node& region = nodes_[index];
      const Node& parent = nodes_[region.parent];
      const bool is_head = parent.heavy_child != index;
      region.head = is_head ? index : parent.head;
      region.layer = is_head && region.parent != root ? parent.layer + 1 : parent.layer;
      layer_count_ = (std::max)(layer_count_, region.layer + 1);
    }
  }

  constexpr void select_chains(Index layer) {
    for (Index index = nodes_.size(); index-- > 0;) {
      Node& node = nodes_[index];
      const Index inherited = node.parent == root ? root : nodes_[node.parent].chain_region;
      node.chain_region = is_region(index) && node.layer == layer ? index : inherited;
      node.owner = root;
      node.unentered_region = index;
      node.is_reached = false;
    }
  }

  /// The head of the layer that contains `block`, or else the block itself.
  constexpr Index get_contracted_node(Index block) const {
    const Index region = nodes_[block].chain_region;
    return region == root ? block : nodes_[region].head;
  }

  BLOCKFREQ_CONSTEXPR20 void compute_post_dominators() {
    const Index sink = nodes_.size();
    const auto for_each_edge = [&](auto&& visit) {
      for_each_live_edge([&](Index source, Index target) {
        visit(get_contracted_node(source), get_contracted_node(target));
      });
      for (Index block = 0; block < graph_.size(); ++block) {
        if (graph_.all_edges(block).empty()) visit(block, sink);
      }
    };
    successors_.assign(sink + 1, for_each_edge);
    predecessors_.assign(sink + 1, [&](auto&& add) {
      for_each_edge([&](Index source, Index target) { add(target, source); });
    });
    post_dominators_.compute(predecessors_, successors_, sink);
    post_dominators_.for_each_node([&](Index node, Index dominator) {
      if (dominator == sink) return;
      nodes_[node].owner = is_region(dominator) ? dominator : nodes_[dominator].owner;
    });
  }

  /// Searches all chains of the layer together. A head that the search meets is finished, with all
  /// that it cuts off, before its owner's next region is entered.
  constexpr void search_backward(Temporary<bool>& carries_flow) {
    for (Index block = 0; block < graph_.size(); ++block) {
      if (graph_.all_edges(block).empty()) reach_block(block);
    }
    for (Index head = root;;) {
      if (const Index node = nodes_[head].first_pending; node != no_index) {
        nodes_[head].first_pending = nodes_[node].next_pending;
        if (is_region(node)) {
          head = node;
        } else {
          for (const Index source : block_predecessors_[node]) reach_block(source);
        }
      } else if (nodes_[head].unentered_region != root) {
        enter_next_region(head, carries_flow);
      } else if (head != root) {
        head = nodes_[head].owner;
      } else {
        return;
      }
    }
  }

  constexpr void add_pending(Index node, Index owner) {
    if (nodes_[node].is_reached) return;
    nodes_[node].is_reached = true;
    nodes_[node].next_pending = nodes_[owner].first_pending;
    nodes_[owner].first_pending = node;
  }

  /// Records that `block` has a successor that the search has reached.
  constexpr void reach_block(Index block) {
    const Index node = get_contracted_node(block);
    add_pending(node, nodes_[node].owner);
    // Along a chain, inner regions have lower indices.
    if (node != block && nodes_[block].chain_region > nodes_[node].unentered_region) {
      add_pending(block, node);
    }
  }

  /// Only a region's direct blocks have edges that leave it, so the search enters through those.
  constexpr void enter_next_region(Index head, Temporary<bool>& carries_flow) {
    const Index region = nodes_[head].unentered_region;
    const auto for_each_zero_weight_edge = [&](auto&& visit) {
      for (const Index block : direct_blocks_[region]) {
        const EdgeRange range = graph_.ranges[block];
        for (Index edge = range.taken_end; edge < range.end; ++edge) visit(block, edge);
      }
    };
    for_each_zero_weight_edge([&](Index /*block*/, Index edge) {
      const Index target = graph_.edges[edge].target;
      carries_flow[edge] =
          is_live_[edge] && (nodes_[target].is_reached ||
                             !post_dominators_.dominates(head, get_contracted_node(target)));
    });
    nodes_[head].unentered_region = nodes_[region].heavy_child;
    for_each_zero_weight_edge([&](Index block, Index edge) {
      if (carries_flow[edge]) add_pending(block, head);
    });
  }

  const FlowGraph& graph_;
  const Temporary<bool>& is_live_;
  Temporary<Node> nodes_;
  AdjacencyLists direct_blocks_;
  AdjacencyLists block_predecessors_;
  /// The graph with the heads of the current layer contracted, and a sink after all exits.
  AdjacencyLists successors_;
  AdjacencyLists predecessors_;
  DominatorTree post_dominators_;
  Index layer_count_ = 0;
};

/// For each edge, whether it leads to a block that can reach a function exit. An exceptional
/// zero-weight edge does not count if its source can reach an exit without such edges.
BLOCKFREQ_COLD BLOCKFREQ_CONSTEXPR20 Temporary<bool> find_live_edges(Scratch& scratch,
                                                                     const FlowGraph& graph) {
  Temporary<Index> sources(scratch, graph.edges.size());
  AdjacencyLists incoming_edges(scratch);
  incoming_edges.assign(graph.size(), [&](auto&& add) {
    for (Index block = 0; block < graph.size(); ++block) {
      for (Index edge = graph.ranges[block].first; edge < graph.ranges[block].end; ++edge) {
        sources[edge] = block;
        add(graph.edges[edge].target, edge);
      }
    }
  });

  enum class Path : std::uint8_t { none, normal, exceptional };
  Temporary<Path> paths(scratch, graph.size(), Path::none);
  Temporary<Index> queue(scratch);
  for (Index block = 0; block < graph.size(); ++block) {
    if (!graph.all_edges(block).empty()) continue;
    paths[block] = Path::normal;
    queue.push_back(block);
  }
  Temporary<bool> is_live(scratch, graph.edges.size(), false);
  for (const Path path : {Path::normal, Path::exceptional}) {
    for (Index next = 0; next < queue.size(); ++next) {
      for (const Index edge : incoming_edges[queue[next]]) {
        Path& source_path = paths[sources[edge]];
        if (graph.edges[edge].is_exceptional() &&
            (path == Path::normal || source_path == Path::normal)) {
          continue;
        }
        is_live[edge] = true;
        if (source_path != Path::none) continue;
        source_path = path;
        queue.push_back(sources[edge]);
      }
    }
  }
  return is_live;
}

/// For each edge, whether flow follows it: either it has a positive weight, or it is an exit that
/// carries flow if its source lies in an endless region.
BLOCKFREQ_COLD BLOCKFREQ_CONSTEXPR20 Temporary<bool> find_edges_with_flow(Scratch& scratch,
                                                                          const FlowGraph& graph) {
  const Temporary<bool> is_live = find_live_edges(scratch, graph);
  Temporary<bool> carries_flow(scratch, graph.edges.size(), false);
  bool has_candidate = false;
  for (const EdgeRange range : graph.ranges) {
    for (Index edge = range.first; edge < range.end; ++edge) {
      carries_flow[edge] = edge < range.taken_end;
      has_candidate = has_candidate || (is_live[edge] && !carries_flow[edge]);
    }
  }
  if (has_candidate) ExitClassifier(scratch, graph, is_live).run(carries_flow);
  return carries_flow;
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
