// The block type of a Boost.Graph whose descriptors cannot serve as blocks.
#pragma once

#include <cstdint>

#include "../../detail/support/config.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// Stands for a vertex whose descriptor is not a pointer, an integer or an enum.
/// `BoostGraph::block` makes one; a default handle stands for no vertex.
struct BoostVertexHandle {
  /// The index of the vertex in its view.
  std::uint32_t number = UINT32_MAX;
  /// Distinguishes the vertex from one that had the same index in an earlier view.
  std::uint32_t hash = 0;

  /// Handles of one view are equal if their vertices are.
  bool operator==(BoostVertexHandle other) const {
    return number == other.number && hash == other.hash;
  }
  bool operator!=(BoostVertexHandle other) const { return !(*this == other); }
};

BLOCKFREQ_END_NAMESPACE
