// Where memory comes from, and how much. This program replaces the global operator new.
#include <doctest/doctest.h>

#include <cstdlib>
#include <new>

#include "support/cfg.hpp"
#include "support/counting_resource.hpp"
#include "support/misuse.hpp"
#include "support/pointer_graph.hpp"
#include "support/shapes.hpp"

using namespace blockfreq;

namespace {

std::size_t global_allocations = 0;

/// Together they reach every stage of the solver, given a small budget.
std::vector<Cfg> make_varied_graphs() {
  Cfg interpreter = shapes::make_complete_cfg(12);
  for (std::size_t block = 2; block <= 12; ++block) interpreter[block] = interpreter[1];
  return {shapes::make_diamonds(9),
          shapes::make_nest_with_restarts(500),
          shapes::make_loop_nest(300, 1, 0),
          shapes::make_ladder(400),
          shapes::make_complete_cfg(20),
          shapes::make_grid(30, 30),
          interpreter};
}

Options make_options(CountingResource& memory) {
  Options options;
  options.allocator = Allocator(memory);
  options.work_budget = 5000;
  return options;
}

}  // namespace

// Not inlined, or GCC warns about the pairing of malloc and delete.
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  ++global_allocations;
  if (void* const memory = std::malloc(bytes)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
  std::free(memory);
}

TEST_CASE("a host allocator supplies everything, and all of it is freed") {
  for (const Cfg& cfg : make_varied_graphs()) {
    const UnnumberedFunction host(cfg);
    CountingResource memory;
    const std::size_t before = global_allocations;
    {
      Graph graph{Allocator(memory)};
      for (std::size_t block = 0; block < cfg.size(); ++block) graph.add_block();
      for (std::size_t block = cfg.size(); block-- > 0;) {
        for (const auto& edge : cfg[block])
          graph.add_edge(graph.block(block), graph.block(edge.target), edge.weight);
      }
      auto profile = propagate(graph, make_options(memory));
      const auto copy = profile;
      profile = propagate_from(graph, {{graph.block(1), 1}}, make_options(memory));
      static_cast<void>(measure_loop(graph, copy, graph.entry(), graph.blocks()));
      static_cast<void>(propagate(host, make_options(memory)));
    }
    CHECK(global_allocations == before);
    CHECK(memory.allocations > 0);
    CHECK(memory.in_use == 0);
  }
}

TEST_CASE("without a host allocator, the replaced operator new counts the allocations") {
  const Graph graph = to_graph(shapes::make_diamonds(9));
  const std::size_t before = global_allocations;
  const auto profile = propagate(graph);
  CHECK(global_allocations == before + 1);
}

TEST_CASE("a reused workspace leaves only the result to allocate") {
  CountingResource workspace_memory;
  Workspace workspace{Allocator(workspace_memory)};
  for (const Cfg& cfg : make_varied_graphs()) {
    const Graph graph = to_graph(cfg);
    CountingResource memory;
    Options options = make_options(memory);
    options.workspace = &workspace;
    static_cast<void>(propagate(graph, options));

    memory = {};
    const std::size_t allocation_count = workspace_memory.allocations;
    const auto profile = propagate(graph, options);
    CHECK(workspace_memory.allocations == allocation_count);
    if (profile.endless_region_count() == 0 && profile.error_bound() == Ratio::zero()) {
      CHECK(memory.allocations == 1);
    }
    CHECK(memory.peak == memory.in_use);
  }
}

TEST_CASE("reducible graphs take under 100 bytes per block and 32 per edge") {
  constexpr std::size_t size = 30'000;
  Cfg same_exit = shapes::make_loop_nest(2);
  Cfg own_exits = same_exit;
  Cfg self_loops(size);
  for (std::size_t i = 0; i < size; ++i) {
    same_exit[2].push_back({5, 1});
    own_exits[2].push_back({own_exits.size(), 1});
    own_exits.emplace_back();
    if (i + 1 < size) self_loops[i] = {{i, 1}, {i + 1, 1}};
  }
  for (const Cfg& cfg :
       {shapes::make_diamonds(size), shapes::make_loops(size), shapes::make_switch_in_loop(size),
        shapes::make_loop_nest(size), shapes::make_nest_with_restarts(size), same_exit, own_exits,
        self_loops, shapes::make_grid(1, size)}) {
    const Graph graph = to_graph(cfg);
    CAPTURE(graph.block_count());
    CAPTURE(graph.edge_count());
    CountingResource memory;
    const auto profile = propagate(graph, make_options(memory));
    CHECK(memory.in_use == 8 * graph.block_count());
    CHECK(memory.peak < 100 * graph.block_count() + 32 * graph.edge_count());
  }
}

TEST_CASE("edges that leave hundreds of loops at once take up to 64 bytes more") {
  shapes::Random random(30);
  Cfg cfg = shapes::make_reducible_cfg(3000, 4, random);
  for (auto& edges : cfg) {
    for (auto& edge : edges) edge.weight = random.draw_bounded_weight();
  }
  const Graph graph = to_graph(cfg);
  CountingResource memory;
  const auto profile = propagate(graph, make_options(memory));
  // Each block's first edge goes on to the next block.
  const std::size_t jump_count = graph.edge_count() - graph.block_count();
  CHECK(memory.peak < 100 * graph.block_count() + 32 * graph.edge_count() + 64 * jump_count);
}

TEST_CASE("an allocator that returns null is a clear failure, and nothing leaks") {
  const Graph graph = to_graph(shapes::make_ladder(400));
  for (std::size_t limit = 0; limit < 8; ++limit) {
    CountingResource memory;
    memory.max_allocations = limit;
    Options options;
    options.allocator = Allocator(memory);
    CHECK_MISUSE(propagate(graph, options), "out of memory");
    CHECK(memory.in_use == 0);
  }
}

TEST_CASE("a workspace that is in use is refused, and is usable again afterwards") {
  struct ReentrantResource {
    void* allocate(std::size_t bytes, std::size_t alignment) {
      CHECK_MISUSE(propagate(*graph, nested_options), "`workspace` is in use");
      return counter.allocate(bytes, alignment);
    }
    void deallocate(void* memory, std::size_t bytes, std::size_t alignment) {
      counter.deallocate(memory, bytes, alignment);
    }
    CountingResource counter;
    const Graph* graph = nullptr;
    Options nested_options;
  };
  const Graph graph = to_graph(shapes::make_diamonds(9));
  Workspace workspace;
  ReentrantResource memory;
  memory.graph = &graph;
  memory.nested_options.workspace = &workspace;
  Options options = memory.nested_options;
  options.allocator = Allocator(memory);
  CHECK(propagate(graph, options).frequency(graph.entry()) == BlockFrequency::one());
  CHECK(memory.counter.allocations == 1);
  CHECK(propagate(graph, memory.nested_options).frequency(graph.entry()) == BlockFrequency::one());
}
