// A call whose allocator throws leaves the graph, the estimate and the profile as they were.
#pragma once

#include <format>
#include <functional>
#include <new>
#include <string>

#include "hosts.hpp"
#include "support/shapes.hpp"
#include "update_fixture.hpp"

namespace allocation_cases {
using namespace blockfreq;

/// Throws once `remaining_count` allocations have succeeded.
struct ThrowingResource {
  void* allocate(std::size_t bytes, std::size_t /*alignment*/) {
    if (remaining_count-- == 0) throw std::bad_alloc();
    return ::operator new(bytes);
  }
  static void deallocate(void* memory, std::size_t /*bytes*/, std::size_t /*alignment*/) {
    ::operator delete(memory);
  }
  std::size_t remaining_count = SIZE_MAX;
};

/// The edges, the entry and all that the queries of `profile` show.
template <class G>
std::string format_state(const G& graph, const Profile<G>& profile) {
  const IndexedGraph<G> indexed(graph);
  std::string text = std::format("{} {}\n", indexed.entry, needs_propagating(profile)) +
                     write_text(to_graph(indexed.cfg), "f");
  for (const auto block : indexed.blocks) {
    const bool has_frequency = profile.contains(block) && !needs_propagating(profile);
    text += std::format("{} {}\n", profile.contains(block),
                        has_frequency ? profile.frequency(block).bits() : 0);
  }
  return text;
}

/// Fails each allocation of `edit` in turn, each time on a new `Fixture(options)`. The state must
/// then be unchanged, and a second attempt must give the result of an undisturbed one.
template <class Fixture>
void check_each_failure(
    const std::function<void(Fixture&)>& edit,
    const std::function<void(Fixture&)>& prepare = [](Fixture&) {}) {
  ThrowingResource resource;
  Options options;
  options.allocator = Allocator(resource);
  Fixture undisturbed(options);
  prepare(undisturbed);
  edit(undisturbed);
  for (std::size_t success_count = 0;; ++success_count) {
    INFO("allocation ", success_count);
    Fixture fixture(options);
    prepare(fixture);
    const std::string old_state = fixture.format();
    resource.remaining_count = success_count;
    try {
      edit(fixture);
      CHECK(success_count > 0);
      return;
    } catch (const std::bad_alloc&) {
      REQUIRE(fixture.format() == old_state);
    }
    edit(fixture);
    REQUIRE(fixture.format() == undisturbed.format());
  }
}

/// Blocks 0 to 5 are `make_two_branches`. Block 4 leads to the loop 6, which leaves for the wide
/// switch 7, whose cases join in 8. Block 9 is unreachable.
inline Cfg make_mixed_cfg() {
  Cfg cfg = make_two_branches(1, 3, 1, 1);
  cfg[4] = {{6, 1}};
  cfg.insert(cfg.end(), {{{6, 9}, {7, 1}}, {}, {}, {{5, 1}}});
  for (std::uint64_t weight = 1; weight <= 20; ++weight) {
    cfg[7].push_back({cfg.size(), weight});
    cfg.push_back({{8, 1}});
  }
  return cfg;
}

/// A copy has no spare capacity, so every edit that grows it allocates.
inline Graph make_full_graph(const Cfg& cfg, Allocator allocator) {
  Graph graph(allocator);
  add_cfg(graph, cfg);
  return {graph};
}

struct GraphFixture {
  explicit GraphFixture(const Options& options)
      : graph(make_full_graph(make_mixed_cfg(), options.allocator)),
        profile(propagate_from(graph, {{graph.block(0), 3}, {graph.block(6), 1}}, options)) {}

  Graph::Block operator[](std::size_t number) const { return graph.block(number); }
  std::string format() const {
    return std::format("{} ", graph.revision()) + format_state(graph, profile);
  }

  Graph graph;
  Profile<Graph> profile;
};

TEST_CASE("an edit of a Graph and its profile is atomic") {
  using Fixture = GraphFixture;
  const auto check_rule = [](auto rule) {
    check_each_failure<Fixture>([&](Fixture& s) { REQUIRE(!rule(s).refused()); });
  };
  check_rule([](Fixture& s) { return split_edge(s.graph, s.profile, s[7], 3); });
  check_rule([](Fixture& s) { return duplicate_tail(s.graph, s.profile, s[8], {s[12]}); });
  check_rule([](Fixture& s) { return erase_blocks(s.graph, s.profile, {s[9]}); });
  check_rule([](Fixture& s) { return peel_loop(s.graph, s.profile, s[6], {}, 100); });
  check_rule([](Fixture& s) { return thread_jump(s.graph, s.profile, s[3], {s[1]}, 0); });
  check_rule([](Fixture& s) { return remove_successor(s.graph, s.profile, s[7], 0); });
  check_rule([](Fixture& s) { return fold_branch(s.graph, s.profile, s[6], 0); });
  check_rule([](Fixture& s) { return add_edge(s.graph, s.profile, s[5], s[1]); });
  check_rule([](Fixture& s) { return inline_call(s.graph, s.profile, s[1], s.graph, s.profile); });

  const auto make_stale = [](Fixture& s) {
    REQUIRE(erase_blocks(s.graph, s.profile, {s[9]}).exact());
    REQUIRE(set_weights(s.graph, s.profile, s[3], {3, 1}).needs_propagating);
  };
  check_each_failure<Fixture>([](Fixture& s) { propagate_again(s.graph, s.profile); }, make_stale);
  check_each_failure<Fixture>([](Fixture& s) { renumber(s.graph, s.profile); }, make_stale);
  check_each_failure<Fixture>(
      [](Fixture& s) { REQUIRE(!thread_jump(s.graph, s.profile, s[3], {s[1]}, 0).refused()); },
      make_stale);
  check_each_failure<Fixture>([](Fixture& s) {
    const Profile<Graph> other =
        propagate_from(s.graph, {{s[3], 1}}, detail::ProfileState<Graph>::of(s.profile).options());
    s.profile = other;
  });

  check_each_failure<Fixture>([](Fixture& s) { s.graph.add_block(); });
  check_each_failure<Fixture>([](Fixture& s) { s.graph.add_edge(s[0], s[5], 1); });
  check_each_failure<Fixture>([](Fixture& s) { s.graph.erase_block(s[9]); });
  check_each_failure<Fixture>([](Fixture& s) { s.graph.renumber(); });
}

struct PointerFixture {
  explicit PointerFixture(const Options& options)
      : blocks(add_cfg(function, make_mixed_cfg())), profile(propagate(function, options)) {}

  std::string format() const { return format_state(function, profile); }

  void carry_out_plan(Plan<IrFunction> plan) {
    while (new_blocks.size() < plan.new_block_count())
      new_blocks.push_back(&detached_blocks.emplace_back());
    REQUIRE(!plan.carry_out(profile, new_blocks, function).refused());
    function.blocks.splice(function.blocks.end(), detached_blocks);
  }

  IrFunction function;
  std::vector<IrBlock*> blocks;
  Profile<IrFunction> profile;
  std::list<IrBlock> detached_blocks;
  std::vector<IrBlock*> new_blocks;
};

TEST_CASE("a commit on another host is atomic") {
  using Fixture = PointerFixture;
  check_each_failure<Fixture>([](Fixture& s) {
    s.carry_out_plan(plan_peel_loop(s.function, s.profile, s.blocks[6], {}, 100));
  });
  check_each_failure<Fixture>(
      [](Fixture& s) { s.carry_out_plan(plan_split_edge(s.function, s.profile, s.blocks[7], 3)); });
  check_each_failure<Fixture>([](Fixture& s) {
    s.carry_out_plan(plan_fold_branch(s.function, s.profile, s.blocks[6], 0));
  });
}

struct EstimateFixture {
  explicit EstimateFixture(const Options& options)
      : graph(make_full_graph(without_weights(make_mixed_cfg()), options.allocator)),
        guessed(estimate(graph, default_heuristics, options)),
        profile(propagate(guessed, options)) {}

  std::string format() const { return write_text(graph, "f") + format_state(guessed, profile); }

  Graph graph;
  Estimate<Graph> guessed;
  Profile<Estimate<Graph>> profile;
};

TEST_CASE("an edit of a Graph and its estimate is atomic") {
  check_each_failure<EstimateFixture>([](EstimateFixture& s) {
    REQUIRE(apply_plan(s.graph, s.guessed, s.profile,
                       plan_peel_loop(s.guessed, s.profile, s.graph.block(6), {}, 30))
                .exact());
  });
}

}  // namespace allocation_cases
