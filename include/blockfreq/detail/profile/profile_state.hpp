// Connects a ProfileStorage to the blocks of a host.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../../options.hpp"
#include "../cfg/block_index.hpp"
#include "../cfg/faults.hpp"
#include "../cfg/host.hpp"
#include "../numeric/weight_normalizer.hpp"
#include "profile_storage.hpp"
#include "update_tracker.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

template <class G>
class Profile;

namespace detail::fault {
[[noreturn]] inline void profile_is_stale(const char* function, const char* rule_name) {
  fail_with("%s: the profile is stale after %s; call propagate_again first", function, rule_name);
}
}  // namespace detail::fault

namespace detail {

/// The contents of a `Profile<G>`: the storage, the map from blocks to its slots, and the options
/// that the frequencies were computed with.
template <class G>
class ProfileState {
 public:
  using Block = typename Host<G>::Block;

  /// An edge, with unrounded numbers.
  struct EdgeFlow {
    std::size_t position;
    Block target;
    std::uint64_t weight;
    WideFloat probability;
    WideFloat flow;
  };

  explicit constexpr ProfileState(const Options& options)
      : storage_(options.allocator), index_(options.allocator), options_(options) {
    options_.workspace = nullptr;
  }

  static constexpr Profile<G> make_empty_profile(const Options& options) {
    return Profile<G>(options);
  }
  static constexpr ProfileState& of(Profile<G>& profile) { return profile.state_; }
  static constexpr const ProfileState& of(const Profile<G>& profile) { return profile.state_; }

  /// For a query of the public `function`: a failure if the profile is stale.
  static constexpr const ProfileState& of_current(const char* function, const Profile<G>& profile) {
    profile.state_.require_current(function);
    return profile.state_;
  }

  constexpr UpdateTracker<Block>& tracker() { return tracker_; }
  constexpr const UpdateTracker<Block>& tracker() const { return tracker_; }

  /// Whether the stored frequencies may disagree with the weights.
  constexpr bool is_stale() const { return tracker_.is_stale(); }

  BLOCKFREQ_INLINE constexpr void require_current(const char* function) const {
    if (BLOCKFREQ_UNLIKELY(is_stale()))
      fault::profile_is_stale(function, tracker_.get_stale_cause());
  }

  /// Call it once the storage holds the frequencies of `graph`, which has a block.
  BLOCKFREQ_INLINE constexpr void set_origin(const G& graph) {
    epoch_ = Host<G>::epoch(Host<G>::entry(graph));
    tracker_.set_origin(storage_.get_address(), get_graph_fingerprint(graph));
  }

  constexpr ProfileStorage& storage() { return storage_; }
  constexpr const ProfileStorage& storage() const { return storage_; }
  constexpr BlockIndex<G>& index() { return index_; }
  constexpr const BlockIndex<G>& index() const { return index_; }
  constexpr Allocator allocator() const { return options_.allocator; }

  /// The options that the profile was made with, without the workspace.
  constexpr const Options& options() const { return options_; }
  constexpr void set_options(const Options& options) {
    options_ = options;
    options_.workspace = nullptr;
  }

  /// The `epoch` trait of the blocks that the profile knows.
  constexpr std::uint64_t epoch() const { return epoch_; }
  constexpr void set_epoch(std::uint64_t epoch) { epoch_ = epoch; }

  /// The slot of `block`, or `no_index` if the profile does not know it.
  BLOCKFREQ_INLINE constexpr Index find(Block block) const {
    const Index slot = index_.find(block);
    if (!storage_.contains(slot) || Host<G>::epoch(block) != epoch_) return no_index;
    if constexpr (Host<G>::has_generation) {
      if (Host<G>::generation(block) != storage_.get_generation(slot)) return no_index;
    }
    return slot;
  }

  /// The slot of `block`; a failure that names `parameter` if the profile does not know it.
  BLOCKFREQ_INLINE constexpr Index get_slot(Parameter parameter, Block block) const {
    const Index slot = find(block);
    if (BLOCKFREQ_UNLIKELY(slot == no_index)) {
      if (!Host<G>::is_null(block) && Host<G>::epoch(block) != epoch_) {
        fault::blocks_renumbered<Host<G>>(parameter, block);
      }
      fault::unknown_block<Host<G>>(parameter, block);
    }
    return slot;
  }

  /// Adds a block that the profile does not know, and returns its slot.
  Index insert(Block block, BlockFrequency frequency) {
    const Index slot = index_.insert(block);
    storage_.insert(slot, Host<G>::generation(block), frequency);
    return slot;
  }

  /// Calls `visit(EdgeFlow)` for each successor of `block`, which is in `slot`.
  template <class Visit>
  constexpr void for_each_flow(const G& graph, Block block, Index slot, Visit&& visit) const {
    if (Host<G>::successor_count(graph, block) == 0) return;
    const WideFloat frequency = storage_.get_flow(slot);
    WeightNormalizer normalizer;
    Host<G>::for_each_edge(
        graph, block, [&](std::size_t, Block, std::uint64_t weight) { normalizer.add(weight); });
    normalizer.finish(options_.zero_is_rare);
    ArrayView<const ZeroWeightExitEdge> exits = storage_.get_zero_weight_exits(slot);
    Host<G>::for_each_edge(
        graph, block, [&](std::size_t position, Block target, std::uint64_t weight) {
          const WideFloat probability = normalizer.probability(weight);
          WideFloat flow = frequency * probability;
          if (!exits.empty() && probability.is_zero() && exits[0].target == find(target)) {
            flow = NumberAccess::widen(exits.first++->frequency);
          }
          visit(EdgeFlow{position, target, weight, probability, flow});
        });
  }

 private:
  ProfileStorage storage_;
  BlockIndex<G> index_;
  UpdateTracker<Block> tracker_;
  Options options_;
  std::uint64_t epoch_ = 0;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
