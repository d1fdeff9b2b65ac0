// Solves the irreducible regions of one graph, and records those that were iterated.
#pragma once

#include "../linear/linear_solver.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Owns the equations of one region at a time, so that all regions share its memory.
class RegionSolver {
 public:
  constexpr RegionSolver(Scratch& scratch, SolverContext& context)
      : context_(&context), system_(scratch), solver_(scratch, context) {}

  /// The caller fills it before each call of `solve`.
  constexpr LinearSystem& system() { return system_; }

  /// Sets every row's `visits`. `graph_node` is any node of the region.
  BLOCKFREQ_CONSTEXPR20 void solve(Index graph_node) {
    if (!solver_.solve(system_)) context_->approximated.push_back(graph_node);
  }

 private:
  SolverContext* context_;
  LinearSystem system_;
  LinearSolver solver_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
