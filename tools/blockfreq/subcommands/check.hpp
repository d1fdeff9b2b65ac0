// `blockfreq check`: inconsistent counts, endless regions and missing weights.
#pragma once

#include "../context.hpp"

namespace command {

/// Checks one function at a time, and writes the findings.
class Checker {
 public:
  explicit Checker(Context& context) : context_(context), arguments_(context.get_arguments()) {}

  ExitStatus run_checks() {
    context_.read_all_functions([&](const Function& function) { check_function(function); });
    if (arguments_.use_json) {
      const Json report{{"function_count", function_count_},
                        {"error_count", error_count_},
                        {"warning_count", warning_count_},
                        {"findings", std::move(findings_)}};
      context_.append_output(format_json(report) + '\n');
    } else {
      context_.append_output(std::format("{} and {} in {}\n",
                                         format_quantity(error_count_, "error"),
                                         format_quantity(warning_count_, "warning"),
                                         format_quantity(function_count_, "function")));
    }
    return error_count_ == 0 ? ExitStatus::success : ExitStatus::check_failed;
  }

 private:
  /// The sum of the known counts of some edges.
  struct FlowSum {
    void add_count(std::optional<Count> count) {
      sum += count.value_or(Count::zero()).value();
      is_complete = is_complete && count;
    }
    ExecutionCount sum = 0;
    bool is_complete = true;
  };

  void check_function(const Function& function) {
    text_ = &function.text;
    ++function_count_;
    const Counts counts = compute_counts(function);
    if (has_stored_counts(*text_)) {
      const std::size_t old_finding_count = error_count_ + warning_count_;
      check_flow_conservation();
      if (error_count_ + warning_count_ == old_finding_count) check_feasibility(counts);
    }
    if (arguments_.weights_are_counts && counts.has_measured_entry_count())
      check_weight_sums(counts);
    check_calls(function, counts);
    for (const std::vector<std::size_t>& region : counts.endless_regions) {
      report("endless-region", region.front(),
             "flow enters and cannot leave a region of " + format_quantity(region.size(), "block"));
    }
    if (!counts.estimated_branches.empty()) {
      report("missing-weights", counts.estimated_branches.front(),
             std::format("this branch has no weights ({} in the function)",
                         format_quantity(counts.estimated_branches.size(), "such branch")));
    }
  }

  void check_flow_conservation() {
    const Graph& graph = text_->graph;
    std::vector<FlowSum> inflows(graph.block_count());
    std::vector<FlowSum> outflows(graph.block_count());
    inflows.front().add_count(text_->entry_count);
    for (const Graph::Block block : graph.blocks()) {
      for (std::size_t i = 0; i < graph.successors(block).size(); ++i) {
        const std::optional<Count> count = find_edge_count(*text_, block, i);
        outflows[block.number()].add_count(count);
        inflows[graph.successor(block, i).number()].add_count(count);
      }
    }
    for (const Graph::Block block : graph.blocks()) {
      const std::optional<Count> count = text_->get_block_count(block);
      const auto compare = [&](const FlowSum& flow, const char* kind, const char* description) {
        if (!count || !contradicts(count->value(), flow)) return;
        report(
            kind, block.number(),
            std::format("the count is {}, but the {} is {}{}", format_count(count->value()),
                        description, flow.is_complete ? "" : "at least ", format_count(flow.sum)));
      };
      compare(inflows[block.number()], "unbalanced", "incoming flow");
      if (graph.successors(block).empty()) continue;
      compare(outflows[block.number()], "abnormal-flow", "outgoing flow");
    }
  }

  /// Inference keeps partial counts that some flow matches, so a changed count is inconsistent.
  void check_feasibility(const Counts& counts) {
    for (const Graph::Block block : text_->graph.blocks()) {
      const std::optional<Count> stored = text_->get_block_count(block);
      const ExecutionCount inferred = counts.blocks[block.number()];
      if (!stored || !contradicts(stored->value(), {inferred})) continue;
      report("unbalanced", block.number(),
             std::format("no flow matches all counts: the count is {}, and inference gives {}",
                         format_count(stored->value()), format_count(inferred)));
      return;
    }
  }

  void check_weight_sums(const Counts& counts) {
    for (const Graph::Block block : text_->graph.blocks()) {
      const auto weights = text_->graph.weights(block);
      const ExecutionCount sum = std::ranges::fold_left(weights, 0.0L, std::plus());
      const ExecutionCount count = counts.blocks[block.number()];
      if (weights.size() < 2 || sum == 0 || !contradicts(count, {sum})) continue;
      report("unbalanced", block.number(),
             std::format("the count is {}, but the weights add up to {}", format_count(count),
                         format_count(sum)));
      // The blocks downstream repeat the same fault.
      return;
    }
  }

  void check_calls(const Function& function, const Counts& counts) {
    if (!function.measured_call_count) return;
    const FlowSum calls{*function.measured_call_count, function.are_all_calls_measured};
    // LLVM's 32-bit weights round the counts of call sites.
    if (!contradicts(counts.entry_count, calls, 1e-6)) return;
    report("call-graph", std::nullopt,
           std::format("the entry count is {}, but the calls add up to {}{}",
                       format_count(counts.entry_count), calls.is_complete ? "" : "at least ",
                       format_count(calls.sum)));
  }

  bool contradicts(ExecutionCount count, const FlowSum& flow, double min_tolerance = 0) const {
    const ExecutionCount difference =
        flow.is_complete ? std::abs(flow.sum - count) : flow.sum - count;
    const double tolerance = std::max(arguments_.tolerance_percent / 100, min_tolerance);
    return difference >= 1 && difference > tolerance * std::max(count, flow.sum);
  }

  void report(const std::string& kind, std::optional<std::size_t> block,
              const std::string& message) {
    if (std::ranges::contains(arguments_.ignored_kinds, kind)) return;
    // A call that does not return, or returns twice, explains that kind in a correct profile.
    const bool is_warning = kind == "abnormal-flow";
    ++(is_warning ? warning_count_ : error_count_);
    const std::string severity = is_warning ? "warning" : "error";
    const BlockName name = block ? get_block_name(*text_, *block) : BlockName();
    if (arguments_.use_json) {
      Json& json = findings_.emplace_back(make_function_json(text_->name));
      json["file"] = context_.get_file_name();
      json["line"] = text_->line == 0 ? Json() : Json(text_->line);
      json["block"] = to_json_or_null(name.label);
      json["source"] = to_json_or_null(name.source);
      json["severity"] = severity;
      json["kind"] = kind;
      json["message"] = message;
      return;
    }
    std::string subject = demangle_name(text_->name);
    if (block) subject += ", block " + name.label;
    if (!name.source.empty()) subject += " (" + name.source + ")";
    context_.append_output(std::format(
        "{}: {}: {}: {} [{}]\n", escape_text(context_.get_location(*text_)),
        apply_style(severity, is_warning ? "1;35" : "1;31", context_.should_use_color()),
        escape_text(subject), message, kind));
  }

  Context& context_;
  const Arguments& arguments_;
  /// The function that is being checked.
  const TextFunction* text_ = nullptr;
  Json findings_ = Json::array();
  std::size_t function_count_ = 0;
  std::size_t error_count_ = 0;
  std::size_t warning_count_ = 0;
};

}  // namespace command
