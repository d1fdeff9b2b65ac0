// Eliminates a linear system with summed pivots that has filled in.
//
// Rows are finished one at a time (Doolittle's order), so each entry is a single dot product of
// probabilities. That is first taken in fixed point, at one multiplication per term. Fixed point
// has an absolute error, so a result too small to be accurate is taken again in floating point.
#pragma once

#include <cstddef>
#include <cstdint>

#include "linear_system.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// An LU factorization without subtraction, which reuses its memory from one system to the next.
class DenseElimination {
 public:
  explicit constexpr DenseElimination(Scratch& scratch)
      : lower_(scratch),
        upper_(scratch),
        fixed_upper_(scratch),
        row_(scratch),
        fixed_row_(scratch),
        pivots_(scratch) {}

  /// Whether a system of `size` nodes is within `budget` and the memory limit.
  static constexpr bool fits(std::uint64_t size, Budget budget) {
    return size <= max_size && budget.covers(get_cost(size));
  }

  /// Whether a dense step among `size` nodes beats a sparse step of `sparse_cost` updates.
  static constexpr bool is_faster(std::uint64_t size, std::uint64_t sparse_cost) {
    return size * size / terms_per_update + size <= sparse_cost;
  }

  /// Sets every row's `visits`, and charges `budget`.
  BLOCKFREQ_CONSTEXPR20 void solve(LinearSystem& system, Budget& budget) {
    const Index size = system.size();
    BLOCKFREQ_ASSERT(fits(size, budget));
    budget.spend(get_cost(size));
    lower_.reset(get_triangle_offset(size));
    upper_.reset(get_triangle_offset(size));
    fixed_upper_.reset(get_triangle_offset(size));
    fixed_row_.reset(size);
    pivots_.reset(size);
    for (Index i = 0; i < size; ++i) finish_row(system, i);

    // Inflow moves forward through the upper factor, then visits back through the lower one.
    for (Index j = 0; j < size; ++j) {
      row_[j] = system.rows[j].inflow +
                compute_dot_product(row_.begin(), upper_.begin() + get_triangle_offset(j), j);
    }
    for (Index i = size; i-- > 0;) {
      const WideFloat departures = row_[i] * pivots_[i].reciprocal;
      system.rows[i].visits = departures * pivots_[i].row_scale;
      const WideFloat* const lower = lower_.begin() + get_triangle_offset(i);
      for (Index k = 0; k < i; ++k) row_[k] += departures * lower[k];
    }
  }

 private:
  /// Keeps the matrices within 350 MB, whatever the budget.
  static constexpr std::uint64_t max_size = 4096;
  /// About how many terms of a dot product take as long as one sparse update.
  static constexpr std::uint64_t terms_per_update = 8;
  /// Fixed point is accepted for results of at least 2 to this power.
  static constexpr int min_fixed_exponent = -13;

  struct Pivot {
    /// What the row was multiplied by to make its pivot 1.
    WideFloat row_scale;
    WideFloat reciprocal;
    WideFloat exit_probability;
  };

  static constexpr std::uint64_t get_cost(std::uint64_t size) {
    return size * size * size / 3 / terms_per_update + size * size;
  }

  /// Where row `i` starts in a triangle whose row `i` has `i` entries.
  static constexpr std::size_t get_triangle_offset(Index i) { return (std::size_t{i} * i - i) / 2; }

  /// A probability in units of 2^-63, to the nearest.
  static constexpr std::uint64_t to_fixed(WideFloat value) {
    if (value.exponent >= 0) return WideFloat::top_bit;
    if (value.exponent < -64) return 0;
    const std::uint64_t doubled = value.significand >> (-value.exponent - 1);
    return (doubled >> 1) + (doubled & 1);
  }

  static constexpr WideFloat compute_dot_product(const WideFloat* a, const WideFloat* b,
                                                 Index count) {
    WideFloat sum = WideFloat::zero();
    for (Index k = 0; k < count; ++k) {
      if (!a[k].is_zero() && !b[k].is_zero()) sum += multiply_positive(a[k], b[k]);
    }
    return sum;
  }

  BLOCKFREQ_CONSTEXPR20 void finish_row(const LinearSystem& system, Index i) {
    const Index size = system.size();
    const WideFloat row_scale = WideFloat::one() / system.get_outflow_rate(i);
    row_.assign(size, WideFloat::zero());
    for (const Term& term : system.get_terms(i)) {
      accumulate(row_[term.node], multiply_positive(term.rate, row_scale));
    }

    WideFloat exit_probability = system.rows[i].exit_rate * row_scale;
    WideFloat* const lower = lower_.begin() + get_triangle_offset(i);
    for (Index j = 0; j < i; ++j) {
      lower[j] = accumulate_schur_update(j, j);
      fixed_row_[j] = to_fixed(lower[j]);
      exit_probability += lower[j] * pivots_[j].exit_probability;
    }
    WideFloat outflow = exit_probability;
    for (Index j = i + 1; j < size; ++j) outflow += accumulate_schur_update(j, i);

    const WideFloat reciprocal = WideFloat::one() / outflow;
    pivots_[i] = {row_scale, reciprocal, exit_probability * reciprocal};
    for (Index j = i + 1; j < size; ++j) {
      const auto index = static_cast<Index>(get_triangle_offset(j) + i);
      upper_[index] = row_[j] * reciprocal;
      fixed_upper_[index] = to_fixed(upper_[index]);
    }
  }

  /// Adds to the current row's entry `j` the flow that gets there through the first `count` nodes.
  BLOCKFREQ_INLINE constexpr WideFloat accumulate_schur_update(Index j, Index count) {
    const Uint128 fixed =
        dot_wide(fixed_row_.begin(), fixed_upper_.begin() + get_triangle_offset(j), count);
    const WideFloat sum = row_[j] + WideFloat::of(fixed, -126);
    if (sum.exponent >= min_fixed_exponent) return row_[j] = sum;
    return row_[j] +=
           compute_dot_product(row_.begin(), upper_.begin() + get_triangle_offset(j), count);
  }

  /// Entry (i, k), for k < i: the probability that flow from i reaches k before any later node.
  Temporary<WideFloat> lower_;
  /// Entry (j, k), for k < j: the probability that j is the first later node after k.
  Temporary<WideFloat> upper_;
  Temporary<std::uint64_t> fixed_upper_;
  Temporary<WideFloat> row_;
  Temporary<std::uint64_t> fixed_row_;
  Temporary<Pivot> pivots_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
