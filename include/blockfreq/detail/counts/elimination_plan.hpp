// Symbolic elimination of the low-degree vertices of an undirected graph.
#pragma once

#include <algorithm>
#include <cstdint>

#include "../support/key_index.hpp"
#include "adjacency.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// A minimum-degree elimination order with all of its fill, computed once and replayed for each
/// set of conductances. A link joins two vertices, and stands for all arcs and fill between them;
/// its `source` is the lower vertex. Vertices whose degree stays high are left as the core.
class EliminationPlan {
 public:
  /// The cost of a pivot is quadratic in its degree.
  static constexpr Index max_degree = 12;

  struct Pivot {
    Index vertex;
    Index degree;
  };

  struct Neighbor {
    Index vertex;
    Index link;
  };

  EliminationPlan(Scratch& scratch, Index vertex_count, ArrayView<const FlowArc> arcs)
      : arc_links(scratch, arcs.size()),
        links(scratch),
        pivots(scratch),
        neighbors(scratch),
        fill_links(scratch),
        core_links(scratch),
        core_indices(scratch, vertex_count, no_index),
        vertices_(scratch, vertex_count, {no_index, 0}),
        next_half_links_(scratch),
        link_index_(scratch),
        candidates_(scratch) {
    const std::size_t link_estimate = std::size_t{arcs.size()} * 3 / 2;
    link_index_.reserve(link_estimate);
    links.reserve(link_estimate);
    next_half_links_.reserve(2 * link_estimate);
    neighbors.reserve(link_estimate);
    fill_links.reserve(link_estimate);
    pivots.reserve(vertex_count);
    candidates_.reserve(std::size_t{vertex_count} + link_estimate);
    for (Index arc = 0; arc < arcs.size(); ++arc) {
      const auto [lower, higher] = std::minmax(arcs[arc].source, arcs[arc].target);
      arc_links[arc] = lower == higher ? no_index : insert_link(lower, higher);
    }

    std::fill_n(bucket_heads_, max_degree + 1, no_index);
    for (Index vertex = 0; vertex < vertex_count; ++vertex) push_candidate(vertex);
    for (Index vertex = pop_candidate(); vertex != no_index; vertex = pop_candidate())
      eliminate_vertex(vertex);

    if (pivots.size() == vertex_count) return;
    for (Index vertex = 0; vertex < vertex_count; ++vertex) {
      if (!is_eliminated(vertex)) core_indices[vertex] = core_size++;
    }
    for (Index link = 0; link < links.size(); ++link) {
      if (!is_eliminated(links[link].source) && !is_eliminated(links[link].target))
        core_links.push_back(link);
    }
  }

  /// Indexed by arc; `no_index` for a self-loop.
  Temporary<Index> arc_links;
  Temporary<FlowArc> links;
  Temporary<Pivot> pivots;
  /// For each pivot in turn, its `degree` neighbors in ascending order.
  Temporary<Neighbor> neighbors;
  /// For each pivot in turn, the link of each pair of neighbors, in lexicographic order.
  Temporary<Index> fill_links;
  /// The links between the vertices of the core, and each such vertex's index in it.
  Temporary<Index> core_links;
  Temporary<Index> core_indices;
  Index core_size = 0;

 private:
  struct Vertex {
    /// Half link `2 * link` is at the link's source, and `2 * link + 1` at its target.
    Index first_half_link;
    /// `no_index` once the vertex is eliminated.
    Index degree;
  };

  /// An element of a bucket's list. It is obsolete if the vertex's degree has changed since.
  struct Candidate {
    Index vertex;
    Index next;
  };

  bool is_eliminated(Index vertex) const { return vertices_[vertex].degree == no_index; }

  Index insert_link(Index lower, Index higher) {
    const Index link = link_index_.insert(std::uint64_t{lower} << 32 | higher);
    if (link != links.size()) return link;
    links.push_back({lower, higher});
    for (Vertex* const vertex : {&vertices_[lower], &vertices_[higher]}) {
      next_half_links_.push_back(vertex->first_half_link);
      vertex->first_half_link = next_half_links_.size() - 1;
      ++vertex->degree;
    }
    return link;
  }

  void push_candidate(Index vertex) {
    const Index degree = vertices_[vertex].degree;
    if (degree > max_degree) return;
    candidates_.push_back({vertex, bucket_heads_[degree]});
    bucket_heads_[degree] = candidates_.size() - 1;
  }

  Index pop_candidate() {
    for (Index degree = 0; degree <= max_degree; ++degree) {
      while (bucket_heads_[degree] != no_index) {
        const Candidate candidate = candidates_[bucket_heads_[degree]];
        bucket_heads_[degree] = candidate.next;
        if (vertices_[candidate.vertex].degree == degree) return candidate.vertex;
      }
    }
    return no_index;
  }

  void eliminate_vertex(Index pivot) {
    const Index first = neighbors.size();
    for (Index half_link = vertices_[pivot].first_half_link; half_link != no_index;
         half_link = next_half_links_[half_link]) {
      const Index link = half_link / 2;
      const Index vertex = links[link].source ^ links[link].target ^ pivot;
      if (is_eliminated(vertex)) continue;
      neighbors.push_back({vertex, link});
      --vertices_[vertex].degree;
    }
    vertices_[pivot].degree = no_index;
    const ArrayView<Neighbor> row = neighbors.span(first, neighbors.size());
    std::sort(row.begin(), row.end(), [](Neighbor a, Neighbor b) { return a.vertex < b.vertex; });
    pivots.push_back({pivot, row.size()});
    for (Index i = 0; i < row.size(); ++i) {
      for (Index j = i + 1; j < row.size(); ++j)
        fill_links.push_back(insert_link(row[i].vertex, row[j].vertex));
      push_candidate(row[i].vertex);
    }
  }

  Temporary<Vertex> vertices_;
  Temporary<Index> next_half_links_;
  KeyIndex<std::uint64_t, ScratchRef> link_index_;
  Temporary<Candidate> candidates_;
  /// Indexed by degree.
  Index bucket_heads_[max_degree + 1];
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
