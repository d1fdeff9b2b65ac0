// The calls of a call graph, grouped by caller.
#pragma once

#include <cstddef>

#include "../cfg/loop_forest.hpp"
#include "../linear/linear_system.hpp"
#include "call_list.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The function in slot `s` is node `s + 1`, and `root` calls each one that has outside entries.
/// Calls to a function with a fixed count are left out. As a view for `find_loops`, it has only the
/// counted calls: those whose rate is known and positive.
class CallAdjacency {
 public:
  CallAdjacency(Scratch& scratch, const CallList& list, bool zero_is_rare)
      : rows_(scratch, 2 * (std::size_t{list.functions.size()} + 1), Row{0, 0}), calls_(scratch) {
    group_by_target(rows_, calls_, [&](auto&& add_to_row) {
      for (Index slot = 0; slot < list.functions.size(); ++slot) {
        const WideFloat entries = list.functions[slot].get_outside_entries();
        if (!entries.is_zero()) add_to_row(slot + 1, 2 * root, entries);
      }
      list.for_each_call(
          zero_is_rare, [&](Index caller, Index callee, WideFloat rate, bool is_known) {
            if (list.functions[callee].is_fixed) return;
            add_to_row(callee + 1, 2 * (caller + 1) + (is_known && !rate.is_zero() ? 0 : 1), rate);
          });
    });
  }

  Index node_count() const { return rows_.size() / 2; }
  Index get_first_edge(Index node) const { return rows_[2 * node].first_term; }
  Index get_end_edge(Index node) const { return rows_[2 * node].terms_end; }
  Index get_target(Index edge) const { return calls_[edge].node; }

  ArrayView<const Term> get_counted_calls(Index node) const {
    return calls_.span(get_first_edge(node), get_end_edge(node));
  }

  /// The calls that are never made, at rate 0, and those of unknown rate.
  ArrayView<const Term> get_uncounted_calls(Index node) const {
    return calls_.span(get_end_edge(node), rows_[2 * node + 1].terms_end);
  }

  ArrayView<const Term> get_all_calls(Index node) const {
    return calls_.span(get_first_edge(node), rows_[2 * node + 1].terms_end);
  }

 private:
  struct Row {
    Index first_term;
    Index terms_end;
  };

  /// Two for each node: its counted calls, then its uncounted ones.
  Temporary<Row> rows_;
  Temporary<Term> calls_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
