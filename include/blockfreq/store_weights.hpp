// Writes weights back to any host whose traits have `store_weights`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "allocator.hpp"
#include "detail/cfg/host.hpp"
#include "detail/support/buffer.hpp"
#include "numbers.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

namespace detail {

/// Returns one 64-bit weight for each of the `successor_count` edges of `block`, in the proportions
/// of `weights`; zeros if `weights` is empty. Any other size is a failure of the function `caller`.
template <class G, class Weights>
Buffer<std::uint64_t> collect_weights(const char* caller, typename Host<G>::Block block,
                                      const Weights& weights, std::size_t successor_count,
                                      Allocator allocator = {}) {
  const std::size_t weight_count =
      require_weight_count<Host<G>>({caller, "weights"}, block, weights, successor_count);
  Buffer<std::uint64_t> integers(allocator, successor_count, 0);
  if (weight_count != 0) fit_weights(weights, integers);
  return integers;
}

}  // namespace detail

/// Stores `weights` as the weights of the edges out of `block`, as exactly as the host can. A zero
/// weight stays zero and a positive one stays positive. `weights` is any range that `fit_weights`
/// takes, with one element for each successor; an empty range, or all zeros, clears the weights. It
/// is a failure, which changes nothing, if `weights` has another size or `block` is null.
template <class G, class Weights = std::initializer_list<Weight>>
void store_weights(G& graph, BlockOf<G> block, const Weights& weights, Allocator allocator = {}) {
  using Host = detail::Host<G>;
  static_assert(Host::has_store_weights,
                "store_weights: `graph` must not be const, and its GraphTraits need "
                "`store_weights(G&, Block, ArrayView<const std::uint64_t>)`");
  if (Host::is_null(block))
    detail::fault::block_outside_graph<Host>({"store_weights", "block"}, block);
  const detail::Buffer<std::uint64_t> integers = detail::collect_weights<G>(
      "store_weights", block, weights, Host::successor_count(graph, block), allocator);
  if constexpr (Host::has_store_weights) {
    Host::Traits::store_weights(graph, block, integers.span());
  }
}

BLOCKFREQ_END_NAMESPACE
