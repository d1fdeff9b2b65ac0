// An `opt` plugin: its options and the names of its passes. See docs/opt-plugin.md.
//
// The headers beside this file each do one job. They form one translation unit, because LLVM's
// headers take most of the time to compile.
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/CommandLine.h>

#include <initializer_list>
#include <memory>
#include <string>

#include "analysis.hpp"
#include "audit/audit.hpp"
#include "counters/annotate.hpp"
#include "counters/instrument.hpp"
#include "dumps.hpp"
#include "printer.hpp"

namespace opt_plugin {
namespace {

namespace cl = llvm::cl;

cl::OptionCategory category("blockfreq options");
cl::opt<std::string> dump_directory("blockfreq-dump-dir", cl::cat(category),
                                    cl::value_desc("directory"),
                                    cl::desc("Dump each function to a file in this directory"));
cl::list<std::string> counter_paths("blockfreq-counters", cl::cat(category), cl::CommaSeparated,
                                    cl::value_desc("files"),
                                    cl::desc("The counter files that blockfreq-annotate adds up"));
cl::list<std::string> audited_passes(
    "blockfreq-audit", cl::cat(category), cl::CommaSeparated, cl::value_desc("passes"),
    cl::desc("Report calls whose frequency these passes change; 'all' means every pass"));
cl::opt<double> audit_tolerance("blockfreq-audit-tolerance", cl::cat(category), cl::init(0.01),
                                cl::desc("The relative change to ignore (default 0.01)"));
cl::opt<bool> audit_summary("blockfreq-audit-summary", cl::cat(category),
                            cl::desc("Print the totals of each audited pass at the end"));

void register_passes(llvm::PassBuilder& builder) {
  builder.registerAnalysisRegistrationCallback([](llvm::FunctionAnalysisManager& analyses) {
    analyses.registerPass([] { return FrequencyAnalysis(); });
  });
  builder.registerPipelineParsingCallback(
      [target = std::make_shared<DumpTarget>(dump_directory)](
          llvm::StringRef name, llvm::FunctionPassManager& passes,
          llvm::ArrayRef<llvm::PassBuilder::PipelineElement> inner) {
        if (!inner.empty()) return false;
        if (name == "print<blockfreq>") {
          passes.addPass(PrinterPass<ListView>());
        } else if (name == "blockfreq-text") {
          passes.addPass(PrinterPass(TextView{target}));
        } else if (name == "blockfreq-dot") {
          passes.addPass(PrinterPass(DotView{target}));
        } else {
          return llvm::parseAnalysisUtilityPasses<FrequencyAnalysis>("blockfreq", name, passes);
        }
        return true;
      });
  builder.registerPipelineParsingCallback(
      [](llvm::StringRef name, llvm::ModulePassManager& passes,
         llvm::ArrayRef<llvm::PassBuilder::PipelineElement> inner) {
        if (!inner.empty()) return false;
        if (name == "blockfreq-instrument") {
          passes.addPass(InstrumentPass());
        } else if (name == "blockfreq-annotate") {
          if (counter_paths.empty())
            llvm::reportFatalUsageError("blockfreq-annotate needs -blockfreq-counters=<files>");
          passes.addPass(AnnotatePass(counter_paths));
        } else {
          return false;
        }
        return true;
      });
  if (llvm::PassInstrumentationCallbacks* callbacks = builder.getPassInstrumentationCallbacks()) {
    callbacks->addClassToPassName(InstrumentPass::name(), "blockfreq-instrument");
    callbacks->addClassToPassName(AnnotatePass::name(), "blockfreq-annotate");
    callbacks->addClassToPassName(FrequencyAnalysis::name(), "blockfreq");
    callbacks->addClassToPassName(PrinterPass<ListView>::name(), "print<blockfreq>");
    callbacks->addClassToPassName(PrinterPass<TextView>::name(), "blockfreq-text");
    callbacks->addClassToPassName(PrinterPass<DotView>::name(), "blockfreq-dot");
  }
}

void register_audit(llvm::PassBuilder& builder) {
  if (audited_passes.empty()) {
    for (const cl::Option* option :
         std::initializer_list<const cl::Option*>{&audit_summary, &audit_tolerance}) {
      if (option->getNumOccurrences() == 0) continue;
      llvm::reportFatalUsageError("-" + option->ArgStr + " needs -blockfreq-audit=<passes>");
    }
    return;
  }
  if (builder.getPassInstrumentationCallbacks() == nullptr) {
    llvm::reportFatalUsageError("-blockfreq-audit: this tool does not instrument its passes");
  }
  const auto tolerance = blockfreq::Ratio::from_double(audit_tolerance);
  if (!tolerance || *tolerance >= blockfreq::Ratio::one()) {
    llvm::reportFatalUsageError("-blockfreq-audit-tolerance must be at least 0 and less than 1");
  }
  Audit::install(builder, {audited_passes, *tolerance, audit_summary});
}

}  // namespace
}  // namespace opt_plugin

// NOLINTNEXTLINE(readability-identifier-naming): LLVM's name
extern "C" LLVM_ATTRIBUTE_WEAK llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "blockfreq", LLVM_VERSION_STRING,
          [](llvm::PassBuilder& builder) {
            opt_plugin::register_passes(builder);
            opt_plugin::register_audit(builder);
          }};
}
