// Propagates entry counts through a call graph, callers first.
//
// The loop finder orders the graph: each outermost loop or irreducible region is one recursive
// component. It follows only positive rates, so a component that no flow reaches is never solved.
#pragma once

#include "../../options.hpp"
#include "../cfg/loop_finder.hpp"
#include "call_adjacency.hpp"
#include "component_solver.hpp"
#include "function_count_state.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The implementation of `count_entries`. Each object runs once.
class EntryCountSolver {
 public:
  EntryCountSolver(Scratch& scratch, const CallList& list, const Options& options,
                   Buffer<FunctionCountState>& states, Buffer<Ratio>& radii)
      : scratch_(scratch),
        list_(list),
        states_(states),
        radii_(radii),
        graph_(scratch, list, options.zero_is_rare),
        member_indices_(scratch, graph_.node_count(), no_index),
        members_(scratch),
        component_calls_(scratch),
        component_solver_(scratch, options) {}

  void run() {
    states_.resize(list_.functions.size());
    for (const Term& call : graph_.get_counted_calls(root))
      get_state(call.node).entries = call.rate;
    const LoopForest forest = find_loops(scratch_, graph_);
    for (Index node = forest.get_first_member(root); node != root;) {
      if (forest.get_kind(node) == NodeKind::block) {
        for (const Term& call : graph_.get_counted_calls(node)) propagate_call(node, call);
        node = forest.get_next(node);
      } else {
        node = collect_component(forest, node);
        solve_component();
      }
    }
    mark_lower_bounds(find_nodes_reached_from_known_counts());
  }

 private:
  FunctionCountState& get_state(Index node) { return states_[node - 1]; }
  const CallList::Function& get_function(Index node) const { return list_.functions[node - 1]; }

  BLOCKFREQ_INLINE void propagate_call(Index caller, const Term& call) {
    FunctionCountState source = get_state(caller);
    source.add_error(rate_error);
    FunctionCountState& callee = get_state(call.node);
    callee.entries += multiply_positive(source.entries, call.rate);
    callee.add_dependency(source);
    callee.add_error(operation_error);
  }

  /// Lists the component that starts at `first` in `members_`, and returns the node after it.
  Index collect_component(const LoopForest& forest, Index first) {
    const auto add_members = [&](Index node, Index end) {
      for (; node != end; node = forest.get_next(node)) {
        member_indices_[node] = members_.size();
        members_.push_back(node);
      }
    };
    const Index end = forest.get_kind(first) == NodeKind::region_start
                          ? forest.get_region_end(first)
                          : forest.get_next(first);
    members_.clear();
    add_members(first, end);
    for (Index next = 0; next != members_.size();) {
      const Index member = members_[next++];
      if (forest.get_kind(member) == NodeKind::loop_header) {
        add_members(forest.get_first_member(member), root);
      }
    }
    return end;
  }

  /// For a callee of a member, which cannot belong to an earlier component.
  bool is_member(Index node) const { return member_indices_[node] != no_index; }

  void solve_component() {
    // Every member's count is a positive combination of all the inflows.
    FunctionCountState shared;
    component_calls_.reset(members_.size(), 0);
    for (const Index node : members_) {
      for (const Term& call : graph_.get_counted_calls(node)) {
        if (is_member(call.node)) component_calls_.add_term(member_indices_[call.node], call.rate);
      }
      component_calls_.finish_row(get_state(node).entries, WideFloat::one());
      shared.add_dependency(get_state(node));
    }

    const ComponentSolver::Result result = component_solver_.solve(component_calls_);
    shared.is_approximate |= result.is_approximate;
    if (result.is_capped) {
      shared.is_capped = true;
      shared.capped_component = radii_.size();
      radii_.push_back(NumberAccess::round<Ratio>(result.spectral_radius));
    }
    for (Index index = 0; index < members_.size(); ++index) {
      const Index node = members_[index];
      get_state(node) = shared;
      get_state(node).entries = component_calls_.rows[index].visits;
      get_state(node).add_error(component_solver_.get_error_bound(index));
      for (const Term& call : graph_.get_counted_calls(node)) {
        if (!is_member(call.node)) propagate_call(node, call);
      }
    }
  }

  /// The nodes that calls of any rate reach from a function with a known count, 0 included.
  Temporary<bool> find_nodes_reached_from_known_counts() {
    Temporary<Index> pending(scratch_);
    Temporary<bool> is_reached(scratch_, graph_.node_count(), false);
    const auto reach = [&](Index node) {
      if (!is_reached[node]) pending.push_back(node);
      is_reached[node] = true;
    };
    // The counted calls of a function that runs lead to functions that run.
    for (Index node = 1; node < graph_.node_count(); ++node) {
      if (!get_state(node).entries.is_zero()) {
        is_reached[node] = true;
        for (const Term& call : graph_.get_uncounted_calls(node)) reach(call.node);
      } else if (get_function(node).is_fixed || get_function(node).is_known_root) {
        reach(node);
      }
    }
    while (!pending.empty()) {
      for (const Term& call : graph_.get_all_calls(pending.pop_back())) reach(call.node);
    }
    return is_reached;
  }

  /// A count is a lower bound if no known count reaches the function, or if calls of unknown number
  /// can. A lower bound of 0 means that there is no data.
  void mark_lower_bounds(const Temporary<bool>& is_reached) {
    Temporary<Index> pending(scratch_);
    const auto mark = [&](Index node) {
      if (!get_state(node).is_lower_bound) pending.push_back(node);
      get_state(node).is_lower_bound = true;
    };
    const auto mark_possible_callees = [&](ArrayView<const Term> calls) {
      for (const Term& call : calls) {
        if (!call.rate.is_zero()) mark(call.node);
      }
    };
    for (Index node = 1; node < graph_.node_count(); ++node) {
      const CallList::Function& function = get_function(node);
      if (!is_reached[node] || (function.is_unknown_root && !function.is_fixed)) mark(node);
      if (!get_state(node).entries.is_zero())
        mark_possible_callees(graph_.get_uncounted_calls(node));
    }
    while (!pending.empty()) mark_possible_callees(graph_.get_all_calls(pending.pop_back()));
  }

  Scratch& scratch_;
  const CallList& list_;
  Buffer<FunctionCountState>& states_;
  Buffer<Ratio>& radii_;
  CallAdjacency graph_;
  /// Each node's index in its component, once that has been collected; else `no_index`.
  Temporary<Index> member_indices_;
  Temporary<Index> members_;
  LinearSystem component_calls_;
  ComponentSolver component_solver_;
};

/// Gives `states` one element for each function, and `radii` one for each capped component.
BLOCKFREQ_LIBRARY_INLINE void solve_entry_counts(const CallList& list, const Options& options,
                                                 Buffer<FunctionCountState>& states,
                                                 Buffer<Ratio>& radii) {
  Scratch scratch(options.allocator, options.workspace);
  EntryCountSolver(scratch, list, options, states, radii).run();
  scratch.fit_workspace();
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
