// A profile answers with frequencies that agree with the weights, or fails.
#pragma once

#include "hosts.hpp"
#include "support/shapes.hpp"
#include "update_fixture.hpp"

namespace staleness_cases {
using namespace blockfreq;

/// The largest relative error of `profile` against the reference solver.
template <class G>
double compute_error(const G& graph, const Profile<G>& profile) {
  const IndexedGraph<G> indexed(graph);
  reference::Settings settings;
  settings.exact_up_to = 0;
  settings.entries = {{indexed.entry, 1}};
  return worst_error(reference::solve(indexed.cfg, settings),
                     [&](std::size_t i) { return profile.frequency(indexed.blocks[i]); });
}

/// Counts the bytes that a profile allocates. A full solve allocates 8 for each block.
struct MeteredFixture {
  struct Meter {
    void* allocate(std::size_t bytes, std::size_t /*alignment*/) {
      byte_count += bytes;
      return ::operator new(bytes);
    }
    static void deallocate(void* memory, std::size_t /*bytes*/, std::size_t /*alignment*/) {
      ::operator delete(memory);
    }
    std::size_t byte_count = 0;
  };

  Options get_options() {
    Options options;
    options.allocator = Allocator(meter);
    return options;
  }

  std::size_t count_bytes(auto&& work) {
    meter.byte_count = 0;
    work();
    return meter.byte_count;
  }

  Meter meter;
};

TEST_CASE("each frequency query on a stale profile fails, and names the rule") {
  UpdateFixture s(make_two_branches(9, 1, 1, 1));
  CHECK(set_weights(s.graph, s.profile, s[0], {1, 9}).needs_propagating);
  CHECK(split_edge(s.graph, s.profile, s[3], 0).needs_propagating);
  const char* const message = "stale after plan_set_weights; call propagate_again";
  CHECK_MISUSE(s.profile.frequency(s[1]), "Profile::frequency: the profile is stale");
  CHECK_MISUSE(s.profile.find(s[1]), message);
  CHECK_MISUSE(s.profile.count(s[1], Count(10)), message);
  CHECK_MISUSE(s.profile.edge_frequency(s.graph, s[1], 0), message);
  CHECK_MISUSE(s.profile.frequency_to(s.graph, s[1], s[3]), message);
  CHECK_MISUSE(s.profile.for_each_edge(s.graph, s[1], [](const auto&) {}), message);
  CHECK_MISUSE(s.profile.is_endless(s[1]), message);
  CHECK_MISUSE(s.profile.endless_region_count(), message);
  CHECK_MISUSE(s.profile.error_bound(), message);
  CHECK_MISUSE(s.profile.integer_scale(), message);
  CHECK_MISUSE(measure_loop(s.graph, s.profile, s[1], {s[1]}), message);

  CHECK(s.profile.contains(s[6]));
  CHECK(s.profile.edge_probability(s.graph, s[0], 0).to_double() == approximately(0.1));

  propagate_again(s.graph, s.profile);
  s.check_frequencies({1, 0.1, 0.9, 1, 0.5, 0.5, 0.5});
}

TEST_CASE("a rule that clamps leaves the right frequencies") {
  UpdateFixture folded(make_two_branches(1, 1, 1, 3));
  const Applied fold = fold_branch(folded.graph, folded.profile, folded[0], 0);
  CHECK((fold.clamped && !fold.needs_propagating));
  folded.check_frequencies({1, 1, 0, 1, 0.25, 0.75});

  // Block 1 supplies 3/4, but the edge carries only 1/4.
  UpdateFixture threaded(make_two_branches(3, 1, 1, 3));
  CHECK(thread_jump(threaded.graph, threaded.profile, threaded[3], {threaded[1]}, 0).clamped);
  threaded.check_frequencies({1, 0.75, 0.25, 0.25, 0.75, 0.25, 0.75});

  UpdateFixture endless(make_one_block_loop());
  CHECK(remove_successor(endless.graph, endless.profile, endless[1], 1).clamped);
  CHECK(endless.profile.is_endless(endless[1]));
  endless.check_frequencies({1, 4096, 0});

  UpdateFixture entries(make_two_branches(1, 1, 1, 1));
  entries.profile = propagate_from(entries.graph, {{entries[0], 1}, {entries[2], 3}});
  CHECK(fold_branch(entries.graph, entries.profile, entries[0], 0).clamped);
  entries.check_frequencies({0.25, 0.25, 0.75, 1, 0.5, 0.5});
}

TEST_CASE("a rule that cannot solve around an unknown block leaves the profile stale") {
  UpdateFixture s(make_two_branches(1, 1, 1, 1));
  s.graph.add_edge(s[5], s.graph.add_block());
  CHECK(fold_branch(s.graph, s.profile, s[0], 0).needs_propagating);
  propagate_again(s.graph, s.profile);
  s.check_frequencies({1, 1, 0, 1, 0.5, 0.5, 0.5});
}

TEST_CASE("deferred rules leave the profile stale until one propagation") {
  UpdateFixture s(make_two_branches(1, 1, 1, 1));
  defer_propagation(s.profile);
  CHECK(split_block(s.graph, s.profile, s[1]).exact());
  const Applied first = fold_branch(s.graph, s.profile, s[0], 0);
  CHECK((first.clamped && first.needs_propagating));
  CHECK_MISUSE(s.profile.frequency(s[1]), "after plan_fold_branch");
  CHECK(erase_blocks(s.graph, s.profile, {s[2]}).needs_propagating);
  CHECK(remove_successor(s.graph, s.profile, s[3], 0).needs_propagating);
  propagate_again(s.graph, s.profile);
  s.check_frequencies({1, 1, 1, 0, 1, 1});
  CHECK(!remove_successor(s.graph, s.profile, s[3], 0).needs_propagating);
  s.check_frequencies({1, 1, 1, 0, 0, 1});
}

TEST_CASE("propagate_again is local after rules, and sees edits that were made by hand") {
  constexpr std::size_t block_count = 3001;
  MeteredFixture metered;
  UpdateFixture s(shapes::make_diamonds(block_count), metered.get_options());
  const auto propagate_and_count = [&] {
    return metered.count_bytes([&] { propagate_again(s.graph, s.profile); });
  };
  CHECK(set_weights(s.graph, s.profile, s[300], {1, 3}).needs_propagating);
  CHECK(propagate_and_count() < block_count);
  CHECK(s.get_frequency(301) == 0.25);
  CHECK(metered.count_bytes([&] { CHECK(fold_branch(s.graph, s.profile, s[30], 0).clamped); }) <
        block_count);

  s.graph.set_weight(s[600], 0, 0);
  CHECK(set_weights(s.graph, s.profile, s[300], {3, 1}).needs_propagating);
  CHECK(propagate_and_count() >= 8 * block_count);
  CHECK((s.get_frequency(301) == 0.75 && s.get_frequency(601) == 0));

  // Two copies of a graph, each with one edit, are not in the same state.
  Graph other = s.graph;
  other.set_weight(s[900], 0, 0);
  CHECK(set_weights(s.graph, s.profile, s[300], {1, 1}).needs_propagating);
  propagate_again(other, s.profile);
  CHECK((s.get_frequency(301) == 0.75 && s.get_frequency(901) == 0));

  erase(s.profile, s[5]);
  propagate_again(other, s.profile);
  CHECK(s.profile.contains(s[5]));
}

TEST_CASE("propagate_incrementally is local on another host, and propagate_again is not") {
  constexpr std::size_t block_count = 3001;
  MeteredFixture metered;
  IrFunction function;
  const std::vector<IrBlock*> blocks = add_cfg(function, shapes::make_diamonds(block_count));
  auto profile = propagate(function, metered.get_options());
  auto plan = plan_set_weights(function, profile, blocks[300], {1, 3});
  apply_to_host(plan, function, profile);
  CHECK(metered.count_bytes([&] { propagate_incrementally(function, profile); }) < block_count);
  CHECK(profile.frequency(blocks[301]).to_double() == 0.25);

  blocks[600]->weights = {0, 1};
  propagate_again(function, profile);
  CHECK(profile.frequency(blocks[601]).is_zero());
}

TEST_CASE("rounding errors do not build up over many local solves" * doctest::test_suite("slow")) {
#if defined(BLOCKFREQ_ADDRESS_SANITIZER)
  constexpr int edit_count = 2000;
#else
  constexpr int edit_count = 20'000;
#endif
  shapes::Random random(21);
  UpdateFixture s(shapes::repeat_pattern({{1, 2}, {2}, {0, 3}}, 200));
  for (int i = 0; i < edit_count; ++i) {
    const Graph::Block block = s[3 * random.below(60) + 2 * random.below(2)];
    REQUIRE(!set_weights(s.graph, s.profile, block,
                         {random.draw_bounded_weight(), random.draw_bounded_weight()})
                 .refused());
    propagate_again(s.graph, s.profile);
  }
  CHECK(compute_error(s.graph, s.profile) < 1e-13);
}

TEST_CASE("a draft cannot claim to be exact") {
  const auto apply_draft = [](UpdateFixture& s, auto&& edit) {
    Draft<Graph> draft(s.graph, s.profile);
    edit(draft, [&](std::size_t number) { return draft.block(s[number]); });
    return apply_plan(s.graph, s.profile, draft.finish());
  };
  SUBCASE("it retargets an edge and leaves the frequencies") {
    UpdateFixture s(make_two_branches(1, 3, 1, 1));
    CHECK(apply_draft(s, [](auto& draft, auto at) { draft.retarget({at(1), 0}, at(4)); }).clamped);
    s.check_frequencies({1, 0.25, 0.75, 0.75, 0.625, 0.375});
  }
  SUBCASE("it changes only a frequency") {
    UpdateFixture s(make_one_block_loop());
    CHECK(apply_draft(s, [](auto& draft, auto at) { draft.set_frequency(at(1), 11); }).clamped);
    s.check_frequencies({1, 10, 1});
  }
  SUBCASE("it leaves flow circulating in a loop that nothing enters") {
    UpdateFixture s(make_one_block_loop());
    CHECK(apply_draft(s, [](auto& draft, auto at) {
            draft.retarget({at(0), 0}, at(2));
            draft.retarget({at(1), 1}, at(1));
          }).clamped);
    s.check_frequencies({1, 0, 1});
  }
  SUBCASE("it drops a remainder that is tiny beside the old frequency") {
    UpdateFixture s(make_two_branches(std::uint64_t{1} << 50, 1, 1, 1));
    CHECK(apply_draft(s, [](auto& draft, auto at) {
            const DraftBlock copy = draft.add_copy(at(3), 1);
            draft.copy_edges(at(3), copy);
            draft.retarget({at(1), 0}, copy);
            draft.set_frequency(at(3), 0);
          }).clamped);
    CHECK(s.profile.frequency(s[3]) == s.profile.frequency(s[2]));
  }
  SUBCASE("it opens a second way out of an endless region") {
    UpdateFixture s({{{1, 1}}, {{1, 1}, {2, 0}, {4, 0}}, {{3, 1}}, {{3, 1}}, {}});
    CHECK(!apply_draft(s, [](auto& draft, auto at) { draft.add_edge(at(2), at(4), 0); }).exact());
    propagate_again(s.graph, s.profile);
    CHECK(s.get_frequency(2) == 0.5);
  }
  SUBCASE("it erases a block that is still entered") {
    UpdateFixture s(make_one_block_loop());
    CHECK_MISUSE(apply_draft(s, [](auto& draft, auto at) { draft.erase(at(2)); }),
                 "erases block 2");
    CHECK_MISUSE(apply_draft(s, [](auto& draft, auto at) { draft.erase(at(0)); }),
                 "erases block 0");
    s.check_frequencies({1, 10, 1});
  }
}

/// Makes one edit without regard to flow.
template <class G>
void make_random_edit(Draft<G>& draft, std::vector<DraftBlock>& blocks, shapes::Random& random) {
  const DraftBlock source = blocks[random.below(blocks.size())];
  const DraftBlock other = blocks[random.below(blocks.size())];
  const std::size_t count = draft.successor_count(source);
  const DraftEdge edge{source, count == 0 ? 0 : random.below(count)};
  switch (random.below(count == 0 ? 3 : 8)) {
    case 0:
      return draft.add_edge(source, other, random.below(3));
    case 1:
      return draft.set_frequency(source, draft.frequency(other));
    case 2:
      blocks.push_back(draft.add_copy(source, draft.frequency(other)));
      return draft.copy_edges(source, blocks.back());
    case 3:
      return draft.remove_edge(edge);
    case 4:
      return draft.set_weight(edge, random.below(4));
    case 5:
      blocks.push_back(draft.add_block(draft.flow(edge)));
      draft.add_edge(blocks.back(), draft.target(edge));
      return draft.retarget(edge, blocks.back());
    default:
      return draft.retarget(edge, other);
  }
}

TEST_CASE_TEMPLATE("arbitrary drafts never leave a wrong frequency", G, Graph, IrFunction) {
  shapes::Random random(22);
  int exact_count = 0;
  int solved_count = 0;
  for (int round = 0; round < 40; ++round) {
    Cfg cfg = shapes::make_reducible_cfg(4 + random.below(12), 3, random);
    if (round % 4 == 0) cfg[1].resize(20, {2, 1});
    for (auto& edges : cfg) {
      for (auto& edge : edges) edge.weight = random.below(8);
    }
    G graph;
    add_cfg(graph, cfg);
    auto profile = propagate(graph);
    for (int step = 0; step < 8; ++step) {
      Draft<G> draft(graph, profile);
      const IndexedGraph<G> indexed(graph);
      std::vector<DraftBlock> blocks(4);
      for (DraftBlock& block : blocks)
        block = draft.block(indexed.blocks[random.below(indexed.blocks.size())]);
      for (std::size_t i = random.below(3); i < 3; ++i) make_random_edit(draft, blocks, random);
      auto plan = draft.finish();
      apply_to_host(plan, graph, profile);
      exact_count += plan.outcome().exact() ? 1 : 0;
      solved_count += plan.outcome().clamped && !needs_propagating(profile) ? 1 : 0;
      if (needs_propagating(profile) && step % 2 == 0) continue;
      if (needs_propagating(profile)) propagate_incrementally(graph, profile);
      INFO("round ", round, ", step ", step);
      REQUIRE(compute_error(graph, profile) < 1e-11);
    }
  }
  CHECK(exact_count > 20);
  CHECK(solved_count > 50);
}

}  // namespace staleness_cases
