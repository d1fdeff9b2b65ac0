// The a posteriori error bound that iterated regions and recursive components share.
//
// The error e of an approximate solution of x = b + x P obeys e = r + e P, where r is the residual.
// Any z > 0 with z >= |r| + z P shows that the spectral radius of P is below 1, and is at least
// |e|. A candidate for z is only checked, so it need not be accurate: if it exceeds its own image
// under P at every node, some multiple of it satisfies the inequality.
#pragma once

#include <algorithm>

#include "linear_system.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Checks a candidate z one node at a time, and finds the multiple of it that bounds the error.
class ErrorCertificate {
 public:
  /// `candidate` is z at a node. `image` and `residual` are upper bounds on z P and on |r| there,
  /// rounding errors included.
  constexpr void add_node(WideFloat candidate, WideFloat image, WideFloat residual) {
    is_valid_ = is_valid_ && try_subtract(candidate, image);
    if (is_valid_) scale_ = (std::max)(scale_, residual / candidate);
  }

  /// Whether the candidate passed at every node so far.
  constexpr bool is_valid() const { return is_valid_; }

  /// A bound on the error at a node where z is `candidate`, once every node was added. The bound
  /// is proportional to `candidate`, so passing z / x gives a relative one.
  constexpr WideFloat get_bound(WideFloat candidate) const {
    BLOCKFREQ_ASSERT(is_valid_);
    return scale_ * candidate;
  }

 private:
  WideFloat scale_ = WideFloat::zero();
  bool is_valid_ = true;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
