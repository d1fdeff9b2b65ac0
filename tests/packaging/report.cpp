// A second unit for the single header. It asks for one more part after the first inclusion.
#include <blockfreq/blockfreq.hpp>
#define BLOCKFREQ_INCLUDE_IO_HASH
#include <blockfreq/blockfreq.hpp>  // NOLINT(readability-duplicate-include)
#include <iostream>
#include <unordered_set>

namespace {

// Reports when the program ends, so that main.cpp stays the same on every route.
const struct Report {
  ~Report() {
    blockfreq::Graph graph;
    const auto loop = graph.add_block(), done = graph.add_block();
    graph.add_edge(loop, loop, 3);
    graph.add_edge(loop, done, 1);
    const std::unordered_set frequencies{blockfreq::propagate(graph).frequency(loop)};
    std::cout << *frequencies.begin() << '\n';
  }
} report;

}  // namespace
