// Reads and writes the entry count of an IR function.
#pragma once

#include <llvm/IR/Function.h>

#include <cstdint>
#include <optional>

#include "../../detail/adapters/llvm/prof_weights.hpp"
#include "../../numbers.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

namespace detail::llvm_ir {

/// LLVM takes this count to mean that there is none.
inline constexpr std::uint64_t no_entry_count = UINT64_MAX;
inline constexpr llvm::StringLiteral entry_count_label = "function_entry_count";

/// The function's `!prof`, if that has the label and an operand for the count.
inline const llvm::MDNode* get_entry_count_node(const llvm::Function& function) {
  const llvm::MDNode* const node = function.getMetadata(llvm::LLVMContext::MD_prof);
  return has_label(node, entry_count_label) && node->getNumOperands() > 1 ? node : nullptr;
}

}  // namespace detail::llvm_ir

/// Exact.
[[nodiscard]] inline Count from_llvm(llvm::Function::ProfileCount count) {
  return Count(count.getCount());
}

/// A saturated count becomes one less, which LLVM does not take for "unknown".
[[nodiscard]] inline llvm::Function::ProfileCount to_llvm(
    Count count, llvm::Function::ProfileCountType type = llvm::Function::PCT_Real) {
  return {count.value() == detail::llvm_ir::no_entry_count ? count.value() - 1 : count.value(),
          type};
}

/// The count that a profile gave the function. Empty if it is absent, unknown, synthetic or
/// malformed; `getEntryCount` would crash on the last.
[[nodiscard]] inline std::optional<Count> read_entry_count(const llvm::Function& function) {
  const llvm::MDNode* const node = detail::llvm_ir::get_entry_count_node(function);
  if (node == nullptr) return std::nullopt;
  const auto* const count =
      llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(node->getOperand(1));
  if (count == nullptr || count->getValue() == detail::llvm_ir::no_entry_count) return std::nullopt;
  return Count(count->getLimitedValue());
}

/// Stores a measured count. The list of imports that a sampled profile keeps beside it stays.
inline void write_entry_count(llvm::Function& function, Count count) {
  if (function.isDeclaration()) {
    detail::fail_with(
        "write_entry_count: `function` %s is a declaration, and LLVM allows no entry "
        "count on a function without a body",
        function.getName().str().c_str());
  }
  // LLVM reads the old node for those imports, and would crash on a malformed one.
  const llvm::MDNode* const old_node = detail::llvm_ir::get_entry_count_node(function);
  const auto is_integer = [](const llvm::MDOperand& operand) {
    return llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(operand) != nullptr;
  };
  if (old_node == nullptr || !llvm::all_of(old_node->operands().drop_front(), is_integer)) {
    function.setMetadata(llvm::LLVMContext::MD_prof, nullptr);
  }
  function.setEntryCount(to_llvm(count));
}

BLOCKFREQ_END_NAMESPACE
