// Decides whether the frequencies of an overlay still solve the flow equations after its edit.
//
// The old frequencies solve them, and only the equations of changed nodes and their successors have
// new terms. So it is enough to compare, for each of those nodes, the terms that the edit removed
// with those that it added. Both sides are sums, so nothing is lost by cancellation.
#pragma once

#include "overlay_data.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Whether `a` and `b` differ by at most `tolerance` times the larger.
BLOCKFREQ_INLINE constexpr bool is_within_tolerance(WideFloat a, WideFloat b, WideFloat tolerance) {
  return a == b || !((a < b ? b : a) * tolerance < absolute_difference(a, b));
}

/// Whether a change of `node` alters the flow on all of its edges, not just the retargeted ones.
BLOCKFREQ_INLINE inline bool changes_all_outflows(const OverlayNode& node) {
  return node.is_reweighted || node.has_new_frequency();
}

/// Sets `is_affected` in each node whose equation has changed. Nodes with a new frequency must be
/// complete, here and below.
inline void mark_affected_nodes(OverlayData& data) {
  const auto mark = [&](Index target, WideFloat /*weight*/) {
    data.nodes[target].is_affected = true;
  };
  for (OverlayNode& node : data.nodes) {
    if (!node.is_changed()) continue;
    const bool becomes_exit = node.edge_count == 0;
    if (node.is_new || node.has_new_frequency() || becomes_exit) node.is_affected = true;
    if (changes_all_outflows(node)) {
      data.for_each_old_edge(node, mark);
      data.for_each_new_edge(node, mark);
    } else {
      data.for_each_retargeted_edge(node, [&](Index old_target, const OverlayEdge& edge) {
        mark(old_target, edge.weight);
        mark(edge.target, edge.weight);
      });
    }
  }
}

/// Whether the edit leaves the set of existing exits as it was.
inline bool preserves_exits(const OverlayData& data) {
  for (const OverlayNode& node : data.nodes) {
    if (node.is_new || !node.is_reweighted) continue;
    if ((node.old_edge_count == 0) != (node.edge_count == 0 && !node.is_erased)) return false;
  }
  return true;
}

/// Whether each node's frequency has changed by as much as its inflow, within `tolerance`.
inline bool is_flow_balanced(Scratch& scratch, OverlayData& data, WideFloat tolerance) {
  struct Balance {
    /// The new frequency and the removed inflows.
    WideFloat demand;
    /// The old frequency and the added inflows.
    WideFloat supply;
  };
  Temporary<Balance> balances(scratch, data.nodes.size(), {WideFloat::zero(), WideFloat::zero()});
  for (Index index = 0; index < data.nodes.size(); ++index) {
    OverlayNode& node = data.nodes[index];
    const WideFloat old_flow = node.get_old_flow();
    const bool has_new_frequency = !(node.frequency == old_flow);
    if (has_new_frequency) {
      accumulate(balances[index].demand, node.frequency);
      accumulate(balances[index].supply, old_flow);
    } else if (old_flow.is_zero() || !node.is_rewired) {
      continue;
    } else if (!node.is_reweighted) {
      data.for_each_retargeted_edge(node, [&](Index old_target, const OverlayEdge& edge) {
        const WideFloat flow = data.get_probability(node, edge.weight) * old_flow;
        accumulate(balances[old_target].demand, flow);
        accumulate(balances[edge.target].supply, flow);
      });
      continue;
    }
    if (node.old_edge_count != 0) {
      WideFloat old_total = WideFloat::zero();
      data.for_each_old_edge(node, [&](Index, WideFloat weight) { accumulate(old_total, weight); });
      const WideFloat flow_per_weight = old_flow / old_total;
      data.for_each_old_edge(node, [&](Index target, WideFloat weight) {
        accumulate(balances[target].demand, weight * flow_per_weight);
      });
    }
    data.for_each_new_edge(node, [&](Index target, WideFloat weight) {
      accumulate(balances[target].supply, data.get_probability(node, weight) * node.frequency);
    });
  }
  for (const Balance& balance : balances) {
    if (!is_within_tolerance(balance.demand, balance.supply, tolerance)) return false;
  }
  return true;
}

/// Whether `node` keeps so little of its frequency that an error in the rest could hide within the
/// tolerance of `is_flow_balanced`, which is relative to the old frequency.
BLOCKFREQ_INLINE inline bool has_collapsed(const OverlayNode& node) {
  return !node.is_erased && !node.old_frequency.is_zero() &&
         node.frequency.exponent + 4 < node.get_old_flow().exponent;
}

/// Whether the frequency of each of `targets` equals its inflow, within `tolerance`. All edges into
/// them must have been read.
inline bool are_inflows_exact(Scratch& scratch, OverlayData& data, ArrayView<const Index> targets,
                              WideFloat tolerance) {
  Temporary<WideFloat> inflows(scratch, data.nodes.size(), WideFloat::zero());
  for (OverlayNode& node : data.nodes) {
    data.for_each_new_edge(node, [&](Index target, WideFloat weight) {
      accumulate(inflows[target], data.get_probability(node, weight) * node.frequency);
    });
  }
  for (const Index target : targets) {
    if (!is_within_tolerance(inflows[target], data.nodes[target].frequency, tolerance))
      return false;
  }
  return true;
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
