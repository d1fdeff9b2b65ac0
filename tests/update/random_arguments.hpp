// Draws the arguments of a rule. It works on block indices, so it is compiled once for all hosts.
#pragma once

#include <algorithm>
#include <blockfreq/update.hpp>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "cfg_analysis.hpp"
#include "support/shapes.hpp"

namespace update_test {

struct SequenceOptions {
  /// Weights are from 1 to 1000, and no rule is asked to move more flow than an edge has.
  bool is_feasible = true;
  bool zero_is_rare = false;
  bool has_two_entries = false;
  /// The graph starts without weights and no rule is given one, so it must never get one.
  bool is_unweighted = false;
  /// Half of the drawn blocks are among the first three.
  bool prefers_first_blocks = false;
  /// The number of steps between two mutation checks.
  std::size_t mutation_interval = 4;
};

/// The arguments of one attempt to apply a rule, and what its contract promises about them.
class RandomArguments {
 public:
  /// `solution` is the reference's result for `graph`.
  RandomArguments(const reference::Cfg& graph, std::size_t entry,
                  const reference::Solution& solution, const SequenceOptions& sequence_options,
                  shapes::Random& generator)
      : cfg(graph),
        analysis(graph, entry),
        options(sequence_options),
        random(generator),
        block_index(draw_block_index()),
        successor_count(cfg[block_index].size()),
        // One past the end is a position that the rule must refuse.
        position(
            random.below(successor_count + (options.is_feasible && successor_count != 0 ? 0 : 1))),
        successor_index(position < successor_count ? cfg[block_index][position].target
                                                   : block_index),
        solution_(solution) {}

  std::uint64_t draw_positive_or_any_weight() {
    return options.is_feasible ? random.draw_bounded_weight() : random.draw_unconstrained_weight();
  }

  std::uint64_t draw_weight() { return options.is_unweighted ? 0 : draw_positive_or_any_weight(); }

  std::optional<blockfreq::BranchProbability> draw_share() {
    if (options.is_unweighted) return std::nullopt;
    const std::uint64_t taken = draw_weight();
    return blockfreq::BranchProbability::from_weights(taken, draw_weight());
  }

  /// Each element with probability 1/2, or else any one block.
  Indices draw_subset(const Indices& candidates) {
    Indices subset;
    for (const std::size_t candidate : candidates) {
      if (random.below(2) == 0) subset.push_back(candidate);
    }
    if (subset.empty()) subset.push_back(random.below(cfg.size()));
    return subset;
  }

  /// At most three, so that a wide join stays wide.
  Indices draw_predecessors() {
    Indices predecessors = draw_subset(analysis.find_predecessors(block_index));
    predecessors.resize(std::min<std::size_t>(predecessors.size(), 3));
    return predecessors;
  }

  Indices draw_region() {
    return analysis.find_single_entry_region(block_index, 1 + random.below(4));
  }

  /// The block comes first. A loop of more than 12 blocks is truncated, and so will be refused.
  Indices draw_loop() {
    if (!options.is_feasible && random.below(4) == 0) return draw_region();
    return analysis.find_natural_loop(block_index, 12);
  }

  std::size_t draw_copy_count() { return (options.is_feasible ? 2 : 0) + random.below(3); }

  /// A tree over the block's successors, in which the first has two arms.
  std::vector<blockfreq::SwitchTest> draw_switch_tests() {
    using blockfreq::SwitchArm;
    std::vector<SwitchArm> arms{SwitchArm::to_case(0)};
    for (std::size_t i = 0; i < successor_count; ++i) arms.push_back(SwitchArm::to_case(i));
    const auto pop_random_arm = [&] {
      std::swap(arms[random.below(arms.size())], arms.back());
      const SwitchArm arm = arms.back();
      arms.pop_back();
      return arm;
    };
    std::vector<blockfreq::SwitchTest> tests(successor_count);
    for (std::size_t i = tests.size(); i-- > 0; arms.push_back(SwitchArm::to_test(i))) {
      tests[i] = {pop_random_arm(), pop_random_arm()};
    }
    return tests;
  }

  /// The frequency of an edge according to the reference, without the effect of `zero_is_rare`.
  long double get_edge_flow(std::size_t source, std::size_t edge_position) const {
    long double total = 0;
    for (const reference::Edge& edge : cfg[source]) total += edge.weight;
    const long double probability =
        total == 0 ? 1.0L / cfg[source].size() : cfg[source][edge_position].weight / total;
    const reference::Value frequency = solution_.frequencies[source];
    return std::ldexp(frequency.fraction, static_cast<int>(frequency.exponent)) * probability;
  }

  /// The total frequency of the edges from `sources` for which `accepts(source, position)` holds.
  template <class Predicate>
  long double sum_flow(const Indices& sources, Predicate accepts) const {
    long double total = 0;
    for (const std::size_t source : sources) {
      for (std::size_t i = 0; i < cfg[source].size(); ++i) {
        if (accepts(source, i)) total += get_edge_flow(source, i);
      }
    }
    return total;
  }

  /// Whether a path of positive weights leads from the block to an exit without the drawn edge.
  bool can_exit_without_edge() const {
    reference::Cfg remaining(cfg.size());
    for (std::size_t block = 0; block < cfg.size(); ++block) {
      for (std::size_t i = 0; i < cfg[block].size(); ++i) {
        const bool is_removed =
            cfg[block][i].weight == 0 || (block == block_index && i == position);
        if (!is_removed) remaining[block].push_back(cfg[block][i]);
      }
    }
    const auto is_reachable = CfgAnalysis(remaining, block_index).compute_reachability(block_index);
    return !analysis
                .find_blocks(
                    [&](std::size_t block) { return is_reachable[block] && cfg[block].empty(); })
                .empty();
  }

  const reference::Cfg& cfg;
  const CfgAnalysis analysis;
  const SequenceOptions& options;
  shapes::Random& random;

  /// The drawn block, and a drawn edge of it with its target.
  const std::size_t block_index;
  const std::size_t successor_count;
  const std::size_t position;
  const std::size_t successor_index;

  /// The blocks whose frequency the rule does not conserve: tests that it removes or hoists.
  Indices exempt_blocks;
  /// If the drawn block is an entry, the new block at this index takes over that role.
  std::optional<std::size_t> entry_new_block_index;
  /// If the drawn block is an entry, this existing block takes over that role.
  std::optional<std::size_t> entry_block_index;

 private:
  std::size_t draw_block_index() {
    const bool is_biased = options.prefers_first_blocks && random.below(2) == 0;
    return random.below(is_biased ? std::min<std::size_t>(3, cfg.size()) : cfg.size());
  }

  const reference::Solution& solution_;
};

}  // namespace update_test
