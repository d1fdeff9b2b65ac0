// A set of 64-bit values that are clustered, such as addresses.
#pragma once

#include <cstddef>
#include <cstdint>

#include "key_index.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Keeps a bitmap for each page of values that is in use. Blocks that were allocated together share
/// a page, where a plain hash table would scatter them.
class SparseBitSet {
 public:
  explicit SparseBitSet(Allocator allocator) : pages_(allocator), words_(allocator) {}

  void insert(std::uint64_t value) {
    if (words_.empty() || value / bits_per_page != pages_.key(last_page_)) {
      last_page_ = pages_.insert(value / bits_per_page);
      words_.resize(std::size_t{pages_.size()} * words_per_page, 0);
    }
    words_[get_word_index(last_page_, value)] |= get_bit(value);
  }

  bool contains(std::uint64_t value) const {
    const Index page = pages_.find(value / bits_per_page);
    return page != no_index && (words_[get_word_index(page, value)] & get_bit(value)) != 0;
  }

 private:
  // With more words, 2^28 scattered values would not fit in one Buffer.
  static constexpr Index words_per_page = 15;
  static constexpr Index bits_per_page = 64 * words_per_page;

  static std::uint64_t get_bit(std::uint64_t value) { return std::uint64_t{1} << (value % 64); }
  static Index get_word_index(Index page, std::uint64_t value) {
    return page * words_per_page + static_cast<Index>(value % bits_per_page / 64);
  }

  KeyIndex<std::uint64_t> pages_;
  Buffer<std::uint64_t> words_;
  Index last_page_ = 0;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
