// The two ways in which an edit can change frequencies although the flow is balanced at each node.
#pragma once

#include <cstdint>

#include "../support/disjoint_sets.hpp"
#include "overlay_data.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Whether a balanced edit may have detached a cycle from the entry, and left flow circulating in
/// it. Such a cycle has no edge with flow to or from the rest of the graph. So there is none if the
/// changed edges with flow, taken as undirected, connect all that they connected before. An exit
/// counts as an edge to the caller.
inline bool may_detach_cycle(Scratch& scratch, OverlayData& data) {
  // A detached cycle loses an edge in and an edge out, or consists of new nodes.
  Index rewired_count = 0;
  bool has_edge_between_new_nodes = false;
  for (const OverlayNode& node : data.nodes) {
    if (!node.is_new) {
      rewired_count += node.is_changed() ? 1U : 0U;
      continue;
    }
    data.for_each_new_edge(node, [&](Index target, WideFloat) {
      has_edge_between_new_nodes |= data.nodes[target].is_new;
    });
  }
  if (rewired_count < 2 && !has_edge_between_new_nodes) return false;

  const Index node_count = data.nodes.size();
  DisjointSets before(scratch, node_count);
  DisjointSets after(scratch, node_count);
  for (Index index = 0; index < node_count; ++index) {
    OverlayNode& node = data.nodes[index];
    if (node.state == EdgeState::unread) continue;
    if (!node.old_frequency.is_zero()) {
      if (node.state == EdgeState::complete && node.old_edge_count == 0)
        before.merge_sets(OverlayData::caller, index);
      data.for_each_old_edge(node, [&](Index target, WideFloat weight) {
        if (!weight.is_zero()) before.merge_sets(index, target);
      });
    }
    if (node.frequency.is_zero()) continue;
    if (node.edge_count == 0) after.merge_sets(OverlayData::caller, index);
    const bool splits_evenly = data.get_total_weight(node).is_zero();
    data.for_each_new_edge(node, [&](Index target, WideFloat weight) {
      if (splits_evenly || !weight.is_zero()) after.merge_sets(index, target);
    });
  }

  Temporary<Index> new_roots(scratch, node_count, no_index);
  Temporary<bool> has_old_node(scratch, node_count, false);
  for (Index index = 0; index < node_count; ++index) {
    const OverlayNode& node = data.nodes[index];
    if (node.frequency.is_zero() || node.old_frequency.is_zero()) continue;
    Index& new_root = new_roots[before.find_representative(index)];
    if (new_root != no_index && new_root != after.find_representative(index)) return true;
    new_root = after.find_representative(index);
    has_old_node[new_root] = true;
  }
  for (Index index = 0; index < node_count; ++index) {
    if (!data.nodes[index].frequency.is_zero() && !has_old_node[after.find_representative(index)])
      return true;
  }
  return false;
}

enum class PathComparison : std::uint8_t { equal, different, undecided };

/// Compares where the surviving nodes can leave the overlay before and after the edit, over edges
/// of any weight. A difference can change which zero-weight exits an endless region uses. The work
/// is limited to a constant number of passes.
inline PathComparison compare_paths(Scratch& scratch, const OverlayData& data) {
  // A path leaves through the unread edges of a node, or through an exit, which has the number 0.
  const Index node_count = data.nodes.size();
  Temporary<Index> outlets(scratch, node_count, 0);
  Index outlet_count = 1;
  for (Index index = 0; index < node_count; ++index) {
    if (data.nodes[index].state != EdgeState::complete) outlets[index] = outlet_count++;
  }

  struct OutletSets {
    std::uint64_t before;
    std::uint64_t after;
  };
  Temporary<OutletSets> sets(scratch, node_count);
  int remaining_passes = 64;
  for (Index first_outlet = 0; first_outlet < outlet_count; first_outlet += 64) {
    for (Index index = 0; index < node_count; ++index) {
      const OverlayNode& node = data.nodes[index];
      const Index bit = outlets[index] - first_outlet;
      const std::uint64_t own = bit < 64 ? std::uint64_t{1} << bit : 0;
      const bool is_open = node.state != EdgeState::complete;
      sets[index] = {is_open || node.old_edge_count == 0 ? own : 0,
                     is_open || node.edge_count == 0 ? own : 0};
    }
    for (bool has_grown = true; has_grown;) {
      if (remaining_passes-- == 0) return PathComparison::undecided;
      has_grown = false;
      for (Index step = 0; step < node_count; ++step) {
        const Index index = remaining_passes % 2 == 0 ? step : node_count - 1 - step;
        OutletSets grown = sets[index];
        data.for_each_old_edge(data.nodes[index], [&](Index target, WideFloat) {
          grown.before |= sets[target].before;
        });
        data.for_each_new_edge(data.nodes[index],
                               [&](Index target, WideFloat) { grown.after |= sets[target].after; });
        has_grown |= grown.before != sets[index].before || grown.after != sets[index].after;
        sets[index] = grown;
      }
    }
    for (Index index = 0; index < node_count; ++index) {
      const OverlayNode& node = data.nodes[index];
      if (!node.is_new && !node.is_erased && sets[index].before != sets[index].after)
        return PathComparison::different;
    }
  }
  return PathComparison::equal;
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
