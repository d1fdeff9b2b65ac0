// Solves one recursive component: x = b + x R, where b is its inflow and R holds its call rates.
//
// The solution is finite if the pivots stay positive, and if the rounding of the rates cannot have
// caused that. The solution of z = x + z R tells: z / x is a function's mean recursion depth, and
// the greatest is at least 1 / (1 - radius). The same z proves the error bound.
//
// Any other component is capped: all its rates are divided by the one factor that reduces the
// radius to 1 - 1 / recursion_visits. Neither the test nor the factor depends on the node order.
// The counts are then raised to their acyclic lower bounds.
#pragma once

#include <algorithm>
#include <cstdint>

#include "../../options.hpp"
#include "acyclic_lower_bounds.hpp"
#include "budgeted_solver.hpp"
#include "component_error_bounds.hpp"
#include "spectral_radius.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Solves the components of one call graph, one at a time.
class ComponentSolver {
 public:
  struct Result {
    bool is_capped;
    bool is_approximate;
    /// Meaningful only if `is_capped`.
    WideFloat spectral_radius;
  };

  // With 1 visit, callees would never run; far above 2^32, the radius is not precise enough.
  ComponentSolver(Scratch& scratch, const Options& options)
      : recursion_visits_(
            std::clamp(options.recursion_visits, std::uint64_t{2}, std::uint64_t{1} << 32)),
        system_(scratch),
        solver_(scratch, options.work_budget),
        radius_solver_(scratch, solver_),
        error_bounds_(scratch),
        lower_bounds_(scratch) {}

  /// Sets every row's `visits`. `calls` is strongly connected, has an `exit_rate` of 1 in each row,
  /// and may have self edges.
  Result solve(LinearSystem& calls) {
    const auto solve_with_inflow = [&](WideFloat LinearSystem::Row::* field) {
      const auto get_inflow = [&](Index node) { return calls.rows[node].*field; };
      return solver_.solve_calls(calls, WideFloat::one(), get_inflow, /*may_iterate=*/true,
                                 system_);
    };
    const SolveStatus counts = solve_with_inflow(&LinearSystem::Row::inflow);
    if (!has_solution(counts)) return solve_by_radius(calls, counts == SolveStatus::diverged);
    calls.copy_visits(system_);

    const SolveStatus depths = solve_with_inflow(&LinearSystem::Row::visits);
    if (depths == SolveStatus::diverged || (has_solution(depths) && is_too_deep(calls))) {
      return solve_by_radius(calls, /*has_diverged=*/true);
    }
    // The proof accepts any positive vector, and fails if that is inaccurate.
    if (!has_solution(depths)) system_.copy_visits(calls);
    if (!error_bounds_.prove(calls, system_) && counts == SolveStatus::eliminated &&
        depths == SolveStatus::eliminated) {
      return solve_by_radius(calls, /*has_diverged=*/true);
    }
    return {false, counts != SolveStatus::eliminated, WideFloat::zero()};
  }

  /// The bound for a node of the last component.
  RelativeErrorBound get_error_bound(Index node) const { return error_bounds_.get_bound(node); }

 private:
  bool is_too_deep(const LinearSystem& calls) const {
    const WideFloat max_depth = WideFloat::power_of_two(critical_radius_bits);
    for (Index node = 0; node < calls.size(); ++node) {
      if (calls.rows[node].visits * max_depth < system_.rows[node].visits) return true;
    }
    return false;
  }

  /// Caps the component if it `has_diverged`, or if its radius cannot be shown to be below 1.
  Result solve_by_radius(LinearSystem& calls, bool has_diverged) {
    const bool is_radius_exact = radius_solver_.solve(calls);
    const WideFloat radius = radius_solver_.get_bounds().get_upper_bound();
    const bool is_capped =
        has_diverged || count_agreeing_bits(radius, WideFloat::one()) >= critical_radius_bits;
    const WideFloat cap_divisor =
        radius * WideFloat::of(recursion_visits_) / WideFloat::of(recursion_visits_ - 1);
    const WideFloat divisor =
        is_capped ? (std::max)(cap_divisor, WideFloat::one()) : WideFloat::one();

    radius_solver_.get_bounds().apply_diagonal_scaling(calls, divisor, system_);
    const SolveStatus status = solver_.solve_scaled(
        system_, is_capped && !is_radius_exact ? SpectralRadiusSolver::reduced_precision_bits
                                               : BudgetedSolver::full_precision_bits);
    calls.copy_visits(system_);
    if (is_capped) lower_bounds_.raise_visits(calls);
    error_bounds_.clear_bounds(calls.size());
    return {is_capped, !is_capped || !is_radius_exact || status != SolveStatus::eliminated, radius};
  }

  std::uint64_t recursion_visits_;
  LinearSystem system_;
  BudgetedSolver solver_;
  SpectralRadiusSolver radius_solver_;
  ComponentErrorBounds error_bounds_;
  AcyclicLowerBounds lower_bounds_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
