// The entry point for solving a linear system in which flow is conserved.
#pragma once

#include "elimination.hpp"
#include "iteration.hpp"
#include "linear_system.hpp"
#include "solver_context.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Solves systems with summed pivots, reusing its memory from one to the next.
class LinearSolver {
 public:
  constexpr LinearSolver(Scratch& scratch, SolverContext& context)
      : scratch_(&scratch), context_(&context), elimination_(scratch) {}

  /// Sets every row's `visits`, may overwrite its `inflow` and `exit_rate`, and charges the work to
  /// the context. Returns true if the solution is exact up to rounding. Otherwise it was iterated,
  /// and its relative error bound was added to the context's `error`; the caller must then check
  /// `is_limit_exceeded()`.
  BLOCKFREQ_CONSTEXPR20 bool solve(LinearSystem& system) {
    WideFloat total_error = WideFloat::zero();
    const SolveStatus status = elimination_.solve(
        system, {context_->elimination, context_->elimination, context_->fallback},
        [&](LinearSystem& remainder) {
          total_error =
              context_->error + solve_by_iteration(*scratch_, remainder, context_->iteration);
          return total_error < SolverContext::max_error ? SolveStatus::converged
                                                        : SolveStatus::unconverged;
        });
    if (status == SolveStatus::eliminated) return true;
    context_->error = total_error;
    return false;
  }

 private:
  Scratch* scratch_;
  SolverContext* context_;
  Elimination<Pivots::summed> elimination_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
