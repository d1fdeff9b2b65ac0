// Stores counts, and updates the copies of them that GCC keeps.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "../../support/buffer.hpp"
#include "store_probabilities.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::gcc {

/// GCC verifies that a call-graph node has the count of its entry block, and a call edge that of
/// its call's block.
inline void update_call_graph_counts(::function& body) {
  cgraph_node* const node = cgraph_node::get(body.decl);
  if (node == nullptr) return;
  node->count = ENTRY_BLOCK_PTR_FOR_FN(&body)->count;
  if (is_rtl(ENTRY_BLOCK_PTR_FOR_FN(&body))) return;
  for (cgraph_edge* const first : {node->callees, node->indirect_calls}) {
    for (cgraph_edge* call = first; call != nullptr; call = call->next_callee) {
      // The edges of a speculative call divide the count of one block.
      if (call->speculative || call->call_stmt == nullptr) continue;
      if (basic_block block = gimple_bb(call->call_stmt)) call->count = block->count;
    }
  }
}

/// `get_count(block)` returns a `profile_count`. It is called for all blocks before any changes.
template <class GetCount>
void store_block_counts(::function& body, GetCount get_count) {
  if (body.cfg == nullptr) return;
  Buffer<profile_count> counts(Allocator{});
  basic_block block = nullptr;
  FOR_ALL_BB_FN(block, &body) counts.push_back(get_count(block));

  profile_count max_count = counts[0];
  const profile_count* count = counts.begin();
  FOR_ALL_BB_FN(block, &body) {
    block->count = *count++;
    if (block->count.value() > max_count.value()) max_count = block->count;
  }
  body.cfg->count_max = max_count;
  // GCC decides by the counts whether a block is hot or never runs only in this state.
  if (max_count.reliable_p()) profile_status_for_fn(&body) = PROFILE_READ;
  update_call_graph_counts(body);
}

/// Sets the probabilities out of `block` from a `FlowCounts`. Flow that takes no real edge becomes
/// an implicit exit.
template <class Counts>
void store_edge_counts(basic_block block, const Counts& counts, profile_quality quality) {
  const unsigned edge_count = Branch(block).get_real_edge_count();
  std::uint64_t exit_count = counts.get_block_count(block).value();
  Buffer<std::uint64_t> weights(Allocator{});
  for (unsigned i = 0; i < edge_count; ++i) {
    weights.push_back(counts.get_edge_count(block, i).value());
    exit_count -= (std::min)(exit_count, weights.back());
  }
  if (exit_count != 0) {
    weights.push_back(exit_count);
  } else {
    for (unsigned i = 0; i < edge_count; ++i) weights[i] = counts.get_edge_weight(block, i).value();
  }
  if (!are_all_weights_zero(weights))
    store_probabilities(block, std::as_const(weights).span(), quality);
}

}  // namespace detail::gcc
BLOCKFREQ_END_NAMESPACE
