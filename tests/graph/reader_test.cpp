// The graph reader: exceptional edges, the copy into an IndexGraph, and misuse during a read.
#include <doctest/doctest.h>

#include <blockfreq/detail/cfg/loop_order.hpp>
#include <cstddef>
#include <functional>
#include <set>
#include <utility>

#include "support/cfg.hpp"
#include "support/misuse.hpp"
#include "support/pointer_graph.hpp"

using namespace blockfreq;

namespace reader_test {

/// A host that marks edges as exceptional, and calls a hook whenever weights are read.
struct HookedFunction : NumberedFunction {
  using NumberedFunction::NumberedFunction;
  std::set<std::pair<unsigned, std::size_t>> exceptional_edges;
  std::function<void(const HostBlock*)> on_read = [](const HostBlock* /*block*/) {};
};

}  // namespace reader_test

template <>
struct blockfreq::GraphTraits<reader_test::HookedFunction> : GraphTraits<NumberedFunction> {
  using Function = reader_test::HookedFunction;
  static std::vector<std::uint64_t> weights(const Function& function, Block block) {
    function.on_read(block);
    return block->weights;
  }
  static bool is_exceptional(const Function& function, Block block, std::size_t successor_index) {
    return function.exceptional_edges.contains({block->number, successor_index});
  }
};

namespace reader_test {

TEST_CASE("an exceptional edge gets no even share, but keeps a stored weight") {
  HookedFunction function({{{1, 0}, {2, 0}, {3, 0}}, {}, {}, {}});
  const auto get_frequencies = [&] {
    const auto profile = propagate(function);
    std::vector<double> frequencies;
    for (std::size_t i = 0; i < 3; ++i) {
      frequencies.push_back(profile.frequency(function[i + 1]).to_double());
      CHECK(profile.edge_probability(function, function[0], i).to_double() == frequencies[i]);
    }
    return frequencies;
  };
  function.exceptional_edges = {{0, 1}};
  CHECK(get_frequencies() == std::vector{0.5, 0.0, 0.5});
  function[0]->weights.clear();
  CHECK(get_frequencies() == std::vector{0.5, 0.0, 0.5});
  function[0]->weights = {1, 2, 1};
  CHECK(get_frequencies() == std::vector{0.25, 0.5, 0.25});
}

TEST_CASE("a block with only exceptional edges splits evenly") {
  HookedFunction function({{{1, 0}, {2, 0}}, {}, {}});
  function.exceptional_edges = {{0, 0}, {0, 1}};
  CHECK(propagate(function).frequency(function[2]).to_double() == 0.5);
}

TEST_CASE("an IndexGraph keeps edge order, holes and the origin of weights") {
  HookedFunction function({{{2, 0}, {1, 0}}, {{1, 7}, {2, 0}}, {}}, /*stride=*/2);
  function.exceptional_edges = {{0, 0}};
  detail::Scratch scratch({}, nullptr);
  detail::BlockIndex<HookedFunction> index({});
  const detail::GraphReader<HookedFunction> reader(scratch, function, index, "test");
  const detail::IndexGraph graph({}, reader, [](auto /*block*/, auto /*slot*/) {});
  CHECK((graph.slot_count() == 6 && graph.block_count() == 3 && !graph.contains(1)));
  CHECK((!graph.has_stored_weights(0) && graph.has_stored_weights(2)));
  const auto edges = graph.get_edges(0);
  CHECK((edges[0].target == 4 && edges[0].is_exceptional && edges[0].weight == 0));
  CHECK((edges[1].target == 2 && !edges[1].is_exceptional && edges[1].weight == 1));

  // The zero weight on the exit hides neither the loop nor the block behind it.
  const detail::LoopOrder order(scratch, graph);
  CHECK(std::vector(order.slots.begin(), order.slots.end()) == std::vector<detail::Index>{0, 2, 4});
  CHECK(order.loops.size() == 2);
}

TEST_CASE("a graph that changes while it is read is a failure") {
  HookedFunction function({{{1, 1}}, {{1, 9}, {2, 1}}, {}});
  std::size_t successor_count = 0;
  SUBCASE("more edges") { successor_count = 5; }
  SUBCASE("fewer edges") { successor_count = 1; }
  function.on_read = [&](const HostBlock* block) {
    if (block != function[0]) return;
    function[1]->successors.assign(successor_count, function[2]);
    function[1]->weights.assign(successor_count, 1);
  };
  CHECK_MISUSE(propagate(function),
               "propagate: invalid `graph`: the graph changed while it was being read");
}

TEST_CASE("a workspace serves one call at a time, and is usable after the failure") {
  HookedFunction function({{{1, 1}}, {}});
  const Graph inner = to_graph({{}});
  Workspace workspace;
  Options options;
  options.workspace = &workspace;
  function.on_read = [&](const HostBlock* /*block*/) {
    static_cast<void>(propagate(inner, options));
  };
  CHECK_MISUSE(propagate(function, options), "`workspace` is in use by another call");
  CHECK(propagate(inner, options).frequency(inner.entry()) == BlockFrequency::one());
}

TEST_CASE("the tests are built with internal assertions") {
  const std::set<int> empty_set;
  CHECK_MISUSE(BLOCKFREQ_ASSERT(!empty_set.empty()),
               "internal assertion failed: !empty_set.empty()");
}

#if defined(BLOCKFREQ_ADDRESS_SANITIZER)
TEST_CASE("only the live slices of scratch memory are addressable") {
  detail::Scratch scratch({}, nullptr);
  auto* const first = static_cast<char*>(scratch.allocate(16));
  auto* const second = static_cast<char*>(scratch.allocate(16));
  CHECK(__asan_address_is_poisoned(first + 15) == 0);
  CHECK(__asan_address_is_poisoned(first + 16) != 0);
  scratch.deallocate(second, 16);
  CHECK(__asan_address_is_poisoned(second) != 0);
}
#endif

}  // namespace reader_test
