// What a rule has computed, kept until the host has edited its graph.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "../detail/update/arena.hpp"
#include "../detail/update/estimate_editor.hpp"
#include "../detail/update/host_weights.hpp"
#include "../detail/update/plan_validation.hpp"
#include "../detail/update/profile_updater.hpp"
#include "../profile.hpp"
#include "list.hpp"
#include "outcome.hpp"
#include "profile_maintenance.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

namespace detail {
struct PlanAccess;

template <class Editor, class Block, class = void>
inline constexpr bool can_set_one_successor = false;
template <class Editor, class Block>
inline constexpr bool can_set_one_successor<
    Editor, Block,
    std::void_t<decltype(std::declval<Editor&>().set_successor(Block{}, std::size_t{}, Block{}))>> =
    true;
}  // namespace detail

namespace detail::fault {
[[noreturn]] inline void no_such_new_block(std::size_t index, std::size_t count) {
  fail_with("Plan::new_block: `index` is %llu, but the plan has %llu new blocks", Printed{index},
            Printed{count});
}
}  // namespace detail::fault

/// The integer type of the weights that a plan gives to the host: `std::uint32_t` if the host's
/// weights have at most 32 bits, and otherwise `std::uint64_t`.
template <class G>
using WeightOf = typename detail::PlanData<G>::StoredWeight;

/// The new weights and frequencies for one transformation. Each rule says which blocks are new, in
/// which order, and what their successors are. A commit changes nothing if the allocator throws.
/// It is a failure to commit a plan that was refused, committed or moved from, or with a profile
/// that is not in the state that the plan was made from.
template <class G>
class [[nodiscard]] Plan {
  using Index = detail::Index;
  using Change = typename detail::PlanData<G>::Change;

 public:
  /// The host's type for a block.
  using Block = BlockOf<G>;

  /// A range with one weight for each successor. It is valid until the plan is moved or destroyed.
  using Weights = ArrayView<const WeightOf<G>>;

  /// A block that the host must create.
  struct NewBlock {
    /// The block that it is a copy of, if any.
    std::optional<Block> original;
    /// It is provisional if the outcome has `needs_propagating`.
    BlockFrequency frequency;
    /// The weights for the host to store.
    Weights weights;
  };

  /// False if the rule refused.
  explicit operator bool() const { return !outcome().refused(); }

  /// What `commit` will return.
  const Outcome& outcome() const { return get_data("Plan::outcome").outcome; }

  /// Names the rule, the parameter and the value that it refused; empty if it did not refuse.
  const char* get_refusal_message() const {
    return *this ? "" : data_.extras->refusal_message.begin();
  }

  /// The number of blocks that the host must create.
  std::size_t new_block_count() const { return get_data("Plan::new_block_count").new_count; }

  /// It is a failure if `index` is not below `new_block_count()`.
  NewBlock new_block(std::size_t index) const {
    const Index count = get_data("Plan::new_block").new_count;
    if (index >= count) detail::fault::no_such_new_block(index, count);
    const Change& change = data_.changes[static_cast<Index>(index)];
    return {change.has_block ? std::optional(change.block) : std::nullopt, change.frequency,
            read_weights(change)};
  }

  /// The new weights of an existing block; empty if it keeps those it has. Takes constant time.
  std::optional<Weights> weights(Block block) const {
    const auto& data = get_data("Plan::weights");
    auto candidates = data.changes.span(data.new_count, data.reweighted_end);
    if (candidates.size() > detail::max_narrow_edge_count) {
      const Index index = data.extras->reweighted_keys.find(detail::get_block_key<G>(block));
      if (index == detail::no_index) return std::nullopt;
      candidates = {&candidates[index], &candidates[index] + 1};
    }
    for (const Change& change : candidates) {
      if (change.block == block) return read_weights(change);
    }
    return std::nullopt;
  }

  /// Updates the profile, once the host has made `new_blocks`, and then calls
  /// `store(block, weights)` for each new block that has successors and each old one whose weights
  /// change. Blocks that the rule erases may already be destroyed.
  template <class Store>
  Outcome commit(Profile<G>& profile, BlockList<G> new_blocks, Store&& store) {
    detail::Arena arena(data_.allocator());
    detail::Buffer<Block> storage{Allocator(arena)};
    const auto blocks = validate("Plan::commit", profile, new_blocks, storage);
    update_profile(profile, blocks);
    store_weights(blocks, store);
    return data_.outcome;
  }

  /// The same, but stores the weights in `graph` through the trait `store_weights`.
  Outcome commit(G& graph, Profile<G>& profile, BlockList<G> new_blocks = {}) {
    static_assert(detail::Host<G>::has_store_weights,
                  "commit(graph, profile) needs the trait `store_weights`; or pass `store`");
    detail::Arena arena(data_.allocator());
    detail::Buffer<std::uint64_t> widened{Allocator(arena)};
    widened.reserve_exactly(data_.weights.size());
    return commit(profile, new_blocks, [&](Block block, Weights new_weights) {
      widened.clear();
      for (const WeightOf<G> weight : new_weights) widened.push_back(weight);
      GraphTraits<G>::store_weights(graph, block, ArrayView<const std::uint64_t>(widened));
    });
  }

  /// The same for a host that has stored the weights already. It is a failure if a branch has new
  /// weights that were not read through `weights` or `new_block`, unless they are an unchanged copy
  /// of another block's.
  Outcome commit(Profile<G>& profile, BlockList<G> new_blocks = {}) {
    detail::Arena arena(data_.allocator());
    detail::Buffer<Block> storage{Allocator(arena)};
    const auto blocks = validate("Plan::commit", profile, new_blocks, storage);
    detail::require_weights_read(data_, blocks);
    update_profile(profile, blocks);
    return data_.outcome;
  }

  /// The commit of a plan that was made from `estimate`, which gets the edit too. `store` gets
  /// zeros for a branch whose weights are only guesses, so that they do not pass for measured ones.
  template <class HostGraph, class Store>
  Outcome commit(Estimate<HostGraph>& estimate, Profile<G>& profile, BlockList<G> new_blocks,
                 Store&& store) {
    detail::Arena arena(data_.allocator());
    detail::Buffer<Block> storage{Allocator(arena)};
    const auto blocks = validate("Plan::commit", profile, new_blocks, storage);
    detail::commit_to_estimate("Plan::commit", data_, estimate,
                               detail::ProfileState<G>::of(profile), blocks);
    store_weights(blocks, store);
    return data_.outcome;
  }

  /// Commits the plan and makes its edit through `editor`, for a host that can make any edit. The
  /// graph must be where it was when the plan was made, and `new_blocks` have no edges yet. It
  /// calls `editor.set_successors(block, targets, weights)`, then `editor.set_entry(block)` if the
  /// entry moves, and last `editor.erase(block)`. If `editor.set_successor(block, position,
  /// target)` exists, it is used for single edges of a wide switch.
  template <class Editor>
  Outcome carry_out(Profile<G>& profile, BlockList<G> new_blocks, Editor&& editor) {
    detail::Arena arena(data_.allocator());
    detail::Buffer<Block> storage{Allocator(arena)};
    const auto blocks = validate("Plan::carry_out", profile, new_blocks, storage);
    constexpr bool sets_single_edges = detail::can_set_one_successor<Editor, Block>;
    std::size_t max_edge_count = data_.targets.size();
    for (const Change& change : data_.changes) {
      if (change.is_sparse && !sets_single_edges)
        max_edge_count += detail::Host<G>::successor_count(*data_.graph, change.block);
    }
    detail::Buffer<Block> targets(Allocator(arena), max_edge_count);
    detail::Buffer<WeightOf<G>> kept_weights(Allocator(arena), max_edge_count);
    update_profile(profile, blocks);

    for (Index index = 0; index < data_.changes.size(); ++index) {
      const Change& change = data_.changes[index];
      if (!change.is_rewired) continue;
      targets.clear();
      if (!change.is_sparse) {
        for (const Index target : data_.targets.span(change.first_edge, change.end_edge))
          targets.push_back(data_.get_block(target, blocks));
        editor.set_successors(data_.get_block(index, blocks), targets.span(),
                              data_.get_weights(change));
      } else if constexpr (sets_single_edges) {
        for (const detail::EdgeRetarget edge : data_.get_retargets(change))
          editor.set_successor(change.block, std::size_t{edge.position},
                               data_.get_block(edge.target, blocks));
      } else {
        detail::read_stored_edges(*data_.graph, change.block, targets, kept_weights);
        for (const detail::EdgeRetarget edge : data_.get_retargets(change))
          targets[edge.position] = data_.get_block(edge.target, blocks);
        editor.set_successors(change.block, targets.span(), Weights(kept_weights));
      }
    }
    if (data_.new_entry != detail::no_index)
      editor.set_entry(data_.get_block(data_.new_entry, blocks));
    for (const Change& change : data_.changes) {
      if (change.is_erased) editor.erase(change.block);
    }
    return data_.outcome;
  }

 private:
  friend struct detail::PlanAccess;

  Plan(Allocator allocator, const char* function) : data_(allocator, function) {}

  const detail::PlanData<G>& get_data(const char* function) const {
    if (data_.status.value == detail::PlanStatus::moved_from)
      detail::fault::plan_was_moved(function);
    return data_;
  }

  Weights read_weights(const Change& change) const {
    change.has_unread_weights = false;
    return data_.get_weights(change);
  }

  /// Returns the new blocks, which may be in `storage`.
  ArrayView<const Block> validate(const char* function, const Profile<G>& profile,
                                  const BlockList<G>& new_blocks,
                                  detail::Buffer<Block>& storage) const {
    const auto& state = detail::ProfileState<G>::of(profile);
    detail::require_current_plan(function, data_, state);
    const ArrayView<const Block> blocks = detail::ListAccess::get_elements(new_blocks, storage);
    detail::require_new_blocks(function, data_, state, blocks);
    return blocks;
  }

  void update_profile(Profile<G>& profile, ArrayView<const Block> new_blocks) {
    static_assert(!detail::holds_guesses<G>,
                  "a plan on an Estimate must edit it too: use "
                  "commit(estimate, profile, new_blocks, store)");
    detail::ProfileUpdater<G>(data_, detail::ProfileState<G>::of(profile), new_blocks).run();
  }

  template <class Store>
  void store_weights(ArrayView<const Block> new_blocks, Store& store) const {
    for (Index index = 0; index < data_.reweighted_end; ++index) {
      const Change& change = data_.changes[index];
      if (change.is_reweighted)
        store(data_.get_block(index, new_blocks), data_.get_weights(change));
    }
  }

  detail::PlanData<G> data_;
};

namespace detail {

/// Lets the library create and read plans.
struct PlanAccess {
  template <class G>
  static Plan<G> make_plan(Allocator allocator, const char* function) {
    return Plan<G>(allocator, function);
  }

  /// The plan that `planner.fill_plan` writes.
  template <template <class> class Planner, class G>
  BLOCKFREQ_INLINE static Plan<G> make_plan(const Planner<G>& planner, const char* function) {
    Plan<G> plan(planner.allocator(), function);
    planner.fill_plan(plan.data_);
    return plan;
  }

  template <class G>
  static PlanData<G>& get_data(Plan<G>& plan) {
    return plan.data_;
  }
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
