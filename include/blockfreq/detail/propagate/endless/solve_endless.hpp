// Solves a graph that has endless regions.
//
// Long-run proportions are ordinary frequencies: start at any one member of the region, the pivot,
// and stop on returning to it. So the contracted graph and each region's members become separate
// parts of one graph without endless regions, which is solved once. The parts are then scaled, from
// the innermost outward, so that each region's entry blocks run `visits_per_entry` times per entry.
#pragma once

#include <cstdint>

#include "../heap_flow.hpp"
#include "../solve_flow.hpp"
#include "endless_regions.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The graph with one part for each region. Its last node absorbs the flow that returns to a pivot.
BLOCKFREQ_CONSTEXPR20 FlowGraph cut_at_pivots(Scratch& scratch, const EndlessRegions& regions,
                                              Index first_region) {
  const Index sink = regions.nodes.size();
  FlowGraph parts(scratch, std::size_t{sink} + 1, 0);
  parts.edges.reserve(std::size_t{regions.edges.size()} + sink - first_region);
  for (Index node = 0; node < sink; ++node) {
    const EndlessRegions::Node& source = regions.nodes[node];
    const Index first = parts.edges.size();
    for (FlowEdge edge : regions.edges.span(source.first_edge, source.edges_end)) {
      if (edge.target == regions.nodes[source.region].pivot) edge.target = sink;
      parts.edges.push_back(edge);
    }
    for (Index region = first_region; node == root && region < sink; ++region) {
      parts.edges.push_back(FlowEdge::to(regions.nodes[region].pivot, WideFloat::one()));
    }
    parts.finish_node(node, first);
  }
  parts.finish_node(sink, parts.edges.size());
  return parts;
}

/// The frequency of each of `regions.nodes`. For a region, that is how often it is entered.
BLOCKFREQ_CONSTEXPR20 Temporary<WideFloat> solve_endless(Scratch& scratch,
                                                         const EndlessRegions& regions,
                                                         Index first_region,
                                                         std::uint64_t visits_per_entry,
                                                         SolverContext& context) {
  const auto& nodes = regions.nodes;
  Temporary<WideFloat> flow(scratch, std::size_t{nodes.size()} + 1, WideFloat::zero());
  solve_frequencies(scratch, cut_at_pivots(scratch, regions, first_region), flow.begin(), context);
  for (Index& node : context.approximated) node = nodes[node].block;

  // Each region has a heap of its entry blocks. Those that enter no outer region come first.
  struct Region {
    WideFloat scale;
    Index entry_blocks;
  };
  Temporary<Region> states(scratch, nodes.size() - first_region, {WideFloat::one(), no_index});
  const auto get_state = [&](Index region) -> Region& { return states[region - first_region]; };
  SkewHeaps<HeapFlow> heaps(scratch);
  for (Index block = 0; block < first_region; ++block) {
    if (nodes[block].entered_region == root) continue;
    heaps.push(get_state(nodes[block].region).entry_blocks,
               HeapFlow::of(~nodes[block].entered_region, block, flow[block]));
  }
  for (Index region = first_region; region < nodes.size(); ++region) {
    Index& heap = get_state(region).entry_blocks;
    get_state(region).scale = WideFloat::of(visits_per_entry) / heaps.top(heap).subtree_flow;
    while (heap != no_index && heaps.top(heap).key == ~region) heaps.pop(heap);
    if (heap == no_index) continue;
    heaps.top(heap).scale(get_state(region).scale * flow[region]);
    heaps.merge(get_state(nodes[region].region).entry_blocks, heap);
  }

  for (Index node = nodes.size(); node-- > 0;) {
    const Index region = nodes[node].region;
    if (region != root) flow[node] *= get_state(region).scale * flow[region];
  }
  return flow;
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
