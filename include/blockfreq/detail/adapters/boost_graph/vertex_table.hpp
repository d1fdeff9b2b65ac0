// Numbers vertex descriptors of any type, with a hash table if the type has a hash, or else a tree.
#pragma once

#include <boost/container_hash/hash.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <type_traits>
#include <utility>
#include <vector>

#include "../../../adapters/boost_graph/vertex_handle.hpp"
#include "../../cfg/block_index.hpp"
#include "../cursor_range.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::bgl {

using ::boost::hash_value;

template <class Vertex>
using StandardHash = decltype(std::hash<Vertex>()(std::declval<const Vertex&>()));
template <class Vertex>
using BoostHash = decltype(hash_value(std::declval<const Vertex&>()));
template <class Vertex>
using Less = decltype(std::declval<const Vertex&>() < std::declval<const Vertex&>());

/// 0 for a type that has no hash.
template <class Vertex>
std::size_t hash_vertex([[maybe_unused]] const Vertex& vertex) {
  if constexpr (traits::compiles<StandardHash, Vertex>) {
    return std::hash<Vertex>()(vertex);
  } else if constexpr (traits::compiles<BoostHash, Vertex>) {
    return hash_value(vertex);
  } else {
    return 0;
  }
}

/// Assigns consecutive numbers to descriptors, in the order of insertion.
template <class Vertex>
class VertexTable {
 public:
  const std::vector<Vertex>& vertices() const { return vertices_; }

  /// A default handle if the vertex is not in the table.
  BoostVertexHandle find(const Vertex& vertex) const {
    if constexpr (is_ordered) {
      const auto found = by_order_.find(vertex);
      return {found == by_order_.end() ? no_index : found->second, 0};
    } else {
      const std::size_t hash = hash_vertex(vertex);
      const Index chain = hashes_.find(hash);
      const Index number = chain == no_index ? no_index : search_chain(chain, vertex);
      if (number == no_index) return {};
      return {number, static_cast<std::uint32_t>(hash)};
    }
  }

  BoostVertexHandle get_handle(Index number) const {
    return {number, static_cast<std::uint32_t>(hash_vertex(vertices_[number]))};
  }

  /// Does nothing if the vertex is there already.
  void insert(const Vertex& vertex) {
    const auto number = static_cast<Index>(vertices_.size());
    if constexpr (is_ordered) {
      if (!by_order_.try_emplace(vertex, number).second) return;
    } else {
      const Index chain = hashes_.insert(hash_vertex(vertex));
      if (chain == chain_heads_.size()) chain_heads_.push_back(no_index);
      if (search_chain(chain, vertex) != no_index) return;
      next_in_chain_.push_back(std::exchange(chain_heads_[chain], number));
    }
    if (number == max_blocks) fault::graph_too_large("BoostGraph", max_blocks + 1, "vertices");
    vertices_.push_back(vertex);
  }

  /// Visits the handles of all vertices.
  struct HandleCursor {
    const VertexTable* table;
    Index number;

    std::size_t get_remaining_count() const { return table->vertices_.size() - number; }
    bool is_done() const { return get_remaining_count() == 0; }
    BoostVertexHandle get() const { return table->get_handle(number); }
    void advance() { ++number; }
  };

  CursorRange<HandleCursor> get_handles() const { return CursorRange(HandleCursor{this, 0}); }

 private:
  static constexpr bool is_ordered = !traits::compiles<StandardHash, Vertex> &&
                                     !traits::compiles<BoostHash, Vertex> &&
                                     traits::compiles<Less, Vertex>;

  Index search_chain(Index chain, const Vertex& vertex) const {
    Index number = chain_heads_[chain];
    while (number != no_index && !(vertices_[number] == vertex)) number = next_in_chain_[number];
    return number;
  }

  std::vector<Vertex> vertices_;
  std::map<Vertex, Index> by_order_;
  // The vertices with one hash form a chain, from the latest to the earliest.
  KeyIndex<std::size_t> hashes_{Allocator()};
  std::vector<Index> chain_heads_;
  std::vector<Index> next_in_chain_;
};

}  // namespace detail::bgl
BLOCKFREQ_END_NAMESPACE
