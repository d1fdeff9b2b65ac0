// A plan, profile or handle that belongs to another graph or state is a failure.
#pragma once

#include <utility>

#include "hosts.hpp"
#include "update_fixture.hpp"

namespace identity_cases {
using namespace blockfreq;

inline void store_in_block(IrBlock* block, Plan<IrFunction>::Weights weights) {
  block->weights.assign(weights.begin(), weights.end());
}

TEST_CASE("a handle or a profile serves only its own graph, and copies of that") {
  UpdateFixture s(make_one_block_loop());
  UpdateFixture twin(make_one_block_loop());
  CHECK(!s.graph.contains(twin[1]));
  CHECK(!s.profile.find(twin[1]));
  CHECK_MISUSE(s.profile.frequency(twin[1]), "Profile::frequency: invalid `block`");
  CHECK_MISUSE(s.graph.add_edge(s[0], twin[1]), "Graph::add_edge: invalid `target`: block 1");
  CHECK_MISUSE(split_block(s.graph, twin.profile, s[1]), "plan_split_block: invalid `block`");
  CHECK_MISUSE(inline_call(s.graph, s.profile, s[0], twin.graph, s.profile), "`callee_profile`");
  CHECK_MISUSE(renumber(s.graph, twin.profile), "renumber: invalid `profile`");
  CHECK_MISUSE(add_block(s.graph, twin.profile), "invalid `new_blocks`");

  auto plan = plan_split_block(s.graph, s.profile, s[1]);
  CHECK_MISUSE(apply_plan(twin.graph, s.profile, plan), "apply_plan: invalid `graph`");
  CHECK_MISUSE(apply_plan(s.graph, twin.profile, plan), "apply_plan: invalid `profile`");
  UpdateFixture copy = s;
  CHECK(apply_plan(copy.graph, copy.profile, plan).exact());
  copy.check_frequencies({1, 10, 1, 10});

  const Graph::Block old_block = s[0];
  s.graph = Graph();
  s.graph.add_block();
  CHECK(!s.graph.contains(old_block));
}

TEST_CASE("a plan is stale once its profile has been replaced, however often") {
  for (int replacement_count = 1; replacement_count <= 4; ++replacement_count) {
    IrFunction function;
    const std::vector<IrBlock*> blocks = add_cfg(function, {{{1, 9}, {2, 1}}, {}, {}});
    auto profile = propagate(function);
    auto split = plan_split_block(function, profile, blocks[0]);
    // The frequencies stay the same.
    IrFunction::set_successors(blocks[0], std::vector{blocks[2], blocks[1]}, std::vector{1U, 9U});
    auto second_profile = propagate(function);
    for (int i = 0; i < replacement_count; ++i) profile = propagate(function);
    IrBlock added;
    CHECK_MISUSE(split.commit(profile, {&added}, store_in_block), "plan_split_block is stale");
    CHECK_MISUSE(split.commit(second_profile, {&added}, store_in_block), "is stale");
  }
}

TEST_CASE("a plan is stale for a copy of its profile that has had another update") {
  IrFunction function;
  const std::vector<IrBlock*> blocks = add_cfg(function, make_two_branches(1, 3, 1, 3));
  auto profile = propagate(function);
  auto copy = profile;
  const auto ignore_weights = [](IrBlock*, auto) {};
  CHECK(plan_swap_successors(function, profile, blocks[0])
            .commit(profile, {}, ignore_weights)
            .exact());
  CHECK(plan_swap_successors(function, copy, blocks[3]).commit(copy, {}, ignore_weights).exact());
  CHECK_MISUSE(plan_swap_successors(function, profile, blocks[3]).commit(copy, {}, ignore_weights),
               "is stale");
}

// NOLINTBEGIN(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
TEST_CASE("a moved-from plan fails, and its successor works") {
  UpdateFixture s(make_one_block_loop());
  for (const std::size_t count : {1U, 20U}) {
    auto plan = plan_peel_loop(s.graph, s.profile, s[1], {}, count);
    auto moved = std::move(plan);
    CHECK_MISUSE(apply_plan(s.graph, s.profile, plan), "apply_plan: the plan has been moved from");
    CHECK_MISUSE(plan.commit(s.profile), "moved from");
    CHECK_MISUSE(plan.new_block(0), "moved from");
    CHECK_MISUSE(plan.weights(s[1]), "moved from");
    CHECK_MISUSE(plan.outcome(), "moved from");
    plan = moved;
    CHECK(apply_plan(s.graph, s.profile, plan).new_blocks.size() == count);
    CHECK_MISUSE(apply_plan(s.graph, s.profile, moved), "is stale");
  }
  CHECK(verify(s.graph, s.profile).ok());
}

TEST_CASE("the first block that a rule adds to an empty graph is its entry") {
  Graph moved_from = to_graph(make_one_block_loop());
  const Graph moved_to = std::move(moved_from);
  Graph renumbered;
  renumbered.renumber();
  Graph fresh;
  for (Graph* const graph : {&moved_from, &renumbered, &fresh}) {
    auto profile = propagate(*graph);
    renumber(*graph, profile);
    const Applied added = add_block(*graph, profile);
    CHECK(added.exact());
    CHECK(profile.frequency(added.new_blocks[0]) == BlockFrequency::one());
    CHECK(!moved_to.contains(graph->entry()));
  }
}
// NOLINTEND(bugprone-use-after-move,clang-analyzer-cplusplus.Move)

TEST_CASE("a commit cannot drop new weights") {
  IrFunction function;
  const std::vector<IrBlock*> blocks = add_cfg(function, make_two_branches(1, 3, 1, 1));
  auto profile = propagate(function);
  CHECK_MISUSE(plan_set_weights(function, profile, blocks[0], {1, 1}).commit(profile),
               "plan_set_weights has new weights for block");

  auto plan = plan_thread_jump(function, profile, blocks[3], {blocks[1]}, 0);
  IrBlock* const copy = function.add_block();
  IrFunction::add_edge(copy, blocks[4], 1);
  IrFunction::set_successors(blocks[1], std::vector{copy}, std::vector{1U});
  CHECK_MISUSE(plan.commit(profile, {copy}), "pass `store`");
  store_in_block(blocks[3], *plan.weights(blocks[3]));
  CHECK(plan.commit(profile, {copy}).exact());

  // The host moves the old weights along with the edges.
  auto split = plan_split_block(function, profile, blocks[0]);
  IrBlock* const tail = function.add_block();
  IrFunction::set_successors(tail, blocks[0]->successors, blocks[0]->weights);
  IrFunction::set_successors(blocks[0], std::vector{tail}, std::vector{1U});
  CHECK(split.commit(profile, {tail}).exact());
  CHECK(verify(function, profile).ok());
}

TEST_CASE("a commit can store weights through the trait") {
  UpdateFixture s(make_one_block_loop());
  CHECK(plan_set_weights(s.graph, s.profile, s[1], {3, 1})
            .commit(s.graph, s.profile)
            .needs_propagating);
  CHECK(s.format_edges(1) == "1:3 2:1");
  propagate_again(s.graph, s.profile);
  s.check_frequencies({1, 4, 1});
}

}  // namespace identity_cases
