// Any Boost.Graph incidence graph with a weight map, as a graph.
#pragma once

#include <boost/graph/graph_traits.hpp>
#include <boost/graph/properties.hpp>
#include <boost/property_map/property_map.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

#include "../../array_view.hpp"
#include "../../detail/adapters/boost_graph/access.hpp"
#include "../../detail/adapters/boost_graph/numbering.hpp"
#include "../../detail/adapters/boost_graph/vertex_table.hpp"
#include "../../detail/adapters/boost_graph/weights.hpp"
#include "../../detail/cfg/traits.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// A view of `graph` as a function that starts at `entry`. It reads edges and weights in place, so
/// the graph, and whatever the map refers to, must outlive it.
template <class G, class WeightMap>
class BoostGraph {
  using Value = std::remove_cv_t<typename boost::property_traits<WeightMap>::value_type>;
  static_assert(detail::bgl::has_category<G, boost::incidence_graph_tag>,
                "BoostGraph needs a model of IncidenceGraph");
  static_assert(detail::bgl::is_weight_value<Value>,
                "a weight map must hold integers, floating point, Weight or BranchProbability");

 public:
  /// The descriptors of `G`.
  using Vertex = typename boost::graph_traits<G>::vertex_descriptor;
  using Edge = typename boost::graph_traits<G>::edge_descriptor;
  /// The descriptor itself if that is an integer, a pointer or an enum.
  using Block = std::conditional_t<std::is_scalar_v<Vertex>, Vertex, BoostVertexHandle>;

  /// `weights` is a readable property map from edges to their weights.
  BoostGraph(const G& graph, Vertex entry, WeightMap weights)
      : graph_(&graph), entry_(std::move(entry)), weights_(std::move(weights)) {
    if constexpr (!lists_vertices) {
      table_.insert(entry_);
      // The table grows while it is walked.
      for (std::size_t next = 0; next != table_.vertices().size();) {
        const Vertex source = table_.vertices()[next++];
        for (const Edge& edge : detail::bgl::get_out_edges(graph, source)) {
          table_.insert(detail::bgl::get_target(edge, graph));
        }
      }
    } else if constexpr (has_handles) {
      for (const Vertex& descriptor : detail::bgl::get_vertices(graph)) table_.insert(descriptor);
    }
  }

  /// Uses the graph's own `edge_weight` property.
  BoostGraph(const G& graph, Vertex entry)
      : BoostGraph(graph, std::move(entry), detail::bgl::get_interior_weights(graph)) {}

  /// A temporary graph would be destroyed before the view is used.
  BoostGraph(const G&& graph, Vertex entry, WeightMap weights) = delete;
  BoostGraph(const G&& graph, Vertex entry) = delete;

  /// The block of a vertex. No profile knows that of a vertex that the view does not have.
  [[nodiscard]] Block block(const Vertex& vertex) const {
    if constexpr (has_handles) {
      return table_.find(vertex);
    } else {
      return vertex;
    }
  }

  /// The vertex of a block. It is a failure if `block` is a handle of another view.
  [[nodiscard]] Vertex vertex(Block block) const {
    if constexpr (has_handles) {
      if (block.number >= table_.vertices().size() || table_.get_handle(block.number) != block) {
        detail::fail_for({"BoostGraph::vertex", "block"}, "block %llu is not a vertex of this view",
                         detail::Printed{block.number});
      }
      return table_.vertices()[block.number];
    } else {
      return block;
    }
  }

  /// The first edge whose weight is negative, infinite or not a number. Its source splits evenly.
  [[nodiscard]] std::optional<Edge> find_bad_weight() const {
    for (const Block source : blocks()) {
      for (const Edge& edge : detail::bgl::get_out_edges(*graph_, vertex(source))) {
        if (!Converter().add(get_value(edge))) return edge;
      }
    }
    return std::nullopt;
  }

 private:
  friend struct GraphTraits<BoostGraph>;
  friend struct detail::bgl::Numbering<detail::bgl::get_numbering_kind<G>()>;
  using Converter = detail::bgl::WeightConverter<Value>;
  static constexpr bool has_handles = !std::is_scalar_v<Vertex>;
  static constexpr bool lists_vertices = detail::bgl::has_category<G, boost::vertex_list_graph_tag>;
  struct NoTable {};

  Value get_value(const Edge& edge) const { return detail::bgl::read_map(weights_, edge); }

  decltype(auto) blocks() const {
    if constexpr (has_handles) {
      return table_.get_handles();
    } else if constexpr (lists_vertices) {
      return detail::bgl::get_vertices(*graph_);
    } else {
      return table_.vertices();
    }
  }

  BLOCKFREQ_INLINE auto successors(Block source) const {
    return detail::bgl::map_out_edges(*graph_, vertex(source), [this](const Edge& edge) {
      return block(detail::bgl::get_target(edge, *graph_));
    });
  }

  BLOCKFREQ_INLINE auto weights(Block source) const {
    const Vertex source_vertex = vertex(source);
    Converter convert;
    bool are_valid = true;
    if constexpr (Converter::needs_all_values) {
      for (const Edge& edge : detail::bgl::get_out_edges(*graph_, source_vertex))
        are_valid = convert.add(get_value(edge)) && are_valid;
    }
    return detail::bgl::map_out_edges(
        *graph_, source_vertex,
        [this, convert](const Edge& edge) { return convert(get_value(edge)); },
        /*is_empty=*/!are_valid);
  }

  void store_weights(Block source, ArrayView<const std::uint64_t> new_weights) {
    static_assert(!detail::bgl::is_undirected<G>,
                  "store_weights: an undirected edge has one weight for both of its directions");
    static_assert(
        std::is_convertible_v<typename boost::property_traits<WeightMap>::category,
                              boost::writable_property_map_tag> ||
            std::is_assignable_v<typename boost::property_traits<WeightMap>::reference, Value>,
        "store_weights: the weight map of the BoostGraph is not writable");
    const detail::Buffer<Value> values = detail::bgl::convert_to_map_values<Value>(new_weights);
    const Value* value = values.begin();
    for (const Edge& edge : detail::bgl::get_out_edges(*graph_, vertex(source)))
      detail::bgl::write_map(weights_, edge, *value++);
  }

  const G* graph_;
  Vertex entry_;
  WeightMap weights_;
  std::conditional_t<has_handles || !lists_vertices, detail::bgl::VertexTable<Vertex>, NoTable>
      table_;
};

template <class G, class Vertex>
BoostGraph(const G&, Vertex)
    -> BoostGraph<G, decltype(detail::bgl::get_interior_weights(std::declval<const G&>()))>;

/// Makes a `BoostGraph` a graph. `store_weights` needs a directed graph and a writable weight map.
template <class G, class WeightMap>
struct GraphTraits<BoostGraph<G, WeightMap>>
    : detail::bgl::Numbering<detail::bgl::get_numbering_kind<G>()>,
      detail::bgl::WeightPrecision<
          std::remove_cv_t<typename boost::property_traits<WeightMap>::value_type>> {
  using View = BoostGraph<G, WeightMap>;
  using Block = typename View::Block;
  static Block entry(const View& view) { return view.block(view.entry_); }
  static decltype(auto) blocks(const View& view) { return view.blocks(); }
  BLOCKFREQ_INLINE static auto successors(const View& view, Block b) { return view.successors(b); }
  BLOCKFREQ_INLINE static auto weights(const View& view, Block b) { return view.weights(b); }
  static void store_weights(View& view, Block b, ArrayView<const std::uint64_t> weights) {
    view.store_weights(b, weights);
  }
};

BLOCKFREQ_END_NAMESPACE
