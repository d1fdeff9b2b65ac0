// Applies random rules to one graph, and compares the profile with the reference after each.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "random_rules.hpp"
#include "support/cfg.hpp"
#include "support/misuse.hpp"

namespace update_test {

/// What a set of sequences has exercised.
struct CoverageStats {
  /// Only the steps that started from an up-to-date profile count.
  struct RuleStats {
    RuleKind kind;
    std::size_t applied_count = 0;
    std::size_t exact_count = 0;
  };

  std::map<std::string, RuleStats> rules;
  std::size_t step_count = 0;
  std::size_t clamped_count = 0;
  std::size_t stale_input_count = 0;
  std::size_t detected_mutation_count = 0;
  double max_error = 0;
};

template <class G>
class RuleSequence {
  using Block = blockfreq::BlockOf<G>;
  using Profile = blockfreq::Profile<G>;

 public:
  RuleSequence(const Cfg& cfg, SequenceOptions options, shapes::Random& random,
               CoverageStats& stats)
      : options_(options),
        random_(random),
        stats_(stats),
        profile_(build_and_propagate(cfg)),
        indexed_(graph_),
        expected_(solve_reference(indexed_.cfg)) {
    for (const RandomRule<G>& rule : random_rules<G>) stats_.rules[rule.name].kind = rule.kind;
  }

  /// Stops early once the graph has `max_block_count` blocks, or a feasible sequence has made an
  /// endless region.
  void run_steps(std::size_t step_count, std::size_t max_block_count) {
    for (std::size_t i = 0; i < step_count && indexed_.blocks.size() < max_block_count; ++i) {
      if (options_.is_feasible && std::ranges::max(expected_.endless_region) >= 0) return;
      const RandomRule<G>& rule = random_rules<G>[random_.below(random_rules<G>.size())];
      INFO("step ", i, ": ", std::string(rule.name));
      if (try_rule(rule) && i % options_.mutation_interval == 0) check_weight_mutation();
    }
  }

 private:
  Profile build_and_propagate(const Cfg& cfg) {
    const auto blocks = add_cfg(graph_, options_.is_unweighted ? without_weights(cfg) : cfg);
    blockfreq::Options options;
    options.zero_is_rare = options_.zero_is_rare;
    entries_ = {blocks[0]};
    if (!options_.has_two_entries) return propagate(graph_, options);
    entries_.push_back(blocks[blocks.size() / 2]);
    return blockfreq::propagate_from(graph_, {{entries_[0], 3}, {entries_[1], 1}}, options);
  }

  reference::Solution solve_reference(const Cfg& cfg) const {
    reference::Settings settings;
    settings.exact_up_to = 0;
    settings.zero_is_rare = options_.zero_is_rare;
    settings.entries = {{indexed_.get_index(entries_[0]), 3}};
    if (options_.has_two_entries) settings.entries.push_back({indexed_.get_index(entries_[1]), 1});
    return reference::solve(cfg, settings);
  }

  /// The largest relative error; infinite if `profile` does not know a block.
  double compute_error(const Profile& profile, const reference::Solution& expected) const {
    if (!std::ranges::all_of(indexed_.blocks,
                             [&](Block block) { return profile.contains(block); })) {
      return HUGE_VAL;
    }
    return worst_error(expected,
                       [&](std::size_t i) { return profile.frequency(indexed_.blocks[i]); });
  }

  bool try_rule(const RandomRule<G>& rule) {
    for (int attempt = 0; attempt < 16; ++attempt) {
      Request<G> request{{indexed_.cfg, indexed_.entry, expected_, options_, random_},
                         graph_,
                         profile_,
                         indexed_.blocks};
      OptionalPlan<G> plan = rule.make_plan(request);
      if (plan && *plan) {
        apply_and_check(rule, request, *plan);
        return true;
      }
      if (plan) REQUIRE(std::string(plan->get_refusal_message()).starts_with("plan_"));
    }
    return false;
  }

  void apply_and_check(const RandomRule<G>& rule, const RandomArguments& request,
                       blockfreq::Plan<G>& plan) {
    const Profile old_profile = profile_;
    const IndexedGraph<G> old_indexed = indexed_;
    blockfreq::FlowCheck<G> flow_check(old_profile);
    for (const std::size_t index : request.exempt_blocks) flow_check.exempt(indexed_.blocks[index]);
    const std::vector<Block> new_blocks = apply_to_host(plan, graph_, profile_);
    for (std::size_t i = 0; i < new_blocks.size(); ++i) {
      if (const auto original = plan.new_block(i).original)
        flow_check.add_copy(new_blocks[i], *original);
    }
    for (Block& entry : entries_) {
      if (entry != indexed_.blocks[request.block_index]) continue;
      if (request.entry_new_block_index) entry = new_blocks[*request.entry_new_block_index];
      if (request.entry_block_index) entry = indexed_.blocks[*request.entry_block_index];
    }
    indexed_ = IndexedGraph<G>(graph_);
    INFO(format_graph(old_indexed), "became\n", format_graph(indexed_));
    REQUIRE(indexed_.entry == indexed_.get_index(entries_[0]));
    if (options_.is_unweighted) REQUIRE(has_no_weights());
    expected_ = solve_reference(indexed_.cfg);

    const blockfreq::Outcome outcome = plan.outcome();
    record_step(rule, outcome, needs_propagating(old_profile));
    REQUIRE(needs_propagating(profile_) == outcome.needs_propagating);
    if (rule.kind == RuleKind::changes_flow) REQUIRE(outcome.needs_propagating);
    if (options_.is_feasible && rule.kind != RuleKind::changes_flow &&
        !needs_propagating(old_profile)) {
      REQUIRE(!outcome.clamped);
    }
    if (outcome.needs_propagating) return check_stale_profile();
    check_profile(profile_);

    // `verify` must notice if the rule had not been used.
    const bool has_effect =
        old_indexed.blocks != indexed_.blocks || compute_error(old_profile, expected_) > 1e-9;
    REQUIRE(verify(graph_, old_profile, blockfreq::default_tolerance).ok() == !has_effect);
    if (!outcome.exact() || needs_propagating(old_profile)) return;
    const auto report = flow_check.compare(graph_, profile_, blockfreq::default_tolerance);
    INFO(std::string(report.text()));
    // A rule that replaces or exempts every block leaves nothing to compare.
    REQUIRE((report.ok() || report.findings()[0].problem == blockfreq::Problem::not_compared));
  }

  void record_step(const RandomRule<G>& rule, const blockfreq::Outcome& outcome, bool was_stale) {
    ++stats_.step_count;
    stats_.clamped_count += outcome.clamped && !outcome.needs_propagating ? 1U : 0U;
    stats_.stale_input_count += was_stale ? 1U : 0U;
    if (was_stale) return;
    ++stats_.rules[rule.name].applied_count;
    stats_.rules[rule.name].exact_count += outcome.exact() ? 1U : 0U;
  }

  void check_profile(const Profile& profile) {
    const double error = compute_error(profile, expected_);
    REQUIRE(error < 1e-11);
    stats_.max_error = std::max(stats_.max_error, error);
    bool marks_agree = true;
    for (std::size_t i = 0; i < indexed_.blocks.size(); ++i) {
      marks_agree &= profile.is_endless(indexed_.blocks[i]) == (expected_.endless_region[i] >= 0);
    }
    REQUIRE(marks_agree);
    REQUIRE(std::string(verify(graph_, profile, blockfreq::default_tolerance).text()) == "");
  }

  /// One time in three the profile stays stale, so that the next rule plans on it.
  void check_stale_profile() {
    CHECK_MISUSE(profile_.frequency(entries_[0]), "propagate_again");
    Profile updated = profile_;
    propagate_again(graph_, updated);
    check_profile(updated);
    if (random_.below(3) != 0) profile_ = std::move(updated);
  }

  bool has_no_weights() const {
    return std::ranges::all_of(indexed_.cfg, [](const auto& edges) {
      return std::ranges::all_of(edges,
                                 [](const reference::Edge& edge) { return edge.weight == 0; });
    });
  }

  /// Both checks must report a changed weight exactly if the reference says that a frequency
  /// changes.
  void check_weight_mutation() {
    const std::size_t index = random_.below(indexed_.cfg.size());
    if (indexed_.cfg[index].size() < 2 || needs_propagating(profile_)) return;
    const std::size_t position = random_.below(indexed_.cfg[index].size());
    Cfg mutated = indexed_.cfg;
    std::uint64_t& weight = mutated[index][position].weight;
    const std::uint64_t old_weight = weight;
    weight = weight < 1000 ? weight + 1 : weight - weight / 1000;

    graph_.set_weight(indexed_.blocks[index], position, weight);
    const bool is_verified = verify(graph_, profile_, blockfreq::default_tolerance).ok();
    const bool is_conserved =
        blockfreq::FlowCheck<G>(profile_).compare(graph_, blockfreq::default_tolerance).ok();
    graph_.set_weight(indexed_.blocks[index], position, old_weight);
    const double change = compute_error(profile_, solve_reference(mutated));
    if (change > 0.9e-9 && change < 1.1e-9) return;
    REQUIRE(is_verified == (change < 1e-9));
    REQUIRE(is_conserved == is_verified);
    stats_.detected_mutation_count += is_verified ? 0U : 1U;
  }

  static std::string format_graph(const IndexedGraph<G>& indexed) {
    return "entry " + std::to_string(indexed.entry) + " of " +
           write_text(to_graph(indexed.cfg), "f");
  }

  SequenceOptions options_;
  shapes::Random& random_;
  CoverageStats& stats_;
  G graph_;
  /// Tracked by the rules' contracts. The first is also the graph's own entry.
  std::vector<Block> entries_;
  Profile profile_;
  IndexedGraph<G> indexed_;
  reference::Solution expected_;
};

}  // namespace update_test
