// The rules that the random sequences apply: one row of `random_rules` for each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "hosts.hpp"
#include "random_arguments.hpp"
#include "support/cfg.hpp"

namespace update_test {

/// RandomArguments with the host's graph, profile and blocks.
template <class G>
struct Request : RandomArguments {
  using Block = blockfreq::BlockOf<G>;

  Block get_block() const { return blocks[block_index]; }
  Block get_successor() const { return blocks[successor_index]; }
  Block draw_block() { return blocks[random.below(blocks.size())]; }

  std::vector<Block> get_blocks(const Indices& indices) const {
    std::vector<Block> result;
    result.reserve(indices.size());
    for (const std::size_t index : indices) result.push_back(blocks[index]);
    return result;
  }

  const G& graph;
  const blockfreq::Profile<G>& profile;
  const std::vector<Block>& blocks;
};

/// Empty if the drawn block is unsuitable. The plan may also be a refusal.
template <class G>
using OptionalPlan = std::optional<blockfreq::Plan<G>>;

/// What the sequences require of a rule's outcome, beside the right frequencies.
enum class RuleKind : std::uint8_t {
  /// It preserves flow and only moves or copies branches, so it is exact even without weights.
  copies_weights,
  /// It preserves flow and computes weights, so it is exact for nearly all feasible arguments.
  computes_weights,
  changes_flow,
};

template <class G>
struct RandomRule {
  const char* name;
  RuleKind kind;
  OptionalPlan<G> (*make_plan)(Request<G>&);
};

/// Whether feasible arguments may remove the successors for which `is_removed(position)` holds.
template <class Predicate>
bool can_remove_edges(const RandomArguments& r, Predicate is_removed) {
  const auto accepts = [&](std::size_t /*source*/, std::size_t i) { return is_removed(i); };
  return !r.options.is_feasible ||
         (r.successor_count > 1 && r.sum_flow({r.block_index}, accepts) == 0);
}

inline bool can_thread(const RandomArguments& r, const Indices& predecessors) {
  if (!r.options.is_feasible) return true;
  if (r.successor_count < 2) return false;
  const long double threaded = r.sum_flow(predecessors, [&](std::size_t source, std::size_t i) {
    return r.cfg[source][i].target == r.block_index;
  });
  const long double available = r.get_edge_flow(r.block_index, r.position);
  // Taking all of the flow on the only exit of a loop would make the loop endless.
  return threaded < available * (1 - 1e-12L) ||
         (threaded <= available && r.can_exit_without_edge());
}

struct ExitEdge {
  std::size_t source;
  std::size_t position;
};

/// A feasible exit is at the first branch of the loop, which has another exit with flow.
inline std::optional<ExitEdge> draw_invariant_exit(RandomArguments& r, const Indices& loop) {
  if (!r.options.is_feasible) {
    r.exempt_blocks = loop;
    const std::size_t test = loop[r.random.below(loop.size())];
    return ExitEdge{test, r.random.below(r.cfg[test].size() + 1)};
  }
  std::size_t test = r.block_index;
  r.exempt_blocks = {test};
  while (r.cfg[test].size() == 1) {
    test = r.cfg[test][0].target;
    if (test == r.block_index || r.analysis.find_predecessors(test).size() != 1) return {};
    r.exempt_blocks.push_back(test);
  }
  const std::size_t position = r.random.below(r.cfg[test].size() + 1);
  const long double other_exits = r.sum_flow(loop, [&](std::size_t source, std::size_t i) {
    return !std::ranges::contains(loop, r.cfg[source][i].target) &&
           (source != test || i != position);
  });
  if (other_exits == 0) return {};
  return ExitEdge{test, position};
}

/// A feasible loop repeats with a probability of at least 1/4. The powers of a lower one are past
/// the precision of 32-bit weights.
inline bool has_representable_powers(const RandomArguments& r, const Indices& loop) {
  const long double back_edge_flow = r.sum_flow(loop, [&](std::size_t source, std::size_t i) {
    return r.cfg[source][i].target == r.block_index;
  });
  const long double header_flow = r.sum_flow({r.block_index}, [](auto, auto) { return true; });
  return !r.options.is_feasible || back_edge_flow >= header_flow / 4;
}

template <class G>
OptionalPlan<G> request_remainder_loop(Request<G>& r, blockfreq::Remainder where) {
  const Indices loop = r.draw_loop();
  if (!has_representable_powers(r, loop)) return {};
  const std::size_t factor = 2 + r.random.below(3);
  r.entry_new_block_index = factor * loop.size();
  return plan_unroll_with_remainder(r.graph, r.profile, r.get_block(), r.get_blocks(loop), factor,
                                    where);
}

// clang-format off
template <class G>
const std::vector<RandomRule<G>> random_rules = {
  {"add_block", RuleKind::copies_weights, [](Request<G>& r) -> OptionalPlan<G> {
    return plan_add_block(r.graph, r.profile, {r.get_block(), r.draw_block()},
                          {r.draw_weight(), r.draw_weight()});
  }},
  {"erase_blocks", RuleKind::copies_weights, [](Request<G>& r) -> OptionalPlan<G> {
    const Indices dead = r.analysis.find_unreachable_blocks();
    return plan_erase_blocks(r.graph, r.profile,
                             r.get_blocks(dead.empty() ? Indices{r.block_index} : dead));
  }},
  {"split_block", RuleKind::copies_weights, [](Request<G>& r) -> OptionalPlan<G> {
    return plan_split_block(r.graph, r.profile, r.get_block());
  }},
  {"merge_blocks", RuleKind::copies_weights, [](Request<G>& r) -> OptionalPlan<G> {
    return plan_merge_blocks(r.graph, r.profile, r.get_block(), r.get_successor());
  }},
  {"split_edge", RuleKind::copies_weights, [](Request<G>& r) -> OptionalPlan<G> {
    return plan_split_edge(r.graph, r.profile, r.get_block(), r.position);
  }},
  {"split_predecessors", RuleKind::copies_weights, [](Request<G>& r) -> OptionalPlan<G> {
    return plan_split_predecessors(r.graph, r.profile, r.get_block(),
                                   r.get_blocks(r.draw_predecessors()));
  }},
  {"bypass_block", RuleKind::copies_weights, [](Request<G>& r) -> OptionalPlan<G> {
    if (r.successor_count != 0) r.entry_block_index = r.cfg[r.block_index][0].target;
    return plan_bypass_block(r.graph, r.profile, r.get_block());
  }},
  {"merge_tails", RuleKind::computes_weights, [](Request<G>& r) -> OptionalPlan<G> {
    const Indices successors = r.analysis.get_successors(r.block_index);
    const Indices equal_blocks = r.analysis.find_blocks(
        [&](std::size_t block) { return r.analysis.get_successors(block) == successors; });
    const Indices tails = r.draw_subset(equal_blocks);
    if (tails.size() < 2) return {};
    return plan_merge_tails(r.graph, r.profile, r.get_blocks(tails));
  }},
  {"unify_exits", RuleKind::copies_weights, [](Request<G>& r) -> OptionalPlan<G> {
    const Indices exits =
        r.analysis.find_blocks([&](std::size_t block) { return r.cfg[block].empty(); });
    return plan_unify_exits(r.graph, r.profile, r.get_blocks(r.draw_subset(exits)));
  }},

  {"add_edge", RuleKind::computes_weights, [](Request<G>& r) -> OptionalPlan<G> {
    if (r.options.is_feasible && r.successor_count == 0) return {};
    // A jump that becomes a branch gets the weights 1:0.
    if (r.options.is_unweighted && r.successor_count == 1) return {};
    auto share = r.draw_share();
    if (share && r.options.is_feasible) share = blockfreq::BranchProbability();
    return plan_add_edge(r.graph, r.profile, r.get_block(),
                         r.random.below(2) == 0 ? r.get_successor() : r.draw_block(), share);
  }},
  {"swap_successors", RuleKind::copies_weights, [](Request<G>& r) -> OptionalPlan<G> {
    return plan_swap_successors(r.graph, r.profile, r.get_block(), 0, r.position);
  }},
  {"remove_successor", RuleKind::computes_weights, [](Request<G>& r) -> OptionalPlan<G> {
    if (!can_remove_edges(r, [&](std::size_t i) { return i == r.position; })) return {};
    return plan_remove_successor(r.graph, r.profile, r.get_block(), r.position);
  }},
  {"fold_branch", RuleKind::computes_weights, [](Request<G>& r) -> OptionalPlan<G> {
    if (!can_remove_edges(r, [&](std::size_t i) { return i != r.position; })) return {};
    return plan_fold_branch(r.graph, r.profile, r.get_block(), r.position);
  }},
  {"merge_successors", RuleKind::computes_weights, [](Request<G>& r) -> OptionalPlan<G> {
    const bool has_same_target =
        r.successor_count != 0 && r.successor_index == r.cfg[r.block_index][0].target;
    if (r.options.is_feasible && !has_same_target) return {};
    return plan_merge_successors(r.graph, r.profile, r.get_block(), 0, r.position);
  }},
  {"retarget_edge", RuleKind::changes_flow, [](Request<G>& r) -> OptionalPlan<G> {
    return plan_retarget_edge(r.graph, r.profile, r.get_block(), r.position, r.draw_block());
  }},
  {"set_weights", RuleKind::changes_flow, [](Request<G>& r) -> OptionalPlan<G> {
    std::vector<std::uint64_t> weights(r.successor_count);
    for (std::uint64_t& weight : weights) weight = r.draw_weight();
    return plan_set_weights(r.graph, r.profile, r.get_block(), weights);
  }},

  {"unfold_select", RuleKind::copies_weights, [](Request<G>& r) -> OptionalPlan<G> {
    return plan_unfold_select(r.graph, r.profile, r.get_block(), r.draw_weight(), r.draw_weight());
  }},
  {"convert_to_select", RuleKind::copies_weights, [](Request<G>& r) -> OptionalPlan<G> {
    const auto& arm_edges = r.cfg[r.successor_index];
    const std::size_t join =
        arm_edges.empty() || r.random.below(4) == 0 ? r.successor_index : arm_edges[0].target;
    r.exempt_blocks = r.analysis.get_successors(r.block_index);
    std::erase(r.exempt_blocks, join);
    return plan_convert_to_select(r.graph, r.profile, r.get_block(), r.blocks[join]);
  }},
  {"merge_conditions", RuleKind::computes_weights, [](Request<G>& r) -> OptionalPlan<G> {
    r.exempt_blocks = {r.successor_index};
    return plan_merge_conditions(r.graph, r.profile, r.get_block(), r.get_successor());
  }},
  {"split_condition", RuleKind::computes_weights, [](Request<G>& r) -> OptionalPlan<G> {
    return plan_split_condition(r.graph, r.profile, r.get_block(), r.position, r.draw_share());
  }},
  {"thread_jump", RuleKind::computes_weights, [](Request<G>& r) -> OptionalPlan<G> {
    const Indices predecessors = r.draw_predecessors();
    if (!can_thread(r, predecessors)) return {};
    return plan_thread_jump(r.graph, r.profile, r.get_block(), r.get_blocks(predecessors),
                            r.position);
  }},
  {"duplicate_tail", RuleKind::copies_weights, [](Request<G>& r) -> OptionalPlan<G> {
    const Indices predecessors = r.draw_predecessors();
    return plan_duplicate_tail(r.graph, r.profile, r.get_block(), r.get_blocks(predecessors),
                               r.get_blocks(r.draw_region()));
  }},
  {"lower_switch", RuleKind::computes_weights, [](Request<G>& r) -> OptionalPlan<G> {
    if (r.successor_count < 2 || r.successor_count > 40) return {};
    return plan_lower_switch(r.graph, r.profile, r.get_block(), r.draw_switch_tests());
  }},
  {"peel_switch_case", RuleKind::computes_weights, [](Request<G>& r) -> OptionalPlan<G> {
    return plan_peel_switch_case(r.graph, r.profile, r.get_block(), r.position);
  }},

  {"peel_loop", RuleKind::copies_weights, [](Request<G>& r) -> OptionalPlan<G> {
    const std::size_t count = r.draw_copy_count();
    if (count != 0) r.entry_new_block_index = 0;
    return plan_peel_loop(r.graph, r.profile, r.get_block(), r.get_blocks(r.draw_loop()), count);
  }},
  {"unroll_loop", RuleKind::copies_weights, [](Request<G>& r) -> OptionalPlan<G> {
    const std::size_t factor = r.draw_copy_count();
    return plan_unroll_loop(r.graph, r.profile, r.get_block(), r.get_blocks(r.draw_loop()), factor);
  }},
  {"unroll_with_remainder, before", RuleKind::computes_weights, [](Request<G>& r) {
    return request_remainder_loop(r, blockfreq::Remainder::before);
  }},
  {"unroll_with_remainder, after", RuleKind::computes_weights, [](Request<G>& r) {
    return request_remainder_loop(r, blockfreq::Remainder::after);
  }},
  {"vectorize_loop", RuleKind::computes_weights, [](Request<G>& r) -> OptionalPlan<G> {
    const Indices loop = r.exempt_blocks = r.draw_loop();
    if (!has_representable_powers(r, loop)) return {};
    const std::size_t width = 3 + r.random.below(6);
    const std::size_t epilogue_width = r.random.below(width);
    r.entry_new_block_index = (epilogue_width == 0 ? 1 : 2) * loop.size();
    return plan_vectorize_loop(r.graph, r.profile, r.get_block(), r.get_blocks(loop), width,
                               epilogue_width);
  }},
  {"rotate_loop", RuleKind::copies_weights, [](Request<G>& r) -> OptionalPlan<G> {
    r.entry_new_block_index = 0;
    return plan_rotate_loop(r.graph, r.profile, r.get_block(), r.get_blocks(r.draw_loop()));
  }},
  {"version_loop", RuleKind::copies_weights, [](Request<G>& r) -> OptionalPlan<G> {
    const Indices loop = r.draw_loop();
    r.entry_new_block_index = loop.size();
    return plan_version_loop(r.graph, r.profile, r.get_block(), r.get_blocks(loop), r.draw_share());
  }},
  {"hoist_exit", RuleKind::computes_weights, [](Request<G>& r) -> OptionalPlan<G> {
    const Indices loop = r.draw_loop();
    const auto exit = draw_invariant_exit(r, loop);
    if (!exit) return {};
    r.entry_new_block_index = 0;
    return plan_hoist_exit(r.graph, r.profile, r.get_block(), r.get_blocks(loop),
                           r.blocks[exit->source], exit->position);
  }},
  {"set_trip_count", RuleKind::changes_flow, [](Request<G>& r) -> OptionalPlan<G> {
    // A trip count always becomes weights.
    if (r.options.is_unweighted) return {};
    const std::vector loop = r.get_blocks(r.draw_loop());
    const auto test = loop[r.random.below(loop.size())];
    const std::size_t position = r.random.below(2);
    return plan_set_trip_count(r.graph, r.profile, r.get_block(), loop, test, position,
                               blockfreq::Ratio(r.draw_weight()));
  }},

  {"inline_call", RuleKind::copies_weights, [](Request<G>& r) -> OptionalPlan<G> {
    const bool is_structured = r.options.is_feasible || r.random.below(2) == 0;
    const Cfg cfg = is_structured ? shapes::make_loops(3) : shapes::make_random_cfg(4, r.random);
    G callee;
    add_cfg(callee, r.options.is_unweighted ? without_weights(cfg) : cfg);
    blockfreq::Options options;
    options.zero_is_rare = r.options.zero_is_rare;
    return plan_inline_call(r.graph, r.profile, r.get_block(), callee, propagate(callee, options));
  }},
  {"outline", RuleKind::computes_weights, [](Request<G>& r) -> OptionalPlan<G> {
    r.entry_new_block_index = 0;
    return plan_outline(r.graph, r.profile, r.get_block(), r.get_blocks(r.draw_region()));
  }},
};
// clang-format on

}  // namespace update_test
