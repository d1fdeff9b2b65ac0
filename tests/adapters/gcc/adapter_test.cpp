// A plugin that tests the adapter from inside GCC, on every function before every pass.
#define BLOCKFREQ_CUSTOM_FAILURE
#include "expect.hpp"

#include <blockfreq/adapters/gcc.hpp>
#include <blockfreq/io/dot.hpp>
#include <blockfreq/io/format.hpp>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "conversions.hpp"
#include "hint_checks.hpp"
#include "measured_counts.hpp"
#include "reference/reference.hpp"
#include "support/shapes.hpp"

int plugin_is_GPL_compatible;  // NOLINT(readability-identifier-naming)

void blockfreq::fail(const char* message) { throw std::string(message); }  // NOLINT(*-exception*)

namespace {

using namespace blockfreq;
using Traits = GraphTraits<function>;

constexpr std::uint32_t denominator = 1U << 27;
shapes::Random generator(12);

/// The situations that the test programs must contain.
struct {
  bool gimple, rtl, hole, edited, no_cfg, guessed;
  int hinted_count;
} coverage;

/// Compares with the reference wherever GCC's probabilities need no interpreting.
void check_frequencies(function& body) {
  const auto profile = propagate(body);
  EXPECT(verify(body, profile).ok());
  reference::Cfg cfg(static_cast<std::size_t>(last_basic_block_for_fn(&body)));
  basic_block block = nullptr;
  FOR_ALL_BB_FN(block, &body) {
    std::uint64_t sum = 0;
    auto& edges = cfg[static_cast<std::size_t>(block->index)];
    for (const edge_def* edge : block->succs) {
      const bool known = edge->probability.initialized_p();
      if (!known && !single_succ_p(block) && (edge->flags & EDGE_COMPLEX) != 0) return;
      edges.push_back({static_cast<std::size_t>(edge->dest->index), edge->probability.value()});
      sum += edges.back().weight;
    }
    if (sum == 0) edges.clear();
  }
  const reference::Solution expected = reference::solve(cfg);
  FOR_ALL_BB_FN(block, &body) {
    const reference::Value actual{profile.frequency(block).to_double(), 0};
    const auto index = static_cast<std::size_t>(block->index);
    EXPECT(reference::relative_error(actual, expected.frequencies[index]) < 1e-14);
  }
  ((body.curr_properties & PROP_rtl) != 0 ? coverage.rtl : coverage.gimple) = true;
}

void check_predecessors(function& body) {
  std::vector<int> balance(static_cast<std::size_t>(last_basic_block_for_fn(&body)));
  for (basic_block block : Traits::blocks(body)) {
    for (basic_block next : Traits::successors(body, block)) {
      balance[static_cast<std::size_t>(next->index)] += block->index + 1;
    }
    for (basic_block source : Traits::predecessors(body, block)) {
      balance[static_cast<std::size_t>(block->index)] -= source->index + 1;
    }
  }
  EXPECT(balance == std::vector<int>(balance.size()));
}

/// Stores random weights, lets GCC check them, and puts the old probabilities back.
void check_write_back(basic_block block) {
  if (EDGE_COUNT(block->succs) < 2) return;
  std::vector<profile_probability> old;
  std::vector<std::uint64_t> weights;
  long double sum = 0;
  for (const edge_def* edge : block->succs) {
    old.push_back(edge->probability);
    // A positive first weight keeps a block of abnormal edges from ending the flow.
    weights.push_back(generator.draw_unconstrained_weight() | (weights.empty() ? 1 : 0));
    sum += static_cast<long double>(weights.back());
  }
  set_weights(block, weights, ADJUSTED);
  verify_flow_info();
  std::uint64_t total = 0;
  for (unsigned i = 0; i < old.size(); ++i) {
    profile_probability& stored = EDGE_SUCC(block, i)->probability;
    const long double expected = static_cast<long double>(weights[i]) / sum * denominator;
    EXPECT(stored.quality() == ADJUSTED && (stored.value() == 0) == (weights[i] == 0));
    EXPECT(std::fabs(stored.value() - expected) <= static_cast<long double>(old.size()));
    total += stored.value();
    stored = old[i];
  }
  EXPECT(total == denominator);
  if ((block->flags & BB_RTL) != 0 && old.size() == 2) update_br_prob_note(block);
}

void check_fake_edges(function& body) {
  const auto profile = propagate(body);
  add_noreturn_fake_exit_edges();
  connect_infinite_loops_to_exit();
  EXPECT(verify(body, profile, Ratio::zero()).ok());
  check_predecessors(body);
  remove_fake_exit_edges();
}

void check_partly_known(function& body, basic_block wide_switch) {
  const unsigned count = EDGE_COUNT(wide_switch->succs);
  for (edge_def* edge : wide_switch->succs)
    edge->probability = profile_probability::uninitialized();
  EDGE_SUCC(wide_switch, 1)->probability = to_gcc(*BranchProbability::fraction(1, 4));
  const auto profile = propagate(body);
  EXPECT(profile.edge_frequency(body, wide_switch, 1) == BlockFrequency::fraction(1, 4));
  EXPECT(profile.edge_frequency(body, wide_switch, 2) ==
         BlockFrequency::fraction(3, 4 * (count - 1)));

  std::string message;
  try {
    set_weights(wide_switch, {1, 2});
  } catch (const std::string& thrown) {
    message = thrown;
  }
  EXPECT(message.find("set_weights") == 0 && message.find("41") != std::string::npos);
  EXPECT(!EDGE_SUCC(wide_switch, 0)->probability.initialized_p());
  set_weights(wide_switch, {});
  EXPECT(!EDGE_SUCC(wide_switch, 1)->probability.initialized_p());
  for (edge_def* edge : wide_switch->succs) edge->probability = profile_probability::never();
  set_weights(wide_switch, {});
  for (const edge_def* edge : wide_switch->succs) {
    EXPECT(edge->probability.value() - denominator / count <= 1);
  }
}

/// Just the branches without any probability are guessed, unless only some edges are abnormal.
void check_estimate(function& body) {
  const auto guessed = estimate(body);
  EXPECT(verify(guessed, propagate(guessed)).ok());
  basic_block block = nullptr;
  FOR_ALL_BB_FN(block, &body) {
    unsigned unknown = 0;
    unsigned abnormal = 0;
    for (const edge_def* edge : block->succs) {
      unknown += edge->probability.initialized_p() ? 0U : 1U;
      abnormal += (edge->flags & (EDGE_EH | EDGE_ABNORMAL)) != 0 ? 1U : 0U;
    }
    const unsigned count = EDGE_COUNT(block->succs);
    EXPECT(guessed.is_guessed(block) == (count > 1 && unknown == count && abnormal % count == 0));
  }
}

/// `branch` has no probabilities yet, and one of its two edges leads to a call that never returns.
void check_hints(function& body, basic_block branch) {
  // As after `split_edge` and `make_edge`, which set only one.
  EDGE_SUCC(branch, 0)->probability = profile_probability::always();
  set_weights(branch, {0, 0});
  const auto guessed = estimate(body);
  const unsigned no_return_index = EDGE_COUNT(EDGE_SUCC(branch, 0)->dest->succs) == 0 ? 0 : 1;
  EXPECT(guessed.is_guessed(branch));
  EXPECT(guessed.heuristics(branch, no_return_index).contains(Heuristic::unreachable));
  EXPECT(propagate(guessed).frequency(EDGE_SUCC(branch, no_return_index)->dest).to_double() < 0.01);
  EXPECT(propagate(body).edge_frequency(body, branch, no_return_index) ==
         BlockFrequency::fraction(1, 2));
  coverage.guessed = true;
}

/// Splits an edge by a rule, then has GCC give one block's index to another.
void check_edits(function& body, basic_block branch) {
  set_weights(branch, {1, 3});
  auto profile = propagate(body);
  auto plan = plan_split_edge(body, profile, branch, 0);
  basic_block first = split_edge(EDGE_SUCC(branch, 0));
  EXPECT(!profile.find(first));
  EXPECT(write_dot(body, profile).find("not in the profile") != std::string::npos);
  const auto store = [&](basic_block block, auto weights) { store_weights(body, block, weights); };
  EXPECT(plan.commit(profile, {first}, store).exact());
  EXPECT(profile.frequency(first) == BlockFrequency::fraction(1, 4) && verify(body, profile).ok());

  const Renumbering<function> renumbering(body, profile);
  const int index = first->index;
  compact_blocks();
  EXPECT(first->index != index && !profile.find(first));
  EXPECT(!profile.find(BASIC_BLOCK_FOR_FN(&body, static_cast<unsigned>(index))));
  renumbering.commit(profile);
  EXPECT(profile.frequency(first) == BlockFrequency::fraction(1, 4) && verify(body, profile).ok());
  coverage.edited = true;
}

/// The plan keeps thirds, and GCC stores multiples of 2^-27.
void check_rounding(function& body, basic_block branch) {
  set_weights(branch, {1, 3});
  auto profile = propagate(body);
  const FlowCheck<function> flow_check(profile);
  auto plan = plan_split_condition(body, profile, branch, 0, probability<1, 3>);
  edge_def* const shared = EDGE_SUCC(branch, 0);
  basic_block second = split_edge(EDGE_SUCC(branch, 1));
  edge_def* const added = make_edge(second, shared->dest, 0);
  std::swap(EDGE_SUCC(second, 0), EDGE_SUCC(second, 1));
  const auto store = [&](basic_block block, auto weights) { store_weights(body, block, weights); };
  EXPECT(!plan.commit(profile, {second}, store).needs_propagating);
  EXPECT(!verify(body, profile, default_tolerance).ok());
  EXPECT(verify(body, profile).ok() && flow_check.compare(body).ok());
  remove_edge(added);
  set_weights(second, {1});
  EXPECT(!verify(body, profile).ok());
}

basic_block find_first_branch(function& body) {
  basic_block block = ENTRY_BLOCK_PTR_FOR_FN(&body);
  while (single_succ_p(block)) block = single_succ(block);
  return block;
}

void on_pass_execution(void* pass, void* /*unused*/) {
  if (cfun == nullptr) return;
  function& body = *cfun;
  if (body.cfg == nullptr) {
    EXPECT(verify(body, propagate(body)).ok());
    coverage.no_cfg = true;
  }
  if ((body.curr_properties & PROP_cfg) == 0) return;
  coverage.hole = coverage.hole || n_basic_blocks_for_fn(&body) < last_basic_block_for_fn(&body);
  check_frequencies(body);
  check_estimate(body);
  check_predecessors(body);

  const std::string_view name = static_cast<opt_pass*>(pass)->name;
  if (name == "optimized" || name == "ira") {
    check_fake_edges(body);
    basic_block block = nullptr;
    FOR_EACH_BB_FN(block, &body) {
      for (int round = 0; round < 20; ++round) check_write_back(block);
    }
  }
  const std::string_view function = function_name(&body);
  if (name == "ssa" && function == "wide") check_partly_known(body, find_first_branch(body));
  if (name == "ssa" && function == "no_return") check_hints(body, find_first_branch(body));
  if (name == "profile_estimate") {
    coverage.hinted_count += check_gimple_hints(body) ? 1 : 0;
  }
  if (name == "optimized" && function == "diamond") {
    check_edits(body, find_first_branch(body));
    check_rounding(body, find_first_branch(body));
  }
}

void on_finish_unit(void* /*unused*/, void* /*unused*/) {
  check_probabilities(generator);
  check_counts();
  check_reals(generator);
  EXPECT(coverage.gimple && coverage.rtl && coverage.edited && coverage.no_cfg &&
         (coverage.hole || optimize == 0));
  EXPECT(coverage.guessed && coverage.hinted_count == (optimize == 0 ? 0 : 8));
  fputs("all checks ran\n", stderr);
}

CountStatistics statistics;

/// `adjust_alignment` is the first pass over each function after the profile has been read.
void on_profiled_pass_execution(void* pass, void* /*unused*/) {
  if (cfun == nullptr || (cfun->curr_properties & PROP_cfg) == 0) return;
  const std::string_view name = static_cast<opt_pass*>(pass)->name;
  if (name == "optimized" || name == "ira" || name == "alignments") check_predecessors(*cfun);
  if (name != "adjust_alignment" || !has_precise_counts(*cfun)) return;
  check_predecessors(*cfun);
  check_precise_counts(*cfun, statistics);
  check_count_write_back(*cfun);
  check_counter_round_trip(*cfun);
  check_measured_weights(*cfun);
}

void on_profiled_finish_unit(void* /*unused*/, void* /*unused*/) {
  fprintf(stderr, "functions %lu blocks %lu implicit_exits %lu max_count %llu\n",
          statistics.function_count, statistics.block_count, statistics.implicit_exit_count,
          static_cast<unsigned long long>(statistics.max_count));
}

}  // namespace

/// With any argument, the plugin checks a compilation with `-fprofile-use`.
int plugin_init(plugin_name_args* plugin, plugin_gcc_version* /*version*/) {
  const bool is_profiled = plugin->argc != 0;
  register_callback(plugin->base_name, PLUGIN_PASS_EXECUTION,
                    is_profiled ? on_profiled_pass_execution : on_pass_execution, nullptr);
  register_callback(plugin->base_name, PLUGIN_FINISH_UNIT,
                    is_profiled ? on_profiled_finish_unit : on_finish_unit, nullptr);
  return 0;
}
