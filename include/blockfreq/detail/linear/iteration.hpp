// Solves a linear system that is too large to eliminate, and proves a bound on the error.
//
// Flow that exits is sent back to the entries through one extra state. That closes the system into
// a Markov chain, which mixes quickly however rarely the region is left.
//
// The proof does not rely on the rate of convergence, which weak coupling can hide. It fixes the
// flow of one reference state, and checks an `ErrorCertificate` for the others. The candidate comes
// from iterating a second chain, so the bound holds whether or not either iteration converged.
#pragma once

#include <algorithm>
#include <cstdint>

#include "error_certificate.hpp"
#include "linear_system.hpp"
#include "markov_chain.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The chain of `system`. Its last state is the restart state.
BLOCKFREQ_CONSTEXPR20 MarkovChain build_restarting_chain(Scratch& scratch,
                                                         const LinearSystem& system) {
  const Index restart = system.size();
  const WideFloat total_inflow = system.get_total_inflow();
  const auto for_each_term = [&](auto&& visit) {
    for (Index node = 0; node < restart; ++node) {
      const LinearSystem::Row& row = system.rows[node];
      const WideFloat scale = WideFloat::one() / system.get_outflow_rate(node);
      for (const Term& term : system.get_terms(node)) visit(node, term.node, term.rate * scale);
      if (!row.exit_rate.is_zero()) visit(node, restart, row.exit_rate * scale);
      if (!row.inflow.is_zero()) visit(restart, node, row.inflow / total_inflow);
    }
  };

  MarkovChain chain(scratch);
  chain.states.assign(restart + 1, {0, 0, no_index});
  chain.flows.assign(restart + 1, WideFloat::one());
  group_by_target(chain.states, chain.terms, for_each_term);
  return chain;
}

/// Sets every row's `visits` from the flows of the system's restarting chain.
constexpr void store_visits(const MarkovChain& chain, LinearSystem& system) {
  const WideFloat scale = system.get_total_inflow() / chain.flows[system.size()];
  for (Index node = 0; node < system.size(); ++node) {
    system.rows[node].visits = chain.flows[node] * scale / system.get_outflow_rate(node);
  }
}

/// Returns `work(Budget&)`, which iterates at `sweep_cost` operations per sweep. It gets
/// `own_sweep_count` sweeps, and at most `max_share` more operations from `shared`.
template <class Work>
constexpr auto run_with_sweep_budget(std::uint64_t sweep_cost, std::uint64_t own_sweep_count,
                                     Budget& shared, std::uint64_t max_share, Work&& work) {
  constexpr std::uint64_t max_shared_sweep_count = 20000;
  return run_with_budget(own_sweep_count * sweep_cost, shared,
                         (std::min)(max_share, max_shared_sweep_count * sweep_cost), work);
}

/// A bound on the relative error of each of the chain's flows, if the largest flow is taken as
/// exact; 1 if no bound could be proved.
BLOCKFREQ_CONSTEXPR20 WideFloat prove_error_bound(Scratch& scratch, const MarkovChain& chain,
                                                  Budget& budget) {
  const Index size = chain.states.size();
  const auto& flows = chain.flows;

  // Each rounded operation in a state's balance equation adds a relative error of up to 2^-63.
  Temporary<Index> operation_counts(scratch, size, 8);
  for (const Term& term : chain.terms) ++operation_counts[term.node];
  const auto get_rounding_error = [&](Index state) {
    return WideFloat::of(std::uint64_t{operation_counts[state]} + chain.get_terms(state).size(),
                         -62);
  };

  Index reference_state = 0;
  WideFloat max_relative_residual = WideFloat::zero();
  for (Index state = 0; state < size; ++state) {
    if (flows[reference_state] < flows[state]) reference_state = state;
    max_relative_residual =
        (std::max)(max_relative_residual,
                   absolute_difference(chain.compute_inflow(state), flows[state]) / flows[state]);
  }
  const auto get_residual = [&](Index state) {
    return (max_relative_residual + get_rounding_error(state)) * flows[state];
  };
  WideFloat total_residual = WideFloat::zero();
  for (Index state = 0; state < size; ++state) {
    if (state != reference_state) total_residual += get_residual(state);
  }

  // In the second chain the reference state distributes flow in proportion to the residuals.
  MarkovChain errors(scratch);
  errors.terms.reserve(std::size_t{chain.terms.size()} + size);
  WideFloat total_flow = WideFloat::zero();
  for (Index state = 0; state < size; ++state) {
    for (const Term& term : chain.get_terms(state)) {
      if (term.node != reference_state) errors.terms.push_back(term);
    }
    if (state != reference_state) {
      errors.terms.push_back({get_residual(state) / total_residual, reference_state});
    }
    errors.finish_state(flows[state]);
    total_flow += flows[state];
  }

  // The check passes once the iteration error is below the reference state's small contribution.
  constexpr std::int64_t max_precision_bits = 60;
  for (std::int64_t bits = (total_flow / flows[reference_state]).exponent + 6;; bits += 8) {
    errors.iterate_until_converged((std::min)(bits, max_precision_bits), budget);
    ErrorCertificate certificate;
    WideFloat max_ratio = WideFloat::zero();
    for (Index state = 0; state < size && certificate.is_valid(); ++state) {
      if (state == reference_state) continue;
      const WideFloat candidate = errors.flows[state];
      WideFloat image = candidate * get_rounding_error(state);
      for (const Term& term : errors.get_terms(state)) {
        if (term.node != reference_state) image += errors.flows[term.node] * term.rate;
      }
      certificate.add_node(candidate, image, get_residual(state));
      max_ratio = (std::max)(max_ratio, candidate / flows[state]);
    }
    if (certificate.is_valid()) return certificate.get_bound(max_ratio);
    if (budget.is_exhausted() || bits >= max_precision_bits) return WideFloat::one();
  }
}

/// Sets every row's `visits`, and returns a bound on their relative error; at least 1 if there is
/// none.
BLOCKFREQ_NOINLINE BLOCKFREQ_CONSTEXPR20 WideFloat solve_by_iteration(Scratch& scratch,
                                                                      LinearSystem& system,
                                                                      Budget& shared) {
  constexpr std::uint64_t own_sweep_count = 200;
  constexpr std::int64_t target_precision_bits = 54;
  MarkovChain chain = build_restarting_chain(scratch, system);
  const std::uint64_t sweep_cost = chain.terms.size();
  run_with_sweep_budget(
      sweep_cost, own_sweep_count, shared, shared.remaining / 2,
      [&](Budget& budget) { return chain.iterate_until_converged(target_precision_bits, budget); });
  const WideFloat error = run_with_sweep_budget(
      sweep_cost, own_sweep_count, shared, shared.remaining,
      [&](Budget& budget) { return prove_error_bound(scratch, chain, budget); });

  store_visits(chain, system);
  // Dividing by the restart state's flow doubles the error; the rest covers second-order terms.
  return error * WideFloat::of(3);
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
