// The static estimate as a prior on the flows that inference fits, and as their starting point.
#pragma once

#include <algorithm>

#include "arc_evidence.hpp"
#include "static_flow.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The graph with the square roots of the weights of each branch that leaves a loop whose trip
/// count was guessed. Real trip counts have a long tail, so the guess with the least absolute error
/// is well below the one that ranks blocks best.
inline IndexGraph shorten_guessed_loops(const InferenceGraph& input) {
  IndexGraph graph = input.graph;
  for (const Index slot : input.loops.slots) {
    const Index loop = input.loops.loop_of(slot);
    if (loop == LoopOrder::whole_function || graph.has_stored_weights(slot)) continue;
    bool has_guessed_exit = false;
    for (Index edge = graph.get_first_edge(slot); edge != graph.get_end_edge(slot); ++edge) {
      has_guessed_exit |= !input.loops.contains(loop, graph.get_target(edge)) &&
                          !input.guesses[edge].heuristics.contains(Heuristic::trip_count);
    }
    if (!has_guessed_exit) continue;
    for (Index edge = graph.get_first_edge(slot); edge != graph.get_end_edge(slot); ++edge) {
      const LogNumber weight = LogNumber::from_wide(WideFloat::of(graph.get_edge(edge).weight));
      graph.set_weight(edge, static_cast<std::uint64_t>(weight.get_square_root().to_integer()));
    }
  }
  return graph;
}

/// One term for each edge of a branch, which expects the edge to carry its static share of the
/// branch's flow.
///
/// The branch's flow is read from an anchor, which is normally the class of its own block. In a
/// loop without observations that would converge as slowly as the loop exits, so there the anchor
/// is the flow into the outermost such loop, and the block's flow is a static multiple of it.
class BranchPrior {
 public:
  struct Term {
    Index arc_class;
    Index anchor;
    /// The flow of the branch over that of the anchor.
    LogNumber branch_ratio;
    LogNumber probability;
  };

  /// `evidence` is indexed by class. `is_exact` says that the observations have no noise.
  BranchPrior(Scratch& scratch, const InferenceGraph& input, const StaticFlow& static_flow,
              const ArcClasses& classes, ArrayView<const ClassEvidence> evidence, bool is_exact)
      : class_count_(classes.size()),
        loop_count_(input.loops.loops.size()),
        terms_(scratch),
        loop_entries_(scratch) {
    const FlowNetwork& network = input.network;
    const Temporary<Index> anchor_loops = find_anchor_loops(scratch, input, classes, evidence);
    Temporary<LogNumber> static_inflows(scratch, loop_count_, LogNumber::zero());
    for (Index arc = network.block_count(); arc <= network.entry_arc(); ++arc) {
      const Index loop = anchor_loops[network.get_target_block(arc)];
      if (loop == no_index || loop == anchor_loops[network.get_source_block(arc)]) continue;
      loop_entries_.push_back({classes.get_class(arc), class_count_ + loop});
      static_inflows[loop] = static_inflows[loop] + static_flow.get_frequency(arc);
    }

    terms_.reserve_exactly(network.arc_count() - network.block_count());
    const auto add_term = [&](Index block, Index arc, LogNumber probability) {
      const Index loop = anchor_loops[block];
      terms_.push_back(loop == no_index
                           ? Term{classes.get_class(arc), classes.get_class(block),
                                  LogNumber::one(), probability}
                           : Term{classes.get_class(arc), class_count_ + loop,
                                  static_flow.get_frequency(block) / static_inflows[loop],
                                  probability});
    };
    for (Index block = 0; block < network.block_count(); ++block) {
      const Index first_term = terms_.size();
      LogNumber total = LogNumber::zero();
      for (Index arc = network.get_first_edge_arc(block); arc != network.get_end_edge_arc(block);
           ++arc) {
        if (classes.get_class(arc) == classes.get_class(block)) continue;
        const ClassEvidence edge = evidence[classes.get_class(arc)];
        LogNumber probability = static_flow.get_probability(arc);
        if (anchor_loops[block] == no_index) {
          if (is_exact && edge.is_zero) probability = probability * rare_probability;
          if (!is_exact && edge.is_taken) probability = probability * taken_odds;
        }
        add_term(block, arc, probability);
        total = total + probability;
      }
      for (Term& term : terms_.span(first_term, terms_.size()))
        term.probability = term.probability / total;
    }
    for (Index arc = network.entry_arc() + 1; arc < network.arc_count(); ++arc) {
      const Index block = (std::min)(network.get_source_block(arc), network.get_target_block(arc));
      if (network.get_successor_count(block) != 0) add_term(block, arc, rare_probability);
    }
  }

  ArrayView<const Term> get_terms() const { return terms_.span(); }

  /// The classes are the first anchors.
  Index anchor_count() const { return class_count_ + loop_count_; }

  /// Completes `anchors`, which holds the flow of each class.
  void compute_loop_anchors(ArrayView<LogNumber> anchors) const {
    for (const LoopEntry entry : loop_entries_) anchors[entry.anchor] = LogNumber::zero();
    for (const LoopEntry entry : loop_entries_)
      anchors[entry.anchor] = anchors[entry.anchor] + anchors[entry.arc_class];
  }

 private:
  static constexpr LogNumber rare_probability = LogNumber::power_of_two(-32);

  /// Most branches of a real run go only one way, so an edge that is known to be taken leaves
  /// little for one that may not be.
  static constexpr LogNumber taken_odds = LogNumber::power_of_two(4);

  struct LoopEntry {
    Index arc_class;
    Index anchor;
  };

  /// For each block, and then the exterior: the outermost loop around it that has no observation,
  /// or `no_index`.
  static Temporary<Index> find_anchor_loops(Scratch& scratch, const InferenceGraph& input,
                                            const ArcClasses& classes,
                                            ArrayView<const ClassEvidence> evidence) {
    const LoopOrder& loops = input.loops;
    const FlowNetwork& network = input.network;
    Temporary<Index> outermost(scratch, loops.loops.size(), 0);
    outermost[LoopOrder::whole_function] = no_index;
    for (Index arc = 0; arc < network.entry_arc(); ++arc) {
      if (!evidence[classes.get_class(arc)].is_observed) continue;
      // An exit edge does not determine the trip count of the loop that it leaves. A loop's index
      // is higher than its parent's.
      const Index source = network.get_source_block(arc);
      const Index target = network.get_target_block(arc);
      const Index loop = (std::min)(input.get_loop(source), input.get_loop(target));
      if (input.is_in_loop(source, loop) && input.is_in_loop(target, loop))
        outermost[loop] = no_index;
    }
    for (Index loop = outermost.size(); loop-- > 1;) {
      if (outermost[loop] == no_index) outermost[loops.loops[loop].parent] = no_index;
    }
    for (Index loop = 1; loop < outermost.size(); ++loop) {
      const Index outer = outermost[loops.loops[loop].parent];
      if (outermost[loop] != no_index) outermost[loop] = outer != no_index ? outer : loop;
    }
    Temporary<Index> anchor_loops(scratch, network.block_count() + 1, no_index);
    for (Index block = 0; block < network.block_count(); ++block)
      anchor_loops[block] = outermost[input.get_loop(block)];
    return anchor_loops;
  }

  Index class_count_;
  Index loop_count_;
  Temporary<Term> terms_;
  Temporary<LoopEntry> loop_entries_;
};

/// Sets `flows[c]` for each class `c` that is not observed, from the observed ones before it and
/// the static probabilities. A block starts no lower than the hottest observed arc of its loop,
/// because the prior resists growth from a flow that is too low, and not the opposite.
inline void extrapolate_flows(Scratch& scratch, const InferenceGraph& input,
                              const StaticFlow& static_flow, const ArcClasses& classes,
                              ArrayView<const ClassEvidence> evidence, ArrayView<LogNumber> flows) {
  const FlowNetwork& network = input.network;
  Temporary<LogNumber> loop_maxima(scratch, input.loops.loops.size(), LogNumber::zero());
  LogNumber observed_total = LogNumber::zero();
  LogNumber static_total = LogNumber::zero();
  for (Index arc = 0; arc <= network.entry_arc(); ++arc) {
    if (!evidence[classes.get_class(arc)].is_observed) continue;
    const LogNumber flow = flows[classes.get_class(arc)];
    LogNumber& maximum =
        loop_maxima[arc == network.entry_arc() ? LoopOrder::whole_function
                                               : input.get_loop(network.get_source_block(arc))];
    maximum = (std::max)(maximum, flow);
    observed_total = observed_total + flow;
    static_total = static_total + static_flow.get_frequency(arc);
  }

  struct Inflow {
    LogNumber extrapolated;
    LogNumber static_frequency;
  };
  Temporary<Inflow> inflows(scratch, network.block_count(), {LogNumber::zero(), LogNumber::zero()});
  Temporary<bool> is_set(scratch, classes.size());
  for (Index i = 0; i < classes.size(); ++i) is_set[i] = evidence[i].is_observed;
  const auto get_or_set_flow = [&](Index arc, LogNumber flow) {
    const Index arc_class = classes.get_class(arc);
    if (!is_set[arc_class]) flows[arc_class] = flow;
    is_set[arc_class] = true;
    return flows[arc_class];
  };
  inflows[0] = {get_or_set_flow(network.entry_arc(),
                                (std::max)(observed_total / static_total, loop_maxima[0])),
                LogNumber::one()};
  for (Index block = 0; block < network.block_count(); ++block) {
    const LogNumber frequency = static_flow.get_frequency(block);
    const LogNumber extrapolated =
        inflows[block].extrapolated * frequency / inflows[block].static_frequency;
    const LogNumber flow = get_or_set_flow(
        block, std::clamp((std::max)(extrapolated, loop_maxima[input.get_loop(block)]),
                          LogNumber::power_of_two(-128), LogNumber::power_of_two(128)));
    for (Index arc = network.get_first_edge_arc(block); arc != network.get_end_edge_arc(block);
         ++arc) {
      const LogNumber probability = static_flow.get_probability(arc);
      Inflow& inflow = inflows[network.get_target_block(arc)];
      inflow = {inflow.extrapolated + get_or_set_flow(arc, flow * probability),
                inflow.static_frequency + frequency * probability};
    }
  }
  for (Index arc = network.entry_arc() + 1; arc < network.arc_count(); ++arc) {
    const Index block = (std::min)(network.get_source_block(arc), network.get_target_block(arc));
    get_or_set_flow(arc, flows[classes.get_class(block)] * LogNumber::power_of_two(-12));
  }
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
