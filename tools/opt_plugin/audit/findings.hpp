// What the audit prints: a line for each change, and totals for each pass.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/Support/raw_ostream.h>

#include <cstddef>

#include "../names.hpp"
#include "comparison.hpp"

namespace opt_plugin {

class Findings {
 public:
  /// Lists the pass in the summary, even if nothing comes to be compared.
  void add_pass(llvm::StringRef pass) { totals_[pass]; }

  bool has_passes() const { return !totals_.empty(); }

  void add(llvm::StringRef pass, const llvm::Function& function, const Comparison& comparison) {
    Totals& totals = totals_[pass];
    if (comparison.graph_changed()) ++totals.graphs;
    totals.compared += comparison.callees_compared();
    totals.unavoidable += comparison.unavoidable_changes();
    totals.reported += comparison.changes().size();
    llvm::buffer_ostream out(llvm::errs());
    for (const Change& change : comparison.changes()) {
      out << "blockfreq-audit: " << pass << " changed "
          << (change.callee == nullptr ? "indirect calls"
                                       : "calls to " + get_spelling(*change.callee))
          << " in " << get_spelling(function) << " from " << blockfreq::to_text(change.from).c_str()
          << " to " << blockfreq::to_text(change.to).c_str() << " per entry";
      if (change.uncertainty == Uncertainty::missing_weights) out << " (a branch has no weights)";
      if (change.uncertainty == Uncertainty::endless_loop) out << " (a loop has become endless)";
      out << '\n';
    }
  }

  void print_summary(bool with_idle_passes) const {
    for (const auto& [pass, totals] : totals_) {
      if (!with_idle_passes && totals.is_idle()) continue;
      llvm::errs() << "blockfreq-audit summary: " << pass << ": " << totals.graphs
                   << " graphs changed, " << totals.compared << " callees compared, "
                   << totals.unavoidable << " unavoidable, " << totals.reported << " reported\n";
    }
  }

 private:
  struct Totals {
    bool is_idle() const { return graphs + compared + unavoidable + reported == 0; }

    std::size_t graphs = 0;
    std::size_t compared = 0;
    std::size_t unavoidable = 0;
    std::size_t reported = 0;
  };

  llvm::MapVector<llvm::StringRef, Totals> totals_;
};

}  // namespace opt_plugin
