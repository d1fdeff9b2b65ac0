// Splits a block order into a hot part and a cold part.
#pragma once

#include <algorithm>
#include <optional>

#include "../detail/layout/layout_reader.hpp"
#include "../program/hotness.hpp"
#include "../result_array.hpp"
#include "constraints.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// The two parts of a function. Together they have every block once, and each keeps the order that
/// it was split from.
template <class Block>
struct HotColdSplit {
  /// The entry, and every block that is not known to be cold.
  ResultArray<Block> hot;
  /// The blocks that can move to a section of their own.
  ResultArray<Block> cold;
};

namespace detail {

/// `is_cold(frequency)` classifies a block that the profile knows.
template <class G, class Order, class IsCold>
HotColdSplit<BlockOf<G>> split_order(const G& graph, const Profile<G>& profile, const Order& order,
                                     const LayoutConstraints<BlockOf<G>>& constraints,
                                     IsCold&& is_cold) {
  LayoutReader<G> reader("split_cold_blocks", graph, profile, constraints);
  const Temporary<Index> ordered_nodes = reader.read_order(order);
  const Temporary<Index> group = reader.read_group();
  const ArrayView<const LayoutNode> nodes = reader.get_nodes();
  Temporary<bool> is_hot(reader.scratch(), nodes.size(), false);
  const auto mark_sequence_hot = [&](Index node) {
    if (is_hot[node]) return;
    while (nodes[node].required_previous != no_index) node = nodes[node].required_previous;
    for (; node != no_index; node = nodes[node].required_next) is_hot[node] = true;
  };
  for (Index node = 0; node < nodes.size(); ++node) {
    const std::optional<BlockFrequency> frequency = profile.find(reader.get_block(node));
    if (node == reader.get_entry() || !frequency || !is_cold(*frequency)) mark_sequence_hot(node);
  }
  const auto is_hot_node = [&](Index node) { return is_hot[node]; };
  if (std::any_of(group.begin(), group.end(), is_hot_node))
    std::for_each(group.begin(), group.end(), mark_sequence_hot);
  return {reader.to_blocks(ordered_nodes, is_hot_node),
          reader.to_blocks(ordered_nodes, [&](Index node) { return !is_hot[node]; })};
}

}  // namespace detail

/// Splits `order`, a range with every block of `graph` once. A block is cold if its frequency is
/// at most `max_cold_frequency`, unless it is the entry, the profile does not know it, or
/// `constraints` tie it to a hot block.
template <class G, class Order>
[[nodiscard]] HotColdSplit<BlockOf<G>> split_cold_blocks(
    const G& graph, const Profile<G>& profile, const Order& order,
    BlockFrequency max_cold_frequency, const LayoutConstraints<BlockOf<G>>& constraints = {}) {
  return detail::split_order(graph, profile, order, constraints, [&](BlockFrequency frequency) {
    return frequency <= max_cold_frequency;
  });
}

/// The same, where a block is cold if `hotness` calls it `cold` or `never_ran` in a function with
/// these `entries`. A block with `no_data` is not cold.
template <class G, class Order>
[[nodiscard]] HotColdSplit<BlockOf<G>> split_cold_blocks(
    const G& graph, const Profile<G>& profile, const Order& order, const Hotness& hotness,
    const EntryCount& entries, const LayoutConstraints<BlockOf<G>>& constraints = {}) {
  return detail::split_order(graph, profile, order, constraints, [&](BlockFrequency frequency) {
    const Heat heat = hotness.of_call_site(frequency, entries);
    return heat == Heat::cold || heat == Heat::never_ran;
  });
}

BLOCKFREQ_END_NAMESPACE
