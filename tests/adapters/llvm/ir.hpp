// IR for the tests, from text.
#pragma once

#include <doctest/doctest.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueSymbolTable.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

#include <blockfreq/adapters/llvm.hpp>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "support/misuse.hpp"

using namespace blockfreq;
using Integers = std::vector<std::uint64_t>;

/// A function `f(i1 %c, i32 %n, ptr %p)`, which need not pass the verifier.
struct Ir {
  explicit Ir(const std::string& body, const std::string& attachments = "",
              const std::string& result = "void") {
    const std::string text = "declare void @g()\ndeclare i32 @personality(...)\ndefine " + result +
                             " @f(i1 %c, i32 %n, ptr %p) personality ptr @personality " +
                             attachments + " {\n" + body + "\n}";
    llvm::SMDiagnostic error;
    module = llvm::parseAssemblyString(text, error, context);
    INFO(error.getMessage().str());
    REQUIRE(module != nullptr);
  }

  llvm::Function& function() const { return *module->getFunction("f"); }
  bool is_valid() const { return !llvm::verifyModule(*module, &llvm::errs()); }

  llvm::BasicBlock* operator[](llvm::StringRef name) const {
    return llvm::cast<llvm::BasicBlock>(function().getValueSymbolTable()->lookup(name));
  }

  double get_frequency(llvm::StringRef name) const {
    return propagate(function()).frequency((*this)[name]).to_double();
  }

  /// What LLVM prints for the `!prof` of a block's terminator.
  std::string print_prof(llvm::StringRef name) const {
    const llvm::MDNode* node = (*this)[name]->back().getMetadata(llvm::LLVMContext::MD_prof);
    if (node == nullptr) return "none";
    std::string text;
    llvm::raw_string_ostream stream(text);
    node->print(stream);
    return text.substr(text.find("!{"));
  }

  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
};

inline std::string attach_prof(const std::string& operands) {
  return operands == "none" ? "" : ", !prof !{" + operands + "}";
}

inline std::string make_branch(const std::string& prof) {
  return "entry: br i1 %c, label %a, label %b" + attach_prof(prof) + "\na: ret void\nb: ret void";
}

inline std::string make_invoke(const std::string& prof) {
  return "entry: invoke void %p() to label %a unwind label %b" + attach_prof(prof) +
         "\na: ret void\nb: landingpad i32 cleanup\nret void";
}

inline std::string make_switch(const std::string& prof) {
  return "entry: switch i32 %n, label %a [i32 1, label %b i32 2, label %a]" + attach_prof(prof) +
         "\na: ret void\nb: ret void";
}

inline constexpr const char* funclets = R"(
  entry: invoke void @g() to label %done unwind label %pick, !prof !{!"branch_weights", i32 3, i32 1}
  pick: %s = catchswitch within none [label %catch] unwind label %clean
  catch: %t = catchpad within %s []
    catchret from %t to label %done
  clean: %u = cleanuppad within none []
    cleanupret from %u unwind to caller
  done: ret void)";

inline constexpr const char* ten_trips = R"(
  entry: br label %loop
  loop: br i1 %c, label %loop, label %done, !prof !{!"branch_weights", i32 9, i32 1}
  done: ret void)";

template <class G>
Integers get_weights(const G& graph, BlockOf<G> block) {
  Integers weights;
  for (const std::uint64_t weight : GraphTraits<G>::weights(graph, block))
    weights.push_back(weight);
  return weights;
}

struct Probabilities {
  explicit Probabilities(llvm::Function& function)
      : dominators(function), loops(dominators), info(function, loops), graph(function, info) {}

  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::BranchProbabilityInfo info;
  FunctionWithProbabilities graph;
};
