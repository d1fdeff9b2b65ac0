// From observations to an integer circulation: tests their consistency, fits and rounds.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "flow_fitter.hpp"
#include "flow_rounder.hpp"
#include "inference_interface.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Infers the flow of one network from one set of observations, at most one for each arc.
class FlowInference {
 public:
  /// Each unit of an observation's value stands for `period` executions.
  FlowInference(Scratch& scratch, const InferenceGraph& input,
                ArrayView<const Observation> observations, std::uint64_t period)
      : scratch_(scratch),
        input_(input),
        network_(input.network),
        period_(period),
        observations_(scratch, observations.size()),
        classes_(scratch, network_) {
    std::copy(observations.begin(), observations.end(), observations_.begin());
    // Zeros give the static estimate no scale, so it gets one sample at the entry if they allow it.
    if (are_all_observations_zero()) observations_.push_back({1, network_.entry_arc()});
    is_consistent_ = pin_consistent_observations();
    if (!is_consistent_ && observations_.size() != observations.size()) {
      observations_.pop_back();
      is_consistent_ = true;
    }
  }

  /// Whether some circulation has exactly the observed flows.
  bool is_consistent() const { return is_consistent_; }

  /// Discards the zero samples of the exit edges of each loop that flow enters, is sampled in, and
  /// cannot leave. Such a loop has exited, and the sampler has missed it.
  void discard_missed_loop_exits() {
    const auto is_zero_edge = [&](Observation observation) {
      return observation.value == 0 && network_.is_edge_arc(observation.arc);
    };
    if (is_consistent_ || std::none_of(observations_.begin(), observations_.end(), is_zero_edge))
      return;
    const LoopOrder& loops = input_.loops;
    const auto get_source_slot = [&](Index arc) {
      return input_.order.get_slot(network_.get_source_block(arc));
    };
    Temporary<bool> is_loop_sampled(scratch_, loops.loops.size(), false);
    for (const auto [value, arc] : observations_)
      is_loop_sampled[loops.loop_of(get_source_slot(arc))] |= value != 0;
    const Temporary<bool> is_reached = find_connected_vertices(false);
    const Temporary<bool> reaches_exit = find_connected_vertices(true);
    const auto is_missed_exit = [&](Observation observation) {
      if (!is_zero_edge(observation)) return false;
      const Index source = network_.get_arcs()[observation.arc].source;
      const Index loop = loops.loop_of(get_source_slot(observation.arc));
      return is_loop_sampled[loop] && is_reached[source] && !reaches_exit[source] &&
             !loops.contains(loop,
                             input_.order.get_slot(network_.get_target_block(observation.arc)));
    };
    const auto* const end =
        std::remove_if(observations_.begin(), observations_.end(), is_missed_exit);
    if (end == observations_.end()) return;
    observations_.truncate(static_cast<Index>(end - observations_.begin()));
    is_consistent_ = pin_consistent_observations();
  }

  /// `has_sampling_noise` is false for counters, whose contradictions are not Poisson noise.
  NetworkFlow infer_flow(bool has_sampling_noise, const Options& options) {
    NetworkFlow result{{scratch_, network_.arc_count(), 0}, is_consistent_, false};
    if (are_all_observations_zero()) return result;

    const FlowFitter fitter(scratch_, input_, classes_, std::as_const(observations_).span(),
                            is_consistent_ || !has_sampling_noise, leading_zeros(period_) - 1,
                            options);
    // The number of executions is `flow * period_ / 2^shift`.
    int shift = fitter.get_shift();
    if (!is_consistent_) {
      std::uint64_t max_flow = 1;
      for (Index i = 0; i < classes_.size(); ++i)
        max_flow = (std::max)(max_flow, fitter.get_flow(i));
      const auto min_shift = static_cast<int>(multiply_by_period(max_flow).exponent) - 62;
      result.is_saturated = shift < min_shift;
      shift = (std::max)(shift, min_shift);
    }
    Temporary<FractionalCount> targets(scratch_, classes_.size());
    for (Index i = 0; i < classes_.size(); ++i)
      targets[i] = to_fractional_count(multiply_by_period(fitter.get_flow(i)), shift);
    if (!is_consistent_ && period_ >= min_coarse_period) {
      round_classes(targets);
      for (Index arc = 0; arc < network_.arc_count(); ++arc)
        result.flows[arc] = targets[classes_.get_class(arc)].whole;
      if (network_.is_circulation(scratch_, result.flows) &&
          network_.is_flow_connected(scratch_, [&](Index arc) { return result.flows[arc]; })) {
        return result;
      }
    }
    for (Index arc = 0; arc < network_.arc_count(); ++arc)
      get_rounder().set_target(arc, targets[classes_.get_class(arc)]);

    result.matches_observations &= get_rounder().round_flows();
    for (Index arc = 0; arc < network_.arc_count(); ++arc)
      result.flows[arc] = get_rounder().get_flow(arc);
    return result;
  }

 private:
  /// From this period on, a few executions are negligible beside one sample.
  static constexpr std::uint64_t min_coarse_period = 128;

  FlowRounder& get_rounder() { return rounder_ ? *rounder_ : rounder_.emplace(scratch_, network_); }

  /// Rounds on the contracted network, without bounds on the change, and drops flows below 1/64 of
  /// a sample. That is several times faster than FlowRounder, but does not guarantee a connected
  /// flow.
  void round_classes(Temporary<FractionalCount>& targets) const {
    const auto get_flow = [&](Index arc) -> std::uint64_t& {
      return targets[classes_.get_class(arc)].whole;
    };
    // Each block with flow keeps some on its hottest forward edge, which nearly always connects it.
    Temporary<Index> parent_arcs(scratch_, network_.block_count(), network_.entry_arc());
    for (Index arc = network_.block_count(); arc < network_.entry_arc(); ++arc) {
      const Index target = network_.get_target_block(arc);
      Index& parent_arc = parent_arcs[target];
      if (target > network_.get_source_block(arc) &&
          (parent_arc == network_.entry_arc() || get_flow(arc) > get_flow(parent_arc))) {
        parent_arc = arc;
      }
    }
    for (FractionalCount& target : targets)
      target.whole = target.whole < period_ / 64 ? 0 : target.whole;
    for (Index block = network_.block_count(); block-- > 0;) {
      if (get_flow(block) == 0) continue;
      const Index arc = parent_arcs[block];
      get_flow(arc) = (std::max)(get_flow(arc), std::uint64_t{1});
      if (block == 0) break;
      std::uint64_t& source_flow = get_flow(network_.get_source_block(arc));
      source_flow = (std::max)(source_flow, std::uint64_t{1});
    }

    FlowBalancer balancer(scratch_, classes_.vertex_count(), classes_.get_arcs());
    for (Index i = 0; i < classes_.size(); ++i)
      balancer.set_arc(i, targets[i].whole, targets[i].whole != 0 ? 1 : 0, FlowBalancer::unbounded);
    balancer.balance();
    for (Index i = 0; i < classes_.size(); ++i) targets[i] = {balancer.get_flow(i), 0};
  }

  bool are_all_observations_zero() const {
    return std::all_of(observations_.begin(), observations_.end(),
                       [](Observation observation) { return observation.value == 0; });
  }

  WideFloat multiply_by_period(std::uint64_t flow) const {
    return WideFloat::of(multiply_wide(flow, period_));
  }

  /// `value / 2^shift`, saturating.
  static FractionalCount to_fractional_count(WideFloat value, int shift) {
    const std::int64_t exponent = value.exponent - shift;
    if (exponent > 63) return {UINT64_MAX, 0};
    if (exponent < -32) return {0, 0};
    if (exponent < 0) return {0, static_cast<std::uint32_t>(value.significand >> (31 - exponent))};
    return {value.significand >> (63 - exponent),
            static_cast<std::uint32_t>((value.significand << exponent << 1) >> 32)};
  }

  /// Searches through the arcs that were not observed as zero.
  Temporary<bool> find_connected_vertices(bool is_reversed) const {
    Temporary<bool> is_zero(scratch_, network_.arc_count(), false);
    for (const auto [value, arc] : observations_) is_zero[arc] = value == 0;
    return network_.find_connected_vertices(scratch_, is_reversed,
                                            [&](Index arc) { return !is_zero[arc]; });
  }

  /// Pins the observed arcs if a circulation can have their flows. The cheap tests come first,
  /// because noisy samples nearly always fail them.
  bool pin_consistent_observations() {
    Temporary<const Observation*> class_observations(scratch_, classes_.size(), nullptr);
    for (const Observation& observation : observations_) {
      const Observation*& other = class_observations[classes_.get_class(observation.arc)];
      if (other != nullptr && other->value != observation.value) return false;
      if (multiply_wide(observation.value, period_).high != 0) return false;
      other = &observation;
    }
    const Temporary<bool> is_reached = find_connected_vertices(false);
    for (const auto [value, arc] : observations_) {
      if (value != 0 && !is_reached[network_.get_arcs()[arc].source]) return false;
    }
    for (const auto [value, arc] : observations_) get_rounder().pin_arc(arc, value * period_);
    if (get_rounder().balance_flows()) return true;
    get_rounder().unpin_arcs();
    return false;
  }

  Scratch& scratch_;
  InferenceGraph input_;
  const FlowNetwork& network_;
  std::uint64_t period_;
  Temporary<Observation> observations_;
  ArcClasses classes_;
  /// Constructed on first use, which noisy samples with a long period rarely reach.
  std::optional<FlowRounder> rounder_;
  bool is_consistent_ = false;
};

/// The flow that is nearest to `counters`, which may contradict each other or leave arcs open.
BLOCKFREQ_LIBRARY_INLINE NetworkFlow infer_flow_from_counters(Scratch& scratch,
                                                              const InferenceGraph& input,
                                                              ArrayView<const Observation> counters,
                                                              const Options& options) {
  return FlowInference(scratch, input, counters, 1).infer_flow(false, options);
}

/// The most likely flow. It is empty if `requires_consistency` and no flow matches `samples`.
BLOCKFREQ_LIBRARY_INLINE std::optional<NetworkFlow> infer_flow_from_samples(
    Scratch& scratch, const InferenceGraph& input, ArrayView<const Observation> samples,
    std::uint64_t period, bool requires_consistency, const Options& options) {
  FlowInference inference(scratch, input, samples, period);
  if (requires_consistency && !inference.is_consistent()) return std::nullopt;
  inference.discard_missed_loop_exits();
  return inference.infer_flow(true, options);
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
