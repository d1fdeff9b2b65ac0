// Guesses the weights that a graph lacks. See docs/estimating.md.
#pragma once

#include "estimate/estimated_graph.hpp"
#include "estimate/heuristics.hpp"
#include "estimate/hints.hpp"
#include "options.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// As `estimate`, with the hints that `hints_of(block, Hints&)` gives instead of the traits' own.
template <class G, class HintsOf>
[[nodiscard]] BLOCKFREQ_CONSTEXPR20 Estimate<G> estimate_with(
    const G& graph, HintsOf&& hints_of, const HeuristicTable& table = default_heuristics,
    const Options& options = {}) {
  static_assert(!detail::holds_guesses<G>,
                "an Estimate of an Estimate would take guesses as given");
  Estimate<G> result = detail::EstimateState<G>::make_empty_estimate(options.allocator);
  auto& state = detail::EstimateState<G>::of(result);
  detail::Scratch scratch(options.allocator, options.workspace);
  state.read_graph(scratch, graph);
  state.guess_weights(scratch, hints_of, table);
  scratch.fit_workspace();
  return result;
}

/// A copy of the graph, for `propagate`, with a guess for each branch whose weights are absent or
/// all zero. It goes by the graph's shape, and by the trait `hints` if there is one. Of the
/// options, it uses the allocator and the workspace.
template <class G>
[[nodiscard]] BLOCKFREQ_LIBRARY_CONSTEXPR20 Estimate<G> estimate(
    const G& graph, const HeuristicTable& table = default_heuristics, const Options& options = {}) {
  return estimate_with(graph, detail::HintsAccess::get_trait_hints(graph), table, options);
}

BLOCKFREQ_END_NAMESPACE
