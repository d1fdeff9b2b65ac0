// Computes the entry count of every function from a call graph.
#pragma once

#include <cstddef>
#include <optional>

#include "../options.hpp"
#include "call_graph.hpp"
#include "entry_count.hpp"

#if !defined(BLOCKFREQ_COMPILED)
#include "../detail/call_graph/entry_count_solver.hpp"
#endif

BLOCKFREQ_BEGIN_NAMESPACE

namespace detail::fault {
[[noreturn]] inline void no_such_component(std::size_t component, std::size_t count) {
  fail_for({"ProgramCounts::spectral_radius", "component"},
           "there is no capped component %llu, since `capped_component_count()` is %llu",
           Printed{component}, Printed{count});
}
[[noreturn]] inline void recursion_visits_is_zero() {
  fail_for({"count_entries", "options"}, "%s", "`recursion_visits` is 0, expected at least 1");
}
}  // namespace detail::fault

namespace detail {
struct ProgramCountsAccess;

#if defined(BLOCKFREQ_COMPILED)
// Defined in entry_count_solver.hpp.
void solve_entry_counts(const CallList& list, const Options& options,
                        Buffer<FunctionCountState>& states, Buffer<Ratio>& radii);
#endif
}  // namespace detail

/// The result of `count_entries`. It does not refer to the graph.
template <class Function>
class ProgramCounts {
 public:
  /// The entries of `function`. There is no data for a function that the graph did not name.
  [[nodiscard]] EntryCount entries(Function function) const {
    const detail::Index slot = index_.find(function);
    return slot == detail::no_index ? EntryCount() : EntryCount(states_[slot]);
  }

  /// How many recursive components were capped because their counts would be infinite.
  [[nodiscard]] std::size_t capped_component_count() const { return radii_.size(); }

  /// The capped component that contains `function`, if any: an index below
  /// `capped_component_count()`.
  [[nodiscard]] std::optional<std::size_t> capped_component(Function function) const {
    const detail::Index slot = index_.find(function);
    if (slot == detail::no_index || states_[slot].capped_component == detail::no_index) {
      return std::nullopt;
    }
    return states_[slot].capped_component;
  }

  /// The factor by which a capped component's calls would have grown with each level of depth. If
  /// its functions are approximate, this is an upper bound. It is a failure if `component` is not
  /// below `capped_component_count()`.
  [[nodiscard]] Ratio spectral_radius(std::size_t component) const {
    if (component >= radii_.size()) detail::fault::no_such_component(component, radii_.size());
    return radii_[static_cast<detail::Index>(component)];
  }

 private:
  friend struct detail::ProgramCountsAccess;

  ProgramCounts(const CallGraph<Function>& graph, const Options& options)
      : index_(options.allocator), states_(options.allocator), radii_(options.allocator) {
    index_.assign(graph.index_);
    detail::solve_entry_counts(graph.list_, options, states_, radii_);
  }

  detail::KeyIndex<Function> index_;
  detail::Buffer<detail::FunctionCountState> states_;
  detail::Buffer<Ratio> radii_;
};

namespace detail {

/// Lets `count_entries` construct its result.
struct ProgramCountsAccess {
  template <class Function>
  static ProgramCounts<Function> solve(const CallGraph<Function>& graph, const Options& options) {
    return {graph, options};
  }
};

}  // namespace detail

/// How often each function is entered: its count as a root, plus each caller's count times the
/// frequency of the call. Recursion that would never end is capped by `options.recursion_visits`.
template <class Function>
[[nodiscard]] ProgramCounts<Function> count_entries(const CallGraph<Function>& graph,
                                                    const Options& options = {}) {
  if (options.recursion_visits == 0) detail::fault::recursion_visits_is_zero();
  return detail::ProgramCountsAccess::solve(graph, options);
}

BLOCKFREQ_END_NAMESPACE
