// `blockfreq-instrument`: adds counters to a module, and registers them with the runtime.
#pragma once

#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PassManager.h>
#include <llvm/Support/Error.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <cstdint>
#include <vector>

#include "counter_file.hpp"
#include "placement.hpp"

namespace opt_plugin {

inline constexpr llvm::StringLiteral counter_array_name = "blockfreq.counters";

/// Ends the program if `module` has counters: they have changed its CFGs.
inline void require_uninstrumented(const llvm::Module& module, llvm::StringRef pass_name) {
  if (module.getNamedGlobal(counter_array_name) == nullptr) return;
  llvm::reportFatalUsageError(pass_name + ": the module " + module.getName() +
                              " is already instrumented");
}

class InstrumentPass : public llvm::PassInfoMixin<InstrumentPass> {
 public:
  static llvm::PreservedAnalyses run(llvm::Module& module,
                                     llvm::ModuleAnalysisManager& /*analyses*/) {
    require_uninstrumented(module, "blockfreq-instrument");
    const ExitAnalysis exits(module);
    const std::vector<PlacedFunction> functions = place_module_counters(module, exits);
    if (functions.empty()) return llvm::PreservedAnalyses::all();

    llvm::GlobalVariable* const counters = add_counter_array(module, functions);
    std::uint64_t word_index = 0;
    for (const PlacedFunction& function : functions) {
      word_index += RecordHeader::size;
      for (const auto& counter : function.placement.get_counters()) {
        add_increment(prepare_insertion_point(counter), counters, word_index++);
      }
    }
    drop_memory_attributes(module);
    add_registration(module, counters, word_index);
    return llvm::PreservedAnalyses::none();
  }

  static bool isRequired() { return true; }  // NOLINT(readability-identifier-naming): LLVM's name

 private:
  static llvm::GlobalVariable* add_counter_array(llvm::Module& module,
                                                 const std::vector<PlacedFunction>& functions) {
    std::vector<std::uint64_t> words;
    for (const PlacedFunction& function : functions) {
      const std::size_t start = words.size();
      const std::size_t counter_count = function.placement.get_counters().size();
      words.resize(start + RecordHeader::size + counter_count);
      words[start + RecordHeader::name_hash] = function.name_hash;
      words[start + RecordHeader::placement_hash] = function.placement.get_hash();
      words[start + RecordHeader::counter_count] = counter_count;
    }
    return add_global(module, llvm::ConstantDataArray::get(module.getContext(), words),
                      counter_array_name);
  }

  static llvm::GlobalVariable* add_global(llvm::Module& module, llvm::Constant* initializer,
                                          llvm::StringRef name) {
    return new llvm::GlobalVariable(module, initializer->getType(), /*isConstant=*/false,
                                    llvm::GlobalValue::InternalLinkage, initializer, name);
  }

  /// Returns the new block on the edge.
  static llvm::BasicBlock* split_edge(llvm::BasicBlock* source, unsigned successor_index) {
    llvm::BasicBlock* const target = source->getTerminator()->getSuccessor(successor_index);
    if (target->isLandingPad()) return llvm::SplitBlockPredecessors(target, {source}, ".counter");
    return llvm::SplitKnownCriticalEdge(source->getTerminator(), successor_index);
  }

  /// Splits the counter's edge if it has to.
  template <class Counter>
  static llvm::BasicBlock::iterator prepare_insertion_point(const Counter& counter) {
    // The pass owns the module, and so its blocks.
    auto* block = const_cast<llvm::BasicBlock*>(counter.block);
    if (!counter.successor_index) return block->getFirstInsertionPt();
    if (counter.requires_split)
      block = split_edge(block, static_cast<unsigned>(*counter.successor_index));
    return block->getTerminator()->getIterator();
  }

  static void add_increment(llvm::BasicBlock::iterator insertion_point,
                            llvm::GlobalVariable* counters, std::uint64_t word_index) {
    llvm::IRBuilder<> builder(insertion_point->getParent(), insertion_point);
    llvm::Value* const address =
        builder.CreateConstInBoundsGEP1_64(builder.getInt64Ty(), counters, word_index);
    llvm::Value* const count = builder.CreateLoad(builder.getInt64Ty(), address);
    builder.CreateStore(builder.CreateAdd(count, builder.getInt64(1)), address);
  }

  /// An instrumented function writes to memory. If its attributes denied that, later passes would
  /// merge its calls, or keep a counter in a register across them.
  static void drop_memory_attributes(llvm::Module& module) {
    llvm::AttributeMask attributes;
    attributes.addAttribute(llvm::Attribute::Memory).addAttribute(llvm::Attribute::Speculatable);
    for (llvm::Function& function : module) {
      if (function.isDeclaration()) continue;
      function.removeFnAttrs(attributes);
      for (llvm::User* const user : function.users()) {
        if (auto* const call = llvm::dyn_cast<llvm::CallBase>(user))
          call->removeFnAttrs(attributes);
      }
    }
  }

  /// Passes the runtime's `ModuleCounters` to it from a constructor.
  static void add_registration(llvm::Module& module, llvm::GlobalVariable* counters,
                               std::uint64_t word_count) {
    llvm::IRBuilder<> builder(module.getContext());
    llvm::Constant* const fields = llvm::ConstantStruct::getAnon(
        {llvm::Constant::getNullValue(builder.getPtrTy()), counters, builder.getInt64(word_count)});
    llvm::Function* const constructor =
        llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), /*isVarArg=*/false),
                               llvm::GlobalValue::InternalLinkage, "blockfreq.register", module);
    builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", constructor));
    builder.CreateCall(module.getOrInsertFunction("blockfreq_register_counters",
                                                  builder.getVoidTy(), builder.getPtrTy()),
                       {add_global(module, fields, "blockfreq.module")});
    builder.CreateRetVoid();
    llvm::appendToGlobalCtors(module, constructor, /*Priority=*/0);
  }
};

}  // namespace opt_plugin
