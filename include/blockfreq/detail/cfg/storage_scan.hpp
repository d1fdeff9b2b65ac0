// Reads the arrays of a Graph directly, without checking each handle.
#pragma once

#include <cstdint>

#include "../support/prefetch.hpp"
#include "edge_scan.hpp"
#include "graph_storage.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The base of `EdgeScan<Graph>`. `G` is Graph, which is not complete here.
template <class G>
struct StorageScan {
  /// The three arrays are separate allocations, so their first cache misses can overlap.
  BLOCKFREQ_INLINE static constexpr void prefetch(const G& graph) {
    prefetch_lines<12>(graph.data_.slots.begin());
    prefetch_lines<6>(graph.data_.targets.begin());
    prefetch_lines<12>(graph.data_.weights.begin());
  }

  template <class Visit>
  BLOCKFREQ_INLINE static constexpr void run(const G& graph, Visit&& visit) {
    struct Edge {
      typename G::Block target;
      std::uint64_t weight;
    };
    const GraphStorage& storage = graph.data_;
    const Index* const targets = storage.targets.begin();
    const std::uint64_t* const weights = storage.weights.begin();
    for (Index number = 0, end = storage.slots.size(); number < end; ++number) {
      if (BLOCKFREQ_UNLIKELY(storage.is_hole(number))) continue;
      Index next_edge = storage.slots[number].first_edge;
      visit(graph.get_handle(number), storage.slots[number].edge_count,
            [&]() BLOCKFREQ_INLINE_LAMBDA {
              const Index edge = next_edge++;
              return Edge{graph.get_handle(targets[edge]), weights[edge]};
            });
    }
  }
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
