// Plans the common case of `plan_split_edge` without a draft. Compilers split edges far more often
// than they make any other edit, and this one is balanced by construction.
#pragma once

#include <cstddef>
#include <cstdint>

#include "host_weights.hpp"
#include "plan_data.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Computes the plan that a draft would, for an edge of a narrow block in a profile that is
/// current, exact and free of endless regions.
template <class G>
class EdgeSplitPlanner {
  using Block = BlockOf<G>;

 public:
  BLOCKFREQ_INLINE EdgeSplitPlanner(const G& graph, const ProfileState<G>& state, Block source,
                                    std::size_t position)
      : graph_(graph),
        state_(state),
        source_(source),
        position_(position),
        edges_(state.allocator()) {
    is_applicable_ = !holds_guesses<G> && !state.is_stale() &&
                     !state.storage().has_global_dependencies() && read_edges();
  }

  /// False for all other cases, invalid arguments included.
  bool is_applicable() const { return is_applicable_; }

  Allocator allocator() const { return state_.allocator(); }

  /// The changes are the new block, the source, and then one for each successor.
  BLOCKFREQ_INLINE void fill_plan(PlanData<G>& plan) const {
    constexpr Index first_successor = 2;
    const auto position = static_cast<Index>(position_);
    plan.set_origin(graph_, state_);
    plan.fingerprint = extend_fingerprint(source_slot_, position);
    plan.new_count = plan.reweighted_end = 1;
    plan.changes.allocate(first_successor + edge_count_);
    plan.targets.allocate(edge_count_ + 1);
    plan.weights.allocate(edge_count_ + 1);

    auto& added = plan.changes[0] = {};
    added.frequency = frequency_;
    added.slot = no_index;
    added.first_edge = edge_count_;
    added.end_edge = edge_count_ + 1;
    added.is_rewired = added.is_reweighted = true;
    plan.targets[edge_count_] = first_successor + position;
    plan.weights[edge_count_] = has_weights_ ? 1 : 0;

    auto& source = describe_unchanged_block(plan.changes[1], {source_slot_, source_});
    source.end_edge = edge_count_;
    source.is_rewired = true;
    for (Index i = 0; i < edge_count_; ++i) {
      describe_unchanged_block(plan.changes[first_successor + i], edges_[i].target);
      plan.targets[i] = i == position ? 0 : first_successor + i;
      plan.weights[i] =
          static_cast<typename PlanData<G>::StoredWeight>(has_weights_ ? edges_[i].weight : 0);
    }
  }

 private:
  struct Edge {
    SlottedBlock<Block> target;
    std::uint64_t weight;
  };

  BLOCKFREQ_INLINE bool read_edges() {
    source_slot_ = state_.find(source_);
    if (source_slot_ == no_index) return false;
    bool is_valid = false;
    WeightNormalizer normalizer;
    Host<G>::with_edges(graph_, source_, [&](std::size_t count, auto next) BLOCKFREQ_INLINE_LAMBDA {
      is_valid = position_ < count && count <= max_narrow_edge_count;
      if (is_valid) edges_.allocate(count);
      for (; is_valid && edge_count_ < count; ++edge_count_) {
        const auto edge = next();
        edges_[edge_count_] = {{state_.find(edge.target), edge.target}, edge.weight};
        normalizer.add(edge.weight);
        has_weights_ |= edge.weight != 0;
        is_valid = edges_[edge_count_].target.slot != no_index &&
                   edge.weight <= get_weight_format<G>(false).limit;
      }
    });
    if (!is_valid) return false;
    if constexpr (Host<G>::has_exceptional_edges)
      has_weights_ = Host<G>::has_stored_weights(graph_, source_);
    normalizer.finish(state_.options().zero_is_rare);
    const BlockFrequency source_frequency = state_.storage().get_frequency(source_slot_);
    frequency_ = NumberAccess::round<BlockFrequency>(
        NumberAccess::widen(source_frequency) *
        normalizer.probability(edges_[static_cast<Index>(position_)].weight));
    return !packed::is_out_of_range(source_frequency.bits()) &&
           !packed::is_out_of_range(frequency_.bits());
  }

  BLOCKFREQ_INLINE BlockChange<Block>& describe_unchanged_block(BlockChange<Block>& change,
                                                                SlottedBlock<Block> block) const {
    change = {};
    change.block = block.block;
    change.slot = block.slot;
    change.frequency = change.old_frequency = state_.storage().get_frequency(block.slot);
    change.has_block = true;
    return change;
  }

  const G& graph_;
  const ProfileState<G>& state_;
  Block source_;
  std::size_t position_;
  Index source_slot_ = no_index;
  Index edge_count_ = 0;
  bool has_weights_ = false;
  bool is_applicable_ = false;
  BlockFrequency frequency_;
  InlineBuffer<Edge, max_narrow_edge_count> edges_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
