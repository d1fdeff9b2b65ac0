// Runs the solver's stages on a flat graph and stores their results. Include solve.hpp instead.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "../../options.hpp"
#include "../cfg/flow_graph.hpp"
#include "../profile/profile_storage.hpp"
#include "endless/exit_classifier.hpp"
#include "endless/solve_endless.hpp"
#include "error_bound.hpp"
#include "solve_flow.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

namespace fault {
[[noreturn]] inline void work_limit_exceeded(std::uint64_t work_limit) {
  fail_with(
      "propagate: an irreducible region cannot be solved within `options.work_limit` (%llu "
      "operations); call try_propagate to get an error value, or set `allow_unbounded_error`",
      Printed{work_limit});
}
}  // namespace fault

BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 SolverContext make_solver_context(Scratch& scratch,
                                                                         const FlowGraph& graph,
                                                                         const Options& options) {
  constexpr int edges_per_extra_budget_bits = 23;
  const std::uint64_t base = (std::min)(options.work_budget, std::uint64_t{1} << 55);
  return {scratch, base + (base >> edges_per_extra_budget_bits) * graph.edges.size(),
          options.work_limit};
}

/// Marks the iterated regions and every block that their flow reaches, and stores the error bound.
BLOCKFREQ_COLD BLOCKFREQ_CONSTEXPR20 void store_approximation(const FlowGraph& graph,
                                                              const Options& options,
                                                              SolverContext& context,
                                                              ProfileStorage& storage) {
  if (context.is_limit_exceeded() && !options.allow_unbounded_error) {
    fault::work_limit_exceeded(options.work_limit);
  }
  Temporary<Index>& pending = context.approximated;
  while (!pending.empty()) {
    const Index node = pending.pop_back();
    BlockFlags flags = storage.get_flags(node - 1);
    if (flags.is_approximate) continue;
    flags.is_approximate = true;
    storage.set_flags(node - 1, flags);
    for (const FlowEdge& edge : graph.taken_edges(node)) pending.push_back(edge.target);
    for (const ZeroWeightExitEdge& exit : storage.get_zero_weight_exits(node - 1)) {
      pending.push_back(exit.target + 1);
    }
  }
  const WideFloat bound = get_profile_error_bound(context.error);
  storage.set_error_bound(bound < WideFloat::power_of_two(-2)
                              ? std::optional(NumberAccess::round<Ratio>(bound))
                              : std::nullopt);
}

/// `solve` for a graph that has an endless region. It starts with full budgets.
BLOCKFREQ_COLD BLOCKFREQ_LIBRARY_CONSTEXPR20 void solve_with_endless_regions(
    Scratch& scratch, const FlowGraph& graph, const Options& options, ProfileStorage& storage) {
  const Index first_region = graph.size();
  const EndlessRegions regions(scratch, graph, find_edges_with_flow(scratch, graph));
  SolverContext context = make_solver_context(scratch, graph, options);
  const auto flow = solve_endless(scratch, regions, first_region, options.endless_visits, context);
  storage.set_frequencies(flow.begin() + 1);

  // Only the outermost regions are reported.
  Temporary<Index> reported(scratch, regions.nodes.size(), no_index);
  for (Index node = regions.nodes.size(); node-- > 1;) {
    if (regions.nodes[node].region != root) {
      reported[node] = reported[regions.nodes[node].region];
    } else if (node >= first_region) {
      reported[node] = storage.add_endless_region(NumberAccess::round<BlockFrequency>(flow[node]));
    }
    if (node < first_region) storage.set_flags(node - 1, {reported[node]});
  }

  storage.reserve_zero_weight_exits(regions.exits.size());
  for (const EndlessRegions::ZeroWeightExit& exit : regions.exits) {
    const WideFloat share = regions.edges[regions.nodes[exit.region].first_edge].probability();
    storage.add_zero_weight_exit({NumberAccess::round<BlockFrequency>(flow[exit.region] * share),
                                  exit.source - 1, exit.target - 1});
  }
  if (!context.approximated.empty()) store_approximation(graph, options, context, storage);
}

/// `solve`, but returns false, with `storage` unchanged, if `graph` has an endless region.
BLOCKFREQ_LIBRARY_ALWAYS_INLINE BLOCKFREQ_LIBRARY_CONSTEXPR20 bool try_solve(
    Scratch& scratch, const FlowGraph& graph, const Options& options, ProfileStorage& storage) {
  SolverContext context = make_solver_context(scratch, graph, options);
  Temporary<WideFloat> flow(scratch, graph.size(), WideFloat::zero());
  if (BLOCKFREQ_UNLIKELY(!solve_frequencies(scratch, graph, flow.begin(), context))) return false;
  // Flow is conserved, so a single exit runs exactly once.
  if (graph.exit_count == 1) flow[graph.last_exit] = WideFloat::one();
  storage.set_frequencies(flow.begin() + 1);
  if (BLOCKFREQ_UNLIKELY(!context.approximated.empty())) {
    store_approximation(graph, options, context, storage);
  }
  return true;
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
