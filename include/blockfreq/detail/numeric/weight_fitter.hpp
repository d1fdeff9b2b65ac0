// The one conversion from real proportions to integer weights of a limited size.
//
// A scale is identified by the weight of the heaviest edge. The largest scale is off by at most
// half a unit on each other edge, but is rarely exact: in 32 bits it turns 2:1 into
// 4294967295:2147483648. So the fitter first tries a common denominator of the proportions, found
// by continued fractions, and keeps the candidate scale with the smallest error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../../number/weight_fit.hpp"
#include "encoding.hpp"
#include "unrounded.hpp"
#include "wide_float.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The denominator of the last convergent of `numerator / denominator` that is at most `limit`.
constexpr std::uint64_t find_convergent_denominator(std::uint64_t numerator,
                                                    std::uint64_t denominator,
                                                    std::uint64_t limit) noexcept {
  std::uint64_t previous = 0;
  std::uint64_t current = 1;
  while (numerator != 0) {
    const std::uint64_t term = denominator / numerator;
    if (term > limit || term * current > limit - previous) break;
    const std::uint64_t next = term * current + previous;
    previous = current;
    current = next;
    const std::uint64_t remainder = denominator % numerator;
    denominator = numerator;
    numerator = remainder;
  }
  return current;
}

/// Which candidate scales a WeightFitter tries.
enum class ScaleSearch : std::uint8_t {
  basic,     ///< A common denominator and the largest scale, as `fit_weights` documents.
  extended,  ///< Three more, with which most three-way branches are accurate to 1e-12 in 32 bits.
};

/// Fits the proportions that `for_each(visit)` passes to `visit`, as WideFloats, to weights of at
/// most `limit`, which must be positive. `for_each` is called several times. Proportions that are
/// integers within `limit` are kept; otherwise 0 stays 0 and a positive one stays positive.
template <class ForEach>
class WeightFitter {
 public:
  constexpr WeightFitter(ForEach for_each, std::uint64_t limit) noexcept
      : for_each_(for_each), limit_(limit) {
    BLOCKFREQ_ASSERT(limit != 0);
    for_each_([&](WideFloat proportion) {
      if (proportion.is_zero()) return;
      const Unrounded value = unrounded(proportion);
      needs_scaling_ = needs_scaling_ || value.too_large || value.inexact || value.whole > limit;
      if (heaviest_ < proportion) heaviest_ = proportion;
      if (lightest_.is_zero() || proportion < lightest_) lightest_ = proportion;
    });
  }

  constexpr bool needs_scaling() const noexcept { return needs_scaling_; }

  /// Writes one weight for each proportion. Each proportion is read for the last time before its
  /// weight is written, so `output` may point to the input.
  template <class Iterator>
  constexpr WeightFit write_weights(Iterator output, ScaleSearch search) const noexcept {
    using Element = std::decay_t<decltype(*output)>;
    const bool clamped = needs_scaling_ && scale_proportion(lightest_, limit_).clamped;
    // A smaller scale cannot help a weight that is too small at the largest.
    const Candidate best = !needs_scaling_ ? Candidate()
                           : clamped       ? evaluate_scale(limit_)
                                           : find_best_scale(search);
    for_each_([&](WideFloat proportion) {
      *output = static_cast<Element>(needs_scaling_ ? scale_proportion(proportion, best.scale).value
                                                    : unrounded(proportion).whole);
      ++output;
    });
    return {best.error, clamped};
  }

 private:
  struct Candidate {
    std::uint64_t scale = 0;
    Ratio error;
  };

  /// Two rounded frequencies can be this far from their true proportion. Within it, 9:1 is a
  /// better result than two 20-digit weights.
  static constexpr Ratio negligible_error =
      NumberAccess::round<Ratio>(WideFloat::power_of_two(-47));

  /// A larger denominator would fit the rounding errors of the proportions, and its products could
  /// overflow.
  static constexpr std::uint64_t clamp_denominator(std::uint64_t bound) noexcept {
    return bound < UINT32_MAX ? bound : UINT32_MAX;
  }

  constexpr Candidate find_best_scale(ScaleSearch search) const noexcept {
    Candidate best = evaluate_scale(find_common_denominator(limit_));
    if (best.error <= negligible_error) return best;
    // Returns whether the search can stop.
    const auto try_scale = [&](std::uint64_t scale) {
      if (scale == 0 || scale > limit_) return false;
      const Candidate candidate = evaluate_scale(scale);
      if (candidate.error < best.error) best = candidate;
      return best.error <= negligible_error;
    };
    const bool extended = search == ScaleSearch::extended;
    if (extended && try_scale(find_scale_exact_for_lightest())) return best;
    if (try_scale(limit_) || !extended) return best;
    if (!try_scale(find_scale_preserving_integers())) try_scale(find_balanced_denominator());
    return best;
  }

  constexpr Checked<std::uint64_t> scale_proportion(WideFloat proportion,
                                                    std::uint64_t scale) const noexcept {
    if (proportion.is_zero()) return {};
    const Uint128 product = shift_right(multiply_wide(proportion.significand, scale),
                                        heaviest_.exponent - proportion.exponent);
    const Unrounded scaled = unrounded_quotient(product, heaviest_.significand);
    if (scaled.whole == 0) return {1, true};
    return {IntegerEncoding::round_steps(scaled).value};
  }

  constexpr Candidate evaluate_scale(std::uint64_t scale) const noexcept {
    WideFloat max_error = WideFloat::zero();
    for_each_([&](WideFloat proportion) {
      if (proportion.is_zero()) return;
      const WideFloat actual = WideFloat::of(scale_proportion(proportion, scale).value) * heaviest_;
      const WideFloat expected = proportion * WideFloat::of(scale);
      const WideFloat error = absolute_difference(actual, expected) / expected;
      if (max_error < error) max_error = error;
    });
    return {scale, NumberAccess::round<Ratio>(max_error)};
  }

  /// A scale of at most `bound` that makes every weight exact, if one below 2^32 does. Otherwise
  /// each proportion in turn gets the best factor that fits. A `first_factor` other than 1 replaces
  /// the factor of the first proportion that needs one.
  constexpr std::uint64_t find_common_denominator(std::uint64_t bound,
                                                  std::uint64_t first_factor = 1) const noexcept {
    bound = clamp_denominator(bound);
    std::uint64_t common = first_factor;
    bool skip_next = first_factor != 1;
    for_each_([&](WideFloat proportion) {
      if (proportion.is_zero() || proportion == heaviest_) return;
      if (!skip_next) {
        const Uint128 scaled = multiply_wide(align_significand(heaviest_, proportion), common);
        common *= find_convergent_denominator(divide_wide(scaled, heaviest_.significand).remainder,
                                              heaviest_.significand, bound / common);
      }
      skip_next = false;
    });
    return common;
  }

  /// In `find_common_denominator` the first proportion uses up every bit. With three edges in 32
  /// bits, reserving 11 makes the second as accurate as the first.
  constexpr std::uint64_t find_balanced_denominator() const noexcept {
    return find_common_denominator(limit_,
                                   find_common_denominator((clamp_denominator(limit_) >> 11) + 1));
  }

  /// Rounding has the largest relative effect on the lightest edge. At this scale its weight is an
  /// integer, and the heavier edges take the error.
  constexpr std::uint64_t find_scale_exact_for_lightest() const noexcept {
    const std::uint64_t weight = unrounded(lightest_ / heaviest_ * WideFloat::of(limit_)).whole;
    return IntegerEncoding::round(heaviest_ * (WideFloat::of(weight) / lightest_)).value;
  }

  /// An integer multiplier keeps integer proportions exact. This one comes closest to making the
  /// first other proportion an integer too. Returns 0 if there is no such proportion.
  constexpr std::uint64_t find_scale_preserving_integers() const noexcept {
    const Unrounded headroom = unrounded(WideFloat::of(limit_) / heaviest_);
    const std::uint64_t bound = clamp_denominator(headroom.too_large ? UINT64_MAX : headroom.whole);
    std::uint64_t multiplier = 0;
    for_each_([&](WideFloat proportion) {
      const Unrounded value = unrounded(proportion);
      if (multiplier != 0 || !value.inexact) return;
      const WideFloat fraction = absolute_difference(proportion, WideFloat::of(value.whole));
      multiplier = find_convergent_denominator(unrounded(times_power_of_two(fraction, 63)).whole,
                                               WideFloat::top_bit, bound);
    });
    return IntegerEncoding::round(heaviest_ * WideFloat::of(multiplier)).value;
  }

  ForEach for_each_;
  std::uint64_t limit_;
  WideFloat heaviest_ = WideFloat::zero();
  WideFloat lightest_ = WideFloat::zero();
  bool needs_scaling_ = false;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
