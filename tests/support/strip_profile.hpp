// Hides a measured profile from heuristics, ours and LLVM's alike.
#pragma once

#include <llvm/IR/Module.h>

/// Removes weights, entry counts and irreducible loops' header counts. A profile run also marks the
/// functions that it found hot or cold, so those marks go from every function with a body.
inline void strip_profile(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    function.setMetadata(llvm::LLVMContext::MD_prof, nullptr);
    function.removeFnAttr(llvm::Attribute::Cold);
    function.removeFnAttr(llvm::Attribute::Hot);
    for (llvm::BasicBlock& block : function) {
      for (llvm::Instruction& instruction : block) {
        instruction.setMetadata(llvm::LLVMContext::MD_prof, nullptr);
        instruction.setMetadata(llvm::LLVMContext::MD_irr_loop, nullptr);
      }
    }
  }
}
