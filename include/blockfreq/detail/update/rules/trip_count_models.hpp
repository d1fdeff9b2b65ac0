// The weights and frequencies of the loops and tests that a counted loop is split into.
//
// A latch that repeats with probability `c` implies a geometric trip count: `n` has probability
// `(1 - c) c^(n - 1)`. Every number here is an exact expectation under that distribution, so the
// body and each exit keep their flow. `1 - c^k` is computed as `(1 - c) S(c, k)`, where `S(c, k)`
// is the sum of the first `k` powers of `c`, so that nothing is subtracted.
#pragma once

#include <cstddef>

#include "primitives.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// `ratio^n`, and `S(ratio, n)`; by default for `n = 0`.
struct GeometricSeries {
  Amount power = 1;
  Amount sum;

  constexpr GeometricSeries add_term(Amount ratio) const { return {power * ratio, sum + power}; }
};

constexpr GeometricSeries compute_series(Amount ratio, std::size_t term_count) {
  GeometricSeries series;
  for (std::size_t i = 0; i < term_count; ++i) series = series.add_term(ratio);
  return series;
}

/// The odds that at least `count` more iterations follow, where `latch` is `c : 1 - c`.
constexpr Odds compute_survival_odds(Odds latch, std::size_t count) {
  const GeometricSeries series = compute_series(latch.first, count);
  return {series.power, latch.second * series.sum};
}

/// An unrolled loop and its remainder loop. A share multiplies the original frequencies.
struct RemainderModel {
  /// Enters the first of the two loops, or skips it.
  Odds guard;
  /// Enters the second, or skips it.
  Odds check;
  /// Each repeats, or exits.
  Odds unrolled_latch;
  Odds remainder_latch;
  Amount first_copy_share;
  Amount remainder_share;
  /// Of the header's frequency.
  Amount check_share;
};

/// An iteration reaches the latch with `latch_probability`, and leaves by any exit, the latch's
/// included, with `exit_probability`.
constexpr RemainderModel compute_remainder_model(bool is_remainder_first, std::size_t factor,
                                                 Odds latch, Amount latch_probability,
                                                 Amount exit_probability) {
  const Amount repeat = latch.first;
  const Amount stop = latch.second;
  const Amount back_edge_probability = latch_probability * repeat;
  // The remainder is r < factor with a probability in proportion to repeat^(r - 1). Both series end
  // with factor - 1 terms.
  GeometricSeries count_series;
  GeometricSeries iteration_series;
  Amount remainder_iterations;
  Amount remainder_back_edges;
  for (std::size_t r = 1; r < factor; ++r) {
    remainder_back_edges = remainder_iterations * repeat;
    count_series = count_series.add_term(repeat);
    iteration_series = iteration_series.add_term(back_edge_probability);
    remainder_iterations = remainder_iterations * back_edge_probability + count_series.sum;
  }
  const GeometricSeries pass_series = count_series.add_term(repeat);
  const Amount pass_iterations = iteration_series.add_term(back_edge_probability).sum;

  RemainderModel model;
  model.unrolled_latch = {pass_series.power, stop * pass_series.sum};
  model.remainder_latch = {remainder_back_edges, iteration_series.sum};
  if (is_remainder_first) {
    const Amount completed = latch_probability * iteration_series.sum;
    model.guard = {count_series.sum, count_series.power};
    model.check = {completed * pass_series.power + count_series.power,
                   completed * stop * pass_series.sum};
    model.first_copy_share = model.check.first / (pass_series.sum * pass_iterations);
    model.remainder_share = exit_probability * remainder_iterations / pass_series.sum;
    model.check_share = exit_probability * (completed + count_series.power) / pass_series.sum;
  } else {
    model.guard = {count_series.power, stop * count_series.sum};
    model.check = {repeat * count_series.sum, 1};
    model.first_copy_share = count_series.power / pass_iterations;
    const Amount completed =
        model.first_copy_share * compute_series(latch_probability, factor).power * stop;
    model.remainder_share = (exit_probability * stop + completed * repeat) * remainder_iterations;
    model.check_share = completed * pass_series.sum;
  }
  return model;
}

/// A vector loop, a vector epilogue and a scalar loop. The first of each test's odds is that more
/// iterations are left.
struct VectorModel {
  Odds guard;
  Odds width_check;
  Odds remainder_check;
  Odds epilogue_check;
  Odds scalar_check;
  Odds vector_latch;
  Odds epilogue_latch;
  Odds scalar_latch;
  Amount vector_share;
  Amount epilogue_share;
  Amount scalar_share;
};

/// `2 <= epilogue_width <= width`. If the two are equal, there is no epilogue.
constexpr VectorModel compute_vector_model(Odds latch, std::size_t width,
                                           std::size_t epilogue_width) {
  const Amount repeat = latch.first;
  const GeometricSeries before_epilogue = compute_series(repeat, epilogue_width - 1);
  const GeometricSeries before_vector = compute_series(repeat, width - 1);
  const Amount normalizer = before_vector.add_term(repeat).sum;

  VectorModel model;
  model.guard = compute_survival_odds(latch, epilogue_width - 1);
  model.width_check = compute_survival_odds(latch, width - epilogue_width);
  model.vector_latch = compute_survival_odds(latch, width);
  model.remainder_check = {repeat * before_vector.sum, 1};
  model.epilogue_check = {
      before_epilogue.power * compute_series(repeat, width - epilogue_width).sum,
      before_epilogue.sum};

  // The trip count modulo `width` is r > 0 with probability repeat^(r - 1) / normalizer. The
  // epilogue's odds are relative to r = epilogue_width, so that they are defined if `repeat` is 0.
  Amount scalar_term = 1;
  Amount epilogue_term = 1;
  for (std::size_t r = 1; r < width; ++r, scalar_term *= repeat) {
    const std::size_t scalar_count = r % epilogue_width;
    if (scalar_count != 0) {
      model.scalar_latch.first += scalar_term * (scalar_count - 1);
      model.scalar_latch.second += scalar_term;
    }
    if (r < epilogue_width) continue;
    model.epilogue_latch.first += epilogue_term * (r / epilogue_width - 1);
    model.epilogue_latch.second += epilogue_term;
    (scalar_count != 0 ? model.scalar_check.first : model.scalar_check.second) += epilogue_term;
    epilogue_term *= repeat;
  }

  // The original header runs 1 / (1 - repeat) times per entry.
  const Amount scale = latch.second / normalizer;
  model.vector_share = before_vector.power / normalizer;
  model.epilogue_share =
      scale * before_epilogue.power * (model.epilogue_latch.first + model.epilogue_latch.second);
  model.scalar_share = scale * (model.scalar_latch.first + model.scalar_latch.second);
  return model;
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
