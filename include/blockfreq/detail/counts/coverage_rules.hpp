// Chooses the fewest blocks whose coverage determines that of all others.
//
// The method is that of Chen, Hoag, Mestre and Pupyrev, "Minimum Coverage Instrumentation", with
// dominator trees in place of two graph searches for each block. If a block dominates or
// postdominates each of its predecessors, it ran exactly if one of those that it does not dominate
// ran. The mirror image holds for successors. Such rules are circular only along chains of blocks
// that always run together, so a chain needs one probe if no rule leads into either of its ends.
#pragma once

#include "flow_network.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The probes of a network, and the implications that give the coverage of the other blocks.
struct CoverageRules {
  explicit CoverageRules(Allocator allocator) : probes(allocator), implications(allocator) {}

  /// Canonical positions, in ascending order.
  Buffer<Index> probes;
  /// If block `source` ran, block `target` ran.
  Buffer<FlowArc> implications;
};

inline void compute_coverage_rules(Scratch& scratch, const FlowNetwork& network,
                                   CoverageRules& rules) {
  // The exterior is the exit, with the index `block_count`.
  const Index block_count = network.block_count();
  Temporary<FlowArc> edges(scratch);
  edges.reserve_exactly(network.arc_count() - block_count);
  for (Index arc = block_count; arc < network.arc_count(); ++arc) {
    if (network.get_source_block(arc) != block_count)
      edges.push_back({network.get_source_block(arc), network.get_target_block(arc)});
  }
  const auto successors = make_adjacency_lists(scratch, block_count + 1, [&](auto visit) {
    for (const FlowArc edge : edges) visit(edge.source, edge.target);
  });
  const auto predecessors = make_adjacency_lists(scratch, block_count + 1, [&](auto visit) {
    for (const FlowArc edge : edges) visit(edge.target, edge.source);
  });
  DominatorTree dominators(scratch);
  dominators.compute(successors, predecessors, 0);
  DominatorTree postdominators(scratch);
  postdominators.compute(predecessors, successors, block_count);

  struct BlockRules {
    bool has_predecessor_rule = true;
    bool has_successor_rule = true;
    /// The next block of its chain.
    Index next = no_index;
  };
  Temporary<BlockRules> blocks(scratch, block_count + 1, BlockRules{});
  blocks[0].has_predecessor_rule = blocks[block_count].has_predecessor_rule = false;
  const auto is_independent = [&](Index block, Index neighbor) {
    return !dominators.dominates(block, neighbor) && !postdominators.dominates(block, neighbor);
  };
  for (const auto [source, target] : edges) {
    if (target == block_count || is_independent(source, target))
      blocks[source].has_successor_rule = false;
    if (is_independent(target, source)) blocks[target].has_predecessor_rule = false;
  }
  for (const auto [source, target] : edges) {
    const bool implies_target =
        blocks[target].has_predecessor_rule && !dominators.dominates(target, source);
    const bool implies_source =
        blocks[source].has_successor_rule && !postdominators.dominates(source, target);
    if (implies_target) rules.implications.push_back({source, target});
    if (implies_source) rules.implications.push_back({target, source});
    if (implies_target && implies_source) blocks[source].next = target;
  }
  for (Index block = 0; block < block_count; ++block) {
    if (blocks[block].has_predecessor_rule) continue;
    Index last = block;
    while (blocks[last].next != no_index) last = blocks[last].next;
    if (!blocks[last].has_successor_rule) rules.probes.push_back(block);
  }
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
