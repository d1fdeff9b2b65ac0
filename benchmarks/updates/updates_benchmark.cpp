// Prints what each flow-preserving rule and `verify` cost, beside a propagation. All are CPU time.
//
// A rule changes the graph that it is timed on, so each sample applies it to a few fresh sites,
// which are then rebuilt outside the timing.
#include <benchmark/benchmark.h>

#include <blockfreq/blockfreq.hpp>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "../support/timings.hpp"
#include "support/cfg.hpp"
#include "support/pointer_graph.hpp"
#include "support/shapes.hpp"

using namespace blockfreq;

namespace {

using Block = Graph::Block;

void require(bool condition) {
  if (!condition) fail("a benchmark did not do what it measures");
}

/// Times single runs of `work`, less the cost of reading the clock.
template <class Prepare, class Work>
double measure_nanoseconds(int samples, Prepare prepare, Work work) {
  const auto add = [&](const char* name, auto before, auto timed) {
    const auto sample = [=](benchmark::State& state) {
      before();
      for ([[maybe_unused]] auto iteration : state) timed();
    };
    benchmark::RegisterBenchmark(name, sample)->Iterations(1)->Repetitions(samples);
  };
  benchmark::ClearRegisteredBenchmarks();
  add("work", prepare, work);
  add("nothing", [] {}, [] {});
  Timings timings;
  benchmark::RunSpecifiedBenchmarks(&timings);
  return timings.nanoseconds("work") - timings.nanoseconds("nothing");
}

/// The blocks of one site, which has the pattern of every rule. Each leads on to the next site.
enum SiteBlock : std::uint8_t {
  first_test,
  second_test,
  arm,
  join,
  switch_block,
  first_case,
  header,
  latch,
  site_exit,
  site_block_count
};

Cfg make_sites(std::size_t blocks) {
  Cfg cfg = shapes::repeat_pattern({{second_test, join},
                                    {arm, join},
                                    {join},
                                    {switch_block, first_case},
                                    {first_case, header, header, site_exit},
                                    {header},
                                    {latch, site_exit},
                                    {header, site_exit},
                                    {site_block_count}},
                                   blocks - 1);
  for (std::size_t start = 0; start + 1 < cfg.size(); start += site_block_count) {
    cfg[start + switch_block][3].weight = 0;
    // This leaves room to thread `arm`.
    cfg[start + join][0].weight += 5000;
    cfg[start + first_test][1].weight += 1000;
  }
  return cfg;
}

struct Site {
  Graph& graph;
  Profile<Graph>& profile;
  std::size_t start;

  Block operator[](SiteBlock block) const { return graph.block(start + block); }
};

struct Rule {
  const char* name;
  Applied (*apply)(const Site&);
  /// Untimed, for a rule that needs a shape that a site lacks.
  Applied (*prepare)(const Site&) = nullptr;
};

#define ON_SITE(rule, ...) [](const Site& s) { return rule(s.graph, s.profile, __VA_ARGS__); }
#define RULE(rule, ...) {#rule, ON_SITE(rule, __VA_ARGS__)}

struct Callee {
  Graph graph = to_graph(shapes::make_diamonds(3));
  Profile<Graph> profile = propagate(graph);
};
const Callee callee;

const SwitchTest four_cases[] = {{SwitchArm::to_test(1), SwitchArm::to_test(2)},
                                 {SwitchArm::to_case(0), SwitchArm::to_case(1)},
                                 {SwitchArm::to_case(2), SwitchArm::to_case(3)}};

const Rule rules[] = {
    RULE(add_block, {s[join]}),
    {"erase_blocks", ON_SITE(erase_blocks, {*s.graph.predecessors(s[arm]).begin()}),
     ON_SITE(add_block, {s[arm]})},
    RULE(split_block, s[join]),
    {"merge_blocks", ON_SITE(merge_blocks, s[join], s.graph.successor(s[join], 0)),
     ON_SITE(split_block, s[join])},
    RULE(split_edge, s[first_test], 1),
    RULE(split_predecessors, s[join], {s[first_test], s[arm]}),
    RULE(bypass_block, s[arm]),
    {"merge_tails", ON_SITE(merge_tails, {s[join], s.graph.successor(s[arm], 0)}),
     ON_SITE(duplicate_tail, s[join], {s[arm]})},
    RULE(add_edge, s[first_test], s[site_exit]),
    RULE(swap_successors, s[first_test]),
    RULE(remove_successor, s[switch_block], 3),
    {"fold_branch", ON_SITE(fold_branch, s[arm], 0), ON_SITE(add_edge, s[arm], s[site_exit])},
    RULE(merge_successors, s[switch_block], 1, 2),
    RULE(unfold_select, s[arm], 3, 7),
    RULE(convert_to_select, s[second_test], s[join]),
    RULE(merge_conditions, s[first_test], s[second_test]),
    RULE(split_condition, s[first_test], 1),
    RULE(thread_jump, s[join], {s[arm]}, 0),
    RULE(duplicate_tail, s[join], {s[arm]}),
    RULE(lower_switch, s[switch_block], four_cases),
    RULE(peel_switch_case, s[switch_block], 0),
    RULE(peel_loop, s[header], {s[latch]}),
    RULE(unroll_loop, s[header], {s[latch]}, 4),
    RULE(unroll_with_remainder, s[header], {s[latch]}, 4, Remainder::after),
    {"vectorize_loop", ON_SITE(vectorize_loop, s[header], {s[latch]}, 8, 4),
     ON_SITE(hoist_exit, s[header], {s[latch]}, s[header], 1)},
    RULE(rotate_loop, s[header], {s[latch]}),
    RULE(version_loop, s[header], {s[latch]}, BranchProbability::even()),
    RULE(hoist_exit, s[header], {s[latch]}, s[header], 1),
    RULE(inline_call, s[arm], callee.graph, callee.profile),
    {"outline",
     [](const Site& s) {
       return apply_plan(s.graph, s.profile,
                         plan_outline(s.graph, s.profile, s[header], {s[latch]}));
     }},
};

/// Plans, edits and commits at consecutive sites, as a pass would.
double measure_rule(const Rule& rule, const Graph& initial_graph,
                    const Profile<Graph>& initial_profile) {
  constexpr std::size_t batch = 10;
  const std::size_t site_count = initial_graph.block_count() / site_block_count;
  Graph graph;
  Profile<Graph> profile = initial_profile;
  std::size_t next = site_count;
  const auto site = [&](std::size_t index) {
    return Site{graph, profile, index * site_block_count};
  };
  const auto prepare = [&] {
    if (next + batch > site_count) {
      graph = initial_graph;
      profile = initial_profile;
      // A copy's arrays are full, and growing them is paid once for very many updates.
      require(split_edge(graph, profile, graph.entry(), 0).exact());
      next = 1;
    }
    for (std::size_t i = 0; i < batch && rule.prepare != nullptr; ++i)
      require(!rule.prepare(site(next + i)).refused());
  };
  const auto work = [&] {
    for (std::size_t i = 0; i < batch; ++i) {
      const Applied applied = rule.apply(site(next++));
      require(!applied.refused() && !applied.needs_propagating);
    }
  };
  return measure_nanoseconds(401, prepare, work) / batch;
}

template <class Work>
double measure_graph_operation(std::size_t blocks, Work work) {
  const std::size_t repeats = 1 + 20'000 / blocks;
  const auto repeated = [&] {
    for (std::size_t i = 0; i < repeats; ++i) work();
  };
  return measure_nanoseconds(
             blocks > 100'000 ? 5 : 101, [] {}, repeated) /
         static_cast<double>(repeats);
}

/// With a workspace, so that page faults do not inflate the baseline.
template <class G>
double measure_propagation(const G& graph, std::size_t blocks) {
  Workspace workspace;
  Options options;
  options.workspace = &workspace;
  return measure_graph_operation(
      blocks, [&] { require(propagate(graph, options).endless_region_count() == 0); });
}

constexpr std::size_t block_counts[] = {100, 10'000, 1'000'000};

void print_rules() {
  std::vector<Graph> graphs;
  std::vector<Profile<Graph>> profiles;
  for (const std::size_t size : block_counts) {
    graphs.push_back(to_graph(make_sites(size)));
    profiles.push_back(propagate(graphs.back()));
  }
  std::printf("| Rule | ns at 100 blocks | at 10,000 | at 1,000,000 | Times faster at 10,000 |\n");
  std::printf("|---|--:|--:|--:|--:|\n");
  for (const Rule& rule : rules) {
    double times[3];
    for (std::size_t i = 0; i < 3; ++i) times[i] = measure_rule(rule, graphs[i], profiles[i]);
    // Timed beside each rule, so that both meet the machine in the same state.
    const double propagation = measure_propagation(graphs[1], block_counts[1]);
    std::printf("| `%s` | %.0f | %.0f | %.0f | %.0f |\n", rule.name, times[0], times[1], times[2],
                propagation / times[1]);
  }
}

template <class Make>
void print_verify(const char* host, Make make) {
  std::printf("| %s |", host);
  for (const std::size_t size : block_counts) {
    const auto graph = make(make_sites(size));
    const auto profile = propagate(graph);
    Workspace workspace;
    const double verify_time = measure_graph_operation(
        size, [&] { require(verify(graph, profile, default_tolerance, &workspace).ok()); });
    std::printf(" %.2f |", verify_time / measure_propagation(graph, size));
  }
  std::printf("\n");
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  print_rules();
  std::printf(
      "\n| `verify`, in propagations | 100 blocks | 10,000 | 1,000,000 |\n|---|--:|--:|--:|\n");
  print_verify("`Graph`", to_graph);
  print_verify("Pointers with numbers", [](const Cfg& cfg) { return NumberedFunction(cfg); });
  print_verify("Pointers without", [](const Cfg& cfg) { return UnnumberedFunction(cfg); });
}
