// How often a function calls each callee, at one point of the pipeline. It tracks the IR through
// value handles and never changes it.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/IR/ValueHandle.h>

#include <vector>

#include "graph_copy.hpp"

namespace opt_plugin {

/// Null stands for all indirect calls together.
using Callee = const llvm::GlobalValue*;

inline Callee get_callee(const llvm::CallBase& call) {
  return llvm::dyn_cast<llvm::GlobalValue>(call.getCalledOperand()->stripPointerCasts());
}

/// Whether every correct pass makes this call exactly as often as the program did.
inline bool has_fixed_call_count(const llvm::CallBase& call,
                                 const llvm::TargetLibraryInfo& library) {
  if (call.onlyReadsMemory() || call.hasFnAttr(llvm::Attribute::Speculatable)) return false;
  // A call that does nothing but write is hoisted and removed as a store is.
  const bool is_store_like = call.onlyWritesMemory() || call.onlyAccessesArgMemory();
  if (is_store_like && call.willReturn() && call.doesNotThrow()) return false;
  llvm::LibFunc known{};
  return !call.hasFnAttr(llvm::Attribute::AllocKind) && !library.getLibFunc(call, known);
}

/// Whether the function has run, as far as a profile tells. `__builtin_expect` is no profile.
inline bool has_run(const llvm::Function& function) {
  if (const auto count = blockfreq::read_entry_count(function)) return !count->is_zero();
  return llvm::any_of(function, [](const llvm::BasicBlock& block) {
    const llvm::Instruction& terminator = *block.getTerminator();
    return llvm::hasBranchWeightMD(terminator) && !llvm::hasBranchWeightOrigin(terminator);
  });
}

/// Why the weights do not determine a frequency.
enum class Uncertainty : std::uint8_t { none, missing_weights, endless_loop, approximate };

inline bool frequencies_differ(blockfreq::BlockFrequency a, blockfreq::BlockFrequency b) {
  return !nearly_equal(a, b, blockfreq::ratio<1, 1'000'000'000>);
}

/// A terminator with several successors.
struct Branch {
  Branch(llvm::Instruction& instruction, Node block_node)
      : node(block_node),
        terminator(&instruction),
        block(instruction.getParent()),
        condition(get_condition(instruction)),
        weights(instruction.getMetadata(llvm::LLVMContext::MD_prof)),
        targets(llvm::successors(&instruction)) {}

  /// Whether a terminator that has survived a pass is still the same test in the same block. Its
  /// block may have been merged into another, and its edges may lead to new targets.
  bool is_same_as(const Branch& old) const {
    if (old.block != nullptr && old.block != block) return false;
    if (old.condition != condition || old.weights != weights) return false;
    if (old.targets.size() != targets.size()) return false;
    return old.targets == targets || llvm::DenseSet<const void*>(llvm::from_range, old.targets) !=
                                         llvm::DenseSet<const void*>(llvm::from_range, targets);
  }

  Node node;
  llvm::WeakVH terminator;
  llvm::WeakVH block;
  llvm::WeakTrackingVH condition;
  // These may be gone after a pass, and are only compared.
  const llvm::MDNode* weights;
  llvm::SmallVector<const llvm::BasicBlock*, 2> targets;
};

/// All of a function's calls to one callee.
struct Calls {
  struct Site {
    llvm::WeakVH call;
    Node node;
  };

  blockfreq::BlockFrequency sum_frequencies(const FlowProfile& profile) const {
    blockfreq::BlockFrequency total;
    for (const Site& site : sites) total = total + profile.frequency(site.node);
    return total;
  }

  bool frequency_differs_in(const FlowProfile& other) const {
    return frequencies_differ(frequency, sum_frequencies(other));
  }

  llvm::SmallVector<Site, 1> sites;
  blockfreq::BlockFrequency frequency;
  Uncertainty uncertainty = Uncertainty::none;
  bool has_fixed_call_count = true;
};

/// A function's graph, frequencies, branches and calls. It stays valid while a pass edits the
/// function.
class Snapshot {
 public:
  Snapshot(llvm::Function& function, const llvm::TargetLibraryInfo& library)
      : function_(&function),
        entry_block_(&function.getEntryBlock()),
        entry_count_(blockfreq::read_entry_count(function)),
        flow_(copy_graph(function)),
        profile_(blockfreq::propagate(flow_)),
        is_determined_(flow_.block_count(), true) {
    for (const auto& [number, block] : llvm::enumerate(function)) {
      const Node node = flow_.block(number);
      if (flow_.successors(node).size() > 1) branches_.emplace_back(*block.getTerminator(), node);
      is_determined_[number] = !profile_.is_endless(node) && !profile_.is_approximate(node);
      for (llvm::Instruction& instruction : block) {
        if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) add(*call, node, library);
      }
    }
    for (auto& [callee, calls] : calls_) calls.frequency = calls.sum_frequencies(profile_);
    find_uncertainties();
  }

  /// Null once a pass has deleted it.
  llvm::Function* function() const { return llvm::cast_or_null<llvm::Function>(function_); }
  const llvm::BasicBlock* entry_block() const {
    return llvm::cast_or_null<llvm::BasicBlock>(entry_block_);
  }
  std::optional<blockfreq::Count> entry_count() const { return entry_count_; }
  const blockfreq::Graph& flow() const { return flow_; }
  const FlowProfile& profile() const { return profile_; }
  const std::vector<Branch>& branches() const { return branches_; }

  /// Whether the weights determine the block's frequency.
  bool is_determined(Node node) const { return is_determined_[node.number()]; }
  bool are_edges_determined(Node node) const { return is_determined(node) && !is_guessed(node); }

  /// In order of first call. The callees of an old snapshot may be gone: they serve only as keys.
  const llvm::MapVector<Callee, Calls>& calls() const { return calls_; }
  const Calls* find(Callee callee) const {
    const auto found = calls_.find(callee);
    return found == calls_.end() ? nullptr : &found->second;
  }

 private:
  void add(llvm::CallBase& call, Node node, const llvm::TargetLibraryInfo& library) {
    if (call.isInlineAsm() || call.getIntrinsicID() != llvm::Intrinsic::not_intrinsic) return;
    Calls& calls = calls_[get_callee(call)];
    calls.sites.push_back({&call, node});
    calls.has_fixed_call_count &= has_fixed_call_count(call, library);
    if (profile_.is_endless(node)) calls.uncertainty = Uncertainty::endless_loop;
    if (profile_.is_approximate(node)) calls.uncertainty = Uncertainty::approximate;
  }

  void find_uncertainties() {
    mark_dependents_uncertain(Uncertainty::endless_loop,
                              [&](Node node) { return profile_.is_endless(node); });
    mark_dependents_uncertain(Uncertainty::missing_weights,
                              [&](Node node) { return is_guessed(node); });
  }

  bool is_guessed(Node node) const {
    return lacks_weights(flow_, node) && !profile_.frequency(node).is_zero();
  }

  void mark_dependents_uncertain(Uncertainty uncertainty,
                                 llvm::function_ref<bool(Node)> is_arbitrary) {
    std::optional<blockfreq::Graph> randomized;
    for (const Node node : flow_.blocks()) {
      if (!is_arbitrary(node)) continue;
      if (!randomized) randomized = flow_;
      randomize_weights(*randomized, node);
    }
    if (!randomized) return;
    const FlowProfile other = blockfreq::propagate(*randomized);
    for (const Node node : flow_.blocks()) {
      if (frequencies_differ(profile_.frequency(node), other.frequency(node)))
        is_determined_[node.number()] = false;
    }
    for (auto& [callee, calls] : calls_) {
      if (calls.uncertainty == Uncertainty::none && calls.frequency_differs_in(other))
        calls.uncertainty = uncertainty;
    }
  }

  llvm::WeakVH function_;
  llvm::WeakVH entry_block_;
  std::optional<blockfreq::Count> entry_count_;
  blockfreq::Graph flow_;
  FlowProfile profile_;
  std::vector<bool> is_determined_;
  std::vector<Branch> branches_;
  llvm::MapVector<Callee, Calls> calls_;
};

}  // namespace opt_plugin
