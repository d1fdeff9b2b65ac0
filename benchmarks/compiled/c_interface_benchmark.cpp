// Prints the time of each operation through the C interface, over that of the C++ calls on a Graph.
#include <blockfreq/blockfreq.h>

#include <algorithm>
#include <blockfreq/blockfreq.hpp>
#include <blockfreq/counts.hpp>
#include <blockfreq/layout.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <print>
#include <vector>

#include "../support/timings.hpp"
#include "support/shapes.hpp"

using namespace blockfreq;

namespace {

using GraphPointer = std::unique_ptr<blockfreq_graph, decltype(&blockfreq_destroy_graph)>;

void check_status(blockfreq_status status) {
  if (status != BLOCKFREQ_OK) fail(blockfreq_get_status_name(status));
}

/// One function as a host would hold it, and the arrays that receive results.
struct Function {
  Function(const reference::Cfg& cfg, bool has_weights)
      : block_count(static_cast<std::uint32_t>(cfg.size())),
        frequencies(cfg.size()),
        order(cfg.size()),
        counts(cfg.size()) {
    for (const auto& edges : cfg) {
      for (const auto& edge : edges) {
        targets.push_back(static_cast<std::uint32_t>(edge.target));
        weights.push_back(has_weights ? edge.weight : 0);
      }
      edge_offsets.push_back(static_cast<std::uint32_t>(targets.size()));
    }
  }

  GraphPointer create_c_graph() const {
    const blockfreq_cfg cfg{block_count,    0,      edge_offsets.data(), targets.data(),
                            weights.data(), nullptr};
    blockfreq_graph* graph = nullptr;
    check_status(blockfreq_create_graph(&cfg, nullptr, &graph, nullptr));
    return {graph, blockfreq_destroy_graph};
  }

  Graph create_cxx_graph() const {
    Graph graph;
    graph.reserve(block_count, targets.size());
    for (std::uint32_t block = 0; block < block_count; ++block) graph.add_block();
    for (const Graph::Block source : graph.blocks()) {
      for (auto edge = edge_offsets[source.number()]; edge < edge_offsets[source.number() + 1];
           ++edge) {
        graph.add_edge(source, graph.block(targets[edge]), weights[edge]);
      }
    }
    return graph;
  }

  /// Weights for `block` that differ from its own.
  std::vector<std::uint64_t> make_new_weights(std::uint32_t block) const {
    std::vector result(weights.begin() + edge_offsets[block],
                       weights.begin() + edge_offsets[block + 1]);
    for (std::uint64_t& weight : result) weight = weight / 2 + 1;
    return result;
  }

  void read_frequencies(blockfreq_graph* graph) {
    check_status(blockfreq_propagate(graph, nullptr));
    check_status(
        blockfreq_get_block_frequencies(graph, 0, block_count, frequencies.data(), nullptr));
  }

  void read_frequencies(const Graph& graph, const auto& profile) {
    for (const auto block : graph.blocks())
      frequencies[block.number()] = profile.frequency(block).to_double();
  }

  void store_and_read_counts(Graph& graph, const FlowCounts<Graph>& flow) {
    store_counts(graph, flow);
    for (const auto block : graph.blocks())
      counts[block.number()] = flow.get_block_count(block).value();
  }

  blockfreq_counts make_counts_output() { return {counts.data(), nullptr, 0, {}, false}; }

  std::uint32_t block_count;
  std::vector<std::uint32_t> edge_offsets{0};
  std::vector<std::uint32_t> targets;
  std::vector<std::uint64_t> weights;
  std::vector<double> frequencies;
  std::vector<std::uint32_t> order;
  std::vector<std::uint64_t> counts;
};

/// Each pass creates every graph and calls `run_c` or `run_cxx` on it. The fastest passes count.
void print_row(const char* name, bool has_weights, auto run_c, auto run_cxx) {
  std::print("| {} |", name);
  for (const std::size_t block_count : {10U, 100U, 1000U}) {
    shapes::Random random(block_count);
    std::vector<Function> functions;
    while (functions.size() * block_count < 4000) {
      functions.emplace_back(shapes::make_reducible_cfg(block_count, 2, random), has_weights);
    }
    double c_time = std::numeric_limits<double>::infinity();
    double cxx_time = c_time;
    for (int pass = 0; pass < 25; ++pass) {
      c_time = std::min(c_time, time_pass([&] {
                          for (Function& function : functions)
                            run_c(function, function.create_c_graph().get());
                        }));
      cxx_time = std::min(cxx_time, time_pass([&] {
                            for (Function& function : functions)
                              run_cxx(function, function.create_cxx_graph());
                          }));
    }
    std::print(" {:.2f} |", c_time / cxx_time);
  }
  std::println();
}

}  // namespace

int main() {
  std::println("| Time in C over time in C++ | 10 blocks | 100 | 1000 |\n|---|--:|--:|--:|");
  print_row(
      "Propagate", true,
      [](Function& function, blockfreq_graph* graph) { function.read_frequencies(graph); },
      [](Function& function, const Graph& graph) {
        function.read_frequencies(graph, propagate(graph));
      });
  print_row(
      "Estimate and propagate", false,
      [](Function& function, blockfreq_graph* graph) {
        check_status(blockfreq_estimate_weights(graph, nullptr));
        function.read_frequencies(graph);
      },
      [](Function& function, const Graph& graph) {
        function.read_frequencies(graph, propagate(estimate(graph)));
      });
  print_row(
      "Set weights and solve again, 8 times", true,
      [](Function& function, blockfreq_graph* graph) {
        check_status(blockfreq_propagate(graph, nullptr));
        for (std::uint32_t block = 0; block < 8; ++block) {
          const auto weights = function.make_new_weights(block);
          check_status(
              blockfreq_set_weights(graph, block, weights.data(), weights.size(), nullptr));
          check_status(blockfreq_propagate(graph, nullptr));
        }
      },
      [](Function& function, Graph graph) {
        auto profile = propagate(graph);
        for (std::uint32_t block = 0; block < 8; ++block) {
          const auto weights = function.make_new_weights(block);
          if (weights.empty()) continue;
          if (set_weights(graph, profile, graph.block(block), weights).refused())
            fail("set_weights is refused");
          propagate_again(graph, profile);
        }
      });
  print_row(
      "Place counters and reconstruct", true,
      [](Function& function, blockfreq_graph* graph) {
        blockfreq_placement placement{};
        check_status(blockfreq_place_counters(graph, true, &placement, nullptr));
        const std::vector<std::uint64_t> values(placement.counter_count);
        blockfreq_counts counts = function.make_counts_output();
        check_status(
            blockfreq_reconstruct_counts(graph, values.data(), values.size(), &counts, nullptr));
      },
      [](Function& function, Graph graph) {
        const auto placement = place_counters(graph);
        const std::vector<std::uint64_t> values(placement.get_counters().size());
        function.store_and_read_counts(graph, reconstruct_counts(graph, placement, values));
      });
  print_row(
      "Infer counts", true,
      [](Function& function, blockfreq_graph* graph) {
        const std::vector<std::uint64_t> samples(function.block_count, 20);
        blockfreq_counts counts = function.make_counts_output();
        check_status(blockfreq_infer_counts(graph, samples.data(), nullptr, 100, &counts, nullptr));
      },
      [](Function& function, Graph graph) {
        SampledCounts samples(graph, 100);
        for (const Graph::Block block : graph.blocks()) samples.set_block_samples(block, 20);
        function.store_and_read_counts(graph, infer_counts(graph, samples));
      });
  print_row(
      "Propagate and lay out", true,
      [](Function& function, blockfreq_graph* graph) {
        check_status(blockfreq_propagate(graph, nullptr));
        check_status(blockfreq_compute_layout(graph, nullptr, function.order.data(), nullptr));
      },
      [](Function& function, const Graph& graph) {
        std::ranges::transform(compute_block_layout(graph, propagate(graph)),
                               function.order.begin(), &Graph::Block::number);
      });
}
