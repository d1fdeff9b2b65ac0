// How a host stores the weights that a plan gives it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../cfg/host.hpp"
#include "../numeric/weight_format.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

template <class G>
constexpr WeightFormat get_weight_format(bool zero_is_rare) {
  using Storage = WeightFormat::Storage;
  const Storage other = Host<G>::has_probabilities ? Storage::probabilities : Storage::nothing;
  return {UINT64_MAX >> (64 - Host<G>::weight_bits), zero_is_rare,
          Host<G>::has_weights ? Storage::weights : other};
}

/// Copies the successors of `block` into the empty `targets`, and its stored weights, at the width
/// of the host, into `weights`.
template <class G, class Element>
void read_stored_edges(const G& graph, BlockOf<G> block, Buffer<BlockOf<G>>& targets,
                       Buffer<Element>& weights) {
  Host<G>::for_each_edge(graph, block, [&](std::size_t, BlockOf<G> target, std::uint64_t) {
    targets.push_back(target);
  });
  weights.assign(targets.size(), 0);
  if (!Host<G>::has_stored_weights(graph, block)) return;
  get_weight_format<G>(false).write_weights(
      [&](Index i) { return WideFloat::of(Host<G>::get_stored_weight(graph, block, i)); },
      weights.span());
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
