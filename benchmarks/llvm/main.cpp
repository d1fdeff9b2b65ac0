// Times the LLVM adapters beside LLVM's own analyses:  llvm_benchmark [OPTIONS] FILE...
//
// A file is IR (`.bc` or `.ll`) or machine code (`.mir`).
#include <llvm/CodeGen/MachineBlockFrequencyInfo.h>
#include <llvm/CodeGen/MachineBranchProbabilityInfo.h>
#include <llvm/CodeGen/MachineDominators.h>
#include <llvm/CodeGen/MachineLoopInfo.h>

#include <blockfreq/adapters/llvm.hpp>
#include <blockfreq/adapters/llvm_machine.hpp>
#include <cstdio>
#include <print>

#include "modules.hpp"
#include "support/mir_file.hpp"

namespace {

/// A machine function with what MachineBlockFrequencyInfo takes as given.
struct AnalysedMachineFunction {
  explicit AnalysedMachineFunction(llvm::MachineFunction& body)
      : function(body), dominators(body), loops(dominators) {}

  std::uint64_t llvm_frequencies() const {
    const llvm::MachineBranchProbabilityInfo probabilities;
    return llvm::MachineBlockFrequencyInfo(function, probabilities, loops)
        .getEntryFreq()
        .getFrequency();
  }

  llvm::MachineFunction& function;
  llvm::MachineDominatorTree dominators;
  llvm::MachineLoopInfo loops;
};

class MachineInputs {
 public:
  explicit MachineInputs(const std::vector<std::string>& paths) {
    for (const std::string& path : paths) {
      const MirFile& file = files_.emplace_back(path);
      Row<AnalysedMachineFunction> row{llvm::sys::path::stem(path).str()};
      for (const llvm::Function& source : *file.module) {
        llvm::MachineFunction* const function = file.functions->getMachineFunction(source);
        if (function != nullptr && !function->empty()) row.add(functions_.emplace_back(*function));
      }
      if (row.blocks != 0) rows_.push_back(row);
    }
    add_rows_by_size(rows_);
  }

  const std::vector<Row<AnalysedMachineFunction>>& rows() const { return rows_; }

 private:
  std::deque<MirFile> files_;
  std::deque<AnalysedMachineFunction> functions_;
  std::vector<Row<AnalysedMachineFunction>> rows_;
};

void add_timings(const IrInputs& ir, const MachineInputs& machine) {
  const auto propagate = [](const auto& input) { return blockfreq::propagate(input.function); };
  const auto propagate_probabilities = [](const auto& input) {
    return blockfreq::propagate(
        blockfreq::FunctionWithProbabilities(input.function, input.probabilities));
  };
  for (const auto& row : ir.rows()) {
    row.compare("alone", propagate, llvm_frequencies);
    row.compare("total", propagate, llvm_total);
    row.compare("probabilities", propagate_probabilities, llvm_frequencies);
  }
  for (const auto& row : machine.rows()) {
    row.compare("machine alone", propagate,
                [](const auto& input) { return input.llvm_frequencies(); });
    row.compare("machine total", propagate, [](const auto& input) {
      return AnalysedMachineFunction(input.function).llvm_frequencies();
    });
  }
}

void print_tables(const IrInputs& ir, const MachineInputs& machine, const Timings& timings) {
  if (!ir.rows().empty()) {
    std::println(
        "| IR | Blocks | Ours, ns per block | Alone | In total | Alone, from probabilities |");
    std::println("|---|--:|--:|--:|--:|--:|");
  }
  for (const auto& row : ir.rows()) {
    std::println("| {} | {} | {:.0f} | {:.1f} | {:.1f} | {:.1f} |", row.name, row.blocks,
                 row.nanoseconds_per_block(timings, "alone"), row.get_speedup(timings, "alone"),
                 row.get_speedup(timings, "total"), row.get_speedup(timings, "probabilities"));
  }
  if (!machine.rows().empty()) {
    std::println("\n| Machine code | Blocks | Ours, ns per block | Alone | In total |");
    std::println("|---|--:|--:|--:|--:|");
  }
  for (const auto& row : machine.rows()) {
    std::println("| {} | {} | {:.0f} | {:.1f} | {:.1f} |", row.name, row.blocks,
                 row.nanoseconds_per_block(timings, "machine alone"),
                 row.get_speedup(timings, "machine alone"),
                 row.get_speedup(timings, "machine total"));
  }
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (argc < 2) throw std::runtime_error("usage: llvm_benchmark [OPTIONS] FILE.{bc,ll,mir}...");
  std::vector<std::string> ir_paths;
  std::vector<std::string> machine_paths;
  for (const llvm::StringRef path : llvm::ArrayRef(argv + 1, argv + argc)) {
    (path.ends_with(".mir") ? machine_paths : ir_paths).push_back(path.str());
  }
  const IrInputs ir(ir_paths);
  const MachineInputs machine(machine_paths);
  add_timings(ir, machine);
  Timings timings;
  benchmark::RunSpecifiedBenchmarks(&timings);
  print_tables(ir, machine, timings);
} catch (const std::runtime_error& error) {
  std::println(stderr, "{}", error.what());
  return 1;
}
