// Places the counters of a module. The instrumenting and the annotating pass must agree on them.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/ProfileData/InstrProf.h>
#include <llvm/Support/MD5.h>

#include <blockfreq/adapters/llvm/function.hpp>
#include <blockfreq/counts.hpp>
#include <cstdint>
#include <vector>

namespace opt_plugin {

/// Finds the calls that may end the program or `longjmp`. The adapter relies on `willreturn`, which
/// LLVM withholds from every function with a loop that it cannot bound, and from most of the C
/// library. Each call that is wrongly suspected costs a counter.
class ExitAnalysis {
 public:
  explicit ExitAnalysis(const llvm::Module& module) : library_(module.getTargetTriple()) {
    llvm::DenseMap<const llvm::Function*, std::vector<const llvm::Function*>> callers;
    std::vector<const llvm::Function*> worklist;
    const auto mark_exiting = [&](const llvm::Function* function) {
      if (exiting_functions_.insert(function).second) worklist.push_back(function);
    };
    for (const llvm::Function& function : module) {
      for (const llvm::Instruction& instruction : llvm::instructions(function)) {
        const auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
        if (call == nullptr || call->willReturn()) continue;
        if (has_visible_callee(*call)) callers[call->getCalledFunction()].push_back(&function);
        if (may_exit(*call)) mark_exiting(&function);
      }
    }
    while (!worklist.empty()) {
      const llvm::Function* const callee = worklist.back();
      worklist.pop_back();
      for (const llvm::Function* caller : callers[callee]) mark_exiting(caller);
    }
  }

  /// Whether the call may do anything but return or unwind.
  bool may_exit(const llvm::CallBase& call) const {
    if (call.willReturn()) return false;
    if (has_visible_callee(call)) return exiting_functions_.contains(call.getCalledFunction());
    return !is_returning_library_call(call);
  }

 private:
  static bool has_visible_callee(const llvm::CallBase& call) {
    const llvm::Function* const callee = call.getCalledFunction();
    return callee != nullptr && !callee->isDeclaration() && !callee->isInterposable();
  }

  /// Of the library functions that LLVM knows, `qsort` calls back and `exec` replaces the process.
  bool is_returning_library_call(const llvm::CallBase& call) const {
    const llvm::Function* const callee = call.getCalledFunction();
    llvm::LibFunc function{};
    if (callee == nullptr || call.doesNotReturn() ||
        !llvm::TargetLibraryInfo(library_).getLibFunc(*callee, function)) {
      return false;
    }
    return function != llvm::LibFunc_qsort && !callee->getName().starts_with("exec");
  }

  llvm::TargetLibraryInfoImpl library_;
  llvm::DenseSet<const llvm::Function*> exiting_functions_;
};

/// A function as a graph, with the calls that may not return taken from an ExitAnalysis.
struct AnalysedFunction {
  operator const llvm::Function&() const { return *function; }  // NOLINT(*-explicit-*)

  llvm::Function* function;
  const ExitAnalysis* exits;
};

}  // namespace opt_plugin

template <>
struct blockfreq::GraphTraits<opt_plugin::AnalysedFunction> : GraphTraits<llvm::Function> {
  /// The pass splits an unwind edge by copying its landing pad. Otherwise the edges of invokes that
  /// share a landing pad and may exit could not be counted.
  static bool can_split_edge(const llvm::Function& function, Block block,
                             std::size_t successor_index) {
    return block->getTerminator()
               ->getSuccessor(static_cast<unsigned>(successor_index))
               ->isLandingPad() ||
           GraphTraits<llvm::Function>::can_split_edge(function, block, successor_index);
  }

  static bool may_not_return(const opt_plugin::AnalysedFunction& graph, Block block) {
    return llvm::any_of(*block, [&](const llvm::Instruction& instruction) {
      const auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      return call != nullptr && (graph.exits->may_exit(*call) ||
                                 (llvm::isa<llvm::CallInst>(call) && !call->doesNotThrow()));
    });
  }
};

namespace opt_plugin {

struct PlacedFunction {
  AnalysedFunction graph;
  /// Of the name that LLVM's profiles use, which includes the file name of a local function.
  std::uint64_t name_hash;
  blockfreq::CounterPlacement<AnalysedFunction> placement;
};

/// A coroutine does not conserve flow until it is split, and a `catchswitch` block can hold no
/// counter.
inline bool can_instrument(const llvm::Function& function) {
  if (function.isDeclaration() || !function.hasName() || function.isPresplitCoroutine())
    return false;
  for (const auto attribute :
       {llvm::Attribute::Naked, llvm::Attribute::NoProfile, llvm::Attribute::SkipProfile}) {
    if (function.hasFnAttribute(attribute)) return false;
  }
  return llvm::none_of(function, [](const llvm::BasicBlock& block) {
    return llvm::isa<llvm::CatchSwitchInst>(block.getTerminator());
  });
}

/// The result refers to `exits`.
inline std::vector<PlacedFunction> place_module_counters(llvm::Module& module,
                                                         const ExitAnalysis& exits) {
  std::vector<PlacedFunction> functions;
  for (llvm::Function& function : module) {
    if (!can_instrument(function)) continue;
    const AnalysedFunction graph{&function, &exits};
    functions.push_back(
        {graph, llvm::MD5Hash(llvm::getIRPGOFuncName(function)), blockfreq::place_counters(graph)});
  }
  return functions;
}

}  // namespace opt_plugin
