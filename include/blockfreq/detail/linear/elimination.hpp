// Chooses the methods for one linear system.
//
// Cheap nodes are always eliminated first. A large remainder with small separators, such as a mesh,
// then goes to multifrontal elimination, whose cost is known in advance. Any other remainder is
// reduced further by sparse elimination, which exploits unsymmetric structure, and is finished by a
// dense kernel. Past the budget it is iterated, and if that fails it is eliminated after all, under
// a second budget.
#pragma once

#include <cstdint>

#include "dense_elimination.hpp"
#include "linear_system.hpp"
#include "multifrontal_elimination.hpp"
#include "sparse_elimination.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

enum class SolveStatus : std::uint8_t {
  /// The solution is exact up to rounding.
  eliminated,
  /// The solution was iterated to the requested precision.
  converged,
  /// The solution is the last iterate.
  unconverged,
  /// There is no solution, and it is not known whether a finite one exists.
  undecided,
  /// No finite solution exists. This takes subtracted pivots.
  diverged,
};

constexpr bool has_solution(SolveStatus status) { return status <= SolveStatus::unconverged; }

/// What each stage of an elimination may spend. Stages can share a budget.
struct EliminationBudgets {
  Budget& sparse_and_dense;
  Budget& mesh;
  /// For elimination where iteration has failed, or is expected to.
  Budget& fallback;
};

/// Solves systems with pivots of one `Kind`, reusing its memory from one to the next.
template <Pivots Kind>
class Elimination {
 public:
  explicit constexpr Elimination(Scratch& scratch)
      : scratch_(&scratch), remainder_(scratch), sparse_(scratch), dense_(scratch) {}

  /// Sets every row's `visits` if the result has a solution, and may overwrite its `inflow` and
  /// `exit_rate`. What `budgets` do not cover goes to `iterate(LinearSystem&)`, which returns a
  /// status. If that is `unconverged` or `undecided`, elimination continues under the fallback
  /// budget.
  template <class Iterate>
  BLOCKFREQ_CONSTEXPR20 SolveStatus solve(LinearSystem& system, EliminationBudgets budgets,
                                          Iterate&& iterate) {
    BLOCKFREQ_ASSERT(system.size() != 0);
    Budget& budget = budgets.sparse_and_dense;
    const std::uint64_t degree = system.terms.size() / system.size();
    if (DenseElimination::is_faster(system.size(), degree * degree) &&
        try_dense_kernel(system, budget)) {
      return SolveStatus::eliminated;
    }

    if (!sparse_.eliminate_cheap_nodes(system, budget)) return SolveStatus::diverged;
    SolveStatus status = SolveStatus::undecided;
    if (sparse_.get_remaining_count() >= min_mesh_size && !sparse_.is_mostly_fill_in()) {
      sparse_.write_remainder(system, remainder_);
      status = try_multifrontal(budgets.mesh, remainder_.size() / min_mesh_size_per_front, status);
      if (status == SolveStatus::undecided) {
        status = try_multifrontal(budgets.fallback, remainder_.size() / min_planar_size_per_front,
                                  status);
      }
    }
    if (status == SolveStatus::undecided) {
      if (!sparse_.eliminate_within_budget(system, budget)) return SolveStatus::diverged;
      sparse_.write_remainder(system, remainder_);
      status = eliminate_dense_remainder(budget);
    }
    if (status == SolveStatus::undecided) status = iterate(remainder_);
    if (status == SolveStatus::undecided || status == SolveStatus::unconverged) {
      status = try_multifrontal(budgets.fallback, remainder_.size(), status);
    }
    if (has_solution(status)) sparse_.back_substitute(system, remainder_);
    return status;
  }

 private:
  /// A remainder counts as a mesh if it has this many nodes, and is this many times as large as
  /// its largest front.
  static constexpr Index min_mesh_size = 512;
  static constexpr Index min_mesh_size_per_front = 4;
  /// A mesh with fronts this much smaller, such as a large planar grid, mixes too slowly to be
  /// worth iterating. It uses the fallback budget at once.
  static constexpr Index min_planar_size_per_front = 128;

  /// Returns whether the kernel applies: its fixed-point arithmetic needs rates of at most 1.
  BLOCKFREQ_CONSTEXPR20 bool try_dense_kernel(LinearSystem& system, Budget& budget) {
    if (Kind != Pivots::summed || !DenseElimination::fits(system.size(), budget)) return false;
    dense_.solve(system, budget);
    return true;
  }

  BLOCKFREQ_CONSTEXPR20 SolveStatus eliminate_dense_remainder(Budget& budget) {
    if (remainder_.size() == 0 || try_dense_kernel(remainder_, budget)) {
      return SolveStatus::eliminated;
    }
    if (!DenseElimination::fits(remainder_.size(), budget)) return SolveStatus::undecided;
    return try_multifrontal(budget, remainder_.size(), SolveStatus::undecided);
  }

  /// Returns `unchanged`, without changing the remainder, if that exceeds `budget` or has a front
  /// of more than `max_front_size` nodes.
  BLOCKFREQ_NOINLINE BLOCKFREQ_CONSTEXPR20 SolveStatus try_multifrontal(Budget& budget,
                                                                        Index max_front_size,
                                                                        SolveStatus unchanged) {
    if (budget.is_exhausted()) return unchanged;
    MultifrontalElimination multifrontal(*scratch_, remainder_, Kind);
    if (!multifrontal.analyze(budget, max_front_size)) return unchanged;
    return multifrontal.solve() ? SolveStatus::eliminated : SolveStatus::diverged;
  }

  Scratch* scratch_;
  LinearSystem remainder_;
  SparseElimination<Kind> sparse_;
  DenseElimination dense_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
