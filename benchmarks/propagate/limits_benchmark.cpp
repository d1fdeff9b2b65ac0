// Prints the time, peak memory and error of `propagate` on the graphs that are hardest for it.
#include <algorithm>
#include <ctime>
#include <print>

#include "support/cfg.hpp"
#include "support/counting_resource.hpp"
#include "support/shapes.hpp"

using namespace blockfreq;

namespace {

/// Loops with zero-weight exits, each of which could also jump back to the entry.
Cfg make_endless_row(std::size_t loop_count) {
  Cfg cfg{{{1, 1}}};
  for (std::size_t loop = 1; loop <= loop_count; ++loop) {
    cfg.push_back({{loop, 1}, {loop + 1, 0}, {0, 0}});
  }
  cfg.emplace_back();
  return cfg;
}

void print_row(const char* name, const Cfg& cfg, const reference::Solution& expected) {
  const Graph graph = to_graph(cfg);
  CountingResource memory;
  Options options;
  options.allocator = Allocator(memory);
  const std::clock_t start = std::clock();
  const auto profile = propagate(graph, options);
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  std::println("| {} | {:.2f} | {:.0f} | {} | {:.0e} |", name, seconds,
               static_cast<double>(memory.peak) / 1e6,
               profile.error_bound() == Ratio::zero() ? "exact" : "iterated",
               worst_error(expected, graph, profile));
}

void print_grid_row(const char* name, std::size_t side, std::size_t max_bits) {
  const Cfg cfg = shapes::make_measured_grid(side, max_bits);
  print_row(name, cfg, shapes::get_measured_frequencies(cfg));
}

}  // namespace

int main() {
  std::println("| Graph | CPU seconds | Peak MB | Result | Largest error |\n|---|--:|--:|---|--:|");
  print_grid_row("100 × 100 grid, weights up to 2^10", 100, 10);
  print_grid_row("250 × 250 grid, weights up to 2^32", 250, 32);
  print_grid_row("316 × 316 grid, weights up to 2^10", 316, 10);
  for (const std::size_t loop_count : {100'000UZ, 1'000'000UZ}) {
    reference::Solution expected;
    expected.frequencies.assign(loop_count + 2, {4096, 0});
    expected.frequencies.front() = expected.frequencies.back() = {1, 0};
    print_row(std::format("{} endless loops in a row", loop_count).c_str(),
              make_endless_row(loop_count), expected);
  }
}
