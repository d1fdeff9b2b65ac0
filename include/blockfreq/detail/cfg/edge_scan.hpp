// Reads all of a graph's edges in one go.
#pragma once

#include <cstddef>

#include "../support/config.hpp"
#include "host.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Reads the edges block by block, through the traits.
template <class G>
struct SequentialEdgeScan {
  /// Starts loading the arrays of a graph that is `valid_by_construction`.
  static constexpr void prefetch(const G& /*graph*/) {}

  /// Calls `visit(block, count, next)` once for each block, in any order. Each call of `next()`
  /// gives the `target` and `weight` of the next of `count` edges. A lone edge's weight is ignored.
  template <class Visit>
  BLOCKFREQ_INLINE static constexpr void run(const G& graph, Visit&& visit) {
    Host<G>::for_each_block(graph, [&](typename Host<G>::Block block) BLOCKFREQ_INLINE_LAMBDA {
      Host<G>::with_edges(graph, block, [&](std::size_t count, auto next) BLOCKFREQ_INLINE_LAMBDA {
        visit(block, count, next);
      });
    });
  }
};

/// An adapter specialises this if its host is read faster in batches than block by block. It is not
/// a trait, so that traits which derive from the adapter's and change the weights do not inherit
/// it.
template <class G>
struct EdgeScan : SequentialEdgeScan<G> {};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
