// Measures how well each value of `Options::recursion_visits` predicts the entries of the recursive
// components that estimates make endless.
#pragma once

#include <array>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "measured.hpp"

inline constexpr std::array<std::uint64_t, 8> recursion_candidates{2, 3, 4, 8, 16, 64, 256, 4096};

/// abs(log2(estimated / measured entries)) of one component, by candidate.
using RecursionErrors = std::array<double, recursion_candidates.size()>;

/// Each component is given its measured calls from outside, so that only the cap causes an error.
inline std::vector<RecursionErrors> measure_recursion_errors(const std::string& path) {
  using namespace blockfreq;
  using Function = const llvm::Function*;
  struct Call {
    Function caller;
    Function callee;
    const llvm::BasicBlock* block;
    double measured_count;
    BlockFrequency estimated_frequency{};
  };
  const LoadedModule program(path);
  std::map<Function, double> measured_entries;
  std::map<Function, std::vector<Call>> calls;
  for (const llvm::Function& function : *program.module) {
    if (function.isDeclaration()) continue;
    const Count entries = read_entry_count(function).value_or(Count::zero());
    measured_entries[&function] = entries.to_double();
    const auto profile = propagate(function);
    for (const llvm::BasicBlock& block : function) {
      for (const llvm::Instruction& instruction : block) {
        const auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
        const Function callee = call != nullptr ? call->getCalledFunction() : nullptr;
        if (callee == nullptr || callee->isDeclaration()) continue;
        calls[&function].push_back(
            {&function, callee, &block, profile.count(&block, entries).to_double()});
      }
    }
  }
  strip_profile(*program.module);
  CallGraph<Function> whole_program;
  for (auto& [function, outgoing] : calls) {
    const auto profile = propagate(estimate(*function));
    whole_program.add_root(function, Count(1));
    for (Call& call : outgoing) {
      call.estimated_frequency = profile.frequency(call.block);
      whole_program.add_call(call.caller, call.callee, call.estimated_frequency);
    }
  }
  const auto components = count_entries(whole_program);

  std::vector<RecursionErrors> errors;
  for (std::size_t component = 0; component < components.capped_component_count(); ++component) {
    CallGraph<Function> graph;
    std::map<Function, double> outside_calls;
    for (const auto& [function, outgoing] : calls) {
      if (components.capped_component(function) != component) continue;
      outside_calls[function] += measured_entries[function];
      for (const Call& call : outgoing) {
        if (components.capped_component(call.callee) != component) continue;
        graph.add_call(call.caller, call.callee, call.estimated_frequency);
        outside_calls[call.callee] -= call.measured_count;
      }
    }
    double measured_total = 0;
    double outside_total = 0;
    for (const auto& [function, count] : outside_calls) {
      graph.add_root(function, Count(std::llround(std::max(count, 0.0))));
      measured_total += measured_entries[function];
      outside_total += std::max(count, 0.0);
    }
    if (outside_total < 1) continue;
    RecursionErrors& row = errors.emplace_back();
    for (std::size_t i = 0; i < row.size(); ++i) {
      Options options;
      options.recursion_visits = recursion_candidates[i];
      const auto counts = count_entries(graph, options);
      double estimated_total = 0;
      for (const auto& [function, count] : outside_calls) {
        estimated_total += counts.entries(function).expected().value().to_double();
      }
      row[i] = std::abs(std::log2(estimated_total / measured_total));
    }
  }
  return errors;
}
