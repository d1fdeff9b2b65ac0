// Computes block frequencies from branch weights.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "detail/propagate/make_profile.hpp"
#include "options.hpp"
#include "profile.hpp"
#include "profile/propagation_result.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// A block at which the function is entered, and how often, relative to its other entries.
template <class Block>
struct Entry {
  Block block;
  Weight weight;
};

namespace detail {

namespace fault {
[[noreturn]] inline void no_entries(const char* function) {
  fail_with("%s: `entries` is empty, but needs at least one entry", function);
}
}  // namespace fault

/// An `add_entries` for `make_profile` that adds a range of `Entry`.
template <class Entries>
constexpr auto make_entry_adder(const char* function, const Entries& entries) {
  return [function, &entries](const auto& reader, ProfileStorage& storage) {
    for (const auto& entry : entries) {
      if (storage.get_entries().size() == max_edges) {
        fault::graph_too_large(function, max_edges + 1, "entries");
      }
      storage.add_entry(
          {Weight(entry.weight).value(), reader.get_slot({function, "entries"}, entry.block)});
    }
    if (storage.get_entries().empty()) fault::no_entries(function);
  };
}

}  // namespace detail

/// The expected number of times that each block runs per entry of the function. `G` is `Graph` or
/// any type with `GraphTraits`. Each frequency is exact up to rounding, or has a proved relative
/// error below 1e-6. A graph for which `try_propagate` returns an error is a failure here.
template <class G>
[[nodiscard]] BLOCKFREQ_LIBRARY_CONSTEXPR20 Profile<G> propagate(const G& graph,
                                                                 const Options& options = {}) {
  return detail::make_profile("propagate", graph, options, detail::AddNoEntries{});
}

/// The same for a function with several entries, given as a range of `Entry`. They share one unit
/// of flow as the successors of a block would.
template <class G, class Entries = std::initializer_list<Entry<typename Profile<G>::Block>>>
[[nodiscard]] BLOCKFREQ_CONSTEXPR20 Profile<G> propagate_from(const G& graph,
                                                              const Entries& entries,
                                                              const Options& options = {}) {
  constexpr const char* function = "propagate_from";
  return detail::make_profile(function, graph, options,
                              detail::make_entry_adder(function, entries));
}

/// As `propagate`, but a graph that exceeds the size limits or `options.work_limit` gives a
/// `PropagationError` and no frequencies. A malformed graph is still a failure.
template <class G>
BLOCKFREQ_LIBRARY_CONSTEXPR20 PropagationResult<G> try_propagate(const G& graph,
                                                                 const Options& options = {}) {
  return detail::try_make_profile("try_propagate", graph, options, detail::AddNoEntries{});
}

/// As `propagate_from`, with the errors of `try_propagate`.
template <class G, class Entries = std::initializer_list<Entry<typename Profile<G>::Block>>>
BLOCKFREQ_CONSTEXPR20 PropagationResult<G> try_propagate_from(const G& graph,
                                                              const Entries& entries,
                                                              const Options& options = {}) {
  constexpr const char* function = "try_propagate_from";
  return detail::try_make_profile(function, graph, options,
                                  detail::make_entry_adder(function, entries));
}

BLOCKFREQ_END_NAMESPACE
