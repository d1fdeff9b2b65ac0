// Maps the blocks that a transformation has copied or destroyed to their originals.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../../profile.hpp"
#include "../support/key_index.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Overrides, for some blocks, the slot that a profile from before the transformation gives them.
template <class G>
class CopyMap {
  using Block = BlockOf<G>;

 public:
  explicit CopyMap(Allocator allocator) : keys_(allocator), records_(allocator) {}

  /// The slot in `profile` of the original of `block`, or `no_index` if it has none.
  Index find_original_slot(const ProfileState<G>& profile, Block block) const {
    if (Host<G>::is_null(block)) return no_index;
    const Index index = keys_.find(get_key(block));
    // A block at the address of a freed copy has another generation or number.
    const bool has_record = index != no_index && records_[index].block == block &&
                            records_[index].generation == Host<G>::generation(block) &&
                            records_[index].number == get_number(block);
    return has_record ? records_[index].original_slot : profile.find(block);
  }

  void set_original_slot(Block block, Index original_slot) {
    if (Host<G>::is_null(block)) return;
    // Allocating first keeps both tables the same size if the allocator throws.
    records_.reserve(std::size_t{records_.size()} + 1);
    const Index index = keys_.insert(get_key(block));
    records_.resize(keys_.size());
    records_[index] = {block, Host<G>::generation(block), get_number(block), original_slot};
  }

 private:
  using Key = std::conditional_t<std::is_scalar_v<Block>, Block, std::uint64_t>;

  struct Record {
    Block block;
    std::uint64_t generation;
    std::uint64_t number;
    Index original_slot;
  };

  static Key get_key(Block block) {
    if constexpr (std::is_scalar_v<Block>) {
      return block;
    } else {
      return get_number(block);
    }
  }

  static std::uint64_t get_number([[maybe_unused]] Block block) {
    if constexpr (Host<G>::numbered) return Host<G>::number(block);
    return 0;
  }

  KeyIndex<Key> keys_;
  Buffer<Record> records_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
