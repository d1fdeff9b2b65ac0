// Brackets the spectral radius of a strongly connected system with subtracted pivots.
//
// Let R hold the rates, each divided by its row's diagonal entry. For any positive vector w, the
// radius of R lies between the least and the greatest ratio (R w)[i] / w[i] (Collatz and Wielandt).
// The two meet as w approaches the Perron vector.
//
// If (R w)[i] < w[i] for all i, scaling R by diag(w) makes it substochastic, so the solvers for
// summed pivots apply.
#pragma once

#include <algorithm>
#include <cstdint>

#include "../linear/linear_system.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The arithmetic mean of `low` and `high`, or about their geometric mean if they are far apart.
constexpr WideFloat get_midpoint(WideFloat low, WideFloat high) {
  const std::int64_t gap = high.exponent - low.exponent;
  if (gap >= 2) return WideFloat::power_of_two(low.exponent + (gap + 1) / 2);
  return (low + high) * WideFloat::power_of_two(-1);
}

/// To how many bits `low` and `high` agree: negative if they are far apart, and 64 unless
/// `low < high`.
constexpr std::int64_t count_agreeing_bits(WideFloat low, WideFloat high) {
  return low < high ? -(absolute_difference(high, low) / low).exponent - 1 : 64;
}

/// Holds the vector w for one system at a time. That system may have self edges.
class SpectralRadiusBounds {
 public:
  explicit SpectralRadiusBounds(Scratch& scratch) : vector_(scratch), ratios_(scratch) {}

  /// The greatest lower bound since `reset`.
  WideFloat get_lower_bound() const { return lower_bound_; }
  /// The greatest ratio under the current vector.
  WideFloat get_upper_bound() const { return upper_bound_; }
  std::int64_t get_precision_bits() const {
    return count_agreeing_bits(lower_bound_, upper_bound_);
  }
  WideFloat get_component(Index node) const { return vector_[node]; }

  /// Starts from a vector of ones.
  void reset(const LinearSystem& system) {
    vector_.assign(system.size(), WideFloat::one());
    ratios_.reset(system.size());
    lower_bound_ = WideFloat::zero();
    update_bounds(system);
  }

  /// Takes the `visits` of `solved` as the vector for `system`.
  void set_vector(const LinearSystem& solved, const LinearSystem& system) {
    for (Index node = 0; node < system.size(); ++node) vector_[node] = solved.rows[node].visits;
    update_bounds(system);
  }

  /// Iterates until `is_done()`. Returns false if `budget` is exhausted first, or if
  /// `max_stalled_iterations` in a row fail to halve the distance between the bounds.
  template <class IsDone>
  bool run_power_method(const LinearSystem& system, unsigned max_stalled_iterations, Budget& budget,
                        IsDone&& is_done) {
    std::int64_t best_bits = get_precision_bits();
    for (unsigned stalled_count = 0; !is_done(); ++stalled_count) {
      if (best_bits < get_precision_bits()) {
        best_bits = get_precision_bits();
        stalled_count = 0;
      }
      if (stalled_count == max_stalled_iterations || budget.is_exhausted()) return false;
      // Without a shift, the vector of a periodic graph would never converge.
      const WideFloat shift =
          get_midpoint(lower_bound_, upper_bound_) * WideFloat::power_of_two(-2);
      for (Index node = 0; node < system.size(); ++node) vector_[node] *= ratios_[node] + shift;
      update_bounds(system);
      budget.spend(std::uint64_t{system.terms.size()} + system.size());
    }
    return true;
  }

  /// Writes a system with summed pivots that has the solution of `system` with every rate divided
  /// by `divisor`, which must exceed the upper bound by more than rounding.
  void apply_diagonal_scaling(const LinearSystem& system, WideFloat divisor,
                              LinearSystem& scaled) const {
    BLOCKFREQ_ASSERT(upper_bound_ < divisor);
    scaled.reset(system.size(), system.terms.size());
    for (Index node = 0; node < system.size(); ++node) {
      WideFloat total_rate = WideFloat::zero();
      for (const Term& term : system.get_terms(node)) {
        const WideFloat rate = multiply_positive(term.rate, vector_[term.node]);
        total_rate += rate;
        if (term.node != node) scaled.add_term(term.node, rate);
      }
      const LinearSystem::Row& row = system.rows[node];
      const WideFloat scale = vector_[node] * divisor;
      scaled.finish_row(row.inflow * scale, absolute_difference(row.exit_rate * scale, total_rate));
    }
  }

 private:
  void update_bounds(const LinearSystem& system) {
    for (Index node = 0; node < system.size(); ++node) {
      WideFloat image = WideFloat::zero();
      for (const Term& term : system.get_terms(node)) {
        image += multiply_positive(term.rate, vector_[term.node]);
      }
      ratios_[node] = image / multiply_positive(system.rows[node].exit_rate, vector_[node]);
    }
    const auto [min_ratio, max_ratio] = std::minmax_element(ratios_.begin(), ratios_.end());
    lower_bound_ = (std::max)(lower_bound_, *min_ratio);
    upper_bound_ = *max_ratio;
  }

  Temporary<WideFloat> vector_;
  Temporary<WideFloat> ratios_;
  WideFloat lower_bound_ = WideFloat::zero();
  WideFloat upper_bound_ = WideFloat::zero();
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
