// The typed front of the counting code: a copy of a host's graph that remembers its blocks.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../estimate/estimate_weights.hpp"
#include "entry_point.hpp"
#include "flow_network.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// An IndexGraph with the maps between its slots and the host's blocks. It does not refer to the
/// host's graph.
template <class G>
class GraphSnapshot {
 public:
  using Block = typename Host<G>::Block;

  /// Reads `host` on behalf of the public `function`.
  GraphSnapshot(Scratch& scratch, const G& host, const char* function)
      : index_(scratch.allocator()), identities_(scratch.allocator()), graph_(scratch.allocator()) {
    const GraphReader<G> reader(scratch, host, index_, function);
    identities_.reset(reader.slot_count());
    graph_ = IndexGraph(scratch.allocator(), reader, [&](Block block, Index slot) {
      identities_[slot] = {block, Host<G>::generation(block)};
    });
    if (reader.block_count() != 0) epoch_ = Host<G>::epoch(Host<G>::entry(host));
  }

  IndexGraph& graph() { return graph_; }
  const IndexGraph& graph() const { return graph_; }
  Block get_block(Index slot) const { return identities_[slot].block; }

  /// The slot of `block`; a failure that names `parameter` if the graph did not have that block.
  Index get_slot(Parameter parameter, Block block) const {
    const Index slot = index_.find(block);
    if (!graph_.contains(slot) || !(get_block(slot) == block) || Host<G>::epoch(block) != epoch_ ||
        Host<G>::generation(block) != identities_[slot].generation) {
      fault::block_outside_graph<Host<G>>(parameter, block);
    }
    return slot;
  }

  /// The index of an edge; a failure of `function` if the graph did not have that edge.
  Index get_edge(const char* function, Block source, std::size_t successor_index) const {
    const Index slot = get_slot({function, "source"}, source);
    if (successor_index >= graph_.get_edges(slot).size())
      fault::no_such_successor<Host<G>>({function, "successor_index"}, source, successor_index);
    return graph_.get_first_edge(slot) + static_cast<Index>(successor_index);
  }

  /// A failure that names `parameter`, the owner of this snapshot, unless `other` has the same
  /// edges between the same slots.
  void require_same_cfg(Scratch& scratch, Parameter parameter, const IndexGraph& other) const {
    bool is_same = graph_.block_count() == other.block_count() && graph_.entry() == other.entry();
    for (Index slot = 0; is_same && slot < graph_.slot_count(); ++slot) {
      if (!graph_.contains(slot)) continue;
      const auto edges = graph_.get_edges(slot);
      is_same = other.contains(slot) &&
                std::equal(edges.begin(), edges.end(), other.get_edges(slot).begin(),
                           other.get_edges(slot).end(),
                           [](const auto& a, const auto& b) { return a.target == b.target; });
    }
    if (is_same) return;
    fail_for(parameter,
             "made for another CFG or block numbering, with the hash %016llx; `graph` has the hash "
             "%016llx",
             Printed{CanonicalOrder(scratch, graph_).get_hash()},
             Printed{CanonicalOrder(scratch, other).get_hash()});
  }

  /// Gives estimated weights to the branches that have none, and returns what was guessed about
  /// each edge.
  Buffer<EdgeGuess> estimate_missing_weights(Scratch& scratch, const G& host) {
    Buffer<EdgeGuess> guesses(scratch.allocator());
    const auto read_hints = [&](Index slot, Hints& hints) {
      HintsAccess::read_host_hints<G>(HintsAccess::get_trait_hints(host), get_block(slot), hints);
    };
    estimate_weights(scratch, graph_, default_heuristics, read_hints, guesses);
    return guesses;
  }

  /// The marks of the host and of `mark_endless_loops`, by position.
  Buffer<BlockMarks> read_marks(const G& host, const CanonicalOrder& order,
                                const LoopOrder& loops) const {
    Buffer<BlockMarks> marks(identities_.source(), order.size());
    for (Index position = 0; position < order.size(); ++position) {
      const Block block = get_block(order.get_slot(position));
      marks[position] = {Host<G>::may_not_return(host, block),
                         Host<G>::may_return_twice(host, block)};
    }
    mark_endless_loops(graph_, order, loops, marks.span());
    return marks;
  }

  /// Makes `state`, whose storage has the slots of this snapshot, recognize the host's blocks.
  void register_blocks(ProfileState<G>& state) const {
    state.set_epoch(epoch_);
    for (Index slot = 0; slot < graph_.slot_count(); ++slot) {
      if (!graph_.contains(slot)) continue;
      state.index().insert(get_block(slot));
      state.storage().set_generation(slot, identities_[slot].generation);
    }
  }

 private:
  struct Identity {
    Block block;
    std::uint32_t generation;
  };

  BlockIndex<G> index_;
  Buffer<Identity> identities_;
  IndexGraph graph_;
  std::uint64_t epoch_ = 0;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
