// The library's hash table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "buffer.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Numbers distinct pointers or integers in the order in which they are inserted.
template <class Key, class Source = Allocator>
class KeyIndex {
 public:
  explicit constexpr KeyIndex(Source source) : keys_(source), table_(source) {}

  constexpr Index size() const { return keys_.size(); }
  constexpr Key key(Index slot) const { return keys_[slot]; }

  /// The key's slot, or `no_index`.
  constexpr Index find(Key key) const { return table_.empty() ? no_index : table_[probe(key)]; }

  BLOCKFREQ_CONSTEXPR20 Index insert(Key key) {
    reserve(std::size_t{keys_.size()} + 1);
    Index& slot = table_[probe(key)];
    if (slot == no_index) {
      keys_.push_back(key);
      slot = keys_.size() - 1;
    }
    return slot;
  }

  /// Copies `other` into this index's own memory.
  BLOCKFREQ_CONSTEXPR20 void assign(const KeyIndex& other) {
    keys_.reset(other.keys_.size());
    for (Index slot = 0; slot < keys_.size(); ++slot) keys_[slot] = other.keys_[slot];
    table_.reset(other.table_.size());
    for (Index bucket = 0; bucket < table_.size(); ++bucket) table_[bucket] = other.table_[bucket];
    shift_ = other.shift_;
  }

  /// Afterwards `insert` does not allocate while there are fewer than `count` keys. If the
  /// allocator throws, the index is unchanged.
  BLOCKFREQ_CONSTEXPR20 void reserve(std::size_t count) {
    if (count * 2 <= table_.size()) return keys_.reserve(count);
    if (count > max_key_count) fault::out_of_memory(count, "keys");
    keys_.reserve(count);
    int bits = 3;
    while ((std::size_t{1} << bits) < count * 2) ++bits;
    table_.reserve(std::size_t{1} << bits);
    table_.assign(std::size_t{1} << bits, no_index);
    shift_ = 64 - bits;
    for (Index slot = 0; slot < keys_.size(); ++slot) table_[probe(keys_[slot])] = slot;
  }

 private:
  /// The table has at least twice as many buckets, and must fit in a Buffer.
  static constexpr std::size_t max_key_count = std::size_t{1} << 30;

  static constexpr std::uint64_t get_key_bits(Key key) {
    if constexpr (std::is_pointer_v<Key>) {
      // A constant expression cannot look at an address, so there every key collides.
      return in_constant_expression() ? 0 : reinterpret_cast<std::uintptr_t>(key);
    } else {
      return static_cast<std::uint64_t>(key);
    }
  }

  /// The bucket that holds `key`, or else the empty one that it would go into.
  constexpr Index probe(Key key) const {
    // One multiplication alone clusters keys that lie at certain strides.
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    const std::uint64_t mixed = get_key_bits(key) * golden_ratio;
    auto bucket = static_cast<Index>(((mixed ^ (mixed >> 32)) * golden_ratio) >> shift_);
    while (table_[bucket] != no_index && keys_[table_[bucket]] != key) {
      bucket = (bucket + 1) & (table_.size() - 1);
    }
    return bucket;
  }

  Buffer<Key, Source> keys_;
  Buffer<Index, Source> table_;
  int shift_ = 0;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
