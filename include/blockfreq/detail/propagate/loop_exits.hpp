// Holds the flow on the exit edges of the open loops until the pass reaches the targets.
//
// Exits move outward in a list. In a deep nest that could take quadratic time, so after a linear
// number of moves, long lists go into a heap that is scaled as a whole. The heap is ordered by the
// depth of the loop in which each exit ends.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../cfg/loop_forest.hpp"
#include "../linear/solver_context.hpp"
#include "heap_flow.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// A stack of exit sets, one for each open loop. The function itself has depth 0.
class LoopExits {
 public:
  struct Exit {
    WideFloat flow;
    Index target;
    /// Used while sorting.
    Index next = no_index;
  };

  /// The exits of one loop: `listed` from `first` on, and a heap.
  struct Set {
    Index first;
    Index heap = no_index;
  };

  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 LoopExits(Scratch& scratch, const LoopForest& forest,
                                                   Index edge_count)
      : listed(scratch, std::size_t{2} * max_list_size + forest.max_loop_count()),
        forest_(forest),
        open_depths_(scratch, forest.node_count(), no_index),
        list_indices_(scratch),
        heaps_(scratch),
        buckets_(scratch),
        move_budget_{std::uint64_t{8} * edge_count} {
    listed.clear();
  }

  BLOCKFREQ_INLINE constexpr void open_loop(Index header, Index depth) {
    open_depths_[header] = depth;
  }
  BLOCKFREQ_INLINE constexpr void close_loop(Index header) { open_depths_[header] = no_index; }

  /// `set` must be the innermost one.
  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 void add(const Set& set, Index target, WideFloat flow) {
    BLOCKFREQ_ASSERT(set.first <= listed.size());
    if (BLOCKFREQ_UNLIKELY(listed.full())) grow_list(set.first);
    listed.push_back({flow, target});
  }

  constexpr ArrayView<Exit> get_listed_from(Index first) {
    return listed.span(first, listed.size());
  }

  constexpr WideFloat get_heap_flow(Index heap) {
    return heap == no_index ? WideFloat::zero() : heaps_.top(heap).subtree_flow;
  }

  /// Scales `heap` and moves it into `outer`.
  BLOCKFREQ_CONSTEXPR20 void merge_scaled_heap(Index heap, WideFloat factor, Set& outer) {
    if (heap == no_index) return;
    heaps_.top(heap).scale(factor);
    heaps_.merge(outer.heap, heap);
  }

  /// Moves the exits that end in the loop at `depth` from the heap of the last set to its list.
  BLOCKFREQ_NOINLINE BLOCKFREQ_CONSTEXPR20 void pop_exits_at_depth(Set& set, Index depth) {
    while (set.heap != no_index && heaps_.top(set.heap).key == depth) {
      const HeapFlow exit = heaps_.pop(set.heap);
      add(set, exit.target, exit.flow);
    }
  }

  /// Moves the listed exits from `first` on into the heap of `set`, at `depth`, if they are many.
  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 void limit_list_size(Index first, Set& set, Index depth) {
    const Index count = listed.size() - first;
    if (count <= max_list_size) return;
    move_budget_.spend(count);
    if (move_budget_.is_exhausted()) move_to_heap(first, set, depth);
  }

  Temporary<Exit> listed;

 private:
  static constexpr Index max_list_size = 16;

  /// The depth of the open loop in which an edge to `target` ends.
  constexpr Index get_target_loop_depth(Index target) const {
    const Index own = open_depths_[target];
    return own != no_index ? own : open_depths_[forest_.get_header(target)];
  }

  /// Adds up the exits from `first` on that have the same target.
  BLOCKFREQ_CONSTEXPR20 void merge_targets(Index first) {
    list_indices_.resize(forest_.node_count(), no_index);
    Index distinct_end = first;
    for (const Exit exit : get_listed_from(first)) {
      Index& index = list_indices_[exit.target];
      if (index >= first && index < distinct_end && listed[index].target == exit.target) {
        listed[index].flow += exit.flow;
      } else {
        index = distinct_end++;
        listed[index] = exit;
      }
    }
    listed.truncate(distinct_end);
  }

  /// Keeps the list's memory in proportion to the blocks, however many edges lead to each.
  BLOCKFREQ_NOINLINE BLOCKFREQ_CONSTEXPR20 void grow_list(Index first) {
    merge_targets(first);
    listed.reserve_exactly(std::size_t{listed.size()} + listed.size() / 4 + max_list_size);
  }

  /// Exits are pushed in bucket order, outermost target first, so that each pop takes constant
  /// time.
  BLOCKFREQ_NOINLINE BLOCKFREQ_CONSTEXPR20 void move_to_heap(Index first, Set& set, Index depth) {
    merge_targets(first);
    const ArrayView<Exit> exits = get_listed_from(first);
    buckets_.assign(exits.size(), no_index);
    const Index depths_per_bucket = depth / exits.size() + 1;
    for (Index i = 0; i < exits.size(); ++i) {
      Index& bucket = buckets_[get_target_loop_depth(exits[i].target) / depths_per_bucket];
      exits[i].next = bucket;
      bucket = i;
    }
    for (const Index bucket : buckets_) {
      for (Index i = bucket; i != no_index; i = exits[i].next) {
        const Index target = exits[i].target;
        heaps_.push(set.heap, HeapFlow::of(get_target_loop_depth(target), target, exits[i].flow));
      }
    }
    listed.truncate(first);
  }

  const LoopForest& forest_;
  /// By node: the depth of the open loop that it is the header of, or `no_index`.
  Temporary<Index> open_depths_;
  /// By node: where `merge_targets` last put it in `listed`. Allocated on first use.
  Temporary<Index> list_indices_;
  SkewHeaps<HeapFlow> heaps_;
  Temporary<Index> buckets_;
  Budget move_budget_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
