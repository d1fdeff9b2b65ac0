// The data of a profile, by slot and independent of the host's types.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "../../numbers.hpp"
#include "../support/buffer.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// What is known about a block beside its frequency.
struct BlockFlags {
  /// The outermost endless region around the block, or `no_index`.
  Index endless_region = no_index;
  /// The frequency depends on a region that was solved by iteration.
  bool is_approximate = false;
  /// How far updates have amplified the rounding errors in the block's weights, in 64ths past 1.
  std::uint16_t error_amplification = 0;

  constexpr bool is_default() const {
    return endless_region == no_index && !is_approximate && error_amplification == 0;
  }
};

/// A zero-weight edge that carries flow out of an endless region.
struct ZeroWeightExitEdge {
  BlockFrequency frequency;
  Index source;
  Index target;
};

/// One of the entries that were given to `propagate_from`.
struct WeightedEntry {
  std::uint64_t weight;
  Index slot;
};

/// Holds a frequency for each slot that it `contains`, in 8 bytes. All else is in side tables,
/// which most profiles never allocate.
class ProfileStorage {
 public:
  explicit constexpr ProfileStorage(Allocator allocator) : frequencies_(allocator) {}

  constexpr Allocator allocator() const { return frequencies_.source(); }
  constexpr Index slot_count() const { return frequencies_.size(); }
  constexpr const void* get_address() const { return frequencies_.begin(); }

  BLOCKFREQ_INLINE constexpr bool contains(Index slot) const {
    return slot < slot_count() && frequencies_[slot] != absent;
  }

  BLOCKFREQ_INLINE constexpr BlockFrequency get_frequency(Index slot) const {
    BLOCKFREQ_ASSERT(contains(slot));
    return NumberAccess::adopt<BlockFrequency>(frequencies_[slot]);
  }

  /// The same value in the solver's format.
  BLOCKFREQ_INLINE constexpr WideFloat get_flow(Index slot) const {
    return NumberAccess::widen(get_frequency(slot));
  }

  /// `slot` must be below `slot_count()`. The storage contains it afterwards.
  BLOCKFREQ_INLINE constexpr void set_frequency(Index slot, BlockFrequency frequency) {
    frequencies_[slot] = frequency.bits();
  }

  /// Calls `visit(slot, frequency)` for each slot that the storage contains.
  template <class Visit>
  constexpr void for_each_frequency(Visit&& visit) const {
    for (Index slot = 0; slot < slot_count(); ++slot) {
      if (contains(slot)) visit(slot, get_frequency(slot));
    }
  }

  constexpr BlockFrequency get_max_frequency() const {
    BlockFrequency maximum;
    for_each_frequency([&](Index /*slot*/, BlockFrequency frequency) {
      if (maximum < frequency) maximum = frequency;
    });
    return maximum;
  }

  /// Gives an empty storage its slots. If `block_count` equals `slot_count`, they are left
  /// uninitialized, and the caller must set every frequency.
  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 void allocate_slots(Index slot_count, Index block_count) {
    frequencies_ = Buffer<std::uint64_t>(allocator(), slot_count);
    if (block_count == slot_count) return;
    for (std::uint64_t& bits : frequencies_) bits = absent;
  }

  /// Rounds `flows[slot]` into each slot that the storage contains.
  BLOCKFREQ_INLINE constexpr void set_frequencies(const WideFloat* flows) {
    for (std::uint64_t& bits : frequencies_) {
      const std::uint64_t rounded = packed::pack(*flows++);
      bits = bits == absent ? bits : rounded;
    }
  }

  /// Lets the slots below `slot_bound` be inserted without allocating: with a nonzero generation
  /// only if `has_generations`, and with flags only if `has_flags`.
  BLOCKFREQ_INLINE void reserve(Index slot_bound, bool has_generations, bool has_flags) {
    frequencies_.reserve(slot_bound);
    if (has_generations) get_tables().generations.reserve(slot_bound);
    if (has_flags) get_tables().records.reserve(slot_bound);
  }

  /// Lets there be `entry_count` entries without allocating.
  void reserve_entries(Index entry_count) { get_tables().entries.reserve(entry_count); }

  /// Whether some block is in an endless region or is approximate.
  constexpr bool has_global_dependencies() const {
    return tables_ && (endless_region_count() != 0 || tables_->error_bound != Ratio());
  }

  /// Adds or replaces a slot, with default flags.
  BLOCKFREQ_CONSTEXPR20 void insert(Index slot, std::uint32_t generation,
                                    BlockFrequency frequency) {
    if (slot >= slot_count()) frequencies_.resize(std::size_t{slot} + 1, absent);
    if (generation != get_generation(slot)) set_generation(slot, generation);
    set_frequency(slot, frequency);
    clear_flags(slot);
  }

  /// Removes a slot, and the entries that name it. It does not allocate.
  constexpr void erase(Index slot) {
    frequencies_[slot] = absent;
    clear_flags(slot);
    if (!tables_) return;
    Index kept_count = 0;
    for (const WeightedEntry entry : tables_->entries) {
      if (entry.slot != slot) tables_->entries[kept_count++] = entry;
    }
    tables_->entries.truncate(kept_count);
  }

  constexpr BlockFlags get_flags(Index slot) const {
    return has_record(slot) ? tables_->records[slot].flags : BlockFlags{};
  }

  BLOCKFREQ_CONSTEXPR20 void set_flags(Index slot, BlockFlags flags) {
    if (has_record(slot) || !flags.is_default()) get_record(slot).flags = flags;
  }

  /// The low 32 bits of the generation that the block in `slot` had when it was stored.
  constexpr std::uint32_t get_generation(Index slot) const {
    return tables_ && slot < tables_->generations.size() ? tables_->generations[slot] : 0;
  }

  BLOCKFREQ_NOINLINE BLOCKFREQ_CONSTEXPR20 void set_generation(Index slot,
                                                               std::uint32_t generation) {
    if (generation == get_generation(slot)) return;
    get_tables().generations.resize(slot_count());
    tables_->generations[slot] = generation;
  }

  /// Empty if flow starts at the graph's own entry.
  constexpr ArrayView<const WeightedEntry> get_entries() const {
    return tables_ ? tables_->entries.span() : ArrayView<const WeightedEntry>{nullptr, nullptr};
  }

  BLOCKFREQ_CONSTEXPR20 void add_entry(WeightedEntry entry) {
    get_tables().entries.push_back(entry);
  }

  constexpr void clear_entries() {
    if (tables_) tables_->entries.clear();
  }

  constexpr Index endless_region_count() const {
    return tables_ ? tables_->endless_inflows.size() : 0;
  }

  /// How often an endless region is entered.
  constexpr BlockFrequency get_endless_inflow(Index region) const {
    return tables_->endless_inflows[region];
  }

  /// Returns the index of the new region.
  BLOCKFREQ_CONSTEXPR20 Index add_endless_region(BlockFrequency inflow) {
    get_tables().endless_inflows.push_back(inflow);
    return endless_region_count() - 1;
  }

  /// The zero-weight exits of the block in `slot` that carry flow, in successor order.
  constexpr ArrayView<const ZeroWeightExitEdge> get_zero_weight_exits(Index slot) const {
    const Index first = has_record(slot) ? tables_->records[slot].first_exit : no_index;
    if (first == no_index) return {nullptr, nullptr};
    Index end = first;
    while (end < tables_->exits.size() && tables_->exits[end].source == slot) ++end;
    return tables_->exits.span(first, end);
  }

  BLOCKFREQ_CONSTEXPR20 void reserve_zero_weight_exits(Index count) {
    get_tables().exits.reserve_exactly(count);
  }

  /// The exits of one source must be added consecutively, in successor order.
  BLOCKFREQ_CONSTEXPR20 void add_zero_weight_exit(ZeroWeightExitEdge exit) {
    Index& first_exit = get_record(exit.source).first_exit;
    tables_->exits.push_back(exit);
    if (first_exit == no_index) first_exit = tables_->exits.size() - 1;
  }

  /// A bound on the relative error of the approximate blocks; empty if none was proved.
  constexpr std::optional<Ratio> get_error_bound() const {
    return tables_ ? tables_->error_bound : Ratio();
  }

  BLOCKFREQ_CONSTEXPR20 void set_error_bound(std::optional<Ratio> bound) {
    get_tables().error_bound = bound;
  }

  /// Copies all but the frequencies and generations from `source`, whose slot `s` is
  /// `new_slots[s]` here. That is `no_index` for a block that is gone.
  void copy_side_tables(const ProfileStorage& source, ArrayView<const Index> new_slots) {
    if (!source.tables_) return;
    get_tables().endless_inflows = source.tables_->endless_inflows;
    set_error_bound(source.get_error_bound());
    const auto get_new_slot = [&](Index slot) {
      return slot < new_slots.size() ? new_slots[slot] : no_index;
    };
    for (const WeightedEntry entry : source.get_entries()) {
      if (get_new_slot(entry.slot) != no_index) add_entry({entry.weight, new_slots[entry.slot]});
    }
    for (Index slot = 0; slot < new_slots.size(); ++slot) {
      if (new_slots[slot] == no_index) continue;
      set_flags(new_slots[slot], source.get_flags(slot));
      for (const ZeroWeightExitEdge& exit : source.get_zero_weight_exits(slot)) {
        add_zero_weight_exit({exit.frequency, new_slots[slot], get_new_slot(exit.target)});
      }
    }
  }

 private:
  /// No frequency has these bits.
  static constexpr std::uint64_t absent = UINT64_MAX;

  struct BlockRecord {
    BlockFlags flags;
    /// An index into `exits`.
    Index first_exit = no_index;
  };

  /// Slots past the end of a table have the default value.
  struct SideTables {
    explicit constexpr SideTables(Allocator allocator)
        : records(allocator),
          generations(allocator),
          entries(allocator),
          endless_inflows(allocator),
          exits(allocator) {}

    Buffer<BlockRecord> records;
    Buffer<std::uint32_t> generations;
    Buffer<WeightedEntry> entries;
    Buffer<BlockFrequency> endless_inflows;
    Buffer<ZeroWeightExitEdge> exits;
    std::optional<Ratio> error_bound = Ratio();
  };

  BLOCKFREQ_NOINLINE BLOCKFREQ_CONSTEXPR20 SideTables& get_tables() {
    if (!tables_) tables_.emplace(allocator());
    return *tables_;
  }

  constexpr bool has_record(Index slot) const { return tables_ && slot < tables_->records.size(); }

  BLOCKFREQ_CONSTEXPR20 BlockRecord& get_record(Index slot) {
    if (!has_record(slot)) get_tables().records.resize(slot_count());
    return tables_->records[slot];
  }

  constexpr void clear_flags(Index slot) {
    if (has_record(slot)) tables_->records[slot] = {};
  }

  /// The bits of a BlockFrequency, or `absent`.
  Buffer<std::uint64_t> frequencies_;
  std::optional<SideTables> tables_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
