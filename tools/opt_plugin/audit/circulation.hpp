// Decides whether a network has a circulation within real-valued bounds on its arcs.
#pragma once

#include <blockfreq/detail/counts/flow_balancer.hpp>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace opt_plugin {

/// Scales the bounds to integers for the library's solver.
class Circulation {
  using Index = blockfreq::detail::Index;
  using Balancer = blockfreq::detail::FlowBalancer;

 public:
  static constexpr double unbounded = std::numeric_limits<double>::infinity();

  explicit Circulation(std::size_t vertex_count)
      : vertex_count_(static_cast<Index>(vertex_count)) {}

  void add_arc(std::size_t source, std::size_t target, double lower, double upper) {
    arcs_.push_back({static_cast<Index>(source), static_cast<Index>(target)});
    bounds_.push_back({lower, upper});
    lower_sum_ += lower;
  }

  /// True only if that is certain: bounds are rounded outwards.
  bool is_infeasible() const {
    if (lower_sum_ == 0 || !std::isfinite(lower_sum_)) return false;
    // No arc needs to carry more than the sum of all lower bounds, which becomes less than 2^61.
    const int shift = 60 - std::ilogb(lower_sum_);
    blockfreq::detail::Scratch scratch(blockfreq::Allocator(), nullptr);
    Balancer balancer(scratch, vertex_count_, {arcs_.data(), arcs_.data() + arcs_.size()});
    for (Index arc = 0; arc < arcs_.size(); ++arc) {
      const double lower = std::floor(std::ldexp(bounds_[arc].lower, shift));
      const double upper = std::fmin(std::ceil(std::ldexp(bounds_[arc].upper, shift)), 0x1p62);
      balancer.set_arc(arc, 0, static_cast<std::uint64_t>(lower),
                       static_cast<std::uint64_t>(upper));
    }
    return !balancer.balance();
  }

 private:
  struct Bounds {
    double lower;
    double upper;
  };

  Index vertex_count_;
  std::vector<blockfreq::detail::FlowArc> arcs_;
  std::vector<Bounds> bounds_;
  double lower_sum_ = 0;
};

}  // namespace opt_plugin
