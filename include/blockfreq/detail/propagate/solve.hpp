// The entry point of the solver.
#pragma once

#include "../../options.hpp"
#include "../cfg/flow_graph.hpp"
#include "../profile/profile_storage.hpp"
#include "../support/scratch.hpp"
#include "error_bound.hpp"

#if !defined(BLOCKFREQ_COMPILED)
#include "solver_stages.hpp"
#endif

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

#if defined(BLOCKFREQ_COMPILED)
// Defined in solver_stages.hpp.
bool try_solve(Scratch& scratch, const FlowGraph& graph, const Options& options,
               ProfileStorage& storage);
void solve_with_endless_regions(Scratch& scratch, const FlowGraph& graph, const Options& options,
                                ProfileStorage& storage);
#endif

/// Sets the frequency and the flags of each slot that `storage` contains. Exceeding the work limit
/// is a failure unless the options allow it. `mark_exceptional_edges()` is called only if `graph`
/// has an endless region, and applies `FlowEdge::mark_exceptional` to its zero-weight edges.
template <class MarkExceptionalEdges>
BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 void solve(Scratch& scratch, const FlowGraph& graph,
                                                  const Options& options, ProfileStorage& storage,
                                                  MarkExceptionalEdges&& mark_exceptional_edges) {
  if (BLOCKFREQ_UNLIKELY(!try_solve(scratch, graph, options, storage))) {
    mark_exceptional_edges();
    solve_with_endless_regions(scratch, graph, options, storage);
  }
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
