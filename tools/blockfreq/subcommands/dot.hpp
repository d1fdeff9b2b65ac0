// `blockfreq dot`: one function as a Graphviz picture.
#pragma once

#include <blockfreq/detail/io/dot/heat.hpp>
#include <blockfreq/detail/io/dot/label.hpp>

#include "../context.hpp"
#include "folding.hpp"

namespace command {

/// Appends a DOT `label` attribute with the `lines` that are not empty.
inline void append_label(std::string& output, std::initializer_list<std::string> lines) {
  blockfreq::detail::dot::Label label(output);
  for (bool is_first = true; const std::string& line : lines) {
    if (line.empty()) continue;
    if (!std::exchange(is_first, false)) label.start_line();
    label << line;
  }
  label.finish();
}

inline std::string format_dot(const TextFunction& text, const Counts& counts,
                              const FoldedGraph& graph) {
  const auto to_frequency = [&](ExecutionCount count) {
    const ExecutionCount frequency = count / (counts.entry_count > 0 ? counts.entry_count : 1);
    return blockfreq::BlockFrequency::from_double(static_cast<double>(std::min(frequency, 1e300L)))
        .value();
  };
  blockfreq::detail::dot::HeatScale heat;
  for (const ExecutionCount count : counts.blocks) heat.add_frequency(to_frequency(count));

  std::string output = "digraph {\n  graph [labelloc=t fontname=Helvetica ranksep=0.3 ";
  const std::size_t omitted_count = graph.get_omitted_edge_count();
  append_label(
      output, {demangle_name(text.name),
               std::format("{}, {}{}", format_quantity(counts.entry_count, "call"),
                           format_quantity(counts.total, "block execution"),
                           counts.is_estimated() ? " (estimated)" : ""),
               omitted_count == 0 ? "" : format_quantity(omitted_count, "cold edge") + " omitted"});
  output += "]\n  node [shape=box style=\"filled,rounded\" fontname=Helvetica fontsize=11]\n";
  output += "  edge [fontname=Helvetica fontsize=10 color=\"#666666\"]\n";
  for (const auto& [index, node] : std::views::enumerate(graph.get_nodes())) {
    output += std::format("  n{} [", index);
    const std::string executions =
        std::format("{} ({})", format_count(node.count),
                    format_share(divide_or_zero(node.count, counts.total)));
    if (node.blocks.size() > 1) {
      append_label(output, {format_quantity(node.blocks.size(), "colder block"), executions});
      output += " style=\"dashed,rounded\"";
    } else {
      const BlockName name = get_block_name(text, node.blocks.front());
      append_label(output, {name.label, name.source, executions});
      output += index == 0 ? " peripheries=2 fillcolor=" : " fillcolor=";
      heat.append_color(output, to_frequency(node.count));
    }
    output += "]\n";
  }
  for (const FoldedGraph::Edge& edge : graph.get_edges()) {
    output += std::format("  n{} -> n{} [penwidth=", edge.source, edge.target);
    heat.append_width(output, to_frequency(edge.count));
    append_label(output, {' ' + format_count(edge.count)});
    output += edge.count == 0 ? " style=dotted]\n" : "]\n";
  }
  return output + "}\n";
}

inline Json make_graph_json(const TextFunction& text, const Counts& counts,
                            const FoldedGraph& graph) {
  Json json = make_function_json(text.name);
  json["calls"] = to_json_number(counts.entry_count);
  json["estimated"] = counts.is_estimated();
  json["omitted_edge_count"] = graph.get_omitted_edge_count();
  json["nodes"] = json["edges"] = Json::array();
  for (const FoldedGraph::Node& node : graph.get_nodes()) {
    Json labels = Json::array();
    for (const std::size_t block : node.blocks) labels.push_back(get_block_name(text, block).label);
    json["nodes"].push_back(
        {{"blocks", std::move(labels)}, {"executions", to_json_number(node.count)}});
  }
  for (const auto& [source, target, count] : graph.get_edges()) {
    json["edges"].push_back(
        {{"from", source}, {"to", target}, {"executions", to_json_number(count)}});
  }
  return json;
}

inline void run_dot(Context& context) {
  const Arguments& arguments = context.get_arguments();
  TextFunction text;
  Counts counts;
  std::size_t candidate_count = 0;
  context.read_all_functions([&](Function& function) {
    Counts candidate = compute_counts(function);
    if (candidate_count++ != 0 && candidate.total <= counts.total) return;
    text = std::move(function.text);
    counts = std::move(candidate);
  });
  context.record_estimates(counts);
  if (candidate_count > 1) {
    context.add_note(std::format("drew {}, the hottest of {}; --function selects another",
                                 demangle_name(text.name),
                                 format_quantity(candidate_count, "function")));
  }
  const FoldedGraph graph(text.graph, counts,
                          arguments.show_all_blocks ? SIZE_MAX : arguments.max_block_count);
  context.append_output(arguments.use_json
                            ? format_json(make_graph_json(text, counts, graph)) + '\n'
                            : format_dot(text, counts, graph));
}

}  // namespace command
