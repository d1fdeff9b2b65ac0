// Decides whether two frequencies agree.
#pragma once

#include <algorithm>
#include <optional>

#include "../../numbers.hpp"
#include "../profile/profile_storage.hpp"
#include "report_writer.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Whether the approximate blocks have an error bound of at most 1e-6. Only
/// `Options::allow_unbounded_error` gives a profile without one.
inline bool has_usable_error_bound(const ProfileStorage& storage) {
  constexpr Ratio max_bound = *Ratio::fraction(1, 1'000'000);
  const std::optional<Ratio> bound = storage.get_error_bound();
  return bound && *bound <= max_bound;
}

/// A relative tolerance, which for approximate blocks is widened by the usable error bounds of both
/// profiles.
class Tolerance {
 public:
  Tolerance(Ratio tolerance, const ProfileStorage& first, const ProfileStorage& second)
      : exact_limit_(NumberAccess::widen(tolerance)),
        // A bound is relative to the true value, and doubling it covers the smaller of the two.
        approximate_limit_(exact_limit_ +
                           (get_bound(first) + get_bound(second)) * WideFloat::power_of_two(1)) {}

  bool accepts(WideFloat actual, WideFloat expected, bool is_approximate) const {
    const WideFloat limit = is_approximate ? approximate_limit_ : exact_limit_;
    return !((std::min)(actual, expected) * limit < absolute_difference(actual, expected));
  }

 private:
  static WideFloat get_bound(const ProfileStorage& storage) {
    return NumberAccess::widen(has_usable_error_bound(storage) ? *storage.get_error_bound()
                                                               : Ratio());
  }

  WideFloat exact_limit_;
  WideFloat approximate_limit_;
};

/// Whether the frequency in `slot` is approximate without a usable error bound. It is then no
/// evidence for or against another value.
inline bool has_unbounded_error(const ProfileStorage& storage, Index slot) {
  return !has_usable_error_bound(storage) && storage.get_flags(slot).is_approximate;
}

template <class Block>
void report_unbounded_blocks(ReportWriter<Block>& report, Printed block_count) {
  if (block_count == 0) return;
  report.add_message(Problem::not_compared,
                     ReportLine::format("blocks that were not compared, because their frequencies "
                                        "are approximate without an error bound below 1e-6: %llu",
                                        block_count)
                         .text);
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
