// Recomputes only the frequencies that an edit has changed.
//
// The affected region is solved as a graph of its own. Its inflows are summed from the stored
// frequencies of its predecessors, so nothing is subtracted, and each result inherits the relative
// error of those frequencies plus one rounding.
#pragma once

#include <algorithm>
#include <cstdint>

#include "../../options.hpp"
#include "../numeric/weight_normalizer.hpp"
#include "../profile/profile_storage.hpp"
#include "../support/key_index.hpp"
#include "affected_region.hpp"
#include "read_flow_graph.hpp"
#include "solve.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

struct FrequencyChange {
  Index slot;
  BlockFrequency frequency;
};

/// One local solve. Use it through `solve_locally`.
template <class View>
class LocalSolver {
  using Block = typename View::Block;

 public:
  LocalSolver(Scratch& scratch, const View& view, const Options& options)
      : scratch_(scratch),
        view_(view),
        options_(options),
        region_(scratch),
        slots_(scratch),
        blocks_(scratch),
        edges_(scratch) {
    slots_.reserve(initial_capacity);
    blocks_.reserve(initial_capacity);
    edges_.reserve_exactly(8);
  }

  bool run(ArrayView<const Block> unbalanced, bool is_flow_conserved,
           Temporary<FrequencyChange>& changes) {
    for (const Block block : unbalanced) get_node(block);
    const Index unbalanced_count = blocks_.size();
    const auto read_node = [&](Index node) {
      if (node != AffectedRegion::source) return read_block(get_block(node));
      for (Index target = 1; target <= unbalanced_count; ++target) region_.add_edge({0, target});
    };
    // Past a quarter of the function, a full propagation is faster.
    const Index max_node_count = (std::max)(view_.slot_count() / 4, initial_capacity);
    if (!region_.find(is_flow_conserved, max_node_count, read_node)) return false;

    const ArrayView<const Index> members = region_.get_members();
    Temporary<WideFloat> inflows(scratch_, members.size(), WideFloat::zero());
    if (!sum_inflows(inflows)) return false;
    // The last slot stands for the cut. Member `i` is node `i` of the flow graph, in slot `i - 1`.
    ProfileStorage result(options_.allocator);
    result.allocate_slots(members.size(), members.size());
    for (Index slot = 0; slot < members.size(); ++slot) result.set_frequency(slot, {});
    solve(scratch_, make_flow_graph(inflows), options_, result, [] {});
    if (result.endless_region_count() != 0 || result.get_error_bound() != Ratio()) return false;

    changes.reserve(std::size_t{changes.size()} + members.size());
    for (Index i = 1; i < members.size(); ++i) {
      changes.push_back({get_slot(members[i]), result.get_frequency(i - 1)});
    }
    return true;
  }

 private:
  static constexpr Index initial_capacity = 32;

  Block get_block(Index node) const { return blocks_[node - 1]; }
  Index get_slot(Index node) const { return slots_.key(node - 1); }

  /// Adds a node for `block` if it has none.
  Index get_node(Block block) {
    const Index node = slots_.insert(view_.get_slot(block)) + 1;
    if (node == region_.node_count()) {
      region_.add_node();
      blocks_.push_back(block);
    }
    return node;
  }

  /// Copies the edges of `block` into `edges_`.
  void load_edges(Block block) {
    edges_.clear();
    view_.for_each_edge(
        block, [&](Block target, std::uint64_t weight) { edges_.push_back({weight, target}); });
  }

  void read_block(Block block) {
    load_edges(block);
    const bool all_zero = std::all_of(edges_.begin(), edges_.end(),
                                      [](const HostEdge& edge) { return edge.weight == 0; });
    const bool takes_zeros =
        !ZeroWeightRule(all_zero, options_.zero_is_rare).get_zero_weight().is_zero();
    for (const HostEdge& edge : edges_) {
      if (edge.weight != 0 || takes_zeros) region_.add_edge({edge.weight, get_node(edge.target)});
    }
  }

  /// The index among the members of the block in `slot`, or `no_index`.
  Index find_member(Index slot) const {
    const Index index = slots_.find(slot);
    return index == no_index ? no_index : region_.find_member(index + 1);
  }

  /// Sums the flow that enters each member from outside the region. Returns false if that needs a
  /// frequency which was stored out of range.
  bool sum_inflows(Temporary<WideFloat>& inflows) {
    const ArrayView<const Index> members = region_.get_members();
    KeyIndex<Index, ScratchRef> sources(scratch_);
    sources.reserve(members.size());
    bool is_in_range = true;
    for (Index i = 1; i < members.size(); ++i) {
      accumulate(inflows[i], view_.get_entry_flow(get_slot(members[i])));
      view_.for_each_predecessor(get_block(members[i]), [&](Block source) {
        const Index slot = view_.get_slot(source);
        if (find_member(slot) != no_index) return;
        const WideFloat flow = view_.get_flow(slot);
        const Index source_count = sources.size();
        if (flow.is_zero() || sources.insert(slot) != source_count) return;
        is_in_range = is_in_range && !packed::is_out_of_range(packed::pack(flow));
        add_outflows(source, flow, inflows);
      });
    }
    return is_in_range;
  }

  void add_outflows(Block source, WideFloat flow, Temporary<WideFloat>& inflows) {
    load_edges(source);
    if (edges_.empty()) return;
    WeightNormalizer normalizer;
    for (const HostEdge& edge : edges_) normalizer.add(edge.weight);
    normalizer.finish(options_.zero_is_rare);
    for (const HostEdge& edge : edges_) {
      const Index member = find_member(view_.get_slot(edge.target));
      if (member != no_index) inflows[member] += flow * normalizer.probability(edge.weight);
    }
  }

  /// The edges of `root` carry the inflows, which need not add up to 1.
  FlowGraph make_flow_graph(const Temporary<WideFloat>& inflows) {
    const ArrayView<const Index> members = region_.get_members();
    const Index cut = members.size();
    std::size_t edge_count = members.size();
    for (const Index node : members) edge_count += region_.get_edges(node).size();
    FlowGraph graph(scratch_, std::size_t{cut} + 1, edge_count);

    Index inflow_count = 0;
    for (Index i = 1; i < cut; ++i) {
      if (!inflows[i].is_zero()) graph.edges[inflow_count++] = FlowEdge::to(i, inflows[i]);
    }
    graph.ranges[root] = {0, inflow_count, inflow_count};
    FlowGraphWriter writer(graph, options_.zero_is_rare);
    for (Index i = 1; i <= cut; ++i) {
      auto edges =
          i == cut ? ArrayView<const AffectedRegion::Edge>{} : region_.get_edges(members[i]);
      writer.add_block(i - 1, edges.size(), [&] {
        const AffectedRegion::Edge edge = *edges.first++;
        return WeightedEdge{edge.weight, (std::min)(region_.find_member(edge.target), cut) - 1};
      });
    }
    // The solver's shortcuts for a lone exit and a topological numbering assume a total inflow of
    // 1, so `exit_count` is cleared and `writer.finish` is not called.
    graph.exit_count = 0;
    return graph;
  }

  struct HostEdge {
    std::uint64_t weight;
    Block target;
  };

  Scratch& scratch_;
  const View& view_;
  const Options& options_;
  AffectedRegion region_;
  /// The slot and the block of each node after `AffectedRegion::source`.
  KeyIndex<Index, ScratchRef> slots_;
  Temporary<Block> blocks_;
  Temporary<HostEdge> edges_;
};

/// Appends the new frequency of every affected block to `changes`. Returns false, and appends
/// nothing, if a full propagation is needed or faster. The stored frequencies must have no endless
/// region and no approximate block.
///
/// `view` is the graph after the edit, with the stored frequencies. It has a type `Block`, and
/// `slot_count()`, `get_slot(block)`, `get_flow(slot)`, `get_entry_flow(slot)`,
/// `for_each_edge(block, visit(target, weight))` and `for_each_predecessor(block, visit(source))`.
/// The last may repeat a block, or name a former predecessor.
///
/// `unbalanced` holds every block whose stored frequency may differ from its inflow.
/// `is_flow_conserved` says that no exit outside `unbalanced` has changed its stored frequency,
/// and that none was erased or given successors.
template <class View>
bool solve_locally(Scratch& scratch, const View& view,
                   ArrayView<const typename View::Block> unbalanced, bool is_flow_conserved,
                   const Options& options, Temporary<FrequencyChange>& changes) {
  return unbalanced.empty() ||
         LocalSolver<View>(scratch, view, options).run(unbalanced, is_flow_conserved, changes);
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
