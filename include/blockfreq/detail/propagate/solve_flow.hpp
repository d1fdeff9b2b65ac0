// Solves a graph in which all flow reaches an exit.
#pragma once

#include "../cfg/flow_graph.hpp"
#include "../cfg/loop_finder.hpp"
#include "collapse.hpp"
#include "shared_switches.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

BLOCKFREQ_NOINLINE BLOCKFREQ_CONSTEXPR20 bool solve_loops(Scratch& scratch, const FlowGraph& graph,
                                                          WideFloat* flow, SolverContext& context) {
  const LoopForest forest = find_loops(scratch, graph);
  return Collapse(scratch, graph, forest, flow, context).run();
}

BLOCKFREQ_NOINLINE BLOCKFREQ_CONSTEXPR20 bool solve_with_switches(Scratch& scratch,
                                                                  const FlowGraph& graph,
                                                                  WideFloat* flow,
                                                                  SolverContext& context) {
  const SharedSwitches switches(scratch, graph);
  if (!switches.is_profitable()) return solve_loops(scratch, graph, flow, context);
  const FlowGraph shared = switches.rewrite();
  Temporary<WideFloat> shared_flow(scratch, shared.size(), WideFloat::zero());
  if (!solve_loops(scratch, shared, shared_flow.begin(), context)) return false;
  for (Index node = root; node < graph.size(); ++node) flow[node] = shared_flow[node];
  for (Index& node : context.approximated) node = switches.get_original(node);
  return true;
}

/// Turns `flow`, which is zero for each node, into the frequencies. Returns false, with `flow`
/// undefined, if flow enters a region that it cannot leave.
BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 bool solve_frequencies(Scratch& scratch,
                                                              const FlowGraph& graph,
                                                              WideFloat* flow,
                                                              SolverContext& context) {
  flow[root] = WideFloat::one();
  if (!graph.only_forward) {
    return graph.large_switch_count > 2 ? solve_with_switches(scratch, graph, flow, context)
                                        : solve_loops(scratch, graph, flow, context);
  }
  for (Index node = root, size = graph.size(); node < size; ++node) {
    const WideFloat own = flow[node];
    if (own.is_zero()) continue;
    graph.split_flow(node, own, [&](Index target, WideFloat share) BLOCKFREQ_INLINE_LAMBDA {
      accumulate(flow[target], share);
    });
  }
  return true;
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
