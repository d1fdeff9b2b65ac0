// A set of blocks within a draft: how it is entered, and the primitives that copy and scale it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>

#include "../detail/update/incoming_edges.hpp"
#include "draft.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// The edges into the head of a region, divided by whether they come from selected blocks.
struct Inflow {
  /// The edges from the selected blocks. It is valid until the region's next `split_inflow`.
  ArrayView<const DraftEdge> edges;
  /// How often those edges are taken.
  Amount selected_flow;
  /// How often all other edges into the head are taken, back edges and entries included.
  Amount remaining_flow;
  /// Whether there are other edges, taken or not.
  bool has_other_edges;
  /// A selected block that has no edge to the head, if there is one.
  std::optional<DraftBlock> non_predecessor;
};

/// Existing blocks of a draft, one of which is the head. Its lists of edges describe the graph
/// before the draft's edits, and each is computed on its first use. It finds the edges that enter
/// it through the trait `predecessors`; without that, it reads the whole graph.
template <class G>
class Region {
  using Index = detail::Index;
  using Edges = detail::Buffer<DraftEdge>;

 public:
  /// The host's type for a block.
  using Block = BlockOf<G>;

  /// One copy of every block of a region.
  class Copy {
   public:
    Copy() = default;

    /// The copy of a block or an edge of the region; any other is returned as it is.
    DraftBlock operator[](DraftBlock original) const {
      const Index index = region_->find_index(original);
      return index == detail::no_index ? original : DraftBlock{first_ + index};
    }
    DraftEdge operator[](DraftEdge edge) const { return {(*this)[edge.source], edge.position}; }

    /// The copy of the head.
    DraftBlock head() const { return (*this)[region_->head_]; }

   private:
    friend class Region;
    Copy(const Region* region, Index first) : region_(region), first_(first) {}

    const Region* region_ = nullptr;
    Index first_ = 0;
  };

  /// The blocks keep their order, without repeats. The head comes first if it is not among them.
  /// A failure for an unknown block names `head_parameter` or `blocks_parameter`.
  Region(Draft<G>& draft, Block head, BlockList<G> blocks = {}, const char* head_parameter = "head",
         const char* blocks_parameter = "blocks")
      : draft_(draft),
        head_(draft.block(head, head_parameter)),
        blocks_(draft.allocator()),
        indices_(draft.allocator()),
        selected_edges_(draft.allocator()) {
    detail::Buffer<Block> storage(draft.allocator());
    const ArrayView<const Block> listed = detail::ListAccess::get_elements(blocks, storage);
    if (std::find(listed.begin(), listed.end(), head) == listed.end()) add_block(head_);
    for (const Block block : listed) add_block(draft.block(block, blocks_parameter));
  }

  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() = default;

  /// The block at which the region is meant to be entered.
  DraftBlock head() const { return head_; }

  /// All blocks, the head included.
  ArrayView<const DraftBlock> blocks() const { return blocks_; }

  /// Whether `block` is among `blocks()`.
  bool contains(DraftBlock block) const { return find_index(block) != detail::no_index; }

  /// The index of `block` in `blocks()`; empty if it is not in the region.
  std::optional<std::size_t> get_block_index(DraftBlock block) const {
    if (!contains(block)) return std::nullopt;
    return find_index(block);
  }

  /// The edges from outside to the head. An entry of the function counts as one.
  ArrayView<const DraftEdge> entries() const {
    if (!entries_) entries_ = find_entries({&head_, &head_ + 1}, true);
    return *entries_;
  }

  /// The edges from outside to the other blocks.
  ArrayView<const DraftEdge> side_entries() const {
    if (!side_entries_) {
      detail::Buffer<DraftBlock> others(draft_.allocator());
      for (const DraftBlock block : blocks_) {
        if (block != head_) others.push_back(block);
      }
      side_entries_ = others.empty() ? Edges() : find_entries(others, false);
    }
    return *side_entries_;
  }

  /// The edges from inside to the head.
  ArrayView<const DraftEdge> back_edges() const {
    if (!back_edges_) {
      Edges edges(draft_.allocator());
      for (const DraftBlock source : blocks_) append_edges_to_head(source, edges);
      back_edges_ = std::move(edges);
    }
    return *back_edges_;
  }

  /// Whether only code that never runs enters anywhere but at the head.
  bool has_single_entry() const {
    const auto is_executed = [&](DraftEdge edge) {
      return !draft_.frequency(edge.source).is_zero();
    };
    return std::none_of(side_entries().begin(), side_entries().end(), is_executed);
  }

  /// Divides the edges into the head by whether they come from `sources`, which may be blocks of
  /// the region only if `may_select_back_edges`. Call it before the draft's edits. Over a series of
  /// rules on one wide join, it takes amortized time in proportion to the selected edges.
  Inflow split_inflow(BlockList<G> sources, const char* parameter = "sources",
                      bool may_select_back_edges = false) const;

  /// Adds a copy of each block, in order, with `share` of its frequency. Edges within the region
  /// stay within the copy. The originals keep their frequencies until they are scaled.
  Copy copy(Amount share) const {
    const Copy copied(this, draft_.overlay_.node_count());
    for (const DraftBlock block : blocks_) draft_.add_copy(block, draft_.frequency(block) * share);
    for (const DraftBlock block : blocks_) {
      draft_.copy_edges(block, copied[block]);
      for (detail::OverlayEdge& edge : draft_.get_edges(copied[block])) {
        edge.target = static_cast<Index>(copied[DraftBlock{edge.target}]);
      }
    }
    return copied;
  }

  /// Leads the back edges of a copy to `to` instead of its own head.
  void redirect_back_edges(Copy of, DraftBlock to) const {
    for (const DraftEdge edge : back_edges()) draft_.retarget(of[edge], to);
  }

  /// Multiplies the frequency of each block.
  void scale(Amount share) const {
    for (const DraftBlock block : blocks_) {
      draft_.set_frequency(block, draft_.frequency(block) * share);
    }
  }

 private:
  Index find_index(DraftBlock block) const {
    const auto node = static_cast<Index>(block);
    return node < indices_.size() ? indices_[node] : detail::no_index;
  }

  void add_block(DraftBlock block) {
    if (contains(block)) return;
    const auto node = static_cast<Index>(block);
    if (node >= indices_.size()) indices_.resize(std::size_t{node} + 1, detail::no_index);
    indices_[node] = blocks_.size();
    blocks_.push_back(block);
  }

  /// `targets` is the head if `is_head`, and otherwise all other blocks.
  Edges find_entries(ArrayView<const DraftBlock> targets, bool is_head) const {
    Edges edges(draft_.allocator());
    detail::for_each_incoming_edge(
        draft_.overlay_, targets,
        [&](Index node) {
          return contains(DraftBlock{node}) && (DraftBlock{node} == head_) == is_head;
        },
        [&](Index source, Index position, Index /*target*/) {
          if (!contains(DraftBlock{source})) edges.push_back({DraftBlock{source}, position});
        });
    return edges;
  }

  void append_edges_to_head(DraftBlock source, Edges& edges) const {
    detail::for_each_edge_to(
        draft_.overlay_, *draft_.original(source),
        [&](Index node) { return DraftBlock{node} == head_; },
        [&](Index position, Index /*target*/) { edges.push_back({source, position}); });
  }

  bool has_more_predecessors(std::size_t count) const {
    return detail::has_more_predecessors(draft_.overlay_.graph(), *draft_.original(head_), count);
  }

  /// The inflow of the head less `selected_flow`; empty if the subtractions from it since the last
  /// summation would lose more than 4 bits together.
  std::optional<detail::InflowSummary> subtract_inflow(Amount selected_flow) const {
    const detail::OverlayNode& node = draft_.get_node(head_);
    const detail::WideBlockCache* const cache =
        draft_.overlay_.state().tracker().find_wide_blocks();
    detail::InflowSummary summary;
    if (cache != nullptr) summary = cache->get_summaries(node.slot).inflow;
    if (detail::packed::pack(summary.inflow) != node.old_frequency.bits())
      summary = {node.get_old_flow(), node.get_old_flow()};
    const detail::WideFloat subtrahend = detail::to_wide_float(selected_flow);
    if (summary.inflow < subtrahend) return std::nullopt;
    summary.inflow = absolute_difference(summary.inflow, subtrahend);
    if (summary.inflow * detail::WideFloat::of(16U) < summary.initial_inflow) return std::nullopt;
    return summary;
  }

  Draft<G>& draft_;
  DraftBlock head_;
  detail::Buffer<DraftBlock> blocks_;
  /// By node of the draft, the index in `blocks_`.
  detail::Buffer<Index> indices_;
  mutable std::optional<Edges> entries_;
  mutable std::optional<Edges> side_entries_;
  mutable std::optional<Edges> back_edges_;
  mutable Edges selected_edges_;
};

template <class G>
Inflow Region<G>::split_inflow(BlockList<G> sources, const char* parameter,
                               bool may_select_back_edges) const {
  detail::KeyIndex<DraftBlock, detail::ScratchRef> selected(draft_.overlay_.scratch());
  detail::Buffer<Block> storage(draft_.allocator());
  for (const Block source : detail::ListAccess::get_elements(sources, storage))
    selected.insert(draft_.block(source, parameter));
  const auto find_selected = [&](DraftBlock source) {
    return may_select_back_edges || !contains(source) ? selected.find(source) : detail::no_index;
  };

  Inflow inflow{};
  const bool is_wide = has_more_predecessors(detail::max_narrow_edge_count);
  std::optional<detail::InflowSummary> summary;
  if (is_wide) {
    selected_edges_.clear();
    for (Index i = 0; i < selected.size(); ++i) {
      if (find_selected(selected.key(i)) == i)
        append_edges_to_head(selected.key(i), selected_edges_);
    }
    if (has_more_predecessors(selected_edges_.size()))
      summary = subtract_inflow(draft_.flow(selected_edges_));
  }
  if (summary) {
    inflow.remaining_flow = detail::to_amount(summary->inflow);
    inflow.has_other_edges = true;
  } else {
    selected_edges_.clear();
    for (const ArrayView<const DraftEdge> edges : {entries(), back_edges()}) {
      for (const DraftEdge edge : edges) {
        if (find_selected(edge.source) != detail::no_index) {
          selected_edges_.push_back(edge);
        } else {
          inflow.remaining_flow += draft_.flow(edge);
          inflow.has_other_edges = true;
        }
      }
    }
    const detail::WideFloat sum = detail::to_wide_float(inflow.remaining_flow);
    summary = detail::InflowSummary{sum, sum};
  }
  if (is_wide) draft_.inflows_.push_back({*summary, static_cast<Index>(head_)});
  inflow.edges = selected_edges_;
  inflow.selected_flow = draft_.flow(selected_edges_);

  detail::Temporary<bool> has_edge(draft_.overlay_.scratch(), selected.size(), false);
  for (const DraftEdge edge : selected_edges_) has_edge[selected.find(edge.source)] = true;
  const auto missing =
      static_cast<Index>(std::find(has_edge.begin(), has_edge.end(), false) - has_edge.begin());
  if (missing != selected.size()) inflow.non_predecessor = selected.key(missing);
  return inflow;
}

BLOCKFREQ_END_NAMESPACE
