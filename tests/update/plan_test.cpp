// Planning and committing on a host that makes its own edits.
#include <cmath>
#include <map>

#include "allocation_cases.hpp"
#include "estimate_cases.hpp"
#include "graph_edit_cases.hpp"
#include "hosts.hpp"
#include "identity_cases.hpp"
#include "staleness_cases.hpp"
#include "support/pointer_graph.hpp"
#include "support/shapes.hpp"
#include "update_fixture.hpp"
#include "wide_block_cases.hpp"

using namespace blockfreq;

namespace plan_test {

/// Numbered, with an epoch, 16-bit weights and no lists of predecessors.
struct NarrowFunction : NumberedFunction {
  using NumberedFunction::NumberedFunction;

  HostBlock* add_block() {
    blocks.push_back(std::make_unique<HostBlock>());
    blocks.back()->number = number_bound++;
    return blocks.back().get();
  }
};

/// The epoch is kept in the top bits of a block's number.
constexpr unsigned epoch_step = 1U << 24;

template <class Weights>
std::vector<std::uint64_t> to_vector(const Weights& weights) {
  return {weights.begin(), weights.end()};
}

using Weights = std::vector<std::uint64_t>;

/// The last of two or more successors is exceptional, as in an `invoke`.
struct InvokeFunction : IrFunction {};

/// Its blocks are integers. It stores probabilities, or nothing at all.
template <bool HasProbabilities>
struct TableGraph {
  std::vector<int> blocks;
  std::map<int, std::vector<int>> successors;
  std::map<int, std::vector<BranchProbability>> probabilities;
};

template <class T>
struct TableTraits {
  using Block = int;
  static Block entry(const T& table) { return table.blocks[0]; }
  static const auto& blocks(const T& table) { return table.blocks; }
  static const auto& successors(const T& table, Block block) { return table.successors.at(block); }
};

}  // namespace plan_test

template <>
struct blockfreq::GraphTraits<plan_test::TableGraph<false>>
    : plan_test::TableTraits<plan_test::TableGraph<false>> {
  static constexpr bool unweighted = true;
};

template <>
struct blockfreq::GraphTraits<plan_test::TableGraph<true>>
    : plan_test::TableTraits<plan_test::TableGraph<true>> {
  static const auto& probabilities(const plan_test::TableGraph<true>& t, Block b) {
    return t.probabilities.at(b);
  }
};

template <>
struct blockfreq::GraphTraits<plan_test::InvokeFunction> : GraphTraits<IrFunction> {
  static bool is_exceptional(const IrFunction& /*function*/, Block block, std::size_t index) {
    return index != 0 && index + 1 == block->successors.size();
  }
};

template <>
struct blockfreq::GraphTraits<plan_test::NarrowFunction> : HostTraits<plan_test::NarrowFunction> {
  static constexpr int weight_bits = 16;
  static unsigned number(Block block) { return block->number % plan_test::epoch_step; }
  static unsigned number_bound(const plan_test::NarrowFunction& function) {
    return function.number_bound;
  }
  static unsigned epoch(Block block) { return block->number / plan_test::epoch_step; }
};

namespace plan_test {

TEST_CASE("a host edits its own graph between the plan and the commit") {
  NarrowFunction f(make_two_branches(1, 3, 1, 1));
  auto profile = propagate(f);
  auto plan = plan_thread_jump(f, profile, f[3], {f[1]}, 0);
  REQUIRE(plan);
  REQUIRE(plan.new_block_count() == 1);
  CHECK(plan.new_block(0).original == f[3]);
  CHECK(plan.new_block(0).frequency == BlockFrequency::fraction(1, 4));
  CHECK(to_vector(*plan.weights(f[3])) == Weights{1, 2});
  CHECK(!plan.weights(f[1]));
  CHECK(profile.frequency(f[3]) == BlockFrequency::one());

  HostBlock* const copy = f.add_block();
  copy->successors = {f[4]};
  f[1]->successors = {copy};
  std::map<const HostBlock*, Weights> stored;
  CHECK(
      plan.commit(profile, {copy},
                  [&](const HostBlock* block, auto weights) { stored[block] = to_vector(weights); })
          .exact());
  CHECK(stored == decltype(stored){{f[3], {1, 2}}, {copy, {1}}});
  f[3]->weights = stored[f[3]];
  CHECK(verify(f, profile).ok());
  CHECK(profile.frequency(f[3]) == BlockFrequency::fraction(3, 4));
}

TEST_CASE("weights come at the declared width, and an inexact fit is reported") {
  static_assert(std::is_same_v<WeightOf<IrFunction>, std::uint32_t>);
  static_assert(std::is_same_v<WeightOf<Graph>, std::uint64_t>);
  const NarrowFunction f(
      {{{1, 60000}, {1, 60000}, {2, 3}, {2, 0}}, {{2, 65535}, {2, 65535}, {0, 1}}, {}});
  const auto profile = propagate(f);
  const auto reduced = plan_merge_successors(f, profile, f[0], 0, 1);
  CHECK(reduced.outcome().exact());
  CHECK(to_vector(*reduced.weights(f[0])) == Weights{40000, 1, 0});

  const auto inexact = plan_merge_successors(f, profile, f[1], 0, 1);
  CHECK(inexact.outcome().inexact_weights);
  CHECK(to_vector(*inexact.weights(f[1])) == Weights{65535, 1});
  CHECK(inexact.outcome().weight_error.to_double() == approximately(131071. / 65536 - 1));
}

TEST_CASE("32 bits are enough for most three-way branches of any proportions") {
  shapes::Random random(9);
  int exact_count = 0;
  for (int i = 0; i < 200; ++i) {
    IrFunction f;
    const std::vector<IrBlock*> blocks = add_cfg(f, {{{1, 1}, {1, 1}, {1, 1}}, {}});
    const auto weight = [&] {
      return (std::uint64_t{1} << 60) + std::uint64_t{random.below(UINT32_MAX)} * 700'000'001;
    };
    const auto plan = plan_set_weights(f, propagate(f), blocks[0], {weight(), weight(), weight()});
    exact_count += plan.outcome().inexact_weights ? 0 : 1;
  }
  CHECK(exact_count > 100);
}

TEST_CASE("the fit allows for a host that stores probabilities, or nothing") {
  TableGraph<true> table{{-7, 40}, {{-7, {40}}, {40, {}}}, {{-7, {}}, {40, {}}}};
  auto profile = propagate(table);
  CHECK(plan_unfold_select(table, profile, -7, 1, max_weight).outcome().inexact_weights);
  auto plan = plan_unfold_select(table, profile, -7, 1, 2);
  const FlowCheck<TableGraph<true>> check(profile);
  table.blocks.push_back(5);
  table.successors = {{-7, {5, 40}}, {5, {40}}, {40, {}}};
  const auto store = [&](int block, auto weights) {
    table.probabilities[block].resize(weights.size());
    probabilities_from_weights(weights, table.probabilities[block]);
  };
  CHECK(plan.commit(profile, {5}, store).exact());
  CHECK(verify(table, profile).ok());
  CHECK(check.compare(table).ok());

  const TableGraph<false> unweighted{{-7, 40}, {{-7, {40}}, {40, {}}}, {}};
  CHECK(plan_unfold_select(unweighted, propagate(unweighted), -7, 3, 3).outcome().exact());
  CHECK(plan_unfold_select(unweighted, propagate(unweighted), -7, 1, 2).outcome().inexact_weights);
}

TEST_CASE("a plan that is refused, stale, committed or given the wrong blocks fails clearly") {
  NarrowFunction f(make_two_branches(1, 3, 1, 1));
  auto profile = propagate(f);
  HostBlock* const added = f.add_block();
  CHECK_MISUSE(plan_split_block(f, profile, added), "does not know block 6");
  CHECK_MISUSE(plan_split_edge(f, profile, f[4], 0).commit(profile),
               "was refused: plan_split_edge: ");

  auto first = plan_split_edge(f, profile, f[0], 0);
  auto second = plan_version_loop(f, profile, f[1], {}, BranchProbability::even());
  CHECK_MISUSE(first.commit(profile), "it has 0 blocks, expected 1");
  CHECK_MISUSE(first.commit(profile, {f[2]}), "block 2 is not new");
  CHECK_MISUSE(first.commit(profile, {nullptr}), "(null) is not in the graph");
  CHECK_MISUSE(second.commit(profile, {added, added}), "listed twice");
  CHECK_MISUSE(first.new_block(1), "`index` is 1");
  auto other = propagate(NarrowFunction(make_two_branches(1, 1, 1, 1)));
  CHECK_MISUSE(first.commit(other, {added}), "stale");
  CHECK(!profile.find(added));

  CHECK(first.commit(profile, {added}).exact());
  CHECK_MISUSE(first.commit(profile, {f.add_block()}), "already been committed");
  CHECK_MISUSE(second.commit(profile, {f.add_block(), f.add_block()}), "stale");

  UpdateFixture s(make_one_block_loop());
  auto plan = plan_peel_loop(s.graph, s.profile, s[1], {});
  s.graph.set_weight(s[1], 0, 4);
  CHECK_MISUSE(apply_plan(s.graph, s.profile, plan), "stale");
  CHECK(s.graph.block_count() == 3);
}

TEST_CASE("a block that reuses an address or a number is unknown") {
  // LLVM 77774.
  IrFunction f;
  const std::vector<IrBlock*> blocks = add_cfg(f, make_one_block_loop());
  auto by_address = propagate(f);
  erase(by_address, blocks[1]);
  CHECK(!by_address.find(blocks[1]));
  erase(by_address, blocks[1]);
  CHECK(by_address.find(blocks[2]));

  UpdateFixture s(Cfg(2));
  const Graph::Block old = s[1];
  s.graph.erase_block(old);
  const Graph::Block reused = s.graph.add_block();
  CHECK(reused.number() == old.number());
  CHECK(!s.graph.contains(old));
  CHECK_MISUSE(s.profile.frequency(reused), "does not know block 1");
}

TEST_CASE("a new block can take the address of one that its plan erases") {
  IrFunction f;
  const std::vector<IrBlock*> blocks = add_cfg(f, {{{0, 9}, {1, 1}}, {}});
  auto profile = propagate_from(f, {{blocks[0], 1}, {blocks[1], 3}});
  auto plan = plan_outline(f, profile, blocks[0], {});
  erase(profile, blocks[0]);
  IrFunction::set_successors(blocks[0], std::vector{blocks[1]}, Weights{1});
  CHECK(plan.commit(profile, {blocks[0]}).exact());
  CHECK(profile.frequency(blocks[0]) == BlockFrequency::fraction(1, 4));
  CHECK(verify(f, profile).ok());
}

TEST_CASE("renumbering is followed, or detected") {
  NarrowFunction f({{{1, 1}}, {{1, 1}, {2, 0}}, {}});
  auto followed = propagate_from(f, {{f[0], 1}, {f[2], 1}});
  const auto outdated = followed;
  const Renumbering<NarrowFunction> renumbering(f, followed);
  for (const auto& block : f.blocks) block->number = epoch_step + (block->number + 1) % 3;
  renumbering.commit(followed);
  CHECK(followed.frequency(f[1]) == BlockFrequency(2048));
  CHECK((followed.is_endless(f[1]) && !followed.is_endless(f[0])));
  CHECK(followed.edge_frequency(f, f[1], 1) == BlockFrequency::fraction(1, 2));
  CHECK(verify(f, followed).ok());
  CHECK_MISUSE(renumbering.commit(followed), "stale");
  CHECK_MISUSE(outdated.frequency(f[1]), "renumbered");
  CHECK(verify(f, outdated).findings()[0].problem == Problem::renumbered);

  UpdateFixture s(make_two_branches(1, 3, 1, 1));
  CHECK(bypass_block(s.graph, s.profile, s[1]).exact());
  const Graph::Block old = s[2];
  renumber(s.graph, s.profile);
  CHECK(s.graph.number_bound() == 5);
  CHECK(s.format_edges(0) == "2:1 1:3");
  CHECK(!s.profile.find(old));
  s.check_frequencies({1, 0.75, 1, 0.5, 0.5});
}

TEST_CASE("a rule's memory comes from the profile's allocator, and does not grow with the graph") {
  const auto count_bytes = [](std::size_t block_count) {
    staleness_cases::MeteredFixture metered;
    const UpdateFixture s(shapes::make_loops(block_count), metered.get_options());
    return metered.count_bytes(
        [&] { CHECK(plan_unroll_loop(s.graph, s.profile, s[1], {s[2]}, 50).outcome().exact()); });
  };
  CHECK(count_bytes(30) > 0);
  CHECK(count_bytes(30) == count_bytes(30'000));
}

TEST_CASE("plan_split_edge gives the result of the equivalent draft") {
  shapes::Random random(24);
  for (int round = 0; round < 200; ++round) {
    Options options;
    options.zero_is_rare = round % 2 == 0;
    const Cfg cfg = shapes::make_reducible_cfg(2 + random.below(8), 6, random);
    UpdateFixture actual(round % 3 == 0 ? without_weights(cfg) : cfg, options);
    UpdateFixture expected = actual;
    const std::size_t source = random.below(cfg.size());
    if (cfg[source].empty()) continue;
    const std::size_t position = random.below(cfg[source].size());
    Draft<Graph> draft(expected.graph, expected.profile);
    const DraftEdge edge{draft.block(expected[source]), position};
    const DraftBlock middle = draft.add_block(draft.flow(edge));
    draft.add_edge(middle, draft.target(edge));
    draft.retarget(edge, middle);
    const bool is_exact = apply_plan(expected.graph, expected.profile, draft.finish()).exact();
    REQUIRE(split_edge(actual.graph, actual.profile, actual[source], position).exact() == is_exact);
    REQUIRE(write_text(actual.graph, "f") == write_text(expected.graph, "f"));
    if (!is_exact) continue;
    const double frequency = expected.get_frequency(cfg.size());
    REQUIRE(std::abs(actual.get_frequency(cfg.size()) - frequency) <= 4e-15 * frequency);
  }
}

TEST_CASE("rules give an exceptional edge no flow, and its block no weights") {
  for (const std::size_t width : {2U, 33U}) {
    Cfg cfg{{{1, 0}}, {}, {}, {}};
    cfg[1].assign(width, {2, 0});
    cfg[1].back().target = 3;
    InvokeFunction function;
    const std::vector<IrBlock*> blocks = add_cfg(function, cfg);
    auto profile = propagate(function);
    const auto get_new_frequency = [&](Plan<InvokeFunction> plan) {
      IrBlock* const added = function.add_block();
      CHECK(plan.carry_out(profile, {added}, function).exact());
      return profile.frequency(added).to_double();
    };
    CHECK(get_new_frequency(plan_split_edge(function, profile, blocks[1], width - 1)) == 0);
    CHECK(get_new_frequency(plan_split_edge(function, profile, blocks[1], 0)) ==
          1. / static_cast<double>(width - 1));
    CHECK(get_new_frequency(plan_duplicate_tail(function, profile, blocks[1], {blocks[0]})) == 1);
    for (const IrBlock& block : function.blocks)
      CHECK(block.weights == std::vector<std::uint32_t>(block.successors.size()));
    CHECK(verify(function, profile).ok());
  }
}

TEST_CASE("a copy of an approximate block is approximate") {
  Options options;
  options.work_budget = 0;
  UpdateFixture s(shapes::make_random_jumps(300), options);
  REQUIRE(s.profile.is_approximate(s[5]));
  const Applied split = split_edge(s.graph, s.profile, s[5], 1);
  CHECK(s.profile.is_approximate(split.new_blocks[0]));
  CHECK(verify(s.graph, s.profile).ok());
}

}  // namespace plan_test
