// Lists the hottest functions and blocks of an LLVM module, given as bitcode or as text.
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/raw_ostream.h>

#include <blockfreq/adapters/llvm.hpp>
#include <blockfreq/adapters/llvm_program.hpp>
#include <cstddef>
#include <functional>
#include <iterator>
#include <map>
#include <string>

using namespace blockfreq;

namespace {

constexpr std::size_t lines_per_list = 10;

struct Line {
  Heat heat;
  const llvm::Function* function;
  /// Null for the whole function.
  const llvm::BasicBlock* block;
};

/// The hottest first, and equals in the order of the module.
using Ranking = std::multimap<Count, Line, std::greater<>>;

void offer(Ranking& ranking, Count count, Line line) {
  ranking.emplace(count, line);
  if (ranking.size() > lines_per_list) ranking.erase(std::prev(ranking.end()));
}

void print_hottest(const char* title, const Ranking& ranking,
                   const ProgramCounts<const llvm::Function*>& counts) {
  llvm::outs() << '\n' << title << '\n';
  for (const auto& [count, line] : ranking) {
    const EntryCount entries = counts.entries(line.function);
    const bool or_more = entries.is_lower_bound() || count.saturated();
    const std::string number = (or_more ? ">=" : "") + std::to_string(count.value());
    llvm::outs() << llvm::format("%20s  %-9s  ", number.c_str(), name_of(line.heat));
    line.function->printAsOperand(llvm::outs(), false);
    if (line.block != nullptr) line.block->printAsOperand(llvm::outs() << ' ', false);
    if (entries.is_capped()) llvm::outs() << " (capped)";
    llvm::outs() << '\n';
  }
}

void report(const llvm::Module& module) {
  const bool measured = llvm::any_of(module, [](const llvm::Function& function) {
    return read_entry_count(function).has_value();
  });
  llvm::outs() << (measured ? "Counts are from the module's profile.\n"
                            : "No profile: counts are guesses, for 1000 calls of each function "
                              "that others can call.\n");

  std::map<const llvm::Function*, Estimate<llvm::Function>> estimates;
  std::map<const llvm::Function*, Profile<Estimate<llvm::Function>>> profiles;
  const auto profile_of = [&](const llvm::Function& function) -> const auto& {
    const auto& guessed = estimates.emplace(&function, estimate(function)).first->second;
    return profiles.emplace(&function, propagate(guessed)).first->second;
  };
  ModuleRoots roots;
  if (!measured) roots.outside_calls = Count(1000);
  auto graph = read_call_graph(module, profile_of, roots);
  for (const llvm::Function& function : module) {
    // Nothing tells where indirect calls go, so they come on top of the guess.
    if (!measured && function.hasAddressTaken()) graph.add_root(&function, std::nullopt);
  }
  const auto counts = count_entries(graph);

  CountSummary summary;
  for (const auto& [function, profile] : profiles) summary.add(profile, counts.entries(function));
  const Hotness hotness(summary);

  Ranking functions;
  Ranking blocks;
  std::size_t ran = 0;
  std::size_t never_ran = 0;
  std::size_t no_data = 0;
  std::size_t guessed_branches = 0;
  for (const llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    const auto& profile = profiles.at(&function);
    const EntryCount entries = counts.entries(&function);
    const Heat heat = hotness.of_function(profile, entries);
    if (!entries.has_data() || heat == Heat::never_ran) {
      ++(entries.has_data() ? never_ran : no_data);
      continue;
    }
    const auto& guessed = estimates.at(&function);
    Count total;
    for (const llvm::BasicBlock& block : function) {
      const Count count = *entries.count_at(profile.frequency(&block));
      offer(blocks, count, {hotness.of_block(profile, &block, entries), &function, &block});
      total += count;
      if (!count.is_zero() && guessed.is_guessed(&block)) ++guessed_branches;
    }
    ++ran;
    offer(functions, total, {heat, &function, nullptr});
  }

  llvm::outs() << "Functions: " << ran << (measured ? " ran, " : " reachable, ") << never_ran
               << (measured ? " never ran, " : " unreachable, ") << no_data
               << " without data. Capped recursions: " << counts.capped_component_count() << ".\n";
  if (measured && guessed_branches != 0) {
    llvm::outs() << "Branches that ran but have no weights, and were guessed: " << guessed_branches
                 << ".\n";
  }
  if (!hotness.hot_threshold()) return;
  llvm::outs() << "Hot from " << hotness.hot_threshold()->value() << ", cold up to "
               << hotness.cold_threshold()->value() << ".\n";
  print_hottest("Functions, by executions of their blocks:", functions, counts);
  print_hottest("Blocks:", blocks, counts);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    llvm::errs() << "usage: hot_program FILE.bc\n";
    return 2;
  }
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  const auto module = llvm::parseIRFile(argv[1], error, context);
  if (module == nullptr) error.print("hot_program", llvm::errs());
  if (module == nullptr || llvm::verifyModule(*module, &llvm::errs())) return 1;
  report(*module);
}
