// Block layout and hot/cold splitting. See docs/layout.md.
#pragma once

#include <utility>

#include "detail/layout/layout_reader.hpp"
#include "layout/constraints.hpp"
#include "layout/hot_cold_split.hpp"
#include "layout/parameters.hpp"
#include "profile.hpp"
#include "result_array.hpp"

#if !defined(BLOCKFREQ_COMPILED)
#include "detail/layout/solve_layout.hpp"
#endif

BLOCKFREQ_BEGIN_NAMESPACE

#if defined(BLOCKFREQ_COMPILED)
// Defined in solve_layout.hpp.
namespace detail {
Temporary<Index> solve_layout(Scratch& scratch, ArrayView<const LayoutNode> nodes, Index entry,
                              ArrayView<LayoutEdgeInput> edges, const LayoutParameters& parameters);
}  // namespace detail
#endif

/// An order of all blocks of `graph` with a high Ext-TSP score, and the highest if at most 8 blocks
/// run. The entry is first. Blocks with frequency 0 are last, in the order of the trait `blocks`,
/// unless a constraint ties them to one that runs. `get_size(block)` gives a size in bytes, from 0
/// to 2^32 - 1. The result is the same on every host, and its memory comes from the allocator of
/// `profile`.
template <class G, class GetSize = DefaultBlockSize>
[[nodiscard]] ResultArray<BlockOf<G>> compute_block_layout(
    const G& graph, const Profile<G>& profile, GetSize&& get_size = {},
    const LayoutConstraints<BlockOf<G>>& constraints = {},
    const LayoutParameters& parameters = {}) {
  detail::LayoutReader<G> reader("compute_block_layout", graph, profile, constraints);
  if (reader.get_nodes().empty()) return {};
  reader.read_sizes(get_size);
  auto edges = reader.read_edges();
  const auto order = detail::solve_layout(reader.scratch(), reader.get_nodes(), reader.get_entry(),
                                          edges.span(), parameters);
  return reader.to_blocks(order, [](detail::Index /*node*/) { return true; });
}

/// The Ext-TSP score of `order` per function entry. `order` is any range with every block of
/// `graph` once; it need not meet the constraints. The other arguments are those of
/// `compute_block_layout`.
template <class G, class Order, class GetSize = DefaultBlockSize>
[[nodiscard]] Ratio score_block_layout(const G& graph, const Profile<G>& profile,
                                       const Order& order, GetSize&& get_size = {},
                                       const LayoutConstraints<BlockOf<G>>& constraints = {},
                                       const LayoutParameters& parameters = {}) {
  detail::LayoutReader<G> reader("score_block_layout", graph, profile, constraints);
  const auto nodes = reader.read_order(order);
  reader.read_sizes(get_size);
  const auto edges = reader.read_edges();
  const detail::LayoutProblem problem(reader.scratch(), reader.get_nodes(), edges.span(),
                                      parameters);
  return detail::NumberAccess::round<Ratio>(
      problem.to_frequency(problem.get_score(reader.scratch(), nodes.span())));
}

BLOCKFREQ_END_NAMESPACE
