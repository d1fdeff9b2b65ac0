// `blockfreq merge`, `infer`, `estimate` and `layout`: the subcommands that write functions.
#pragma once

#include <blockfreq/io/write_text.hpp>
#include <deque>

#include "../context.hpp"
#include "matching.hpp"

namespace command {

/// Writes functions in the text format, or as JSON with one function per line.
class FunctionWriter {
 public:
  explicit FunctionWriter(Context& context)
      : context_(context), use_json_(context.get_arguments().use_json) {
    const std::string& path = context.get_arguments().output_path;
    if (is_llvm_input(path, "")) {
      throw std::runtime_error(path + ": cannot write LLVM IR; the output is in the .cfg format");
    }
    if (use_json_) context_.append_output("{\"functions\":[");
  }

  /// `extra_members` appear in JSON only.
  void add_function(const TextFunction& text, const Json& extra_members = Json::object()) {
    if (!use_json_) {
      writer_.add_function(text);
      context_.append_output(writer_.take_text());
      return;
    }
    const auto to_json = [](std::optional<Count> count) {
      return count ? Json(count->value()) : Json();
    };
    Json json = make_function_json(text.name);
    json["calls"] = to_json(text.entry_count);
    json.update(extra_members);
    Json& blocks = json["blocks"] = Json::array();
    for (const Graph::Block block : text.graph.blocks()) {
      Json edges = Json::array();
      for (std::uint32_t i = 0; i < text.graph.successors(block).size(); ++i) {
        edges.push_back({{"target", text.graph.successor(block, i).number()},
                         {"weight", text.graph.weights(block)[i]},
                         {"executions", to_json(text.get_edge_count(block, i))}});
      }
      const BlockName name = get_block_name(text, block.number());
      blocks.push_back({{"block", name.label},
                        {"source", to_json_or_null(name.source)},
                        {"executions", to_json(text.get_block_count(block))},
                        {"edges", std::move(edges)}});
    }
    context_.append_output(std::exchange(separator_, ",\n") + format_json(json, -1));
  }

  void finish() { context_.append_output(use_json_ ? "\n]}\n" : std::move(writer_).finish()); }

 private:
  Context& context_;
  bool use_json_;
  const char* separator_ = "\n";
  blockfreq::TextWriter writer_;
};

/// Adds `factor * counts`, which belong to `graph`, to `sum`, which belongs to `sum_graph`.
inline void add_counts(Counts& sum, const Graph& sum_graph, const Counts& counts,
                       const Graph& graph, ExecutionCount factor) {
  sum.entry_count += factor * counts.entry_count;
  for (const auto [sum_block, block] :
       std::views::zip(get_canonical_order(sum_graph), get_canonical_order(graph))) {
    sum.blocks[sum_block] += factor * counts.blocks[block];
    const auto edges = counts.get_edges(block);
    if (edges.size() != sum.get_edges(sum_block).size()) {
      throw std::runtime_error("an earlier file has another CFG with the same hash");
    }
    for (std::size_t index = sum.edge_offsets[sum_block]; const ExecutionCount count : edges) {
      sum.edges[index++] += factor * count;
    }
  }
}

inline void run_merge(Context& context) {
  const Arguments& arguments = context.get_arguments();
  std::vector<std::uint64_t> factors = arguments.input_weights;
  if (factors.empty()) factors.assign(arguments.input_paths.size(), 1);
  if (factors.size() != arguments.input_paths.size()) {
    throw std::runtime_error(std::format("--weights has {}, expected one for each of {}",
                                         format_quantity(factors.size(), "value"),
                                         format_quantity(arguments.input_paths.size(), "file")));
  }
  struct MergedFunction {
    TextFunction text;
    std::optional<Counts> sum;
  };
  FunctionWriter writer(context);
  std::deque<MergedFunction> functions;
  FunctionMatcher matcher;
  std::size_t unmeasured_count = 0;
  for (std::size_t file_index = 0; file_index < factors.size(); ++file_index) {
    context.read_functions(arguments.input_paths[file_index], [&](const Function& function) {
      const auto [index, is_mismatch] = matcher.match_function(function.text, file_index);
      if (is_mismatch && !arguments.keep_mismatched) {
        throw std::runtime_error(
            "an earlier file has this function with another CFG; --keep-mismatched keeps both");
      }
      if (index == functions.size()) functions.emplace_back(function.text);
      const Counts counts = compute_counts(function);
      if (!counts.has_measured_entry_count()) {
        ++unmeasured_count;
        return;
      }
      context.record_estimates(counts);
      auto& [text, sum] = functions[index];
      if (!sum) {
        sum.emplace().blocks.resize(text.graph.block_count());
        sum->edges.resize(text.graph.edge_count());
        for (const Graph::Block block : text.graph.blocks()) {
          sum->edge_offsets.push_back(sum->edge_offsets.back() +
                                      text.graph.successors(block).size());
        }
      }
      add_counts(*sum, text.graph, counts, function.text.graph, factors[file_index]);
    });
  }
  context.require_functions();
  if (std::ranges::none_of(functions, [](auto& merged) { return merged.sum.has_value(); })) {
    throw std::runtime_error("merge: no function has an entry count or block counts to add");
  }
  if (unmeasured_count != 0) {
    context.add_note("no counts to add in " + format_quantity(unmeasured_count, "input function"));
  }
  for (; !functions.empty(); functions.pop_front()) {
    Function function{std::move(functions.front().text)};
    if (const auto& sum = functions.front().sum) {
      if (std::ranges::any_of(sum->blocks, [](auto count) { return count >= 0x1p64L; })) {
        context.add_note("counts exceed 2^64 - 1 and saturate in " + function.text.name);
      }
      store_rounded_counts(function, *sum);
    }
    writer.add_function(function.text);
  }
  writer.finish();
}

inline void run_infer(Context& context) {
  FunctionWriter writer(context);
  std::size_t unmeasured_count = 0;
  context.read_all_functions([&](Function& function) {
    const std::uint64_t period = context.get_arguments().sampling_period;
    if (has_stored_counts(function.text)) {
      infer_stored_counts(function, period);
    } else if (function.text.entry_count) {
      function.text.entry_count = *function.text.entry_count * period;
      const Counts counts = compute_counts(function);
      context.record_estimates(counts);
      store_rounded_counts(function, counts);
    } else {
      ++unmeasured_count;
    }
    writer.add_function(function.text);
  });
  writer.finish();
  if (unmeasured_count != 0) {
    context.add_note("no counts to infer from in " + format_quantity(unmeasured_count, "function"));
  }
}

inline void run_estimate(Context& context) {
  FunctionWriter writer(context);
  std::size_t branch_count = 0;
  context.read_all_functions([&](Function& function) {
    Graph& graph = function.text.graph;
    for (const Graph::Block block : graph.blocks()) {
      if (is_unweighted_branch(graph, block)) ++branch_count;
    }
    graph = estimate_weights(function);
    writer.add_function(function.text);
  });
  writer.finish();
  context.add_note("estimated the missing weights of " + format_quantity(branch_count, "branch"));
}

/// `text` with block `order[i]` as block `i`. A block without a name is named by its old number.
inline TextFunction reorder_blocks(const TextFunction& text, std::span<const std::size_t> order) {
  TextFunction result{
      .name = text.name, .entry_count = text.entry_count, .cfg_hash = text.cfg_hash};
  std::vector<Graph::Block> new_blocks(order.size());
  for (const std::size_t number : order) new_blocks[number] = result.graph.add_block();
  for (const std::size_t number : order) {
    blockfreq::TextBlock& block = result.blocks.emplace_back(
        text.blocks.empty() ? blockfreq::TextBlock() : text.blocks[number]);
    if (block.name.empty()) block.name = std::to_string(number);
    const auto weights = text.graph.weights(text.graph.block(number));
    for (std::uint32_t i = 0;
         const std::size_t target : get_successor_numbers(text.graph, number)) {
      result.graph.add_edge(new_blocks[number], new_blocks[target], weights[i++]);
    }
  }
  return result;
}

inline void run_layout(Context& context) {
  FunctionWriter writer(context);
  ExecutionCount old_score = 0;
  ExecutionCount new_score = 0;
  context.read_all_functions([&](const Function& function) {
    const Counts counts = compute_counts(function);
    context.record_estimates(counts);
    const Layout layout = compute_layout(function, context.get_arguments().max_cold_frequency);
    old_score += counts.entry_count * layout.old_score;
    new_score += counts.entry_count * layout.new_score;
    writer.add_function(reorder_blocks(function.text, layout.order),
                        {{"order", layout.order},
                         {"cold_block_count", layout.cold_block_count},
                         {"old_score", layout.old_score},
                         {"new_score", layout.new_score}});
  });
  writer.finish();
  context.add_note(std::format("the Ext-TSP score changed from {} to {}", format_count(old_score),
                               format_count(new_score)));
}

}  // namespace command
