// Finds the targets of a call: directly, or through its value profile.
#pragma once

#include <llvm/IR/GlobalAlias.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>
#include <llvm/ProfileData/InstrProf.h>
#include <llvm/Support/MD5.h>

#include <cstddef>
#include <cstdint>

#include "../../../program/call_graph.hpp"
#include "../../cfg/block_index.hpp"
#include "prof_weights.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::llvm_ir {

/// Looks through aliases that the linker cannot replace. Null for any other call.
inline const llvm::Function* get_direct_callee(const llvm::CallBase& call) {
  const llvm::Value* callee = call.getCalledOperand()->stripPointerCasts();
  while (const auto* const alias = llvm::dyn_cast<llvm::GlobalAlias>(callee)) {
    if (alias->isInterposable()) return nullptr;
    callee = alias->getAliasee()->stripPointerCasts();
  }
  return llvm::dyn_cast<llvm::Function>(callee);
}

/// Reads the value profiles of indirect calls, which name their targets by hash. LLVM's own
/// readers crash on nodes that its verifier accepts.
class ValueProfiles {
  using Calls = CallGraph<const llvm::Function*>;

 public:
  ValueProfiles(const llvm::Module& module, Allocator allocator)
      : module_(module), hashes_(allocator), functions_(allocator), targets_(allocator) {}

  void add_call(Calls& graph, const llvm::CallBase& call, BlockFrequency frequency) {
    const llvm::MDNode* const node = get_prof_metadata(call);
    if (!has_call_targets(node)) return;
    if (functions_.empty()) hash_names();
    targets_.clear();
    std::uint64_t other_count = get_integer(*node, total_index);
    for (unsigned pair = first_pair_index; pair < node->getNumOperands(); pair += 2) {
      const Index slot = hashes_.find(get_integer(*node, pair));
      const std::uint64_t count = get_integer(*node, pair + 1);
      // That number marks a target which has been promoted to a direct call.
      if (slot == no_index || count == llvm::NOMORE_ICP_MAGICNUM) continue;
      targets_.push_back({functions_[slot], count});
      other_count -= count < other_count ? count : other_count;
    }
    graph.add_indirect_call(call.getFunction(), targets_, frequency, other_count);
  }

 private:
  /// The node reads `"VP"`, a kind, a total, and then pairs of a hash and a count.
  static constexpr unsigned kind_index = 1;
  static constexpr unsigned total_index = 2;
  static constexpr unsigned first_pair_index = 3;

  static std::uint64_t get_integer(const llvm::MDNode& node, unsigned index) {
    return llvm::mdconst::extract<llvm::ConstantInt>(node.getOperand(index))->getZExtValue();
  }

  static bool has_call_targets(const llvm::MDNode* node) {
    if (!has_label(node, "VP")) return false;
    const unsigned size = node->getNumOperands();
    if (size <= first_pair_index || (size - first_pair_index) % 2 != 0) return false;
    for (const llvm::MDOperand& operand : node->operands().drop_front()) {
      const auto* const integer = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(operand);
      if (integer == nullptr || !integer->getValue().isIntN(64)) return false;
    }
    return get_integer(*node, kind_index) == llvm::IPVK_IndirectCallTarget;
  }

  /// A local function that linking may rename carries its first name as metadata.
  static bool has_recorded_name(const llvm::Function& function) {
    const llvm::MDNode* const node = llvm::getPGOFuncNameMetadata(function);
    return node != nullptr && node->getNumOperands() != 0 &&
           llvm::isa_and_nonnull<llvm::MDString>(node->getOperand(0).get());
  }

  /// The suffixes that linking and optimisation add start with a dot. That of
  /// `-funique-internal-linkage-names` is part of the name in a profile.
  static llvm::StringRef strip_suffixes(llvm::StringRef name) {
    constexpr llvm::StringLiteral unique_marker = ".__uniq.";
    const std::size_t marker_index = name.find(unique_marker);
    const std::size_t start =
        marker_index == llvm::StringRef::npos ? 1 : marker_index + unique_marker.size();
    return name.substr(0, name.find('.', start));
  }

  /// The first function that is added under a name keeps it.
  void add_name(llvm::StringRef name, const llvm::Function& function) {
    if (hashes_.insert(llvm::MD5Hash(name)) == functions_.size()) functions_.push_back(&function);
  }

  /// Adds every name that a profile may have for a function, the most specific first.
  void hash_names() {
    const auto named_functions = llvm::make_filter_range(
        module_, [](const llvm::Function& function) { return function.hasName(); });
    for (const llvm::Function& function : named_functions) {
      // Instrumenting IR and instrumenting in the front end spell local names differently.
      const bool is_recorded = has_recorded_name(function);
      add_name(llvm::getIRPGOFuncName(function, is_recorded), function);
      add_name(llvm::getPGOFuncName(function, is_recorded), function);
    }
    // A sampled profile has no file names, nor has a function that was internalized after its run.
    for (const llvm::Function& function : named_functions) {
      add_name(llvm::GlobalValue::dropLLVMManglingEscape(function.getName()), function);
    }
    for (const llvm::Function& function : named_functions) {
      const llvm::StringRef name =
          strip_suffixes(llvm::GlobalValue::dropLLVMManglingEscape(function.getName()));
      add_name(name, function);
      // ThinLTO gives a local function a suffix and external linkage.
      for (const char* const separator : {";", ":"}) {
        add_name((module_.getSourceFileName() + separator + name).str(), function);
      }
    }
  }

  const llvm::Module& module_;
  KeyIndex<std::uint64_t> hashes_;
  Buffer<const llvm::Function*> functions_;
  Buffer<Calls::Target> targets_;
};

}  // namespace detail::llvm_ir
BLOCKFREQ_END_NAMESPACE
