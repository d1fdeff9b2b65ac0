// Combines the evidence on a branch into the odds of its edges, before loops are considered.
//
// Wu and Larus combine two chances p and q as pq / (pq + (1 - p)(1 - q)), which multiplies their
// odds. So an edge's odds are the product of those of its heuristics and of the branch model.
#pragma once

#include <cstdint>

#include "features.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Odds so small that any flow through an edge of lower `order` outweighs them. Such an edge gets a
/// finite flow in `LoopFlow` only where no other path exists.
constexpr WideFloat get_infinitesimal(int order) {
  return WideFloat::power_of_two(-(std::int64_t{order} << 26));
}

constexpr bool is_infinitesimal(WideFloat value) {
  return value.exponent < get_infinitesimal(1).exponent / 2;
}

/// The odds of an edge of the branch at `slot` from everything but the branch model.
BLOCKFREQ_INLINE constexpr WideFloat get_prior_odds(const EdgeAnalysis& analysis,
                                                    const HeuristicTable& table, Index slot,
                                                    Index edge) {
  const WeightOrigin origin = analysis.get_block(slot).origin;
  const EdgeAnalysis::Edge& evidence = analysis.get_edge(edge);
  if (evidence.likelihood == Likelihood::rare && origin != WeightOrigin::stored) {
    return get_infinitesimal(2 + static_cast<int>(get_rank(evidence.coldness)));
  }
  if (origin != WeightOrigin::heuristics) {
    const std::uint64_t weight = analysis.get_given_weight(slot, edge);
    return weight != 0 ? WideFloat::of(weight) : get_infinitesimal(1);
  }
  WideFloat odds = WideFloat::one();
  for (const Heuristic heuristic : evidence.heuristics) {
    odds = multiply_positive(odds, HeuristicTableAccess::get_odds(table, heuristic));
  }
  return odds;
}

/// Enumerates the inputs of the branch model.
class BranchInputs {
 public:
  BLOCKFREQ_CONSTEXPR20 BranchInputs(Scratch& scratch, const PathSummary& paths)
      : paths_(paths), graph_(paths.analysis.nest.graph), edge_counts_(scratch) {}

  /// Whether the model applies: the block has a choice between edges, and no annotation.
  BLOCKFREQ_INLINE constexpr bool is_modeled(Index slot) const {
    if (paths_.analysis.get_block(slot).origin != WeightOrigin::heuristics) return false;
    Index choice_count = 0;
    for (Index edge = graph_.get_first_edge(slot); edge != graph_.get_end_edge(slot); ++edge) {
      const Likelihood likelihood = paths_.analysis.get_edge(edge).likelihood;
      if (likelihood == Likelihood::unlikely) return false;
      choice_count += likelihood != Likelihood::rare ? 1U : 0U;
    }
    return choice_count > 1;
  }

  /// Calls `visit_block_row(row)` for the features of a modeled branch, and then
  /// `visit_edge(edge, for_each_row)` for each edge that is not rare. `for_each_row(visit_row)`
  /// enumerates the features of that edge.
  template <class VisitBlockRow, class VisitEdge>
  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 void visit_branch(Index slot,
                                                           VisitBlockRow&& visit_block_row,
                                                           VisitEdge&& visit_edge) {
    const BranchFeatures features(paths_, slot);
    features.for_each_block_row(visit_block_row);
    const Index first = graph_.get_first_edge(slot);
    const Index end = graph_.get_end_edge(slot);
    const bool is_two_way = end - first == 2;
    BranchFeatures::Arm arms[2]{};
    if (is_two_way) {
      for (Index i = 0; i < 2; ++i) arms[i] = features.get_arm(first + i);
    } else {
      count_parallel_edges(slot);
    }
    for (Index edge = first; edge != end; ++edge) {
      if (paths_.analysis.get_edge(edge).likelihood == Likelihood::rare) continue;
      const Index own = is_two_way ? edge - first : 0;
      if (!is_two_way) arms[0] = features.get_arm(edge);
      const Index parallel_edge_count = is_two_way ? 1 : edge_counts_[graph_.get_target(edge)];
      visit_edge(edge, [&](auto&& visit_row) BLOCKFREQ_INLINE_LAMBDA {
        features.for_each_edge_row(arms[own], arms[own ^ 1], parallel_edge_count, visit_row);
      });
    }
  }

 private:
  BLOCKFREQ_CONSTEXPR20 void count_parallel_edges(Index slot) {
    if (edge_counts_.empty()) edge_counts_.reset(graph_.slot_count());
    for (const IndexGraph::Edge& edge : graph_.get_edges(slot)) edge_counts_[edge.target] = 0;
    for (const IndexGraph::Edge& edge : graph_.get_edges(slot)) ++edge_counts_[edge.target];
  }

  const PathSummary& paths_;
  const IndexGraph& graph_;
  /// By target: the number of edges from the current switch.
  Temporary<Index> edge_counts_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
