// What the update machinery needs of a Graph beyond its public interface.
#pragma once

#include "../../graph.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

struct GraphAccess {
  using Block = Graph::Block;

  static GraphStorage& get_storage(Graph& graph) { return graph.data_; }

  /// Calls `visit(source, position)` for each edge into `block`, without reading the other edges of
  /// the sources.
  template <class Visit>
  static void for_each_incoming_edge(const Graph& graph, Block block, Visit&& visit) {
    const GraphStorage& data = graph.data_;
    const Index number = graph.get_number({"Graph::predecessors", "block"}, block);
    for (Index edge = data.first_incoming[number]; edge != no_index; edge = data.links[edge].next) {
      const Index source = data.links[edge].source;
      visit(graph.get_handle(source), edge - data.slots[source].first_edge);
    }
  }

  /// The handle that `add_block` will return after `index` other calls, once the memory for it is
  /// reserved.
  static Block get_future_block(const Graph& graph, Index index) {
    const GraphStorage& data = graph.data_;
    const Index free_count = data.free_blocks.size();
    const Index number = index < free_count ? data.free_blocks[free_count - 1 - index]
                                            : data.slots.size() + index - free_count;
    return {number, data.get_next_generation(number), data.epoch};
  }

  /// Call it after an edit of the storage that has `fingerprint`.
  static void record_plan(Graph& graph, std::uint64_t fingerprint) {
    graph.record_edit(Graph::Edit::apply_plan, 0, 0, fingerprint);
  }

  static Graph make_renumbered_copy(const Graph& graph) { return graph.make_renumbered_copy(); }
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
