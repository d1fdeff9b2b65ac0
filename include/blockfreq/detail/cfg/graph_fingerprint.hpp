// Tells the states of a graph apart, for the graph types whose edits the library can see.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../support/fingerprint.hpp"
#include "host.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

template <class G>
struct GraphFingerprint {
  static constexpr bool is_available = valid_by_construction<G>;

  static constexpr std::uint64_t get([[maybe_unused]] const G& graph) {
    if constexpr (is_available) {
      if (graph.block_count() != 0)
        return extend_fingerprint(graph.revision(), Host<G>::epoch(graph.entry()));
    }
    return 0;
  }
};

/// Identifies a graph and its state. It is always 0 unless `GraphFingerprint<G>::is_available`.
template <class G>
constexpr std::uint64_t get_graph_fingerprint(const G& graph) {
  return GraphFingerprint<G>::get(graph);
}

/// Differs between any two blocks of a graph. It does not dereference a pointer.
template <class G>
constexpr std::uint64_t get_block_key(BlockOf<G> block) {
  if constexpr (std::is_pointer_v<BlockOf<G>>) {
    return get_address_bits(block);
  } else if constexpr (Host<G>::numbered) {
    return Host<G>::number(block);
  } else {
    return static_cast<std::uint64_t>(block);
  }
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
