// The result of `estimate`: a graph of its own that names its blocks as the host does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "../detail/estimate/estimate_state.hpp"
#include "../detail/support/linked_range.hpp"
#include "../detail/support/projected_range.hpp"
#include "../propagate.hpp"
#include "heuristics.hpp"
#include "hints.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

namespace detail {

// An estimate has each of these traits only if its host has. It has no graph to ask, so it
// goes without a `name` that needs one.
#define BLOCKFREQ_FORWARD_TRAIT(Name, member)                               \
  template <class G, bool = Host<G>::has_##member>                          \
  struct Forward##Name {};                                                  \
  template <class G>                                                        \
  struct Forward##Name<G, true> {                                           \
    static constexpr decltype(auto) member(typename Host<G>::Block block) { \
      return GraphTraits<G>::member(block);                                 \
    }                                                                       \
  }
BLOCKFREQ_FORWARD_TRAIT(Generation, generation);
BLOCKFREQ_FORWARD_TRAIT(Epoch, epoch);
BLOCKFREQ_FORWARD_TRAIT(Name, name);
#undef BLOCKFREQ_FORWARD_TRAIT

template <class G, bool = Host<G>::numbered>
struct ForwardNumbers {};
template <class G>
struct ForwardNumbers<G, true> {
  static constexpr auto number(typename Host<G>::Block block) {
    return Host<G>::Traits::number(block);
  }
  static constexpr std::size_t number_bound(const Estimate<G>& estimate) {
    return EstimateState<G>::of(estimate).blocks.size();
  }
};

template <class G, bool = Host<G>::has_exceptional_edges>
struct ForwardExceptionalEdges {};
template <class G>
struct ForwardExceptionalEdges<G, true> {
  static constexpr bool is_exceptional(const Estimate<G>& estimate, typename Host<G>::Block block,
                                       std::size_t successor_index) {
    const EstimateState<G>& state = EstimateState<G>::of(estimate);
    const Index slot = state.get_slot({"GraphTraits<Estimate>", "block"}, block);
    return state.graph.get_edges(slot)[static_cast<Index>(successor_index)].is_exceptional;
  }
};

}  // namespace detail

/// The edges that a `G` had when it was estimated, with weights for every branch. It does not refer
/// to the graph. The update rules take it in place of the graph, and their commits edit it too.
/// Asking about a block that it does not know is a failure.
template <class G>
class Estimate {
 public:
  using Block = typename detail::Host<G>::Block;

  /// Whether the block is a branch that came without weights, or with nothing but zeros.
  [[nodiscard]] constexpr bool is_guessed(Block block) const {
    return state_.is_guessed(state_.get_slot({"Estimate::is_guessed", "block"}, block));
  }

  /// What sets this edge apart from its siblings in the guess. Empty if the weights were given, or
  /// if a rule has written them.
  [[nodiscard]] constexpr HeuristicSet heuristics(Block source, std::size_t position) const {
    const detail::Index slot = state_.get_slot({"Estimate::heuristics", "source"}, source);
    if (position >= state_.graph.get_edges(slot).size()) {
      detail::fault::no_such_successor<detail::Host<G>>({"Estimate::heuristics", "position"},
                                                        source, position);
    }
    return state_.guesses[state_.graph.get_first_edge(slot) + static_cast<detail::Index>(position)]
        .heuristics;
  }

 private:
  friend struct detail::EstimateState<G>;

  explicit constexpr Estimate(Allocator allocator) : state_(allocator) {}

  detail::EstimateState<G> state_;
};

/// An `Estimate` is a graph like any other, with the blocks of its host.
template <class G>
struct GraphTraits<Estimate<G>> : detail::ForwardNumbers<G>,
                                  detail::ForwardGeneration<G>,
                                  detail::ForwardEpoch<G>,
                                  detail::ForwardName<G>,
                                  detail::ForwardExceptionalEdges<G> {
  using Block = typename Estimate<G>::Block;

  /// Plans give weights at the width of the host.
  static constexpr int weight_bits = detail::Host<G>::weight_bits;

  static constexpr Block entry(const Estimate<G>& estimate) {
    const State& state = State::of(estimate);
    return state.blocks[state.graph.entry()].block;
  }
  static constexpr auto blocks(const Estimate<G>& estimate) {
    const State& state = State::of(estimate);
    return detail::LinkedRange(BlockChain{&state}, state.find_next_block(0));
  }
  static constexpr auto successors(const Estimate<G>& estimate, Block block) {
    return detail::ProjectedRange(get_edges(estimate, block), GetBlock{&State::of(estimate)});
  }
  static constexpr auto predecessors(const Estimate<G>& estimate, Block block) {
    const State& state = State::of(estimate);
    const detail::Index slot = state.get_slot({"GraphTraits<Estimate>", "block"}, block);
    return detail::LinkedRange(PredecessorChain{&state}, state.incoming.first_incoming[slot]);
  }
  static constexpr auto weights(const Estimate<G>& estimate, Block block) {
    return detail::ProjectedRange(get_edges(estimate, block), GetWeight{});
  }

 private:
  using State = detail::EstimateState<G>;
  using Edge = detail::IndexGraph::Edge;

  struct GetBlock {
    constexpr Block operator()(const Edge& edge) const { return state->blocks[edge.target].block; }
    const State* state;
  };
  struct BlockChain {
    constexpr Block get_value(detail::Index slot) const { return state->blocks[slot].block; }
    constexpr detail::Index get_next(detail::Index slot) const {
      return state->find_next_block(slot + 1);
    }
    const State* state;
  };
  struct PredecessorChain {
    constexpr Block get_value(detail::Index edge) const {
      return state->blocks[state->incoming.links[edge].source].block;
    }
    constexpr detail::Index get_next(detail::Index edge) const {
      return state->incoming.links[edge].next;
    }
    const State* state;
  };
  struct GetWeight {
    constexpr std::uint64_t operator()(const Edge& edge) const { return edge.weight; }
  };

  static constexpr ArrayView<const Edge> get_edges(const Estimate<G>& estimate, Block block) {
    const State& state = State::of(estimate);
    return state.graph.get_edges(state.get_slot({"GraphTraits<Estimate>", "block"}, block));
  }
};

/// The same result as for any graph, without touching the host's blocks again.
template <class G>
[[nodiscard]] BLOCKFREQ_CONSTEXPR20 Profile<Estimate<G>> propagate(const Estimate<G>& estimate,
                                                                   const Options& options = {}) {
  const auto& source = detail::EstimateState<G>::of(estimate);
  if (options.endless_visits == 0) detail::fault::endless_visits_is_zero("propagate");
  auto profile = detail::ProfileState<Estimate<G>>::make_empty_profile(options);
  if (source.graph.block_count() == 0) return profile;
  auto& state = detail::ProfileState<Estimate<G>>::of(profile);
  detail::Scratch scratch(options.allocator, options.workspace);
  detail::propagate_slots(scratch, source.graph, source.graph.entry(), options, state.storage());
  scratch.fit_workspace();
  state.set_origin(estimate);
  if constexpr (!detail::Host<G>::numbered) state.index().assign(source.index);
  if constexpr (detail::Host<G>::has_generation) {
    for (detail::Index slot = 0; slot < source.graph.slot_count(); ++slot) {
      const std::uint32_t generation = source.blocks[slot].generation;
      if (generation != 0 && source.graph.contains(slot))
        state.storage().set_generation(slot, generation);
    }
  }
  return profile;
}

BLOCKFREQ_END_NAMESPACE
