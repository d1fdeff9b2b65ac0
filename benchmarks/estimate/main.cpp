// Scores and times `estimate` against LLVM on IR files, and exports them for training.
#include <algorithm>
#include <array>

#include <print>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "../propagate/llvm_input.hpp"
#include "export.hpp"
#include "measured.hpp"
#include "recursion.hpp"
#include "support/cfg.hpp"

namespace {

using namespace blockfreq;
using Paths = std::span<const std::string>;

constexpr std::string_view usage = R"(usage: estimate_benchmark COMMAND FILE.{bc,ll}...
  time               compare the speed with LLVM's
  score              compare the accuracy with LLVM's; the files need a measured profile
  score-unsplit      the same, without the blocks that instrumentation put on critical edges
  recursion          compare values of Options::recursion_visits on measured profiles
  export DIRECTORY   write the files' training samples into DIRECTORY)";

void print_times(Paths paths) {
  const IrInputs inputs({paths.begin(), paths.end()}, IrInputs::Profiles::strip);
  for (const auto& row : inputs.rows()) {
    row.compare(
        "hints", [](const auto& input) { return propagate(estimate(input.function)); }, llvm_total);
    row.compare(
        "shape",
        [](const auto& input) {
          return propagate(estimate_with(input.function, [](auto, Hints&) {}));
        },
        llvm_total);
  }
  Timings timings;
  benchmark::RunSpecifiedBenchmarks(&timings);
  std::println("| IR | Blocks | Ours, ns per block | Speedup with hints | Speedup from shape |");
  std::println("|---|--:|--:|--:|--:|");
  for (const auto& row : inputs.rows()) {
    std::println("| {} | {} | {:.0f} | {:.1f} | {:.1f} |", row.name, row.blocks,
                 row.nanoseconds_per_block(timings, "hints"), row.get_speedup(timings, "hints"),
                 row.get_speedup(timings, "shape"));
  }
}

void print_recursion_errors(Paths paths) {
  std::vector<RecursionErrors> errors;
  for (const std::string& path : paths) errors.append_range(measure_recursion_errors(path));
  std::println("| `recursion_visits` | Mean log error over {} components |\n|--:|--:|",
               errors.size());
  for (std::size_t i = 0; i < recursion_candidates.size(); ++i) {
    double sum = 0;
    for (const RecursionErrors& row : errors) sum += row[i];
    std::println("| {} | {:.2f} |", recursion_candidates[i],
                 sum / static_cast<double>(errors.size()));
  }
}

constexpr std::array predictor_names{"LLVM", "blockfreq", "LLVM, shape alone",
                                     "blockfreq, shape alone"};
using Scores = std::array<EstimateScores, predictor_names.size()>;

Scores score_program(const MeasuredProgram& program) {
  Scores scores;
  for (const auto& [function, measured] : program.functions) {
    const AnalysedFunction from_ir(*function, llvm::TargetLibraryInfo(*program.library, function));
    scores[0].add_function(measured,
                           predict_with_llvm(*function, from_ir.probabilities, from_ir.loops));
    scores[1].add_function(
        measured, predict_with_estimate(estimate(*function), llvm::make_pointer_range(*function)));
    const Cfg shape = without_weights(measured.cfg);
    const LlvmInput shape_ir({shape});
    const AnalysedFunction from_shape(shape_ir.get_function(0), from_ir.library);
    scores[2].add_function(measured, predict_with_llvm(from_shape.function,
                                                       from_shape.probabilities, from_shape.loops));
    const Graph graph = to_graph(shape);
    scores[3].add_function(measured, predict_with_estimate(estimate(graph), graph.blocks()));
  }
  return scores;
}

void print_score_row(std::string_view name, std::string_view predictor,
                     const EstimateScores& scores) {
  std::print("| {} | {} |", name, predictor);
  for (int measure = 0; measure < EstimateScores::measure_count; ++measure) {
    std::print(" {:.3f} |", scores[static_cast<EstimateScores::Measure>(measure)]);
  }
  std::println();
}

void print_scores(Paths paths, SplitEdges split_edges) {
  std::println(
      "| Program (functions) | Predictor | Miss rate | Log error | Log error, weighted |"
      " Overlap | Rank | Rank, weighted |\n|---|---|--:|--:|--:|--:|--:|--:|");
  Scores means;
  std::size_t function_count = 0;
  for (const std::string& path : paths) {
    const MeasuredProgram program(path, split_edges);
    const Scores scores = score_program(program);
    function_count += program.functions.size();
    for (std::size_t i = 0; i < scores.size(); ++i) {
      print_score_row(std::format("{} ({})", program.name, program.functions.size()),
                      predictor_names[i], scores[i]);
      means[i].add_program(scores[i]);
    }
  }
  for (std::size_t i = 0; i < means.size(); ++i) {
    print_score_row(std::format("Mean ({})", function_count), predictor_names[i], means[i]);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const std::string command = arguments.size() > 1 ? arguments[0] : "";
  const Paths paths = Paths(arguments).subspan(arguments.empty() ? 0 : 1);
  if (command == "time") {
    print_times(paths);
  } else if (command == "score" || command == "score-unsplit") {
    print_scores(paths, command == "score" ? SplitEdges::keep : SplitEdges::undo);
  } else if (command == "recursion") {
    print_recursion_errors(paths);
  } else if (command == "export" && paths.size() > 1) {
    std::filesystem::create_directories(paths[0]);
    for (const std::string& path : paths.subspan(1)) export_samples(path, paths[0]);
  } else {
    throw std::runtime_error(std::string(usage));
  }
} catch (const std::runtime_error& error) {
  std::println(stderr, "{}", error.what());
  return 1;
}
