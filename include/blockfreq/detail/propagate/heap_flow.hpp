// Flow in a skew heap, with a lazy scale factor.
#pragma once

#include "../numeric/wide_float.hpp"
#include "../support/skew_heap.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// A heap item that carries flow. A whole heap is summed or scaled in constant time.
struct HeapFlow {
  WideFloat flow;
  WideFloat subtree_flow;
  /// A factor that this node has taken and its children have not.
  WideFloat pending_factor;
  Index key;
  Index target;

  static constexpr HeapFlow of(Index key, Index target, WideFloat flow) {
    return {flow, flow, WideFloat::one(), key, target};
  }

  constexpr void scale(WideFloat factor) {
    flow *= factor;
    subtree_flow *= factor;
    pending_factor *= factor;
  }

  constexpr void merge_subtree_sum(const HeapFlow& other) { subtree_flow += other.subtree_flow; }

  constexpr void push_down_lazy_factor(HeapFlow* left, HeapFlow* right) {
    if (pending_factor == WideFloat::one()) return;
    if (left != nullptr) left->scale(pending_factor);
    if (right != nullptr) right->scale(pending_factor);
    pending_factor = WideFloat::one();
  }
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
