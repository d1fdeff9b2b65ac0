// The call graph of an LLVM module. docs/programs.md is the manual.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/GlobalAlias.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

#include <optional>

#include "../detail/adapters/llvm/call_targets.hpp"
#include "../program.hpp"
#include "llvm/entry_count.hpp"
#include "llvm/function.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// Where the counts of a module's functions come from.
struct ModuleRoots {
  /// How often a function without a measured count is called by callers that are not known. Give a
  /// guess for a module without a profile, or nothing in it will have data.
  std::optional<Count> outside_calls;
  /// Computes the counts of functions whose every caller is known, even if they were measured.
  bool recount = false;
};

/// Whether nothing but direct calls in its own module can reach the function.
[[nodiscard]] inline bool all_callers_are_known(const llvm::Function& function) {
  llvm::SmallVector<const llvm::GlobalValue*, 4> names{&function};
  while (!names.empty()) {
    const llvm::GlobalValue* const name = names.pop_back_val();
    if (!name->hasLocalLinkage()) return false;
    for (const llvm::Use& use : name->uses()) {
      const auto* const call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
      if (const auto* const alias = llvm::dyn_cast<llvm::GlobalAlias>(use.getUser())) {
        names.push_back(alias);
      } else if (call == nullptr || !call->isCallee(&use)) {
        return false;
      }
    }
  }
  return true;
}

namespace detail::llvm_ir {

inline void add_as_root(CallGraph<const llvm::Function*>& graph, const llvm::Function& function,
                        const ModuleRoots& roots) {
  const std::optional<Count> measured = read_entry_count(function);
  if (function.isDeclaration()) {
    graph.add_root(&function, std::nullopt);
  } else if ((!measured || roots.recount) && all_callers_are_known(function)) {
    graph.add_root(&function, Count::zero());
  } else if (measured) {
    graph.set_entry_count(&function, *measured);
  } else {
    graph.add_root(&function, roots.outside_calls);
  }
}

}  // namespace detail::llvm_ir

/// Every function of the module but intrinsics, with its calls and invokes. An indirect call goes
/// where its value profile says. `get_profile(function)` is called once for each defined function,
/// and returns a `Profile` of any graph over its blocks, or a reference to one.
template <class GetProfile>
[[nodiscard]] CallGraph<const llvm::Function*> read_call_graph(const llvm::Module& module,
                                                               GetProfile&& get_profile,
                                                               const ModuleRoots& roots = {},
                                                               Allocator allocator = {}) {
  CallGraph<const llvm::Function*> graph(allocator);
  detail::llvm_ir::ValueProfiles value_profiles(module, allocator);
  for (const llvm::Function& function : module) {
    if (function.isIntrinsic()) continue;
    detail::llvm_ir::add_as_root(graph, function, roots);
    if (function.isDeclaration()) continue;
    const auto& profile = get_profile(function);
    for (const llvm::BasicBlock& block : function) {
      for (const llvm::Instruction& instruction : block) {
        const auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
        if (call == nullptr) continue;
        const llvm::Function* const callee = detail::llvm_ir::get_direct_callee(*call);
        if (callee == nullptr) {
          value_profiles.add_call(graph, *call, profile.frequency(&block));
        } else if (!callee->isIntrinsic()) {
          graph.add_call(&function, callee, profile.frequency(&block));
        }
      }
    }
  }
  return graph;
}

BLOCKFREQ_END_NAMESPACE
