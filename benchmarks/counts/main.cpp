// Compares counter placement with llvm::CFGMST, and inference with LLVM's profi.
//
// Usage: counts_benchmark PROGRAM.bc...   Each file is LLVM bitcode with a measured profile. LLVM's
// instrumentation has already split the edges that it needed in such a file, so CFGMST splits few.
#include <llvm/Transforms/Instrumentation/CFGMST.h>

#include <blockfreq/adapters/llvm.hpp>
#include <limits>
#include <print>
#include <span>

#include "../llvm/modules.hpp"
#include "noisy_samples.hpp"
#include "support/shapes.hpp"
#include "support/strip_profile.hpp"

namespace {

/// A function whose calls are all assumed to return, as CFGMST assumes.
struct ReturningFunction {
  const llvm::Function& body;
};

}  // namespace

template <>
struct blockfreq::GraphTraits<ReturningFunction> {
  using Base = GraphTraits<llvm::Function>;
  using Block = Base::Block;
  using G = ReturningFunction;

  static constexpr bool unweighted = true;
  static Block entry(const G& graph) { return Base::entry(graph.body); }
  static decltype(auto) blocks(const G& graph) { return Base::blocks(graph.body); }
  static auto successors(const G& graph, Block block) {
    return Base::successors(graph.body, block);
  }
  static void hints(const G& graph, Block block, Hints& result) {
    Base::hints(graph.body, block, result);
  }
  static bool is_exceptional(const G& graph, Block block, std::size_t successor_index) {
    return Base::is_exceptional(graph.body, block, successor_index);
  }
  static bool can_split_edge(const G& graph, Block block, std::size_t successor_index) {
    return Base::can_split_edge(graph.body, block, successor_index);
  }
};

namespace {

using namespace blockfreq;

/// The edge and block types that CFGMST requires, with its names.
struct MstEdge {
  MstEdge(llvm::BasicBlock* source, llvm::BasicBlock* target, std::uint64_t weight)
      : SrcBB(source), DestBB(target), Weight(weight) {}
  llvm::BasicBlock* SrcBB;
  llvm::BasicBlock* DestBB;
  std::uint64_t Weight;
  bool InMST = false;
  bool Removed = false;
  bool IsCritical = false;
};

struct MstBlock {
  explicit MstBlock(std::uint32_t index) : Group(this), Index(index) {}
  MstBlock* Group;
  std::uint32_t Index;
  std::uint32_t Rank = 0;
};

struct PlacementCost {
  double increment_count = 0;
  std::size_t split_count = 0;
};

/// The true counts of one function, by block number.
struct ProfiledFunction {
  llvm::Function& body;
  Count entry_count;
  Cfg cfg;
};

ProfiledFunction record_profile(llvm::Function& body, Count entry_count) {
  using Traits = GraphTraits<llvm::Function>;
  body.renumberBlocks();
  Cfg cfg;
  for (const llvm::BasicBlock& block : body) {
    const auto weights = Traits::weights(body, &block);
    auto& edges = cfg.emplace_back();
    for (const llvm::BasicBlock* target : Traits::successors(body, &block)) {
      const auto index = static_cast<unsigned>(edges.size());
      edges.push_back(
          {target->getNumber(), weights.empty() ? unsigned{index == 0} : weights[index]});
    }
  }
  return {body, entry_count, std::move(cfg)};
}

void add_placement_costs(const ProfiledFunction& function, const llvm::TargetLibraryInfo& library,
                         std::array<PlacementCost, 3>& costs) {
  const Graph graph = to_graph(function.cfg);
  const auto profile = propagate(graph);
  const auto get_count = [&](const llvm::BasicBlock* block,
                             std::optional<std::size_t> successor_index) {
    const auto source = graph.block(block->getNumber());
    return (successor_index ? profile.edge_frequency(graph, source, *successor_index)
                            : profile.frequency(source))
               .to_double() *
           function.entry_count.to_double();
  };
  for (const EdgeSplitting splitting : {EdgeSplitting::allowed, EdgeSplitting::forbidden}) {
    PlacementCost& cost = costs[splitting == EdgeSplitting::allowed ? 0 : 1];
    for (const auto& counter :
         place_counters(ReturningFunction{function.body}, splitting).get_counters()) {
      cost.increment_count += get_count(counter.block, counter.successor_index);
      cost.split_count += counter.requires_split ? 1 : 0;
    }
  }

  AnalysedFunction analyses(function.body, library);
  llvm::BlockFrequencyInfo frequencies(function.body, analyses.probabilities, analyses.loops);
  const llvm::CFGMST<MstEdge, MstBlock> tree(function.body, false, false, &analyses.probabilities,
                                             &frequencies, &analyses.loops);
  // The sort is stable, so parallel edges stay in successor order.
  std::map<std::pair<const void*, const void*>, unsigned> next_indices;
  for (const auto& edge : tree.allEdges()) {
    double count = function.entry_count.to_double();
    if (edge->SrcBB != nullptr && edge->DestBB == nullptr) {
      count = get_count(edge->SrcBB, std::nullopt);
    } else if (edge->SrcBB != nullptr) {
      unsigned& index = next_indices[{edge->SrcBB, edge->DestBB}];
      while (edge->SrcBB->getTerminator()->getSuccessor(index) != edge->DestBB) ++index;
      count = get_count(edge->SrcBB, index++);
    }
    if (edge->InMST || edge->Removed) continue;
    costs[2].increment_count += count;
    costs[2].split_count += edge->IsCritical ? 1U : 0U;
  }
}

/// Prints the table of counters, and returns the functions that inference is scored on.
std::vector<CountedFunction> compare_placements(std::span<char*> paths) {
  std::println("| Program | Increments / CFGMST | Without splitting | Split edges | CFGMST's |");
  std::println("|---|--:|--:|--:|--:|");
  std::vector<CountedFunction> scored;
  std::array<double, 2> log_sums{};
  for (const char* path : paths) {
    const LoadedModule program(path);
    std::vector<ProfiledFunction> functions;
    for (llvm::Function& body : *program.module) {
      const auto entry_count = read_entry_count(body);
      if (entry_count && !entry_count->is_zero())
        functions.push_back(record_profile(body, *entry_count));
    }
    strip_profile(*program.module);
    std::array<PlacementCost, 3> costs{};
    for (const ProfiledFunction& function : functions) {
      add_placement_costs(function, llvm::TargetLibraryInfo(*program.library), costs);
      if (function.cfg.size() >= 10 &&
          scored.emplace_back(function.cfg, function.entry_count).is_endless)
        scored.pop_back();
    }
    const double ratio = costs[0].increment_count / costs[2].increment_count;
    const double unsplit_ratio = costs[1].increment_count / costs[2].increment_count;
    log_sums = {log_sums[0] + std::log(ratio), log_sums[1] + std::log(unsplit_ratio)};
    std::println("| {} | {:.2f} | {:.2f} | {} | {} |", program.name, ratio, unsplit_ratio,
                 costs[0].split_count, costs[2].split_count);
  }
  const auto program_count = static_cast<double>(paths.size());
  std::println("| Geometric mean | {:.3f} | {:.3f} | | |\n", std::exp(log_sums[0] / program_count),
               std::exp(log_sums[1] / program_count));
  return scored;
}

/// Each round draws new samples, and runs one pass of each side over them.
void compare_inference(const std::vector<CountedFunction>& functions, const NoiseModel& model,
                       int round_count) {
  struct Score {
    double block_error = 0;
    double edge_error = 0;
    double total_count = 0;
    double time = std::numeric_limits<double>::infinity();
  };
  Score ours;
  Score peer;
  double true_total = 0;
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable
  for (int round = 0; round < round_count; ++round) {
    std::vector<BlockSamples> samples;
    for (const CountedFunction& function : functions) {
      samples.push_back(draw_samples(function.truth.blocks, model, random));
      true_total +=
          model.mean_sample_count * sampling_period * static_cast<double>(function.cfg.size());
    }
    const auto run_pass = [&](Score& score, auto infer) {
      std::vector<CountVectors> results(functions.size());
      score.time = std::min(score.time, time_pass([&] {
                              for (std::size_t i = 0; i < functions.size(); ++i)
                                results[i] = infer(functions[i], samples[i]);
                            }));
      for (std::size_t i = 0; i < functions.size(); ++i) {
        score.block_error += compute_error(results[i].blocks, functions[i].truth.blocks);
        score.edge_error += compute_error(results[i].edges, functions[i].truth.edges);
        score.total_count += std::reduce(results[i].blocks.begin(), results[i].blocks.end());
      }
    };
    run_pass(peer, infer_with_profi);
    run_pass(ours, infer_with_blockfreq);
  }
  std::println("| {} | {:.4f} | {:.3f} | {:.3f} | {:+.1f}% | {:.1f} |", model.name,
               peer.block_error / static_cast<double>(functions.size()) / round_count,
               ours.block_error / peer.block_error, ours.edge_error / peer.edge_error,
               100 * (ours.total_count / true_total - 1), peer.time / ours.time);
}

void measure_scaling(std::string_view name, const Cfg& cfg) {
  const Graph weighted = to_graph(cfg);
  const CountedFunction function(cfg, Count(1'000'000));
  std::print("| {} |", name);
  for (const NoiseModel& model : noise_models) {
    std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable
    const auto samples =
        to_sampled_counts(function.graph, draw_samples(function.truth.blocks, model, random));
    double inference_time = std::numeric_limits<double>::infinity();
    double propagation_time = inference_time;
    for (int round = 0; round < 3; ++round) {
      propagation_time = std::min(
          propagation_time, time_pass([&] { benchmark::DoNotOptimize(propagate(weighted)); }));
      inference_time = std::min(inference_time, time_pass([&] {
                                  benchmark::DoNotOptimize(infer_counts(function.graph, samples));
                                }));
    }
    std::print(" {:.0f} ({:.0f} ms) |", inference_time / propagation_time, inference_time / 1e6);
  }
  std::println("");
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) throw std::runtime_error("usage: counts_benchmark PROGRAM.bc...");
  const std::vector<CountedFunction> functions = compare_placements({argv + 1, argv + argc});
  std::println(
      "| Noise | profi's error | Block error / profi | Edge error / profi | Bias | Speedup |");
  std::println("|---|--:|--:|--:|--:|--:|");
  for (const NoiseModel& model : noise_models) compare_inference(functions, model, 4);

  std::println("\n| Time / `propagate`, 100,000 blocks | Sparse | Dense | Missing | Outliers |");
  std::println("|---|--:|--:|--:|--:|");
  measure_scaling("Diamonds", shapes::make_diamonds(100'000));
  measure_scaling("Loops", shapes::make_loops(100'000));
  measure_scaling("A switch in a loop", shapes::make_switch_in_loop(100'000));
} catch (const std::exception& error) {
  std::fprintf(stderr, "counts_benchmark: %s\n", error.what());
  return 1;
}
