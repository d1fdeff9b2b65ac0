// Eliminates a large sparse system as a tree of small dense matrices (Duff and Reid).
//
// Each front gathers the rates of its pivots and the Schur complements of its children, eliminates
// the pivots, and passes the Schur complement on its boundary to its parent. In postorder those
// complements form a stack. The arithmetic is that of sparse_elimination.hpp, so with summed pivots
// nothing is subtracted, but each entry is a dot product of contiguous arrays instead of a series
// of hash table updates.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "assembly_tree.hpp"
#include "linear_system.hpp"
#include "minimum_degree.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The sum of `a[i] * b[i]`, low by less than `(count + 1) * 2^-62`, relative. The products are
/// aligned to the largest one and added as integers, so only the sum is normalized.
BLOCKFREQ_NOINLINE constexpr WideFloat compute_aligned_dot_product(const WideFloat* a,
                                                                   const WideFloat* b,
                                                                   Index count) {
  std::int64_t max_exponent = 2 * WideFloat::zero_exponent;
  for (Index i = 0; i < count; ++i) {
    max_exponent = (std::max)(max_exponent, a[i].exponent + b[i].exponent);
  }
  Uint128 sum;
  for (Index i = 0; i < count; ++i) {
    const std::int64_t shift = max_exponent - a[i].exponent - b[i].exponent;
    const std::uint64_t product = multiply_wide(a[i].significand, b[i].significand).high;
    sum = sum + Uint128{0, shift < 64 ? product >> shift : 0};
  }
  return WideFloat::of(sum, max_exponent - 62);
}

/// Solves one system: `analyze` finds the order and its cost, then `solve` does the arithmetic.
class MultifrontalElimination {
 public:
  BLOCKFREQ_CONSTEXPR20 MultifrontalElimination(Scratch& scratch, LinearSystem& system, Pivots kind)
      : scratch_(scratch),
        system_(system),
        kind_(kind),
        transposed_(scratch),
        tree_(scratch),
        local_indices_(scratch),
        matrix_(scratch),
        upper_(scratch),
        vector_(scratch),
        factor_(scratch),
        complements_(scratch),
        pending_fronts_(scratch) {}

  /// Returns true, and charges `budget`, if that covers `solve` and no front has more than
  /// `max_front_size` nodes. It does not change the system.
  BLOCKFREQ_CONSTEXPR20 bool analyze(Budget& budget, Index max_front_size) {
    transpose(system_, transposed_);
    return MinimumDegreeOrdering(scratch_, system_, transposed_, tree_).run(budget, max_front_size);
  }

  /// Sets every row's `visits`. Returns false if no finite solution exists.
  BLOCKFREQ_CONSTEXPR20 bool solve() {
    const std::size_t max_size = tree_.max_front_size;
    local_indices_.reset(system_.size());
    matrix_.reserve_exactly(max_size * max_size);
    vector_.reset(max_size);
    factor_.reserve_exactly(static_cast<std::size_t>(tree_.factor_size));

    const Temporary<Index> preorder = compute_preorder();
    for (Index i = preorder.size(); i-- > 0;) {
      assemble(preorder[i]);
      if (!eliminate_pivots(tree_.fronts[preorder[i]])) return false;
      store_results(preorder[i]);
    }
    for (const Index front : preorder) back_substitute(tree_.fronts[front]);
    return true;
  }

 private:
  BLOCKFREQ_CONSTEXPR20 Temporary<Index> compute_preorder() const {
    const Index count = tree_.fronts.size();
    Temporary<Index> subtree_sizes(scratch_, count, 1);
    for (Index front = 0; front + 1 < count; ++front) {
      subtree_sizes[tree_.fronts[front].parent] += subtree_sizes[front];
    }
    Temporary<Index> preorder(scratch_, count);
    Temporary<Index> next_child_positions(scratch_, count);
    for (Index front = count; front-- > 0;) {
      Index position = 0;
      if (const Index parent = tree_.fronts[front].parent; parent != no_index) {
        position = next_child_positions[parent];
        next_child_positions[parent] += subtree_sizes[front];
      }
      preorder[position] = front;
      next_child_positions[front] = position + 1;
    }
    return preorder;
  }

  /// Fills `matrix_` with the rates that the front's pivots have now.
  BLOCKFREQ_CONSTEXPR20 void assemble(Index front_index) {
    const Front& front = tree_.fronts[front_index];
    const ArrayView<const Index> nodes = tree_.get_nodes(front);
    const Index size = front.size();
    for (Index i = 0; i < size; ++i) local_indices_[nodes[i]] = i;
    matrix_.assign(std::size_t{size} * size, WideFloat::zero());

    for (Index pivot = 0; pivot < front.pivot_count; ++pivot) {
      for (const Term& term : system_.get_terms(nodes[pivot])) {
        const Index target = local_indices_[term.node];
        if (target != no_index) matrix_[pivot * size + target] += term.rate;
      }
      for (const Term& term : transposed_.get_terms(nodes[pivot])) {
        const Index source = local_indices_[term.node];
        if (source != no_index && source >= front.pivot_count) {
          matrix_[source * size + pivot] += term.rate;
        }
      }
    }

    while (!pending_fronts_.empty() && tree_.fronts[pending_fronts_.back()].parent == front_index) {
      const auto boundary = tree_.get_boundary(tree_.fronts[pending_fronts_.pop_back()]);
      const Index first_entry = complements_.size() - boundary.size() * boundary.size();
      const WideFloat* entry = complements_.begin() + first_entry;
      for (const Index source : boundary) {
        WideFloat* const row = &matrix_[local_indices_[source] * size];
        for (const Index target : boundary) row[local_indices_[target]] += *entry++;
      }
      complements_.truncate(first_entry);
    }
  }

  /// Finishes the rows of `matrix_` one at a time (Doolittle's order), and leaves the reciprocal of
  /// each pivot in its row's `visits`. Returns false if a pivot is not positive.
  BLOCKFREQ_CONSTEXPR20 bool eliminate_pivots(const Front& front) {
    const ArrayView<const Index> nodes = tree_.get_nodes(front);
    const Index size = front.size();
    const Index pivot_count = front.pivot_count;
    upper_.reset(std::size_t{size} * pivot_count);
    const auto multiply_by_column = [&](const WideFloat* values, Index column, Index count) {
      return compute_aligned_dot_product(values, &upper_[column * pivot_count],
                                         (std::min)(column, count));
    };

    // `vector_` holds each pivot's probability of exiting before it reaches a later node.
    for (Index i = 0; i < size; ++i) {
      WideFloat* const row = &matrix_[i * size];
      LinearSystem::Row& equation = system_.rows[nodes[i]];
      const Index finished_count = (std::min)(i, pivot_count);
      for (Index j = 0; j < size; ++j) row[j] += multiply_by_column(row, j, finished_count);
      if (kind_ == Pivots::summed) {
        equation.exit_rate += compute_aligned_dot_product(row, vector_.begin(), finished_count);
      }
      if (i >= pivot_count) continue;

      WideFloat pivot = equation.exit_rate;
      if (kind_ == Pivots::summed) {
        for (Index j = i + 1; j < size; ++j) pivot += row[j];
        BLOCKFREQ_ASSERT(!pivot.is_zero());
      } else if (!try_subtract(pivot, row[i])) {
        return false;
      }
      equation.visits = WideFloat::one() / pivot;
      vector_[i] = equation.exit_rate * equation.visits;
      for (Index j = i + 1; j < size; ++j) upper_[j * pivot_count + i] = row[j] * equation.visits;
    }

    // Now it holds each node's inflow.
    for (Index j = 0; j < size; ++j) {
      vector_[j] = system_.rows[nodes[j]].inflow +=
          multiply_by_column(vector_.begin(), j, pivot_count);
    }
    return true;
  }

  /// Pushes the pivots' columns onto `factor_`, and the Schur complement onto `complements_`.
  BLOCKFREQ_CONSTEXPR20 void store_results(Index front_index) {
    const Front& front = tree_.fronts[front_index];
    const Index size = front.size();
    for (Index pivot = 0; pivot < front.pivot_count; ++pivot) {
      local_indices_[tree_.get_nodes(front)[pivot]] = no_index;
      for (Index i = pivot + 1; i < size; ++i) factor_.push_back(matrix_[i * size + pivot]);
    }
    for (Index i = front.pivot_count; i < size; ++i) {
      for (Index j = front.pivot_count; j < size; ++j)
        complements_.push_back(matrix_[i * size + j]);
    }
    pending_fronts_.push_back(front_index);
  }

  /// Solves the front's pivots, whose columns are the last in `factor_`, from its boundary.
  constexpr void back_substitute(const Front& front) {
    const ArrayView<const Index> nodes = tree_.get_nodes(front);
    for (Index i = front.size(); i-- > 0;) {
      LinearSystem::Row& equation = system_.rows[nodes[i]];
      if (i < front.pivot_count) {
        const Index count = front.size() - i - 1;
        equation.visits *=
            equation.inflow +
            compute_aligned_dot_product(vector_.begin() + i + 1, factor_.end() - count, count);
        factor_.truncate(factor_.size() - count);
      }
      vector_[i] = equation.visits;
    }
  }

  Scratch& scratch_;
  LinearSystem& system_;
  Pivots kind_;
  LinearSystem transposed_;
  AssemblyTree tree_;
  /// Each node's index in the current front; `no_index` once it is eliminated.
  Temporary<Index> local_indices_;
  /// The current front, by rows. Entry (i, j) is the rate from its node i to its node j.
  Temporary<WideFloat> matrix_;
  /// Entry (j, k), for a pivot k < j: the rate from k to j, divided by the pivot of k.
  Temporary<WideFloat> upper_;
  /// One value for each node of the current front.
  Temporary<WideFloat> vector_;
  Temporary<WideFloat> factor_;
  /// The Schur complements of `pending_fronts_`, whose parents have not been assembled.
  Temporary<WideFloat> complements_;
  Temporary<Index> pending_fronts_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
