// The optional traits that avoid a hash table, for the graphs that can have them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "access.hpp"
#include "vertex_table.hpp"

namespace boost {
// Its header is all of adjacency_list, which other graphs should not pay for.
template <class Property, class Vertex>
struct vec_adj_list_vertex_id_map;  // NOLINT(readability-identifier-naming)
}  // namespace boost

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::bgl {

template <class Vertex>
void accept_identity(const boost::typed_identity_property_map<Vertex>&);
template <class Property, class Vertex>
void accept_identity(const boost::vec_adj_list_vertex_id_map<Property, Vertex>&);

template <class G>
using IdentityIndex =
    decltype(bgl::accept_identity(get(boost::vertex_index, std::declval<const G&>())));

enum class NumberingKind : std::uint8_t { none, descriptors, handles };

/// An integer descriptor can be any integer, unless the graph says that it is also the index.
template <class G>
constexpr NumberingKind get_numbering_kind() {
  using Vertex = typename boost::graph_traits<G>::vertex_descriptor;
  if constexpr (std::is_integral_v<Vertex> && has_category<G, boost::vertex_list_graph_tag>) {
    return traits::compiles<IdentityIndex, G> ? NumberingKind::descriptors : NumberingKind::none;
  } else {
    return std::is_scalar_v<Vertex> ? NumberingKind::none : NumberingKind::handles;
  }
}

template <NumberingKind>
struct Numbering {};

template <>
struct Numbering<NumberingKind::descriptors> {
  template <class Vertex>
  static Vertex number(Vertex vertex) {
    return vertex;
  }
  /// A filtered graph gives the count of the underlying graph, which is the bound.
  template <class View>
  static auto number_bound(const View& view) {
    return num_vertices(*view.graph_);
  }
};

template <>
struct Numbering<NumberingKind::handles> {
  static Index number(BoostVertexHandle handle) { return handle.number; }
  static std::uint32_t generation(BoostVertexHandle handle) { return handle.hash; }
  template <class View>
  static std::size_t number_bound(const View& view) {
    return view.table_.vertices().size();
  }
};

}  // namespace detail::bgl
BLOCKFREQ_END_NAMESPACE
