// The incoming edges of each block of a graph that is edited in place.
#pragma once

#include <cstddef>

#include "../support/buffer.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// A doubly linked list of edge indices for each target. The owner sizes both arrays.
struct IncomingLists {
  struct Link {
    Index source;
    Index previous;
    Index next;
  };

  constexpr IncomingLists() noexcept = default;
  explicit constexpr IncomingLists(Allocator allocator) noexcept
      : links(allocator), first_incoming(allocator) {}

  constexpr void link(Index edge, Index source, Index target) noexcept {
    const Index next = first_incoming[target];
    links[edge] = {source, no_index, next};
    if (next != no_index) links[next].previous = edge;
    first_incoming[target] = edge;
  }

  constexpr void unlink(Index edge, Index target) noexcept {
    const Link old = links[edge];
    (old.previous == no_index ? first_incoming[target] : links[old.previous].next) = old.next;
    if (old.next != no_index) links[old.next].previous = old.previous;
  }

  /// By edge.
  Buffer<Link> links;
  /// By block; `no_index` if no edge leads there.
  Buffer<Index> first_incoming;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
