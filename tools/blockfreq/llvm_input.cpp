// Converts an LLVM module to `Function`s. No other translation unit includes LLVM.
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/ModuleSlotTracker.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/SourceMgr.h>

#include <blockfreq/adapters/llvm/function.hpp>
#include <blockfreq/adapters/llvm_program.hpp>
#include <blockfreq/estimate.hpp>
#include <cstdlib>
#include <format>
#include <memory>
#include <stdexcept>
#include <utility>

#include "arguments.hpp"
#include "function.hpp"

namespace command {
namespace {

using IrTraits = blockfreq::GraphTraits<llvm::Function>;
using EstimateTraits = blockfreq::GraphTraits<blockfreq::Estimate<llvm::Function>>;

/// The approximate size of the machine code for one IR instruction.
constexpr std::uint32_t bytes_per_instruction = 4;

/// LLVM's readers report some malformed input as a fatal error, after which they cannot continue.
[[noreturn]] void exit_on_fatal_error(void* file_name, const char* reason, bool /*unused*/) {
  llvm::errs() << "blockfreq: error: " << *static_cast<std::string*>(file_name) << ": " << reason
               << '\n';
  std::_Exit(std::to_underlying(ExitStatus::error));
}

std::unique_ptr<llvm::Module> parse_module(const std::string& contents, std::string file_name,
                                           llvm::LLVMContext& context) {
  const llvm::ScopedFatalErrorHandler handler(exit_on_fatal_error, &file_name);
  llvm::SMDiagnostic error;
  auto module = llvm::parseIR(llvm::MemoryBufferRef(contents, file_name), error, context);
  if (module == nullptr) {
    const std::string line = error.getLineNo() > 0 ? std::format(":{}", error.getLineNo()) : "";
    throw std::runtime_error(std::format("{}{}: {}", file_name, line, error.getMessage().str()));
  }
  std::string report;
  llvm::raw_string_ostream stream(report);
  if (llvm::verifyModule(*module, &stream)) {
    throw std::runtime_error(
        std::format("{}: invalid module: {}", file_name, report.substr(0, report.find('\n'))));
  }
  return module;
}

/// `LABEL`, or `LABEL@FILE:LINE` if an instruction of `block` has a source location.
std::string get_block_name(const llvm::BasicBlock& block, llvm::ModuleSlotTracker& slots) {
  std::string label =
      block.hasName() ? block.getName().str() : std::format("%{}", slots.getLocalSlot(&block));
  for (const llvm::Instruction& instruction : block) {
    const llvm::DILocation* const location = instruction.getDebugLoc().get();
    if (location == nullptr || location->getLine() == 0) continue;
    return std::format("{}@{}:{}", label, location->getFilename().str(), location->getLine());
  }
  return label;
}

/// An `invoke` without weights continues at its normal destination: it is not an unweighted branch.
void copy_stored_weights(const llvm::BasicBlock& ir_block, Graph& graph, Graph::Block block) {
  std::size_t index = 0;
  for (const std::uint64_t weight : IrTraits::weights(*ir_block.getParent(), &ir_block)) {
    graph.set_weight(block, index++, weight);
  }
  const bool is_invoke = llvm::isa<llvm::InvokeInst>(ir_block.getTerminator());
  if (graph.successors(block).size() == 1 || (is_invoke && is_unweighted_branch(graph, block))) {
    graph.set_weight(block, 0, 1);
  }
}

/// Converts the functions of one module, and derives from its calls what `Function` stores.
class ModuleConverter {
 public:
  explicit ModuleConverter(const llvm::Module& module) : module_(module), slots_(&module, false) {}

  std::vector<Function> convert() && {
    const auto call_graph = blockfreq::read_call_graph(
        module_, [&](const llvm::Function& function) { return add_function(function); },
        {.outside_calls = Count(1)});
    const auto program_counts = blockfreq::count_entries(call_graph);
    for (const auto& [ir_function, index] : function_indices_) {
      Function& function = functions_[index];
      if (function.text.entry_count) {
        const CallTotal calls = call_totals_.lookup(ir_function);
        function.measured_call_count = calls.measured_count;
        function.are_all_calls_measured =
            !calls.has_unmeasured_call && blockfreq::all_callers_are_known(*ir_function);
      } else if (const auto entries = program_counts.entries(ir_function).expected()) {
        function.estimated_entry_count = entries->to_double();
      }
    }
    return std::move(functions_);
  }

 private:
  struct CallTotal {
    ExecutionCount measured_count = 0;
    bool has_unmeasured_call = false;
  };

  /// The part of `Profile` that `read_call_graph` calls, so that the solver is compiled only once.
  struct BlockFrequencies {
    blockfreq::BlockFrequency frequency(const llvm::BasicBlock* block) const {
      return values.lookup(block);
    }
    llvm::DenseMap<const llvm::BasicBlock*, blockfreq::BlockFrequency> values;
  };

  BlockFrequencies add_function(const llvm::Function& ir_function) {
    function_indices_.emplace_back(&ir_function, functions_.size());
    Function& function = functions_.emplace_back(convert_function(ir_function));
    const Counts per_call = compute_counts(function);
    const std::optional<Count> entry_count = blockfreq::read_entry_count(ir_function);
    function.text.entry_count = entry_count;
    const bool is_measured =
        entry_count && (entry_count->is_zero() ||
                        (per_call.estimated_branches.empty() && per_call.endless_regions.empty()));

    BlockFrequencies frequencies;
    for (std::size_t index = 0; const llvm::BasicBlock& block : ir_function) {
      const ExecutionCount frequency = per_call.blocks[index++];
      frequencies.values[&block] =
          blockfreq::BlockFrequency::from_double(static_cast<double>(frequency)).value();
      for (const llvm::Instruction& instruction : block) {
        const auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
        if (call == nullptr) continue;
        CallTotal& total = call_totals_[call->getCalledOperand()->stripPointerCastsAndAliases()];
        total.measured_count += is_measured ? frequency * entry_count->value() : 0;
        total.has_unmeasured_call |= !is_measured;
      }
    }
    return frequencies;
  }

  Function convert_function(const llvm::Function& ir_function) {
    Function function;
    TextFunction& text = function.text;
    text.name = ir_function.hasName()
                    ? llvm::GlobalValue::dropLLVMManglingEscape(ir_function.getName()).str()
                    : std::format("@{}", unnamed_function_count_++);
    slots_.incorporateFunction(ir_function);
    llvm::DenseMap<const llvm::BasicBlock*, Graph::Block> blocks;
    for (const llvm::BasicBlock& block : ir_function) {
      blocks[&block] = text.graph.add_block();
      text.blocks.push_back({.name = get_block_name(block, slots_)});
      function.block_sizes.push_back(bytes_per_instruction *
                                     static_cast<std::uint32_t>(block.size()));
    }
    for (const llvm::BasicBlock& block : ir_function) {
      for (const llvm::BasicBlock* target : IrTraits::successors(ir_function, &block)) {
        text.graph.add_edge(blocks[&block], blocks[target]);
      }
      copy_stored_weights(block, text.graph, blocks[&block]);
    }

    const auto estimate = blockfreq::estimate(ir_function);
    Graph& estimated_graph = function.estimated_graph.emplace(text.graph);
    for (const llvm::BasicBlock& block : ir_function) {
      if (!is_unweighted_branch(text.graph, blocks[&block])) continue;
      for (std::size_t i = 0; const auto weight : EstimateTraits::weights(estimate, &block)) {
        estimated_graph.set_weight(blocks[&block], i++, weight);
      }
    }
    return function;
  }

  const llvm::Module& module_;
  llvm::ModuleSlotTracker slots_;
  std::vector<Function> functions_;
  std::vector<std::pair<const llvm::Function*, std::size_t>> function_indices_;
  llvm::DenseMap<const llvm::Value*, CallTotal> call_totals_;
  std::size_t unnamed_function_count_ = 0;
};

}  // namespace

std::vector<Function> read_llvm_module(const std::string& contents, const std::string& file_name) {
  llvm::LLVMContext context;
  const auto module = parse_module(contents, file_name, context);
  return ModuleConverter(*module).convert();
}

}  // namespace command
