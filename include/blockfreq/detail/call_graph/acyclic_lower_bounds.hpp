// Keeps the counts of a capped component at or above the flow that needs no recursion.
//
// The cap divides every rate, so it also reduces the counts that a plain chain of calls gives.
// Summing the flow along all simple paths is intractable. Two parts of that sum are cheap and
// independent of the node order: the flow along the shortest paths, and along the most frequent
// one.
#pragma once

#include <algorithm>
#include <utility>

#include "../linear/linear_system.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Reuses its memory from one component to the next.
class AcyclicLowerBounds {
 public:
  explicit AcyclicLowerBounds(Scratch& scratch) : nodes_(scratch), queue_(scratch) {}

  /// Raises each row's `visits` to both lower bounds. `calls` has the undivided rates.
  void raise_visits(LinearSystem& calls) {
    follow_shortest_paths(calls);
    follow_most_frequent_paths(calls);
  }

 private:
  struct Node {
    WideFloat flow;
    /// The sum of the current caller's rates to this node.
    WideFloat rate;
    /// The fewest calls from a node with inflow, or `no_index`.
    Index level;
  };

  struct QueueEntry {
    WideFloat flow;
    Index node;

    bool operator<(const QueueEntry& other) const { return flow < other.flow; }
  };

  void enqueue_inflows(const LinearSystem& calls) {
    nodes_.reset(calls.size());
    queue_.clear();
    for (Index node = 0; node < calls.size(); ++node) {
      const WideFloat inflow = calls.rows[node].inflow;
      nodes_[node] = {inflow, WideFloat::zero(), inflow.is_zero() ? no_index : 0};
      if (!inflow.is_zero()) queue_.push_back({inflow, node});
    }
  }

  /// A breadth-first search that adds up the calls from each level to the next.
  void follow_shortest_paths(LinearSystem& calls) {
    enqueue_inflows(calls);
    for (Index next = 0; next != queue_.size(); ++next) {
      const Index node = queue_[next].node;
      const Node caller = nodes_[node];
      calls.rows[node].visits = (std::max)(calls.rows[node].visits, caller.flow);
      for (const Term& call : calls.get_terms(node)) {
        Node& callee = nodes_[call.node];
        if (callee.level == no_index) {
          callee.level = caller.level + 1;
          queue_.push_back({{}, call.node});
        }
        if (callee.level == caller.level + 1) callee.flow += caller.flow * call.rate;
      }
    }
  }

  /// Dijkstra's search, which finds a long path even beside a rare shortcut or a small inflow.
  /// Rates are clamped to 1, so that no cycle increases the flow.
  void follow_most_frequent_paths(LinearSystem& calls) {
    enqueue_inflows(calls);
    std::make_heap(queue_.begin(), queue_.end());
    while (!queue_.empty()) {
      std::pop_heap(queue_.begin(), queue_.end());
      const auto [caller_flow, caller] = queue_.pop_back();
      if (caller_flow < nodes_[caller].flow) continue;
      calls.rows[caller].visits = (std::max)(calls.rows[caller].visits, caller_flow);
      for (const Term& call : calls.get_terms(caller)) nodes_[call.node].rate += call.rate;
      for (const Term& call : calls.get_terms(caller)) {
        const WideFloat rate = std::exchange(nodes_[call.node].rate, WideFloat::zero());
        const WideFloat flow = caller_flow * (std::min)(rate, WideFloat::one());
        if (!(nodes_[call.node].flow < flow)) continue;
        nodes_[call.node].flow = flow;
        queue_.push_back({flow, call.node});
        std::push_heap(queue_.begin(), queue_.end());
      }
    }
  }

  Temporary<Node> nodes_;
  Temporary<QueueEntry> queue_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
