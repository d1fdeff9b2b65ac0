// Makes the edit of a plan in a Graph, and commits the plan.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "../detail/update/graph_access.hpp"
#include "../detail/update/graph_editor.hpp"
#include "../graph.hpp"
#include "../result_array.hpp"
#include "plan.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

namespace detail {
struct PlanApplier;
}  // namespace detail

/// The outcome of a rule on a `Graph`.
class [[nodiscard]] Applied : public Outcome {
 public:
  /// The blocks that the rule made, in the rule's order.
  ResultArray<Graph::Block> new_blocks;

  Applied() = default;

  /// Names the rule, the parameter and the value that it refused; empty if it did not refuse.
  const char* get_refusal_message() const {
    return refusal_message_.empty() ? "" : refusal_message_.begin();
  }

 private:
  friend struct detail::PlanApplier;
  Applied(const Outcome& outcome, Allocator allocator) : Outcome(outcome), new_blocks(allocator) {}

  detail::Buffer<char> refusal_message_;
};

/// `Applied`, if `G` is `Graph`. It restricts a function template to that type.
template <class G>
using AppliedTo = std::enable_if_t<std::is_same_v<G, Graph>, Applied>;

namespace detail {

struct PlanApplier {
  /// A failure unless `plan` was refused, or `graph` has `fingerprint` and the plan is current.
  template <class G>
  BLOCKFREQ_INLINE static void validate(const Graph& graph, std::uint64_t fingerprint,
                                        const PlanData<G>& plan, const ProfileState<G>& state) {
    if (plan.outcome.refused() && plan.status.value != PlanStatus::moved_from) return;
    require_current_plan("apply_plan", plan, state);
    if (fingerprint != get_graph_fingerprint(graph))
      fault::plan_is_stale({"apply_plan", "graph"}, plan.function);
  }

  /// Makes the edit of `plan` in `graph`, whose blocks it names. `commit(new_blocks)` runs between
  /// the allocations and the edit, so if it throws, the graph is unchanged.
  template <class G, class Commit>
  BLOCKFREQ_INLINE static Applied apply(Graph& graph, const PlanData<G>& plan, Commit&& commit) {
    Applied applied(plan.outcome, plan.allocator());
    if (applied.refused()) {
      applied.refusal_message_ = plan.extras->refusal_message;
      return applied;
    }
    GraphStorage& storage = GraphAccess::get_storage(graph);
    Buffer<Graph::Block>& new_blocks = ResultArrayAccess::get_buffer(applied.new_blocks);
    if (plan.new_count != 0) {
      const Index reused_count = (std::min)(plan.new_count, storage.free_blocks.size());
      storage.reserve_blocks("apply_plan",
                             std::size_t{storage.slots.size()} + plan.new_count - reused_count);
      new_blocks = Buffer<Graph::Block>(plan.allocator(), plan.new_count);
      for (Index i = 0; i < plan.new_count; ++i)
        new_blocks[i] = GraphAccess::get_future_block(graph, i);
    }
    const auto get_number = [&](Index index) BLOCKFREQ_INLINE_LAMBDA {
      return index < plan.new_count ? new_blocks[index].number() : plan.changes[index].slot;
    };
    reserve_edges("apply_plan", plan, storage, get_number);
    storage.free_blocks.reserve(std::size_t{storage.free_blocks.size()} + plan.erased_count);

    commit(ArrayView<const Graph::Block>(new_blocks));
    for (Index i = 0; i < plan.new_count; ++i) storage.add_block();
    edit_edges(plan, plan.weights.begin(), storage, get_number);
    if (plan.erased_count != 0) {
      for (const auto& change : plan.changes) {
        if (change.is_erased) storage.erase_block(change.slot);
      }
    }
    GraphAccess::record_plan(graph, plan.fingerprint);
    return applied;
  }
};

}  // namespace detail

/// Edits the graph as the plan says, and commits the plan. A refused plan changes nothing, and
/// neither does a call whose allocator throws. It is a failure if the plan was committed before, or
/// if `graph` or `profile` is not in the state that it was made from.
template <class G>
AppliedTo<G> apply_plan(G& graph, Profile<G>& profile, Plan<G>& plan) {
  detail::PlanData<G>& data = detail::PlanAccess::get_data(plan);
  auto& state = detail::ProfileState<G>::of(profile);
  detail::PlanApplier::validate(graph, data.graph_fingerprint, data, state);
  const bool follows_graph = state.tracker().graph_fingerprint() == data.graph_fingerprint;
  Applied applied =
      detail::PlanApplier::apply(graph, data, [&](ArrayView<const Graph::Block> new_blocks) {
        if (BLOCKFREQ_UNLIKELY(!follows_graph))
          detail::require_new_blocks("apply_plan", data, state, new_blocks);
        detail::ProfileUpdater<G>(data, state, new_blocks).run();
      });
  if (follows_graph && !applied.refused())
    state.tracker().set_graph_fingerprint(detail::get_graph_fingerprint(graph));
  return applied;
}
template <class G>
AppliedTo<G> apply_plan(G& graph, Profile<G>& profile, Plan<G>&& plan) {
  return apply_plan(graph, profile, plan);
}

/// The same for a plan that was made from `estimate`, an estimate of `graph`. Both get the edit,
/// and `graph` gets zeros for a branch whose weights are only guesses.
template <class G>
AppliedTo<G> apply_plan(G& graph, Estimate<G>& estimate, Profile<Estimate<G>>& profile,
                        Plan<Estimate<G>>& plan) {
  auto& data = detail::PlanAccess::get_data(plan);
  auto& state = detail::ProfileState<Estimate<G>>::of(profile);
  std::uint64_t& host_fingerprint = detail::EstimateState<G>::of(estimate).host_fingerprint;
  detail::PlanApplier::validate(graph, host_fingerprint, data, state);
  Applied applied =
      detail::PlanApplier::apply(graph, data, [&](ArrayView<const Graph::Block> new_blocks) {
        detail::require_new_blocks("apply_plan", data, state, new_blocks);
        detail::commit_to_estimate("apply_plan", data, estimate, state, new_blocks);
      });
  if (!applied.refused()) host_fingerprint = detail::get_graph_fingerprint(graph);
  return applied;
}
template <class G>
AppliedTo<G> apply_plan(G& graph, Estimate<G>& estimate, Profile<Estimate<G>>& profile,
                        Plan<Estimate<G>>&& plan) {
  return apply_plan(graph, estimate, profile, plan);
}

BLOCKFREQ_END_NAMESPACE
