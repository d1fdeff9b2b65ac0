// The types that inference exchanges with its callers.
#pragma once

#include <cstdint>

#include "../estimate/estimator_interface.hpp"
#include "flow_network.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// A graph with weights for every branch, and the structures that inference derives from it.
struct InferenceGraph {
  const IndexGraph& graph;
  const CanonicalOrder& order;
  const LoopOrder& loops;
  const FlowNetwork& network;
  /// By edge index of `graph`.
  ArrayView<const EdgeGuess> guesses;

  /// The innermost loop around the block at a canonical position.
  Index get_loop(Index block) const { return loops.loop_of(order.get_slot(block)); }
  bool is_in_loop(Index block, Index loop) const {
    return loops.contains(loop, order.get_slot(block));
  }
};

/// The flow of each arc of a network.
struct NetworkFlow {
  Temporary<std::uint64_t> flows;
  /// Every observed arc has exactly its observed flow.
  bool matches_observations;
  /// The flows were scaled down to fit in 64 bits.
  bool is_saturated;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
