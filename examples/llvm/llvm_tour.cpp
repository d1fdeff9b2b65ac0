// The code of docs/llvm.md.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <blockfreq/adapters/llvm.hpp>
#include <blockfreq/adapters/llvm_machine.hpp>
#include <cassert>

void print_counts(const llvm::Function& function) {
  const auto profile = blockfreq::propagate(blockfreq::estimate(function));
  const auto entry_count = blockfreq::read_entry_count(function);
  for (const llvm::BasicBlock& block : function) {
    llvm::outs() << block.getName() << ": " << to_text(profile.frequency(&block)).c_str();
    if (entry_count)
      llvm::outs() << ", " << profile.count(&block, *entry_count).value() << " in all";
    llvm::outs() << '\n';
  }
}

auto propagate_llvm_probabilities(const llvm::Function& function,
                                  const llvm::BranchProbabilityInfo& info) {
  return blockfreq::propagate(blockfreq::FunctionWithProbabilities(function, info));
}

auto propagate_machine_code(const llvm::MachineFunction& function) {
  return blockfreq::propagate(function);
}

llvm::BasicBlock* split_edge(llvm::Function& function, blockfreq::Profile<llvm::Function>& profile,
                             llvm::BasicBlock* source, unsigned index) {
  auto plan = blockfreq::plan_split_edge(function, profile, source, index);
  if (!plan) return nullptr;
  llvm::BasicBlock* const middle = llvm::SplitCriticalEdge(source->getTerminator(), index);
  if (middle == nullptr) return nullptr;
  const auto store = [&](auto block, auto weights) {
    blockfreq::store_weights(function, block, weights);
  };
  if (!plan.commit(profile, {middle}, store).exact()) blockfreq::propagate_again(function, profile);
  return middle;
}

int main() {
  const char* const text = R"(
    define void @f(i1 %again) !prof !{!"function_entry_count", i64 100} {
    entry:
      br label %loop
    loop:
      br i1 %again, label %loop, label %done, !prof !{!"branch_weights", i32 700, i32 100}
    done:
      ret void
    })";
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  const auto module = llvm::parseAssemblyString(text, error, context);
  llvm::Function& function = *module->getFunction("f");
  llvm::BasicBlock* const loop = function.front().getSingleSuccessor();
  print_counts(function);

  const llvm::LoopInfo loops((llvm::DominatorTree(function)));
  const llvm::BranchProbabilityInfo info(function, loops);
  assert(propagate_llvm_probabilities(function, info).frequency(loop).to_double() == 8);

  auto profile = blockfreq::propagate(function);
  [[maybe_unused]] const llvm::BasicBlock* const latch = split_edge(function, profile, loop, 0);
  assert(profile.frequency(latch).to_double() == 7);
  assert(blockfreq::verify(function, profile).ok());
}
