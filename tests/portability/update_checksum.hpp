// A checksum over the weights, frequencies and outcome that each update rule produces.
#pragma once

#include <blockfreq/blockfreq.hpp>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "../number/samples.hpp"
#include "checksum.hpp"

namespace updates {

using namespace blockfreq;

/// A function with random positive weights, whose shape has a site for every rule.
struct Function {
  explicit Function(std::uint64_t seed) {
    samples::Random random(seed);
    const auto connect = [&](Graph::Block source, std::initializer_list<Graph::Block> targets) {
      for (const Graph::Block target : targets) {
        graph.add_edge(source, target, random.integer() >> (seed % 3 * 24) | 1);
      }
    };
    connect(entry, {forwarder, first_test});
    connect(forwarder, {first_test});
    connect(first_test, {early_exit, second_test});
    connect(second_test, {early_exit, dispatch});
    connect(dispatch, {header, late_exit, late_exit, early_exit});
    connect(header, {latch, early_exit});
    connect(latch, {header, late_exit});
    profile = propagate(graph);
  }

  Graph graph;
  Graph::Block entry = graph.add_block(), forwarder = graph.add_block();
  Graph::Block first_test = graph.add_block(), second_test = graph.add_block();
  Graph::Block dispatch = graph.add_block(), header = graph.add_block(), latch = graph.add_block();
  Graph::Block early_exit = graph.add_block(), late_exit = graph.add_block();
  Graph::Block unreachable = graph.add_block();
  Profile<Graph> profile = propagate(graph);
};

/// Applies each rule to a new Function.
class RuleRunner : Function {
 public:
  RuleRunner(Checksum& sum, std::uint64_t seed) : Function(seed), sum_(sum), seed_(seed) {}

  void apply_block_rules() {
    record(add_block(graph, profile, {early_exit, late_exit}, {3, 1}));
    record(erase_blocks(graph, profile, {unreachable}));
    const Applied split = split_block(graph, profile, first_test);
    record(merge_blocks(graph, profile, first_test, split.new_blocks[0]));
    record(split_edge(graph, profile, first_test, 0));
    record(split_predecessors(graph, profile, first_test, {entry, forwarder}));
    record(bypass_block(graph, profile, forwarder));
    record(unify_exits(graph, profile, {early_exit, late_exit}));
    const Applied copied = duplicate_tail(graph, profile, first_test, {forwarder});
    record(merge_tails(graph, profile, {first_test, copied.new_blocks[0]}));
  }

  void apply_edge_rules() {
    record(swap_successors(graph, profile, first_test, 0, 1));
    record(remove_successor(graph, profile, dispatch, 3));
    record(merge_successors(graph, profile, dispatch, 1, 2));
    record(add_edge(graph, profile, forwarder, early_exit));
    record(fold_branch(graph, profile, second_test, 1));
    record(retarget_edge(graph, profile, first_test, 0, late_exit));
    record(set_weights(graph, profile, first_test, {9, 1}));
  }

  void apply_branch_rules() {
    record(unfold_select(graph, profile, forwarder, 3, 1));
    record(convert_to_select(graph, profile, entry, first_test));
    record(peel_switch_case(graph, profile, dispatch, 0));
    record(merge_conditions(graph, profile, first_test, second_test));
    record(split_condition(graph, profile, first_test, 0));
    record(thread_jump(graph, profile, first_test, {forwarder}, 0));
    record(duplicate_tail(graph, profile, first_test, {forwarder}));
    const SwitchTest tests[] = {{SwitchArm::to_test(1), SwitchArm::to_test(2)},
                                {SwitchArm::to_case(0), SwitchArm::to_case(1)},
                                {SwitchArm::to_case(2), SwitchArm::to_case(3)}};
    record(lower_switch(graph, profile, dispatch, tests));
  }

  void apply_loop_rules() {
    record(peel_loop(graph, profile, header, {header, latch}, 2));
    record(unroll_loop(graph, profile, header, {header, latch}, 4));
    record(unroll_with_remainder(graph, profile, header, {header, latch}, 4, Remainder::after));
    require(!remove_successor(graph, profile, header, 1).refused(), "the loop has one exit");
    record(vectorize_loop(graph, profile, header, {header, latch}, 8, 4));
    record(rotate_loop(graph, profile, header, {header, latch}));
    record(version_loop(graph, profile, header, {header, latch}, probability<1, 3>));
    record(hoist_exit(graph, profile, header, {header, latch}, header, 1));
    record(set_trip_count(graph, profile, header, {header, latch}, latch, 1, Ratio(50)));
  }

  void apply_call_rules() {
    const Function callee(seed_ + 1);
    sum_.add(entry_count_after_inlining(Count(500), profile, forwarder, Count(400)));
    sum_.add(entry_count_after_self_inlining(Count(500), profile, forwarder));
    record(inline_call(graph, profile, forwarder, callee.graph, callee.profile));
    Graph outlined;
    record(outline(graph, profile, header, {header, latch}, outlined));
    add_weights(outlined);
  }

 private:
  void add_weights(const Graph& result) {
    for (const Graph::Block block : result.blocks()) {
      for (const std::uint64_t weight : result.weights(block)) sum_.add(weight);
    }
  }

  /// Adds the result of the rule that returned `outcome`, and restores the function.
  void record(const Outcome& outcome) {
    require(!outcome.refused(), "every update rule applies");
    sum_.add(outcome.exact(), outcome.clamped, outcome.cancelled, outcome.weight_error);
    if (needs_propagating(profile)) propagate_again(graph, profile);
    add_weights(graph);
    for (const Graph::Block block : graph.blocks()) sum_.add(profile.frequency(block));
    static_cast<Function&>(*this) = Function(seed_);
  }

  Checksum& sum_;
  std::uint64_t seed_;
};

inline std::uint64_t hash_rules(std::uint64_t first_seed, std::uint64_t seed_count) {
  Checksum sum;
  for (std::uint64_t seed = first_seed; seed < first_seed + seed_count; ++seed) {
    RuleRunner runner(sum, seed);
    runner.apply_block_rules();
    runner.apply_edge_rules();
    runner.apply_branch_rules();
    runner.apply_loop_rules();
    runner.apply_call_rules();
  }
  return sum.value();
}

}  // namespace updates
