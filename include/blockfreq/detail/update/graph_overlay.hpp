// The few blocks that a rule touches, read from the host on demand and edited apart from it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "../../profile.hpp"
#include "../numeric/zero_weight_rule.hpp"
#include "arena.hpp"
#include "overlay_data.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Replaces stored zero weights by their effective weights. Returns whether all were 0.
BLOCKFREQ_INLINE inline bool normalize_zero_weights(ArrayView<OverlayEdge> edges,
                                                    bool zero_is_rare) {
  Index zero_count = 0;
  for (const OverlayEdge& edge : edges) zero_count += edge.weight.is_zero() ? 1U : 0U;
  const bool are_all_zero = zero_count == edges.size();
  if (zero_count != 0) {
    const ZeroWeightRule rule(are_all_zero, zero_is_rare);
    for (OverlayEdge& edge : edges) edge.weight = rule.get_effective_weight(edge.weight);
  }
  return are_all_zero;
}

/// A graph and its profile with an edit on top. An existing block becomes a node when it is first
/// named. Its edges are read when they are first needed, which makes nodes of their targets; the
/// edges of a wide block are read one by one for as long as only their targets change. Adding a
/// node or an edge invalidates references to the others.
template <class G>
class GraphOverlay {
 public:
  using Block = BlockOf<G>;

  /// What the nodes that were read have in common.
  struct ReadFlags {
    bool has_endless_block = false;
    bool has_approximate_block = false;
    bool has_out_of_range_frequency = false;
  };

  /// `function` is the name of the rule, for failures.
  BLOCKFREQ_INLINE GraphOverlay(const G& graph, const ProfileState<G>& state, const char* function)
      : arena_(state.allocator()),
        graph_(graph),
        state_(state),
        storage_(&state.storage()),
        function_(function),
        data_(scratch()),
        blocks_(scratch(), OverlayData::initial_node_capacity) {
    blocks_.clear();
    OverlayNode& caller = add_node(WideFloat::one(), Block{});
    caller.old_frequency = BlockFrequency::one();
  }

  const G& graph() const { return graph_; }
  const ProfileState<G>& state() const { return state_; }
  /// The frequencies before the edit.
  const ProfileStorage& storage() const { return *storage_; }
  const char* function() const { return function_; }
  Scratch& scratch() { return arena_.scratch(); }
  Allocator allocator() const { return Allocator(arena_); }
  OverlayData& data() { return data_; }
  const ReadFlags& get_read_flags() const { return read_flags_; }

  Index node_count() const { return data_.nodes.size(); }
  BLOCKFREQ_INLINE OverlayNode& get_node(Index index) { return data_.nodes[index]; }
  /// It is meaningful only if the node `has_block`.
  BLOCKFREQ_INLINE Block get_block(Index index) const { return blocks_[index]; }

  /// Reads the frequencies from `storage`, which has the profile's slots. No node may exist yet.
  void replace_storage(const ProfileStorage& storage) {
    BLOCKFREQ_ASSERT(node_count() == 1);
    storage_ = &storage;
  }

  BLOCKFREQ_INLINE Index add_new_node(WideFloat frequency, std::optional<Block> original) {
    OverlayNode& node = add_node(frequency, original.value_or(Block{}));
    node.has_block = original.has_value();
    node.is_new = true;
    node.state = EdgeState::complete;
    return node_count() - 1;
  }

  /// `no_index` if the block in `slot` has no node.
  BLOCKFREQ_INLINE Index find_node(Index slot) const {
    if (BLOCKFREQ_UNLIKELY(lookup_.has_value() && !lookup_->nodes.empty())) {
      const Index index = lookup_->slots.find(slot);
      return index == no_index ? no_index : lookup_->nodes[index];
    }
    for (Index index = 1; index < node_count(); ++index) {
      if (data_.nodes[index].slot == slot) return index;
    }
    return no_index;
  }

  /// The node of `block`; a failure that names `parameter` if the profile does not know it.
  Index insert_block(const char* parameter, Block block) {
    const Index index = insert_slot(state_.get_slot({function_, parameter}, block));
    blocks_[index] = block;
    get_node(index).has_block = true;
    return index;
  }

  BLOCKFREQ_INLINE Index get_edge_count(Index index) {
    if (get_node(index).state == EdgeState::unread) read_edges(index);
    return get_node(index).edge_count;
  }

  /// `position` must be below `get_edge_count(index)`, which must have been called.
  BLOCKFREQ_INLINE OverlayEdge& get_edge(Index index, Index position) {
    const OverlayNode& node = get_node(index);
    if (BLOCKFREQ_UNLIKELY(node.state == EdgeState::sparse))
      return get_sparse_edge(index, position);
    return data_.edges[node.first_edge + position];
  }

  /// Reads all edges of a node, and returns it.
  BLOCKFREQ_INLINE OverlayNode& complete_node(Index index) {
    if (get_node(index).state != EdgeState::complete) read_all_edges(index);
    return get_node(index);
  }

  /// Under the preconditions of `get_edge`.
  BLOCKFREQ_INLINE void retarget(Index index, Index position, Index target) {
    OverlayNode& node = get_node(index);
    if (node.state == EdgeState::complete) data_.mark_rewired(node);
    node.is_rewired = true;
    get_edge(index, position).target = target;
  }

  /// The summaries that were computed because the profile did not have them.
  ArrayView<const NodeSummary<WeightSummary>> get_new_weight_summaries() const {
    if (!lookup_) return {nullptr, nullptr};
    return lookup_->new_summaries;
  }

 private:
  /// The hash tables of an overlay that has many nodes, or a sparse one.
  struct Lookup {
    explicit Lookup(Scratch& scratch)
        : slots(scratch),
          nodes(scratch),
          sparse_positions(scratch),
          new_summaries(scratch),
          exceptional_nodes(scratch) {}

    KeyIndex<Index, ScratchRef> slots;
    /// By index in `slots`. Empty while the nodes are few enough to search.
    Temporary<Index> nodes;
    /// The node and position of each element of `sparse_edges`.
    KeyIndex<std::uint64_t, ScratchRef> sparse_positions;
    Temporary<NodeSummary<WeightSummary>> new_summaries;
    /// The sparse nodes whose summary has `avoids_exceptional_edges`.
    KeyIndex<Index, ScratchRef> exceptional_nodes;
  };

  Lookup& get_lookup() {
    if (!lookup_) lookup_.emplace(scratch());
    return *lookup_;
  }

  BLOCKFREQ_INLINE OverlayNode& add_node(WideFloat frequency, Block block) {
    OverlayNode node{};
    node.frequency = frequency;
    node.total_weight = WideFloat::zero();
    node.slot = no_index;
    data_.nodes.push_back(node);
    blocks_.push_back(block);
    return data_.nodes.back();
  }

  BLOCKFREQ_INLINE Index insert_slot(Index slot) {
    const Index existing = find_node(slot);
    if (existing != no_index) return existing;
    const BlockFrequency frequency = storage_->get_frequency(slot);
    const BlockFlags flags = storage_->get_flags(slot);
    OverlayNode& node = add_node(NumberAccess::widen(frequency), Block{});
    node.old_frequency = frequency;
    node.slot = slot;
    node.error_amplification = flags.error_amplification;
    read_flags_.has_endless_block |= flags.endless_region != no_index;
    read_flags_.has_approximate_block |= flags.is_approximate;
    read_flags_.has_out_of_range_frequency |= packed::is_out_of_range(frequency.bits());
    if (BLOCKFREQ_UNLIKELY(node_count() > OverlayData::initial_node_capacity)) hash_new_slots();
    return node_count() - 1;
  }

  BLOCKFREQ_NOINLINE void hash_new_slots() {
    Lookup& lookup = get_lookup();
    for (Index i = lookup.nodes.empty() ? 0 : lookup.nodes.back() + 1; i < node_count(); ++i) {
      if (get_node(i).slot == no_index) continue;
      lookup.slots.insert(get_node(i).slot);
      lookup.nodes.push_back(i);
    }
  }

  void read_edges(Index index) {
    const std::size_t count =
        index == OverlayData::caller ? 0 : Host<G>::successor_count(graph_, blocks_[index]);
    if (count > max_narrow_edge_count) return summarize_edges(index, static_cast<Index>(count));
    read_all_edges(index);
  }

  void read_all_edges(Index index) {
    const Index first = data_.edges.size();
    const auto add_edge = [&](Index target, std::uint64_t weight,
                              bool is_exceptional) BLOCKFREQ_INLINE_LAMBDA {
      data_.edges.push_back({WideFloat::of(weight), weight, target, is_exceptional});
    };
    Index first_taken = first;
    if (BLOCKFREQ_UNLIKELY(index == OverlayData::caller)) {
      add_edge(insert_block("graph", Host<G>::entry(graph_)), 0, false);
      for (const WeightedEntry entry : storage_->get_entries()) {
        add_edge(insert_slot(entry.slot), entry.weight, false);
        first_taken = first + 1;
      }
    } else {
      BLOCKFREQ_ASSERT(get_node(index).has_block);
      const Block block = blocks_[index];
      Host<G>::for_each_edge(graph_, block,
                             [&](std::size_t position, Block target, std::uint64_t weight)
                                 BLOCKFREQ_INLINE_LAMBDA {
                                   add_edge(insert_block("graph", target), weight,
                                            Host<G>::is_exceptional(graph_, block, position));
                                 });
    }
    const bool are_all_zero = normalize_zero_weights(
        data_.edges.span(first_taken, data_.edges.size()), state_.options().zero_is_rare);
    const OverlayNode previous = get_node(index);
    OverlayNode& node = get_node(index);
    node.state = EdgeState::complete;
    node.first_edge = node.first_old_edge = first;
    node.edge_count = node.old_edge_count = data_.edges.size() - first;
    node.is_rewired = false;
    if (index != OverlayData::caller) set_weight_source(index, are_all_zero);
    if (BLOCKFREQ_UNLIKELY(previous.is_rewired)) {
      data_.for_each_sparse_edge(previous, [&](const SparseEdge& each) {
        data_.mark_rewired(node);
        data_.edges[node.first_edge + each.position].target = each.edge.target;
      });
    }
  }

  BLOCKFREQ_INLINE void set_weight_source(Index index, bool are_all_zero) {
    OverlayNode& node = get_node(index);
    if constexpr (Host<G>::has_exceptional_edges) {
      if (node.state == EdgeState::complete)
        are_all_zero = !Host<G>::has_stored_weights(graph_, blocks_[index]);
    }
    node.had_no_weights = are_all_zero;
    node.source = are_all_zero ? WeightSource::absent : WeightSource::given;
    if (Host<G>::is_guessed(graph_, blocks_[index])) node.source = WeightSource::guessed;
    data_.provenance.record_read(node.source);
  }

  BLOCKFREQ_NOINLINE void summarize_edges(Index index, Index edge_count) {
    const Block block = blocks_[index];
    const WideBlockCache* const cache = state_.tracker().find_wide_blocks();
    WeightSummary summary;
    if (cache != nullptr) summary = cache->get_summaries(get_node(index).slot).weights;
    if (summary.edge_count != edge_count ||
        summary.max_weight !=
            Host<G>::get_stored_weight(graph_, block, summary.max_weight_position)) {
      summary = summarize_weights(graph_, block, state_.options().zero_is_rare);
      get_lookup().new_summaries.push_back({summary, index});
    }
    if (summary.avoids_exceptional_edges) get_lookup().exceptional_nodes.insert(index);
    OverlayNode& node = get_node(index);
    node.state = EdgeState::sparse;
    node.first_edge = no_index;
    node.edge_count = edge_count;
    node.total_weight = summary.total_weight;
    set_weight_source(index, summary.max_weight == 0);
  }

  BLOCKFREQ_NOINLINE OverlayEdge& get_sparse_edge(Index index, Index position) {
    Lookup& lookup = get_lookup();
    const Index edge = lookup.sparse_positions.insert(std::uint64_t{index} << 32 | position);
    if (edge == data_.sparse_edges.size()) {
      const Block block = blocks_[index];
      const bool avoids_exceptional = lookup.exceptional_nodes.find(index) != no_index;
      std::uint64_t weight = Host<G>::get_stored_weight(graph_, block, position);
      const bool is_exceptional = Host<G>::is_exceptional(graph_, block, position);
      if (avoids_exceptional) weight = is_exceptional ? 0 : 1;
      const Index target = insert_block("graph", Host<G>::get_successor(graph_, block, position));
      OverlayNode& node = get_node(index);
      const ZeroWeightRule rule(node.had_no_weights && !avoids_exceptional,
                                state_.options().zero_is_rare);
      data_.sparse_edges.push_back(
          {{rule.get_effective_weight(WideFloat::of(weight)), weight, target, is_exceptional},
           target,
           position,
           node.first_edge});
      node.first_edge = edge;
    }
    return data_.sparse_edges[edge].edge;
  }

  mutable Arena arena_;
  const G& graph_;
  const ProfileState<G>& state_;
  const ProfileStorage* storage_;
  const char* function_;
  OverlayData data_;
  /// By node.
  Temporary<Block> blocks_;
  std::optional<Lookup> lookup_;
  ReadFlags read_flags_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
