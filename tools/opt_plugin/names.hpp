// Functions and blocks as a .ll file spells them: quoted and escaped, or else numbered.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Support/raw_ostream.h>

#include <string>
#include <vector>

namespace opt_plugin {

inline std::string get_spelling(const llvm::Value& value) {
  std::string text;
  llvm::raw_string_ostream out(text);
  value.printAsOperand(out, /*PrintType=*/false);
  return text;
}

/// The function's own name, for output that does its own escaping.
inline std::string get_plain_name(const llvm::Function& function) {
  return function.hasName() ? function.getName().str() : get_spelling(function);
}

/// One for each block, in order. LLVM would walk the whole module to number an unnamed one.
inline std::vector<std::string> get_block_spellings(const llvm::Function& function) {
  unsigned next_number = 0;
  for (const llvm::Argument& argument : function.args()) {
    if (!argument.hasName()) ++next_number;
  }
  std::vector<std::string> spellings;
  for (const llvm::BasicBlock& block : function) {
    spellings.push_back(block.hasName() ? get_spelling(block)
                                        : "%" + std::to_string(next_number++));
    for (const llvm::Instruction& instruction : block) {
      if (!instruction.hasName() && !instruction.getType()->isVoidTy()) ++next_number;
    }
  }
  return spellings;
}

}  // namespace opt_plugin
