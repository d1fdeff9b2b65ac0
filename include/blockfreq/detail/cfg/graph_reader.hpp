// The one reader and validator of a host's graph.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "../support/scratch.hpp"
#include "../support/sparse_bit_set.hpp"
#include "block_index.hpp"
#include "edge_scan.hpp"
#include "faults.hpp"
#include "host.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// An edge whose target is a slot.
struct WeightedEdge {
  std::uint64_t weight;
  Index target;
};

/// The default policy of a GraphReader: the first defect is a failure of `function`.
struct FailOnDefect {
  static constexpr bool is_fatal = true;

  constexpr FailOnDefect(const char* function_name, bool* too_large_flag = nullptr)
      : function(function_name), is_too_large(too_large_flag) {}

  template <class Block>
  [[noreturn]] void report(const std::optional<Block>& /*block*/, const char* message) const {
    fail_for({function, "graph"}, "%s", message);
  }

  const char* function;
  /// If this is not null, a graph over the size limits sets it instead, and reads as having no
  /// block.
  bool* is_too_large;
};

/// Gives each block of a graph a slot, reads the edges, and checks that the graph is well formed.
///
/// Each defect goes to `Policy::report(optional<Block>, message)`. If `Policy::is_fatal` is false,
/// that call returns and the reader goes on; it then never dereferences a successor that is not in
/// the graph, and `read_edges` may be called only if the constructor reported nothing.
template <class G, class Policy = FailOnDefect>
class GraphReader {
  using Graph = Host<G>;
  using Block = typename Graph::Block;
  static constexpr bool is_trusted = valid_by_construction<G>;
  static constexpr bool tracks_addresses =
      !Policy::is_fatal && Graph::numbered && std::is_pointer_v<Block>;

 public:
  /// Lists the blocks once, and fills `index`, which must be empty.
  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 GraphReader(Scratch& scratch, const G& graph,
                                                     BlockIndex<G>& index, Policy policy)
      : graph_(graph),
        index_(index),
        policy_(policy),
        listed_(scratch),
        addresses_(scratch.allocator()) {
    const std::uint64_t slot_count = count_slots(graph);
    if (BLOCKFREQ_UNLIKELY(slot_count > max_blocks)) {
      graph_too_large(slot_count, "blocks or block numbers");
      return;
    }
    slot_count_ = static_cast<Index>(slot_count);
    if constexpr (is_trusted) {
      EdgeScan<G>::prefetch(graph);
      block_count_ = static_cast<Index>(graph.block_count());
      edge_count_ = static_cast<Index>(graph.edge_count());
    } else {
      list_blocks(scratch, index);
    }
  }

  constexpr const G& graph() const { return graph_; }
  constexpr Index slot_count() const { return slot_count_; }
  constexpr Index block_count() const { return block_count_; }
  constexpr Index edge_count() const { return edge_count_; }

  /// The slot of a block, or `no_index` if it is not in the graph.
  BLOCKFREQ_INLINE constexpr Index find(Block block) const {
    if constexpr (is_trusted) {
      if (!graph_.contains(block)) return no_index;
    }
    return find_successor(block);
  }

  /// The slot of a block; a failure that names `parameter` if it is not in the graph.
  BLOCKFREQ_INLINE constexpr Index get_slot(Parameter parameter, Block block) const {
    const Index slot = find(block);
    if (slot == no_index) fault::block_outside_graph<Graph>(parameter, block);
    return slot;
  }

  /// The graph must have a block.
  BLOCKFREQ_INLINE constexpr Index get_entry_slot() const {
    const Block entry = Graph::entry(graph_);
    const Index slot = find(entry);
    if (BLOCKFREQ_UNLIKELY(slot == no_index)) entry_outside_graph();
    return slot;
  }

  /// Calls `visit(block, slot, successor_count, next)` once for each block, in any order. `visit`
  /// must call `next()` once for each successor, which gives a WeightedEdge.
  template <class Visit>
  BLOCKFREQ_INLINE constexpr void read_edges(Visit&& visit) const {
    [[maybe_unused]] Index blocks_read = 0;
    [[maybe_unused]] Index unread_edges = edge_count_;
    const auto read_block = [&](Block block, std::size_t count, auto next) BLOCKFREQ_INLINE_LAMBDA {
      const Index slot = find_listed(block);
      if constexpr (!is_trusted) {
        if (BLOCKFREQ_UNLIKELY(slot == no_index || count > unread_edges)) {
          return graph_changed_while_read();
        }
        ++blocks_read;
        unread_edges -= static_cast<Index>(count);
      }
      [[maybe_unused]] std::size_t successor_index = 0;
      visit(block, slot, static_cast<Index>(count), [&]() BLOCKFREQ_INLINE_LAMBDA {
        const auto edge = next();
        const Index target = find_successor(edge.target);
        if constexpr (!is_trusted) {
          if (BLOCKFREQ_UNLIKELY(target == no_index))
            successor_outside_graph(block, successor_index);
          ++successor_index;
        }
        return WeightedEdge{edge.weight, target};
      });
    };
    // An adapter's batched scan may dereference successors.
    std::conditional_t<Policy::is_fatal, EdgeScan<G>, SequentialEdgeScan<G>>::run(graph_,
                                                                                  read_block);
    if constexpr (!is_trusted) {
      if (blocks_read != block_count_ || unread_edges != 0) graph_changed_while_read();
    }
  }

 private:
  /// The block itself is kept, because a block of another function can have the same number.
  struct ListedPointer {
    Block block{};
    constexpr bool is_listed() const { return block != nullptr; }
    static constexpr ListedPointer of(Block block) { return {block}; }
  };
  struct ListedHandle {
    Block block{};
    bool listed = false;
    constexpr bool is_listed() const { return listed; }
    static constexpr ListedHandle of(Block block) { return {block, true}; }
  };
  using Listed = std::conditional_t<std::is_pointer_v<Block>, ListedPointer, ListedHandle>;

  struct NoAddresses {
    explicit constexpr NoAddresses(Allocator /*allocator*/) {}
  };

  static constexpr std::uint64_t count_slots(const G& graph) {
    if constexpr (Graph::numbered) {
      return static_cast<std::uint64_t>(Graph::Traits::number_bound(graph));
    } else {
      auto&& blocks = Graph::Traits::blocks(graph);
      return size_of(blocks);
    }
  }

  /// Addresses are nearly always multiples of 8. Rotating packs those, and keeps the rest distinct.
  static std::uint64_t get_address_key(Block block) {
    const auto address = std::uint64_t{reinterpret_cast<std::uintptr_t>(block)};
    return address >> 3 | address << 61;
  }

  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 void list_blocks(Scratch& scratch, BlockIndex<G>& index) {
    if constexpr (Graph::numbered) {
      listed_ = Temporary<Listed>(scratch, slot_count_, Listed{});
    } else {
      index.reserve(slot_count_);
    }
    Index block_count = 0;
    std::uint64_t edge_count = 0;
    Graph::for_each_block(graph_, [&](Block block) BLOCKFREQ_INLINE_LAMBDA {
      if (!add_block(index, block, block_count)) return;
      ++block_count;
      Graph::prefetch_edges(graph_, block);
      const std::uint64_t successor_count = Graph::successor_count(graph_, block);
      // The cap keeps the sum from wrapping.
      edge_count += successor_count <= max_edges ? successor_count : max_edges + 1;
      // With a fatal policy, `Host::with_edges` checks this when it reads the weights anyway.
      if constexpr (!Policy::is_fatal) {
        const std::size_t weight_count = Graph::weight_count(graph_, block);
        if (!is_valid_weight_count(weight_count, successor_count)) {
          report(block, "has %llu weights for %llu successors", Printed{weight_count},
                 Printed{successor_count});
        }
      }
    });
    if (BLOCKFREQ_UNLIKELY(edge_count > max_edges))
      return graph_too_large(edge_count, "edges or more");
    block_count_ = block_count;
    edge_count_ = static_cast<Index>(edge_count);
  }

  /// Returns false after reporting a defect.
  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 bool add_block([[maybe_unused]] BlockIndex<G>& index,
                                                        Block block,
                                                        [[maybe_unused]] Index block_count) {
    if (BLOCKFREQ_UNLIKELY(Graph::is_null(block))) return null_block(block);
    if constexpr (Graph::numbered) {
      const std::uint64_t number = Graph::number(block);
      if (BLOCKFREQ_UNLIKELY(number >= slot_count_)) return block_number_past_bound(block);
      Listed& listed = listed_[static_cast<Index>(number)];
      if (BLOCKFREQ_UNLIKELY(listed.is_listed())) return block_listed_twice(block);
      listed = Listed::of(block);
      if constexpr (tracks_addresses) addresses_.insert(get_address_key(block));
    } else {
      if (BLOCKFREQ_UNLIKELY(block_count == slot_count_)) {
        graph_changed_while_read();
        return false;
      }
      if (BLOCKFREQ_UNLIKELY(index.insert(block) != block_count)) return block_listed_twice(block);
    }
    return true;
  }

  /// For a block that the graph itself has named, and that may dangle.
  BLOCKFREQ_INLINE constexpr Index find_successor(Block block) const {
    if constexpr (tracks_addresses) {
      if (!addresses_.contains(get_address_key(block))) return no_index;
    }
    return find_listed(block);
  }

  BLOCKFREQ_INLINE constexpr Index find_listed(Block block) const {
    if constexpr (is_trusted) {
      return static_cast<Index>(Graph::number(block));
    } else if constexpr (Graph::numbered) {
      if (Graph::is_null(block)) return no_index;
      const std::uint64_t number = Graph::number(block);
      if (number >= slot_count_) return no_index;
      const auto slot = static_cast<Index>(number);
      return listed_[slot].is_listed() && listed_[slot].block == block ? slot : no_index;
    } else {
      return index_.find(block);
    }
  }

  // The defects. They are not constexpr, so a compile error names them.

  using Message = ShortText<256>;

  template <class... Arguments>
  BLOCKFREQ_COLD void report(Block block, const char* pattern, Arguments... arguments) const {
    policy_.report(std::optional<Block>(block),
                   Message::format("block %s %.150s", Graph::name(block).text,
                                   Message::format(pattern, arguments...).text)
                       .text);
  }
  BLOCKFREQ_COLD void report(const char* message) const {
    policy_.report(std::optional<Block>(), message);
  }

  BLOCKFREQ_COLD void graph_too_large(std::uint64_t count, const char* quantity) const {
    if constexpr (Policy::is_fatal) {
      if (policy_.is_too_large != nullptr) {
        *policy_.is_too_large = true;
        return;
      }
    }
    report(describe_too_large_graph(count, quantity).text);
  }
  BLOCKFREQ_COLD void graph_changed_while_read() const {
    report("the graph changed while it was being read");
  }
  BLOCKFREQ_COLD void entry_outside_graph() const { report("the entry is not in the graph"); }
  /// The successor is not named, because it may dangle.
  BLOCKFREQ_COLD void successor_outside_graph(Block block, std::size_t successor_index) const {
    report(block, "has a successor, at index %llu, that is not in the graph",
           Printed{successor_index});
  }
  BLOCKFREQ_COLD bool null_block(Block block) const {
    report(block, "%s", "is in the list of blocks");
    return false;
  }
  BLOCKFREQ_COLD bool block_number_past_bound(Block block) const {
    report(block, "has a number that is not below number_bound, which is %llu",
           Printed{slot_count_});
    return false;
  }
  BLOCKFREQ_COLD bool block_listed_twice(Block block) const {
    report(block, "%s", "is listed twice, or shares its number");
    return false;
  }

  const G& graph_;
  const BlockIndex<G>& index_;
  Policy policy_;
  Index slot_count_ = 0;
  Index block_count_ = 0;
  Index edge_count_ = 0;
  /// By number, if the blocks have numbers.
  Temporary<Listed> listed_;
  std::conditional_t<tracks_addresses, SparseBitSet, NoAddresses> addresses_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
