// A ready-made graph, for hosts that have none to adapt, for replaying dumps and for tests.
#pragma once

#include <array>  // for the iterator tags, at a fraction of the cost of <iterator>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "detail/cfg/faults.hpp"
#include "detail/cfg/graph_storage.hpp"
#include "detail/cfg/host.hpp"
#include "detail/cfg/storage_scan.hpp"
#include "detail/cfg/traits.hpp"
#include "detail/support/fingerprint.hpp"
#include "numbers.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

namespace detail {
struct GraphAccess;
struct GraphAdapter;
}  // namespace detail

namespace detail::fault {
[[noreturn]] inline void no_such_block_number(const char* function, std::size_t number) {
  fail_with("%s: block %llu is not in the graph", function, Printed{number});
}
[[noreturn]] inline void erased_block_is_entry(Index number) {
  fail_for({"Graph::erase_block", "block"}, "block %llu cannot be erased: it is the entry",
           Printed{number});
}
[[noreturn]] inline void erased_block_has_predecessor(Index number, Index predecessor) {
  fail_for({"Graph::erase_block", "block"}, "block %llu cannot be erased: block %llu leads to it",
           Printed{number}, Printed{predecessor});
}
}  // namespace detail::fault

/// Blocks and weighted edges. Its edges always lead to its own blocks: naming a block or a
/// successor that it does not have is a failure. The ranges that it returns are valid until the
/// next edit. An edit takes time in proportion to the edges that leave the block, at most, and
/// changes nothing if the allocator throws. No edit updates a profile; the update rules edit both.
class Graph {
  using Index = detail::Index;
  using Slot = detail::GraphStorage::Slot;
  using Parameter = detail::Parameter;

 public:
  /// A handle of one block, valid in the graph that made it and in copies of that graph. A default
  /// handle names no block, and neither does one whose block has been erased or renumbered.
  class Block {
   public:
    /// A handle of no block.
    constexpr Block() noexcept : Block(detail::no_index, 0, 0) {}

    /// From 0, in order of creation, except that the numbers of erased blocks are used again.
    constexpr std::uint32_t number() const noexcept { return number_; }

    /// Whether two handles name the same block.
    friend constexpr bool operator==(Block a, Block b) noexcept {
      return a.number_ == b.number_ && a.generation_ == b.generation_ && a.epoch_ == b.epoch_;
    }
    friend constexpr bool operator!=(Block a, Block b) noexcept { return !(a == b); }

   private:
    friend class Graph;
    friend struct detail::GraphAccess;
    friend struct detail::GraphAdapter;
    constexpr Block(Index number, Index generation, Index epoch) noexcept
        : number_(number), generation_(generation), epoch_(epoch) {}

    Index number_;
    Index generation_;
    Index epoch_;
  };

  /// What a `Range` iterates over.
  enum class RangeKind : std::uint8_t { blocks, successors, predecessors };

  /// A forward range of blocks.
  template <RangeKind Kind>
  class Range {
   public:
    /// A forward iterator that yields a `Block` by value.
    class Iterator {
     public:
      /// The standard iterator traits.
      using iterator_concept = std::forward_iterator_tag;
      using iterator_category = std::input_iterator_tag;
      using value_type = Block;
      using difference_type = std::ptrdiff_t;
      using pointer = void;
      using reference = Block;

      constexpr Iterator() noexcept = default;

      /// The standard iterator operations.
      constexpr Block operator*() const noexcept { return graph_->get_handle(get_number()); }
      constexpr Iterator& operator++() noexcept { return *this = {graph_, get_next_index()}; }
      constexpr Iterator operator++(int) noexcept { return {graph_, exchange_index()}; }
      constexpr bool operator==(Iterator other) const noexcept { return index_ == other.index_; }
      constexpr bool operator!=(Iterator other) const noexcept { return index_ != other.index_; }

     private:
      friend class Range;
      constexpr Iterator(const Graph* graph, Index index) noexcept : graph_(graph), index_(index) {}

      constexpr Index get_number() const noexcept {
        if (Kind == RangeKind::blocks) return index_;
        const detail::GraphStorage& data = graph_->data_;
        return Kind == RangeKind::successors ? data.targets[index_] : data.links[index_].source;
      }
      constexpr Index get_next_index() const noexcept {
        if (Kind == RangeKind::blocks) return graph_->data_.skip_holes(index_ + 1);
        return Kind == RangeKind::successors ? index_ + 1 : graph_->data_.links[index_].next;
      }
      constexpr Index exchange_index() noexcept {
        const Index previous = index_;
        index_ = get_next_index();
        return previous;
      }

      const Graph* graph_ = nullptr;
      /// A block's number, or an edge's index.
      Index index_ = 0;
    };

    constexpr Range() noexcept = default;

    /// The standard range operations.
    constexpr Iterator begin() const noexcept { return {graph_, first_}; }
    constexpr Iterator end() const noexcept { return {graph_, end_}; }
    constexpr bool empty() const noexcept { return first_ == end_; }

    /// Only `Successors` has it.
    template <RangeKind Same = Kind, std::enable_if_t<Same == RangeKind::successors, int> = 0>
    constexpr std::size_t size() const noexcept {
      return end_ - first_;
    }

   private:
    friend class Graph;
    constexpr Range(const Graph* graph, Index first, Index end) noexcept
        : graph_(graph), first_(first), end_(end) {}

    const Graph* graph_ = nullptr;
    Index first_ = 0;
    Index end_ = 0;
  };

  /// The results of `blocks`, `successors` and `predecessors`.
  using Blocks = Range<RangeKind::blocks>;
  using Successors = Range<RangeKind::successors>;
  using Predecessors = Range<RangeKind::predecessors>;

  /// A graph without blocks, whose memory comes from `allocator` or else from `operator new`.
  explicit constexpr Graph(Allocator allocator) noexcept : data_(allocator) {}
  constexpr Graph() noexcept = default;
  Graph(const Graph&) = default;
  ~Graph() = default;

  /// Leaves `other` empty.
  BLOCKFREQ_CONSTEXPR20 Graph(Graph&& other) noexcept : data_(other.data_.slots.source()) {
    move_from(other);
  }

  /// Handles of this graph become invalid, unless `other` is a copy of it.
  BLOCKFREQ_CONSTEXPR20 Graph& operator=(Graph other) noexcept {
    move_from(other);
    return *this;
  }

  /// Adds a block without edges. The first block is the entry.
  BLOCKFREQ_CONSTEXPR20 Block add_block() {
    const Index number = data_.add_block();
    record_edit(Edit::add_block, number);
    return get_handle(number);
  }

  /// Appends a successor to `source`. A block whose weights are all 0 splits evenly, but an edge
  /// with the default weight is never taken if another edge of its block has a positive one.
  BLOCKFREQ_CONSTEXPR20 void add_edge(Block source, Block target, Weight weight = 0) {
    const Index from = get_number({"Graph::add_edge", "source"}, source);
    const Index to = get_number({"Graph::add_edge", "target"}, target);
    data_.add_edge(from, to, weight.value());
    record_edit(Edit::add_edge, from, to, weight.value());
  }

  /// Allocates memory for this many blocks and edges in all.
  BLOCKFREQ_CONSTEXPR20 void reserve(std::size_t block_count, std::size_t edge_count) {
    if (edge_count > max_edges)
      detail::fault::graph_too_large("Graph::reserve", edge_count, "edges");
    if (data_.slots.empty() && block_count <= max_blocks)
      data_.reserve_exactly(block_count, edge_count);
    data_.reserve_blocks("Graph::reserve", block_count);
    data_.reserve_edges(edge_count);
  }

  /// Makes `block` the entry.
  constexpr void set_entry(Block block) {
    data_.entry = get_number({"Graph::set_entry", "block"}, block);
    record_edit(Edit::set_entry, data_.entry);
  }

  /// Sets the weight of the successor of `source` at `position`.
  constexpr void set_weight(Block source, std::size_t position, Weight weight) {
    const Index edge = get_edge("Graph::set_weight", "source", source, position);
    data_.weights[edge] = weight.value();
    record_edit(Edit::set_weight, edge, 0, weight.value());
  }

  /// Replaces the successor of `source` at `position`. The edge keeps its weight.
  constexpr void set_target(Block source, std::size_t position, Block target) {
    const Index edge = get_edge("Graph::set_target", "source", source, position);
    data_.set_target(edge, get_number({"Graph::set_target", "target"}, target));
    record_edit(Edit::set_target, edge, target.number_);
  }

  /// Removes the successor of `source` at `position`. The later successors move up by one.
  constexpr void remove_edge(Block source, std::size_t position) {
    record_edit(Edit::remove_edge, get_edge("Graph::remove_edge", "source", source, position));
    data_.remove_edges(source.number_, static_cast<Index>(position), 1);
  }

  /// Removes all successors of `source`.
  constexpr void clear_edges(Block source) {
    const Index count = get_slot({"Graph::clear_edges", "source"}, source).edge_count;
    data_.remove_edges(source.number_, 0, count);
    record_edit(Edit::clear_edges, source.number_);
  }

  /// Erases a block with its outgoing edges. It is a failure if it is the entry, or if another
  /// block leads to it.
  BLOCKFREQ_CONSTEXPR20 void erase_block(Block block) {
    const Index number = get_number({"Graph::erase_block", "block"}, block);
    if (number == data_.entry) detail::fault::erased_block_is_entry(number);
    for (const Block source : predecessors(block)) {
      if (source != block) detail::fault::erased_block_has_predecessor(number, source.number_);
    }
    data_.erase_block(number);
    record_edit(Edit::erase_block, number);
  }

  /// Closes the holes that erased blocks have left, keeping the order of the rest, and frees their
  /// memory. All blocks get new handles.
  BLOCKFREQ_CONSTEXPR20 void renumber() { *this = make_renumbered_copy(); }

  /// The number of blocks, and of edges.
  constexpr std::size_t block_count() const noexcept { return data_.block_count(); }
  constexpr std::size_t edge_count() const noexcept { return data_.edge_count; }

  /// Every block's number is below this.
  constexpr std::size_t number_bound() const noexcept { return data_.slots.size(); }

  /// A hash of all edits so far. Compare it only for equality.
  constexpr std::uint64_t revision() const noexcept { return revision_; }

  /// Whether `block` names a block of this graph.
  constexpr bool contains(Block block) const noexcept {
    return block.number_ < data_.slots.size() && block == get_handle(block.number_);
  }

  /// The block with this number; a failure if there is none.
  constexpr Block block(std::size_t number) const {
    return get_checked_handle("Graph::block: invalid `number`", number);
  }

  /// It is a failure if the graph has no blocks.
  constexpr Block entry() const { return get_checked_handle("Graph::entry", data_.entry); }

  /// All blocks, by ascending number.
  constexpr Blocks blocks() const noexcept {
    return {this, data_.skip_holes(0), data_.slots.size()};
  }

  /// The successors of `block`, in order.
  constexpr Successors successors(Block block) const {
    const Slot& slot = get_slot({"Graph::successors", "block"}, block);
    return {this, slot.first_edge, slot.first_edge + slot.edge_count};
  }

  /// The successor of `block` at `position`.
  constexpr Block successor(Block block, std::size_t position) const {
    return get_handle(data_.targets[get_edge("Graph::successor", "block", block, position)]);
  }

  /// One weight for each successor.
  constexpr ArrayView<const std::uint64_t> weights(Block block) const {
    const Slot& slot = get_slot({"Graph::weights", "block"}, block);
    return data_.weights.span(slot.first_edge, slot.first_edge + slot.edge_count);
  }

  /// The source of each edge that leads to the block, in no particular order.
  constexpr Predecessors predecessors(Block block) const {
    const Index number = get_number({"Graph::predecessors", "block"}, block);
    return {this, data_.first_incoming[number], detail::no_index};
  }

 private:
  friend struct detail::GraphAccess;
  friend struct detail::StorageScan<Graph>;

  enum class Edit : std::uint8_t {
    add_block,
    add_edge,
    set_entry,
    set_weight,
    set_target,
    remove_edge,
    clear_edges,
    erase_block,
    renumber,
    apply_plan,
  };

  BLOCKFREQ_INLINE constexpr void record_edit(Edit edit, Index first, Index second = 0,
                                              std::uint64_t value = 0) noexcept {
    const std::uint64_t operands =
        std::uint64_t{first} << 32 | second << 4 | static_cast<Index>(edit);
    revision_ =
        detail::extend_fingerprint(revision_, detail::extend_fingerprint(operands, 0) + value);
  }

  constexpr Block get_handle(Index number) const noexcept {
    return {number, data_.slots[number].generation, data_.epoch};
  }

  constexpr Block get_checked_handle(const char* context, std::size_t number) const {
    if (number >= data_.slots.size() || data_.is_hole(static_cast<Index>(number)))
      detail::fault::no_such_block_number(context, number);
    return get_handle(static_cast<Index>(number));
  }

  constexpr Index get_number(Parameter parameter, Block block) const;
  constexpr Index get_edge(const char* function, const char* block_parameter, Block block,
                           std::size_t position) const;
  constexpr const Slot& get_slot(Parameter parameter, Block block) const {
    return data_.slots[get_number(parameter, block)];
  }

  BLOCKFREQ_CONSTEXPR20 Graph make_renumbered_copy() const {
    Graph copy;
    copy.data_ = data_.make_compact_copy();
    copy.revision_ = revision_;
    copy.record_edit(Edit::renumber, 0);
    return copy;
  }

  BLOCKFREQ_CONSTEXPR20 void move_from(Graph& other) noexcept {
    data_.move_from(other.data_);
    revision_ = other.revision_;
    other.revision_ = 0;
  }

  detail::GraphStorage data_;
  std::uint64_t revision_ = 0;
};

namespace detail {

/// The traits of a Graph.
struct GraphAdapter {
  using Block = Graph::Block;
  static constexpr Block entry(const Graph& graph) { return graph.entry(); }
  static constexpr auto blocks(const Graph& graph) { return graph.blocks(); }
  static constexpr auto successors(const Graph& graph, Block b) { return graph.successors(b); }
  static constexpr auto predecessors(const Graph& graph, Block b) { return graph.predecessors(b); }
  static constexpr auto weights(const Graph& graph, Block block) { return graph.weights(block); }
  static constexpr void store_weights(Graph& graph, Block block,
                                      ArrayView<const std::uint64_t> weights) {
    for (Index i = 0; i < weights.size(); ++i) graph.set_weight(block, i, weights[i]);
  }
  static constexpr Index number(Block block) { return block.number_; }
  static constexpr std::size_t number_bound(const Graph& graph) { return graph.number_bound(); }
  static constexpr Index generation(Block block) { return block.generation_; }
  static constexpr Index epoch(Block block) { return block.epoch_; }
};

template <>
inline constexpr bool valid_by_construction<Graph> = true;

template <>
struct EdgeScan<Graph> : StorageScan<Graph> {};

}  // namespace detail

/// A `Graph` has every trait that makes updates local and checked.
template <>
struct GraphTraits<Graph> : detail::GraphAdapter {};

// These need the traits above to name a block in their failures.

constexpr Graph::Index Graph::get_number(Parameter parameter, Block block) const {
  if (BLOCKFREQ_UNLIKELY(!contains(block)))
    detail::fault::block_outside_graph<detail::Host<Graph>>(parameter, block);
  return block.number_;
}

constexpr Graph::Index Graph::get_edge(const char* function, const char* block_parameter,
                                       Block block, std::size_t position) const {
  const Slot& slot = get_slot({function, block_parameter}, block);
  if (position >= slot.edge_count)
    detail::fault::no_such_successor<detail::Host<Graph>>({function, "position"}, block, position);
  return slot.first_edge + static_cast<Index>(position);
}

BLOCKFREQ_END_NAMESPACE
