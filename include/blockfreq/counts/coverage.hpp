// Block coverage from one-bit probes.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <utility>

#include "../detail/counts/coverage_rules.hpp"
#include "../detail/counts/graph_snapshot.hpp"
#include "../detail/numeric/range.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// The coverage probes of one function. It does not refer to the graph.
template <class G>
class CoverageProbes {
 public:
  /// The blocks that set a bit at their start, before any call, in the order of the bits.
  [[nodiscard]] ArrayView<const BlockOf<G>> get_probes() const { return state_.blocks.span(); }

  /// A hash of the CFG and the probes' locations, to store with the bits.
  [[nodiscard]] std::uint64_t get_hash() const { return state_.hash; }

 private:
  friend struct detail::CountsAccess;

  struct State {
    detail::Buffer<BlockOf<G>> blocks;
    detail::CoverageRules rules;
    std::uint64_t cfg_hash;
    std::uint64_t hash;
  };

  CoverageProbes(Allocator allocator, std::uint64_t cfg_hash)
      : state_{detail::Buffer<BlockOf<G>>(allocator), detail::CoverageRules(allocator), cfg_hash,
               cfg_hash} {}

  State state_;
};

/// Which blocks of a `G` ran. It does not refer to the graph.
template <class G>
class Coverage {
 public:
  /// Whether `block` was entered. It is a failure if the graph did not have that block.
  [[nodiscard]] bool was_executed(BlockOf<G> block) const {
    return was_executed_[snapshot_.get_slot({"Coverage::was_executed", "block"}, block)];
  }

 private:
  friend struct detail::CountsAccess;

  Coverage(detail::GraphSnapshot<G>&& snapshot, detail::Buffer<bool>&& executed_slots)
      : snapshot_(std::move(snapshot)), was_executed_(std::move(executed_slots)) {}

  detail::GraphSnapshot<G> snapshot_;
  detail::Buffer<bool> was_executed_;
};

/// Places the fewest one-bit probes in blocks that determine which blocks ran, in near-linear time.
/// It honors the traits `may_not_return` and `may_return_twice`, and never splits an edge.
template <class G>
[[nodiscard]] CoverageProbes<G> place_coverage_probes(const G& graph, const Options& options = {}) {
  constexpr const char* function = "place_coverage_probes";
  return detail::run_with_scratch(function, options, [&](detail::Scratch& scratch) {
    const detail::GraphSnapshot<G> snapshot(scratch, graph, function);
    const detail::CanonicalOrder order(scratch, snapshot.graph());
    auto probes =
        detail::CountsAccess::create<CoverageProbes<G>>(options.allocator, order.get_hash());
    if (order.size() == 0) return probes;
    auto& state = detail::CountsAccess::get_state(probes);
    const auto marks =
        snapshot.read_marks(graph, order, detail::LoopOrder(scratch, snapshot.graph()));
    compute_coverage_rules(
        scratch, detail::FlowNetwork(scratch, snapshot.graph(), order, marks.begin()), state.rules);
    for (const detail::Index position : state.rules.probes) {
      state.blocks.push_back(snapshot.get_block(order.get_slot(position)));
      state.hash = detail::combine_hash(state.hash, position);
    }
    return probes;
  });
}

/// The coverage of `graph` from a range with one value for each probe, which is nonzero if the
/// probe ran. Merge runs with a bitwise OR. It takes linear time. It is a failure if `probes` is
/// for another CFG or the number of values is wrong, so compare a stored hash with
/// `probes.get_hash()`.
template <class G, class Values = std::initializer_list<bool>>
[[nodiscard]] Coverage<G> reconstruct_coverage(const G& graph, const CoverageProbes<G>& probes,
                                               const Values& probe_values,
                                               const Options& options = {}) {
  using detail::Index;
  constexpr const char* function = "reconstruct_coverage";
  return detail::run_with_scratch(function, options, [&](detail::Scratch& scratch) {
    const auto& state = detail::CountsAccess::get_state(probes);
    detail::GraphSnapshot<G> snapshot(scratch, graph, function);
    const detail::CanonicalOrder order(scratch, snapshot.graph());
    detail::require_cfg_hash({function, "probes"}, state.cfg_hash, order);
    detail::require_value_count({function, "probe_values"}, detail::count_elements(probe_values),
                                state.blocks.size());

    const Index slot_count = snapshot.graph().slot_count();
    detail::Buffer<bool> was_executed(options.allocator, slot_count, false);
    const Index* position = state.rules.probes.begin();
    for (const auto& value : probe_values)
      was_executed[order.get_slot(*position++)] = static_cast<bool>(value);
    const auto implied_slots = detail::make_adjacency_lists(scratch, slot_count, [&](auto visit) {
      for (const detail::FlowArc arc : state.rules.implications)
        visit(order.get_slot(arc.source), order.get_slot(arc.target));
    });
    mark_reachable(scratch, implied_slots, was_executed.span());
    return detail::CountsAccess::create<Coverage<G>>(std::move(snapshot), std::move(was_executed));
  });
}

BLOCKFREQ_END_NAMESPACE
