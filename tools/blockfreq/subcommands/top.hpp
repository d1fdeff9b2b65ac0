// `blockfreq top`: the hottest functions and blocks.
#pragma once

#include "../context.hpp"

namespace command {

/// A function, or a block if it has a `block_label`.
struct TopRow {
  std::string function_name;
  std::string block_label;
  std::string source;
  ExecutionCount entry_count;
  bool is_estimated;
};

inline Json make_top_json(const Ranking<TopRow>& ranking, ExecutionCount total) {
  Json rows = Json::array();
  for (const auto& [count, row] : ranking.get_rows()) {
    Json& json = rows.emplace_back(make_function_json(row.function_name));
    if (!row.block_label.empty()) json["block"] = row.block_label;
    json["source"] = to_json_or_null(row.source);
    json["executions"] = to_json_number(count);
    json["share"] = static_cast<double>(count / total);
    json["calls"] = to_json_number(row.entry_count);
    json["estimated"] = row.is_estimated;
  }
  return rows;
}

inline std::string format_top_table(const Ranking<TopRow>& ranking, ExecutionCount total,
                                    const char* third_title, bool use_color) {
  Table table({"Share", "Executions", third_title, "Function", "Block", "Source"}, 3);
  for (const auto& [count, row] : ranking.get_rows()) {
    table.add_row({format_share(count / total), (row.is_estimated ? "~" : "") + format_count(count),
                   format_count(row.block_label.empty() ? row.entry_count
                                                        : divide_or_zero(count, row.entry_count)),
                   demangle_name(row.function_name), row.block_label, row.source});
  }
  return table.format_rows(use_color);
}

inline void run_top(Context& context) {
  const Arguments& arguments = context.get_arguments();
  Ranking<TopRow> functions(arguments.row_limit);
  Ranking<TopRow> blocks(arguments.row_limit);
  ExecutionCount total = 0;
  std::size_t function_count = 0;
  std::size_t executed_function_count = 0;
  const auto add_to_total = [&](const Function& function) {
    Counts counts = compute_counts(function);
    context.record_estimates(counts);
    total += counts.total;
    ++function_count;
    if (counts.total > 0) ++executed_function_count;
    return counts;
  };
  const auto add_rows = [&](const Function& function) {
    const Counts counts = add_to_total(function);
    const auto make_row = [&](const BlockName& name) {
      return TopRow{function.text.name, name.label, name.source, counts.entry_count,
                    counts.is_estimated()};
    };
    functions.add_row(counts.total,
                      [&] { return make_row({"", get_function_source(function.text)}); });
    for (std::size_t block = 0; block < counts.blocks.size(); ++block) {
      blocks.add_row(counts.blocks[block],
                     [&] { return make_row(get_block_name(function.text, block)); });
    }
  };
  context.read_all_functions(add_rows, add_to_total);

  if (functions.get_rows().empty()) context.add_note("no selected function was executed");
  if (arguments.use_json) {
    const Json report{{"executions", to_json_number(total)},
                      {"function_count", function_count},
                      {"executed_function_count", executed_function_count},
                      {"functions", make_top_json(functions, total)},
                      {"blocks", make_top_json(blocks, total)}};
    context.append_output(format_json(report) + '\n');
    return;
  }
  context.append_output(std::format("{} in {} of {}\n", format_quantity(total, "block execution"),
                                    format_count(executed_function_count),
                                    format_quantity(function_count, "function")));
  context.append_output(format_top_table(functions, total, "Calls", context.should_use_color()));
  context.append_output(format_top_table(blocks, total, "Per call", context.should_use_color()));
}

}  // namespace command
