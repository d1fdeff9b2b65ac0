// Fits a circulation to observations by maximizing a Poisson likelihood.
//
// An observation of s samples on an arc with flow x costs x - s log x. The prior on a branch adds
// `prior_weight` samples, divided among its edges by their static probabilities: a term of the same
// form. So all terms of a class pool into W (x - m log x), with a weight W and a weighted mean m,
// and a Newton step under flow conservation is one weighted projection. The prior depends only on
// ratios of flows, so it does not bias the total.
//
// If a sample is then further from its flow than Poisson noise explains, the remaining steps
// reweight the samples by their residuals. That cost is not convex, so it is introduced gradually
// while a stronger prior decides between samples that contradict each other one to one.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "branch_prior.hpp"
#include "flow_projector.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Computes the flow of each arc class in fixed point, with `2^get_shift()` units per sample.
class FlowFitter {
 public:
  /// `observations` must have a positive value. If `is_exact`, none is an outlier, and they
  /// outweigh the prior entirely. Flows stay near `2^max_flow_bits` samples or below, unless an
  /// observation is higher.
  FlowFitter(Scratch& scratch, const InferenceGraph& input, const ArcClasses& classes,
             ArrayView<const Observation> observations, bool is_exact, int max_flow_bits,
             const Options& options)
      : is_exact_(is_exact),
        states_(scratch, classes.size(), ClassState{}),
        flows_(scratch, classes.size()),
        conductances_(scratch, classes.size()),
        samples_(scratch, observations.size()),
        anchors_(scratch) {
    const Temporary<ClassEvidence> evidence =
        classify_arcs(scratch, input.network, classes, observations);
    const auto make_static_flow = [&](const IndexGraph& graph) {
      return StaticFlow(scratch, graph, input.order, input.network, options);
    };
    const bool keeps_loops = is_exact || input.loops.loops.size() == 1;
    const StaticFlow static_flow = keeps_loops ? make_static_flow(input.graph)
                                               : make_static_flow(shorten_guessed_loops(input));
    const BranchPrior prior(scratch, input, static_flow, classes, evidence.span(), is_exact);
    const LogNumber max_observed = average_observations(scratch, classes, observations, prior);
    extrapolate_flows(scratch, input, static_flow, classes, evidence.span(), anchors_.span());
    convert_to_fixed_point(classes, observations, max_observed, max_flow_bits);

    FlowProjector projector(scratch, classes.vertex_count(), classes.get_arcs(),
                            options.work_budget / 8);
    // Returns whether the flows have converged.
    const auto run_step = [&](int step, int reweighting_stage) {
      prior.compute_loop_anchors(anchors_.span());
      pool_prior(prior, reweighting_stage > 0 && reweighting_stage < stage_count);
      pool_samples(reweighting_stage);
      compute_newton_targets(step == 0);
      projector.project_flows(std::as_const(conductances_).span(), flows_.span());
      return update_flows();
    };
    int step = 0;
    int stage = 0;
    bool has_converged = false;
    for (; step < initial_step_count; ++step) has_converged = run_step(step, 0);
    if (!is_exact && has_outliers()) {
      while (stage < stage_count) run_step(step++, ++stage);
      has_converged = false;
      ++stage;
    }
    const int step_limit = is_exact ? max_exact_step_count : max_step_count;
    while (!has_converged && step < step_limit) has_converged = run_step(step++, stage);
  }

  /// A flow that the last step made negative is returned as 0.
  std::uint64_t get_flow(Index arc_class) const {
    return static_cast<std::uint64_t>((std::max)(flows_[arc_class], std::int64_t{0}));
  }

  int get_shift() const { return shift_; }

 private:
  // These constants were chosen on measured profiles, with benchmarks/counts.
  static constexpr int initial_step_count = 3;
  static constexpr int max_step_count = 10;
  static constexpr int max_exact_step_count = 24;
  /// In stage `s` of reweighting, a weight falls with the residual to the power `s / 2`.
  static constexpr int stage_count = 4;
  /// In samples for each branch.
  static constexpr LogNumber prior_weight = LogNumber::power_of_two(-5);
  static constexpr LogNumber exact_prior_weight = LogNumber::power_of_two(-20);
  /// Before the last stage, the prior's weight is multiplied by this and by the square root of the
  /// branch's samples, which makes its pull comparable to that of an outlier.
  static constexpr LogNumber prior_boost = LogNumber::power_of_two(6);
  /// Residuals, in standard deviations, that start reweighting and that lose weight in it.
  static constexpr LogNumber detection_threshold = {LogNumber::unit * 5 / 2};
  static constexpr LogNumber outlier_threshold = {LogNumber::unit / 2};
  /// A residual below this share of the flow is never an outlier.
  static constexpr LogNumber min_tolerance = LogNumber::power_of_two(-8);
  /// The weight of a sample below its flow, over that of one equally far above it.
  static constexpr LogNumber low_outlier_factor = {LogNumber::unit / 4};
  /// Bounds on the length of a step, over that of Fisher scoring.
  static constexpr LogNumber min_step_factor = LogNumber::power_of_two(-4);
  static constexpr LogNumber max_step_factor = LogNumber::power_of_two(4);
  /// The least ratio of a flow to its value before the step.
  static constexpr LogNumber min_flow_ratio = LogNumber::power_of_two(-5);
  /// The total change that ends the iteration: in standard deviations of the total flow, or as a
  /// share of it if the observations are exact.
  static constexpr LogNumber convergence_threshold = LogNumber::one();
  static constexpr LogNumber exact_convergence_threshold = LogNumber::power_of_two(-20);
  /// How many bits a flow can grow beyond the highest starting value.
  static constexpr int headroom_bits = 8;

  struct ClassState {
    /// The point of linearization. It is positive, and need not conserve flow.
    std::int64_t flow;
    std::int64_t mean;
    LogNumber weight;
    Index sample_count;
    std::int64_t sample_mean;
  };

  struct Sample {
    std::int64_t value;
    Index arc_class;
  };

  /// Sets the anchor of each observed class, in samples, and returns the highest observation.
  LogNumber average_observations(Scratch& scratch, const ArcClasses& classes,
                                 ArrayView<const Observation> observations,
                                 const BranchPrior& prior) {
    anchors_.assign(prior.anchor_count(), LogNumber::one());
    Temporary<WideFloat> sums(scratch, classes.size(), WideFloat::power_of_two(-1));
    std::uint64_t maximum = 0;
    for (const auto [value, arc] : observations) {
      sums[classes.get_class(arc)] += WideFloat::of(value);
      ++states_[classes.get_class(arc)].sample_count;
      maximum = (std::max)(maximum, value);
    }
    for (Index i = 0; i < classes.size(); ++i)
      anchors_[i] =
          LogNumber::from_wide(sums[i]) / LogNumber::from_integer(states_[i].sample_count);
    return LogNumber::from_wide(WideFloat::of(maximum));
  }

  void convert_to_fixed_point(const ArcClasses& classes, ArrayView<const Observation> observations,
                              LogNumber max_observed, int max_flow_bits) {
    // No sum of one value for each class or observation may reach 2^61.
    const int limit_bits = leading_zeros((std::max)(classes.size(), observations.size())) - 3;
    limit_ = std::int64_t{1} << limit_bits;
    log_limit_ = LogNumber::power_of_two(limit_bits);
    const LogNumber max_anchor = *std::max_element(anchors_.begin(), anchors_.end());
    const LogNumber max_extrapolated =
        (std::min)({max_anchor, max_observed * LogNumber::power_of_two(24),
                    LogNumber::power_of_two(max_flow_bits - headroom_bits - 1)});
    shift_ = limit_bits - headroom_bits - 1 -
             (std::max)(max_observed, max_extrapolated).bits / LogNumber::unit;
    sample_unit_ = LogNumber::power_of_two(shift_);
    max_sample_ = max_observed * sample_unit_;
    for (Index i = 0; i < classes.size(); ++i) {
      anchors_[i] = std::clamp(anchors_[i] * sample_unit_, LogNumber::one(), log_limit_);
      states_[i].flow = anchors_[i].to_integer();
    }
    for (Index i = 0; i < observations.size(); ++i) {
      const std::uint64_t value = observations[i].value;
      samples_[i] = {static_cast<std::int64_t>(shift_ < 0 ? value >> -shift_ : value << shift_),
                     classes.get_class(observations[i].arc)};
      states_[samples_[i].arc_class].sample_mean += samples_[i].value;
    }
    for (ClassState& state : states_) {
      if (state.sample_count > 1) state.sample_mean /= state.sample_count;
    }
  }

  BLOCKFREQ_INLINE static void add_term(ClassState& state, LogNumber weight, std::int64_t value) {
    state.mean += SumShare::add_term(state.weight, weight).get_part(value - state.mean);
  }

  void pool_prior(const BranchPrior& prior, bool is_boosted) {
    for (ClassState& state : states_) {
      state.mean = 0;
      state.weight = LogNumber::zero();
    }
    const LogNumber weight = (is_exact_ ? exact_prior_weight : prior_weight) * sample_unit_;
    for (const BranchPrior::Term& term : prior.get_terms()) {
      const LogNumber branch_flow =
          std::clamp(anchors_[term.anchor] * term.branch_ratio, LogNumber::one(), log_limit_);
      LogNumber term_weight = weight / branch_flow;
      if (is_boosted)
        term_weight =
            term_weight * (std::max)(prior_boost * (branch_flow / sample_unit_).get_square_root(),
                                     LogNumber::one());
      add_term(states_[term.arc_class], term_weight, (branch_flow * term.probability).to_integer());
    }
  }

  /// The residual that `sample` may have at full weight, over the one that it has. That is
  /// `threshold` standard deviations or a share `tolerance` of the flow, and more for a cold arc.
  LogNumber get_residual_ratio(Sample sample, LogNumber threshold, LogNumber tolerance) const {
    const std::int64_t flow = states_[sample.arc_class].flow;
    const LogNumber mean = LogNumber::from_integer((flow + sample.value) / 2) + sample_unit_;
    const LogNumber coldness{(std::max)((max_sample_ / mean).bits, 0) / 8};
    return (std::max)((mean * sample_unit_).get_square_root() * threshold, mean * tolerance) *
           coldness / LogNumber::from_integer((std::max)(sample.value - flow, flow - sample.value));
  }

  bool has_outliers() const {
    return std::any_of(samples_.begin(), samples_.end(), [this](Sample sample) {
      return get_residual_ratio(sample, detection_threshold, min_tolerance) < LogNumber::one();
    });
  }

  /// Stage 0 gives every sample the weight 1.
  void pool_samples(int stage) {
    if (stage == 0) {
      for (ClassState& state : states_) {
        if (state.sample_count != 0)
          add_term(state, LogNumber::from_integer(state.sample_count), state.sample_mean);
      }
      return;
    }
    const LogNumber tolerance =
        stage > stage_count ? min_tolerance : LogNumber::power_of_two(-1 - stage);
    for (const Sample sample : samples_) {
      ClassState& state = states_[sample.arc_class];
      LogNumber weight{get_residual_ratio(sample, outlier_threshold, tolerance).bits / 2 *
                       (std::min)(stage, stage_count)};
      if (sample.value < state.flow) weight = weight * low_outlier_factor;
      add_term(state, (std::min)(weight, LogNumber::one()), sample.value);
    }
  }

  /// Sets `flows_` to the minimum of each class's quadratic model, and `conductances_` to its
  /// inverse curvature. Clamping the curvature slows the steps but does not move the optimum.
  void compute_newton_targets(bool is_first_step) {
    for (Index i = 0; i < states_.size(); ++i) {
      const ClassState& state = states_[i];
      if (state.weight.bits == LogNumber::zero().bits) {
        // Only conservation determines this class.
        flows_[i] = state.flow;
        conductances_[i] = LogNumber::power_of_two(512);
        continue;
      }
      const LogNumber factor = is_first_step
                                   ? LogNumber::one()
                                   : std::clamp(anchors_[i] / LogNumber::from_integer(state.mean),
                                                min_step_factor, max_step_factor);
      flows_[i] =
          std::clamp(state.flow + factor.scale_integer(state.mean - state.flow), -limit_, limit_);
      conductances_[i] = anchors_[i] * factor / state.weight;
    }
  }

  /// Moves the point of linearization to `flows_`, keeping it positive. Returns whether the
  /// change was small.
  bool update_flows() {
    std::int64_t total_change = 0;
    std::int64_t total = 0;
    for (Index i = 0; i < states_.size(); ++i) {
      ClassState& state = states_[i];
      const std::int64_t flow =
          std::clamp(flows_[i], min_flow_ratio.scale_down(state.flow) + 1, limit_ + 1);
      total_change += (std::max)(flows_[i] - state.flow, state.flow - flows_[i]);
      total += flow;
      state.flow = flow;
      anchors_[i] = LogNumber::from_integer(flow);
    }
    const LogNumber log_total = LogNumber::from_integer(total);
    const LogNumber max_change =
        is_exact_ ? log_total * exact_convergence_threshold
                  : (log_total * sample_unit_).get_square_root() * convergence_threshold;
    return !(max_change < LogNumber::from_integer(total_change));
  }

  bool is_exact_;
  int shift_ = 0;
  /// One sample, the highest observation, and the limit of a flow, in fixed-point units.
  LogNumber sample_unit_{};
  LogNumber max_sample_{};
  LogNumber log_limit_{};
  std::int64_t limit_ = 0;
  Temporary<ClassState> states_;
  Temporary<std::int64_t> flows_;
  Temporary<LogNumber> conductances_;
  Temporary<Sample> samples_;
  /// The `flow` of each class, and then the prior's other anchors.
  Temporary<LogNumber> anchors_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
