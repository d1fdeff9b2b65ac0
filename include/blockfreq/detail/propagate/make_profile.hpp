// Reads a graph, solves it and stores the result in a profile.
#pragma once

#include <optional>
#include <utility>

#include "../../options.hpp"
#include "../../profile.hpp"
#include "../../profile/propagation_result.hpp"
#include "../cfg/graph_reader.hpp"
#include "../cfg/index_graph.hpp"
#include "read_flow_graph.hpp"
#include "solve.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

namespace fault {
[[noreturn]] inline void endless_visits_is_zero(const char* function) {
  fail_for({function, "options"}, "%s", "`endless_visits` is 0, expected at least 1");
}
}  // namespace fault

/// Computes the frequencies of `source`, a GraphReader or an IndexGraph that has a block. `storage`
/// has no slots yet. Flow enters at its entries or, if it has none, at the slot `default_entry`.
template <class Source>
BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 void propagate_slots(Scratch& scratch, const Source& source,
                                                            Index default_entry,
                                                            const Options& options,
                                                            ProfileStorage& storage) {
  FlowGraph graph = FlowGraphWriter::allocate(scratch, source, default_entry, storage.get_entries(),
                                              options.zero_is_rare);
  storage.allocate_slots(source.slot_count(), source.block_count());
  read_blocks(source, options.zero_is_rare, graph, storage);
  solve(scratch, graph, options, storage, [&] { mark_exceptional_edges(source, graph); });
}

/// Propagates on behalf of the public `policy.function`. `add_entries(reader, storage)` can add
/// entries once the blocks have their slots.
template <class G, class AddEntries>
BLOCKFREQ_CONSTEXPR20 Profile<G> make_profile(FailOnDefect policy, const G& graph,
                                              const Options& options, AddEntries&& add_entries) {
  if (options.endless_visits == 0) fault::endless_visits_is_zero(policy.function);
  Profile<G> profile = ProfileState<G>::make_empty_profile(options);
  ProfileState<G>& state = ProfileState<G>::of(profile);
  Scratch scratch(options.allocator, options.workspace);
  {
    const GraphReader<G> reader(scratch, graph, state.index(), policy);
    add_entries(reader, state.storage());
    if (reader.block_count() != 0) {
      const Index entry = reader.get_entry_slot();

      propagate_slots(scratch, reader, entry, options, state.storage());
      state.set_origin(graph);
    }
  }
  scratch.fit_workspace();
  return profile;
}

/// `make_profile`, but exceeding a limit is an error value instead of a failure.
template <class G, class AddEntries>
BLOCKFREQ_CONSTEXPR20 PropagationResult<G> try_make_profile(const char* function, const G& graph,
                                                            const Options& options,
                                                            AddEntries&& add_entries) {
  Options permissive = options;
  permissive.allow_unbounded_error = true;
  bool is_too_large = false;
  Profile<G> profile = make_profile({function, &is_too_large}, graph, permissive,
                                    [&](const GraphReader<G>& reader, ProfileStorage& storage) {
                                      if (!is_too_large) add_entries(reader, storage);
                                    });
  ProfileState<G>& state = ProfileState<G>::of(profile);
  if (is_too_large) return PropagationResult<G>(PropagationError::graph_too_large);
  if (!options.allow_unbounded_error && !has_guaranteed_error_bound(state.storage())) {
    return PropagationResult<G>(PropagationError::work_limit_exceeded);
  }
  state.set_options(options);
  return PropagationResult<G>(std::move(profile));
}

/// The `add_entries` of a graph that is entered only at its own entry.
struct AddNoEntries {
  template <class Reader>
  constexpr void operator()(const Reader& /*reader*/, ProfileStorage& /*storage*/) const {}
};

/// An `add_entries` that adds those entries of `old` that are still in the graph.
template <class G>
auto make_entry_copier(const ProfileState<G>& old) {
  return [&old](const GraphReader<G>& reader, ProfileStorage& storage) {
    const auto entries = old.storage().get_entries();
    if (entries.empty()) return;
    Buffer<Index> new_slots(old.allocator(), old.storage().slot_count(), no_index);
    Host<G>::for_each_block(reader.graph(), [&](BlockOf<G> block) {
      const Index slot = old.find(block);
      if (slot != no_index) new_slots[slot] = reader.find(block);
    });
    for (const WeightedEntry entry : entries) {
      if (new_slots[entry.slot] != no_index)
        storage.add_entry({entry.weight, new_slots[entry.slot]});
    }
  };
}

/// Propagates `graph` with the options and entries of `old`, leaving out the entries that are no
/// longer in the graph.
template <class G>
Profile<G> propagate_like(const char* function, const G& graph, const ProfileState<G>& old,
                          Workspace* workspace) {
  Options options = old.options();
  options.workspace = workspace;
  return make_profile(function, graph, options, make_entry_copier(old));
}

/// `propagate_like`, but exceeding a limit is an error value instead of a failure.
template <class G>
PropagationResult<G> try_propagate_like(const char* function, const G& graph,
                                        const ProfileState<G>& old, Workspace* workspace) {
  Options options = old.options();
  options.workspace = workspace;
  return try_make_profile(function, graph, options, make_entry_copier(old));
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
