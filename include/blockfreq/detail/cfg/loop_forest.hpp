// The loops of a graph, and an order in which to visit their nodes.
#pragma once

#include <cstdint>

#include "../support/scratch.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Node 0 of a rooted graph stands for the caller: its edges lead to the entries, and no edge leads
/// to it. The block in slot `s` is node `s + 1`.
inline constexpr Index root = 0;

enum class NodeKind : std::uint8_t {
  block,
  /// The header of a single-entry loop.
  loop_header,
  /// The first node of an irreducible region: a strongly connected region with several entries.
  region_start,
};

/// The loop nest of the nodes that `root` reaches. It is immutable; `find_loops` builds it.
///
/// The direct members of each single-entry loop, and those of the function (header `root`), form a
/// list that ends in `root`. An inner loop appears in that list as its header alone. Edges between
/// members lead forward in the list, except within an irreducible region, whose nodes are
/// consecutive. Which loops lie within such a region depends on the order of the successors.
class LoopForest {
 public:
  constexpr Index node_count() const { return nodes_.size(); }

  /// An upper bound on the number of single-entry loops.
  constexpr Index max_loop_count() const { return max_loop_count_; }

  BLOCKFREQ_INLINE constexpr NodeKind get_kind(Index node) const { return nodes_[node].kind; }

  /// The header of the innermost single-entry loop around `node`, other than its own, or `root`.
  BLOCKFREQ_INLINE constexpr Index get_header(Index node) const { return nodes_[node].header; }

  /// The next member of the same loop, or `root` after the last.
  BLOCKFREQ_INLINE constexpr Index get_next(Index node) const { return nodes_[node].next; }

  /// The first member of the loop of `header`, or `root` if the loop is a self edge.
  BLOCKFREQ_INLINE constexpr Index get_first_member(Index header) const {
    BLOCKFREQ_ASSERT(header == root || get_kind(header) == NodeKind::loop_header);
    return nodes_[header].first_or_end;
  }

  /// The member that follows the irreducible region that begins at `start`.
  constexpr Index get_region_end(Index start) const {
    BLOCKFREQ_ASSERT(get_kind(start) == NodeKind::region_start);
    return nodes_[start].first_or_end;
  }

 private:
  friend class LoopFinder;

  struct Node {
    Index header;
    Index next;
    /// `get_first_member` or `get_region_end`, according to `kind`.
    Index first_or_end;
    NodeKind kind;
  };

  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 LoopForest(Scratch& scratch, Index node_count)
      : nodes_(scratch, node_count, Node{}) {}

  Temporary<Node> nodes_;
  Index max_loop_count_ = 0;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
