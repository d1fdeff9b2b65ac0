// Finds the stationary flow of a strongly connected Markov chain by iteration.
//
// Gauss-Seidel sweeps converge quickly on a well-mixed chain, but move flow between weakly coupled
// clusters, or across a grid, far too slowly. So once sweeps stall, states are grouped along their
// strongest flows, the smaller chain of groups is improved in the same way, and each group is
// scaled by the result (multilevel aggregation, after Horton and Leutenegger). Nothing is
// subtracted.
#pragma once

#include <algorithm>
#include <cstdint>

#include "linear_system.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// A chain, followed in the same arrays by the coarser chains of its groups while those are in use.
class MarkovChain {
 public:
  struct State {
    /// The transition probabilities into this state, by source state.
    Index first_term;
    Index terms_end;
    Index group;
  };

  explicit constexpr MarkovChain(Scratch& scratch)
      : states(scratch),
        flows(scratch),
        terms(scratch),
        levels_(scratch),
        initial_flows_(scratch),
        members_(scratch),
        term_indices_(scratch) {}

  /// Adds a state, whose terms are those added since the last one.
  BLOCKFREQ_CONSTEXPR20 void finish_state(WideFloat flow) {
    const Index first_term = states.empty() ? 0 : states.back().terms_end;
    states.push_back({first_term, terms.size(), no_index});
    flows.push_back(flow);
  }

  constexpr ArrayView<const Term> get_terms(Index state) const {
    return terms.span(states[state].first_term, states[state].terms_end);
  }

  /// The flow into `state`, by the current estimates.
  constexpr WideFloat compute_inflow(Index state) const {
    WideFloat sum = WideFloat::zero();
    for (const Term& term : get_terms(state)) {
      sum += multiply_positive(flows[term.node], term.rate);
    }
    return sum;
  }

  /// Iterates until no flow changes by more than 2^-`precision_bits`, relative. Returns false if
  /// `budget` is exhausted first.
  BLOCKFREQ_CONSTEXPR20 bool iterate_until_converged(std::int64_t precision_bits, Budget& budget) {
    const Level finest{0, states.size(), 0};
    bool is_stalled = false;
    std::int64_t checkpoint_bits = INT32_MIN;
    for (unsigned round = 1; !budget.is_exhausted(); ++round) {
      if (is_stalled) {
        apply_coarse_correction(budget);
        run_damped_sweep(finest, budget);
      }
      const std::int64_t stable_bits = run_sweep(finest, budget);
      if (stable_bits >= precision_bits) return true;
      if (round % sweeps_per_check == 0) {
        is_stalled = is_stalled || stable_bits < checkpoint_bits + 2;
        checkpoint_bits = stable_bits;
      }
    }
    return false;
  }

  Temporary<State> states;
  /// The current estimates.
  Temporary<WideFloat> flows;
  Temporary<Term> terms;

 private:
  static constexpr unsigned sweeps_per_check = 12;

  struct Level {
    Index first;
    Index end;
    /// How many more coarse corrections it gets in this cycle.
    int descent_count;
  };

  constexpr Index get_term_count(Level level) const {
    return states[level.end - 1].terms_end - states[level.first].first_term;
  }

  /// Returns how many leading bits of every flow were unchanged, or one fewer.
  constexpr std::int64_t run_sweep(Level level, Budget& budget) {
    budget.spend(get_term_count(level));
    std::int64_t stable_bits = 64;
    for (Index state = level.first; state < level.end; ++state) {
      const WideFloat flow = compute_inflow(state);
      const std::int64_t unchanged_bits =
          flow.exponent - absolute_difference(flow, flows[state]).exponent - 1;
      stable_bits = (std::min)(stable_bits, unchanged_bits);
      flows[state] = flow;
    }
    return stable_bits;
  }

  /// An under-relaxed sweep. Full sweeps can oscillate on a cycle without converging.
  constexpr void run_damped_sweep(Level level, Budget& budget) {
    budget.spend(get_term_count(level));
    for (Index state = level.first; state < level.end; ++state) {
      flows[state] =
          (compute_inflow(state) * WideFloat::of(3) + flows[state]) * WideFloat::power_of_two(-2);
    }
  }

  /// One multilevel cycle. A level that is much smaller than the finer one is corrected twice (a
  /// W-cycle), which grids need.
  BLOCKFREQ_CONSTEXPR20 void apply_coarse_correction(Budget& budget) {
    levels_.assign(1, {0, states.size(), 1});
    for (;;) {
      const Level level = levels_.back();
      if (level.descent_count > 0 && level.end - level.first > 2) {
        --levels_.back().descent_count;
        Level coarse = build_coarse_level(level);
        budget.spend(4 * std::uint64_t{get_term_count(level)});
        if (coarse.end - coarse.first == 1) {
          remove_level(coarse);
          continue;
        }
        coarse.descent_count = get_term_count(coarse) <= get_term_count(level) / 5 * 2 ? 2 : 1;
        levels_.push_back(coarse);
        run_damped_sweep(coarse, budget);
        continue;
      }
      levels_.pop_back();
      if (levels_.empty()) return;
      for (Index group = level.first; group < level.end; ++group)
        flows[group] = flows[group] / initial_flows_[group];
      for (Index state = levels_.back().first; state < level.first; ++state)
        flows[state] *= flows[states[state].group];
      remove_level(level);
      run_sweep(levels_.back(), budget);
    }
  }

  constexpr void remove_level(Level level) {
    terms.truncate(states[level.first].first_term);
    states.truncate(level.first);
    flows.truncate(level.first);
  }

  /// Puts each state in a group with its largest source of flow. Returns the end of the groups.
  BLOCKFREQ_CONSTEXPR20 Index assign_groups(Level level) {
    Index end = level.end;
    for (State& state : states.span(level.first, level.end)) state.group = no_index;
    for (Index state = level.first; state < level.end; ++state) {
      if (states[state].group != no_index) continue;
      Index strongest_source = state;
      WideFloat max_flow = WideFloat::zero();
      for (const Term& term : get_terms(state)) {
        const WideFloat flow = multiply_positive(flows[term.node], term.rate);
        if (max_flow < flow) {
          max_flow = flow;
          strongest_source = term.node;
        }
      }
      if (states[strongest_source].group == no_index) states[strongest_source].group = end++;
      states[state].group = states[strongest_source].group;
    }
    return end;
  }

  /// Appends the chain of the level's groups. Only flow between different groups counts in it.
  BLOCKFREQ_CONSTEXPR20 Level build_coarse_level(Level level) {
    const Level coarse{level.end, assign_groups(level), 0};
    // Lists of members: a group's slot holds its first one, a member's slot the next.
    members_.assign(coarse.end - level.first, no_index);
    const auto get_link = [&](Index state) -> Index& { return members_[state - level.first]; };
    for (Index state = level.end; state-- > level.first;) {
      get_link(state) = get_link(states[state].group);
      get_link(states[state].group) = state;
    }

    terms.reserve(std::size_t{terms.size()} + get_term_count(level));
    term_indices_.assign(coarse.end - coarse.first, no_index);
    const Index first_term = terms.size();
    for (Index group = coarse.first; group < coarse.end; ++group) {
      const Index first_group_term = terms.size();
      for (Index state = get_link(group); state != no_index; state = get_link(state)) {
        for (const Term term : get_terms(state)) {
          const Index source = states[term.node].group;
          if (source == group) continue;
          Index& term_index = term_indices_[source - coarse.first];
          if (term_index == no_index || term_index < first_group_term) {
            term_index = terms.size();
            terms.push_back({WideFloat::zero(), source});
          }
          terms[term_index].rate += multiply_positive(flows[term.node], term.rate);
        }
      }
      finish_state(WideFloat::zero());
    }

    const ArrayView<Term> coarse_terms = terms.span(first_term, terms.size());
    for (const Term& term : coarse_terms) flows[term.node] += term.rate;
    for (Term& term : coarse_terms) term.rate = term.rate / flows[term.node];
    initial_flows_.resize(coarse.end);
    for (Index group = coarse.first; group < coarse.end; ++group)
      initial_flows_[group] = flows[group];
    return coarse;
  }

  Temporary<Level> levels_;
  /// The flow of each group when it was formed.
  Temporary<WideFloat> initial_flows_;
  Temporary<Index> members_;
  /// For each other group, the index of its term in the current group's state.
  Temporary<Index> term_indices_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
