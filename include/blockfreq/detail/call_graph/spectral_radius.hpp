// Finds the spectral radius of a recursive component that has to be capped.
//
// If the power method stalls and the component can be eliminated, a trial value is put on the
// diagonal. The pivots stay positive if and only if it exceeds the radius, and the solution is then
// much closer to the Perron vector (Noda's iteration). A step that fails to halve the bracket is
// followed by a bisection step.
#pragma once

#include <algorithm>
#include <climits>
#include <cstdint>

#include "budgeted_solver.hpp"
#include "spectral_radius_bounds.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Tightens the `SpectralRadiusBounds` of one component at a time.
class SpectralRadiusSolver {
 public:
  SpectralRadiusSolver(Scratch& scratch, BudgetedSolver& solver)
      : solver_(solver), bounds_(scratch), transposed_(scratch), system_(scratch) {}

  /// Returns whether the upper bound is the radius of `calls`, up to rounding.
  bool solve(const LinearSystem& calls) {
    const auto run_power_method = [&](unsigned stall_limit, std::int64_t precision_bits) {
      return solver_.run_sweeps(calls, [&](Budget& budget) {
        return bounds_.run_power_method(calls, stall_limit, budget, [&] {
          return bounds_.get_precision_bits() >= precision_bits;
        });
      });
    };
    bounds_.reset(calls);
    if (run_power_method(/*stall_limit=*/8, target_precision_bits) ||
        refine_radius_bracket(calls)) {
      return true;
    }
    run_power_method(/*stall_limit=*/UINT_MAX, reduced_precision_bits);
    return false;
  }

  const SpectralRadiusBounds& get_bounds() const { return bounds_; }

  /// The precision of the radius, in bits, when elimination exceeds `work_budget`. The relative
  /// error of a capped count is then `recursion_visits` times 2^-24.
  static constexpr std::int64_t reduced_precision_bits = 24;

 private:
  static constexpr std::int64_t target_precision_bits = 48;

  /// Returns false if the component is too large to eliminate.
  bool refine_radius_bracket(const LinearSystem& calls) {
    transpose(calls, transposed_);
    WideFloat low = bounds_.get_lower_bound();
    WideFloat high = bounds_.get_upper_bound();
    const auto get_inflow = [&](Index node) { return bounds_.get_component(node); };
    for (bool should_bisect = false; count_agreeing_bits(low, high) < target_precision_bits;) {
      const WideFloat midpoint = get_midpoint(low, high);
      // The trial value of a Noda step is just below `high`, so that divergence ends the search.
      const WideFloat margin = high * WideFloat::power_of_two(-target_precision_bits - 1);
      const WideFloat trial = should_bisect ? midpoint : absolute_difference(high, margin);
      const SolveStatus status =
          solver_.solve_calls(transposed_, trial, get_inflow, /*may_iterate=*/false, system_);
      if (status == SolveStatus::undecided) return false;
      if (status == SolveStatus::diverged) {
        low = trial;
      } else {
        bounds_.set_vector(system_, calls);
        high = (std::min)(bounds_.get_upper_bound(), trial);
        low = (std::max)(bounds_.get_lower_bound(), low);
      }
      should_bisect = !should_bisect && low < midpoint && midpoint < high;
    }
    return true;
  }

  BudgetedSolver& solver_;
  SpectralRadiusBounds bounds_;
  LinearSystem transposed_;
  LinearSystem system_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
