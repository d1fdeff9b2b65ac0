// Contracts a flow network to one arc for each set of arcs that always have equal flow.
//
// Two arcs have equal flow in every circulation if and only if they lie on the same cycles. Each
// arc outside a spanning tree gets a pseudorandom label, and a tree arc gets the XOR of the labels
// of the fundamental cycles through it, so such arcs have equal labels (Pritchard and Thurimella).
// That covers chains, and the two ends of every single-entry, single-exit region. A collision of
// 64-bit labels would cost accuracy but not conservation, which rounding enforces on all arcs.
#pragma once

#include <cstdint>

#include "../support/disjoint_sets.hpp"
#include "../support/key_index.hpp"
#include "flow_network.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The cycle equivalence classes of a network's arcs, as the arcs of a smaller network with the
/// same circulations.
class ArcClasses {
 public:
  ArcClasses(Scratch& scratch, const FlowNetwork& network)
      : classes_(scratch, network.arc_count()), arcs_(scratch) {
    const Temporary<std::uint64_t> labels = compute_labels(scratch, network);
    KeyIndex<std::uint64_t, ScratchRef> class_index(scratch);
    class_index.reserve(network.arc_count());
    arcs_.reserve_exactly(network.arc_count());
    DisjointSets vertices(scratch, network.vertex_count());
    for (Index arc = 0; arc < network.arc_count(); ++arc) {
      const FlowArc ends = network.get_arcs()[arc];
      classes_[arc] = class_index.insert(labels[arc]);
      if (classes_[arc] == arcs_.size()) {
        arcs_.push_back(ends);
      } else {
        vertices.merge_sets(ends.source, ends.target);
      }
    }

    Temporary<Index> new_vertices(scratch, network.vertex_count());
    for (Index vertex = 0; vertex < network.vertex_count(); ++vertex) {
      const Index representative = vertices.find_representative(vertex);
      new_vertices[vertex] =
          representative == vertex ? vertex_count_++ : new_vertices[representative];
    }
    for (FlowArc& arc : arcs_) arc = {new_vertices[arc.source], new_vertices[arc.target]};
  }

  Index size() const { return arcs_.size(); }
  Index vertex_count() const { return vertex_count_; }
  /// The class of an arc of the original network.
  Index get_class(Index arc) const { return classes_[arc]; }
  /// Indexed by class. An arc may be a self-loop.
  ArrayView<const FlowArc> get_arcs() const { return arcs_.span(); }

 private:
  /// The tree has every block arc, and the first arc into each input vertex.
  static Temporary<std::uint64_t> compute_labels(Scratch& scratch, const FlowNetwork& network) {
    Temporary<std::uint64_t> labels(scratch, network.arc_count());
    Temporary<std::uint64_t> subtree_labels(scratch, network.vertex_count(), 0);
    Temporary<Index> parent_arcs(scratch, network.block_count(), no_index);
    parent_arcs[0] = network.entry_arc();
    for (Index arc = network.block_count(); arc < network.arc_count(); ++arc) {
      if (arc == network.entry_arc()) continue;
      if (network.is_edge_arc(arc) && parent_arcs[network.get_target_block(arc)] == no_index) {
        parent_arcs[network.get_target_block(arc)] = arc;
        continue;
      }
      labels[arc] = combine_hash(0, arc);
      subtree_labels[network.get_arcs()[arc].source] ^= labels[arc];
      subtree_labels[network.get_arcs()[arc].target] ^= labels[arc];
    }
    for (Index block = network.block_count(); block-- > 0;) {
      const Index parent_arc = parent_arcs[block];
      labels[block] = subtree_labels[FlowNetwork::get_output(block)];
      labels[parent_arc] = labels[block] ^ subtree_labels[FlowNetwork::get_input(block)];
      subtree_labels[network.get_arcs()[parent_arc].source] ^= labels[parent_arc];
    }
    return labels;
  }

  Temporary<Index> classes_;
  Temporary<FlowArc> arcs_;
  Index vertex_count_ = 0;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
