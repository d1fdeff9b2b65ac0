// Prints two tables: the time of `count_entries` against the size of the
// program, and that of the hot and cold thresholds beside LLVM's.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <blockfreq/program.hpp>
#include <cmath>
#include <format>
#include <map>
#include <print>
#include <string>
#include <vector>

#include "../support/timings.hpp"
#include "program/call_shapes.hpp"

#if BLOCKFREQ_WITH_LLVM
#include <llvm/ProfileData/ProfileCommon.h>
#endif

using namespace blockfreq;
using call_shapes::CallProfile;

namespace {

enum class Rates : std::uint8_t { shallow, deep, endless, uneven };

struct Case {
  const char* name;
  CallProfile (*shape)(std::size_t);
  Rates rates;
};

constexpr Case cases[] = {
    {"Acyclic", call_shapes::make_acyclic, Rates::deep},
    {"Chain", call_shapes::make_chain, Rates::deep},
    {"Small cycles", call_shapes::make_small_cycles, Rates::deep},
    {"Small cycles, endless", call_shapes::make_small_cycles, Rates::endless},
    {"Ring", call_shapes::make_ring, Rates::deep},
    {"Ring, endless", call_shapes::make_ring, Rates::endless},
    {"Hubs", call_shapes::make_hubs, Rates::deep},
    {"Hubs, endless", call_shapes::make_hubs, Rates::endless},
    {"Callbacks", call_shapes::make_callbacks, Rates::deep},
    {"Callbacks, endless", call_shapes::make_callbacks, Rates::endless},
    {"Callbacks, uneven", call_shapes::make_callbacks, Rates::uneven},
    {"Random SCC, shallow", call_shapes::make_random_scc, Rates::shallow},
    {"Random SCC", call_shapes::make_random_scc, Rates::deep},
    {"Random SCC, endless", call_shapes::make_random_scc, Rates::endless},
    {"Random SCC, uneven", call_shapes::make_random_scc, Rates::uneven},
    {"Clusters, shallow", call_shapes::make_clusters, Rates::shallow},
    {"Clusters", call_shapes::make_clusters, Rates::deep},
    {"Clusters, endless", call_shapes::make_clusters, Rates::endless},
    {"Grid, shallow", call_shapes::make_grid, Rates::shallow},
    {"Grid", call_shapes::make_grid, Rates::deep},
    {"Grid, endless", call_shapes::make_grid, Rates::endless},
};

constexpr std::size_t sizes[] = {1'000, 10'000};
constexpr std::size_t summary_sizes[] = {1'000, 100'000, 1'000'000};

std::string make_label(const std::string& name, std::size_t size) {
  return name + "/" + std::to_string(size);
}

/// The cells that say how the counts were found, their true error, and its bound.
std::string describe_counts(const ProgramCounts<std::size_t>& counts, std::size_t size,
                            const std::vector<std::uint64_t>& exact) {
  bool approximate = false;
  double error = 0;
  double bound = 0;
  for (std::size_t function = 0; function < size; ++function) {
    const EntryCount entries = counts.entries(function);
    approximate = approximate || entries.is_approximate();
    if (exact.empty()) continue;
    const double quotient = entries.expected()->to_double() / static_cast<double>(exact[function]);
    error = std::max(error, std::abs(quotient - 1));
    bound = std::max(bound, entries.error_bound() ? entries.error_bound()->to_double() : HUGE_VAL);
  }
  const std::string text = exact.empty() ? " |" : std::format("{:.0e} | {:.0e}", error, bound);
  return std::string(approximate ? "iterated" : "direct") +
         (counts.capped_component_count() != 0 ? ", capped | " : " | ") + text;
}

CallProfile::KnownCounts make_input(Case test_case, std::size_t size) {
  const CallProfile run = test_case.shape(size);
  if (test_case.rates == Rates::endless) return {run.make_program_with_radius(3, 2), {}};
  if (test_case.rates == Rates::uneven) return {run.make_program_with_uneven_rates(), {}};
  return run.make_finite_program(test_case.rates == Rates::deep ? size : 1, 1000);
}

void time_counts(benchmark::State& state, Case test_case, std::size_t size, std::string* outcome) {
  const CallProfile::KnownCounts input = make_input(test_case, size);
  const auto graph = call_shapes::to_call_graph(input.program);
  std::optional<ProgramCounts<std::size_t>> counts;
  for ([[maybe_unused]] auto iteration : state) counts = count_entries(graph);
  *outcome = describe_counts(*counts, size, input.counts);
}

void time_building(benchmark::State& state, std::size_t size) {
  const auto program = call_shapes::make_acyclic(size).make_finite_program(size, 1000).program;
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(call_shapes::to_call_graph(program).function_count());
  }
}

/// A third are 0, and the others come in runs of four, spread evenly over 32 powers of two.
std::vector<std::uint64_t> make_block_counts(std::size_t size) {
  shapes::Random random(size);
  std::vector<std::uint64_t> counts;
  while (counts.size() < size) {
    const std::size_t count = random.below(UINT32_MAX);
    counts.insert(counts.end(), 4, random.below(3) == 0 ? 0 : count >> random.below(32));
  }
  return counts;
}

void time_thresholds(benchmark::State& state, std::size_t size) {
  const auto counts = make_block_counts(size);
  const auto ours = [&] {
    CountSummary summary;
    for (const std::uint64_t count : counts) summary.add(Count(count));
    benchmark::DoNotOptimize(Hotness(summary));
  };
  alternate_passes(state, ours, [&] {
#if BLOCKFREQ_WITH_LLVM
    llvm::InstrProfSummaryBuilder builder({990'000, 999'999});
    for (const std::uint64_t count : counts) builder.addInternalCount(count);
    benchmark::DoNotOptimize(builder.getSummary());
#endif
  });
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  std::map<std::string, std::string> outcomes;
  for (const std::size_t size : sizes) {
    benchmark::RegisterBenchmark(make_label("Building", size).c_str(), time_building, size);
    for (const Case& test_case : cases) {
      const std::string name = make_label(test_case.name, size);
      benchmark::RegisterBenchmark(name.c_str(), time_counts, test_case, size, &outcomes[name]);
    }
  }
  for (const std::size_t size : summary_sizes) {
    benchmark::RegisterBenchmark(make_label("Thresholds", size).c_str(), time_thresholds, size)
        ->Iterations(10);
  }
  Timings timings;
  benchmark::RunSpecifiedBenchmarks(&timings);
  const auto get_time_per_item = [&](const char* name, std::size_t size) {
    return timings.nanoseconds(make_label(name, size)) / static_cast<double>(size);
  };

  const auto print_row = [&](const char* title, const char* name, const std::string& outcome) {
    std::print("| {} |", title);
    for (const std::size_t size : sizes)
      std::print(" {:.2f} |", get_time_per_item(name, size) / 1000);
    std::println(" {} |", outcome);
  };
  std::println("| Shape | µs per function at 1,000 | at 10,000 | Solved | Error | Bound |");
  std::println("|---|--:|--:|---|--:|--:|");
  print_row("Building the acyclic `CallGraph`", "Building", "| |");
  for (const Case& test_case : cases)
    print_row(test_case.name, test_case.name, outcomes[make_label(test_case.name, sizes[1])]);

  std::println("\n| Counts | ns per count | LLVM 22 | Times faster |\n|--:|--:|--:|--:|");
  for (const std::size_t size : summary_sizes) {
    const double ours = get_time_per_item("Thresholds", size);
    const double speedup =
        BLOCKFREQ_WITH_LLVM ? timings.get_speedup(make_label("Thresholds", size)) : NAN;
    std::println("| {} | {:.1f} | {:.1f} | {:.1f} |", size, ours, ours * speedup, speedup);
  }
}
