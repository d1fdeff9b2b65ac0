// What a `blockfreq_graph` holds.
#pragma once

#include <blockfreq/blockfreq.h>

#include <blockfreq/blockfreq.hpp>
#include <blockfreq/counts/counter_placement.hpp>
#include <cstddef>
#include <cstdint>
#include <new>
#include <optional>

#include "boundary.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::c_interface {

/// The memory resource for a C allocator.
struct HostResource {
  void* allocate(std::size_t bytes, std::size_t /*alignment*/) const {
    void* const memory = callbacks.allocate(callbacks.context, bytes);
    if (memory == nullptr) throw std::bad_alloc();
    return memory;
  }

  void deallocate(void* memory, std::size_t bytes, std::size_t /*alignment*/) const {
    callbacks.deallocate(callbacks.context, memory, bytes);
  }

  /// The result refers to this object.
  Allocator make_allocator() {
    return callbacks.allocate != nullptr ? Allocator(*this) : Allocator();
  }

  blockfreq_allocator callbacks;
};

/// A Graph with the traits that only counts read.
struct FlaggedGraph : Graph {
  explicit FlaggedGraph(Allocator allocator) : Graph(allocator), flags(allocator) {}

  bool has_flag(Block block, unsigned flag) const {
    return !flags.empty() && (flags[block.number()] & flag) != 0;
  }

  /// By block, or empty.
  Buffer<std::uint8_t> flags;
};

}  // namespace detail::c_interface

template <>
inline constexpr bool detail::valid_by_construction<detail::c_interface::FlaggedGraph> = true;

template <>
struct GraphTraits<detail::c_interface::FlaggedGraph> : GraphTraits<Graph> {
  static bool may_not_return(const detail::c_interface::FlaggedGraph& graph, Block block) {
    return graph.has_flag(block, BLOCKFREQ_MAY_NOT_RETURN);
  }
  static bool may_return_twice(const detail::c_interface::FlaggedGraph& graph, Block block) {
    return graph.has_flag(block, BLOCKFREQ_MAY_RETURN_TWICE);
  }
};

BLOCKFREQ_END_NAMESPACE

struct blockfreq_graph {  // NOLINT(readability-identifier-naming): a C name
  using Block = blockfreq::Graph::Block;
  using FlaggedGraph = blockfreq::detail::c_interface::FlaggedGraph;

  explicit blockfreq_graph(const blockfreq_allocator& callbacks)
      : resource{callbacks}, flagged(resource.make_allocator()), counters(flagged.flags.source()) {
    options.allocator = resource.make_allocator();
  }
  blockfreq_graph(const blockfreq_graph&) = delete;
  blockfreq_graph& operator=(const blockfreq_graph&) = delete;

  blockfreq::Graph& get_graph() { return flagged; }
  const blockfreq::Graph& get_graph() const { return flagged; }

  /// Throws unless the profile describes the current weights.
  const blockfreq::Profile<blockfreq::Graph>& get_current_profile() const {
    if (!profile || needs_propagating(*profile)) {
      blockfreq::detail::c_interface::throw_error(
          BLOCKFREQ_INVALID_ARGUMENT, "%s",
          "`graph` has no frequencies for its current weights: call blockfreq_propagate first");
    }
    return *profile;
  }

  /// Calls `visit(source, successor_index, edge)` for each edge, in the order of the C indices.
  template <class Visit>
  void for_each_edge(Visit visit) const {
    std::size_t edge = 0;
    for (const Block source : flagged.blocks()) {
      const std::size_t successor_count = flagged.successors(source).size();
      for (std::uint32_t i = 0; i < successor_count; ++i) visit(source, i, edge++);
    }
  }

  blockfreq::detail::c_interface::HostResource resource;
  blockfreq::Options options;
  FlaggedGraph flagged;
  std::optional<blockfreq::Profile<blockfreq::Graph>> profile;
  std::optional<blockfreq::CounterPlacement<FlaggedGraph>> placement;
  /// The counters of `placement`.
  blockfreq::detail::Buffer<blockfreq_counter> counters;
};
