// The structure of a multifrontal elimination: which nodes are eliminated together, in what order.
#pragma once

#include <cstdint>

#include "../support/scratch.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Nodes that are eliminated together (the pivots), and their remaining neighbors (the boundary).
struct Front {
  /// Where the pivots, followed by the boundary, start in `AssemblyTree::nodes`.
  Index first_node;
  Index pivot_count;
  Index boundary_size;
  /// A later front that contains the whole boundary. The last front has none.
  Index parent;

  constexpr Index size() const { return pivot_count + boundary_size; }
};

/// The fronts of a system. Each node is a pivot of exactly one, and children precede their parents.
struct AssemblyTree {
  explicit constexpr AssemblyTree(Scratch& scratch) : fronts(scratch), nodes(scratch) {}

  constexpr ArrayView<const Index> get_nodes(const Front& front) const {
    return nodes.span(front.first_node, front.first_node + front.size());
  }
  constexpr ArrayView<const Index> get_boundary(const Front& front) const {
    return nodes.span(front.first_node + front.pivot_count, front.first_node + front.size());
  }

  Temporary<Front> fronts;
  Temporary<Index> nodes;
  /// The number of entries below the pivots, which back substitution needs.
  std::uint64_t factor_size = 0;
  Index max_front_size = 0;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
