// Checks that a profile still agrees with the weights of its graph. See docs/checks.md.
#pragma once

#include <optional>

#include "detail/verify/checked_propagation.hpp"
#include "detail/verify/diagnosis.hpp"
#include "detail/verify/rounding_tolerance.hpp"
#include "propagate.hpp"
#include "verify/flow_check.hpp"
#include "verify/report.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// Compares `profile` with a new propagation of `graph` that has the same options and entries. It
/// reports unknown blocks, frequencies of erased blocks, and frequencies that differ by more than
/// the relative `tolerance`. By default that is `default_tolerance`, or more where the rounding of
/// the host's weights explains more. The report is `ok()` only if every block was compared. It is
/// never a failure, whatever the state of the graph. The propagation uses `workspace`, if that is
/// given.
template <class G>
Report<BlockOf<G>> verify(const G& graph, const Profile<G>& profile,
                          std::optional<Ratio> tolerance = std::nullopt,
                          Workspace* workspace = nullptr) {
  const auto& actual = detail::ProfileState<G>::of(profile);
  detail::ReportWriter<BlockOf<G>> report(actual.allocator());
  const std::optional<Profile<G>> propagated =
      detail::propagate_for_check("verify", graph, actual, actual, workspace, report);
  if (!propagated) return report.finish();
  const auto& expected = detail::ProfileState<G>::of(*propagated);
  detail::Tolerance limit(tolerance.value_or(default_tolerance), actual.storage(),
                          expected.storage());
  if (detail::do_profiles_agree(actual, expected, limit)) return report.finish();
  if constexpr (detail::has_narrow_weights<G>) {
    if (!tolerance) {
      const detail::RoundingTolerance<G> rounding(
          graph, *propagated, actual.allocator(),
          [&](BlockOf<G> block) -> std::optional<BlockFrequency> {
            const detail::Index slot = actual.find(block);
            if (slot == detail::no_index) return std::nullopt;
            return actual.storage().get_frequency(slot);
          });
      limit =
          detail::Tolerance(rounding.allow_all_branches(), actual.storage(), expected.storage());
      if (detail::do_profiles_agree(actual, expected, limit)) return report.finish();
    }
  }
  detail::Diagnosis<G>(graph, actual, expected, limit, report).report_differences();
  return report.finish();
}

BLOCKFREQ_END_NAMESPACE
