// Translates a host's blocks, sizes and constraints into the indices that layout works on.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "../../layout/constraints.hpp"
#include "../../profile.hpp"
#include "../../result_array.hpp"
#include "../cfg/graph_reader.hpp"
#include "layout_problem.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Numbers the blocks of a graph as nodes, in the order of the trait `blocks`, and checks the
/// constraints. Each failure names the public `function`.
template <class G>
class LayoutReader {
 public:
  using Block = BlockOf<G>;

  LayoutReader(const char* function, const G& graph, const Profile<G>& profile,
               const LayoutConstraints<Block>& constraints)
      : function_(function),
        profile_(profile),
        constraints_(constraints),
        scratch_(ProfileState<G>::of(profile).allocator(), nullptr),
        index_(scratch_.allocator()),
        reader_(scratch_, graph, index_, function),
        blocks_(scratch_),
        nodes_(scratch_, reader_.block_count(), LayoutNode{1}),
        node_of_slot_(scratch_, reader_.slot_count()) {
    blocks_.reserve(reader_.block_count());
    Host<G>::for_each_block(graph, [&](Block block) {
      node_of_slot_[reader_.get_slot({function, "graph"}, block)] = blocks_.size();
      blocks_.push_back(block);
    });
    if (!blocks_.empty()) entry_ = node_of_slot_[reader_.get_entry_slot()];
    for (const auto& pair : constraints.adjacent_pairs_) {
      link_nodes(get_node("constraints", pair.first), get_node("constraints", pair.second));
    }
    if (!constraints.adjacent_pairs_.empty()) require_acyclic_links();
  }

  Scratch& scratch() { return scratch_; }
  ArrayView<const LayoutNode> get_nodes() const { return nodes_.span(); }
  Index get_entry() const { return entry_; }
  Block get_block(Index node) const { return blocks_[node]; }

  template <class GetSize>
  void read_sizes(GetSize& get_size) {
    for (Index node = 0; node < blocks_.size(); ++node) {
      // An empty block counts as one byte, so that only the next block is at distance 0.
      const auto size = get_size(blocks_[node]);
      const auto bytes = static_cast<std::uint64_t>(size);
      if (bytes > UINT32_MAX) {
        fail_for({function_, "get_size"},
                 "block %s has the size %lld, expected 0 to 2^32 - 1 bytes", get_name(node).text,
                 static_cast<long long>(size));
      }
      nodes_[node].size = (std::max)(static_cast<std::int64_t>(bytes), std::int64_t{1});
    }
  }

  /// The edges that have a positive frequency.
  Temporary<LayoutEdgeInput> read_edges() {
    const G& graph = reader_.graph();
    const ProfileState<G>& state = ProfileState<G>::of(profile_);
    KeyIndex<std::uint64_t, ScratchRef> jump_edges(scratch_);
    const auto get_key = [](Index node, std::size_t successor_index) {
      return std::uint64_t{node} << 32 | successor_index;
    };
    for (const auto& edge : constraints_.jump_edges_) {
      const Index node = get_node("constraints", edge.source);
      if (edge.successor_index >= Host<G>::successor_count(graph, edge.source)) {
        fault::no_such_successor<Host<G>>({function_, "constraints"}, edge.source,
                                          edge.successor_index);
      }
      jump_edges.insert(get_key(node, edge.successor_index));
    }

    Temporary<LayoutEdgeInput> edges(scratch_);
    edges.reserve(reader_.edge_count());
    for (Index node = 0; node < blocks_.size(); ++node) {
      const Block block = blocks_[node];
      const Index slot = state.get_slot({function_, "graph"}, block);
      // The public query also checks that the profile is up to date.
      if (profile_.frequency(block).is_zero()) continue;
      const bool is_conditional = Host<G>::successor_count(graph, block) > 1;
      state.for_each_flow(graph, block, slot, [&](const auto& edge) {
        if (edge.flow.is_zero()) return;
        const bool is_jump = Host<G>::is_exceptional(graph, block, edge.position) ||
                             jump_edges.find(get_key(node, edge.position)) != no_index;
        edges.push_back(
            {edge.flow, node, get_node("graph", edge.target), is_conditional, !is_jump});
      });
    }
    return edges;
  }

  /// The nodes of `order`, a range that must have every block once.
  template <class Order>
  Temporary<Index> read_order(const Order& order) {
    Temporary<Index> nodes(scratch_);
    Temporary<bool> is_listed(scratch_, blocks_.size(), false);
    for (auto&& element : order) {
      const Index node = get_node("order", traits::as_block<Block>(element, 0));
      if (is_listed[node]) fault::block_listed_twice<Host<G>>({function_, "order"}, blocks_[node]);
      is_listed[node] = true;
      nodes.push_back(node);
    }
    for (Index node = 0; node < blocks_.size(); ++node) {
      if (!is_listed[node])
        fail_for({function_, "order"}, "block %s is missing", get_name(node).text);
    }
    return nodes;
  }

  /// The nodes of the group that `keep_together` has made.
  Temporary<Index> read_group() {
    Temporary<Index> nodes(scratch_);
    for (const Block block : constraints_.grouped_blocks_)
      nodes.push_back(get_node("constraints", block));
    return nodes;
  }

  /// The blocks of those `nodes` for which `is_selected(node)` holds.
  template <class IsSelected>
  ResultArray<Block> to_blocks(const Temporary<Index>& nodes, IsSelected&& is_selected) const {
    ResultArray<Block> result(scratch_.allocator());
    Buffer<Block>& blocks = ResultArrayAccess::get_buffer(result);
    blocks.reserve_exactly(
        static_cast<std::size_t>(std::count_if(nodes.begin(), nodes.end(), is_selected)));
    for (const Index node : nodes) {
      if (is_selected(node)) blocks.push_back(blocks_[node]);
    }
    return result;
  }

 private:
  Index get_node(const char* parameter, Block block) const {
    return node_of_slot_[reader_.get_slot({function_, parameter}, block)];
  }

  BlockName get_name(Index node) const { return Host<G>::name(blocks_[node]); }

  void link_nodes(Index first, Index second) {
    const Parameter parameter{function_, "constraints"};
    Index& next = nodes_[first].required_next;
    Index& previous = nodes_[second].required_previous;
    if (second == entry_) {
      fail_for(parameter, "block %s must precede block %s, which is the entry",
               get_name(first).text, get_name(second).text);
    }
    if (next != no_index && next != second) {
      fail_for(parameter, "blocks %s and %s must both follow block %s", get_name(next).text,
               get_name(second).text, get_name(first).text);
    }
    if (previous != no_index && previous != first) {
      fail_for(parameter, "blocks %s and %s must both precede block %s", get_name(previous).text,
               get_name(first).text, get_name(second).text);
    }
    next = second;
    previous = first;
  }

  /// A node is on a cycle if no sequence that has a first node reaches it.
  void require_acyclic_links() {
    Temporary<bool> is_reached(scratch_, nodes_.size(), false);
    for (Index head = 0; head < nodes_.size(); ++head) {
      if (nodes_[head].required_previous != no_index) continue;
      for (Index node = head; node != no_index; node = nodes_[node].required_next)
        is_reached[node] = true;
    }
    for (Index node = 0; node < nodes_.size(); ++node) {
      if (is_reached[node]) continue;
      fail_for({function_, "constraints"},
               "block %s must follow block %s, which closes a cycle of adjacent blocks",
               get_name(node).text, get_name(nodes_[node].required_previous).text);
    }
  }

  const char* function_;
  const Profile<G>& profile_;
  const LayoutConstraints<Block>& constraints_;
  Scratch scratch_;
  BlockIndex<G> index_;
  GraphReader<G> reader_;
  /// By node.
  Temporary<Block> blocks_;
  Temporary<LayoutNode> nodes_;
  Temporary<Index> node_of_slot_;
  Index entry_ = 0;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
