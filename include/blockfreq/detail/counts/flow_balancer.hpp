// Turns integer flows into a circulation within bounds on each arc, if there is one.
//
// This is a push-relabel maximum flow with a global relabeling in every phase. A phase labels the
// vertices with their residual distance from a deficit, and then pushes all surpluses towards the
// deficits in one linear sweep, so flow changes along short paths. The first phases alternate
// between that and the mirror image, which moves deficits towards surpluses: either direction alone
// needs a phase for each of many small imbalances around a large one.
#pragma once

#include <algorithm>
#include <cstdint>

#include "adjacency.hpp"
#include "flow_excess.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Solves feasible circulation problems on one network. Flows persist between calls to `balance`,
/// so a caller can relax the bounds after a failure and continue.
class FlowBalancer {
 public:
  static constexpr std::uint64_t unbounded = UINT64_MAX;

  /// `arcs` must outlive the balancer. Each starts with flow 0 and no upper bound.
  FlowBalancer(Scratch& scratch, Index vertex_count, ArrayView<const FlowArc> arcs)
      : arcs_(arcs),
        incidences_(make_adjacency_lists(scratch, vertex_count,
                                         [arcs](auto visit) {
                                           for (Index arc = 0; arc < arcs.size(); ++arc) {
                                             visit(arcs[arc].source, arc);
                                             visit(arcs[arc].target, arc);
                                           }
                                         })),
        states_(scratch, arcs.size(), {0, 0, unbounded}),
        excesses_(scratch, vertex_count),
        distances_(scratch, vertex_count),
        queue_(scratch) {
    queue_.reserve_exactly(vertex_count);
  }

  /// Sets the bounds of `arc`, and its flow to the value nearest to `flow` within them.
  void set_arc(Index arc, std::uint64_t flow, std::uint64_t lower, std::uint64_t upper) {
    BLOCKFREQ_ASSERT(lower <= upper);
    states_[arc] = {std::clamp(flow, lower, upper), lower, upper};
  }

  std::uint64_t get_flow(Index arc) const { return states_[arc].flow; }

  /// Returns true with flow conserved at every vertex, or false if the bounds do not allow that.
  bool balance() {
    for (FlowExcess& excess : excesses_) excess = {};
    for (Index arc = 0; arc < arcs_.size(); ++arc) {
      excesses_[arcs_[arc].source].subtract(states_[arc].flow);
      excesses_[arcs_[arc].target].add(states_[arc].flow);
    }
    for (std::uint64_t phase = 0;; ++phase) {
      sign_ = phase < alternating_phase_count && phase % 2 == 1 ? -1 : 1;
      if (!compute_distances()) return false;
      if (queue_.empty()) return true;
      while (distances_[queue_.back()] != 0) discharge_vertex(queue_.pop_back());
    }
  }

 private:
  /// After these, distances only grow, which guarantees termination.
  static constexpr std::uint64_t alternating_phase_count = 64;

  struct ArcState {
    std::uint64_t flow;
    std::uint64_t lower;
    std::uint64_t upper;
  };

  Index get_other_end(Index arc, Index vertex) const {
    return arcs_[arc].source ^ arcs_[arc].target ^ vertex;
  }

  /// Whether moving this phase's imbalance away from `vertex` increases the flow on `arc`.
  bool increases_flow(Index arc, Index vertex) const {
    return (arcs_[arc].source == vertex) == (sign_ > 0);
  }

  std::uint64_t get_residual(Index arc, Index vertex) const {
    const ArcState& state = states_[arc];
    return increases_flow(arc, vertex) ? state.upper - state.flow : state.flow - state.lower;
  }

  /// Searches breadth first from the vertices of sign `-sign_` until it has found all those of sign
  /// `sign_`. Returns false if it cannot.
  bool compute_distances() {
    queue_.clear();
    Index unlabeled_count = 0;
    for (Index vertex = 0; vertex < excesses_.size(); ++vertex) {
      const int sign = excesses_[vertex].get_sign();
      distances_[vertex] = sign == -sign_ ? 0 : no_index;
      if (sign == -sign_) queue_.push_back(vertex);
      unlabeled_count += sign == sign_ ? 1U : 0U;
    }
    for (Index i = 0; i < queue_.size() && unlabeled_count != 0; ++i) {
      const Index vertex = queue_[i];
      for (const Index arc : incidences_[vertex]) {
        const Index neighbor = get_other_end(arc, vertex);
        if (distances_[neighbor] != no_index || get_residual(arc, neighbor) == 0) continue;
        distances_[neighbor] = distances_[vertex] + 1;
        queue_.push_back(neighbor);
        unlabeled_count -= excesses_[neighbor].get_sign() == sign_ ? 1U : 0U;
      }
    }
    return unlabeled_count == 0;
  }

  void discharge_vertex(Index vertex) {
    for (const Index arc : incidences_[vertex]) {
      if (excesses_[vertex].get_sign() != sign_) return;
      const Index neighbor = get_other_end(arc, vertex);
      if (distances_[neighbor] != distances_[vertex] - 1) continue;
      const std::uint64_t amount =
          (std::min)(excesses_[vertex].get_magnitude(), get_residual(arc, vertex));
      states_[arc].flow += increases_flow(arc, vertex) ? amount : 0 - amount;
      excesses_[sign_ > 0 ? vertex : neighbor].subtract(amount);
      excesses_[sign_ > 0 ? neighbor : vertex].add(amount);
    }
  }

  ArrayView<const FlowArc> arcs_;
  AdjacencyLists incidences_;
  Temporary<ArcState> states_;
  Temporary<FlowExcess> excesses_;
  Temporary<Index> distances_;
  Temporary<Index> queue_;
  /// The sign of the excess that the current phase moves.
  int sign_ = 1;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
