// Proves error bounds for the counts of a recursive component, however they were computed.
//
// Subtraction can cancel, so no bound holds in advance. For counts x and rates R, the solution of
// z = x + z R is the candidate of an `ErrorCertificate`. The check allows for the rounding of every
// rate, and for its own arithmetic.
#pragma once

#include "../linear/error_certificate.hpp"
#include "../linear/linear_system.hpp"
#include "function_count_state.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The bounds of one component at a time.
class ComponentErrorBounds {
 public:
  explicit ComponentErrorBounds(Scratch& scratch) : nodes_(scratch) {}

  /// The `visits` of `calls` are x, and those of `depths` are z. Returns whether every node has a
  /// bound.
  bool prove(const LinearSystem& calls, const LinearSystem& depths) {
    nodes_.reset(calls.size());
    for (Index node = 0; node < calls.size(); ++node) {
      nodes_[node] = {calls.rows[node].inflow, WideFloat::zero(), rate_error};
    }
    for (Index node = 0; node < calls.size(); ++node) {
      for (const Term& term : calls.get_terms(node)) {
        Node& callee = nodes_[term.node];
        callee.total_inflow += multiply_positive(calls.rows[node].visits, term.rate);
        callee.image += multiply_positive(depths.rows[node].visits, term.rate);
        callee.error_bound += operation_error;
      }
    }

    ErrorCertificate certificate;
    for (Index node = 0; node < calls.size(); ++node) {
      const auto [total_inflow, image, error_bound] = nodes_[node];
      const WideFloat rounding = to_wide_float(error_bound);
      certificate.add_node(
          depths.rows[node].visits, image + image * rounding,
          absolute_difference(total_inflow, calls.rows[node].visits) + total_inflow * rounding);
    }

    clear_bounds(calls.size());
    if (!certificate.is_valid()) return false;
    bool is_bounded = true;
    for (Index node = 0; node < calls.size(); ++node) {
      nodes_[node].error_bound =
          to_error_bound(certificate.get_bound(depths.rows[node].visits) / calls.rows[node].visits);
      is_bounded = is_bounded && nodes_[node].error_bound < unbounded_error;
    }
    return is_bounded;
  }

  /// Leaves each of `node_count` nodes without a bound.
  void clear_bounds(Index node_count) { nodes_.assign(node_count, {{}, {}, unbounded_error}); }

  RelativeErrorBound get_bound(Index node) const { return nodes_[node].error_bound; }

 private:
  struct Node {
    /// The node's entries of b + x R and of z R, and at first their rounding error.
    WideFloat total_inflow;
    WideFloat image;
    RelativeErrorBound error_bound;
  };

  Temporary<Node> nodes_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
