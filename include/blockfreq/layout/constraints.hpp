// What a host requires of a block layout.
#pragma once

#include <cstddef>

#include "../detail/support/buffer.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

namespace detail {
template <class G>
class LayoutReader;
}  // namespace detail

/// The constraints on the layout of one function, whose blocks have the type `Block`. They are
/// checked where they are used: contradictory constraints, or a block that is not in the graph, are
/// a failure that names the blocks.
template <class Block>
class LayoutConstraints {
 public:
  LayoutConstraints() = default;

  /// No constraints yet, with memory from `allocator`.
  explicit LayoutConstraints(Allocator allocator)
      : adjacent_pairs_(allocator), jump_edges_(allocator), grouped_blocks_(allocator) {}

  /// Puts `second` directly after `first`, in the same part of a hot/cold split.
  void require_adjacent(Block first, Block second) { adjacent_pairs_.push_back({first, second}); }

  /// Marks an edge that is a jump wherever its target lies, such as one through a jump table. An
  /// edge for which the trait `is_exceptional` holds needs no mark.
  void forbid_fallthrough(Block source, std::size_t successor_index) {
    jump_edges_.push_back({source, successor_index});
  }

  /// Adds `block` to one group, such as the landing pads, that a hot/cold split keeps in one part.
  void keep_together(Block block) { grouped_blocks_.push_back(block); }

 private:
  template <class G>
  friend class detail::LayoutReader;

  struct AdjacentPair {
    Block first;
    Block second;
  };

  struct JumpEdge {
    Block source;
    std::size_t successor_index;
  };

  detail::Buffer<AdjacentPair> adjacent_pairs_;
  detail::Buffer<JumpEdge> jump_edges_;
  detail::Buffer<Block> grouped_blocks_;
};

BLOCKFREQ_END_NAMESPACE
