// The sparse equations of one irreducible region, or of one recursive component of a call graph.
#pragma once

#include <cstdint>

#include "../numeric/wide_float.hpp"
#include "../support/scratch.hpp"
#include "solver_context.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// A positive rate of flow to or from `node`.
struct Term {
  WideFloat rate;
  Index node;
};

/// Sorts edges by target, so that each of `rows` gets the range of `terms` that names its sources.
/// Every row's `terms_end` must be 0. `for_each_edge(visit)` calls `visit(source, target, rate)`,
/// and runs twice.
template <class Row, class ForEachEdge>
BLOCKFREQ_CONSTEXPR20 void group_by_target(Temporary<Row>& rows, Temporary<Term>& terms,
                                           ForEachEdge&& for_each_edge) {
  for_each_edge([&](Index, Index target, WideFloat) { ++rows[target].terms_end; });
  Index term_count = 0;
  for (Row& row : rows) {
    row.first_term = term_count;
    term_count += row.terms_end;
    row.terms_end = row.first_term;
  }
  terms.reset(term_count);
  for_each_edge([&](Index source, Index target, WideFloat rate) {
    terms[rows[target].terms_end++] = {rate, source};
  });
}

/// How elimination obtains the pivot of node k, the coefficient of `visits[k]` in its equation.
enum class Pivots : std::uint8_t {
  /// Flow is conserved, so the pivot is the sum of the rates that leave k. Nothing cancels.
  summed,
  /// Flow can multiply, as calls do. `exit_rate[k]` then holds the whole diagonal entry, and the
  /// rate that returns to k is subtracted from it. The solution is finite if and only if every
  /// pivot stays positive.
  subtracted,
};

/// Subtracts `subtrahend` from `value` if the difference is positive, and returns whether it is.
constexpr bool try_subtract(WideFloat& value, WideFloat subtrahend) {
  if (!(subtrahend < value)) return false;
  value = absolute_difference(value, subtrahend);
  return true;
}

/// The equations, for each node k:
///
///   visits[k] * (exit_rate[k] + the rates from k) = inflow[k] + sum of visits[i] * rate(i, k)
///
/// A self edge would appear on both sides, so there must be none. Targets may repeat. Every node
/// must reach a node with a positive `exit_rate`, and be reachable from one with a positive
/// `inflow`. Rates need not be probabilities: symmetric rates give a grounded graph Laplacian.
struct LinearSystem {
  struct Row {
    WideFloat inflow;
    WideFloat exit_rate;
    /// The solution.
    WideFloat visits;
    Index first_term;
    Index terms_end;
  };

  explicit constexpr LinearSystem(Scratch& scratch) : rows(scratch), terms(scratch) {}

  /// Removes all rows, and reserves memory for `row_count` rows and `term_count` terms.
  BLOCKFREQ_CONSTEXPR20 void reset(Index row_count, Index term_count) {
    rows.clear();
    rows.reserve(row_count);
    terms.clear();
    terms.reserve(term_count);
  }

  /// Adds an edge to `target` from the node that the next `finish_row` adds.
  BLOCKFREQ_CONSTEXPR20 void add_term(Index target, WideFloat rate) {
    BLOCKFREQ_ASSERT(!rate.is_zero());
    terms.push_back({rate, target});
  }

  /// Adds a node whose terms are those added since the previous node.
  BLOCKFREQ_CONSTEXPR20 void finish_row(WideFloat inflow, WideFloat exit_rate) {
    const Index first_term = rows.empty() ? 0 : rows.back().terms_end;
    rows.push_back({inflow, exit_rate, WideFloat::zero(), first_term, terms.size()});
  }

  constexpr Index size() const { return rows.size(); }

  constexpr ArrayView<const Term> get_terms(Index node) const {
    return terms.span(rows[node].first_term, rows[node].terms_end);
  }

  /// The exit rate of `node` plus the rates of its terms.
  constexpr WideFloat get_outflow_rate(Index node) const {
    WideFloat sum = rows[node].exit_rate;
    for (const Term& term : get_terms(node)) sum += term.rate;
    return sum;
  }

  constexpr WideFloat get_total_inflow() const {
    WideFloat sum = WideFloat::zero();
    for (const Row& row : rows) sum += row.inflow;
    return sum;
  }

  /// Copies the solution of `solved`, which has the same nodes.
  constexpr void copy_visits(const LinearSystem& solved) {
    BLOCKFREQ_ASSERT(solved.size() == size());
    for (Index node = 0; node < size(); ++node) rows[node].visits = solved.rows[node].visits;
  }

  Temporary<Row> rows;
  Temporary<Term> terms;
};

/// Writes `system` with every edge reversed, and with the same exit rates and no inflow.
BLOCKFREQ_CONSTEXPR20 void transpose(const LinearSystem& system, LinearSystem& transposed) {
  transposed.rows.reset(system.size());
  for (Index node = 0; node < system.size(); ++node) {
    transposed.rows[node] = {WideFloat::zero(), system.rows[node].exit_rate, WideFloat::zero(), 0,
                             0};
  }
  group_by_target(transposed.rows, transposed.terms, [&](auto&& visit) {
    for (Index node = 0; node < system.size(); ++node) {
      for (const Term& term : system.get_terms(node)) visit(node, term.node, term.rate);
    }
  });
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
