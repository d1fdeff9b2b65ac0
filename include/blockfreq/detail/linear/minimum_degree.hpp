// Orders the nodes of a linear system for elimination, and groups them into dense fronts.
//
// The order is approximate minimum degree (Amestoy, Davis and Duff) on the symmetrized pattern.
// Eliminating a node makes its neighbors a clique, which is stored once, as the boundary of a
// front, and never as edges. So a node's adjacency list names nodes and fronts, and never grows.
// Nodes with equal lists are merged and eliminated together. A front that a later front absorbs is
// its child: that is where its Schur complement is added.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "assembly_tree.hpp"
#include "linear_system.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Builds one `AssemblyTree`.
class MinimumDegreeOrdering {
 public:
  /// `transposed` is the transpose of `system`, and `tree` is empty.
  BLOCKFREQ_CONSTEXPR20 MinimumDegreeOrdering(Scratch& scratch, const LinearSystem& system,
                                              const LinearSystem& transposed, AssemblyTree& tree)
      : tree_(tree),
        nodes_(scratch, system.size()),
        adjacency_(scratch, 2 * std::size_t{system.terms.size()}),
        by_degree_(scratch, system.size(), no_index),
        by_hash_(scratch, system.size(), 0),
        overlaps_(scratch),
        boundary_(scratch),
        remaining_count_(system.size()) {
    build_adjacency(system, transposed);
  }

  /// Returns true, and charges `budget` for the whole elimination, if the budget covers it and no
  /// front has more than `max_front_size` nodes. Otherwise it stops as soon as that is certain.
  BLOCKFREQ_CONSTEXPR20 bool run(Budget& budget, Index max_front_size) {
    const auto is_within_limits = [&] {
      // The boundary is a clique, so eliminating it takes a cubic number of multiplications.
      const std::uint64_t clique = tree_.fronts.back().boundary_size;
      return tree_.max_front_size <= (std::min)(max_front_size, front_size_limit) &&
             tree_.factor_size <= factor_size_limit &&
             budget.covers((work_ + clique * clique * clique / 3) / multiplications_per_operation);
    };
    while (min_degree_ < size()) {
      if (by_degree_[min_degree_] == no_index) {
        ++min_degree_;
        continue;
      }
      eliminate(by_degree_[min_degree_]);
      if (!is_within_limits()) return false;
    }
    add_root_front();
    if (!is_within_limits()) return false;
    budget.spend(work_ / multiplications_per_operation);
    return true;
  }

 private:
  /// About how many terms of a dot product take as long as one sparse update.
  static constexpr std::uint64_t multiplications_per_operation = 4;
  /// These keep the front and the factor within 2 GiB each, whatever the budget.
  static constexpr Index front_size_limit = 8192;
  static constexpr std::uint64_t factor_size_limit = std::uint64_t{1} << 27;

  struct Node {
    /// Its sorted list in `adjacency_`. Front `f` appears as `size() + f`.
    Index first_neighbor;
    Index neighbor_count;
    /// How many nodes it represents; 0 once it is merged into another node or eliminated.
    Index member_count;
    /// A circular list of those nodes.
    Index next_member;
    /// An upper bound on the boundary that eliminating it would give, and the links of the list
    /// of nodes with that degree.
    Index degree;
    Index previous;
    Index next;
    /// The last front that it was part of.
    Index front;
    /// Updating a very long list after every step would take quadratic time, so such a node has
    /// no list and is a pivot of the root front.
    bool is_hub;
  };

  /// How much of an older front's boundary lies outside the boundary of `front`.
  struct Overlap {
    Index front;
    Index outside_count;
  };

  constexpr Index size() const { return nodes_.size(); }

  constexpr ArrayView<Index> get_neighbors(const Node& node) {
    return adjacency_.span(node.first_neighbor, node.first_neighbor + node.neighbor_count);
  }

  constexpr void build_adjacency(const LinearSystem& system, const LinearSystem& transposed) {
    for (Index node = 0; node < size(); ++node) {
      const Index first = system.rows[node].first_term + transposed.rows[node].first_term;
      nodes_[node] = {first, 0, 1, node, 0, no_index, no_index, no_index, false};
    }
    for (Index node = 0; node < size(); ++node) {
      for (const LinearSystem* const direction : {&system, &transposed}) {
        for (const Term& term : direction->get_terms(node)) {
          Node& neighbor = nodes_[term.node];
          const Index end = neighbor.first_neighbor + neighbor.neighbor_count;
          if (neighbor.neighbor_count != 0 && adjacency_[end - 1] == node) continue;
          adjacency_[end] = node;
          ++neighbor.neighbor_count;
        }
      }
    }
    for (Index node = 0; node < size(); ++node) {
      const std::uint64_t degree = nodes_[node].degree = nodes_[node].neighbor_count;
      nodes_[node].is_hub = degree * degree > 100 * std::uint64_t{size()};
      if (!nodes_[node].is_hub) insert_by_degree(node);
    }
  }

  constexpr void insert_by_degree(Index index) {
    Node& node = nodes_[index];
    node.previous = no_index;
    node.next = by_degree_[node.degree];
    if (node.next != no_index) nodes_[node.next].previous = index;
    by_degree_[node.degree] = index;
    min_degree_ = (std::min)(min_degree_, node.degree);
  }

  constexpr void remove_by_degree(const Node& node) {
    (node.previous == no_index ? by_degree_[node.degree] : nodes_[node.previous].next) = node.next;
    if (node.next != no_index) nodes_[node.next].previous = node.previous;
  }

  constexpr void merge(Node& merged, Node& representative) {
    const Index next_member = merged.next_member;
    merged.next_member = representative.next_member;
    representative.next_member = next_member;
    representative.member_count += merged.member_count;
    merged.member_count = merged.neighbor_count = 0;
  }

  BLOCKFREQ_CONSTEXPR20 void eliminate(Index pivot) {
    const Index front = tree_.fronts.size();
    remove_by_degree(nodes_[pivot]);
    collect_boundary(nodes_[pivot], front);
    for (const Index node : boundary_) {
      if (!nodes_[node].is_hub) measure_overlaps(nodes_[node], front);
    }
    for (const Index node : boundary_) {
      if (!nodes_[node].is_hub) update_neighbors(node, pivot, front);
    }

    const Index first_node = tree_.nodes.size();
    const Index pivot_count = nodes_[pivot].member_count;
    append_members(pivot);
    nodes_[pivot].member_count = 0;
    remaining_count_ -= pivot_count;
    for (const Index node : boundary_) append_members(node);
    add_front(first_node, pivot_count);

    for (const Index index : boundary_) {
      Node& node = nodes_[index];
      if (node.is_hub || node.member_count == 0) continue;
      node.degree = (std::min)(node.degree + tree_.fronts[front].boundary_size, remaining_count_) -
                    node.member_count;
      insert_by_degree(index);
    }
  }

  /// Lists the pivot's neighbors in `boundary_`, and makes its fronts children of `front`.
  BLOCKFREQ_CONSTEXPR20 void collect_boundary(Node& pivot, Index front) {
    const auto add_node = [&](Index node) {
      if (nodes_[node].member_count == 0 || nodes_[node].front == front) return;
      nodes_[node].front = front;
      boundary_.push_back(node);
    };
    pivot.front = front;
    boundary_.clear();
    for (const Index neighbor : get_neighbors(pivot)) {
      if (neighbor < size()) {
        add_node(neighbor);
      } else if (Front& child = tree_.fronts[neighbor - size()]; child.parent == no_index) {
        child.parent = front;
        for (const Index node : tree_.get_boundary(child)) add_node(node);
      }
    }
  }

  constexpr void measure_overlaps(const Node& node, Index front) {
    remove_by_degree(node);
    work_ += 2 * multiplications_per_operation * node.neighbor_count;
    for (const Index neighbor : get_neighbors(node)) {
      if (neighbor < size()) continue;
      Overlap& overlap = overlaps_[neighbor - size()];
      if (overlap.front != front) overlap = {front, tree_.fronts[neighbor - size()].boundary_size};
      overlap.outside_count -= node.member_count;
    }
  }

  /// Replaces the neighbors that `front` covers by `front`, and leaves in `degree` a bound on the
  /// others. Merges the node into `pivot` if there are no others, or into a node with the same
  /// ones.
  constexpr void update_neighbors(Index index, Index pivot, Index front) {
    Node& node = nodes_[index];
    const ArrayView<Index> neighbors = get_neighbors(node);
    std::uint64_t outside_count = 0;
    std::uint64_t hash = 0;
    node.neighbor_count = 0;
    for (const Index neighbor : neighbors) {
      Index count = 0;
      if (neighbor < size()) {
        if (nodes_[neighbor].front != front) count = nodes_[neighbor].member_count;
      } else if (Front& older = tree_.fronts[neighbor - size()]; older.parent == no_index) {
        count = overlaps_[neighbor - size()].outside_count;
        if (count == 0) older.parent = front;
      }
      if (count == 0) continue;
      neighbors[node.neighbor_count++] = neighbor;
      outside_count += count;
      hash = (hash + neighbor) * 0x9E3779B97F4A7C15;
    }
    if (node.neighbor_count == 0) return merge(node, nodes_[pivot]);
    // The list has lost the pivot or one of its fronts, so this element fits.
    neighbors[node.neighbor_count++] = size() + front;
    node.degree = static_cast<Index>((std::min)(outside_count, std::uint64_t{node.degree}));

    // A hash collision only loses a merge.
    Index& candidate = by_hash_[static_cast<Index>(hash >> 32) % size()];
    if (candidate != index && have_same_neighbors(node, nodes_[candidate])) {
      merge(node, nodes_[candidate]);
    } else {
      candidate = index;
    }
  }

  constexpr bool have_same_neighbors(const Node& first, const Node& second) {
    if (first.neighbor_count != second.neighbor_count) return false;
    for (Index i = 0; i < first.neighbor_count; ++i) {
      if (get_neighbors(first)[i] != get_neighbors(second)[i]) return false;
    }
    return true;
  }

  BLOCKFREQ_CONSTEXPR20 void append_members(Index node) {
    for (Index count = nodes_[node].member_count; count != 0; --count) {
      tree_.nodes.push_back(node);
      node = nodes_[node].next_member;
    }
  }

  /// Adds the front whose nodes were appended from `first_node` on.
  BLOCKFREQ_CONSTEXPR20 void add_front(Index first_node, Index pivot_count) {
    const Index front_size = tree_.nodes.size() - first_node;
    tree_.fronts.push_back({first_node, pivot_count, front_size - pivot_count, no_index});
    overlaps_.push_back({no_index, 0});
    tree_.max_front_size = (std::max)(tree_.max_front_size, front_size);
    // Assembling an entry takes about one operation.
    work_ += multiplications_per_operation * front_size * front_size;
    for (std::uint64_t below = front_size - pivot_count; below < front_size; ++below) {
      tree_.factor_size += below;
      work_ += below * below;
    }
  }

  BLOCKFREQ_CONSTEXPR20 void add_root_front() {
    for (Front& front : tree_.fronts) front.parent = (std::min)(front.parent, tree_.fronts.size());
    const Index first_node = tree_.nodes.size();
    for (Index node = 0; node < size(); ++node) append_members(node);
    BLOCKFREQ_ASSERT(tree_.nodes.size() - first_node == remaining_count_);
    add_front(first_node, remaining_count_);
  }

  AssemblyTree& tree_;
  Temporary<Node> nodes_;
  Temporary<Index> adjacency_;
  /// The first node of each degree.
  Temporary<Index> by_degree_;
  /// The last node whose list had each hash.
  Temporary<Index> by_hash_;
  Temporary<Overlap> overlaps_;
  /// The representatives in the boundary of the current front.
  Temporary<Index> boundary_;
  Index remaining_count_;
  Index min_degree_ = 0;
  /// The cost of the ordering and of the fronts so far, in multiplications.
  std::uint64_t work_ = 0;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
