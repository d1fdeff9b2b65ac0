// The flow-preserving operations that the rules are built from. Each edits a Draft, and sets the
// frequencies of the blocks that it adds or takes flow from.
//
//   insert_block, insert_branch   put a new block on a set of edges
//   extract_tail                  moves the successors of one or more blocks to a new block
//   eliminate_inflow              removes a block from the paths through some of its edges
//   clone_region, clone_loop      copy a set of blocks, with a share of their flow
//   expand_branch                 replaces a branch by a tree of branches
//
// Rules that only edit one block's successor list use Draft directly.
#pragma once

#include <cstddef>

#include "../../../update/region.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The relative weights of the two successors of a branch.
struct Odds {
  Amount first;
  Amount second;
};

template <class G>
void add_branch_edges(Draft<G>& draft, DraftBlock block, DraftBlock first, DraftBlock second,
                      Odds odds) {
  draft.add_edge(block, first, odds.first);
  draft.add_edge(block, second, odds.second);
}

/// Gives `edge` the odds `odds.first` against the other edges of its block.
template <class G>
void set_odds(Draft<G>& draft, DraftEdge edge, Odds odds) {
  draft.set_odds(edge, odds.first, odds.second);
}

/// Replaces the successors of `block` by `target`.
template <class G>
void replace_with_jump(Draft<G>& draft, DraftBlock block, DraftBlock target) {
  draft.clear_edges(block);
  draft.add_edge(block, target);
}

/// Retargets `edges` to a new block that jumps to `target`.
template <class G>
DraftBlock insert_block(Draft<G>& draft, ArrayView<const DraftEdge> edges, DraftBlock target) {
  const DraftBlock block = draft.intercept(edges);
  draft.add_edge(block, target);
  return block;
}

/// Retargets `edges` to a new block that branches to `first` and `second`.
template <class G>
DraftBlock insert_branch(Draft<G>& draft, ArrayView<const DraftEdge> edges, DraftBlock first,
                         DraftBlock second, Odds odds) {
  const DraftBlock block = draft.intercept(edges);
  add_branch_edges(draft, block, first, second, odds);
  return block;
}

/// Moves the successors that all of `blocks` have to a new block, to which each of them then jumps.
/// The probabilities of several blocks are averaged by frequency, or equally if none of them runs.
template <class G>
DraftBlock extract_tail(Draft<G>& draft, ArrayView<const DraftBlock> blocks) {
  Amount frequency;
  for (const DraftBlock block : blocks) frequency += draft.frequency(block);
  const DraftBlock tail = draft.add_block(frequency);
  if (blocks.size() == 1) {
    draft.copy_edges(blocks[0], tail);
  } else {
    for (std::size_t i = 0; i < draft.successor_count(blocks[0]); ++i) {
      Amount weight;
      for (const DraftBlock block : blocks) {
        weight += frequency.is_zero() ? draft.probability({block, i}) : draft.flow({block, i});
      }
      draft.add_edge(tail, draft.target({blocks[0], i}), weight);
    }
  }
  for (const DraftBlock block : blocks) replace_with_jump(draft, block, tail);
  return tail;
}

/// Takes the selected edges of `inflow` away from `block`, which is erased if it has no others.
/// The caller gives those edges the targets and probabilities that they had through `block`.
template <class G>
void eliminate_inflow(Draft<G>& draft, DraftBlock block, const Inflow& inflow) {
  draft.set_frequency(block, inflow.remaining_flow);
  if (!inflow.has_other_edges) draft.erase(block);
}

/// Retargets `edges`, which lead to the head of `region`, to a copy of the region. `remaining_flow`
/// is the sum of the head's other incoming edges. The copy's back edges lead to the original head.
template <class G>
void clone_region(Draft<G>& draft, const Region<G>& region, ArrayView<const DraftEdge> edges,
                  Amount remaining_flow) {
  const Amount moved_flow = draft.flow(edges);
  const auto copy = region.copy(moved_flow / (moved_flow + remaining_flow));
  region.redirect_back_edges(copy, region.head());
  region.scale(remaining_flow / (moved_flow + remaining_flow));
  draft.retarget(edges, copy.head());
}

/// Adds `count` copies of `loop`, of which copy `k` has the share `first_share * ratio^k`. The back
/// edges of each lead to the next, and those of the last to the original header.
template <class G>
Buffer<typename Region<G>::Copy> clone_loop(Draft<G>& draft, const Region<G>& loop,
                                            std::size_t count, Amount first_share, Amount ratio) {
  Buffer<typename Region<G>::Copy> copies(draft.allocator());
  Amount share = first_share;
  for (std::size_t i = 0; i < count; ++i, share *= ratio) {
    const auto copy = loop.copy(share);
    if (i != 0) loop.redirect_back_edges(copies.back(), copy.head());
    copies.push_back(copy);
  }
  if (count != 0) loop.redirect_back_edges(copies.back(), loop.head());
  return copies;
}

/// One edge of a decision tree. Test 0 is the root.
struct TreeEdge {
  static TreeEdge to_test(std::size_t source, std::size_t test) { return {source, test, true, {}}; }
  static TreeEdge to_successor(std::size_t source, std::size_t position, Amount share = 1) {
    return {source, position, false, share};
  }

  std::size_t source_test;
  /// A later test, or a successor position of the original branch.
  std::size_t target_index;
  bool leads_to_test;
  /// The part of the original successor's weight that this edge carries.
  Amount share;
};

/// Replaces the branch in `tree_root` by a decision tree, with one new block for each test but the
/// first. `edges` is ordered by `source_test` and then by successor position, and the shares of
/// each original successor add up to 1.
template <class G>
void expand_branch(Draft<G>& draft, DraftBlock tree_root, ArrayView<const TreeEdge> edges) {
  struct WeightedBlock {
    DraftBlock block;
    Amount weight;
  };
  Buffer<WeightedBlock> tests(draft.allocator());
  tests.push_back({tree_root, {}});
  while (tests.size() <= edges[edges.size() - 1].source_test) {
    tests.push_back({draft.add_block(0), {}});
  }
  const auto get_test = [&](std::size_t index) -> auto& {
    return tests[static_cast<Index>(index)];
  };

  // In reverse order, a test has its total weight before the edge into it is reached.
  Buffer<WeightedBlock> targets(draft.allocator(), edges.size());
  for (Index i = edges.size(); i-- > 0;) {
    const TreeEdge& edge = edges[i];
    const DraftEdge original{tree_root, edge.target_index};
    targets[i] = edge.leads_to_test
                     ? get_test(edge.target_index)
                     : WeightedBlock{draft.target(original), draft.weight(original) * edge.share};
    get_test(edge.source_test).weight += targets[i].weight;
  }

  draft.clear_edges(tree_root);
  for (Index i = 0; i < edges.size(); ++i) {
    draft.add_edge(get_test(edges[i].source_test).block, targets[i].block, targets[i].weight);
  }
  for (const WeightedBlock& test : tests.span(1, tests.size())) {
    draft.set_frequency(test.block, draft.frequency(tree_root) * test.weight / tests[0].weight);
  }
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
