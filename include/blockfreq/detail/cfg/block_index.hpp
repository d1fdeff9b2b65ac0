// Gives each block a slot in flat arrays: its own number if it has one, else the next free slot.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../support/key_index.hpp"
#include "faults.hpp"
#include "host.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The interface of KeyIndex for blocks that have a number.
template <class G>
class NumberIndex {
  using Block = typename Host<G>::Block;

 public:
  explicit constexpr NumberIndex(Allocator /*allocator*/) {}

  /// The block's number, or `no_index` if no block can have that number.
  constexpr Index find(Block block) const {
    if (Host<G>::is_null(block)) return no_index;
    const std::uint64_t number = Host<G>::number(block);
    return number < max_blocks ? static_cast<Index>(number) : no_index;
  }

  constexpr Index insert(Block block) const { return find(block); }
};

template <class G>
using BlockIndex =
    std::conditional_t<Host<G>::numbered, NumberIndex<G>, KeyIndex<typename Host<G>::Block>>;

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
