// A graph that models IncidenceGraph and nothing more, with descriptors of any type.
#pragma once

#include <boost/graph/graph_traits.hpp>
#include <boost/property_map/function_property_map.hpp>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "reference/reference.hpp"

namespace bare {

/// Has `==` alone.
struct Opaque {
  std::size_t id = 0;
  bool operator==(const Opaque& other) const { return id == other.id; }
};

struct Ordered : Opaque {
  bool operator<(const Ordered& other) const { return id < other.id; }
};

/// Its hash collides often.
struct Hashed : Opaque {};
inline std::size_t hash_value(const Hashed& vertex) { return vertex.id % 3; }

template <class Vertex>
Vertex descriptor(std::size_t id) {
  if constexpr (std::is_same_v<Vertex, std::string>) {
    return "a name too long to be stored in place " + std::to_string(id);
  } else if constexpr (std::is_integral_v<Vertex>) {
    return static_cast<Vertex>(id) * -1'000'000'007;
  } else {
    Vertex vertex;
    vertex.id = id;
    return vertex;
  }
}

template <class Vertex>
struct Arc {
  Vertex from;
  Vertex to;
  std::uint64_t weight;
};

template <class Vertex>
struct Graph {
  using vertex_descriptor = Vertex;
  using edge_descriptor = Arc<Vertex>;
  using out_edge_iterator = typename std::vector<Arc<Vertex>>::const_iterator;
  using degree_size_type = std::size_t;
  using directed_category = boost::directed_tag;
  using edge_parallel_category = boost::allow_parallel_edge_tag;
  using traversal_category = boost::incidence_graph_tag;

  explicit Graph(const reference::Cfg& cfg) {
    for (std::size_t id = 0; id < cfg.size(); ++id) {
      auto& [vertex, arcs] = rows.emplace_back(descriptor<Vertex>(id), std::vector<Arc<Vertex>>());
      for (const reference::Edge& edge : cfg[id]) {
        arcs.push_back({vertex, descriptor<Vertex>(edge.target), edge.weight});
      }
    }
  }

  std::vector<std::pair<Vertex, std::vector<Arc<Vertex>>>> rows;
};

template <class Vertex>
auto out_edges(const Vertex& vertex, const Graph<Vertex>& graph) {
  auto row = graph.rows.begin();
  while (!(row->first == vertex)) ++row;
  return std::pair(row->second.begin(), row->second.end());
}

template <class Vertex>
std::size_t out_degree(const Vertex& vertex, const Graph<Vertex>& graph) {
  const auto [first, last] = out_edges(vertex, graph);
  return static_cast<std::size_t>(last - first);
}

template <class Vertex>
Vertex target(const Arc<Vertex>& arc, const Graph<Vertex>& /*graph*/) {
  return arc.to;
}

template <class Vertex>
auto weights() {
  return boost::make_function_property_map<Arc<Vertex>>(
      [](const Arc<Vertex>& arc) { return arc.weight; });
}

}  // namespace bare
