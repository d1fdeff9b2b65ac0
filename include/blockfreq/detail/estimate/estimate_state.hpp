// The contents of an Estimate.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "../../estimate/hints.hpp"
#include "../cfg/graph_fingerprint.hpp"
#include "../cfg/incoming_lists.hpp"
#include "../cfg/index_graph.hpp"
#include "estimate_weights.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

template <class G>
class Estimate;

namespace detail::fault {
template <class Host>
[[noreturn]] BLOCKFREQ_NOINLINE void block_not_estimated(Parameter parameter,
                                                         typename Host::Block block) {
  fail_for(parameter, "the estimate does not know block %s", Host::name(block).text);
}
}  // namespace detail::fault

namespace detail {

/// An estimate's data, open to the code that fills, reads and edits it. After an edit, `graph` may
/// have edge indices that belong to no block.
template <class G>
struct EstimateState {
  using Block = typename Host<G>::Block;

  struct HostBlock {
    Block block;
    std::uint32_t generation;
    /// How many edges fit where the block's edges are; 0 for as many as it has.
    Index edge_capacity;
  };

  explicit constexpr EstimateState(Allocator allocator)
      : graph(allocator),
        guesses(allocator),
        blocks(allocator),
        incoming(allocator),
        index(allocator) {}

  static constexpr Estimate<G> make_empty_estimate(Allocator allocator) {
    return Estimate<G>(allocator);
  }
  static constexpr EstimateState& of(Estimate<G>& estimate) { return estimate.state_; }
  static constexpr const EstimateState& of(const Estimate<G>& estimate) { return estimate.state_; }

  BLOCKFREQ_CONSTEXPR20 void read_graph(Scratch& scratch, const G& host_graph) {
    const GraphReader<G> reader(scratch, host_graph, index, "estimate");
    if (reader.block_count() == 0) return;
    blocks = Buffer<HostBlock>(blocks.source(), reader.slot_count(), HostBlock{});
    graph = IndexGraph(blocks.source(), reader, [&](Block block, Index slot) {
      blocks[slot] = {block, Host<G>::generation(block), 0};
    });
    epoch = Host<G>::epoch(Host<G>::entry(host_graph));
    host_fingerprint = get_graph_fingerprint(host_graph);
  }

  template <class HintsOf>
  BLOCKFREQ_CONSTEXPR20 void guess_weights(Scratch& scratch, HintsOf& hints_of,
                                           const HeuristicTable& table) {
    const auto read_hints = [&](Index slot, Hints& hints) {
      HintsAccess::read_host_hints<G>(hints_of, blocks[slot].block, hints);
    };
    estimate_weights(scratch, graph, table, read_hints, guesses);
    index_edges();
  }

  /// A failure that names `parameter` if the block is unknown.
  constexpr Index get_slot(Parameter parameter, Block block) const {
    const Index slot = index.find(block);
    if (!graph.contains(slot) || !(blocks[slot].block == block) || Host<G>::epoch(block) != epoch ||
        Host<G>::generation(block) != blocks[slot].generation) {
      fault::block_not_estimated<Host<G>>(parameter, block);
    }
    return slot;
  }

  /// The first slot from `slot` on that holds a block, or `no_index`.
  constexpr Index find_next_block(Index slot) const {
    while (slot < graph.slot_count() && !graph.contains(slot)) ++slot;
    return slot < graph.slot_count() ? slot : no_index;
  }

  constexpr bool is_guessed(Index slot) const {
    return !graph.get_edges(slot).empty() && guesses[graph.get_first_edge(slot)].is_guessed;
  }

  IndexGraph graph;
  /// By edge index.
  Buffer<EdgeGuess> guesses;
  /// By slot.
  Buffer<HostBlock> blocks;
  IncomingLists incoming;
  BlockIndex<G> index;
  std::uint64_t epoch = 0;
  /// A hash of the blocks, edges and weights as estimated, and of each plan since.
  std::uint64_t fingerprint = 0;
  /// The state of the host's graph that the estimate describes.
  std::uint64_t host_fingerprint = 0;

 private:
  /// Fills `incoming` and `fingerprint`.
  BLOCKFREQ_CONSTEXPR20 void index_edges() {
    if (graph.block_count() == 0) return;
    incoming.links = Buffer<IncomingLists::Link>(blocks.source(), graph.edge_count());
    incoming.first_incoming = Buffer<Index>(blocks.source(), graph.slot_count(), no_index);
    std::uint64_t hash = extend_fingerprint(epoch, graph.entry());
    for (Index slot = 0; slot < graph.slot_count(); ++slot) {
      if (!graph.contains(slot)) continue;
      std::uint64_t block_hash =
          get_block_key<G>(blocks[slot].block) + (std::uint64_t{blocks[slot].generation} << 32);
      for (Index edge = graph.get_first_edge(slot); edge < graph.get_end_edge(slot); ++edge) {
        incoming.link(edge, slot, graph.get_target(edge));
        block_hash = extend_fingerprint(extend_fingerprint(block_hash, graph.get_target(edge)),
                                        graph.get_edge(edge).weight);
      }
      hash = extend_fingerprint(hash, block_hash);
    }
    fingerprint = hash;
  }
};

template <class G>
inline constexpr bool holds_guesses<Estimate<G>> = true;

template <class G>
struct GraphFingerprint<Estimate<G>> {
  static constexpr bool is_available = true;
  static constexpr std::uint64_t get(const Estimate<G>& estimate) {
    return EstimateState<G>::of(estimate).fingerprint;
  }
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
