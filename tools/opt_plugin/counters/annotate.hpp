// `blockfreq-annotate`: gives a module the entry counts and branch weights that its counters imply.
#pragma once

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PassManager.h>
#include <llvm/ProfileData/ProfileCommon.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/WithColor.h>

#include <blockfreq/adapters/llvm/write_counts.hpp>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "../names.hpp"
#include "instrument.hpp"

namespace opt_plugin {

/// The records of some counter files.
class CounterFiles {
 public:
  /// Ends the program if a file cannot be read or is malformed.
  explicit CounterFiles(const std::vector<std::string>& paths) {
    for (const std::string& path : paths) add_file(path);
  }

  /// The sum of the records of `function`. Empty if no file has its name, or if the linker chose
  /// another module's definition. Ends the program if all of its records are for another CFG.
  std::optional<blockfreq::CounterTotals> sum_records(const PlacedFunction& function) const {
    const auto found = records_.find(function.name_hash);
    if (found == records_.end()) return std::nullopt;
    blockfreq::CounterTotals totals(function.placement);
    std::optional<blockfreq::CountsError> error;
    bool has_match = false;
    bool has_other_run = false;
    for (const Record& record : found->second) {
      if (auto record_error = totals.add_run(record.placement_hash, record.values)) {
        error = record_error;
        has_other_run = has_other_run || !are_all_zero(record.values);
      } else {
        has_match = true;
      }
    }
    if (!has_match) {
      llvm::reportFatalUsageError(
          llvm::Twine("blockfreq-annotate: ") + get_spelling(*function.graph.function) +
          " has changed since it was instrumented: " + error->get_message());
    }
    if (has_other_run && are_all_zero(totals) && function.graph.function->isWeakForLinker())
      return std::nullopt;
    return totals;
  }

 private:
  struct Record {
    std::uint64_t placement_hash;
    std::vector<std::uint64_t> values;
  };

  template <class Values>
  static bool are_all_zero(const Values& values) {
    return llvm::all_of(values, [](std::uint64_t value) { return value == 0; });
  }

  void add_file(const std::string& path) {
    const auto reject = [&](const std::string& reason) {
      llvm::reportFatalUsageError(llvm::Twine("blockfreq-annotate: cannot use ") + path + ": " +
                                  reason);
    };
    const auto buffer = llvm::MemoryBuffer::getFile(path);
    if (!buffer) reject(buffer.getError().message());
    const llvm::StringRef bytes = (*buffer)->getBuffer();
    std::vector<std::uint64_t> words(bytes.size() / sizeof(std::uint64_t) + 1);
    std::memcpy(words.data(), bytes.data(), bytes.size());
    if (const char* const error = find_file_error(words.data(), bytes.size())) reject(error);
    for_each_record(words.data() + file_header_size, words[1], [&](const std::uint64_t* record) {
      const std::uint64_t* const values = record + RecordHeader::size;
      records_[record[RecordHeader::name_hash]].push_back(
          {record[RecordHeader::placement_hash],
           {values, values + record[RecordHeader::counter_count]}});
    });
  }

  /// By the hash of the function's name.
  std::unordered_map<std::uint64_t, std::vector<Record>> records_;
};

class AnnotatePass : public llvm::PassInfoMixin<AnnotatePass> {
 public:
  explicit AnnotatePass(std::vector<std::string> counter_paths)
      : counter_paths_(std::move(counter_paths)) {}

  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) const {
    require_uninstrumented(module, "blockfreq-annotate");
    const CounterFiles files(counter_paths_);
    const ExitAnalysis exits(module);
    const std::vector<PlacedFunction> functions = place_module_counters(module, exits);
    auto& function_analyses =
        analyses.getResult<llvm::FunctionAnalysisManagerModuleProxy>(module).getManager();

    llvm::InstrProfSummaryBuilder summary(llvm::ProfileSummaryBuilder::DefaultCutoffs);
    std::size_t missing_count = 0;
    for (const PlacedFunction& placed : functions) {
      const std::optional<blockfreq::CounterTotals> totals = files.sum_records(placed);
      if (!totals) {
        ++missing_count;
        continue;
      }
      llvm::Function& function = *placed.graph.function;
      const Counts counts = blockfreq::reconstruct_counts(placed.graph, placed.placement, *totals);
      if (counts.get_origin() == blockfreq::CountOrigin::repaired) {
        llvm::WithColor::warning()
            << "blockfreq-annotate: the counters of " << get_spelling(function)
            << " contradict each other, so its counts are inferred\n";
      }
      blockfreq::write_counts(function, counts);
      function_analyses.invalidate(function, llvm::PreservedAnalyses::none());
      add_header_weights(function, counts, function_analyses);
      summary.addRecord(llvm::InstrProfRecord(list_block_counts(function, counts)));
    }
    if (missing_count != 0) {
      llvm::WithColor::warning() << "blockfreq-annotate: " << missing_count << " of "
                                 << functions.size()
                                 << " functions have no counters, and are not annotated\n";
    }
    if (missing_count == functions.size()) return llvm::PreservedAnalyses::all();
    // LLVM decides by the summary which counts are hot, and ignores them without one.
    module.setProfileSummary(summary.getSummary()->getMD(module.getContext()),
                             llvm::ProfileSummary::PSK_Instr);
    return llvm::PreservedAnalyses::none();
  }

  static bool isRequired() { return true; }  // NOLINT(readability-identifier-naming): LLVM's name

 private:
  using Counts = blockfreq::FlowCounts<AnalysedFunction>;

  /// The entry block comes first, as the summary requires.
  static std::vector<std::uint64_t> list_block_counts(const llvm::Function& function,
                                                      const Counts& counts) {
    std::vector<std::uint64_t> block_counts;
    for (const llvm::BasicBlock& block : function) {
      // LLVM reserves the two largest entry counts as marks.
      block_counts.push_back(std::min(counts.get_block_count(&block).value(), UINT64_MAX - 2));
    }
    return block_counts;
  }

  /// LLVM needs `!irr_loop` to get the frequencies of an irreducible loop right.
  static void add_header_weights(llvm::Function& function, const Counts& counts,
                                 llvm::FunctionAnalysisManager& analyses) {
    auto& frequencies = analyses.getResult<llvm::BlockFrequencyAnalysis>(function);
    for (llvm::BasicBlock& block : function) {
      if (!frequencies.isIrrLoopHeader(&block)) continue;
      block.getTerminator()->setMetadata(
          llvm::LLVMContext::MD_irr_loop,
          llvm::MDBuilder(function.getContext())
              .createIrrLoopHeaderWeight(counts.get_block_count(&block).value()));
    }
  }

  std::vector<std::string> counter_paths_;
};

}  // namespace opt_plugin
