// The propagation that both checks compare with. Whatever would make `propagate` fail becomes a
// finding instead.
#pragma once

#include <optional>
#include <utility>

#include "../../profile.hpp"
#include "../cfg/graph_reader.hpp"
#include "../propagate/make_profile.hpp"
#include "report_writer.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The policy of a GraphReader that adds each defect to a report.
template <class Block>
struct ReportDefects {
  static constexpr bool is_fatal = false;

  void report(const std::optional<Block>& block, const char* message) const {
    writer.add_finding({Problem::malformed_graph, block, {}, {}},
                       [&] { return ReportLine::format("%s", message); });
  }

  ReportWriter<Block>& writer;
};

/// Reports every defect of `graph` that would make `propagate` fail.
template <class G>
void validate_graph(const G& graph, Allocator allocator, ReportWriter<BlockOf<G>>& report) {
  Scratch scratch(allocator, nullptr);
  BlockIndex<G> index(allocator);
  const GraphReader<G, ReportDefects<BlockOf<G>>> reader(scratch, graph, index, {report});
  if (!report.empty() || reader.block_count() == 0) return;
  reader.get_entry_slot();
  reader.read_edges([](BlockOf<G> /*block*/, Index /*slot*/, Index successor_count, auto next) {
    for (Index i = 0; i < successor_count; ++i) next();
  });
}

/// Whether `graph` is valid and has the block numbers that `profile` knows. If not, `report` gets
/// the reason.
template <class G>
bool check_comparable(const G& graph, const ProfileState<G>& profile,
                      ReportWriter<BlockOf<G>>& report) {
  if constexpr (!valid_by_construction<G>) {
    validate_graph(graph, profile.allocator(), report);
    if (!report.empty()) return false;
  }
  if constexpr (Host<G>::has_epoch) {
    const bool has_blocks = Host<G>::has_blocks(graph) && profile.storage().slot_count() != 0;
    if (has_blocks && Host<G>::epoch(Host<G>::entry(graph)) != profile.epoch()) {
      report.add_message(Problem::renumbered,
                         "the blocks were renumbered without a Renumbering of the profile, or the "
                         "profile is that of another graph");
    }
  }
  return report.empty();
}

/// Propagates `graph` with the options and entries of `settings`, for a comparison with `profile`.
/// If that is not possible, the result is empty and `report` has the reason.
template <class G>
std::optional<Profile<G>> propagate_for_check(const char* function, const G& graph,
                                              const ProfileState<G>& profile,
                                              const ProfileState<G>& settings, Workspace* workspace,
                                              ReportWriter<BlockOf<G>>& report) {
  if (!check_comparable(graph, profile, report)) return std::nullopt;
  PropagationResult<G> result = try_propagate_like(function, graph, settings, workspace);
  if (result) return *std::move(result);
  report.add_message(
      Problem::not_compared,
      ReportLine::format("no block was compared: propagating `graph` gave the error %s",
                         name_of(result.get_error()))
          .text);
  return std::nullopt;
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
