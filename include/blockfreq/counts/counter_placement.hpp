// Decides where an instrumented function counts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "../detail/counts/graph_snapshot.hpp"
#include "../detail/counts/spanning_tree.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// Whether counters may be placed on critical edges.
enum class EdgeSplitting : std::uint8_t {
  allowed,    ///< Where it saves increments, and the trait `can_split_edge` does not object.
  forbidden,  ///< Never, so instrumenting leaves the CFG unchanged.
};

/// The location of one counter.
template <class Block>
struct Counter {
  /// The block that is counted, or the source of the edge that is.
  Block block;
  /// If empty, the increment goes at the start of `block`, before any call. Otherwise it counts
  /// the edge to this successor.
  std::optional<std::size_t> successor_index;
  /// Whether the edge is critical, so that the increment needs a new block. If an edge is not, it
  /// is the only edge of `block`, and the increment goes at the end of `block`, after every call.
  bool requires_split;
};

/// The counters of one function. It does not refer to the graph.
template <class G>
class CounterPlacement {
 public:
  /// The counters, in the order of their values.
  [[nodiscard]] ArrayView<const Counter<BlockOf<G>>> get_counters() const {
    return state_.counters.span();
  }

  /// A hash of the CFG, the marked blocks and the counters' locations. Store it with the values:
  /// they mean the same under any placement with the same hash.
  [[nodiscard]] std::uint64_t get_hash() const { return state_.hash; }

  /// Whether the counters determine every edge count. They always determine every block count.
  [[nodiscard]] bool determines_all_edges() const { return state_.determines_all_edges; }

 private:
  friend struct detail::CountsAccess;

  struct State {
    detail::Buffer<Counter<BlockOf<G>>> counters;
    /// By canonical position.
    detail::Buffer<detail::BlockMarks> marks;
    /// By arc. The counters are in the order of their arcs.
    detail::Buffer<detail::ArcRole> roles;
    std::uint64_t cfg_hash = 0;
    std::uint64_t hash = 0;
    bool determines_all_edges = true;
  };

  explicit CounterPlacement(Allocator allocator)
      : state_{decltype(State::counters)(allocator), decltype(State::marks)(allocator),
               decltype(State::roles)(allocator)} {}

  State state_;
};

/// Places the fewest counters that determine all counts, where the graph's weights predict the
/// fewest increments; branches without weights get those of `estimate`. The traits
/// `may_not_return`, `may_return_twice` and `can_split_edge` are honored if the host has them. The
/// result depends only on the CFG and its traits, so a later compilation can compute it again.
template <class G>
[[nodiscard]] CounterPlacement<G> place_counters(const G& graph,
                                                 EdgeSplitting splitting = EdgeSplitting::allowed,
                                                 const Options& options = {}) {
  using detail::ArcRole;
  using detail::Index;
  return detail::run_with_scratch("place_counters", options, [&](detail::Scratch& scratch) {
    auto placement = detail::CountsAccess::create<CounterPlacement<G>>(options.allocator);
    auto& state = detail::CountsAccess::get_state(placement);
    detail::GraphSnapshot<G> snapshot(scratch, graph, "place_counters");
    const detail::CanonicalOrder order(scratch, snapshot.graph());
    state.hash = state.cfg_hash = order.get_hash();
    if (order.size() == 0) return placement;
    snapshot.estimate_missing_weights(scratch, graph);
    state.marks = snapshot.read_marks(graph, order, detail::LoopOrder(scratch, snapshot.graph()));
    const detail::FlowNetwork network(scratch, snapshot.graph(), order, state.marks.begin());
    const auto locate_counter = [&](Index arc, bool requires_split) {
      const Index block = network.get_source_block(arc);
      Counter<BlockOf<G>> counter{snapshot.get_block(order.get_slot(block)), {}, requires_split};
      if (network.is_edge_arc(arc))
        counter.successor_index = arc - network.get_first_edge_arc(block);
      return counter;
    };
    const auto can_hold_counter = [&](Index arc, bool requires_split) {
      if (!requires_split) return true;
      const auto counter = locate_counter(arc, true);
      return splitting == EdgeSplitting::allowed &&
             detail::Host<G>::can_split_edge(graph, counter.block,
                                             counter.successor_index.value_or(0));
    };
    state.roles.reset(network.arc_count());
    assign_arc_roles(scratch, network,
                     detail::StaticFlow(scratch, snapshot.graph(), order, network, options),
                     can_hold_counter, state.roles.span());

    for (Index arc = 0; arc < network.arc_count(); ++arc) {
      const ArcRole role = state.roles[arc];
      state.hash =
          detail::combine_hash(state.hash, std::uint64_t{network.get_arcs()[arc].source} << 8 |
                                               static_cast<unsigned>(role));
      state.determines_all_edges &= role != ArcRole::undetermined;
      if (has_counter(role))
        state.counters.push_back(locate_counter(arc, role == ArcRole::counter_on_split_edge));
    }
    return placement;
  });
}

BLOCKFREQ_END_NAMESPACE
