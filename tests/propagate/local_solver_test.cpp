// The local solver against the reference, on the solver's own interface.
#include <doctest/doctest.h>

#include <blockfreq/detail/propagate/local_solver.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "support/cfg.hpp"
#include "support/shapes.hpp"

namespace local_solver_test {

using namespace blockfreq;
using detail::Index;
using detail::WideFloat;

/// A graph with stored frequencies, as `solve_locally` reads it.
class EditedGraph {
 public:
  using Block = Index;

  EditedGraph(const Cfg& cfg, const Options& options) : graph_(to_graph(cfg)), options_(options) {
    propagate_all();
  }

  Index slot_count() const { return static_cast<Index>(graph_.block_count()); }
  static Index get_slot(Block block) { return block; }
  WideFloat get_flow(Index slot) const { return detail::NumberAccess::widen(frequencies_[slot]); }
  static WideFloat get_entry_flow(Index slot) {
    return slot == 0 ? WideFloat::one() : WideFloat::zero();
  }

  void for_each_edge(Block block, auto visit) const {
    ++read_count;
    const auto* weight = graph_.weights(graph_.block(block)).begin();
    for (const auto target : graph_.successors(graph_.block(block)))
      visit(target.number(), *weight++);
  }

  void for_each_predecessor(Block block, auto visit) const {
    for (const auto source : graph_.predecessors(graph_.block(block))) visit(source.number());
  }

  /// Changes one edge. Returns the number of blocks solved, or nothing after a full propagation.
  std::optional<Index> set_edge(Block source, std::size_t position, reference::Edge edge) {
    std::vector<Block> unbalanced{static_cast<Block>(edge.target)};
    for (const auto target : graph_.successors(graph_.block(source)))
      unbalanced.push_back(target.number());
    graph_.set_target(graph_.block(source), position, graph_.block(edge.target));
    graph_.set_weight(graph_.block(source), position, edge.weight);

    detail::Scratch scratch({}, nullptr);
    detail::Temporary<detail::FrequencyChange> changes(scratch);
    if (has_endless_region_ ||
        !detail::solve_locally(scratch, *this,
                               {unbalanced.data(), unbalanced.data() + unbalanced.size()}, true,
                               options_, changes)) {
      propagate_all();
      return std::nullopt;
    }
    for (const auto change : changes) frequencies_[change.slot] = change.frequency;
    return changes.size();
  }

  double measure_error() const {
    reference::Settings settings;
    settings.zero_is_rare = options_.zero_is_rare;
    return worst_error(reference::solve(to_cfg(graph_), settings),
                       [&](std::size_t block) { return frequencies_[block]; });
  }

  mutable std::size_t read_count = 0;

 private:
  void propagate_all() {
    const auto profile = propagate(graph_, options_);
    has_endless_region_ = profile.endless_region_count() != 0;
    frequencies_.clear();
    for (const auto block : graph_.blocks()) frequencies_.push_back(profile.frequency(block));
  }

  Graph graph_;
  Options options_;
  std::vector<BlockFrequency> frequencies_;
  bool has_endless_region_ = false;
};

TEST_CASE("a local solve agrees with the reference after any change of an edge") {
  shapes::Random random(11);
  int local_count = 0;
  for (int trial = 0; trial < 150; ++trial) {
    const Cfg cfg = trial % 3 == 0   ? shapes::make_random_cfg(12, random)
                    : trial % 3 == 1 ? shapes::make_reducible_cfg(14, 1, random)
                                     : shapes::make_two_entry_loops(15);
    Options options;
    options.zero_is_rare = trial % 5 == 0;
    EditedGraph graph(cfg, options);
    for (int step = 0; step < 6; ++step) {
      const auto source = static_cast<Index>(random.below(cfg.size()));
      if (cfg[source].empty()) continue;
      const std::size_t position = random.below(cfg[source].size());
      const std::size_t target =
          step % 3 == 2 ? random.below(cfg.size()) : cfg[source][position].target;
      local_count +=
          graph.set_edge(source, position, {target, random.draw_unconstrained_weight()}) ? 1 : 0;
      CAPTURE(trial);
      REQUIRE(graph.measure_error() < 1e-13);
    }
  }
  CHECK(local_count > 400);
}

TEST_CASE("a local solve reads only the blocks near the edit") {
  // The diamonds lie in a loop, so every block reaches every other.
  Cfg cfg = shapes::make_diamonds(3000);
  cfg.back() = {{0, 99}, {cfg.size(), 1}};
  cfg.emplace_back();
  EditedGraph graph(cfg, {});
  CHECK(graph.set_edge(1500, 0, {1501, 7}) == 2);
  CHECK(graph.read_count < 20);
}

}  // namespace local_solver_test
