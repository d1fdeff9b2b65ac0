// Times blockfreq beside LLVM's BlockFrequencyInfo:  propagate_benchmark [OPTIONS] [FILE.cfg...]
//
// Benchmarks are named GROUP/INPUT/OPERATION, for --benchmark_filter. The groups are `file`,
// `subset` (parts of those files), `shape` and `size` (both generated), and `other`.
#include <benchmark/benchmark.h>

#include <filesystem>
#include <iostream>
#include <numeric>
#include <set>

#include "reference/equations.hpp"
#include "support/shapes.hpp"
#include "tables.hpp"
#include "workload.hpp"

using namespace blockfreq;

namespace {

/// `prepare()` returns the work to time. If `has_peer`, it alternates with LLVM's analysis.
template <class Prepare>
void add(Workload& workload, const std::string& operation, Prepare prepare, bool has_peer = false) {
  benchmark::RegisterBenchmark(workload.benchmark_name(operation).c_str(),
                               [&workload, prepare, has_peer](benchmark::State& state) {
                                 auto work = prepare();
                                 const auto peer = has_peer ? workload.get_llvm_pass() : [] {};
                                 alternate_passes(state, work, peer);
                               });
}

/// Work that calls `operation` on each of `inputs`.
template <class Inputs, class Operation>
auto on_each(const Inputs& inputs, Operation operation) {
  return [&inputs, operation]() mutable {
    for (const auto& input : inputs) benchmark::DoNotOptimize(operation(input));
  };
}

constexpr auto plain_propagate = [](const auto& graph) { return propagate(graph); };

void add_propagation(Workload& w) {
  add(w, "graph", [&w] { return on_each(w.graphs(), plain_propagate); });
}

void add_with_workspace(Workload& w) {
  add(w, "workspace", [&w] {
    auto work = on_each(w.graphs(), [workspace = Workspace()](const Graph& graph) mutable {
      Options options;
      options.workspace = &workspace;
      return propagate(graph, options);
    });
    // The first call grows the workspace, and the second touches its pages.
    work();
    work();
    return work;
  });
}

void add_comparison(Workload& w) {
  add(w, "graph", [&w] { return on_each(w.graphs(), plain_propagate); }, true);
  add(w, "pointers", [&w] { return on_each(w.hosts<NumberedFunction>(), plain_propagate); }, true);
  add(
      w, "unnumbered", [&w] { return on_each(w.hosts<UnnumberedFunction>(), plain_propagate); },
      true);
}

/// Times `query(graph, profile, block)` over every block.
template <class Query>
void add_query(Workload& w, const std::string& name, Query query) {
  add(w, name, [&w, query] {
    std::vector<Profile<Graph>> profiles;
    for (const Graph& graph : w.graphs()) profiles.push_back(propagate(graph));
    return [&graphs = w.graphs(), query, profiles = std::move(profiles)] {
      for (std::size_t i = 0; i < graphs.size(); ++i) {
        for (const auto block : graphs[i].blocks()) query(graphs[i], profiles[i], block);
      }
    };
  });
}

void add_other_operations(Workload& w) {
  add(w, "build", [&w] { return on_each(w.cfgs(), to_graph); });
  add_with_workspace(w);
  add_query(w, "frequency", [](const Graph&, const Profile<Graph>& profile, Graph::Block block) {
    benchmark::DoNotOptimize(profile.frequency(block));
  });
  add_query(w, "edge_frequency",
            [](const Graph& graph, const Profile<Graph>& profile, Graph::Block block) {
              if (!graph.successors(block).empty())
                benchmark::DoNotOptimize(profile.edge_frequency(graph, block, 0));
            });
  add_query(w, "for_each_edge",
            [](const Graph& graph, const Profile<Graph>& profile, Graph::Block block) {
              profile.for_each_edge(graph, block,
                                    [](const auto& edge) { benchmark::DoNotOptimize(edge); });
            });
  add(w, "write_text", [&w] {
    return on_each(w.graphs(), [](const Graph& graph) { return write_text(graph, "f"); });
  });
  add(w, "read_text", [&w] {
    std::string text;
    for (const Graph& graph : w.graphs()) text += write_text(graph, "f");
    return [text] { benchmark::DoNotOptimize(read_text(text)); };
  });
}

/// A graph is reducible if merging each block into its only predecessor leaves one block.
bool is_irreducible(const Cfg& cfg) {
  std::vector<std::size_t> owner(cfg.size());
  std::iota(owner.begin(), owner.end(), 0);
  const auto find = [&](std::size_t block) {
    while (owner[block] != block) block = owner[block] = owner[owner[block]];
    return block;
  };
  reference::Adjacency next(cfg.size());
  for (std::size_t block = 0; block < cfg.size(); ++block) {
    for (const reference::Edge& edge : cfg[block]) next[block].push_back(edge.target);
  }
  const reference::NodeList reached = reference::find_reachable(next, 0, {});
  for (std::size_t left = reached.size(), before = 0; left > 1;) {
    if (left == before) return true;
    before = left;
    std::map<std::size_t, std::set<std::size_t>> sources;
    for (const std::size_t block : reached) {
      for (const std::size_t target : next[block]) {
        if (find(target) != find(block) && target != 0) sources[find(target)].insert(find(block));
      }
    }
    for (const auto& [block, from] : sources) {
      if (from.size() != 1) continue;
      owner[block] = *from.begin();
      --left;
    }
  }
  return false;
}

void add_files(Workloads& workloads, const std::vector<std::string>& paths) {
  const auto add_workload = [&](const char* group, const std::string& name, std::vector<Cfg> cfgs) {
    if (cfgs.empty()) return;
    add_comparison(workloads.emplace_back(group, name, [cfgs = std::move(cfgs)] { return cfgs; }));
  };
  std::vector<Cfg> tiny;
  std::vector<Cfg> all;
  for (const std::string& path : paths) {
    const std::string file = std::filesystem::path(path).stem().string();
    std::vector<Cfg> cfgs;
    for (const TextFunction& function : read_functions(path)) {
      if (function.graph.block_count() == 0) continue;
      const Cfg& cfg = cfgs.emplace_back(to_cfg(function.graph));
      all.push_back(cfg);
      if (cfg.size() <= 8) tiny.push_back(cfg);
      if (is_irreducible(cfg))
        add_workload("subset", file + " " + function.name.substr(0, 30), {cfg});
    }
    add_workload("file", file, std::move(cfgs));
  }
  if (all.empty()) return;
  add_other_operations(workloads.emplace_back("other", "all functions", [all] { return all; }));
  if (tiny.empty()) return;
  add_workload("subset", "functions of 1 to 8 blocks", tiny);
  add_other_operations(workloads.back());
}

void add_shapes(Workloads& workloads) {
  struct Shape {
    const char* name;
    Cfg (*make)(std::size_t blocks);
    /// The size at which LLVM is timed too, and the largest that is timed at all.
    std::size_t compared;
    std::size_t largest;
  };
  const Shape all[] = {
      {"diamonds", shapes::make_diamonds, 100'000, 1'000'000},
      {"loops", shapes::make_loops, 100'000, 1'000'000},
      {"switch in a loop", shapes::make_switch_in_loop, 100'000, 1'000'000},
      {"nest", [](std::size_t n) { return shapes::make_loop_nest(n / 2); }, 20'000, 1'000'000},
      {"nest with restarts", [](std::size_t n) { return shapes::make_nest_with_restarts(n / 2); },
       20'000, 1'000'000},
      {"two-entry loops", shapes::make_two_entry_loops, 100'000, 1'000'000},
      {"ladder", shapes::make_ladder, 100'000, 1'000'000},
      {"all to all", shapes::make_complete_cfg, 256, 1'000},
      {"random jumps", shapes::make_random_jumps, 100'000, 100'000},
      {"grid",
       [](std::size_t n) {
         const auto side = static_cast<std::size_t>(std::sqrt(static_cast<double>(n)));
         return shapes::make_grid(side, side);
       },
       10'000, 100'000},
      {"dense clusters", [](std::size_t n) { return shapes::make_clusters(n / 100, 100, 50); },
       10'000, 100'000},
      {"four sparse clusters", [](std::size_t n) { return shapes::make_clusters(4, n / 4, 2); },
       10'000, 100'000},
  };
  for (const Shape& shape : all) {
    const auto sized = [&](std::size_t blocks) {
      return [blocks, make = shape.make] { return std::vector<Cfg>{make(blocks)}; };
    };
    add_comparison(workloads.emplace_back("shape", shape.name, sized(shape.compared)));
    for (std::size_t blocks = 100; blocks <= shape.largest; blocks *= 10) {
      Workload& workload = workloads.emplace_back(
          "size", shape.name + ("/" + std::to_string(blocks)), sized(blocks));
      add_propagation(workload);
      if (shape.largest == 1'000'000) add_with_workspace(workload);
    }
  }
  add_other_operations(workloads.emplace_back(
      "other", "a million blocks", [] { return std::vector<Cfg>{shapes::make_loops(1'000'000)}; }));
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  Workloads workloads;
  add_files(workloads, {argv + 1, argv + argc});
  add_shapes(workloads);
  Timings timings;
  benchmark::RunSpecifiedBenchmarks(&timings);
  Tables(timings).print(workloads);
} catch (const std::runtime_error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
