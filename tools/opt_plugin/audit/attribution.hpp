// Decides whether a pass could have preserved the frequencies of the calls.
//
// A profile that was sampled, or averaged over callers and then inlined, can send flow where the
// program cannot go. A pass that finds this out, by folding or threading a branch, has to change
// some frequencies. Passes do not say what they proved, but the new graph shows it: no weights on
// it give the old frequencies.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <cmath>
#include <optional>
#include <vector>

#include "circulation.hpp"
#include "snapshot.hpp"

namespace opt_plugin {

class ChangeAttribution {
 public:
  /// Each new entry of the function stands for `entries_merged` old ones.
  ChangeAttribution(const Snapshot& before, const Snapshot& after, blockfreq::Ratio entries_merged)
      : before_(before), after_(after), entries_merged_(entries_merged) {
    llvm::DenseMap<const llvm::Value*, const Branch*> surviving_branches;
    for (const Branch& old : before.branches()) {
      surviving_branches[old.terminator] = &old;
    }
    for (const Branch& now : after.branches()) {
      const Branch* const old = surviving_branches.lookup(now.terminator);
      if (old != nullptr && now.is_same_as(*old))
        unchanged_branches_[now.node.number()] = old->node;
    }
  }

  /// Whether no flow on the new graph keeps the frequency of each call in `kept`, unless it sends
  /// more than before along an edge of a branch that the pass did not touch. Less is allowed, since
  /// copies and shortcuts take flow away. A profile that is true of some run never fails this test.
  bool is_profile_infeasible(llvm::ArrayRef<Callee> kept) const {
    const blockfreq::Graph& flow = after_.flow();
    std::vector<std::optional<double>> visits(flow.block_count());
    for (const Callee callee : kept) {
      for (const auto& [old, now] :
           llvm::zip(before_.find(callee)->sites, after_.find(callee)->sites)) {
        if (!before_.is_determined(old.node)) continue;
        const double expected = scale_to_new_entry(before_.profile().frequency(old.node));
        std::optional<double>& block = visits[now.node.number()];
        // Two calls that the pass has put into one block must have run equally often.
        if (block && std::abs(*block - expected) > tolerance * expected) return true;
        block = expected;
      }
    }

    const std::size_t outside = 2 * flow.block_count();
    Circulation network(outside + 1);
    network.add_arc(outside, get_in_vertex(flow.entry()), 1, 1);
    const bool has_endless_region = before_.profile().endless_region_count() != 0;
    for (const Node node : flow.blocks()) {
      const std::optional<double> expected = visits[node.number()];
      network.add_arc(get_in_vertex(node), get_out_vertex(node),
                      expected.value_or(0) * (1 - tolerance),
                      expected.value_or(Circulation::unbounded) * (1 + tolerance));
      if (has_endless_region || flow.successors(node).empty()) {
        network.add_arc(get_out_vertex(node), outside, 0, Circulation::unbounded);
      }
      if (flow.successors(node).size() == 1) {
        network.add_arc(get_out_vertex(node), get_in_vertex(flow.successor(node, 0)), 0,
                        Circulation::unbounded);
      }
    }
    for (const Branch& branch : after_.branches()) add_edges(network, branch);
    return network.is_infeasible();
  }

  /// Whether the calls' old frequency depended on a branch that the pass has removed, as when it
  /// unrolls a loop in full.
  bool depended_on_removed_branch(const Calls& old) {
    if (!removed_randomized_) {
      removed_randomized_ = propagate_randomized(
          before_, [](const Branch& branch) { return branch.terminator == nullptr; });
    }
    return old.frequency_differs_in(*removed_randomized_);
  }

  /// Whether some branch that the pass has created or changed affects the calls' frequency.
  bool depends_on_changed_branch(const Calls& now) {
    if (!touched_randomized_) {
      touched_randomized_ = propagate_randomized(after_, [&](const Branch& branch) {
        return !unchanged_branches_.contains(branch.node.number());
      });
    }
    return now.frequency_differs_in(*touched_randomized_);
  }

 private:
  /// Covers rounding in the old frequencies and in the search.
  static constexpr double tolerance = 1e-9;

  static std::size_t get_in_vertex(Node node) { return 2 * std::size_t{node.number()}; }
  static std::size_t get_out_vertex(Node node) { return get_in_vertex(node) + 1; }

  static FlowProfile propagate_randomized(const Snapshot& snapshot,
                                          llvm::function_ref<bool(const Branch&)> is_chosen) {
    blockfreq::Graph flow = snapshot.flow();
    for (const Branch& branch : snapshot.branches()) {
      if (is_chosen(branch)) randomize_weights(flow, branch.node);
    }
    return blockfreq::propagate(flow);
  }

  double scale_to_new_entry(blockfreq::BlockFrequency old) const {
    return (old * entries_merged_).to_double();
  }

  void add_edges(Circulation& network, const Branch& branch) const {
    const Node node = branch.node;
    const blockfreq::Graph& flow = after_.flow();
    std::vector<double> upper_bounds(flow.successors(node).size(), Circulation::unbounded);
    const auto old = unchanged_branches_.find(node.number());
    if (old != unchanged_branches_.end() && before_.are_edges_determined(old->second)) {
      before_.profile().for_each_edge(before_.flow(), old->second, [&](const auto& edge) {
        upper_bounds[edge.position] = scale_to_new_entry(edge.frequency) * (1 + tolerance);
      });
    }
    for (unsigned successor_index = 0; successor_index < upper_bounds.size(); ++successor_index) {
      if (leads_to_unreachable(*llvm::cast<llvm::Instruction>(branch.terminator), successor_index))
        continue;
      network.add_arc(get_out_vertex(node), get_in_vertex(flow.successor(node, successor_index)), 0,
                      upper_bounds[successor_index]);
    }
  }

  const Snapshot& before_;
  const Snapshot& after_;
  blockfreq::Ratio entries_merged_;
  /// The old node of each new one whose branch is as it was.
  llvm::DenseMap<unsigned, Node> unchanged_branches_;
  std::optional<FlowProfile> removed_randomized_;
  std::optional<FlowProfile> touched_randomized_;
};

}  // namespace opt_plugin
