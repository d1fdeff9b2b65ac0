// Loads IR for a benchmark, sorts its functions into table rows, and times LLVM's analyses on them.
#pragma once

#include <benchmark/benchmark.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SourceMgr.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "../support/timings.hpp"
#include "support/strip_profile.hpp"

/// A module with a context of its own, as in a compiler.
struct LoadedModule {
  explicit LoadedModule(const std::string& path) : name(llvm::sys::path::stem(path)) {
    llvm::SMDiagnostic error;
    module = llvm::parseIRFile(path, error, context);
    if (!module) throw std::runtime_error(path + ": " + error.getMessage().str());
    library = std::make_unique<llvm::TargetLibraryInfoImpl>(module->getTargetTriple());
  }

  std::string name;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
  std::unique_ptr<llvm::TargetLibraryInfoImpl> library;
};

/// A function with all that BlockFrequencyInfo takes as given, computed as the pass manager does.
struct AnalysedFunction {
  AnalysedFunction(llvm::Function& body, const llvm::TargetLibraryInfo& known_calls)
      : function(body),
        library(known_calls),
        dominators(body),
        post_dominators(body),
        loops(dominators),
        probabilities(body, loops, &library, &dominators, &post_dominators) {}

  llvm::Function& function;
  llvm::TargetLibraryInfo library;
  llvm::DominatorTree dominators;
  llvm::PostDominatorTree post_dominators;
  llvm::LoopInfo loops;
  llvm::BranchProbabilityInfo probabilities;
};

/// The functions that one row of a table times. `Subject::function` has a `size()` in blocks.
template <class Subject>
struct Row {
  std::string name;
  std::vector<const Subject*> subjects{};
  std::size_t blocks = 0;

  void add(const Subject& subject) {
    subjects.push_back(&subject);
    blocks += subject.function.size();
  }

  /// Registers a benchmark of `work(subject)` on each function in turn, as a compiler meets them,
  /// so that the branch predictor cannot learn one. The row must stay where it is.
  template <class Work>
  void time(const std::string& operation, Work work) const {
    const auto run = [this, work](benchmark::State& state) {
      for ([[maybe_unused]] auto iteration : state) {
        for (const Subject* subject : subjects) benchmark::DoNotOptimize(work(*subject));
      }
    };
    benchmark::RegisterBenchmark((name + "/" + operation).c_str(), run);
  }

  /// Like `time`, with passes of `peer(subject)` and of `ours(subject)` in alternation.
  void compare(const std::string& operation, auto ours, auto peer) const {
    const auto run_pass = [this](auto work) {
      for (const Subject* subject : subjects) benchmark::DoNotOptimize(work(*subject));
    };
    const auto run = [=](benchmark::State& state) {
      alternate_passes(state, [&] { run_pass(ours); }, [&] { run_pass(peer); });
    };
    benchmark::RegisterBenchmark((name + "/" + operation).c_str(), run)->Iterations(10);
  }

  double get_speedup(const Timings& timings, const std::string& operation) const {
    return timings.get_speedup(name + "/" + operation);
  }

  double nanoseconds_per_block(const Timings& timings, const std::string& operation) const {
    return timings.nanoseconds(name + "/" + operation) / static_cast<double>(blocks);
  }
};

/// Adds a row for each range of sizes that the functions in `rows` have.
template <class Subject>
void add_rows_by_size(std::vector<Row<Subject>>& rows) {
  const std::size_t limits[] = {1, 8, 64, 512, SIZE_MAX};
  Row<Subject> sized[] = {{"1 block"},
                          {"2 to 8 blocks"},
                          {"9 to 64 blocks"},
                          {"65 to 512 blocks"},
                          {"over 512 blocks"}};
  for (const Row<Subject>& row : rows) {
    for (const Subject* subject : row.subjects) {
      std::size_t range = 0;
      while (subject->function.size() > limits[range]) ++range;
      sized[range].add(*subject);
    }
  }
  for (const Row<Subject>& row : sized) {
    if (row.blocks != 0) rows.push_back(row);
  }
}

/// The functions of some `.bc` or `.ll` files, in one row for each file and for each range of
/// sizes.
class IrInputs {
 public:
  enum class Profiles : std::uint8_t { keep, strip };

  explicit IrInputs(const std::vector<std::string>& paths, Profiles profiles = Profiles::keep) {
    for (const std::string& path : paths) {
      const LoadedModule& loaded = modules_.emplace_back(path);
      if (profiles == Profiles::strip) strip_profile(*loaded.module);
      Row<AnalysedFunction> row{loaded.name};
      for (llvm::Function& function : *loaded.module) {
        if (function.isDeclaration()) continue;
        row.add(
            functions_.emplace_back(function, llvm::TargetLibraryInfo(*loaded.library, &function)));
      }
      if (row.blocks != 0) rows_.push_back(row);
    }
    add_rows_by_size(rows_);
  }

  const std::vector<Row<AnalysedFunction>>& rows() const { return rows_; }

 private:
  std::deque<LoadedModule> modules_;
  std::deque<AnalysedFunction> functions_;
  std::vector<Row<AnalysedFunction>> rows_;
};

/// For `Row::time`: BlockFrequencyInfo alone.
inline std::uint64_t llvm_frequencies(const AnalysedFunction& given) {
  return llvm::BlockFrequencyInfo(given.function, given.probabilities, given.loops)
      .getEntryFreq()
      .getFrequency();
}

/// For `Row::time`: dominators, post-dominators, loops, probabilities and frequencies.
inline std::uint64_t llvm_total(const AnalysedFunction& given) {
  return llvm_frequencies(AnalysedFunction(given.function, given.library));
}
