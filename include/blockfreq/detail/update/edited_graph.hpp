// Solves the graph that an overlay describes, before the host has made the edit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "../propagate/local_solver.hpp"
#include "../propagate/make_profile.hpp"
#include "graph_overlay.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The graph after the edit of an overlay, with the weights that the host will store. It is the
/// `View` of `solve_locally`. An existing block has its slot in the profile, and a new node has its
/// index past the profile's slots. All rewired nodes must be complete.
template <class G>
class EditedGraph {
 public:
  using Block = SlottedBlock<BlockOf<G>>;

  explicit EditedGraph(GraphOverlay<G>& overlay)
      : overlay_(overlay),
        first_new_slot_(overlay.storage().slot_count()),
        entries_(overlay.scratch()),
        first_new_edges_(overlay.scratch(), overlay.node_count(), no_index),
        new_edges_(overlay.scratch()) {
    read_entries();
    for (Index source = 1; source < overlay.node_count(); ++source) {
      if (!overlay.get_node(source).is_rewired) continue;
      overlay.data().for_each_new_edge(overlay.get_node(source), [&](Index target, WideFloat) {
        new_edges_.push_back({source, first_new_edges_[target]});
        first_new_edges_[target] = new_edges_.size() - 1;
      });
    }
  }

  Index get_node_slot(Index node) const {
    return overlay_.get_node(node).is_new ? first_new_slot_ + node : overlay_.get_node(node).slot;
  }

  Block get_node_block(Index node) const { return {get_node_slot(node), overlay_.get_block(node)}; }

  /// `no_index` if the slot has no node.
  Index find_node(Index slot) const {
    return slot >= first_new_slot_ ? slot - first_new_slot_ : overlay_.find_node(slot);
  }

  /// Recomputes the frequencies that depend on the `unbalanced` blocks. Returns false if that needs
  /// `solve_fully`.
  bool solve_locally(Workspace* workspace, ArrayView<const Block> unbalanced,
                     bool is_flow_conserved, Buffer<FrequencyChange>& changes) const {
    if constexpr (Host<G>::has_predecessors) {
      const ProfileState<G>& state = overlay_.state();
      if (!state.tracker().may_solve_locally() || overlay_.storage().has_global_dependencies())
        return false;
      Scratch scratch(state.allocator(), workspace);
      Temporary<FrequencyChange> solved(scratch);
      if (!detail::solve_locally(scratch, *this, unbalanced, is_flow_conserved, state.options(),
                                 solved) ||
          has_unknown_block_) {
        return false;
      }
      changes.reserve(solved.size());
      for (const FrequencyChange change : solved) changes.push_back(change);
      return true;
    }
    return false;
  }

  /// Propagates the whole graph. The result is empty if an edge leads to a block that the profile
  /// does not know.
  std::optional<ProfileStorage> solve_fully() const {
    const ProfileState<G>& state = overlay_.state();
    Scratch scratch(state.allocator(), nullptr);
    IndexGraph copy(state.allocator(), slot_count());
    const auto add_block = [&](Block block) {
      copy.add_block(block.slot);
      Index position = 0;
      for_each_edge(block, [&](Block target, std::uint64_t weight) {
        copy.add_edge(block.slot, {weight, target.slot, is_exceptional(block, position++)});
      });
    };
    has_unknown_block_ = false;
    Host<G>::for_each_block(overlay_.graph(), [&](BlockOf<G> block) {
      const Index slot = state.find(block);
      if (slot == no_index || copy.contains(slot)) return;
      const Index node = overlay_.find_node(slot);
      if (node == no_index || !overlay_.get_node(node).is_erased) add_block({slot, block});
    });
    for (Index node = 1; node < overlay_.node_count(); ++node) {
      if (overlay_.get_node(node).is_new) add_block(get_node_block(node));
    }
    if (has_unknown_block_ || !is_closed(copy)) return std::nullopt;
    ProfileStorage result(state.allocator());
    if (!overlay_.storage().get_entries().empty()) {
      for (const WeightedEntry entry : entries_) result.add_entry(entry);
    }
    propagate_slots(scratch, copy, entries_[0].slot, state.options(), result);
    return result;
  }

  // The interface of a `View`.

  Index slot_count() const { return first_new_slot_ + overlay_.node_count(); }
  static Index get_slot(Block block) { return block.slot; }

  WideFloat get_flow(Index slot) const {
    const Index node = find_node(slot);
    return node == no_index ? overlay_.storage().get_flow(slot) : overlay_.get_node(node).frequency;
  }

  WideFloat get_entry_flow(Index slot) const {
    WideFloat flow = WideFloat::zero();
    for (const WeightedEntry entry : entries_) {
      if (entry.slot == slot) flow += entry_normalizer_.probability(entry.weight);
    }
    return flow;
  }

  template <class Visit>
  void for_each_edge(Block block, Visit&& visit) const {
    const OverlayNode* const edited = find_edited_node(block);
    if (edited == nullptr) {
      Host<G>::for_each_edge(overlay_.graph(), block.block,
                             [&](std::size_t, BlockOf<G> target, std::uint64_t weight) {
                               const Index slot = find_host_block(target);
                               if (slot != no_index) visit(Block{slot, target}, weight);
                             });
      return;
    }
    const OverlayNode& node = *edited;
    const ArrayView<OverlayEdge> edges = overlay_.data().get_edges(node);
    // A host without weights converts new ones to probabilities, or drops them.
    const bool is_converted = !Host<G>::has_weights && node.is_reweighted;
    WeightNormalizer normalizer;
    if (is_converted && !edges.empty()) {
      for (const OverlayEdge& edge : edges) normalizer.add(edge.stored_weight);
      normalizer.finish(false);
    }
    for (const OverlayEdge& edge : edges) {
      std::uint64_t weight = edge.stored_weight;
      if (is_converted && node.source != WeightSource::absent) {
        const auto probability =
            NumberAccess::round<BranchProbability>(normalizer.probability(weight));
        weight = Host<G>::has_probabilities ? probability.bits() : 0;
      }
      visit(get_node_block(edge.target), weight);
    }
  }

  template <class Visit>
  void for_each_predecessor(Block block, Visit&& visit) const {
    if (block.slot < first_new_slot_) {
      Host<G>::for_each_predecessor(overlay_.graph(), block.block, [&](BlockOf<G> source) {
        const Index slot = find_host_block(source);
        if (slot != no_index) visit(Block{slot, source});
      });
    }
    const Index node = find_node(block.slot);
    if (node == no_index) return;
    for (Index edge = first_new_edges_[node]; edge != no_index; edge = new_edges_[edge].next) {
      visit(get_node_block(new_edges_[edge].source));
    }
  }

 private:
  /// An element of the list of the rewired nodes that lead to one node.
  struct IncomingEdge {
    Index source;
    Index next;
  };

  /// Null if the host has the edges of `block`.
  const OverlayNode* find_edited_node(Block block) const {
    const Index index = find_node(block.slot);
    if (index == no_index) return nullptr;
    const OverlayNode& node = overlay_.get_node(index);
    return node.is_new || node.is_rewired ? &node : nullptr;
  }

  bool is_exceptional(Block block, Index position) const {
    if constexpr (!Host<G>::has_exceptional_edges) return false;
    const OverlayNode* const node = find_edited_node(block);
    return node != nullptr ? overlay_.data().get_edges(*node)[position].is_exceptional
                           : Host<G>::is_exceptional(overlay_.graph(), block.block, position);
  }

  Index find_host_block(BlockOf<G> block) const {
    const Index slot = overlay_.state().find(block);
    has_unknown_block_ |= slot == no_index;
    return slot;
  }

  void read_entries() {
    for (const WeightedEntry entry : overlay_.storage().get_entries()) entries_.push_back(entry);
    const bool has_own_entry = entries_.empty();
    const OverlayNode& caller = overlay_.get_node(OverlayData::caller);
    if (caller.is_rewired) {
      if (has_own_entry) entries_.push_back({1, no_index});
      const OverlayEdge* edge = overlay_.data().get_edges(caller).begin() + (has_own_entry ? 0 : 1);
      for (WeightedEntry& entry : entries_) entry.slot = get_node_slot(edge++->target);
    } else if (has_own_entry) {
      entries_.push_back({1, find_host_block(Host<G>::entry(overlay_.graph()))});
    }
    for (const WeightedEntry entry : entries_) entry_normalizer_.add(entry.weight);
    entry_normalizer_.finish(overlay_.state().options().zero_is_rare);
  }

  /// Whether all entries and edges lead to blocks of `copy`.
  bool is_closed(const IndexGraph& copy) const {
    bool is_closed = true;
    for (const WeightedEntry entry : entries_) is_closed = is_closed && copy.contains(entry.slot);
    for (Index edge = 0; edge < copy.edge_count(); ++edge)
      is_closed = is_closed && copy.contains(copy.get_target(edge));
    return is_closed;
  }

  GraphOverlay<G>& overlay_;
  Index first_new_slot_;
  mutable bool has_unknown_block_ = false;
  Temporary<WeightedEntry> entries_;
  WeightNormalizer entry_normalizer_;
  /// By node, the head of its list in `new_edges_`.
  Temporary<Index> first_new_edges_;
  Temporary<IncomingEdge> new_edges_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
