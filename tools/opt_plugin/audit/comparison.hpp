// Compares a function before and after a pass, and excludes the changes that a correct pass can
// cause.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "attribution.hpp"
#include "snapshot.hpp"

namespace opt_plugin {

struct Change {
  Callee callee;
  blockfreq::BlockFrequency from;
  blockfreq::BlockFrequency to;
  /// The uncertainty of `to`. Calls whose frequency was uncertain before the pass are not compared.
  Uncertainty uncertainty;
};

class Comparison {
 public:
  /// An `interprocedural` pass may move calls from one function to another.
  Comparison(const Snapshot& before, const Snapshot& after, blockfreq::Ratio tolerance,
             bool interprocedural)
      : before_(before), after_(after), tolerance_(tolerance), interprocedural_(interprocedural) {
    exempt_promoted_calls();
    const blockfreq::BlockFrequency eliminated = compute_eliminated_recursion();
    if (!eliminated.is_zero()) exempt_callees_.insert(after.function());
    if (eliminated >= blockfreq::BlockFrequency::one()) return;
    const blockfreq::Ratio entries_merged =
        *ratio_of(blockfreq::BlockFrequency::one(), blockfreq::BlockFrequency::one() - eliminated);
    find_changes(entries_merged);
    changed_count_ = changes_.size();
    if (changed_count_ != 0) drop_unavoidable_changes(entries_merged);
  }

  const std::vector<Change>& changes() const { return changes_; }
  std::size_t callees_compared() const { return compared_count_; }
  std::size_t unavoidable_changes() const { return changed_count_ - changes_.size(); }
  bool graph_changed() const { return !are_graphs_equal(before_.flow(), after_.flow()); }

 private:
  void find_changes(blockfreq::Ratio entries_merged) {
    // An inlined body brings its own weights, by which it may throw, stop or loop for ever.
    if (interprocedural_ && has_lost_a_call()) return;
    for (const auto& [callee, now] : after_.calls()) {
      const Calls* const old = before_.find(callee);
      if (old == nullptr || !is_comparable(callee, *old, now)) continue;
      const bool is_unmoved = have_same_sites(*old, now);
      if (interprocedural_ && !is_unmoved) continue;
      if (is_unmoved) unmoved_callees_.push_back(callee);
      ++compared_count_;
      const blockfreq::BlockFrequency expected = old->frequency * entries_merged;
      if (!is_within_tolerance(expected, now.frequency)) {
        changes_.push_back({callee, expected, now.frequency, now.uncertainty});
      }
    }
  }

  void drop_unavoidable_changes(blockfreq::Ratio entries_merged) {
    ChangeAttribution attribution(before_, after_, entries_merged);
    if (attribution.is_profile_infeasible(unmoved_callees_)) return changes_.clear();
    llvm::erase_if(changes_, [&](const Change& change) {
      const Calls& old = *before_.find(change.callee);
      const Calls& now = *after_.find(change.callee);
      if (has_only_lost_dead_calls(old, now)) return true;
      // Then the pass had no weights to choose, and it lost none.
      return !attribution.depends_on_changed_branch(now) &&
             (now.uncertainty == Uncertainty::missing_weights ||
              attribution.depended_on_removed_branch(old));
    });
  }

  /// Whether some calls are gone and the rest run as before. A call that others were merged into
  /// has a higher frequency.
  bool has_only_lost_dead_calls(const Calls& old, const Calls& now) const {
    llvm::DenseMap<const llvm::Value*, Node> old_nodes;
    for (const Calls::Site& site : old.sites) old_nodes[site.call] = site.node;
    return now.sites.size() < old.sites.size() &&
           llvm::all_of(
               now.sites,
               [&](const Calls::Site& site) {
                 const auto found = old_nodes.find(site.call);
                 return found != old_nodes.end() &&
                        is_within_tolerance(before_.profile().frequency(found->second),
                                            after_.profile().frequency(site.node));
               });
  }

  bool is_comparable(Callee callee, const Calls& old, const Calls& now) const {
    if (!old.has_fixed_call_count || !now.has_fixed_call_count || exempt_callees_.contains(callee))
      return false;
    return old.uncertainty == Uncertainty::none && now.uncertainty != Uncertainty::approximate;
  }

  bool has_lost_a_call() const {
    return llvm::any_of(before_.calls(), [](const auto& entry) {
      return llvm::any_of(entry.second.sites,
                          [](const auto& site) { return site.call == nullptr; });
    });
  }

  static bool have_same_sites(const Calls& old, const Calls& now) {
    return llvm::equal(old.sites, now.sites,
                       [](const Calls::Site& a, const Calls::Site& b) { return a.call == b.call; });
  }

  bool is_within_tolerance(blockfreq::BlockFrequency a, blockfreq::BlockFrequency b) const {
    if (nearly_equal(a, b, tolerance_)) return true;
    // Weights are whole counts, and LLVM's probabilities are never quite 0, so less than half a
    // call in the whole profile means nothing. A small entry count must not hide a large change,
    // though.
    const blockfreq::BlockFrequency difference = std::max(a, b) - std::min(a, b);
    if (difference > blockfreq::BlockFrequency::one() * tolerance_) return false;
    constexpr blockfreq::Count assumed_entries(1'000'000);
    return (before_.entry_count().value_or(assumed_entries) * difference).is_zero();
  }

  /// New direct calls may have taken what the indirect ones have lost, by devirtualization.
  void exempt_promoted_calls() {
    const blockfreq::BlockFrequency lost = frequency(before_, nullptr) - frequency(after_, nullptr);
    if (lost.is_zero()) return;
    std::vector<Callee> promoted;
    blockfreq::BlockFrequency all_gained;
    for (const auto& [callee, now] : after_.calls()) {
      const Calls* const old = before_.find(callee);
      if (old != nullptr && old->sites.size() >= now.sites.size()) continue;
      promoted.push_back(callee);
      all_gained = all_gained + (now.frequency - frequency(before_, callee));
    }
    if (!is_within_tolerance(all_gained, lost)) return;
    exempt_callees_.insert(nullptr);
    exempt_callees_.insert_range(promoted);
  }

  static blockfreq::BlockFrequency frequency(const Snapshot& snapshot, Callee callee) {
    const Calls* const calls = snapshot.find(callee);
    return calls == nullptr ? blockfreq::BlockFrequency() : calls->frequency;
  }

  /// The calls to itself, per old entry, that the function has replaced by jumps to its old entry
  /// block. Each new entry then does the work of several old ones.
  blockfreq::BlockFrequency compute_eliminated_recursion() const {
    blockfreq::BlockFrequency total;
    const Calls* const recursive = before_.find(after_.function());
    const llvm::BasicBlock* const old_entry = before_.entry_block();
    if (recursive == nullptr || old_entry == nullptr || !old_entry->hasNPredecessorsOrMore(2)) {
      return total;
    }
    for (const Calls::Site& site : recursive->sites) {
      if (site.call == nullptr) total = total + before_.profile().frequency(site.node);
    }
    return total;
  }

  const Snapshot& before_;
  const Snapshot& after_;
  blockfreq::Ratio tolerance_;
  bool interprocedural_;
  llvm::DenseSet<Callee> exempt_callees_;
  /// The callees whose calls the pass has neither copied, merged nor deleted.
  std::vector<Callee> unmoved_callees_;
  std::vector<Change> changes_;
  std::size_t compared_count_ = 0;
  std::size_t changed_count_ = 0;
};

}  // namespace opt_plugin
