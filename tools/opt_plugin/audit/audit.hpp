// Takes snapshots around the chosen passes, through LLVM's pass instrumentation.
//
// A loop pass runs once for each loop, and a snapshot costs as much as the whole function. So runs
// of one loop pass that follow each other are compared together, and a snapshot is used again for
// as long as no pass has changed its function.
#pragma once

#include <llvm/Analysis/LazyCallGraph.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/WithColor.h>

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "findings.hpp"
#include "selection.hpp"

namespace opt_plugin {

struct AuditOptions {
  std::vector<std::string> passes;
  blockfreq::Ratio tolerance;
  bool summary = false;
};

/// Compares the call frequencies of each function before and after the selected passes.
class Audit {
 public:
  /// The builder's callbacks own the audit.
  static void install(llvm::PassBuilder& builder, AuditOptions options) {
    llvm::PassInstrumentationCallbacks& callbacks = *builder.getPassInstrumentationCallbacks();
    const auto audit = std::make_shared<Audit>(builder, std::move(options));
    callbacks.registerBeforeNonSkippedPassCallback(
        [audit](llvm::StringRef pass, const llvm::Any& unit) {
          audit->on_before_pass(pass, unit);
        });
    callbacks.registerAfterPassCallback([audit](llvm::StringRef pass, const llvm::Any& unit,
                                                const llvm::PreservedAnalyses& preserved) {
      if (get_unit_as<llvm::Loop>(unit) == nullptr) audit->finish_loops();
      audit->on_after_pass(pass, preserved);
    });
    // The pass has deleted its loop or SCC, so only `on_before_pass` can tell which functions it
    // had.
    callbacks.registerAfterPassInvalidatedCallback(
        [audit](llvm::StringRef pass, const llvm::PreservedAnalyses& /*preserved*/) {
          audit->on_after_pass(pass, llvm::PreservedAnalyses::none());
        });
  }

  Audit(llvm::PassBuilder& builder, AuditOptions options)
      : builder_(builder), options_(std::move(options)) {}

  ~Audit() {
    if (!selection_) return;
    selection_->warn_about_unused_passes();
    if (findings_.has_passes() && !saw_profile_) {
      llvm::WithColor::warning()
          << "-blockfreq-audit: no audited function had a profile, so nothing was compared\n";
    }
    if (options_.summary) findings_.print_summary(/*with_idle_passes=*/!selection_->is_all());
  }

 private:
  using SnapshotPointer = std::unique_ptr<Snapshot>;

  /// A pass that has started and has not been compared.
  struct Run {
    /// Empty if it is not audited.
    llvm::StringRef name;
    bool on_loop = false;
    bool interprocedural = false;
    std::vector<SnapshotPointer> before;
  };

  /// The runs of one loop pass on one function, with no other pass between them.
  struct LoopRuns {
    llvm::StringRef name;
    const llvm::Function* function;
    SnapshotPointer before;
    bool changed = false;
  };

  template <class Unit>
  static const Unit* get_unit_as(const llvm::Any& unit) {
    const auto* const pointer = llvm::any_cast<const Unit*>(&unit);
    return pointer == nullptr ? nullptr : *pointer;
  }

  void on_before_pass(llvm::StringRef pass_class, const llvm::Any& unit) {
    // This cannot be done earlier, since plugins that are loaded after this one have passes too.
    if (!selection_) selection_.emplace(builder_, options_.passes);
    if (is_container(pass_class)) return;
    const auto* const loop = get_unit_as<llvm::Loop>(unit);
    Run& run = running_.emplace_back();
    run.name = selection_->start(pass_class);
    run.on_loop = loop != nullptr;
    if (!run.name.empty()) findings_.add_pass(run.name);
    if (loop != nullptr) return start_loop(run.name, *loop->getHeader()->getParent());
    if (run.name.empty()) return;

    const auto add_snapshot = [&](const llvm::Function& function) {
      if (SnapshotPointer snapshot = get_snapshot(function))
        run.before.push_back(std::move(snapshot));
    };
    if (const auto* function = get_unit_as<llvm::Function>(unit)) return add_snapshot(*function);
    run.interprocedural = true;
    if (const auto* scc = get_unit_as<llvm::LazyCallGraph::SCC>(unit)) {
      for (const llvm::LazyCallGraph::Node& node : *scc) add_snapshot(node.getFunction());
    } else if (const auto* module = get_unit_as<llvm::Module>(unit)) {
      for (const llvm::Function& function : *module) add_snapshot(function);
    }
  }

  void on_after_pass(llvm::StringRef pass_class, const llvm::PreservedAnalyses& preserved) {
    if (is_container(pass_class)) return;
    const Run run = std::move(running_.back());
    running_.pop_back();
    // Only a loop pass's claim to have changed nothing is trusted. Other passes run less often.
    if (run.on_loop && preserved.areAllPreserved()) return;
    cached_snapshot_.reset();
    if (loop_runs_) loop_runs_->changed = true;
    for (const SnapshotPointer& before : run.before)
      compare(run.name, *before, run.interprocedural);
  }

  void start_loop(llvm::StringRef name, const llvm::Function& function) {
    if (loop_runs_ && loop_runs_->name == name && loop_runs_->function == &function) return;
    finish_loops();
    if (!name.empty()) loop_runs_ = LoopRuns{name, &function, get_snapshot(function)};
  }

  void finish_loops() {
    std::optional<LoopRuns> runs = std::exchange(loop_runs_, std::nullopt);
    if (!runs || runs->before == nullptr) return;
    if (runs->changed) {
      compare(runs->name, *runs->before, /*interprocedural=*/false);
    } else {
      cached_snapshot_ = std::move(runs->before);
    }
  }

  void compare(llvm::StringRef pass, const Snapshot& before, bool interprocedural) {
    llvm::Function* const function = before.function();
    if (function == nullptr || function->isDeclaration()) return;
    cached_snapshot_ = take_snapshot(*function);
    findings_.add(pass, *function,
                  Comparison(before, *cached_snapshot_, options_.tolerance, interprocedural));
  }

  /// Null if the function has nothing to audit.
  SnapshotPointer get_snapshot(const llvm::Function& function) {
    // A coroutine's blocks are about to be divided among several functions.
    if (function.isDeclaration() || function.isPresplitCoroutine() || !has_run(function)) return {};
    if (cached_snapshot_ != nullptr && cached_snapshot_->function() == &function)
      return std::move(cached_snapshot_);
    // Instrumentation sees constant IR, and value handles take no constant pointers.
    return take_snapshot(const_cast<llvm::Function&>(function));
  }

  SnapshotPointer take_snapshot(llvm::Function& function) {
    saw_profile_ = true;
    if (!library_) library_.emplace(function.getParent()->getTargetTriple());
    return std::make_unique<Snapshot>(function, llvm::TargetLibraryInfo(*library_));
  }

  llvm::PassBuilder& builder_;
  AuditOptions options_;
  std::optional<Selection> selection_;
  std::optional<llvm::TargetLibraryInfoImpl> library_;
  std::vector<Run> running_;
  std::optional<LoopRuns> loop_runs_;
  /// Of a function that no pass has changed since.
  SnapshotPointer cached_snapshot_;
  Findings findings_;
  bool saw_profile_ = false;
};

}  // namespace opt_plugin
