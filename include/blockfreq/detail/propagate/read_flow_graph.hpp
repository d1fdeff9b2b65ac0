// Builds the solver's FlowGraph, from an IndexGraph or directly from a GraphReader.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../cfg/flow_graph.hpp"
#include "../cfg/graph_reader.hpp"
#include "../cfg/index_graph.hpp"
#include "../numeric/weight_normalizer.hpp"
#include "../profile/profile_storage.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Converts the weights that `edges` hold in their significands to probabilities, and moves the
/// edges that are never taken to the end, keeping their order. Returns the number of taken edges.
BLOCKFREQ_NOINLINE constexpr Index normalize_weights(ArrayView<FlowEdge> edges, bool zero_is_rare) {
  WeightNormalizer normalizer;
  for (const FlowEdge& edge : edges) normalizer.add(edge.significand);
  normalizer.finish(zero_is_rare);
  Index taken_count = edges.size();
  for (Index i = edges.size(); i-- > 0;) {
    const FlowEdge edge =
        FlowEdge::to(edges[i].target, normalizer.probability(edges[i].significand));
    edges[i] = edge;
    if (edge.significand != 0) continue;
    edges[i] = edges[--taken_count];
    edges[taken_count] = edge;
  }
  return taken_count;
}

/// `normalize_weights` for the most common case, a two-way branch.
BLOCKFREQ_INLINE constexpr Index normalize_two_weights(FlowEdge* edges, bool zero_is_rare) {
  const std::uint64_t first = edges[0].significand;
  const std::uint64_t second = edges[1].significand;
  if (first == 0 || second == 0) {
    if (BLOCKFREQ_UNLIKELY(zero_is_rare))
      return normalize_weights({edges, edges + 2}, zero_is_rare);
    // Measured profiles are full of these, so they are selected without branches.
    const bool is_even = (first | second) == 0;
    const Index taken_index = first == 0 && !is_even ? 1 : 0;
    const Index taken_target = edges[taken_index].target;
    const Index other_target = edges[1 - taken_index].target;
    edges[0] = {WideFloat::top_bit, is_even ? -1 : 0, taken_target};
    edges[1] = {is_even ? WideFloat::top_bit : 0, -1, other_target};
    return is_even ? 2 : 1;
  }
  const std::uint64_t sum = first + second;
  if ((sum & (sum - 1)) == 0 && sum > first) {
    // If the sum is a power of two, the probabilities are the weights with another exponent.
    const int power = leading_zeros(sum) - 63;
    edges[0] = FlowEdge::to(edges[0].target, WideFloat::of(first, power));
    edges[1] = FlowEdge::to(edges[1].target, WideFloat::of(second, power));
    return 2;
  }
  WeightNormalizer normalizer;
  normalizer.add(first);
  normalizer.add(second);
  normalizer.finish(false);
  edges[0] = FlowEdge::to(edges[0].target, normalizer.probability(first));
  edges[1] = FlowEdge::to(edges[1].target, normalizer.probability(second));
  return 2;
}

/// Fills a FlowGraph block by block, in any order.
class FlowGraphWriter {
 public:
  /// Allocates a graph for `source`, which has `slot_count()`, `block_count()` and `edge_count()`.
  /// Flow enters at `entries` or, if that is empty, at the slot `default_entry`.
  template <class Source>
  BLOCKFREQ_INLINE static BLOCKFREQ_CONSTEXPR20 FlowGraph
  allocate(Scratch& scratch, const Source& source, Index default_entry,
           ArrayView<const WeightedEntry> entries, bool zero_is_rare) {
    const Index entry_count = entries.empty() ? 1 : entries.size();
    FlowGraph graph(scratch, std::size_t{source.slot_count()} + 1,
                    std::size_t{source.edge_count()} + entry_count);
    if (source.block_count() != source.slot_count()) {
      for (EdgeRange& range : graph.ranges) range = {0, 0, 0};
    }
    graph.edges[0] = FlowEdge::to(default_entry + 1, WideFloat::one());
    graph.ranges[root] = {0, 1, entry_count};
    if (BLOCKFREQ_UNLIKELY(!entries.empty())) {
      for (Index i = 0; i < entry_count; ++i) {
        graph.edges[i] = {entries[i].weight, 0, entries[i].slot + 1};
      }
      graph.ranges[root].taken_end =
          normalize_weights(graph.edges.span(0, entry_count), zero_is_rare);
    }
    return graph;
  }

  /// `graph` is a result of `allocate`.
  BLOCKFREQ_INLINE constexpr FlowGraphWriter(FlowGraph& graph, bool zero_is_rare)
      : graph_(graph),
        edges_(graph.edges.begin()),
        ranges_(graph.ranges.begin()),
        end_(ranges_[root].end),
        zero_is_rare_(zero_is_rare) {}

  /// Each call of `next()` gives the `weight` and the `target` slot of the next of `count` edges.
  template <class Next>
  BLOCKFREQ_INLINE constexpr void add_block(Index slot, Index count, Next&& next) {
    const Index node = slot + 1;
    const auto read_edge = [&]() BLOCKFREQ_INLINE_LAMBDA {
      const auto edge = next();
      backward_mask_ |= edge.target - node;
      return FlowEdge{edge.weight, 0, edge.target + 1};
    };
    const Index first = end_;
    end_ += count;
    Index taken_count = count;
    if (count == 2) {
      edges_[first] = read_edge();
      edges_[first + 1] = read_edge();
      taken_count = normalize_two_weights(edges_ + first, zero_is_rare_);
    } else if (count == 1) {
      edges_[first] = FlowEdge::to(read_edge().target, WideFloat::one());
    } else if (count == 0) {
      ++graph_.exit_count;
      graph_.last_exit = node;
    } else {
      for (Index i = 0; i < count; ++i) edges_[first + i] = read_edge();
      taken_count = normalize_weights({edges_ + first, edges_ + end_}, zero_is_rare_);
      graph_.large_switch_count += taken_count >= large_switch ? 1 : 0;
    }
    ranges_[node] = {first, first + taken_count, end_};
  }

  BLOCKFREQ_INLINE constexpr void finish() { graph_.only_forward = backward_mask_ >> 31 == 0; }

 private:
  FlowGraph& graph_;
  FlowEdge* edges_;
  EdgeRange* ranges_;
  Index end_;
  /// Its top bit is set once an edge does not lead to a higher node.
  Index backward_mask_ = 0;
  bool zero_is_rare_;
};

/// Reads the host's blocks into `graph` and adds their slots to `storage`. This is the fused path
/// of `propagate`, which saves the copy into an IndexGraph.
template <class G>
BLOCKFREQ_NOINLINE BLOCKFREQ_CONSTEXPR20 void read_blocks(const GraphReader<G>& reader,
                                                          bool zero_is_rare, FlowGraph& graph,
                                                          ProfileStorage& storage) {
  FlowGraphWriter writer(graph, zero_is_rare);
  reader.read_edges([&](auto block, Index slot, Index count, auto next) BLOCKFREQ_INLINE_LAMBDA {
    storage.set_frequency(slot, BlockFrequency());
    const std::uint32_t generation = Host<G>::generation(block);
    if (BLOCKFREQ_UNLIKELY(generation != 0)) storage.set_generation(slot, generation);
    writer.add_block(slot, count, next);
  });
  writer.finish();
}

/// The same from an IndexGraph, which has no generations.
BLOCKFREQ_CONSTEXPR20 void read_blocks(const IndexGraph& source, bool zero_is_rare,
                                       FlowGraph& graph, ProfileStorage& storage) {
  FlowGraphWriter writer(graph, zero_is_rare);
  for (Index slot = 0; slot < source.slot_count(); ++slot) {
    if (!source.contains(slot)) continue;
    storage.set_frequency(slot, BlockFrequency());
    ArrayView<const IndexGraph::Edge> edges = source.get_edges(slot);
    writer.add_block(slot, edges.size(), [&]() BLOCKFREQ_INLINE_LAMBDA { return *edges.first++; });
  }
  writer.finish();
}

/// Marks the zero-weight edges of `graph` that are exceptional in `reader`, its source.
template <class G>
BLOCKFREQ_COLD constexpr void mark_exceptional_edges([[maybe_unused]] const GraphReader<G>& reader,
                                                     [[maybe_unused]] FlowGraph& graph) {
  if constexpr (Host<G>::has_exceptional_edges) {
    Host<G>::for_each_block(reader.graph(), [&](BlockOf<G> block) {
      EdgeRange range = graph.ranges[reader.find(block) + 1];
      if (range.taken_end == range.end) return;
      Host<G>::for_each_edge(reader.graph(), block,
                             [&](std::size_t index, BlockOf<G>, std::uint64_t weight) {
                               if (weight != 0 || range.taken_end == range.end) return;
                               FlowEdge& edge = graph.edges[range.taken_end++];
                               if (Host<G>::is_exceptional(reader.graph(), block, index))
                                 edge.mark_exceptional();
                             });
    });
  }
}

/// The same from an IndexGraph.
BLOCKFREQ_COLD constexpr void mark_exceptional_edges(const IndexGraph& source, FlowGraph& graph) {
  for (Index slot = 0; slot < source.slot_count(); ++slot) {
    EdgeRange range = graph.ranges[slot + 1];
    for (const IndexGraph::Edge& original : source.get_edges(slot)) {
      if (original.weight != 0 || range.taken_end == range.end) continue;
      FlowEdge& edge = graph.edges[range.taken_end++];
      if (original.is_exceptional) edge.mark_exceptional();
    }
  }
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
