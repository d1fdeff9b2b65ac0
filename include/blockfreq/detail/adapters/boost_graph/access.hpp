// Boost.Graph's free functions, as ranges. They are found by argument-dependent lookup, so they are
// called from this namespace, where no other function of the library hides them.
#pragma once

#include <boost/graph/graph_traits.hpp>
#include <boost/graph/properties.hpp>
#include <boost/property_map/property_map.hpp>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "../../support/config.hpp"
#include "../cursor_range.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::bgl {

// Pointers as maps and vectors as graphs have functions that such lookup does not find.
using namespace ::boost;

template <class G, class Tag>
inline constexpr bool has_category =
    std::is_convertible_v<typename boost::graph_traits<G>::traversal_category, Tag>;

template <class G>
inline constexpr bool is_undirected =
    std::is_convertible_v<typename boost::graph_traits<G>::directed_category,
                          boost::undirected_tag>;

/// It has no `size`, since `num_vertices` counts the vertices that a filter hides.
template <class Iterator>
struct IteratorPair {
  std::pair<Iterator, Iterator> bounds;
  Iterator begin() const { return bounds.first; }
  Iterator end() const { return bounds.second; }
};

template <class G>
IteratorPair<typename boost::graph_traits<G>::vertex_iterator> get_vertices(const G& graph) {
  return {vertices(graph)};
}

template <class G, class Edge>
BLOCKFREQ_INLINE inline auto get_target(const Edge& edge, const G& graph) {
  return target(edge, graph);
}

template <class Map, class Key>
BLOCKFREQ_INLINE inline typename boost::property_traits<Map>::value_type read_map(const Map& map,
                                                                                  const Key& key) {
  return get(map, key);
}

template <class Map, class Key, class Value>
void write_map(Map& map, const Key& key, const Value& value) {
  put(map, key, value);
}

template <class G>
auto get_interior_weights(const G& graph) -> decltype(get(boost::edge_weight, graph)) {
  return get(boost::edge_weight, graph);
}

/// Visits each edge out of a vertex once, and yields `convert(edge)`. An undirected
/// `adjacency_list` lists a self-loop twice, once for each end.
template <class G, class Convert>
class OutEdgeCursor {
  using Iterator = typename boost::graph_traits<G>::out_edge_iterator;

 public:
  BLOCKFREQ_INLINE OutEdgeCursor(const G& graph,
                                 const typename boost::graph_traits<G>::vertex_descriptor& vertex,
                                 bool is_empty, Convert convert)
      : graph_(&graph),
        edges_(out_edges(vertex, graph)),
        remaining_count_(is_empty ? 0 : static_cast<std::size_t>(out_degree(vertex, graph))),
        convert_(convert) {
    if constexpr (is_undirected<G>) {
      for (Iterator edge = edges_.first; !is_empty && edge != edges_.second; ++edge) {
        if (is_listed_again(edge)) --remaining_count_;
      }
    }
    skip_duplicates();
  }

  std::size_t get_remaining_count() const { return remaining_count_; }
  bool is_done() const { return remaining_count_ == 0; }
  BLOCKFREQ_INLINE auto get() const { return convert_(*edges_.first); }
  BLOCKFREQ_INLINE void advance() {
    ++edges_.first;
    --remaining_count_;
    skip_duplicates();
  }

 private:
  bool is_listed_again(Iterator edge) const {
    const auto descriptor = *edge;
    if (!(source(descriptor, *graph_) == target(descriptor, *graph_))) return false;
    while (++edge != edges_.second) {
      if (*edge == descriptor) return true;
    }
    return false;
  }

  BLOCKFREQ_INLINE void skip_duplicates() {
    if constexpr (is_undirected<G>) {
      while (!is_done() && is_listed_again(edges_.first)) ++edges_.first;
    }
  }

  const G* graph_;
  std::pair<Iterator, Iterator> edges_;
  std::size_t remaining_count_;
  Convert convert_;
};

/// A range of `convert(edge)` for the edges out of `vertex`, or an empty one if `is_empty`.
template <class G, class Vertex, class Convert>
BLOCKFREQ_INLINE inline auto map_out_edges(const G& graph, const Vertex& vertex, Convert convert,
                                           bool is_empty = false) {
  return CursorRange(OutEdgeCursor<G, Convert>(graph, vertex, is_empty, convert));
}

template <class G, class Vertex>
BLOCKFREQ_INLINE inline auto get_out_edges(const G& graph, const Vertex& vertex) {
  return map_out_edges(graph, vertex, [](const auto& edge) { return edge; });
}

}  // namespace detail::bgl
BLOCKFREQ_END_NAMESPACE
