// What the observations alone say about whether each arc has flow.
#pragma once

#include <cstdint>

#include "arc_classes.hpp"
#include "inference_interface.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

struct ClassEvidence {
  bool is_observed = false;
  /// It has a positive observation, or is the only way to an arc that has.
  bool is_taken = false;
  /// All of its observations are 0, or it is adjacent to a block for which that holds.
  bool is_zero = false;
};

/// The evidence for each class, from one forward and one backward pass.
inline Temporary<ClassEvidence> classify_arcs(Scratch& scratch, const FlowNetwork& network,
                                              const ArcClasses& classes,
                                              ArrayView<const Observation> observations) {
  Temporary<ClassEvidence> evidence(scratch, classes.size(), ClassEvidence{});
  const auto get_evidence = [&](Index arc) -> ClassEvidence& {
    return evidence[classes.get_class(arc)];
  };
  for (const auto [value, arc] : observations) {
    const bool is_taken = get_evidence(arc).is_taken || value != 0;
    get_evidence(arc) = {true, is_taken, !is_taken};
  }
  const auto set_zero = [&](Index arc) { get_evidence(arc).is_zero = !get_evidence(arc).is_taken; };
  const auto set_taken = [&](Index arc) {
    get_evidence(arc).is_taken = !get_evidence(arc).is_zero;
  };

  // The number of forward edges into each block that are not zero.
  Temporary<Index> inflow_counts(scratch, network.block_count(), 0);
  for (Index arc = network.block_count(); arc < network.entry_arc(); ++arc) {
    const Index source = network.get_source_block(arc);
    const Index target = network.get_target_block(arc);
    if (source != 0 && inflow_counts[source] == 0) set_zero(source);
    if (get_evidence(source).is_zero || get_evidence(target).is_zero) set_zero(arc);
    if (target > source && !get_evidence(arc).is_zero) ++inflow_counts[target];
  }
  for (Index arc = network.entry_arc(); arc-- > network.block_count();) {
    const Index source = network.get_source_block(arc);
    const Index target = network.get_target_block(arc);
    if (target > source && inflow_counts[target] == 1 && get_evidence(target).is_taken)
      set_taken(arc);
    if (get_evidence(arc).is_taken) set_taken(source);
  }
  return evidence;
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
