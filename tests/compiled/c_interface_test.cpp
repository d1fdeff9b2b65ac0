// The C interface: known values, bad input, and the host's allocator.
#include <blockfreq/blockfreq.h>
#include <doctest/doctest.h>

#include <blockfreq/blockfreq.hpp>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "support/misuse.hpp"
#include "support/shapes.hpp"

namespace {

using Indices = std::vector<std::uint32_t>;
using Values = std::vector<std::uint64_t>;
using GraphPointer = std::unique_ptr<blockfreq_graph, decltype(&blockfreq_destroy_graph)>;
constexpr std::uint64_t unknown = BLOCKFREQ_UNKNOWN_SAMPLES;

struct CfgArrays {
  blockfreq_cfg get_cfg() const {
    return {static_cast<std::uint32_t>(edge_offsets.size() - 1),
            entry,
            edge_offsets.data(),
            targets.data(),
            weights.empty() ? nullptr : weights.data(),
            flags.empty() ? nullptr : flags.data()};
  }

  Indices edge_offsets;
  Indices targets;
  Values weights{};
  std::vector<std::uint8_t> flags{};
  std::uint32_t entry = 0;
};

/// 0 -> 1 -> {2, 3}, 2 -> 3 -> {1, 4}. The loop runs 10 times, and block 2 in a quarter of them.
CfgArrays make_loop() { return {{0, 1, 3, 4, 6, 6}, {1, 2, 3, 3, 1, 4}, {1, 1, 3, 1, 9, 1}}; }

CfgArrays to_arrays(const reference::Cfg& cfg) {
  CfgArrays arrays{{0}, {}};
  for (const auto& edges : cfg) {
    for (const auto& edge : edges) {
      arrays.targets.push_back(static_cast<std::uint32_t>(edge.target));
      arrays.weights.push_back(edge.weight);
    }
    arrays.edge_offsets.push_back(static_cast<std::uint32_t>(arrays.targets.size()));
  }
  return arrays;
}

GraphPointer create_graph(const CfgArrays& arrays, const blockfreq_options* options = nullptr) {
  const blockfreq_cfg cfg = arrays.get_cfg();
  blockfreq_graph* graph = nullptr;
  REQUIRE(blockfreq_create_graph(&cfg, options, &graph, nullptr) == BLOCKFREQ_OK);
  return {graph, blockfreq_destroy_graph};
}

void check_frequencies(blockfreq_graph* graph, const std::vector<double>& expected) {
  std::vector<double> actual(expected.size());
  REQUIRE(blockfreq_propagate(graph, nullptr) == BLOCKFREQ_OK);
  REQUIRE(blockfreq_get_block_frequencies(graph, 0, static_cast<std::uint32_t>(actual.size()),
                                          actual.data(), nullptr) == BLOCKFREQ_OK);
  for (std::size_t block = 0; block < actual.size(); ++block) {
    CHECK(actual[block] == doctest::Approx(expected[block]).epsilon(1e-12).scale(1e-30));
  }
}

Values get_weights(const blockfreq_graph* graph, std::size_t edge_count) {
  Values weights(edge_count);
  REQUIRE(blockfreq_get_weights(graph, weights.data(), nullptr) == BLOCKFREQ_OK);
  return weights;
}

/// Calls `function` with and without a `blockfreq_error`, and returns "STATUS message".
std::string get_error(auto function, auto... arguments) {
  blockfreq_error error{};
  const blockfreq_status status = function(arguments..., &error);
  CHECK(function(arguments..., nullptr) == status);
  return std::string(blockfreq_get_status_name(status)) + " " + error.message;
}

void check_invalid(const char* expected_text, auto function, auto... arguments) {
  const std::string error = get_error(function, arguments...);
  CAPTURE(error);
  CHECK(error.starts_with("BLOCKFREQ_INVALID_ARGUMENT blockfreq_"));
  CHECK(error.contains(expected_text));
}

/// The value of each counter in a run with these counts.
Values read_counters(const blockfreq_placement& placement, const CfgArrays& arrays,
                     const Values& block_counts, const Values& edge_counts) {
  Values values;
  for (std::size_t i = 0; i < placement.counter_count; ++i) {
    const blockfreq_counter counter = placement.counters[i];
    values.push_back(
        counter.successor_index == BLOCKFREQ_BLOCK_START
            ? block_counts[counter.block]
            : edge_counts[arrays.edge_offsets[counter.block] + counter.successor_index]);
  }
  return values;
}

/// Records the live allocations, and returns null for the one with the index `failing_index`.
struct TestAllocator {
  blockfreq_options make_options() {
    blockfreq_options options = blockfreq_get_default_options();
    options.allocator.context = this;
    options.allocator.allocate = [](void* context, std::size_t byte_count) -> void* {
      auto& self = *static_cast<TestAllocator*>(context);
      if (self.allocation_count++ == self.failing_index) return nullptr;
      return self.live_sizes.emplace(std::malloc(byte_count), byte_count).first->first;
    };
    options.allocator.deallocate = [](void* context, void* memory, std::size_t byte_count) {
      auto& self = *static_cast<TestAllocator*>(context);
      CHECK(self.live_sizes.extract(memory).mapped() == byte_count);
      std::free(memory);
    };
    return options;
  }

  std::size_t failing_index = SIZE_MAX;
  std::size_t allocation_count = 0;
  std::map<void*, std::size_t> live_sizes{};
};

/// Calls every function that allocates, repeats a call that runs out of memory, and returns all
/// outputs.
std::vector<double> run_all_functions(const CfgArrays& arrays, TestAllocator& allocator) {
  const blockfreq_options options = allocator.make_options();
  const blockfreq_cfg cfg = arrays.get_cfg();
  blockfreq_graph* graph = nullptr;
  std::size_t error_count = 0;
  const auto call_with_retry = [&](auto function, auto... arguments) {
    const Values old_weights = graph ? get_weights(graph, arrays.targets.size()) : Values{};
    const blockfreq_status status = function(arguments..., nullptr);
    if (status == BLOCKFREQ_OK) return;
    REQUIRE(status == BLOCKFREQ_OUT_OF_MEMORY);
    ++error_count;
    CHECK((graph ? get_weights(graph, arrays.targets.size()) : Values{}) == old_weights);
    REQUIRE(function(arguments..., nullptr) == BLOCKFREQ_OK);
  };
  std::vector<double> outputs(cfg.block_count);
  Indices order(cfg.block_count);
  Values block_counts(cfg.block_count);
  blockfreq_counts counts{};
  counts.block_counts = block_counts.data();
  blockfreq_placement placement{};
  call_with_retry(blockfreq_create_graph, &cfg, &options, &graph);
  call_with_retry(blockfreq_estimate_weights, graph);
  call_with_retry(blockfreq_propagate, graph);
  const Values weights(arrays.edge_offsets[2] - arrays.edge_offsets[1], 7);
  call_with_retry(blockfreq_set_weights, graph, 1U, weights.data(), weights.size());
  call_with_retry(blockfreq_propagate, graph);
  call_with_retry(blockfreq_get_block_frequencies, graph, 0U, cfg.block_count, outputs.data());
  call_with_retry(blockfreq_compute_layout, graph, nullptr, order.data());
  outputs.append_range(order);
  call_with_retry(blockfreq_place_counters, graph, true, &placement);
  const Values values(placement.counter_count, 5);
  call_with_retry(blockfreq_reconstruct_counts, graph, values.data(), values.size(), &counts);
  outputs.append_range(block_counts);
  const Values samples(cfg.block_count, 20);
  call_with_retry(blockfreq_infer_counts, graph, samples.data(), nullptr, 100U, &counts);
  outputs.append_range(block_counts);
  blockfreq_destroy_graph(graph);
  CHECK(allocator.live_sizes.empty());
  CHECK(error_count == (allocator.failing_index < allocator.allocation_count ? 1 : 0));
  return outputs;
}

}  // namespace

TEST_CASE("C: frequencies follow the weights, before and after set_weights") {
  const GraphPointer graph = create_graph(make_loop());
  const Values even{1, 1};
  check_frequencies(graph.get(), {1, 10, 2.5, 10, 1});
  REQUIRE(blockfreq_set_weights(graph.get(), 3, even.data(), 2, nullptr) == BLOCKFREQ_OK);
  double frequency = -1;
  check_invalid("call blockfreq_propagate first", blockfreq_get_block_frequencies, graph.get(), 2U,
                1U, &frequency);
  CHECK(frequency == -1);
  check_frequencies(graph.get(), {1, 2, 0.5, 2, 1});
  REQUIRE(blockfreq_get_block_frequencies(graph.get(), 2, 1, &frequency, nullptr) == BLOCKFREQ_OK);
  CHECK(frequency == 0.5);

  const GraphPointer unsolved = create_graph(make_loop());
  REQUIRE(blockfreq_set_weights(unsolved.get(), 1, even.data(), 2, nullptr) == BLOCKFREQ_OK);
  check_frequencies(unsolved.get(), {1, 10, 5, 10, 1});
}

TEST_CASE("C: the entry and the options take effect") {
  check_frequencies(create_graph({{0, 0}, {}}).get(), {1});
  check_frequencies(create_graph({.edge_offsets{0, 0, 1, 2}, .targets{0, 0}, .entry = 2}).get(),
                    {1, 0, 1});
  blockfreq_options options = blockfreq_get_default_options();
  options.endless_visits = 50;
  options.zero_is_rare = true;
  check_frequencies(create_graph({{0, 1, 2}, {1, 1}}, &options).get(), {1, 50});
  const GraphPointer graph = create_graph({{0, 2, 2, 2}, {1, 2}, {1, 0}}, &options);
  double frequency = 0;
  REQUIRE(blockfreq_propagate(graph.get(), nullptr) == BLOCKFREQ_OK);
  REQUIRE(blockfreq_get_block_frequencies(graph.get(), 2, 1, &frequency, nullptr) == BLOCKFREQ_OK);
  CHECK(frequency * 0x1p32 == doctest::Approx(1));
}

TEST_CASE("C: estimation fills in missing weights as in C++, and keeps stored ones") {
  CfgArrays arrays = make_loop();
  arrays.weights = {0, 1, 3, 0, 0, 0};
  const GraphPointer graph = create_graph(arrays);
  check_frequencies(graph.get(), {1, 2, 0.5, 2, 1});
  REQUIRE(blockfreq_estimate_weights(graph.get(), nullptr) == BLOCKFREQ_OK);

  blockfreq::Graph cxx_graph;
  for (int i = 0; i < 5; ++i) cxx_graph.add_block();
  for (std::size_t block = 0; block < 5; ++block) {
    for (auto edge = arrays.edge_offsets[block]; edge < arrays.edge_offsets[block + 1]; ++edge) {
      cxx_graph.add_edge(cxx_graph.block(block), cxx_graph.block(arrays.targets[edge]),
                         arrays.weights[edge]);
    }
  }
  const double trip_count =
      propagate(estimate(cxx_graph)).frequency(cxx_graph.block(1)).to_double();
  CHECK(trip_count > 2);
  check_frequencies(graph.get(), {1, trip_count, trip_count / 4, trip_count, 1});
}

TEST_CASE("C: counters give back the counts of a run") {
  CfgArrays arrays = make_loop();
  Values expected_blocks{4, 20, 15, 20, 4};
  Values expected_edges{4, 15, 5, 15, 16, 4};
  std::size_t expected_counter_count = 3;  // edges - blocks + 2
  SUBCASE("every call returns") {}
  SUBCASE("one call exits in block 2") {
    arrays.flags = {0, 0, BLOCKFREQ_MAY_NOT_RETURN, 0, 0};
    expected_blocks = {4, 20, 15, 19, 3};
    expected_edges = {4, 15, 5, 14, 16, 3};
    expected_counter_count = 4;
  }
  for (const bool may_split_edges : {true, false}) {
    const GraphPointer graph = create_graph(arrays);
    blockfreq_placement placement{};
    REQUIRE(blockfreq_place_counters(graph.get(), may_split_edges, &placement, nullptr) ==
            BLOCKFREQ_OK);
    CHECK(placement.counter_count == expected_counter_count);
    for (std::size_t i = 0; i < placement.counter_count; ++i) {
      CHECK((may_split_edges || !placement.counters[i].requires_split));
    }
    const Values values = read_counters(placement, arrays, expected_blocks, expected_edges);
    Values blocks(5);
    Values edges(6);
    blockfreq_counts counts{blocks.data(), edges.data(), 0, BLOCKFREQ_SAMPLED, true};
    REQUIRE(blockfreq_reconstruct_counts(graph.get(), values.data(), values.size(), &counts,
                                         nullptr) == BLOCKFREQ_OK);
    CHECK(blocks == expected_blocks);
    CHECK(edges == expected_edges);
    CHECK(counts.entry_count == 4);
    CHECK(counts.origin == BLOCKFREQ_MEASURED);
    CHECK(!counts.is_saturated);
    CHECK(get_weights(graph.get(), 6) == Values{1, 15, 5, 1, 16, expected_edges[5]});
  }
}

TEST_CASE("C: inference completes consistent samples") {
  const GraphPointer graph = create_graph(make_loop());
  check_frequencies(graph.get(), {1, 10, 2.5, 10, 1});
  const Values block_samples{4, 20, unknown, unknown, unknown};
  const Values edge_samples{unknown, unknown, 5, unknown, unknown, unknown};
  Values edges(6);
  blockfreq_counts counts{};
  counts.edge_counts = edges.data();
  REQUIRE(blockfreq_infer_counts(graph.get(), block_samples.data(), edge_samples.data(), 10,
                                 &counts, nullptr) == BLOCKFREQ_OK);
  CHECK(edges == Values{40, 150, 50, 150, 160, 40});
  CHECK(counts.origin == BLOCKFREQ_SAMPLED);
  check_frequencies(graph.get(), {1, 5, 3.75, 5, 1});
}

TEST_CASE("C: layout makes hot edges fall through, and reads the sizes") {
  // The two cold blocks are equally likely, and only the smaller one leaves the other within reach.
  const GraphPointer graph = create_graph({{0, 3, 3, 3, 3}, {1, 2, 3}, {1, 1, 100}});
  Indices order(4);
  check_invalid("call blockfreq_propagate first", blockfreq_compute_layout, graph.get(), nullptr,
                order.data());
  REQUIRE(blockfreq_propagate(graph.get(), nullptr) == BLOCKFREQ_OK);
  REQUIRE(blockfreq_compute_layout(graph.get(), Indices{4, 4, 5000, 4}.data(), order.data(),
                                   nullptr) == BLOCKFREQ_OK);
  CHECK(order == Indices{0, 3, 1, 2});
  REQUIRE(blockfreq_compute_layout(graph.get(), Indices{4, 5000, 4, 4}.data(), order.data(),
                                   nullptr) == BLOCKFREQ_OK);
  CHECK(order == Indices{0, 3, 2, 1});
}

TEST_CASE("C: a malformed CFG or option is an error that names it") {
  const CfgArrays loop = make_loop();
  blockfreq_graph* graph = nullptr;
  const auto check_cfg = [&](const char* expected_text, const blockfreq_cfg& cfg,
                             const blockfreq_options* options = nullptr) {
    const GraphPointer other = create_graph(loop);
    graph = other.get();
    check_invalid(expected_text, blockfreq_create_graph, &cfg, options, &graph);
    CHECK(graph == nullptr);
  };
  check_cfg("`cfg->entry` is 0, but the graph has 0 blocks", CfgArrays{{0}, {}}.get_cfg());
  check_cfg("`cfg->entry` is 1", CfgArrays{.edge_offsets{0, 0}, .targets{}, .entry = 1}.get_cfg());
  check_cfg("`cfg->edge_offsets[0]` is 1", CfgArrays{{1, 1}, {0}}.get_cfg());
  check_cfg("`cfg->edge_offsets[2]` is 1, expected at least 2",
            CfgArrays{{0, 2, 1}, {0}}.get_cfg());
  check_cfg("`cfg->targets[1]` is 2, but the graph has 2", CfgArrays{{0, 2, 2}, {1, 2}}.get_cfg());
  check_cfg("`cfg->block_flags[0]` is 4", CfgArrays{{0, 0}, {}, {}, {4}}.get_cfg());
  blockfreq_cfg cfg = loop.get_cfg();
  check_invalid("`cfg` is null", blockfreq_create_graph, nullptr, nullptr, &graph);
  check_invalid("`graph` is null", blockfreq_create_graph, &cfg, nullptr, nullptr);
  blockfreq_options options = blockfreq_get_default_options();
  options.allocator.allocate = [](void*, std::size_t) -> void* { return nullptr; };
  check_cfg("only one of `allocate` and `deallocate`", cfg, &options);
  options = {};
  check_cfg("`options->endless_visits` is 0", cfg, &options);
  cfg.targets = nullptr;
  check_cfg("`cfg->targets` is null", cfg);
  cfg.edge_offsets = nullptr;
  check_cfg("`cfg->edge_offsets` is null", cfg);
}

TEST_CASE("C: bad arguments are errors, and leave the graph unchanged") {
  const GraphPointer owner = create_graph(make_loop());
  blockfreq_graph* const graph = owner.get();
  Values values(6, 1);
  double frequency = 0;
  std::uint32_t block = 0;
  blockfreq_placement placement{};
  blockfreq_counts counts{};
  const char* const is_null = "`graph` is null";
  blockfreq_destroy_graph(nullptr);
  check_invalid(is_null, blockfreq_estimate_weights, nullptr);
  check_invalid(is_null, blockfreq_propagate, nullptr);
  check_invalid(is_null, blockfreq_set_weights, nullptr, 0U, values.data(), 1U);
  check_invalid(is_null, blockfreq_get_weights, nullptr, values.data());
  check_invalid(is_null, blockfreq_get_block_frequencies, nullptr, 0U, 1U, &frequency);
  check_invalid(is_null, blockfreq_place_counters, nullptr, true, &placement);
  check_invalid(is_null, blockfreq_reconstruct_counts, nullptr, values.data(), 3U, &counts);
  check_invalid(is_null, blockfreq_infer_counts, nullptr, nullptr, nullptr, 1U, &counts);
  check_invalid(is_null, blockfreq_compute_layout, nullptr, nullptr, &block);

  check_frequencies(graph, {1, 10, 2.5, 10, 1});
  check_invalid("`block` is 5", blockfreq_set_weights, graph, 5U, values.data(), 1U);
  check_invalid("`weight_count` is 1, but block 1 has 2", blockfreq_set_weights, graph, 1U,
                values.data(), 1U);
  check_invalid("`weights` is null", blockfreq_set_weights, graph, 1U, nullptr, 2U);
  check_invalid("`weights` is null", blockfreq_get_weights, graph, nullptr);
  check_invalid("is 4294967296", blockfreq_get_block_frequencies, graph, UINT32_MAX, 1U,
                &frequency);
  check_invalid("`frequencies` is null", blockfreq_get_block_frequencies, graph, 0U, 1U, nullptr);
  check_invalid("`order` is null", blockfreq_compute_layout, graph, nullptr, nullptr);
  check_invalid("`placement` is null", blockfreq_place_counters, graph, true, nullptr);
  check_invalid("call blockfreq_place_counters first", blockfreq_reconstruct_counts, graph,
                values.data(), 3U, &counts);
  REQUIRE(blockfreq_place_counters(graph, true, &placement, nullptr) == BLOCKFREQ_OK);
  check_invalid("`value_count` is 2, but the placement has 3", blockfreq_reconstruct_counts, graph,
                values.data(), 2U, &counts);
  check_invalid("`counter_values` is null", blockfreq_reconstruct_counts, graph, nullptr, 3U,
                &counts);
  check_invalid("`counts` is null", blockfreq_reconstruct_counts, graph, values.data(), 3U,
                nullptr);
  check_invalid("`counts` is null", blockfreq_infer_counts, graph, nullptr, nullptr, 1U, nullptr);
  // The C++ library detects this one.
  check_invalid("`sampling_period`", blockfreq_infer_counts, graph, nullptr, nullptr, 0U, &counts);
  CHECK(get_weights(graph, 6) == make_loop().weights);
  check_frequencies(graph, {1, 10, 2.5, 10, 1});

  // Outside a C call, the compiled library's failures reach this program's `blockfreq::fail`.
  CHECK_THROWS_AS(
      static_cast<void>(blockfreq::propagate(blockfreq::Graph(), {.endless_visits = 0})), Misuse);
}

TEST_CASE("C: limits are errors") {
  blockfreq_graph* graph = nullptr;
  const CfgArrays arrays{{0, UINT32_MAX}, {}};
  blockfreq_cfg cfg = arrays.get_cfg();
  CHECK(blockfreq_create_graph(&cfg, nullptr, &graph, nullptr) == BLOCKFREQ_LIMIT_EXCEEDED);
  cfg.block_count = UINT32_MAX;
  CHECK(blockfreq_create_graph(&cfg, nullptr, &graph, nullptr) == BLOCKFREQ_LIMIT_EXCEEDED);

  blockfreq_options options = blockfreq_get_default_options();
  options.work_budget = options.work_limit = 0;
  const GraphPointer hard = create_graph(to_arrays(shapes::make_ill_conditioned_cfg()), &options);
  CHECK(get_error(blockfreq_propagate, hard.get()) ==
        "BLOCKFREQ_LIMIT_EXCEEDED blockfreq_propagate: an irreducible region cannot be solved "
        "within `work_limit` (0 operations)");
}

TEST_CASE("C: an allocation may fail, without a leak or a partial change") {
  for (CfgArrays arrays : {make_loop(), to_arrays(shapes::make_grid(6, 6))}) {
    arrays.weights.clear();
    arrays.flags.assign(arrays.edge_offsets.size() - 1, 0);
    TestAllocator reliable;
    const std::vector<double> expected = run_all_functions(arrays, reliable);
    REQUIRE(reliable.allocation_count > 20);
    // Failing each allocation in turn takes quadratic time, so a large graph fails only some.
    const std::size_t stride = arrays.targets.size() < 10 ? 1 : reliable.allocation_count / 20;
    for (std::size_t index = 0; index < reliable.allocation_count; index += stride) {
      CAPTURE(index);
      TestAllocator failing{.failing_index = index};
      CHECK(run_all_functions(arrays, failing) == expected);
    }
  }
}
