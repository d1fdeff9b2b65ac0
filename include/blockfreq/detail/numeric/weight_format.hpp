// Writes weights in the form that a host stores, and measures them as `propagate` will read them.
#pragma once

#include <cstdint>

#include "../../array_view.hpp"
#include "weight_fitter.hpp"
#include "weight_normalizer.hpp"
#include "zero_weight_rule.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// How a host stores one block's weights. In both functions, `get_weight(i)` returns the effective
/// weight of edge `i` as a WideFloat (see ZeroWeightRule), and the result is the largest relative
/// error of an edge's probability. An edge that must never be taken, and is, has an error of 1.
struct WeightFormat {
  enum class Storage : std::uint8_t { weights, probabilities, nothing };

  std::uint64_t limit = UINT64_MAX;
  bool zero_is_rare = false;
  Storage storage = Storage::weights;

  /// Fills `weights`. Effective weights that are integers keep their values, which may be counts.
  template <class GetWeight, class Element>
  constexpr WideFloat write_weights(GetWeight get_weight, ArrayView<Element> weights) const {
    // The fitter reads `as_zero` as 0.
    const auto make_fitter = [&](WideFloat as_zero) {
      const auto for_each = [get_weight, as_zero, edge_count = weights.size()](auto visit) {
        for (std::uint32_t i = 0; i < edge_count; ++i) {
          const WideFloat weight = get_weight(i);
          visit(weight == as_zero ? WideFloat::zero() : weight);
        }
      };
      return WeightFitter(for_each, limit);
    };
    // A stored zero is worth `rare_weight` only while the other weights keep their scale.
    const auto fitter = make_fitter(ZeroWeightRule(false, zero_is_rare).get_zero_weight());
    (zero_is_rare && fitter.needs_scaling() ? make_fitter(WideFloat::zero()) : fitter)
        .write_weights(weights.begin(), ScaleSearch::extended);
    const bool exact = !fitter.needs_scaling() && storage == Storage::weights && !zero_is_rare;
    return exact ? WideFloat::zero() : measure_error(get_weight, weights);
  }

  /// Measures `weights` without changing them.
  template <class GetWeight, class Element>
  constexpr WideFloat measure_error(GetWeight get_weight, ArrayView<Element> weights) const {
    const auto get_stored = [&](std::uint32_t i) -> std::uint64_t {
      return storage == Storage::nothing ? 0 : weights[i];
    };
    WideFloat total = WideFloat::zero();
    WeightNormalizer normalizer;
    for (std::uint32_t i = 0; i < weights.size(); ++i) {
      total += get_weight(i);
      normalizer.add(get_stored(i));
    }
    if (total.is_zero()) return total;
    normalizer.finish(zero_is_rare);

    WideFloat max_error = WideFloat::zero();
    for (std::uint32_t i = 0; i < weights.size(); ++i) {
      WideFloat actual = normalizer.probability(get_stored(i));
      if (storage == Storage::probabilities) {
        actual = NumberAccess::widen(NumberAccess::round<BranchProbability>(actual));
      }
      const WideFloat expected = get_weight(i);
      const WideFloat error = expected.is_zero()
                                  ? WideFloat::of(actual.is_zero() ? 0U : 1U)
                                  : absolute_difference(actual * total, expected) / expected;
      if (max_error < error) max_error = error;
    }
    return max_error;
  }
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
