// Finds the edges that lead to nodes of an overlay, as they were before its edit.
#pragma once

#include <cstddef>
#include <type_traits>

#include "graph_access.hpp"
#include "graph_overlay.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Calls `visit(position, target)` for each edge of the host's block `source` whose target has a
/// node for which `is_target(node)`. It adds no node, so a wide block costs one scan.
template <class G, class IsTarget, class Visit>
void for_each_edge_to(GraphOverlay<G>& overlay, BlockOf<G> source, IsTarget&& is_target,
                      Visit&& visit) {
  Index position = 0;
  for (auto&& element : Host<G>::Traits::successors(overlay.graph(), source)) {
    const Index slot = overlay.state().find(traits::as_block<BlockOf<G>>(element, 0));
    const Index target = slot == no_index ? no_index : overlay.find_node(slot);
    if (target != no_index && is_target(target)) visit(position, target);
    ++position;
  }
}

/// Calls `visit(position, target)` for each entry of the function that is a node for which
/// `is_target(node)`; `position` is that among the edges of the caller.
template <class G, class IsTarget, class Visit>
void for_each_entry_edge_to(GraphOverlay<G>& overlay, IsTarget&& is_target, Visit&& visit) {
  Index position = 0;
  const auto visit_slot = [&](Index slot) {
    const Index target = slot == no_index ? no_index : overlay.find_node(slot);
    if (target != no_index && is_target(target)) visit(position, target);
    ++position;
  };
  visit_slot(overlay.state().find(Host<G>::entry(overlay.graph())));
  for (const WeightedEntry entry : overlay.storage().get_entries()) visit_slot(entry.slot);
}

/// Calls `visit(source, position, target)` once for each edge into the nodes `targets`, which are
/// those for which `is_target(node)`. The caller is the source of an entry. Without the trait
/// `predecessors` it reads the whole graph.
template <class G, class Targets, class IsTarget, class Visit>
void for_each_incoming_edge(GraphOverlay<G>& overlay, [[maybe_unused]] const Targets& targets,
                            IsTarget&& is_target, Visit&& visit) {
  using Block = BlockOf<G>;
  const G& graph = overlay.graph();
  for_each_entry_edge_to(overlay, is_target, [&](Index position, Index target) {
    visit(OverlayData::caller, position, target);
  });
  [[maybe_unused]] const auto visit_source = [&](Block source) {
    for_each_edge_to(overlay, source, is_target, [&](Index position, Index target) {
      visit(overlay.insert_block("graph", source), position, target);
    });
  };
  if constexpr (std::is_same_v<G, Graph>) {
    for (const auto each : targets) {
      const auto target = static_cast<Index>(each);
      GraphAccess::for_each_incoming_edge(
          graph, overlay.get_block(target), [&](Block source, Index position) {
            visit(overlay.insert_block("graph", source), position, target);
          });
    }
  } else if constexpr (Host<G>::has_predecessors) {
    KeyIndex<Index, ScratchRef> sources(overlay.scratch());
    for (const auto target : targets) {
      Host<G>::for_each_predecessor(
          graph, overlay.get_block(static_cast<Index>(target)), [&](Block source) {
            const Index source_count = sources.size();
            if (sources.insert(overlay.insert_block("graph", source)) == source_count)
              visit_source(source);
          });
    }
  } else {
    Host<G>::for_each_block(graph, visit_source);
  }
}

/// Whether the trait `predecessors` lists more than `count` blocks for `block`. It reads no more
/// than that many.
template <class G>
bool has_more_predecessors([[maybe_unused]] const G& graph, [[maybe_unused]] BlockOf<G> block,
                           [[maybe_unused]] std::size_t count) {
  if constexpr (Host<G>::has_predecessors) {
    for ([[maybe_unused]] auto&& source : Host<G>::Traits::predecessors(graph, block)) {
      if (count-- == 0) return true;
    }
  }
  return false;
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
