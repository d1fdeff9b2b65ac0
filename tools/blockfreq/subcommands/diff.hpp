// `blockfreq diff`: the overlap of two profiles, and their largest differences.
#pragma once

#include "../context.hpp"
#include "matching.hpp"

namespace command {

/// Compares each block's share of all executions in two profiles.
class ProfileComparison {
 public:
  explicit ProfileComparison(Context& context) : context_(context) {}

  void run_comparison() {
    const Arguments& arguments = context_.get_arguments();
    if (arguments.input_paths.size() != 2) {
      throw std::runtime_error(std::format("diff: got {}, expected 2",
                                           format_quantity(arguments.input_paths.size(), "file")));
    }
    for (const std::size_t side : {0UZ, 1UZ}) {
      context_.read_functions(arguments.input_paths[side],
                              [&](const Function& function) { add_function(function, side); });
    }
    context_.require_functions();
    for (const auto& [total, path] : std::views::zip(totals_, arguments.input_paths)) {
      if (total > 0) continue;
      throw std::runtime_error(get_input_name(path) + ": no selected function was executed");
    }
    if (mismatch_count_ != 0) {
      context_.add_note("the CFG has changed, so nothing overlaps, in " +
                        format_quantity(mismatch_count_, "function"));
    }
    write_report();
  }

 private:
  /// One value for each of the two profiles.
  using Pair = std::array<ExecutionCount, 2>;

  struct ComparedFunction {
    std::string name;
    std::array<bool, 2> is_present{};
    /// Both are in canonical order. `block_names` is empty if no block has a name.
    std::vector<std::size_t> block_numbers;
    std::vector<BlockName> block_names{};
    std::vector<Pair> counts{};
  };

  struct Row {
    const ComparedFunction* function;
    BlockName block;
    Pair shares;
  };

  void add_function(const Function& function, std::size_t side) {
    const Counts counts = compute_counts(function);
    context_.record_estimates(counts);
    const std::vector<std::size_t> order = get_canonical_order(function.text.graph);
    const auto [index, is_mismatch] = matcher_.match_function(function.text, side);
    if (is_mismatch) ++mismatch_count_;
    if (index == functions_.size()) {
      functions_.push_back({.name = function.text.name, .block_numbers = order});
      functions_.back().counts.resize(order.size());
      if (std::ranges::any_of(function.text.blocks,
                              [](auto& block) { return !block.name.empty(); })) {
        for (const std::size_t block : order) {
          functions_.back().block_names.push_back(get_block_name(function.text, block));
        }
      }
    }
    functions_[index].is_present[side] = true;
    for (const auto& [pair, block] : std::views::zip(functions_[index].counts, order)) {
      totals_[side] += pair[side] = counts.blocks[block];
    }
  }

  void write_report() {
    Ranking<Row> function_rows(context_.get_arguments().row_limit);
    Ranking<Row> block_rows(context_.get_arguments().row_limit);
    ExecutionCount distance = 0;
    for (const ComparedFunction& function : functions_) {
      Pair function_shares{};
      ExecutionCount function_distance = 0;
      for (std::size_t i = 0; i < function.counts.size(); ++i) {
        const Pair shares{function.counts[i][0] / totals_[0], function.counts[i][1] / totals_[1]};
        function_shares = {function_shares[0] + shares[0], function_shares[1] + shares[1]};
        // A smaller difference is the rounding error of propagation.
        if (std::abs(shares[0] - shares[1]) <= shares[0] * 1e-12L) continue;
        const ExecutionCount block_distance = std::abs(shares[0] - shares[1]) / 2;
        function_distance += block_distance;
        block_rows.add_row(block_distance, [&] {
          const BlockName number{std::to_string(function.block_numbers[i]), ""};
          return Row{&function, function.block_names.empty() ? number : function.block_names[i],
                     shares};
        });
      }
      function_rows.add_row(function_distance, [&] { return Row{&function, {}, function_shares}; });
      distance += function_distance;
    }

    const ExecutionCount overlap = distance > 1 - 1e-15L ? 0 : 1 - distance;
    if (context_.get_arguments().use_json) {
      const Json report{{"overlap", static_cast<double>(overlap)},
                        {"executions_a", to_json_number(totals_[0])},
                        {"executions_b", to_json_number(totals_[1])},
                        {"functions", make_rows_json(function_rows)},
                        {"blocks", make_rows_json(block_rows)}};
      context_.append_output(format_json(report) + '\n');
      return;
    }
    context_.append_output(std::format("Overlap: {}\n", format_share(overlap)));
    for (const std::size_t side : {0UZ, 1UZ}) {
      context_.append_output(std::format(
          "{}: {} in {}\n", "AB"[side], format_quantity(totals_[side], "block execution"),
          escape_text(get_input_name(context_.get_arguments().input_paths[side]))));
    }
    context_.append_output(format_table(function_rows) + format_table(block_rows));
  }

  static Json make_rows_json(const Ranking<Row>& ranking) {
    Json rows = Json::array();
    for (const auto& [distance, row] : ranking.get_rows()) {
      Json& json = rows.emplace_back(make_function_json(row.function->name));
      if (!row.block.label.empty()) {
        json["block"] = row.block.label;
        json["source"] = to_json_or_null(row.block.source);
      }
      json["difference"] = static_cast<double>(distance);
      for (const std::size_t side : {0UZ, 1UZ}) {
        json[side == 0 ? "share_a" : "share_b"] =
            row.function->is_present[side] ? Json(static_cast<double>(row.shares[side])) : Json();
      }
    }
    return rows;
  }

  std::string format_table(const Ranking<Row>& ranking) const {
    Table table({"Difference", "Share in A", "Share in B", "Function", "Block", "Source"}, 3);
    for (const auto& [distance, row] : ranking.get_rows()) {
      const auto format_side = [&](std::size_t side) {
        return row.function->is_present[side] ? format_share(row.shares[side]) : "-";
      };
      table.add_row({format_share(distance), format_side(0), format_side(1),
                     demangle_name(row.function->name), row.block.label, row.block.source});
    }
    return table.format_rows(context_.should_use_color());
  }

  Context& context_;
  FunctionMatcher matcher_;
  std::vector<ComparedFunction> functions_;
  Pair totals_{};
  std::size_t mismatch_count_ = 0;
};

}  // namespace command
