// The result of a propagation, and its queries.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "detail/cfg/edge_probabilities.hpp"
#include "detail/profile/execution_count.hpp"
#include "detail/profile/profile_state.hpp"
#include "numbers.hpp"
#include "options.hpp"
#include "profile/integer_scale.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// The frequency of each block of a `G`, in executions per function entry. It does not refer to the
/// graph, so queries about edges take that too. Except for `contains` and `find`, asking about a
/// block that the profile does not know is a failure. So is any query but `contains` and those for
/// probabilities while `needs_propagating(profile)`.
template <class G>
class Profile {
  using Access = detail::NumberAccess;
  using WideFloat = detail::WideFloat;

 public:
  /// The host's type for a block.
  using Block = BlockOf<G>;

  /// One successor of a block.
  struct Edge {
    std::size_t position;
    Block target;
    BranchProbability probability;
    BlockFrequency frequency;
  };

  Profile(const Profile&) = default;
  Profile(Profile&&) = default;
  ~Profile() = default;

  /// Plans that were made with the old value become stale, unless `other` is a copy of that.
  BLOCKFREQ_CONSTEXPR20 Profile& operator=(Profile other) noexcept {
    other.state_.tracker().succeed(state_.tracker());
    state_ = std::move(other.state_);
    return *this;
  }

  /// Whether the profile knows the block.
  [[nodiscard]] constexpr bool contains(Block block) const {
    return state_.find(block) != detail::no_index;
  }

  /// 0 if no flow reaches the block.
  [[nodiscard]] constexpr BlockFrequency frequency(Block block) const {
    return get_frequency("Profile::frequency", block);
  }

  /// Empty if the profile does not know the block.
  [[nodiscard]] constexpr std::optional<BlockFrequency> find(Block block) const {
    const detail::Index slot = state_.find(block);
    if (slot == detail::no_index) return std::nullopt;
    return get_storage("Profile::find").get_frequency(slot);
  }

  /// How often the block runs in `entry_count` entries of the function. It is rounded to the
  /// nearest count, but is at least 1 if it is positive.
  [[nodiscard]] constexpr Count count(Block block, Count entry_count) const {
    return detail::count_executions(get_frequency("Profile::count", block),
                                    detail::NumberAccess::widen(entry_count));
  }

  /// The probability that `source` goes on to its successor at `position`.
  [[nodiscard]] constexpr BranchProbability edge_probability(const G& graph, Block source,
                                                             std::size_t position) const {
    const auto selection = select_edge("Profile::edge_probability", graph, source, position);
    return sum_probabilities(graph, source, selection);
  }

  /// How often `source` goes on to its successor at `position`, per function entry.
  [[nodiscard]] constexpr BlockFrequency edge_frequency(const G& graph, Block source,
                                                        std::size_t position) const {
    state_.require_current("Profile::edge_frequency");
    return sum_frequencies(graph, source,
                           select_edge("Profile::edge_frequency", graph, source, position));
  }

  /// The total probability of all edges from `source` to `target`; 0 if there are none.
  [[nodiscard]] constexpr BranchProbability probability_to(const G& graph, Block source,
                                                           Block target) const {
    return sum_probabilities(graph, source,
                             select_edges_to("Profile::probability_to", source, target));
  }

  /// The total frequency of all edges from `source` to `target`; 0 if there are none.
  [[nodiscard]] constexpr BlockFrequency frequency_to(const G& graph, Block source,
                                                      Block target) const {
    state_.require_current("Profile::frequency_to");
    return sum_frequencies(graph, source, select_edges_to("Profile::frequency_to", source, target));
  }

  /// Calls `visit(Edge)` for each successor. A query about one edge reads all of the block's
  /// weights, so use this for a large switch.
  template <class Visit>
  constexpr void for_each_edge(const G& graph, Block source, Visit&& visit) const {
    state_.require_current("Profile::for_each_edge");
    const detail::Index slot = state_.get_slot({"Profile::for_each_edge", "source"}, source);
    const detail::EdgeProbabilities probability(graph, source, state_.options().zero_is_rare);
    state_.for_each_flow(graph, source, slot, [&](const auto& edge) {
      visit(Edge{edge.position, edge.target, probability(edge.position, edge.weight),
                 Access::round<BlockFrequency>(edge.flow)});
    });
  }

  /// Whether the block lies in a region that flow enters and cannot leave.
  [[nodiscard]] constexpr bool is_endless(Block block) const {
    return get_flags("Profile::is_endless", block).endless_region != detail::no_index;
  }

  /// Which endless region the block lies in: a number below `endless_region_count()`.
  [[nodiscard]] constexpr std::optional<std::size_t> endless_region(Block block) const {
    const detail::Index region = get_flags("Profile::endless_region", block).endless_region;
    if (region == detail::no_index) return std::nullopt;
    return region;
  }

  /// The number of endless regions that flow enters. A region within another is not counted.
  [[nodiscard]] constexpr std::size_t endless_region_count() const {
    return get_storage("Profile::endless_region_count").endless_region_count();
  }

  /// Whether the block's frequency depends on a region that was past the work budget.
  [[nodiscard]] constexpr bool is_approximate(Block block) const {
    return get_flags("Profile::is_approximate", block).is_approximate;
  }

  /// A proven bound on the relative error of the approximate blocks: 0 if there are none, and empty
  /// if no bound could be proved within the budget.
  [[nodiscard]] constexpr std::optional<Ratio> error_bound() const {
    return get_storage("Profile::error_bound").get_error_bound();
  }

  /// Turns this profile's frequencies into integers below 2^(64 - `headroom_bits`), so that
  /// 2^`headroom_bits` of them add up without overflow. Takes time in proportion to the blocks.
  [[nodiscard]] constexpr IntegerScale integer_scale(unsigned headroom_bits = 24) const {
    return {get_storage("Profile::integer_scale").get_max_frequency(), headroom_bits};
  }

 private:
  friend class detail::ProfileState<G>;

  /// Some of the edges of the block in `source_slot`: the one at `position`, or else all that lead
  /// to `target`.
  struct EdgeSelection {
    detail::Index source_slot;
    std::optional<std::size_t> position;
    Block target;

    constexpr bool contains(std::size_t edge_position, Block edge_target) const {
      return position ? edge_position == *position : edge_target == target;
    }
  };

  explicit constexpr Profile(const Options& options) : state_(options) {}

  BLOCKFREQ_INLINE constexpr const detail::ProfileStorage& get_storage(const char* function) const {
    state_.require_current(function);
    return state_.storage();
  }

  BLOCKFREQ_INLINE constexpr BlockFrequency get_frequency(const char* function, Block block) const {
    return get_storage(function).get_frequency(state_.get_slot({function, "block"}, block));
  }

  constexpr detail::BlockFlags get_flags(const char* function, Block block) const {
    return get_storage(function).get_flags(state_.get_slot({function, "block"}, block));
  }

  constexpr EdgeSelection select_edge(const char* function, const G& graph, Block source,
                                      std::size_t position) const {
    const detail::Index slot = state_.get_slot({function, "source"}, source);
    if (position >= detail::Host<G>::successor_count(graph, source)) {
      detail::fault::no_such_successor<detail::Host<G>>({function, "position"}, source, position);
    }
    return {slot, position, Block{}};
  }

  constexpr EdgeSelection select_edges_to(const char* function, Block source, Block target) const {
    state_.get_slot({function, "target"}, target);
    return {state_.get_slot({function, "source"}, source), std::nullopt, target};
  }

  constexpr BranchProbability sum_probabilities(const G& graph, Block source,
                                                const EdgeSelection& selection) const {
    const detail::EdgeProbabilities probability(graph, source, state_.options().zero_is_rare);
    BranchProbability total;
    detail::Host<G>::for_each_edge(graph, source,
                                   [&](std::size_t position, Block target, std::uint64_t weight) {
                                     if (selection.contains(position, target))
                                       total += probability(position, weight);
                                   });
    return total;
  }

  constexpr BlockFrequency sum_frequencies(const G& graph, Block source,
                                           const EdgeSelection& selection) const {
    WideFloat total = WideFloat::zero();
    state_.for_each_flow(graph, source, selection.source_slot, [&](const auto& edge) {
      if (selection.contains(edge.position, edge.target)) accumulate(total, edge.flow);
    });
    return Access::round<BlockFrequency>(total);
  }

  detail::ProfileState<G> state_;
};

BLOCKFREQ_END_NAMESPACE
