// The probabilities of one loop iteration, which runs from the header to a back edge or an exit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "../../../graph.hpp"
#include "../../../propagate.hpp"
#include "../../../update/region.hpp"
#include "../../numeric/weight_format.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

template <class G>
Index get_index_in_region(const Region<G>& region, DraftBlock block) {
  BLOCKFREQ_ASSERT(region.contains(block));
  return static_cast<Index>(*region.get_block_index(block));
}

/// Calls `visit(edge)` for each edge that leaves `region`, in the order of its blocks and their
/// successors.
template <class G, class Visit>
void for_each_exit_edge(Draft<G>& draft, const Region<G>& region, Visit visit) {
  for (const DraftBlock block : region.blocks()) {
    for (std::size_t i = 0; i < draft.successor_count(block); ++i) {
      if (!region.contains(draft.target({block, i}))) visit(DraftEdge{block, i});
    }
  }
}

/// Where a path through a loop ends, as a Markov chain with three absorbing states.
struct AbsorptionProbabilities {
  Amount back_edge;
  Amount exit;
  /// The path reaches the source of the excluded edge.
  Amount test;
};

/// Solves for the paths from `start` by the weights alone. `excluded_edge` is never taken, and a
/// path ends when it reaches that edge's source. If `visits` is given, it receives the expected
/// executions of each block of `loop`, in order.
template <class G>
AbsorptionProbabilities solve_loop_iteration(Draft<G>& draft, const Region<G>& loop,
                                             DraftBlock start,
                                             std::optional<DraftEdge> excluded_edge,
                                             Buffer<Amount>* visits = nullptr) {
  Graph chain(draft.allocator());
  const Index block_count = loop.blocks().size();
  for (Index i = 0; i < block_count; ++i) chain.add_block();
  const Graph::Block back_state = chain.add_block();
  const Graph::Block exit_state = chain.add_block();
  const Graph::Block test_state = chain.add_block();
  const auto get_state = [&](DraftBlock block) {
    return chain.block(get_index_in_region(loop, block));
  };
  const auto get_target_state = [&](DraftBlock target) {
    if (target == loop.head()) return back_state;
    if (excluded_edge && target == excluded_edge->source) return test_state;
    return loop.contains(target) ? get_state(target) : exit_state;
  };
  chain.set_entry(get_state(start));

  Buffer<DraftEdge> edges(draft.allocator());
  Buffer<std::uint64_t> weights(draft.allocator());
  for (const DraftBlock block : loop.blocks()) {
    edges.clear();
    for (std::size_t i = 0; i < draft.successor_count(block); ++i) {
      const bool is_excluded =
          excluded_edge && excluded_edge->source == block && excluded_edge->position == i;
      if (!is_excluded) edges.push_back({block, i});
    }
    weights.reset(edges.size());
    WeightFormat().write_weights([&](Index i) { return to_wide_float(draft.weight(edges[i])); },
                                 weights.span());
    for (Index i = 0; i < edges.size(); ++i) {
      chain.add_edge(get_state(block), get_target_state(draft.target(edges[i])), weights[i]);
    }
    if (edges.empty()) chain.add_edge(get_state(block), exit_state, 1);
  }

  Options options;
  options.allocator = draft.allocator();
  const Profile<Graph> profile = propagate(chain, options);
  for (Index i = 0; visits != nullptr && i < block_count; ++i) {
    visits->push_back(profile.frequency(chain.block(i)));
  }
  return {profile.frequency(back_state), profile.frequency(exit_state),
          profile.frequency(test_state)};
}

/// The expectations of one iteration of a single-entry region, from the draft's frequencies. Each
/// probability is a sum, never a complement, so it is accurate however hot the loop is. Query it
/// before the weights or successors of the region change.
template <class G>
class LoopIteration {
 public:
  LoopIteration(Draft<G>& draft, const Region<G>& loop)
      : draft_(draft), loop_(loop), visits_(draft.allocator()) {
    if (draft.frequency(loop.head()).is_zero()) {
      // A loop that never runs still gets the weights that it would get if it ran.
      solve_loop_iteration(draft, loop, loop.head(), std::nullopt, &visits_);
    } else {
      for (const DraftBlock block : loop.blocks()) visits_.push_back(draft.frequency(block));
    }
    Amount back_edge_flow;
    for (const DraftEdge edge : loop.back_edges()) back_edge_flow += get_edge_visits(edge);
    const Amount exit_flow = sum_exits_except(std::nullopt);
    const Amount total = back_edge_flow + exit_flow;
    for (Amount& visits : visits_) visits = visits / total;
    back_edge_probability_ = back_edge_flow / total;
    exit_probability_ = total.is_zero() ? Amount(1) : exit_flow / total;
  }

  Amount get_back_edge_probability() const { return back_edge_probability_; }

  /// A block without successors counts as an exit.
  Amount get_exit_probability() const { return exit_probability_; }

  /// The expected executions per iteration.
  Amount get_visits(DraftBlock block) const { return visits_[get_index_in_region(loop_, block)]; }
  Amount get_edge_visits(DraftEdge edge) const {
    return get_visits(edge.source) * draft_.probability(edge);
  }

  /// The probability of all exits but `excluded`.
  Amount sum_exits_except(std::optional<DraftEdge> excluded) const {
    Amount total;
    for (const DraftBlock block : loop_.blocks()) {
      if (draft_.successor_count(block) == 0) total += get_visits(block);
    }
    for_each_exit_edge(draft_, loop_, [&](DraftEdge edge) {
      if (excluded && excluded->source == edge.source && excluded->position == edge.position)
        return;
      total += get_edge_visits(edge);
    });
    return total;
  }

 private:
  Draft<G>& draft_;
  const Region<G>& loop_;
  Buffer<Amount> visits_;
  Amount back_edge_probability_;
  Amount exit_probability_;
};

/// The blocks on the paths from the header to `test`, both included. Empty unless every iteration
/// starts with such a path and runs `test` exactly once.
template <class G>
Buffer<DraftBlock> find_blocks_before_test(Draft<G>& draft, const Region<G>& loop,
                                           DraftBlock test) {
  KeyIndex<DraftBlock> prefix(draft.allocator());
  prefix.insert(loop.head());
  Buffer<DraftBlock> result(draft.allocator());
  for (Index next = 0; next < prefix.size(); ++next) {
    const DraftBlock block = prefix.key(next);
    if (block == test) continue;
    if (draft.successor_count(block) == 0) return result;
    for (std::size_t i = 0; i < draft.successor_count(block); ++i) {
      const DraftBlock target = draft.target({block, i});
      if (draft.weight({block, i}).is_zero()) continue;
      if (!loop.contains(target) || target == loop.head()) return result;
      prefix.insert(target);
    }
  }
  for (const DraftBlock block : loop.blocks()) {
    if (block != test && prefix.find(block) != no_index) continue;
    for (std::size_t i = 0; i < draft.successor_count(block); ++i) {
      const DraftBlock target = draft.target({block, i});
      const bool reenters_prefix = target != loop.head() && prefix.find(target) != no_index;
      if (reenters_prefix && !draft.flow({block, i}).is_zero()) return result;
    }
  }
  for (Index i = 0; i < prefix.size(); ++i) result.push_back(prefix.key(i));
  return result;
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
