// Turns fitted flows into an integer circulation in which every block with flow is reachable.
#pragma once

#include <algorithm>
#include <cstdint>

#include "flow_balancer.hpp"
#include "flow_network.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// A non-negative number of executions in fixed point.
struct FractionalCount {
  std::uint64_t whole;
  /// In units of 2^-32.
  std::uint32_t fraction;
};

/// Rounds the flows of one network. A pinned arc keeps an exact flow.
class FlowRounder {
 public:
  FlowRounder(Scratch& scratch, const FlowNetwork& network)
      : scratch_(scratch),
        network_(network),
        balancer_(scratch, network.vertex_count(), network.get_arcs()),
        targets_(scratch, network.arc_count(), {0, 0}),
        constraints_(scratch, network.arc_count(), Constraint::none) {}

  void pin_arc(Index arc, std::uint64_t flow) {
    targets_[arc] = {flow, 0};
    constraints_[arc] = Constraint::pinned;
  }

  void unpin_arcs() { std::fill(constraints_.begin(), constraints_.end(), Constraint::none); }

  /// Has no effect on a pinned arc.
  void set_target(Index arc, FractionalCount target) {
    if (constraints_[arc] != Constraint::pinned) targets_[arc] = target;
  }

  std::uint64_t get_flow(Index arc) const { return balancer_.get_flow(arc); }

  /// Restores conservation under the constraints alone. Returns false if they do not allow it.
  bool balance_flows() {
    for (Index arc = 0; arc < network_.arc_count(); ++arc)
      set_bounds(arc, get_flow(arc), 0, FlowBalancer::unbounded);
    return balancer_.balance();
  }

  /// The pins must allow a circulation. Returns false if they had to be dropped to connect it.
  bool round_flows() {
    if (!round_within_bounds(true) && !round_within_bounds(false)) balance_flows();
    for (int round = 0; round < max_round_count; ++round) {
      if (is_connected()) return true;
      connect_with_pins();
    }
    unpin_arcs();
    // Requiring flow on a whole arborescence keeps the connected blocks connected.
    for (balance_flows(); !is_connected(); balance_flows()) {
      for (const Index arc : find_arborescence()) constraints_[arc] = Constraint::positive;
    }
    return false;
  }

 private:
  enum class Constraint : std::uint8_t {
    none,
    pinned,
    /// The arc connects blocks with flow to the entry.
    positive,
    /// The other constraints allow no flow on the arc.
    zero,
  };

  /// A connected flow with pinned blocks is a Hamiltonian path in general, so the search is
  /// bounded.
  static constexpr int max_round_count = 24;

  void set_bounds(Index arc, std::uint64_t flow, std::uint64_t lower, std::uint64_t upper) {
    if (constraints_[arc] == Constraint::pinned) lower = upper = targets_[arc].whole;
    if (constraints_[arc] == Constraint::positive) lower = 1;
    balancer_.set_arc(arc, flow, lower, upper);
  }

  /// Lets each flow be rounded either way, and a large one change by 0.1%. The first attempt starts
  /// from the nearest integers, and keeps those that are within 1/16 of their targets.
  bool round_within_bounds(bool is_first_attempt) {
    const std::uint32_t margin = is_first_attempt ? 1U << 28 : 0;
    for (Index arc = 0; arc < network_.arc_count(); ++arc) {
      const auto [whole, fraction] = targets_[arc];
      const std::uint64_t room = FlowBalancer::unbounded - whole;
      const auto increase = [room, base = whole](std::uint64_t amount) {
        return base + (std::min)(amount, room);
      };
      const std::uint64_t tolerance = whole >> 10;
      set_bounds(arc, is_first_attempt ? increase(fraction >> 31) : get_flow(arc),
                 increase(fraction > ~margin ? 1 : 0) - tolerance,
                 increase(tolerance + (fraction >= margin ? 1 : 0)));
    }
    return balancer_.balance();
  }

  bool is_connected() const {
    return network_.is_flow_connected(scratch_, [this](Index arc) { return get_flow(arc); });
  }

  /// Requires flow on the arcs that an arborescence lacks. If the pins do not allow that, it tries
  /// the first of them alone, and excludes it if that fails too.
  void connect_with_pins() {
    Temporary<Index> missing_arcs(scratch_);
    for (const Index arc : find_arborescence()) {
      if (get_flow(arc) == 0) missing_arcs.push_back(arc);
    }
    if (missing_arcs.empty()) return;
    for (const Index arc : missing_arcs) constraints_[arc] = Constraint::positive;
    if (balance_flows()) return;
    for (const Index arc : missing_arcs.span(1, missing_arcs.size()))
      constraints_[arc] = Constraint::none;
    if (balance_flows()) return;
    constraints_[missing_arcs[0]] = Constraint::zero;
    balance_flows();
  }

  /// The arcs of paths from the exterior to all blocks with flow, parents first. Prim's algorithm
  /// prefers arcs that have flow, and then those with the highest targets.
  Temporary<Index> find_arborescence() const {
    const auto out_arcs = make_adjacency_lists(scratch_, network_.vertex_count(), [&](auto visit) {
      for (Index arc = 0; arc < network_.arc_count(); ++arc) {
        const bool is_zero = constraints_[arc] == Constraint::zero ||
                             (constraints_[arc] == Constraint::pinned && get_flow(arc) == 0);
        if (!is_zero && !network_.is_reentry_arc(arc)) visit(network_.get_arcs()[arc].source, arc);
      }
    });
    const auto has_lower_priority = [&](Index a, Index b) {
      if ((get_flow(a) == 0) != (get_flow(b) == 0)) return get_flow(a) == 0;
      if (targets_[a].whole != targets_[b].whole) return targets_[a].whole < targets_[b].whole;
      if (targets_[a].fraction != targets_[b].fraction)
        return targets_[a].fraction < targets_[b].fraction;
      return a > b;
    };
    Temporary<Index> tree(scratch_);
    Temporary<Index> heap(scratch_, 1, network_.entry_arc());
    Temporary<bool> is_reached(scratch_, network_.vertex_count(), false);
    is_reached[network_.exterior()] = true;
    while (!heap.empty()) {
      std::pop_heap(heap.begin(), heap.end(), has_lower_priority);
      const Index arc = heap.pop_back();
      const Index vertex = network_.get_arcs()[arc].target;
      if (is_reached[vertex]) continue;
      is_reached[vertex] = true;
      tree.push_back(arc);
      for (const Index out_arc : out_arcs[vertex]) {
        heap.push_back(out_arc);
        std::push_heap(heap.begin(), heap.end(), has_lower_priority);
      }
    }

    Temporary<bool> is_needed(scratch_, network_.vertex_count(), false);
    Temporary<Index> needed_arcs(scratch_);
    while (!tree.empty()) {
      const Index arc = tree.pop_back();
      const auto [source, target] = network_.get_arcs()[arc];
      if (!is_needed[target] && get_flow(FlowNetwork::get_block(target)) == 0) continue;
      is_needed[source] = true;
      needed_arcs.push_back(arc);
    }
    std::reverse(needed_arcs.begin(), needed_arcs.end());
    return needed_arcs;
  }

  Scratch& scratch_;
  const FlowNetwork& network_;
  FlowBalancer balancer_;
  Temporary<FractionalCount> targets_;
  Temporary<Constraint> constraints_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
