// GraphTraits for GCC's `function`.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../../array_view.hpp"
#include "../../detail/adapters/cursor_range.hpp"
#include "../../detail/adapters/gcc/branch.hpp"
#include "../../detail/adapters/gcc/hints.hpp"
#include "../../detail/adapters/gcc/store_probabilities.hpp"
#include "../../detail/cfg/traits.hpp"
#include "../../estimate/hints.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

namespace detail::gcc {

/// Visits the chain of blocks from ENTRY to EXIT.
struct BlockCursor {
  basic_block block;

  bool is_done() const { return block == nullptr; }
  basic_block get() const { return block; }
  void advance() { block = block->next_bb; }
};

}  // namespace detail::gcc

/// Makes a GCC `function` a graph whose blocks are `basic_block`s, ENTRY and EXIT included. A
/// function without a CFG has no blocks.
template <>
struct GraphTraits<::function> {
  using Block = basic_block;
  static constexpr int probability_bits = detail::gcc::probability_bits;

  static Block entry(const ::function& body) { return ENTRY_BLOCK_PTR_FOR_FN(&body); }

  static auto blocks(const ::function& body) {
    return detail::CursorRange(
        detail::gcc::BlockCursor{body.cfg == nullptr ? nullptr : entry(body)});
  }

  static auto successors(const ::function& body, Block block) {
    return detail::gcc::get_successors(body, block);
  }

  static auto predecessors(const ::function& body, Block block) {
    return detail::CursorRange(detail::gcc::PredecessorCursor(body, block));
  }

  static auto weights(const ::function& /*body*/, Block block) {
    return detail::gcc::get_weights(block);
  }

  static bool may_not_return(const ::function& /*body*/, Block block) {
    return detail::gcc::has_call_that_may_not_return(block);
  }

  static bool may_return_twice(const ::function& /*body*/, Block block) {
    return detail::gcc::has_call_that_returns_twice(block);
  }

  static bool can_split_edge(const ::function& /*body*/, Block block, std::size_t successor_index) {
    const edge_def* const edge = detail::gcc::find_real_edge(block, successor_index);
    return edge != nullptr && (edge->flags & EDGE_ABNORMAL) == 0;
  }

  static void store_weights(::function& /*body*/, Block block,
                            ArrayView<const std::uint64_t> weights) {
    detail::gcc::store_probabilities(block, weights, detail::gcc::get_derived_quality(block));
  }

  static void hints(const ::function& body, Block block, Hints& hints) {
    detail::gcc::add_hints(body, block, hints);
  }

  static int number(Block block) { return block->index; }

  static int number_bound(const ::function& body) {
    return body.cfg == nullptr ? 0 : last_basic_block_for_fn(&body);
  }

  /// `compact_blocks` reassigns indices without recording it, so the address distinguishes a block
  /// from the one that had its index. GCC frees no deleted block until a pass has ended.
  static std::uintptr_t generation(Block block) {
    return reinterpret_cast<std::uintptr_t>(block) / alignof(basic_block_def);
  }

  /// Other blocks are identified by their indices, as in GCC's dumps.
  static const char* name(Block block) {
    if (block->index == ENTRY_BLOCK) return "ENTRY";
    return block->index == EXIT_BLOCK ? "EXIT" : nullptr;
  }
};

BLOCKFREQ_END_NAMESPACE
