// The arrays behind a Graph. Blocks are plain numbers here, and nothing is checked.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "../support/buffer.hpp"
#include "../support/fingerprint.hpp"
#include "faults.hpp"
#include "incoming_lists.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// What a propagation reads is in `slots`, `targets` and `weights`. The lists of incoming edges
/// have arrays of their own, which only edits touch. An operation that throws changes nothing.
struct GraphStorage : IncomingLists {
  /// Set in the generation of a slot that holds no block. No handle has it.
  static constexpr Index hole = Index{1} << 31;

  /// A block's edges have consecutive indices.
  struct Slot {
    Index first_edge = 0;
    Index edge_count = 0;
    Index edge_capacity = 0;
    Index generation = 0;
  };

  constexpr GraphStorage() noexcept = default;
  explicit constexpr GraphStorage(Allocator allocator) noexcept
      : IncomingLists(allocator),
        slots(allocator),
        targets(allocator),
        weights(allocator),

        free_blocks(allocator),
        identity(allocator) {}

  constexpr Index block_count() const noexcept { return slots.size() - free_blocks.size(); }
  constexpr bool is_hole(Index block) const noexcept { return slots[block].generation >= hole; }

  /// The first number from `block` on that is not a hole, or else the number of slots.
  constexpr Index skip_holes(Index block) const noexcept {
    while (block < slots.size() && BLOCKFREQ_UNLIKELY(is_hole(block))) ++block;
    return block;
  }

  /// Also fixes `epoch`, so that the handles of the next blocks are known.
  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 void reserve_blocks(const char* function,
                                                             std::size_t count) {
    if (count > max_blocks) fault::graph_too_large(function, count, "blocks");
    slots.reserve(count);
    first_incoming.reserve(count);
    if (BLOCKFREQ_UNLIKELY(identity.empty())) allocate_identity();
  }

  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 void reserve_edges(std::size_t count) {
    targets.reserve(count);
    weights.reserve(count);
    links.reserve(count);
  }

  /// Allocates no spare capacity.
  BLOCKFREQ_CONSTEXPR20 void reserve_exactly(std::size_t block_capacity,
                                             std::size_t edge_capacity) {
    slots.reserve_exactly(block_capacity);
    first_incoming.reserve_exactly(block_capacity);
    targets.reserve_exactly(edge_capacity);
    weights.reserve_exactly(edge_capacity);
    links.reserve_exactly(edge_capacity);
  }

  /// The generation of the next block that gets the number `block`.
  constexpr Index get_next_generation(Index block) const noexcept {
    return block < slots.size() ? (slots[block].generation + 1) % hole : 0;
  }

  BLOCKFREQ_CONSTEXPR20 Index add_block() {
    if (free_blocks.empty()) {
      reserve_blocks("Graph::add_block", std::size_t{slots.size()} + 1);
      slots.push_back({});
      first_incoming.push_back(no_index);
      return slots.size() - 1;
    }
    const Index block = free_blocks.pop_back();
    slots[block].generation = get_next_generation(block);
    return block;
  }

  /// No other block may lead to `block`.
  BLOCKFREQ_CONSTEXPR20 void erase_block(Index block) {
    free_blocks.push_back(block);
    remove_edges(block, 0, slots[block].edge_count);
    slots[block].generation += hole;
  }

  BLOCKFREQ_CONSTEXPR20 void add_edge(Index source, Index target, std::uint64_t weight) {
    if (edge_count == max_edges) fault::graph_too_large("Graph::add_edge", max_edges + 1, "edges");
    Slot& slot = slots[source];
    if (slot.edge_count == slot.edge_capacity) grow_successors(slot);
    append_edge(source, target, weight);
  }

  /// `source` must have the capacity for it.
  constexpr void append_edge(Index source, Index target, std::uint64_t weight) noexcept {
    Slot& slot = slots[source];
    write_edge(slot.first_edge + slot.edge_count, source, target, weight);
    ++slot.edge_count;
    ++edge_count;
  }

  /// How many edge indices `reserve_successors(block, count)` takes. `block` need not exist yet.
  constexpr std::size_t get_edge_growth(Index block, Index count) const noexcept {
    if (block >= slots.size()) return count;
    const Slot& slot = slots[block];
    if (count <= slot.edge_capacity) return 0;
    return count < 2 * slot.edge_capacity ? 2 * slot.edge_capacity : count;
  }

  /// Lets `block` have `count` edges without another allocation.
  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 void reserve_successors(Index block, Index count) {
    const auto capacity = static_cast<Index>(get_edge_growth(block, count));
    if (capacity != 0) relocate_edges(slots[block], capacity);
  }

  /// The blocks keep their order, and get the numbers from 0 and a new epoch.
  BLOCKFREQ_CONSTEXPR20 GraphStorage make_compact_copy() const {
    GraphStorage copy(slots.source());
    copy.epoch = epoch;
    copy.reserve_blocks("Graph::renumber", block_count());
    copy.reserve_edges(edge_count);
    Buffer<Index> numbers(slots.source(), slots.size(), 0);
    for (Index block = skip_holes(0); block < slots.size(); block = skip_holes(block + 1)) {
      numbers[block] = copy.add_block();
    }
    for (Index block = 0; block < slots.size(); ++block) {
      const Slot& slot = slots[block];
      for (Index edge = slot.first_edge; edge < slot.first_edge + slot.edge_count; ++edge) {
        copy.add_edge(numbers[block], numbers[targets[edge]], weights[edge]);
      }
    }
    if (!numbers.empty()) copy.entry = numbers[entry];
    return copy;
  }

  /// Leaves `other` empty. An empty graph keeps its old epoch as the seed of its next one.
  BLOCKFREQ_CONSTEXPR20 void move_from(GraphStorage& other) noexcept {
    const Index new_epoch = other.identity.empty() ? epoch : other.epoch;
    *this = std::move(other);
    epoch = new_epoch;
    other.edge_count = other.entry = 0;  // NOLINT(bugprone-use-after-move): a move copies integers
  }

  constexpr void set_target(Index edge, Index target) noexcept {
    unlink(edge, targets[edge]);
    write_edge(edge, links[edge].source, target, weights[edge]);
  }

  /// Removes `count` of the block's edges, from `position` on.
  constexpr void remove_edges(Index block, Index position, Index count) noexcept {
    Slot& slot = slots[block];
    const Index first = slot.first_edge + position;
    for (Index edge = first; edge < first + count; ++edge) unlink(edge, targets[edge]);
    slot.edge_count -= count;
    edge_count -= count;
    for (Index edge = first; edge < slot.first_edge + slot.edge_count; ++edge) {
      move_edge(edge + count, edge);
    }
  }

  Buffer<Slot> slots;
  Buffer<Index> targets;
  Buffer<std::uint64_t> weights;

  Buffer<Index> free_blocks;
  /// One byte, whose address tells this graph from the others that exist.
  Buffer<char> identity;
  Index edge_count = 0;
  Index entry = 0;
  /// Part of every handle: a hash of the address of `identity` and of the previous epoch.
  Index epoch = 0;

 private:
  BLOCKFREQ_NOINLINE BLOCKFREQ_CONSTEXPR20 void allocate_identity() {
    identity = Buffer<char>(slots.source(), 1, 0);
    epoch = static_cast<Index>(
        extend_fingerprint(extend_fingerprint(epoch, 0), get_address_bits(identity.begin())));
  }

  constexpr void write_edge(Index edge, Index source, Index target, std::uint64_t weight) noexcept {
    targets[edge] = target;
    weights[edge] = weight;
    link(edge, source, target);
  }

  constexpr void move_edge(Index from, Index to) noexcept {
    unlink(from, targets[from]);
    write_edge(to, links[from].source, targets[from], weights[from]);
  }

  /// Makes capacity for one more edge: in place if the edges of `slot` are the last ones.
  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 void grow_successors(Slot& slot) {
    const Index end = targets.size();
    if (slot.edge_capacity == 0) slot.first_edge = end;
    if (BLOCKFREQ_UNLIKELY(slot.first_edge + slot.edge_capacity != end))
      return double_capacity(slot);
    reserve_edges(std::size_t{end} + 1);
    targets.push_back(0);
    weights.push_back(0);
    links.push_back({});
    ++slot.edge_capacity;
  }

  BLOCKFREQ_NOINLINE BLOCKFREQ_CONSTEXPR20 void double_capacity(Slot& slot) {
    relocate_edges(slot, 2 * slot.edge_count);
  }

  /// Moves the edges of `slot` to the end of the arrays.
  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 void relocate_edges(Slot& slot, Index capacity) {
    const Index end = targets.size();
    const std::size_t size = std::size_t{end} + capacity;
    reserve_edges(size);
    targets.resize(size);
    weights.resize(size);
    links.resize(size);
    for (Index i = 0; i < slot.edge_count; ++i) move_edge(slot.first_edge + i, end + i);
    slot.first_edge = end;
    slot.edge_capacity = capacity;
  }
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
