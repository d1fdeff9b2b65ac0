// The command's representation of a function, and the analyses of it. Only analysis.cpp and
// llvm_input.cpp instantiate the library's algorithms.
#pragma once

#include <blockfreq/io/text_function.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace command {

using blockfreq::Count;
using blockfreq::Graph;
using blockfreq::TextFunction;

/// An expected number of executions. It holds every 64-bit count exactly, and estimated fractions.
using ExecutionCount = long double;

/// A function from any input format. A block name of the form `LABEL@FILE:LINE` carries the block's
/// source location. Only LLVM IR supplies the members after `text`.
struct Function {
  TextFunction text;
  /// A copy of `text.graph` with the missing weights estimated from the instructions.
  std::optional<Graph> estimated_graph = {};
  /// The entries that the call graph predicts, if `text.entry_count` is empty.
  std::optional<ExecutionCount> estimated_entry_count = {};
  /// The executions of the direct calls to this function whose counts are measured.
  std::optional<ExecutionCount> measured_call_count = {};
  /// Whether `measured_call_count` covers every call to this function.
  bool are_all_calls_measured = false;
  /// In bytes, indexed by block number.
  std::vector<std::uint32_t> block_sizes = {};
};

/// What the magnitude of a function's counts is derived from.
enum class CountSource : std::uint8_t {
  /// The file has the count of every block.
  stored,
  /// The file has partial or inconsistent counts, which inference has completed.
  inferred,
  /// The file has an entry count and branch weights.
  entry_count,
  /// The entry count is estimated from the call graph.
  call_graph,
  /// Nothing: one call is assumed.
  single_call,
};

/// How often each block and edge of a function runs.
struct Counts {
  CountSource source = CountSource::stored;
  ExecutionCount entry_count = 0;
  /// The sum of `blocks`.
  ExecutionCount total = 0;
  /// Indexed by block number.
  std::vector<ExecutionCount> blocks;
  /// The edges of block `i` are those from `edge_offsets[i]` up to `edge_offsets[i + 1]`.
  std::vector<ExecutionCount> edges;
  std::vector<std::size_t> edge_offsets{0};
  /// The numbers of the blocks that run and whose weights are estimated, in ascending order.
  std::vector<std::size_t> estimated_branches;
  /// The block numbers of each endless region that runs.
  std::vector<std::vector<std::size_t>> endless_regions;

  std::span<const ExecutionCount> get_edges(std::size_t block) const {
    return std::span(edges).subspan(edge_offsets[block],
                                    edge_offsets[block + 1] - edge_offsets[block]);
  }
  bool has_measured_entry_count() const { return source <= CountSource::entry_count; }
  bool is_estimated() const {
    return !has_measured_entry_count() || source == CountSource::inferred ||
           !estimated_branches.empty() || !endless_regions.empty();
  }
};

/// A block order, with the Ext-TSP scores per call of the old and the new order.
struct Layout {
  std::vector<std::size_t> order;
  /// The cold blocks are at the end of `order`.
  std::size_t cold_block_count = 0;
  double old_score = 0;
  double new_score = 0;
};

/// The numbers of the successors of `block`, as a range.
inline auto get_successor_numbers(const Graph& graph, std::size_t block) {
  return graph.successors(graph.block(block)) | std::views::transform(&Graph::Block::number);
}

/// Whether `block` has several successors and no positive weight.
bool is_unweighted_branch(const Graph& graph, Graph::Block block);

/// Whether some block or edge has a count.
bool has_stored_counts(const TextFunction& text);

/// The stored count of an edge. That of a block's only edge defaults to the block's count.
std::optional<Count> find_edge_count(const TextFunction& text, Graph::Block block,
                                     std::size_t successor_index);

/// Whether every block and edge has a count.
bool has_complete_counts(const TextFunction& text);

std::uint64_t compute_hash(const Graph& graph);

/// A copy of the function's graph in which every branch has weights.
Graph estimate_weights(const Function& function);

/// Prefers stored counts to weights, and weights to estimates.
Counts compute_counts(const Function& function);

/// Replaces the function's counts by `counts`, rounded, and its weights by the edge counts. If
/// `counts` has fractions, inference restores the conservation of flow.
void store_rounded_counts(Function& function, const Counts& counts);

/// Completes the function's counts and makes them consistent. Each stored count is a number of
/// samples that stand for `sampling_period` executions each.
void infer_stored_counts(Function& function, std::uint64_t sampling_period = 1);

/// Blocks with at most `max_cold_frequency` executions per call are cold.
Layout compute_layout(const Function& function, double max_cold_frequency);

/// The defined functions of an LLVM module in text or bitcode. `file_name` is for error messages.
std::vector<Function> read_llvm_module(const std::string& contents, const std::string& file_name);

}  // namespace command
