// Compares block layout with LLVM's Ext-TSP:  layout_benchmark [OPTIONS] [FILE.mir|FILE.cfg...]
//
// A `.mir` file is the output of `llc -stop-before=block-placement` on IR with a measured profile.
// Without files it times generated graphs of up to a million blocks.
#include <benchmark/benchmark.h>

#include <deque>
#include <filesystem>
#include <numeric>
#include <print>
#include <ranges>

#include "../support/timings.hpp"
#include "inputs.hpp"

namespace {

struct Program {
  std::string name;
  std::vector<LayoutInput> functions;
  /// LLVM's time is quadratic, so it does not get the largest graphs.
  bool has_peer = true;
};

void register_program(const Program& program) {
  benchmark::RegisterBenchmark(program.name.c_str(), [&program](benchmark::State& state) {
    alternate_passes(
        state,
        [&] {
          for (const LayoutInput& input : program.functions)
            benchmark::DoNotOptimize(input.compute_layout());
        },
        [&] {
          if (!program.has_peer) return;
          for (const LayoutInput& input : program.functions)
            benchmark::DoNotOptimize(input.get_llvm_order());
        });
  });
}

/// Prints the mean of our score over LLVM's, and each order's taken branches over the original's.
void print_quality(const Program& program) {
  double score_ratio_sum = 0;
  // The original order; then LLVM's and ours, from the profile and from an estimate.
  std::array<double, 5> taken_counts{};
  for (const LayoutInput& input : program.functions) {
    const LayoutInput estimated = input.make_estimated();
    const std::array<Order, 5> orders{
        std::views::iota(std::uint64_t{0}, input.sizes.size()) | std::ranges::to<Order>(),
        input.get_llvm_order(), input.get_our_order(), estimated.get_llvm_order(),
        estimated.get_our_order()};
    score_ratio_sum += input.get_score(orders[2]) / input.get_score(orders[1]);
    for (auto [count, order] : std::views::zip(taken_counts, orders))
      count += input.count_taken_branches(order);
  }
  std::print(" {:.4f} |", score_ratio_sum / static_cast<double>(program.functions.size()));
  for (const double count : taken_counts | std::views::drop(1))
    std::print(" {:.3f} |", count / taken_counts[0]);
}

void print_row(const Program& program, const Timings& timings) {
  double block_count = 0;
  for (const LayoutInput& input : program.functions)
    block_count += static_cast<double>(input.sizes.size());
  std::print("| {} | {:.0f} | {:.0f} |", program.name, block_count,
             timings.nanoseconds(program.name) / block_count);
  if (program.has_peer) {
    std::print(" {:.1f} |", timings.get_speedup(program.name));
    print_quality(program);
  }
  std::println("");
}

void add_generated_programs(std::deque<Program>& programs) {
  const auto add = [&](const std::string& name, const Cfg& cfg, bool has_peer) {
    programs.emplace_back(name, std::vector{make_input(cfg)}, has_peer);
  };
  for (const std::size_t size : {300UZ, 10'000UZ, 100'000UZ, 1'000'000UZ}) {
    add(std::format("diamonds {}", size), shapes::make_diamonds(size), size == 300);
    add(std::format("switch in a loop {}", size), shapes::make_switch_in_loop(size), size == 300);
  }
  for (const std::size_t size : {50UZ, 300UZ, 1000UZ}) {
    add(std::format("dense interpreter {}", size), shapes::make_complete_cfg(size), size == 50);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  std::deque<Program> programs;
  for (const std::string path : std::span(argv + 1, argv + argc)) {
    programs.emplace_back(std::filesystem::path(path).filename().string(), read_inputs(path));
  }
  if (programs.empty()) add_generated_programs(programs);
  for (const Program& program : programs) register_program(program);
  Timings timings;
  benchmark::RunSpecifiedBenchmarks(&timings);

  std::println(
      "| Program | Blocks | Ours, ns per block | Speed | Score | Taken: LLVM | Ours | From an "
      "estimate: LLVM | Ours |");
  std::println("|---|--:|--:|--:|--:|--:|--:|--:|--:|");
  for (const Program& program : programs) {
    if (!std::isnan(timings.nanoseconds(program.name))) print_row(program, timings);
  }
} catch (const std::runtime_error& error) {
  std::println(stderr, "{}", error.what());
  return 1;
}
