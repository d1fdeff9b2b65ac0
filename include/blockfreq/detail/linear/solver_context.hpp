// The work that one call may spend on linear systems, and the error that it has accepted.
#pragma once

#include <algorithm>
#include <cstdint>

#include "../numeric/wide_float.hpp"
#include "../support/scratch.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// A number of operations. Counting operations instead of time keeps results reproducible.
struct Budget {
  std::uint64_t remaining;

  constexpr bool covers(std::uint64_t operations) const { return operations <= remaining; }
  constexpr bool is_exhausted() const { return remaining == 0; }
  /// Saturates at 0.
  constexpr void spend(std::uint64_t operations) { remaining -= (std::min)(operations, remaining); }
};

/// Returns `work(budget)` for a budget of `own` operations plus at most `max_share` from `shared`.
/// `shared` is charged only for what `work` spends beyond `own`.
template <class Work>
constexpr auto run_with_budget(std::uint64_t own, Budget& shared, std::uint64_t max_share,
                               Work&& work) {
  const std::uint64_t share = (std::min)({max_share, shared.remaining, UINT64_MAX - own});
  Budget budget{own + share};
  const auto result = work(budget);
  shared.spend(share - (std::min)(share, budget.remaining));
  return result;
}

/// The budgets that all systems of one call share, and the record of those that were iterated.
struct SolverContext {
  static constexpr std::uint64_t default_fallback_budget = std::uint64_t{1} << 33;
  /// An iterated solution is accepted while `error` stays below this value.
  static constexpr WideFloat max_error = WideFloat::power_of_two(-23);

  constexpr SolverContext(Scratch& scratch, std::uint64_t elimination_budget,
                          std::uint64_t fallback_budget = default_fallback_budget)
      : elimination{elimination_budget}, fallback{fallback_budget}, approximated(scratch) {}

  /// Whether some system could neither be eliminated nor be iterated to within `max_error`.
  constexpr bool is_limit_exceeded() const { return !(error < max_error); }

  /// For elimination before iteration is tried.
  Budget elimination;
  /// For iteration, in addition to the sweeps that every iterated system gets.
  Budget iteration{std::uint64_t{1} << 29};
  /// For elimination after iteration has failed.
  Budget fallback;
  /// One graph node of each region that was iterated.
  Temporary<Index> approximated;
  /// The sum of the relative error bounds of the iterated systems; at least 1 if one has no bound.
  WideFloat error = WideFloat::zero();
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
