// A shared library for train.py: the estimator's own analysis and loop scaling, as a differentiable
// function from the models' scores to block frequencies and edge probabilities.
//
// All scores and results are base-2 logarithms. Blocks, edges and loops are in the sample's order.
#include <algorithm>
#include <array>
#include <blockfreq/detail/estimate/loop_flow.hpp>
#include <blockfreq/detail/estimate/trip_counts.hpp>
#include <cmath>
#include <deque>
#include <ranges>
#include <span>
#include <vector>

#include "sample_file.hpp"

namespace {

using namespace blockfreq::detail;

/// The derivatives of the logarithm of a result with respect to those of its operands.
struct TapeEntry {
  Index operands[2];
  float derivatives[2];
};

/// Entry 0 stands for all constants.
std::vector<TapeEntry> tape;

double to_logarithm(WideFloat value) {
  return static_cast<double>(value.exponent - 63) +
         std::log2(static_cast<double>(value.significand));
}

/// A WideFloat whose operations are recorded on `tape`, for reverse-mode differentiation.
struct Variable {
  WideFloat value;
  Index tape_index = 0;

  static Variable zero() { return {WideFloat::zero()}; }
  static Variable one() { return {WideFloat::one()}; }
  bool is_zero() const { return value.is_zero(); }
  explicit operator WideFloat() const { return value; }

  static Variable record(WideFloat value, TapeEntry entry) {
    tape.push_back(entry);
    return {value, static_cast<Index>(tape.size() - 1)};
  }

  static Variable from_logarithm(double logarithm) {
    const double exponent = std::floor(logarithm);
    const auto significand = static_cast<std::uint64_t>(std::exp2(logarithm - exponent) * 0x1p52);
    return record(WideFloat::of(significand, static_cast<std::int64_t>(exponent) - 52), {});
  }

  friend bool operator<(Variable a, Variable b) { return a.value < b.value; }
  friend Variable operator*(Variable a, Variable b) {
    return record(a.value * b.value, {{a.tape_index, b.tape_index}, {1, 1}});
  }
  friend Variable operator/(Variable a, Variable b) {
    return record(a.value / b.value, {{a.tape_index, b.tape_index}, {1, -1}});
  }
  friend Variable operator+(Variable a, Variable b) {
    if (a.is_zero() || b.is_zero()) return a.is_zero() ? b : a;
    const WideFloat sum = a.value + b.value;
    const WideFloat fraction = a.value / sum;
    const float share =
        std::ldexp(static_cast<float>(fraction.significand),
                   static_cast<int>(std::max<std::int64_t>(fraction.exponent, -200)) - 63);
    return record(sum, {{a.tape_index, b.tape_index}, {share, 1 - share}});
  }
  friend Variable multiply_positive(Variable a, Variable b) { return a * b; }
  friend void accumulate(Variable& total, Variable term) { total = total + term; }
};

struct SampleGraph {
  std::vector<std::vector<Index>> successors;
  std::vector<std::vector<bool>> is_exceptional;
};

}  // namespace

template <>
struct blockfreq::GraphTraits<SampleGraph> {
  using Block = Index;
  static constexpr bool unweighted = true;
  static Block entry(const SampleGraph& /*graph*/) { return 0; }
  static auto blocks(const SampleGraph& graph) {
    return std::views::iota(Index{0}, static_cast<Index>(graph.successors.size()));
  }
  static const auto& successors(const SampleGraph& graph, Block block) {
    return graph.successors[block];
  }
  static bool is_exceptional(const SampleGraph& graph, Block block, std::size_t position) {
    return graph.is_exceptional[block][position];
  }
  static Block number(Block block) { return block; }
  static std::size_t number_bound(const SampleGraph& graph) { return graph.successors.size(); }
};

namespace {

/// A sample with the results of the stages that do not depend on the models.
struct Function {
  Function(TrainingSample loaded, bool uses_hints)
      : sample(std::move(loaded)),
        graph(create_graph(uses_hints)),
        nest(scratch, graph),
        hints(create_hints(uses_hints)),
        analysis(scratch, nest, hints, blockfreq::default_heuristics),
        paths(scratch, analysis),
        trip_counts(scratch, paths, blockfreq::default_heuristics) {}

  IndexGraph create_graph(bool uses_hints) const {
    SampleGraph result;
    result.successors.resize(sample.block_counts.size());
    result.is_exceptional.resize(sample.block_counts.size());
    for (const TrainingSample::Edge& edge : sample.edges) {
      result.successors[edge.source].push_back(edge.target);
      result.is_exceptional[edge.source].push_back(uses_hints && edge.is_exceptional);
    }
    return read_index_graph(result);
  }

  HintTable create_hints(bool uses_hints) {
    HintTable table(scratch, nest);
    table.has_instruction_counts = uses_hints;
    if (!uses_hints) return table;
    std::ranges::copy(sample.block_hints, table.blocks.begin());
    std::ranges::copy(sample.edge_hints, table.edges.begin());
    std::ranges::copy(sample.loop_hints, table.loops.begin());
    return table;
  }

  TrainingSample sample;
  Scratch scratch{{}, nullptr};
  IndexGraph graph;
  LoopEdges nest;
  HintTable hints;
  EdgeAnalysis analysis;
  PathSummary paths;
  TripCounts trip_counts;
};

std::deque<Function> functions;

/// The tape indices of the last evaluation's inputs and outputs, in the order of its arrays.
std::vector<Index> edge_inputs, loop_inputs, block_outputs, edge_outputs;

void evaluate_function(const Function& function, const float* edge_scores, const float* loop_scores,
                       float* frequencies, float* probabilities) {
  const IndexGraph& graph = function.graph;
  std::vector<Variable> odds;
  for (Index edge = 0; edge < graph.edge_count(); ++edge) {
    odds.push_back(Variable::from_logarithm(edge_scores[edge]));
    edge_inputs.push_back(odds.back().tape_index);
    const Index slot = function.sample.edges[edge].source;
    if (function.analysis.get_block(slot).origin == WeightOrigin::none) continue;
    odds.back().value *=
        get_prior_odds(function.analysis, blockfreq::default_heuristics, slot, edge);
  }
  std::vector<Variable> factors;
  for (Index loop = 0; loop < function.nest.loop_count(); ++loop) {
    factors.push_back(Variable::from_logarithm(loop_scores[loop]));
    loop_inputs.push_back(factors.back().tape_index);
  }
  Scratch scratch({}, nullptr);
  LoopFlow<Variable> flow(scratch, function.nest, {odds.data(), odds.data() + odds.size()});
  flow.rescale_odds(function.nest.order.slots.size(), [&](Index loop, Variable entry_probability,
                                                          Variable unscaled_count) {
    return function.trip_counts.decide(loop, factors[loop], entry_probability.value, unscaled_count)
        .backedge_count;
  });
  const auto write_output = [](Variable result, float& output, std::vector<Index>& indices) {
    output = static_cast<float>(std::max(to_logarithm(result.value), -60.0));
    indices.push_back(result.tape_index);
  };
  for (Index slot = 0; slot < graph.slot_count(); ++slot) {
    write_output(flow.get_frequency(slot), frequencies[slot], block_outputs);
    Variable total = Variable::zero();
    const auto edges = std::views::iota(graph.get_first_edge(slot), graph.get_end_edge(slot));
    for (const Index edge : edges) accumulate(total, odds[edge]);
    for (const Index edge : edges)
      write_output(odds[edge] / total, probabilities[edge], edge_outputs);
  }
}

}  // namespace

extern "C" {

/// Appends the functions of a sample file, and returns how many have been loaded in all.
int load_functions(const char* path, bool uses_hints) {
  std::ifstream file(path, std::ios::binary);
  for (TrainingSample sample; sample.read_from(file);) functions.emplace_back(sample, uses_hints);
  return static_cast<int>(functions.size());
}

/// Writes the numbers of blocks, edges, loops, branch model rows and trip count model rows.
void get_sizes(std::size_t index, Index* sizes) {
  const Function& function = functions[index];
  const bool uses_hints = function.hints.has_instruction_counts;
  std::ranges::copy(
      std::array{function.graph.slot_count(), function.graph.edge_count(),
                 function.nest.loop_count(),
                 uses_hints ? BranchFeatures::row_count : BranchFeatures::shape_row_count,
                 uses_hints ? LoopFeatures::row_count : LoopFeatures::shape_row_count},
      sizes);
}

void get_counts(std::size_t index, float* block_counts, float* edge_counts, Index* edge_sources) {
  const TrainingSample& sample = functions[index].sample;
  for (const double count : sample.block_counts) *block_counts++ = static_cast<float>(count);
  for (const TrainingSample::Edge& edge : sample.edges) {
    *edge_counts++ = static_cast<float>(edge.count);
    *edge_sources++ = edge.source;
  }
}

/// Fills two zeroed matrices with the coefficient of each model row, by edge and by loop.
void get_features(std::size_t index, std::uint8_t* edge_matrix, float* loop_matrix) {
  const Function& function = functions[index];
  Index sizes[5];
  get_sizes(index, sizes);
  const std::size_t edge_stride = sizes[3];
  const std::size_t loop_stride = sizes[4];
  Scratch scratch({}, nullptr);
  BranchInputs inputs(scratch, function.paths);
  std::vector<float> exit_counts(function.nest.loop_count());
  for (const Index slot : function.nest.order.slots) {
    const Index loop = function.nest.order.loop_of(slot);
    for (const Index edge :
         std::views::iota(function.graph.get_first_edge(slot), function.graph.get_end_edge(slot))) {
      if (!LoopFeatures::is_ordinary_exit(function.analysis, edge)) continue;
      ++exit_counts[loop];
      LoopFeatures::for_each_exit_row(function.paths, slot, edge,
                                      [&](Index row) { ++loop_matrix[loop * loop_stride + row]; });
    }
    if (!inputs.is_modeled(slot)) continue;
    std::vector<Index> block_rows;
    inputs.visit_branch(
        slot, [&](Index row) { block_rows.push_back(row); },
        [&](Index edge, auto&& for_each_row) {
          const auto add_row = [&](Index row) { ++edge_matrix[edge * edge_stride + row]; };
          std::ranges::for_each(block_rows, add_row);
          for_each_row(add_row);
        });
  }
  for (Index loop = 1; loop < function.nest.loop_count(); ++loop) {
    const std::span rows(loop_matrix + loop * loop_stride, loop_stride);
    for (float& coefficient : rows) coefficient /= std::max(exit_counts[loop], 1.0F);
    LoopFeatures::for_each_body_row(function.paths, loop, [&](Index row) { ++rows[row]; });
  }
}

/// Evaluates a batch. Each array is the concatenation of those of the batch's functions.
void evaluate_batch(const Index* indices, std::size_t count, const float* edge_scores,
                    const float* loop_scores, float* frequencies, float* probabilities) {
  tape.assign(1, {});
  for (auto* list : {&edge_inputs, &loop_inputs, &block_outputs, &edge_outputs}) list->clear();
  for (const Index index : std::span(indices, count)) {
    evaluate_function(functions[index], edge_scores + edge_inputs.size(),
                      loop_scores + loop_inputs.size(), frequencies + block_outputs.size(),
                      probabilities + edge_outputs.size());
  }
}

/// Turns the gradients of the last batch's outputs into those of its inputs.
void backpropagate_batch(const float* frequency_gradients, const float* probability_gradients,
                         float* edge_gradients, float* loop_gradients) {
  std::vector<float> gradients(tape.size());
  for (const Index index : block_outputs) gradients[index] += *frequency_gradients++;
  for (const Index index : edge_outputs) gradients[index] += *probability_gradients++;
  for (std::size_t index = tape.size(); index-- > 1;) {
    for (const int i : {0, 1}) {
      gradients[tape[index].operands[i]] += gradients[index] * tape[index].derivatives[i];
    }
  }
  for (const Index index : edge_inputs) *edge_gradients++ = gradients[index];
  for (const Index index : loop_inputs) *loop_gradients++ = gradients[index];
}

}  // extern "C"
