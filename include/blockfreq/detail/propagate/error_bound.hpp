// The error bound of a profile with iterated regions.
#pragma once

#include <optional>

#include "../linear/solver_context.hpp"
#include "../profile/profile_storage.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The error bound of a profile whose iterated regions have bounds that add up to `region_error`.
///
/// A region that is off by a factor acts like one block whose probabilities are off by that factor.
/// By the Markov chain tree theorem that changes any frequency by at most twice as much. The
/// region's own error adds to that, and the scaling of endless regions can double the sum. The
/// constant covers the rounding of the direct stages.
constexpr WideFloat get_profile_error_bound(WideFloat region_error) {
  return region_error * WideFloat::of(8) + WideFloat::power_of_two(-40);
}

/// Whether `storage` has the error bound, below 1e-6, that the default options guarantee.
constexpr bool has_guaranteed_error_bound(const ProfileStorage& storage) {
  const std::optional<Ratio> bound = storage.get_error_bound();
  return bound && NumberAccess::widen(*bound) < get_profile_error_bound(SolverContext::max_error);
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
