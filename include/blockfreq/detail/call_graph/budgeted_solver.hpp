// Solves the linear systems of a call graph's recursive components, within bounded work.
//
// Each system has a budget of its own that is proportional to its size. That eliminates nearly all
// real components, and those that fill in mix so well that iteration converges. Only the others,
// such as grids, draw on the budgets that the whole program shares.
#pragma once

#include <algorithm>
#include <cstdint>

#include "../linear/elimination.hpp"
#include "../linear/iteration.hpp"
#include "spectral_radius_bounds.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// A radius within 2 to the minus this power of 1 is indistinguishable from 1, since the rates were
/// rounded to 49 bits.
inline constexpr std::int64_t critical_radius_bits = 44;

/// Serves all components of one call graph.
class BudgetedSolver {
 public:
  BudgetedSolver(Scratch& scratch, std::uint64_t work_budget)
      : scratch_(scratch),
        work_budget_(work_budget),
        context_(scratch, work_budget),
        subtracted_(scratch),
        summed_(scratch),
        bounds_(scratch),
        scaled_(scratch) {}

  /// Solves `diagonal * x = get_inflow(node) + x R` into `system`, where R holds the rates of
  /// `calls`. Without `may_iterate`, the result is `undecided` if elimination exceeds the budget.
  template <class GetInflow>
  SolveStatus solve_calls(const LinearSystem& calls, WideFloat diagonal, GetInflow&& get_inflow,
                          bool may_iterate, LinearSystem& system) {
    system.reset(calls.size(), calls.terms.size());
    for (Index node = 0; node < calls.size(); ++node) {
      WideFloat pivot = diagonal;
      for (const Term& term : calls.get_terms(node)) {
        if (term.node != node) {
          system.add_term(term.node, term.rate);
        } else if (!try_subtract(pivot, term.rate)) {
          return SolveStatus::diverged;
        }
      }
      system.finish_row(get_inflow(node), pivot);
    }
    return solve(subtracted_, system, [&](LinearSystem& remainder) {
      return may_iterate ? scale_and_iterate(remainder) : SolveStatus::undecided;
    });
  }

  /// Solves a system with summed pivots, to `precision_bits` if it is iterated.
  SolveStatus solve_scaled(LinearSystem& system, std::int64_t precision_bits) {
    return solve(summed_, system,
                 [&](LinearSystem& remainder) { return iterate(remainder, precision_bits); });
  }

  /// Returns `work(Budget&)`, which iterates on `system`.
  template <class Work>
  bool run_sweeps(const LinearSystem& system, Work&& work) {
    return run_with_sweep_budget(std::uint64_t{system.terms.size()} + system.size(),
                                 own_sweep_count, context_.iteration,
                                 context_.iteration.remaining / 2, work);
  }

  static constexpr std::int64_t full_precision_bits = 50;

 private:
  static constexpr std::uint64_t own_sweep_count = 1000;

  template <Pivots Kind, class Iterate>
  SolveStatus solve(Elimination<Kind>& elimination, LinearSystem& system, Iterate&& iterate) {
    const std::uint64_t linear = (std::uint64_t{1} << 18) + std::uint64_t{64} * system.terms.size();
    Budget own{(std::min)(linear, work_budget_)};
    return elimination.solve(system, {own, context_.elimination, context_.elimination}, iterate);
  }

  SolveStatus iterate(LinearSystem& system, std::int64_t precision_bits) {
    MarkovChain chain = build_restarting_chain(scratch_, system);
    // The restart state sums a term from every node, whose truncation errors limit the precision.
    const std::int64_t attainable_bits = 61 - WideFloat::of(system.size()).exponent;
    const bool has_converged = run_sweeps(system, [&](Budget& budget) {
      return chain.iterate_until_converged((std::min)(precision_bits, attainable_bits), budget);
    });
    store_visits(chain, system);
    return has_converged ? SolveStatus::converged : SolveStatus::unconverged;
  }

  /// Decides with the power method whether the radius is below 1, and iterates if it is.
  SolveStatus scale_and_iterate(LinearSystem& system) {
    const auto is_below_one = [](WideFloat bound, std::int64_t margin_bits) {
      return count_agreeing_bits(bound, WideFloat::one()) < critical_radius_bits + margin_bits;
    };
    const auto diverges = [&] { return !is_below_one(bounds_.get_lower_bound(), 4); };
    bounds_.reset(system);
    const bool is_decided = run_sweeps(system, [&](Budget& budget) {
      return bounds_.run_power_method(system, /*max_stalled_iterations=*/200, budget, [&] {
        return diverges() || is_below_one(bounds_.get_upper_bound(), 8);
      });
    });
    if (!is_decided) return SolveStatus::undecided;
    if (diverges()) return SolveStatus::diverged;

    bounds_.apply_diagonal_scaling(system, WideFloat::one(), scaled_);
    const SolveStatus status = iterate(scaled_, full_precision_bits);
    system.copy_visits(scaled_);
    return status;
  }

  Scratch& scratch_;
  std::uint64_t work_budget_;
  /// The shared budgets.
  SolverContext context_;
  Elimination<Pivots::subtracted> subtracted_;
  Elimination<Pivots::summed> summed_;
  SpectralRadiusBounds bounds_;
  LinearSystem scaled_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
