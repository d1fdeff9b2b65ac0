// `print<blockfreq>`: the frequency and count of every block, from the cached analysis.
#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/PrintPasses.h>
#include <llvm/Support/raw_ostream.h>

#include <utility>

#include "analysis.hpp"
#include "names.hpp"

namespace opt_plugin {

/// A pass that shows each function that -filter-print-funcs selects.
template <class View>
struct PrinterPass : llvm::PassInfoMixin<PrinterPass<View>> {
  explicit PrinterPass(View function_view = {}) : view(std::move(function_view)) {}

  llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
    if (llvm::isFunctionInPrintList(function.getName())) view.show(function, analyses);
    return llvm::PreservedAnalyses::all();
  }

  /// Otherwise `optnone` functions are skipped.
  static bool isRequired() { return true; }  // NOLINT(readability-identifier-naming): LLVM's name

  View view;
};

struct ListView {
  static void show(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
    const auto& [graph, profile] = analyses.getResult<FrequencyAnalysis>(function);
    const auto entry_count = blockfreq::read_entry_count(function);
    llvm::buffer_ostream out(llvm::errs());
    out << "block frequencies of " << get_spelling(function) << ":\n";
    for (const auto& [block, name] : llvm::zip(function, get_block_spellings(function))) {
      out << "  " << name << ": " << blockfreq::to_text(profile.frequency(&block)).c_str();
      if (entry_count) {
        out << ", count " << blockfreq::to_text(profile.count(&block, *entry_count)).c_str();
      }
      if (profile.is_endless(&block)) out << ", endless";
      if (profile.is_approximate(&block)) out << ", approximate";
      if (graph.is_guessed(&block)) out << ", guessed branch";
      out << '\n';
    }
  }
};

}  // namespace opt_plugin
