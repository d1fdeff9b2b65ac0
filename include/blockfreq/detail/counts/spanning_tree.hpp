// Chooses the arcs that get counters, and derives all other flows from their values.
//
// The flows outside a spanning tree determine a circulation, and no fewer do (Knuth and Stevenson).
// A maximum spanning tree by frequency leaves the coldest arcs outside it. Arcs that cannot hold a
// counter enter the tree first; one that would close a cycle of such arcs stays undetermined. Every
// block can hold a counter, so no such cycle passes through a block, and block counts stay exact.
#pragma once

#include <algorithm>
#include <cstdint>

#include "../support/disjoint_sets.hpp"
#include "flow_excess.hpp"
#include "static_flow.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// How the flow of an arc is obtained.
enum class ArcRole : std::uint8_t { tree, counter, counter_on_split_edge, undetermined, reentry };

inline bool has_counter(ArcRole role) {
  return role == ArcRole::counter || role == ArcRole::counter_on_split_edge;
}

/// Sets the role of each arc. `can_hold_counter(arc, requires_split)` is called for the edge arcs
/// whose flow differs from those of both of their blocks.
template <class CanHoldCounter>
void assign_arc_roles(Scratch& scratch, const FlowNetwork& network, const StaticFlow& static_flow,
                      CanHoldCounter can_hold_counter, ArrayView<ArcRole> roles) {
  // A counter on a split edge also executes a jump, and disturbs the block layout.
  constexpr LogNumber split_penalty{LogNumber::unit / 8};
  Temporary<Index> degrees(scratch, network.vertex_count(), 0);
  for (const FlowArc arc : network.get_arcs()) {
    ++degrees[arc.source];
    ++degrees[arc.target];
  }
  DisjointSets components(scratch, network.vertex_count());
  const auto add_to_tree = [&](Index arc) {
    const bool is_added =
        components.merge_sets(network.get_arcs()[arc].source, network.get_arcs()[arc].target);
    if (is_added) roles[arc] = ArcRole::tree;
  };

  // The cost is in the high half of a key, and the arc in the low half, so edges lose ties.
  Temporary<std::uint64_t> keys(scratch);
  keys.reserve_exactly(network.arc_count());
  for (Index arc = 0; arc < network.arc_count(); ++arc) {
    roles[arc] = arc < network.block_count() ? ArcRole::counter : ArcRole::undetermined;
    const auto [source, target] = network.get_arcs()[arc];
    if (network.is_edge_arc(arc) && degrees[source] > 2 && degrees[target] > 2) {
      const bool requires_split = network.get_successor_count(network.get_source_block(arc)) > 1;
      if (can_hold_counter(arc, requires_split))
        roles[arc] = requires_split ? ArcRole::counter_on_split_edge : ArcRole::counter;
    }
    if (network.is_reentry_arc(arc)) {
      roles[arc] = ArcRole::reentry;
    } else if (roles[arc] == ArcRole::undetermined) {
      add_to_tree(arc);
    } else {
      LogNumber cost = static_flow.get_frequency(arc) / LogNumber::zero();
      if (roles[arc] == ArcRole::counter_on_split_edge) cost = cost * split_penalty;
      keys.push_back(static_cast<std::uint64_t>(cost.bits) << 32 | arc);
    }
  }
  std::sort(keys.begin(), keys.end());
  while (!keys.empty()) add_to_tree(static_cast<Index>(keys.pop_back()));
}

/// Completes `flows`, which holds the counter values and is 0 elsewhere, by removing the leaves of
/// the tree. No role may be `undetermined`. Returns false if a flow is negative or overflows.
inline bool derive_tree_flows(Scratch& scratch, const FlowNetwork& network,
                              ArrayView<const ArcRole> roles, ArrayView<std::uint64_t> flows) {
  struct Vertex {
    FlowExcess excess;
    Index degree = 0;
    /// The XOR of the remaining tree arcs, which for a leaf is its only one.
    Index arcs = 0;
  };
  Temporary<Vertex> vertices(scratch, network.vertex_count(), Vertex{});
  for (Index arc = 0; arc < network.arc_count(); ++arc) {
    const auto [source, target] = network.get_arcs()[arc];
    vertices[source].excess.subtract(flows[arc]);
    vertices[target].excess.add(flows[arc]);
    if (roles[arc] != ArcRole::tree) continue;
    for (Vertex* const vertex : {&vertices[source], &vertices[target]}) {
      ++vertex->degree;
      vertex->arcs ^= arc;
    }
  }
  for (Index start = 0; start < network.vertex_count(); ++start) {
    for (Index leaf = start; vertices[leaf].degree == 1;) {
      const Index arc = vertices[leaf].arcs;
      const auto [source, target] = network.get_arcs()[arc];
      const FlowExcess excess = vertices[leaf].excess;
      const bool is_negative = excess.get_sign() == (leaf == source ? -1 : 1);
      const bool has_reentry = arc + 1 < network.arc_count() && network.is_reentry_arc(arc + 1);
      if (excess.exceeds_64_bits() || (is_negative && !has_reentry)) return false;
      flows[is_negative ? arc + 1 : arc] = excess.get_magnitude();

      vertices[leaf].degree = 0;
      leaf ^= source ^ target;
      Vertex& parent = vertices[leaf];
      --parent.degree;
      parent.arcs ^= arc;
      if (excess.get_sign() > 0) {
        parent.excess.add(excess.get_magnitude());
      } else {
        parent.excess.subtract(excess.get_magnitude());
      }
    }
  }
  return true;
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
