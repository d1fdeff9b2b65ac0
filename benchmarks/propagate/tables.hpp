// Prints the timings as Markdown tables.
#pragma once

#include <cmath>
#include <cstdio>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "../support/timings.hpp"
#include "support/counting_resource.hpp"
#include "workload.hpp"

class Tables {
 public:
  explicit Tables(const Timings& timings) : timings_(timings) {}

  void print(Workloads& workloads) {
    for (const char* group : {"file", "subset", "shape"}) print_ratios(workloads, group);
    print_growth(workloads);
    print_operations(workloads);
  }

 private:
  static constexpr double missing = std::numeric_limits<double>::quiet_NaN();

  struct Errors {
    double ours = missing;
    double llvm = missing;
  };

  double time(const Workload& workload, const std::string& operation) const {
    return timings_.nanoseconds(workload.benchmark_name(operation));
  }

  double llvm_time(const Workload& workload, const std::string& operation) const {
    return BLOCKFREQ_WITH_LLVM ? timings_.peer_nanoseconds(workload.benchmark_name(operation))
                               : missing;
  }

  std::vector<Workload*> timed(Workloads& workloads, const std::string& group,
                               const char* operation) const {
    std::vector<Workload*> selected;
    for (Workload& workload : workloads) {
      if ((group.empty() || workload.group == group) && !std::isnan(time(workload, operation))) {
        selected.push_back(&workload);
      }
    }
    return selected;
  }

  static void cell(double value, const char* format = " %.1f |") {
    if (std::isnan(value)) {
      std::printf(" |");
    } else {
      std::printf(format, value);
    }
  }

  /// The worst over all blocks. LLVM's leaves out the blocks that never run, and the functions with
  /// endless regions, where its answer follows other rules.
  static Errors measure_errors(Workload& workload) {
    Errors errors;
    reference::Settings settings;
    settings.exact_up_to = 0;
    for (std::size_t i = 0; i < workload.cfgs().size(); ++i) {
      const blockfreq::Graph& graph = workload.graphs()[i];
      if (graph.block_count() > 5000) continue;  // too much for the reference
      const auto profile = blockfreq::propagate(graph);
      const reference::Solution expected = reference::solve(workload.cfgs()[i], settings);
      errors.ours = std::fmax(errors.ours, worst_error(expected, graph, profile));
#if BLOCKFREQ_WITH_LLVM
      if (profile.endless_region_count() != 0) continue;
      const std::vector<reference::Value> theirs = workload.llvm().frequencies(i);
      for (std::size_t block = 0; block < theirs.size(); ++block) {
        const reference::Value exact = expected.frequencies[block];
        if (exact.fraction == 0) continue;
        errors.llvm = std::fmax(errors.llvm, reference::relative_error(theirs[block], exact));
      }
#endif
    }
    return errors;
  }

  void print_ratios(Workloads& workloads, const std::string& group) const {
    const std::vector<Workload*> rows = timed(workloads, group, "graph");
    if (rows.empty()) return;
    std::printf(
        "\n| %s | Blocks | LLVM, ns per block | Ours | Ratio | On pointers | Unnumbered | Our "
        "error "
        "| LLVM's error |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|\n",
        group.c_str());
    std::map<std::string, double> log_sums;
    for (Workload* row : rows) {
      const auto blocks = static_cast<double>(row->block_count());
      std::printf("| %s | %.0f |", row->name.c_str(), blocks);
      cell(llvm_time(*row, "graph") / blocks, " %.0f |");
      cell(time(*row, "graph") / blocks);
      for (const char* host : hosts) {
        const double ratio = llvm_time(*row, host) / time(*row, host);
        log_sums[host] += std::log(ratio);
        cell(ratio);
      }
      const Errors errors = measure_errors(*row);
      cell(errors.ours, " %.1e |");
      cell(errors.llvm, " %.1e |");
      std::printf("\n");
    }
    if (group != "file") return;
    std::printf("| **Geometric mean** | | | |");
    for (const char* host : hosts) {
      cell(std::exp(log_sums[host] / static_cast<double>(rows.size())), " **%.1f** |");
    }
    std::printf(" | |\n");
  }

  void print_growth(Workloads& workloads) const {
    const std::vector<Workload*> rows = timed(workloads, "size", "graph");
    if (rows.empty()) return;
    std::printf(
        "\n| size | Blocks | Edges | Microseconds | Times the row above | With a workspace | Peak "
        "bytes per block | "
        "Profile | Error bound |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|\n");
    const Workload* previous = nullptr;
    const auto shape_of = [](const Workload* row) {
      return row->name.substr(0, row->name.find('/'));
    };
    for (Workload* row : rows) {
      const std::string shape = shape_of(row);
      const blockfreq::Graph& graph = row->graphs()[0];
      const auto blocks = static_cast<double>(graph.block_count());
      CountingResource memory;
      blockfreq::Options options;
      options.allocator = blockfreq::Allocator(memory);
      const auto profile = blockfreq::propagate(graph, options);

      std::printf("| %s | %zu | %zu |", shape.c_str(), graph.block_count(), graph.edge_count());
      cell(time(*row, "graph") / 1000);
      const bool continues = previous != nullptr && shape_of(previous) == shape;
      for (const char* operation : {"graph", "workspace"})
        cell(continues ? time(*row, operation) / time(*previous, operation) : missing);
      cell(static_cast<double>(memory.peak) / blocks, " %.0f |");
      cell(static_cast<double>(memory.in_use) / blocks, " %.0f |");
      if (!profile.error_bound()) {
        std::printf(" none |");
      } else {
        cell(profile.error_bound()->is_zero() ? missing : profile.error_bound()->to_double(),
             " %.0e |");
      }
      std::printf("\n");
      previous = row;
    }
  }

  void print_operations(Workloads& workloads) const {
    const std::vector<Workload*> rows = timed(workloads, "", "build");
    if (rows.empty()) return;
    std::printf("\n| ns per block |");
    for (const char* operation : operations) std::printf(" %s |", operation);
    std::printf("\n|---|");
    for (std::size_t i = 0; i < std::size(operations); ++i) std::printf("--:|");
    for (Workload* row : rows) {
      std::printf("\n| %s |", row->name.c_str());
      for (const char* operation : operations) {
        cell(time(*row, operation) / static_cast<double>(row->block_count()));
      }
    }
    std::printf("\n");
  }

  static constexpr const char* hosts[] = {"graph", "pointers", "unnumbered"};
  static constexpr const char* operations[] = {"build",          "workspace",     "frequency",
                                               "edge_frequency", "for_each_edge", "write_text",
                                               "read_text"};

  const Timings& timings_;
};
