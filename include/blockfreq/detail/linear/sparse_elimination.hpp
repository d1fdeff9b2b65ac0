// Eliminates the cheap nodes of a linear system, which leaves a smaller one.
//
// Eliminating node k reroutes each rate i -> k over k's own edges, in proportion. The proportions
// divide by the sum of what leaves k, and what returns from i to i is dropped, so nothing is ever
// subtracted (Grassmann, Taksar and Heyman). With `Pivots::subtracted`, what returns lowers the
// pivot of i instead.
//
// Each round eliminates every node whose cost, predecessors times successors, is under a threshold
// that rises only when a round achieves little. That is close to Markowitz order, needs no queue,
// and walks memory in sequence. Each row is a small hash table, so updating a huge switch costs no
// more than updating a branch.
#pragma once

#include <algorithm>
#include <cstdint>

#include "dense_elimination.hpp"
#include "linear_system.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Reduces one system at a time: `eliminate_cheap_nodes` starts it, and `back_substitute` ends it.
template <Pivots Kind>
class SparseElimination {
  static constexpr bool is_subtracted = Kind == Pivots::subtracted;

 public:
  explicit constexpr SparseElimination(Scratch& scratch)
      : nodes_(scratch),
        live_nodes_(scratch),
        cells_(scratch),
        free_tables_(scratch),
        sources_(scratch),
        pivot_row_(scratch),
        steps_(scratch),
        columns_(scratch) {}

  /// Eliminates nodes that cost too little to be charged to `budget`. Returns false if no finite
  /// solution exists.
  BLOCKFREQ_CONSTEXPR20 bool eliminate_cheap_nodes(LinearSystem& system, Budget& budget) {
    load(system);
    while (!live_nodes_.empty() && !has_diverged_ && threshold_ <= free_cost)
      run_rounds(system, budget);
    return !has_diverged_;
  }

  /// Continues while `budget` allows, and while neither a dense kernel nor iteration would be
  /// faster. Returns false if no finite solution exists.
  BLOCKFREQ_CONSTEXPR20 bool eliminate_within_budget(LinearSystem& system, Budget& budget) {
    while (!live_nodes_.empty() && !has_diverged_ && should_continue(budget))
      run_rounds(system, budget);
    return !has_diverged_;
  }

  constexpr Index get_remaining_count() const { return live_nodes_.size(); }

  /// Whether nearly all of the latest updates created new terms. In a mesh most hit existing terms.
  /// A graph where few do has no cheap order, but mixes quickly when iterated.
  constexpr bool is_mostly_fill_in() const { return is_mostly_fill_in_; }

  /// Writes the equations of the remaining nodes to `remainder`.
  BLOCKFREQ_CONSTEXPR20 void write_remainder(const LinearSystem& system, LinearSystem& remainder) {
    remainder.reset(live_nodes_.size(), static_cast<Index>(term_count_));
    for (Index i = 0; i < live_nodes_.size(); ++i) nodes_[live_nodes_[i]].remainder_index = i;
    for (const Index node : live_nodes_) {
      for (const Term& cell : get_table(nodes_[node])) {
        if (is_live(cell)) remainder.add_term(nodes_[cell.node].remainder_index, cell.rate);
      }
      remainder.finish_row(system.rows[node].inflow, system.rows[node].exit_rate);
    }
  }

  /// Completes the solution of `system` from that of the last `remainder` that was written.
  constexpr void back_substitute(LinearSystem& system, const LinearSystem& remainder) {
    BLOCKFREQ_ASSERT(remainder.size() == live_nodes_.size());
    for (Index i = 0; i < live_nodes_.size(); ++i)
      system.rows[live_nodes_[i]].visits = remainder.rows[i].visits;
    for (Index column_end = columns_.size(); !steps_.empty();) {
      const Step step = steps_.pop_back();
      LinearSystem::Row& row = system.rows[step.node];
      WideFloat total_inflow = row.inflow;
      for (const Term& term : columns_.span(step.first_column, column_end)) {
        total_inflow += multiply_positive(system.rows[term.node].visits, term.rate);
      }
      row.visits *= total_inflow;
      column_end = step.first_column;
    }
  }

 private:
  /// Steps this cheap take linear time in all, so they need no budget.
  static constexpr std::uint64_t free_cost = 16;

  struct Node {
    /// Its row is the hash table `cells_[table, table + 2^table_bits)`. Cells whose target has been
    /// eliminated stay until the table is rebuilt.
    Index table;
    Index table_bits;
    Index used_cell_count;
    /// A list in `sources_`, which also holds eliminated nodes.
    Index first_source;
    Index successor_count;
    Index predecessor_count;
    Index remainder_index;
    bool is_eliminated;
  };

  struct Source {
    Index node;
    Index next;
  };

  /// One elimination. The rates into the node at that time are in `columns_`.
  struct Step {
    Index node;
    Index first_column;
  };

  struct Round {
    std::uint64_t update_count = 0;
    std::uint64_t new_term_count = 0;
    std::uint64_t min_remaining_cost = UINT64_MAX;
  };

  constexpr bool should_continue(Budget budget) const {
    const Index count = live_nodes_.size();
    if (DenseElimination::fits(count, budget)) {
      return !DenseElimination::is_faster(count, threshold_) && budget.covers(threshold_);
    }
    return term_count_ <= term_limit_ && threshold_ <= budget.remaining / count;
  }

  /// Runs rounds until one eliminates few nodes, and then raises the threshold.
  BLOCKFREQ_CONSTEXPR20 void run_rounds(LinearSystem& system, Budget& budget) {
    for (;;) {
      const Index previous_count = live_nodes_.size();
      const Round round = run_round(system, budget);
      const Index count = live_nodes_.size();
      if (has_diverged_ || count == 0) return;
      const bool is_fill_in_high = round.new_term_count > round.update_count / 8 * 7;
      if (round.update_count != 0) is_mostly_fill_in_ = is_fill_in_high;
      const bool has_excessive_fill_in =
          is_fill_in_high && !DenseElimination::fits(count / 2, budget);
      const std::uint64_t initial_count = initial_term_count_;
      term_limit_ = has_excessive_fill_in ? initial_count + initial_count / 4 : 4 * initial_count;
      if (DenseElimination::fits(count, budget)) term_limit_ = UINT64_MAX;
      if (count >= previous_count - previous_count / 8 - 1) {
        threshold_ = (std::max)(threshold_ + threshold_ / 3 + 1, round.min_remaining_cost);
        return;
      }
    }
  }

  BLOCKFREQ_CONSTEXPR20 Round run_round(LinearSystem& system, Budget& budget) {
    Round round;
    const Index source_count = sources_.size();
    Index kept_count = 0;
    for (const Index node : live_nodes_) {
      const std::uint64_t cost = get_cost(node);
      if (cost <= threshold_ &&
          (cost <= free_cost || (budget.covers(cost) && term_count_ <= term_limit_))) {
        if (cost > free_cost) budget.spend(cost);
        round.update_count += cost;
        eliminate(system, node);
        if (is_subtracted && has_diverged_) break;
      } else {
        live_nodes_[kept_count++] = node;
        round.min_remaining_cost = (std::min)(round.min_remaining_cost, cost);
      }
    }
    live_nodes_.truncate(kept_count);
    round.new_term_count = sources_.size() - source_count;
    return round;
  }

  constexpr std::uint64_t get_cost(Index node) const {
    const Node& counts = nodes_[node];
    // Even without successors, every predecessor has to be visited.
    return std::uint64_t{counts.predecessor_count} *
           (counts.successor_count != 0 ? counts.successor_count : 1);
  }

  BLOCKFREQ_CONSTEXPR20 void load(const LinearSystem& system) {
    nodes_.assign(system.size(), {0, 0, 0, no_index, 0, 0, 0, false});
    live_nodes_.reset(system.size());
    cells_.clear();
    cells_.reserve(3 * std::size_t{system.terms.size()} + 2 * std::size_t{system.size()});
    free_tables_.assign(33, no_index);
    sources_.clear();
    sources_.reserve(2 * std::size_t{system.terms.size()});
    columns_.clear();
    columns_.reserve(2 * std::size_t{system.terms.size()});
    steps_.clear();
    steps_.reserve(system.size());
    has_diverged_ = is_mostly_fill_in_ = false;
    term_count_ = 0;
    term_limit_ = UINT64_MAX;
    threshold_ = 2;
    for (Index node = 0; node < system.size(); ++node) {
      live_nodes_[node] = node;
      allocate_table(nodes_[node], system.get_terms(node).size());
      for (const Term& term : system.get_terms(node)) {
        BLOCKFREQ_ASSERT(term.node != node);
        add_rate(node, term.node, term.rate);
      }
    }
    initial_term_count_ = term_count_;
  }

  BLOCKFREQ_CONSTEXPR20 void eliminate(LinearSystem& system, Index pivot) {
    LinearSystem::Row& row = system.rows[pivot];
    WideFloat outflow = row.exit_rate;
    pivot_row_.clear();
    for (const Term& cell : get_table(nodes_[pivot])) {
      if (!is_live(cell)) continue;
      pivot_row_.push_back(cell);
      if constexpr (!is_subtracted) outflow += cell.rate;
      --nodes_[cell.node].predecessor_count;
    }
    nodes_[pivot].is_eliminated = true;
    release_table(nodes_[pivot]);
    term_count_ -= std::uint64_t{nodes_[pivot].successor_count} + nodes_[pivot].predecessor_count;

    BLOCKFREQ_ASSERT(!outflow.is_zero());
    const WideFloat reciprocal = row.visits = WideFloat::one() / outflow;
    const WideFloat exit_probability = row.exit_rate * reciprocal;
    for (Term& term : pivot_row_) {
      term.rate = multiply_positive(term.rate, reciprocal);
      if (!row.inflow.is_zero()) system.rows[term.node].inflow += row.inflow * term.rate;
    }

    steps_.push_back({pivot, columns_.size()});
    for (Index link = nodes_[pivot].first_source; link != no_index; link = sources_[link].next) {
      const Index source = sources_[link].node;
      if (nodes_[source].is_eliminated) continue;
      const WideFloat rate = find_cell(nodes_[source], pivot).rate;
      --nodes_[source].successor_count;
      columns_.push_back({rate, source});
      if constexpr (!is_subtracted) system.rows[source].exit_rate += rate * exit_probability;
      for (const Term& term : pivot_row_) {
        if (term.node != source) {
          add_rate(source, term.node, multiply_positive(rate, term.rate));
        } else if constexpr (is_subtracted) {
          if (!try_subtract(system.rows[source].exit_rate, rate * term.rate)) has_diverged_ = true;
        }
      }
    }
  }

  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 void add_rate(Index source, Index target, WideFloat rate) {
    Node& node = nodes_[source];
    Term& cell = find_cell(node, target);
    if (cell.node == target) {
      cell.rate += rate;
      return;
    }
    cell = {rate, target};
    ++node.successor_count;
    ++nodes_[target].predecessor_count;
    ++term_count_;
    sources_.push_back({source, nodes_[target].first_source});
    nodes_[target].first_source = sources_.size() - 1;
    if (++node.used_cell_count > get_capacity(node.table_bits)) rebuild_table(node);
  }

  static constexpr Index get_capacity(Index table_bits) { return Index{3} << (table_bits - 2); }

  constexpr ArrayView<Term> get_table(const Node& node) {
    return cells_.span(node.table, node.table + (Index{1} << node.table_bits));
  }

  constexpr bool is_live(const Term& cell) const {
    return cell.node != no_index && !nodes_[cell.node].is_eliminated;
  }

  /// The cell that holds `target`, or the empty one where it belongs.
  BLOCKFREQ_INLINE constexpr Term& find_cell(const Node& node, Index target) {
    Term* const table = cells_.begin() + node.table;
    const Index mask = (Index{1} << node.table_bits) - 1;
    // The low bits of the hash are used, so that reading one table in order and inserting into a
    // smaller one does not cluster the keys at its start.
    auto index = static_cast<Index>((target * std::uint64_t{0x9E3779B97F4A7C15}) >> 32);
    while (table[index & mask].node != target && table[index & mask].node != no_index) ++index;
    return table[index & mask];
  }

  BLOCKFREQ_CONSTEXPR20 void allocate_table(Node& node, Index count) {
    node.table_bits = 2;
    while (get_capacity(node.table_bits) < count) ++node.table_bits;
    node.used_cell_count = 0;
    Index& free_table = free_tables_[node.table_bits];
    if (free_table == no_index) {
      node.table = cells_.size();
      cells_.resize(cells_.size() + (std::size_t{1} << node.table_bits), {{}, no_index});
    } else {
      node.table = free_table;
      free_table = cells_[free_table].node;
      for (Term& cell : get_table(node)) cell.node = no_index;
    }
  }

  /// Free tables of one size form a list through their first cells.
  constexpr void release_table(const Node& node) {
    cells_[node.table].node = free_tables_[node.table_bits];
    free_tables_[node.table_bits] = node.table;
  }

  BLOCKFREQ_NOINLINE BLOCKFREQ_CONSTEXPR20 void rebuild_table(Node& node) {
    const Node old = node;
    allocate_table(node, node.successor_count + node.successor_count / 2);
    for (const Term& cell : get_table(old)) {
      if (is_live(cell)) find_cell(node, cell.node) = cell;
    }
    node.used_cell_count = node.successor_count;
    release_table(old);
  }

  Temporary<Node> nodes_;
  Temporary<Index> live_nodes_;
  Temporary<Term> cells_;
  Temporary<Index> free_tables_;
  Temporary<Source> sources_;
  Temporary<Term> pivot_row_;
  Temporary<Step> steps_;
  Temporary<Term> columns_;
  /// The number of terms between the remaining nodes.
  std::uint64_t term_count_ = 0;
  std::uint64_t initial_term_count_ = 0;
  /// Past this many terms, only free steps are taken.
  std::uint64_t term_limit_ = 0;
  /// The greatest cost of a step in the current round.
  std::uint64_t threshold_ = 0;
  bool has_diverged_ = false;
  bool is_mostly_fill_in_ = false;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
