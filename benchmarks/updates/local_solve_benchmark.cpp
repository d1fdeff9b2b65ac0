// Times `set_weights` plus `propagate_again` against `propagate`:  local_solve_benchmark
// [FILE.cfg...]
//
// It changes one two-way branch at a time, in each function of 500 blocks or more and in a
// generated structured function. Each edit is timed once, on a profile that has already been
// edited.
#include <algorithm>
#include <cstddef>
#include <limits>
#include <print>
#include <span>
#include <vector>

#include "../support/timings.hpp"
#include "support/cfg.hpp"
#include "support/shapes.hpp"

using namespace blockfreq;

namespace {

constexpr std::size_t min_block_count = 500;

/// Times in nanoseconds, one pair for each edit.
struct Samples {
  std::vector<double> speedups;
  double local_total = 0;
  double full_total = 0;
};

/// The cost of reading the clock, which is a large part of one edit's time.
double measure_timer_overhead() {
  double overhead = std::numeric_limits<double>::infinity();
  for (int i = 0; i < 1000; ++i) overhead = std::min(overhead, time_pass([] {}));
  return overhead;
}

void add_samples(Graph graph, std::size_t edit_count, Samples& samples) {
  static const double overhead = measure_timer_overhead();
  auto profile = propagate(graph);
  std::vector<Graph::Block> branches;
  for (const Graph::Block block : graph.blocks()) {
    if (graph.successors(block).size() == 2 && !profile.frequency(block).is_zero())
      branches.push_back(block);
  }
  shapes::Random random(graph.block_count());
  for (std::size_t i = 0; i < edit_count && !branches.empty(); ++i) {
    const Graph::Block branch = branches[random.below(branches.size())];
    const std::uint64_t old_weights[] = {graph.weights(branch)[0], graph.weights(branch)[1]};
    const std::uint64_t new_weights[] = {random.draw_bounded_weight(),
                                         random.draw_bounded_weight()};
    const auto edit = [&](const auto& weights) {
      if (set_weights(graph, profile, branch, weights).refused()) fail("set_weights was refused");
      propagate_again(graph, profile);
    };
    const double local_time = time_pass([&] { edit(new_weights); }) - overhead;
    const double full_time =
        time_pass([&] { benchmark::DoNotOptimize(propagate(graph)); }) - overhead;
    edit(old_weights);
    samples.speedups.push_back(full_time / local_time);
    samples.local_total += local_time;
    samples.full_total += full_time;
  }
  if (!verify(graph, profile).ok()) fail("the profile is wrong");
}

void print_row(std::string_view name, Samples samples) {
  std::ranges::sort(samples.speedups);
  const auto get_quartile = [&](std::size_t quartile) {
    return samples.speedups[samples.speedups.size() * quartile / 4];
  };
  std::println("| {} | {} | {:.1f} | {:.1f} | {:.1f} | {:.1f} |", name, samples.speedups.size(),
               get_quartile(1), get_quartile(2), get_quartile(3),
               samples.full_total / samples.local_total);
}

}  // namespace

int main(int argc, char** argv) try {
  std::println("| Functions | Edits | Lower quartile | Median | Upper quartile | In total |");
  std::println("|---|--:|--:|--:|--:|--:|");
  Samples real;
  for (const char* path : std::span(argv + 1, argv + argc)) {
    for (TextFunction& function : read_functions(path)) {
      if (function.graph.block_count() >= min_block_count)
        add_samples(std::move(function.graph), 100, real);
    }
  }
  if (!real.speedups.empty()) print_row("Real, of 500 blocks or more", real);

  // A loop around an if-else, again and again.
  Samples structured;
  add_samples(to_graph(shapes::repeat_pattern({{1, 2}, {3}, {3}, {0, 4}}, 100'000)), 300,
              structured);
  print_row("Structured, of 100,000 blocks", structured);
} catch (const std::runtime_error& error) {
  std::println(stderr, "{}", error.what());
  return 1;
}
