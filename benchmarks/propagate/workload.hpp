// A set of functions that is timed as a whole, in each of the forms that are compared.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "llvm_input.hpp"
#include "support/cfg.hpp"
#include "support/pointer_graph.hpp"

/// Each form is built when it is first asked for, so that a filtered run starts quickly.
class Workload {
 public:
  Workload(std::string group_name, std::string own_name, std::function<std::vector<Cfg>()> make)
      : group(std::move(group_name)), name(std::move(own_name)), make_(std::move(make)) {}

  const std::vector<Cfg>& cfgs() {
    if (cfgs_.empty()) cfgs_ = make_();
    return cfgs_;
  }

  const std::vector<blockfreq::Graph>& graphs() { return convert(graphs_, to_graph); }

  template <class Function>
  const std::vector<Function>& hosts() {
    return convert(std::get<std::vector<Function>>(hosts_),
                   [](const Cfg& cfg) { return Function(cfg); });
  }

#if BLOCKFREQ_WITH_LLVM
  const LlvmInput& llvm() {
    if (!llvm_) llvm_.emplace(cfgs());
    return *llvm_;
  }
#endif

  /// One pass of LLVM's analysis over all functions; it does nothing if LLVM is not installed.
  std::function<void()> get_llvm_pass() {
#if BLOCKFREQ_WITH_LLVM
    return [&input = llvm()] { input.analyse_all(); };
#else
    return [] {};
#endif
  }

  std::size_t block_count() {
    std::size_t count = 0;
    for (const Cfg& cfg : cfgs()) count += cfg.size();
    return count;
  }

  std::string benchmark_name(const std::string& operation) const {
    return group + "/" + name + "/" + operation;
  }

  std::string group;
  std::string name;

 private:
  template <class Form, class Convert>
  const std::vector<Form>& convert(std::vector<Form>& forms, Convert&& convert_one) {
    if (forms.empty()) {
      for (const Cfg& cfg : cfgs()) forms.push_back(convert_one(cfg));
    }
    return forms;
  }

  std::function<std::vector<Cfg>()> make_;
  std::vector<Cfg> cfgs_;
  std::vector<blockfreq::Graph> graphs_;
  std::tuple<std::vector<NumberedFunction>, std::vector<UnnumberedFunction>> hosts_;
#if BLOCKFREQ_WITH_LLVM
  std::optional<LlvmInput> llvm_;
#endif
};

using Workloads = std::deque<Workload>;
