// Recovers all counts from counter values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>

#include "../detail/counts/infer_flow.hpp"
#include "../detail/numeric/range.hpp"
#include "counter_placement.hpp"
#include "flow_counts.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// The counts of `graph`, as it was before instrumentation, from a range of `std::uint64_t` with
/// one value for each counter of `placement`. That is exact and takes linear time. Values that
/// contradict each other go through inference, and the result's origin is `CountOrigin::repaired`.
///
/// It is a failure if `placement` is for another CFG, or the number of values is wrong. Pass stored
/// values through `CounterTotals::add_run`, which returns an error instead.
template <class G, class Values = std::initializer_list<std::uint64_t>>
[[nodiscard]] FlowCounts<G> reconstruct_counts(const G& graph, const CounterPlacement<G>& placement,
                                               const Values& counter_values,
                                               const Options& options = {}) {
  using detail::Index;
  using detail::Printed;
  constexpr const char* function = "reconstruct_counts";
  return detail::run_with_scratch(function, options, [&](detail::Scratch& scratch) {
    const auto& state = detail::CountsAccess::get_state(placement);
    detail::GraphSnapshot<G> snapshot(scratch, graph, function);
    const detail::CanonicalOrder order(scratch, snapshot.graph());
    detail::require_cfg_hash({function, "placement"}, state.cfg_hash, order);
    detail::require_value_count({function, "counter_values"},
                                detail::count_elements(counter_values), state.counters.size());
    detail::CountStorage storage(options.allocator, snapshot.graph(), order, CountOrigin::measured);
    if (order.size() != 0) {
      const detail::FlowNetwork network(scratch, snapshot.graph(), order, state.marks.begin());
      detail::Temporary<std::uint64_t> flows(scratch, network.arc_count(), 0);
      detail::Temporary<detail::Observation> observations(scratch);
      observations.reserve_exactly(state.counters.size());
      Index arc = 0;
      for (const std::uint64_t value : counter_values) {
        while (!has_counter(state.roles[arc])) ++arc;
        observations.push_back({value, arc});
        flows[arc++] = value;
        storage.is_saturated |= value == UINT64_MAX;
      }
      const bool is_exact = state.determines_all_edges &&
                            derive_tree_flows(scratch, network, state.roles.span(), flows.span()) &&
                            network.is_flow_connected(scratch, [&](Index i) { return flows[i]; });
      if (!is_exact || storage.is_saturated) {
        const auto guesses = snapshot.estimate_missing_weights(scratch, graph);
        const detail::LoopOrder loops(scratch, snapshot.graph());
        auto inferred = detail::infer_flow_from_counters(
            scratch, {snapshot.graph(), order, loops, network, guesses.span()},
            std::as_const(observations).span(), options);
        flows = std::move(inferred.flows);
        storage.is_saturated |= inferred.is_saturated;
        storage.origin = inferred.matches_observations && !storage.is_saturated
                             ? CountOrigin::measured_blocks
                             : CountOrigin::repaired;
      }
      storage.set_flows(snapshot.graph(), order, network, flows);
    }
    return detail::CountsAccess::create<FlowCounts<G>>(std::move(snapshot), std::move(storage));
  });
}

BLOCKFREQ_END_NAMESPACE
