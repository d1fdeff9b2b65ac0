// The primitives that every rule is built from.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "../detail/update/draft_faults.hpp"
#include "../detail/update/flow_diversion.hpp"
#include "../detail/update/plan_builder.hpp"
#include "../detail/update/refusal_message.hpp"
#include "amount.hpp"
#include "list.hpp"
#include "plan.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// A block of a draft, old or new.
enum class DraftBlock : std::uint32_t {};

/// The edge from `source` to its successor at `position`.
struct DraftEdge {
  DraftBlock source;
  std::size_t position;
};

template <class G>
class Region;

/// A scratch copy of the blocks that a transformation touches. Edit it as the host will edit its
/// graph, then `finish` it into a plan. The graph and the profile are only read, and must not
/// change meanwhile. Only the primitives that say so change a frequency. If the branches whose
/// weights it changes or removes had none, the plan has zeros for the new ones: see `keep_weights`.
/// Reading or retargeting one edge takes constant time, however many successors its block has.
template <class G>
class Draft {
  using Index = detail::Index;
  using Node = detail::OverlayNode;
  using Edge = detail::OverlayEdge;

 public:
  /// The host's type for a block.
  using Block = BlockOf<G>;

  /// `rule_name` appears in failures and refusals. It must outlive the profile, as a literal does.
  Draft(const G& graph, const Profile<G>& profile, const char* rule_name = "Draft")
      : overlay_(graph, detail::ProfileState<G>::of(profile), rule_name),
        inflows_(overlay_.scratch()) {}

  /// Call it first if the new weights will depend on frequencies. If the profile is stale, and
  /// not by `defer_propagation`, it solves the graph as it is and reads those frequencies instead.
  void refresh_frequencies() {
    if (overlay_.node_count() != 1) detail::fault::draft_already_used(overlay_.function());
    const auto& state = overlay_.state();
    if (!state.is_stale() || state.tracker().is_deferred() || state.storage().slot_count() == 0)
      return;
    refreshed_ = detail::EditedGraph<G>(overlay_).solve_fully();
    reports_.is_refreshed = refreshed_.has_value();
    if (refreshed_) overlay_.replace_storage(*refreshed_);
  }

  /// An existing block; a failure that names `parameter` if the profile does not know it.
  DraftBlock block(Block existing, const char* parameter = "block") {
    return DraftBlock{overlay_.insert_block(parameter, existing)};
  }

  /// The existing block that `of` is, or is a copy of.
  std::optional<Block> original(DraftBlock of) {
    if (!get_node(of).has_block) return std::nullopt;
    return overlay_.get_block(get_index(of));
  }

  /// For temporary lists, which must not outlive the draft.
  Allocator allocator() const { return overlay_.allocator(); }

  /// How often the block runs, as the draft stands.
  Amount frequency(DraftBlock of) { return detail::to_amount(get_node(of).frequency); }

  /// The number of edges that leave the block.
  std::size_t successor_count(DraftBlock of) { return overlay_.get_edge_count(get_index(of)); }

  /// Whether the edge exists. Any other use of one that does not is a failure.
  bool has(DraftEdge edge) { return edge.position < successor_count(edge.source); }

  /// The block that the edge leads to.
  DraftBlock target(DraftEdge edge) { return DraftBlock{get_edge(edge).target}; }

  /// Relative to the block's other weights. A block without weights has 1 on each edge.
  Amount weight(DraftEdge edge) { return detail::to_amount(get_edge(edge).weight); }

  /// The sum of the block's other weights.
  Amount other_weights(DraftEdge edge) {
    const ArrayView<Edge> edges = get_edges(edge.source);
    const Edge& skipped = get_edge(edge);
    Amount total;
    for (const Edge& each : edges)
      total += &each == &skipped ? Amount() : detail::to_amount(each.weight);
    return total;
  }

  /// The share of its block's executions that take the edge.
  Amount probability(DraftEdge edge) {
    const detail::WideFloat own_weight = get_edge(edge).weight;
    return detail::to_amount(overlay_.data().get_probability(get_node(edge.source), own_weight));
  }

  /// How often the edge is taken, or the edges together.
  Amount flow(DraftEdge edge) { return probability(edge) * frequency(edge.source); }
  Amount flow(ArrayView<const DraftEdge> edges) {
    Amount total;
    for (const DraftEdge edge : edges) total += flow(edge);
    return total;
  }

  /// A new block without successors. The plan lists new blocks in the order of their creation.
  DraftBlock add_block(Amount block_frequency) {
    return DraftBlock{overlay_.add_new_node(detail::to_wide_float(block_frequency), std::nullopt)};
  }

  /// A new block without successors that is a copy of `of`.
  DraftBlock add_copy(DraftBlock of, Amount block_frequency) {
    return DraftBlock{overlay_.add_new_node(detail::to_wide_float(block_frequency), original(of))};
  }

  /// A new block on these edges, which runs as often as they are taken. It has no successors yet.
  DraftBlock intercept(ArrayView<const DraftEdge> edges) {
    const DraftBlock added = add_block(flow(edges));
    retarget(edges, added);
    return added;
  }

  /// It is a failure if the block is new, or if an edge leads to it when the draft is finished.
  void erase(DraftBlock existing) {
    if (get_node(existing).slot == detail::no_index)
      detail::fault::new_block_erased(get_name(existing).text);
    clear_edges(existing);
    get_node(existing).is_erased = true;
    get_node(existing).is_rewired = get_node(existing).is_reweighted = true;
  }

  /// Sets how often the block runs.
  void set_frequency(DraftBlock of, Amount block_frequency) {
    get_node(of).frequency = detail::to_wide_float(block_frequency);
  }

  /// Appends a successor.
  void add_edge(DraftBlock source, DraftBlock to, Amount relative_weight = 1) {
    const Index target_index = get_index(to);
    detail::OverlayData& data = overlay_.data();
    Node& node = mark_derived(source);
    if (node.first_edge + node.edge_count != data.edges.size())
      node.first_edge = data.append_edges(node);
    data.edges.push_back({detail::to_wide_float(relative_weight), 0, target_index, false});
    ++node.edge_count;
  }

  /// Replaces the edges of `to` by those of `from`, with their weights.
  void copy_edges(DraftBlock from, DraftBlock to) {
    if (from == to) return;
    get_edges(from);
    clear_edges(to);
    const Node& source = get_node(from);
    Node& copy = get_node(to);
    if (source.edge_count != 0) overlay_.data().mark_reweighted(copy);
    copy.first_edge = overlay_.data().append_edges(source);
    copy.edge_count = source.edge_count;
    copy.source = source.source;
    copy.error_amplification = source.error_amplification;
    copy.has_copied_weights = !source.is_reweighted || source.has_copied_weights;
  }

  /// Removes all successors.
  void clear_edges(DraftBlock source) {
    if (get_edges(source).empty()) return;
    mark_reweighted(source).edge_count = 0;
  }

  /// The other edges share its probability in proportion.
  void remove_edge(DraftEdge edge) {
    Node& node = mark_reweighted(edge.source);
    Edge* const removed = &get_edge(edge);
    std::copy(removed + 1, get_edges(edge.source).end(), removed);
    --node.edge_count;
  }

  /// Exchanges two successors of one block, with their weights.
  void swap_edges(DraftBlock source, std::size_t first, std::size_t second) {
    mark_reweighted(source);
    std::swap(get_edge({source, first}), get_edge({source, second}));
  }

  /// Leads the edge, or each of the edges, to `to`.
  void retarget(DraftEdge edge, DraftBlock to) {
    overlay_.retarget(get_index(edge.source), get_position(edge), get_index(to));
  }
  void retarget(ArrayView<const DraftEdge> edges, DraftBlock to) {
    for (const DraftEdge edge : edges) retarget(edge, to);
  }

  /// Sets a weight relative to the block's others.
  void set_weight(DraftEdge edge, Amount relative_weight) {
    mark_derived(edge.source);
    get_edge(edge).weight = detail::to_wide_float(relative_weight);
  }

  /// Declares that the new weights hold numbers of the caller's own, so that the plan has them even
  /// where the host had none.
  void keep_weights() { overlay_.data().provenance.record_explicit_weights(); }

  /// Declares that the new weights depend on this block's, so that the plan has them if it has any.
  void draw_on_weights(DraftBlock of) {
    const std::size_t count = successor_count(of);
    const detail::WeightSource source = get_node(of).source;
    if (source != detail::WeightSource::absent)
      overlay_.data().provenance.record_dependency(source, count, true);
  }

  /// Takes the weights of `source` as given by the caller, and their zeros as a propagation would.
  void normalize_zero_weights(DraftBlock source) {
    get_edges(source);
    if (get_node(source).source == detail::WeightSource::absent) return;
    Node& node = mark_reweighted(source);
    const ArrayView<Edge> edges = get_edges(source);
    const bool are_all_zero =
        detail::normalize_zero_weights(edges, overlay_.state().options().zero_is_rare);
    for (Edge& edge : edges) edge.stored_weight = 0;
    node.source = are_all_zero ? detail::WeightSource::absent : detail::WeightSource::given;
    overlay_.data().provenance.record_read(node.source);
  }

  /// Declares that the weights of `source` are guesses: an `Estimate` gets them, and the host
  /// zeros.
  void mark_guessed(DraftBlock source) {
    if constexpr (detail::holds_guesses<G>) {
      Node& node = overlay_.complete_node(get_index(source));
      overlay_.data().mark_rewired(node);
      node.is_reweighted = true;
      node.source = detail::WeightSource::guessed;
    }
  }

  /// Sets the odds of one edge against all of the block's others, which keep their proportions.
  void set_odds(DraftEdge edge, Amount taken, Amount not_taken) {
    const Amount others = other_weights(edge);
    const std::size_t count = successor_count(edge.source);
    for (std::size_t i = 0; i < count; ++i) {
      const DraftEdge each{edge.source, i};
      const Amount share = others.is_zero() ? Amount(1) / (count - 1) : weight(each) / others;
      set_weight(each, i == edge.position ? taken : share * not_taken);
    }
  }

  /// Moves a share of one edge's flow to another edge of the same block. Moving all leaves 0.
  void move_flow(DraftEdge from, DraftEdge to, BranchProbability share = BranchProbability::one()) {
    if (from.source != to.source)
      detail::fault::flow_moved_between_blocks(get_name(from.source).text,
                                               get_name(to.source).text);
    const Amount old_weight = weight(from);
    set_weight(from, old_weight * share.complement());
    set_weight(to, weight(to) + old_weight * share);
  }

  /// Removes `removed` executions of a block, all of which left by `edge`, and leaves it the other
  /// `remaining`. Give both as sums of inflows. If the edge carries less, it is clamped to 0.
  void divert_flow(DraftEdge edge, Amount removed, Amount remaining);

  /// Sets `clamped` for a request that could not be met. An imbalance of flow sets it anyway.
  void report_clamped() { reports_.is_clamped = true; }

  /// Sets `needs_propagating`, so that the plan does not solve.
  void report_flow_changed() { reports_.changes_flow = true; }

  /// Makes an imbalance of flow set `needs_propagating` instead of `clamped`.
  void allow_flow_change() { reports_.allows_flow_change = true; }

  /// Compares the flow into each block before and after the edit, derives the outcome from that,
  /// and solves for the frequencies that the draft has left wrong. Call it once, last.
  Plan<G> finish() {
    Plan<G> plan = make_plan();
    detail::PlanBuilder<G>(overlay_, detail::PlanAccess::get_data(plan)).build(reports_, inflows_);
    return plan;
  }

  /// A refused plan. Its message is the rule's name and `pattern`, in which each `{}` stands for
  /// the next argument: an integer, a string or a `DraftBlock`.
  template <class... Arguments>
  Plan<G> refuse(Refusal refusal, const char* pattern, Arguments... arguments) {
    Plan<G> plan = make_plan();
    detail::PlanData<G>& data = detail::PlanAccess::get_data(plan);
    data.outcome.refusal = refusal == Refusal::none ? Refusal::bad_argument : refusal;
    detail::RefusalWriter writer(data.get_extras().refusal_message, overlay_.function(), pattern);
    (add_argument(writer, arguments), ...);
    writer.finish();
    return plan;
  }
  Plan<G> refuse(Refusal refusal) { return refuse(refusal, describe(refusal)); }

 private:
  friend class Region<G>;

  BLOCKFREQ_INLINE Index get_index(DraftBlock of) const {
    const auto index = static_cast<Index>(of);
    if (BLOCKFREQ_UNLIKELY(index >= overlay_.node_count()))
      detail::fault::block_not_in_draft(overlay_.function(), index, overlay_.node_count());
    return index;
  }

  BLOCKFREQ_INLINE Node& get_node(DraftBlock of) { return overlay_.get_node(get_index(of)); }

  BLOCKFREQ_INLINE ArrayView<Edge> get_edges(DraftBlock of) {
    return overlay_.data().get_edges(overlay_.complete_node(get_index(of)));
  }

  BLOCKFREQ_INLINE Index get_position(DraftEdge edge) {
    if (BLOCKFREQ_UNLIKELY(!has(edge))) fail_for_edge(edge);
    return static_cast<Index>(edge.position);
  }

  [[noreturn]] BLOCKFREQ_NOINLINE void fail_for_edge(DraftEdge edge) {
    detail::fault::edge_not_in_draft(overlay_.function(), get_name(edge.source).text, edge.position,
                                     successor_count(edge.source));
  }

  BLOCKFREQ_INLINE Edge& get_edge(DraftEdge edge) {
    const Index position = get_position(edge);
    return overlay_.get_edge(static_cast<Index>(edge.source), position);
  }

  BLOCKFREQ_INLINE Node& mark_reweighted(DraftBlock of) {
    Node& node = overlay_.complete_node(get_index(of));
    overlay_.data().mark_reweighted(node);
    return node;
  }

  BLOCKFREQ_INLINE Node& mark_derived(DraftBlock of) {
    Node& node = mark_reweighted(of);
    node.source = detail::WeightSource::derived;
    return node;
  }

  BLOCKFREQ_NOINLINE detail::BlockName get_name(DraftBlock of) {
    const Node& node = get_node(of);
    if (node.has_block && !node.is_new) return detail::Host<G>::name(*original(of));
    return detail::BlockName::format("%s", node.is_new ? "(new)" : "(entry)");
  }

  template <class Argument>
  void add_argument(detail::RefusalWriter& writer, Argument argument) {
    if constexpr (std::is_same_v<Argument, DraftBlock>) {
      writer.add_argument(get_name(argument).text);
    } else {
      writer.add_argument(argument);
    }
  }

  Plan<G> make_plan() const {
    return detail::PlanAccess::make_plan<G>(overlay_.state().allocator(), overlay_.function());
  }

  detail::GraphOverlay<G> overlay_;
  detail::DraftReports reports_;
  /// The remaining inflows that `Region::split_inflow` has computed for wide joins.
  detail::Temporary<detail::NodeSummary<detail::InflowSummary>> inflows_;
  std::optional<detail::ProfileStorage> refreshed_;
};

template <class G>
void Draft<G>::divert_flow(DraftEdge edge, Amount removed, Amount remaining) {
  const Amount others = other_weights(edge);
  set_frequency(edge.source, remaining);
  if (removed.is_zero() || others.is_zero()) return;
  if (remaining.is_zero()) return report_clamped();

  const detail::DivertedWeight result = detail::subtract_diverted_flow(
      weight(edge), others, removed, remaining, get_node(edge.source).error_amplification);
  set_weight(edge, result.weight);
  get_node(edge.source).error_amplification = result.error_amplification;
  reports_.is_clamped |= result.is_clamped;
  reports_.is_cancelled |= result.is_cancelled;
}

BLOCKFREQ_END_NAMESPACE
