// Rules on an Estimate: guesses stay marked, and never reach the host as weights.
#pragma once

#include <algorithm>

#include "staleness_cases.hpp"

namespace estimate_cases {
using namespace blockfreq;

/// A Graph, its estimate, and the profile of that.
struct EstimatedFixture {
  explicit EstimatedFixture(const Cfg& cfg)
      : host(cfg), guessed(estimate(host.graph)), profile(propagate(guessed)) {}

  Graph::Block operator[](std::size_t number) const { return host[number]; }
  double get_frequency(std::size_t number) const {
    return profile.frequency(host[number]).to_double();
  }
  Applied apply(Plan<Estimate<Graph>> plan) {
    return apply_plan(host.graph, guessed, profile, plan);
  }

  /// The estimate must have the host's edges, and its weights unless they are guessed.
  void check_consistency() const {
    REQUIRE(staleness_cases::compute_error(guessed, profile) < 1e-11);
    const IndexedGraph<Graph> expected(host.graph);
    const IndexedGraph<Estimate<Graph>> actual(guessed);
    REQUIRE(actual.blocks == expected.blocks);
    REQUIRE(actual.entry == expected.entry);
    for (std::size_t i = 0; i < expected.cfg.size(); ++i) {
      REQUIRE(std::ranges::equal(actual.cfg[i], expected.cfg[i], {}, &reference::Edge::target,
                                 &reference::Edge::target));
      const auto sources = GraphTraits<Estimate<Graph>>::predecessors(guessed, expected.blocks[i]);
      REQUIRE(std::ranges::is_permutation(sources, host.graph.predecessors(expected.blocks[i])));
      if (guessed.is_guessed(expected.blocks[i]) || expected.cfg[i].size() < 2) continue;
      REQUIRE(std::ranges::equal(actual.cfg[i], expected.cfg[i], {}, &reference::Edge::weight,
                                 &reference::Edge::weight));
    }
  }

  UpdateFixture host;
  Estimate<Graph> guessed;
  Profile<Estimate<Graph>> profile;
};

TEST_CASE("copies keep the marks of a partly estimated profile") {
  EstimatedFixture s(make_two_exit_loop(99, 1, 0, 0));
  const double header_frequency = s.get_frequency(1);
  CHECK(s.apply(plan_peel_loop(s.guessed, s.profile, s[1], {s[2]})).exact());
  CHECK((!s.guessed.is_guessed(s[5]) && s.guessed.is_guessed(s[6]) && s.guessed.is_guessed(s[2])));
  CHECK(s.host.format_edges(5) == "6:99 3:1");
  CHECK(s.host.format_edges(6) == "1:0 4:0");
  CHECK(s.get_frequency(5) == approximately(1));
  CHECK(s.get_frequency(1) == approximately(header_frequency - 1));
  s.check_consistency();

  CHECK(s.apply(plan_set_weights(s.guessed, s.profile, s[2], {1, 1})).needs_propagating);
  CHECK(!s.guessed.is_guessed(s[2]));
  CHECK(s.host.format_edges(2) == "1:1 4:1");
  propagate_again(s.guessed, s.profile);
  s.check_consistency();
}

TEST_CASE("weights that are computed from guesses are guesses") {
  EstimatedFixture both({{{2, 0}, {1, 0}}, {{2, 0}, {3, 0}}, {}, {}});
  const double exit_frequency = both.get_frequency(3);
  CHECK(both.apply(plan_merge_conditions(both.guessed, both.profile, both[0], both[1])).exact());
  CHECK(both.guessed.is_guessed(both[0]));
  CHECK(both.host.format_edges(0) == "2:0 3:0");
  CHECK(both.get_frequency(3) == exit_frequency);
  both.check_consistency();

  // The host keeps what it had measured.
  EstimatedFixture one({{{2, 0}, {1, 0}}, {{2, 1}, {3, 0}}, {}, {}});
  CHECK(one.apply(plan_merge_conditions(one.guessed, one.profile, one[0], one[1])).exact());
  CHECK(one.guessed.is_guessed(one[0]));
  CHECK(one.host.graph.weights(one[0])[0] != 0);
  one.check_consistency();
}

TEST_CASE("an inlined callee brings its marks") {
  EstimatedFixture caller(Cfg(1));
  const EstimatedFixture callee(make_two_branches(1, 3, 0, 0));
  CHECK(caller
            .apply(plan_inline_call(caller.guessed, caller.profile, caller[0], callee.guessed,
                                    callee.profile))
            .exact());
  CHECK((!caller.guessed.is_guessed(caller[1]) && caller.guessed.is_guessed(caller[4])));
  CHECK(caller.host.format_edges(1) == "2:1 3:3");
  CHECK(caller.host.format_edges(4) == "5:0 6:0");
  caller.check_consistency();
}

TEST_CASE("a plan on an estimate needs that estimate and its graph as they were") {
  EstimatedFixture s(make_one_block_loop(0, 0));
  auto plan = plan_split_block(s.guessed, s.profile, s[1]);
  s.host.graph.set_weight(s[1], 0, 5);
  CHECK_MISUSE(s.apply(plan), "apply_plan: invalid `graph`");
  s.guessed = estimate(s.host.graph);
  CHECK_MISUSE(s.apply(plan), "apply_plan: invalid `estimate`");
  propagate_again(s.guessed, s.profile);
  CHECK(s.profile.is_endless(s[1]));
}

TEST_CASE("random rules on a wholly estimated profile give the host no weight") {
  shapes::Random random(23);
  int applied_count = 0;
  for (int round = 0; round < 12; ++round) {
    EstimatedFixture s(
        without_weights(shapes::make_reducible_cfg(6 + random.below(10), 3, random)));
    for (int step = 0; step < 30; ++step) {
      const std::vector<Graph::Block> blocks = IndexedGraph<Graph>(s.host.graph).blocks;
      const Graph::Block source = blocks[random.below(blocks.size())];
      if (s.host.graph.successors(source).empty()) continue;
      const std::size_t position = random.below(s.host.graph.successors(source).size());
      const Graph::Block target = s.host.graph.successor(source, position);
      const auto make_plan = [&](std::size_t choice) {
        if (choice == 0) return plan_split_edge(s.guessed, s.profile, source, position);
        if (choice == 1) return plan_thread_jump(s.guessed, s.profile, target, {source}, 0);
        if (choice == 2) return plan_duplicate_tail(s.guessed, s.profile, target, {source});
        if (choice == 3) return plan_merge_blocks(s.guessed, s.profile, source, target);
        if (choice == 4) return plan_bypass_block(s.guessed, s.profile, source);
        // A new edge gives a jump real weights, 1:0.
        if (choice == 5 && s.guessed.is_guessed(source))
          return plan_add_edge(s.guessed, s.profile, source, blocks.back());
        if (choice == 6) return plan_version_loop(s.guessed, s.profile, source, {});
        return plan_remove_successor(s.guessed, s.profile, source, position);
      };
      applied_count += s.apply(make_plan(random.below(8))).refused() ? 0 : 1;
      if (needs_propagating(s.profile)) propagate_again(s.guessed, s.profile);
      INFO("round ", round, ", step ", step);
      s.check_consistency();
      for (const Graph::Block block : s.host.graph.blocks()) {
        const auto weights = s.host.graph.weights(block);
        REQUIRE(s.guessed.is_guessed(block) == (weights.size() > 1));
        REQUIRE(std::ranges::count(weights, 0U) == weights.size());
      }
    }
    REQUIRE(staleness_cases::compute_error(s.guessed, propagate(s.guessed)) < 1e-11);
  }
  CHECK(applied_count > 150);
}

TEST_CASE("another host commits to its estimate") {
  IrFunction function;
  const std::vector<IrBlock*> blocks = add_cfg(function, make_two_exit_loop(99, 1, 0, 0));
  auto guessed = estimate(function);
  auto profile = propagate(guessed);
  const double latch_frequency = profile.frequency(blocks[2]).to_double();
  const auto store = [](IrBlock* block, auto weights) {
    block->weights.assign(weights.begin(), weights.end());
  };

  auto split = plan_split_block(guessed, profile, blocks[2]);
  IrBlock* const tail = function.add_block();
  IrFunction::set_successors(tail, blocks[2]->successors, std::vector{7U, 7U});
  IrFunction::set_successors(blocks[2], std::vector{tail}, std::vector{0U});
  CHECK(split.commit(guessed, profile, {tail}, store).exact());
  CHECK((guessed.is_guessed(tail) && !guessed.is_guessed(blocks[2])));
  CHECK(tail->weights == std::vector{0U, 0U});
  CHECK(profile.frequency(tail).to_double() == latch_frequency);

  auto bypass = plan_bypass_block(guessed, profile, blocks[2]);
  IrFunction::set_successors(blocks[1], std::vector{tail, blocks[3]}, std::vector{99U, 1U});
  IrFunction::set_successors(blocks[2], std::vector<IrBlock*>{}, std::vector<unsigned>{});
  function.erase(blocks[2]);
  CHECK(bypass.commit(guessed, profile, {}, store).exact());
  CHECK(verify(guessed, profile).ok());
  CHECK(propagate(guessed).frequency(tail).to_double() == approximately(latch_frequency));
}

}  // namespace estimate_cases
