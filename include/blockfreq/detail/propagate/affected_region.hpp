// Finds the blocks whose frequencies an edit can have changed.
//
// After an edit, the stored frequencies satisfy the flow equations everywhere but at a few
// unbalanced blocks. If the exits still run once in total, the imbalances add up to zero. They flow
// forward, and cancel at the first block that post-dominates all unbalanced blocks: the cut. So the
// cut and everything behind it keep their frequencies, and only the blocks before it are affected.
//
// No post-dominator tree is stored. Every path to an exit contains the cut, so the search extends
// one path by depth-first search, and then explores the branches that leave it, in path order. The
// cut is the first path node that no branch bypasses. Both steps have a node limit that grows
// geometrically, so the work is proportional to the affected region, whatever lies behind it.
#pragma once

#include <algorithm>
#include <cstdint>

#include "../support/scratch.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The part of a graph that has been read so far, and the search for the cut in it. Nodes are
/// numbered in the order of discovery. Node `source` has an edge to each unbalanced block.
class AffectedRegion {
 public:
  static constexpr Index source = 0;

  struct Edge {
    std::uint64_t weight;
    Index target;
  };

  explicit AffectedRegion(Scratch& scratch)
      : nodes_(scratch), edges_(scratch), path_(scratch), members_(scratch) {
    nodes_.reserve(std::size_t{2} * initial_capacity);
    edges_.reserve(std::size_t{2} * initial_capacity);
    path_.reserve(initial_capacity);
    members_.reserve(initial_capacity);
    add_node();
  }

  Index node_count() const { return nodes_.size(); }
  void add_node() { nodes_.push_back({}); }

  /// Adds an edge with a positive probability to the node that is being read.
  void add_edge(Edge edge) { edges_.push_back(edge); }

  /// Searches for the region. `read_node(node)` must call `add_edge` for the edges of `node`, and
  /// `add_node` for their new targets. If `has_cut` is false, the region is all that the unbalanced
  /// blocks reach. Returns false if that takes more than `max_node_count` nodes, or if no exit is
  /// reachable.
  template <class ReadNode>
  bool find(bool has_cut, Index max_node_count, ReadNode&& read_node) {
    const auto get_edges = [&](Index node) {
      if (nodes_[node].first_edge == no_index) {
        const Index first_edge = edges_.size();
        read_node(node);
        nodes_[node].first_edge = first_edge;
        nodes_[node].end_edge = edges_.size();
      }
      return nodes_[node];
    };
    push_path_node(source, get_edges);
    for (Index limit = initial_node_limit;; limit *= 2) {
      limit = (std::min)(limit, max_node_count);
      if (has_cut && !extend_path(limit, get_edges)) return false;
      if (collect_members(limit, get_edges)) return true;
      if (limit == max_node_count) return false;
    }
  }

  /// The nodes of the region, starting with `source`.
  ArrayView<const Index> get_members() const { return members_.span(); }

  /// The index of `node` in `get_members()`, or `no_index`.
  Index find_member(Index node) const { return nodes_[node].member_index; }

  /// `node` must be a member.
  ArrayView<const Edge> get_edges(Index node) const {
    return edges_.span(nodes_[node].first_edge, nodes_[node].end_edge);
  }

 private:
  static constexpr Index initial_node_limit = 4;
  static constexpr Index initial_capacity = 24;

  struct Node {
    /// `no_index` until the node is read.
    Index first_edge = no_index;
    Index end_edge = no_index;
    /// Its index in `path_` while it is on the path.
    Index path_index = no_index;
    Index member_index = no_index;
    /// The depth-first search has reached it.
    bool is_visited = false;

    bool is_exit() const { return first_edge == end_edge; }
  };

  struct PathNode {
    Index node;
    Index next_edge;
  };

  template <class GetEdges>
  void push_path_node(Index node, GetEdges& get_edges) {
    const Index first_edge = get_edges(node).first_edge;
    nodes_[node].is_visited = true;
    nodes_[node].path_index = path_.size();
    path_.push_back({node, first_edge});
    ++visited_count_;
  }

  /// Continues the depth-first search until it reaches an exit or has visited `limit` nodes.
  /// Returns false if it ends without finding an exit.
  template <class GetEdges>
  bool extend_path(Index limit, GetEdges& get_edges) {
    while (visited_count_ < limit && !nodes_[path_.back().node].is_exit()) {
      PathNode& last = path_.back();
      if (last.next_edge == nodes_[last.node].end_edge) {
        nodes_[path_.pop_back().node].path_index = no_index;
        if (path_.empty()) return false;
        continue;
      }
      const Index target = edges_[last.next_edge++].target;
      if (!nodes_[target].is_visited) push_path_node(target, get_edges);
    }
    return true;
  }

  void add_member(Index node) {
    nodes_[node].member_index = members_.size();
    members_.push_back(node);
  }

  /// Collects the nodes before the first cut on the path, or all reachable nodes if there is none.
  /// Returns false if there are more than `limit`.
  template <class GetEdges>
  bool collect_members(Index limit, GetEdges& get_edges) {
    for (const Index node : members_) nodes_[node].member_index = no_index;
    members_.clear();
    // The greatest path index that the members lead to; `no_index` once one of them is an exit.
    Index max_path_index = 0;
    Index next_member = 0;
    for (Index path_index = 0; path_index < path_.size(); ++path_index) {
      const Index node = path_[path_index].node;
      if (path_index != 0 && path_index == max_path_index && can_be_cut(node)) return true;
      for (add_member(node); next_member < members_.size(); ++next_member) {
        if (members_.size() > limit) return false;
        const Node member = get_edges(members_[next_member]);
        if (member.is_exit()) max_path_index = no_index;
        for (Index edge = member.first_edge; edge < member.end_edge; ++edge) {
          const Index target = edges_[edge].target;
          if (nodes_[target].path_index != no_index) {
            max_path_index = (std::max)(max_path_index, nodes_[target].path_index);
          } else if (nodes_[target].member_index == no_index) {
            add_member(target);
          }
        }
      }
    }
    return true;
  }

  /// The stored frequency of an unbalanced exit may be wrong, so it must be solved for. The
  /// unbalanced blocks are the first nodes that are discovered.
  bool can_be_cut(Index node) const {
    return !nodes_[node].is_exit() || node > nodes_[source].end_edge;
  }

  Temporary<Node> nodes_;
  Temporary<Edge> edges_;
  /// The stack of the depth-first search: a simple path from `source`.
  Temporary<PathNode> path_;
  Temporary<Index> members_;
  Index visited_count_ = 0;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
