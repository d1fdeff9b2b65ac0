// Converts the effective weights of a draft into the integers that the host will store.
#pragma once

#include <algorithm>
#include <cstdint>

#include "../numeric/weight_format.hpp"
#include "overlay_data.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The largest relative error of a probability that counts as exact: 1e-12.
inline constexpr WideFloat weight_tolerance = WideFloat::one() / WideFloat::of(1'000'000'000'000U);

struct WeightRounding {
  /// The largest relative error of a probability.
  WideFloat max_error = WideFloat::zero();
  /// Some block gets no weights, although it should not split evenly.
  bool has_wrong_even_split = false;
};

/// Sets the stored weights of a complete `node`, and returns the error of its probabilities.
BLOCKFREQ_NOINLINE inline WideFloat write_stored_weights(Scratch& scratch, OverlayData& data,
                                                         const OverlayNode& node,
                                                         const WeightFormat& format,
                                                         bool stores_zeros) {
  const ArrayView<OverlayEdge> edges = data.get_edges(node);
  const auto get_weight = [&](Index i) { return edges[i].weight; };
  Temporary<std::uint64_t> weights(scratch, edges.size(), 0);
  const WideFloat error = stores_zeros ? format.measure_error(get_weight, weights.span())
                                       : format.write_weights(get_weight, weights.span());
  for (Index i = 0; i < edges.size(); ++i) edges[i].stored_weight = weights[i];
  return error;
}

/// Sets `omits_weights`, `is_guessed` and the stored weights of a rewired, complete `node`.
BLOCKFREQ_INLINE inline void round_weights(Scratch& scratch, OverlayData& data, OverlayNode& node,
                                           const WeightFormat& format, WeightRounding& rounding) {
  const Provenance& provenance = data.provenance;
  const bool is_derived = node.source == WeightSource::derived;
  const bool is_executed = !node.frequency.is_zero();
  const bool is_guess = node.source == WeightSource::guessed ||
                        (is_derived && node.edge_count > 1 && provenance.depends_on_guesses());
  const bool stores_zeros =
      is_derived && !is_guess && provenance.should_omit_weights(node.edge_count, is_executed);
  const bool is_absent = stores_zeros || node.source == WeightSource::absent;
  node.is_guessed = node.edge_count > 1 && (is_guess || is_absent);
  node.omits_weights =
      is_absent || (is_guess && !(is_derived && provenance.depends_on_explicit_weights()));
  if (node.source == WeightSource::absent || node.edge_count == 0) return;

  const ArrayView<OverlayEdge> edges = data.get_edges(node);
  if (node.edge_count == 1 && (node.omits_weights || edges[0].weight == WideFloat::one())) {
    edges[0].stored_weight = node.omits_weights ? 0 : 1;
    return;
  }
  const auto fits = [&](const OverlayEdge& edge) { return edge.stored_weight <= format.limit; };
  if (!node.is_reweighted && (is_guess || std::all_of(edges.begin(), edges.end(), fits))) return;

  // Only an Estimate stores a guess, so the width of the host does not apply.
  const bool is_for_estimate = is_guess && node.omits_weights;
  const WideFloat error = write_stored_weights(
      scratch, data, node, is_for_estimate ? WeightFormat{UINT64_MAX, format.zero_is_rare} : format,
      stores_zeros);
  if (!node.is_reweighted || (stores_zeros && !is_executed)) return;
  rounding.has_wrong_even_split |= stores_zeros && weight_tolerance < error;
  if (rounding.max_error < error) rounding.max_error = error;
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
