// A block layout problem on indices, with the Ext-TSP objective in fixed point.
#pragma once

#include <algorithm>
#include <cstdint>

#include "../../layout/parameters.hpp"
#include "../support/scratch.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// A score in fixed point. The scores of all edges of a problem add up to less than 2^61.
using LayoutScore = std::int64_t;

/// A block.
struct LayoutNode {
  /// In bytes, from 1 to 2^32 - 1.
  std::int64_t size;
  /// The nodes that must directly precede and follow it, or `no_index`.
  Index required_previous = no_index;
  Index required_next = no_index;
};

/// An edge with a positive frequency, before its weights are applied.
struct LayoutEdgeInput {
  WideFloat frequency;
  Index source;
  Index target;
  bool is_conditional;
  bool can_fall_through;
};

/// All parallel edges from `source` to `target`.
struct LayoutEdge {
  Index source;
  Index target;
  /// The score if `target` directly follows `source`.
  LayoutScore adjacent_score;
  /// The score of a jump, per byte that it is shorter than the maximum distance.
  LayoutScore forward_slope;
  LayoutScore backward_slope;
};

/// The nodes to order and the edges between them. Node 0 is the entry. It is immutable.
class LayoutProblem {
 public:
  /// The `inputs` of one source must be consecutive.
  LayoutProblem(Scratch& scratch, ArrayView<const LayoutNode> nodes,
                ArrayView<const LayoutEdgeInput> inputs, const LayoutParameters& parameters)
      : nodes_(nodes),
        max_forward_distance_(parameters.max_forward_distance),
        max_backward_distance_(parameters.max_backward_distance),
        edges_(scratch),
        outgoing_(scratch, nodes.size(), {0, 0}),
        first_incoming_(scratch, nodes.size() + 2, 0),
        incoming_(scratch) {
    add_edges(scratch, inputs, parameters);
    index_edges();
  }

  Index node_count() const { return nodes_.size(); }
  const LayoutNode& get_node(Index node) const { return nodes_[node]; }
  ArrayView<const LayoutEdge> get_edges() const { return edges_.span(); }

  ArrayView<const LayoutEdge> get_outgoing(Index node) const {
    return edges_.span(outgoing_[node].first, outgoing_[node].end);
  }
  ArrayView<const LayoutEdge> get_incoming(Index node) const {
    return incoming_.span(first_incoming_[node], first_incoming_[node + 1]);
  }

  /// `distance` is the start of the edge's target minus the end of its source.
  BLOCKFREQ_INLINE LayoutScore get_score(const LayoutEdge& edge, std::int64_t distance) const {
    const LayoutScore slope = distance < 0 ? edge.backward_slope : edge.forward_slope;
    const std::int64_t slack =
        distance < 0 ? max_backward_distance_ + distance : max_forward_distance_ - distance;
    return distance == 0 ? edge.adjacent_score : slope * (std::max)(slack, std::int64_t{0});
  }

  /// An upper bound on the score of `edge` as a jump.
  LayoutScore get_max_jump_score(const LayoutEdge& edge) const {
    return (std::max)(edge.forward_slope * max_forward_distance_,
                      edge.backward_slope * max_backward_distance_);
  }

  /// What `edge` gains at least if its target follows its source, compared with any jump.
  LayoutScore get_fallthrough_gain(const LayoutEdge& edge) const {
    return (std::max)(edge.adjacent_score - get_max_jump_score(edge), LayoutScore{0});
  }

  /// The score of `order`, a permutation of the nodes.
  LayoutScore get_score(Scratch& scratch, ArrayView<const Index> order) const {
    Temporary<std::int64_t> starts(scratch, node_count());
    std::int64_t address = 0;
    for (const Index node : order) {
      starts[node] = address;
      address += nodes_[node].size;
    }
    LayoutScore score = self_edge_score_;
    for (const LayoutEdge& edge : edges_) {
      score +=
          get_score(edge, starts[edge.target] - starts[edge.source] - nodes_[edge.source].size);
    }
    return score;
  }

  /// Converts a score to the unit of the frequencies.
  WideFloat to_frequency(LayoutScore score) const {
    return WideFloat::of(static_cast<std::uint64_t>(score)) / scale_;
  }

 private:
  static constexpr int total_score_bits = 60;

  struct EdgeIndexRange {
    Index first;
    Index end;
  };

  static LayoutScore to_score(WideFloat value) {
    // A positive score stays positive, so that cold code is laid out too.
    if (value.exponent < 0) return value.is_zero() ? 0 : 1;
    return static_cast<LayoutScore>(value.significand >> (63 - value.exponent));
  }

  /// Applies the weights and merges parallel edges. The score of a self edge is a constant.
  void add_edges(Scratch& scratch, ArrayView<const LayoutEdgeInput> inputs,
                 const LayoutParameters& parameters) {
    WideFloat total = WideFloat::zero();
    for (const LayoutEdgeInput& input : inputs) total += input.frequency;
    total *= NumberAccess::widen(
        (std::max)({parameters.conditional_fallthrough_weight,
                    parameters.unconditional_fallthrough_weight, parameters.forward_jump_weight,
                    parameters.backward_jump_weight}));
    scale_ = WideFloat::power_of_two(total.is_zero() ? 0 : total_score_bits - 1 - total.exponent);
    const auto scale = [&](Ratio weight) { return NumberAccess::widen(weight) * scale_; };
    const auto get_slope = [&](Ratio weight, std::uint32_t distance) {
      return distance == 0 ? WideFloat::zero() : scale(weight) / WideFloat::of(distance);
    };
    const WideFloat conditional = scale(parameters.conditional_fallthrough_weight);
    const WideFloat unconditional = scale(parameters.unconditional_fallthrough_weight);
    const WideFloat forward_slope =
        get_slope(parameters.forward_jump_weight, parameters.max_forward_distance);
    const WideFloat backward_slope =
        get_slope(parameters.backward_jump_weight, parameters.max_backward_distance);
    // Slopes are truncated, because rounding them up could overflow over a long distance.
    const auto to_slope = [](WideFloat value) { return value.exponent < 0 ? 0 : to_score(value); };

    edges_.reserve(inputs.size());
    Temporary<Index> last_edge_to(scratch, node_count(), no_index);
    for (const LayoutEdgeInput& input : inputs) {
      LayoutEdge edge{input.source, input.target, 0, to_slope(input.frequency * forward_slope),
                      to_slope(input.frequency * backward_slope)};
      edge.adjacent_score =
          input.can_fall_through
              ? to_score(input.frequency * (input.is_conditional ? conditional : unconditional))
              : edge.forward_slope * max_forward_distance_;
      Index& parallel = last_edge_to[input.target];
      if (edge.source == edge.target) {
        self_edge_score_ += get_score(edge, -nodes_[edge.source].size);
      } else if (parallel != no_index && edges_[parallel].source == edge.source) {
        edges_[parallel].adjacent_score += edge.adjacent_score;
        edges_[parallel].forward_slope += edge.forward_slope;
        edges_[parallel].backward_slope += edge.backward_slope;
      } else {
        parallel = edges_.size();
        edges_.push_back(edge);
      }
    }
  }

  void index_edges() {
    for (Index i = 0; i < edges_.size(); ++i) {
      EdgeIndexRange& range = outgoing_[edges_[i].source];
      range = {range.end == 0 ? i : range.first, i + 1};
      ++first_incoming_[edges_[i].target + 2];
    }
    for (Index node = 0; node < node_count(); ++node)
      first_incoming_[node + 2] += first_incoming_[node + 1];
    incoming_.reset(edges_.size());
    for (const LayoutEdge& edge : edges_) incoming_[first_incoming_[edge.target + 1]++] = edge;
  }

  ArrayView<const LayoutNode> nodes_;
  std::int64_t max_forward_distance_;
  std::int64_t max_backward_distance_;
  /// Scores per unit of frequency.
  WideFloat scale_ = WideFloat::one();
  LayoutScore self_edge_score_ = 0;
  /// Grouped by source.
  Temporary<LayoutEdge> edges_;
  Temporary<EdgeIndexRange> outgoing_;
  Temporary<Index> first_incoming_;
  /// The same edges, sorted by target.
  Temporary<LayoutEdge> incoming_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
