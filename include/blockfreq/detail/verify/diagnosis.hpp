// Compares a profile with a new propagation, and explains the differences.
//
// One missed update makes the frequencies of all blocks downstream wrong, but each of those still
// equals its inflow. So the cause lies at the wrong blocks that differ from their inflow.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "../../profile.hpp"
#include "report_writer.hpp"
#include "tolerance.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Whether two profiles know the same blocks and agree on all of them. It does not read the graph,
/// which may take far more memory than they do.
template <class G>
bool do_profiles_agree(const ProfileState<G>& actual_state, const ProfileState<G>& expected_state,
                       const Tolerance& tolerance) {
  const ProfileStorage& actual = actual_state.storage();
  const ProfileStorage& expected = expected_state.storage();
  if (!has_usable_error_bound(expected)) return false;
  Index unmatched_count = 0;
  actual.for_each_frequency([&](Index /*slot*/, BlockFrequency /*value*/) { ++unmatched_count; });
  for (Index slot = 0; slot < expected.slot_count(); ++slot) {
    if (!expected.contains(slot)) continue;
    Index actual_slot = slot;
    if constexpr (!Host<G>::numbered) {
      actual_slot = actual_state.index().find(expected_state.index().key(slot));
    }
    if (!actual.contains(actual_slot)) return false;
    if (actual.get_generation(actual_slot) != expected.get_generation(slot)) return false;
    --unmatched_count;
    if (actual.get_frequency(actual_slot) == expected.get_frequency(slot)) continue;
    const bool is_approximate =
        actual.get_flags(actual_slot).is_approximate || expected.get_flags(slot).is_approximate;
    if (!tolerance.accepts(actual.get_flow(actual_slot), expected.get_flow(slot), is_approximate)) {
      return false;
    }
  }
  return unmatched_count == 0;
}

/// The number or address of the block in `slot`, which may have been freed.
template <class G>
BlockName format_slot([[maybe_unused]] const ProfileState<G>& profile, Index slot) {
  if constexpr (Host<G>::numbered) {
    return BlockName::format("%llu", Printed{slot});
  } else if constexpr (std::is_pointer_v<BlockOf<G>>) {
    return BlockName::format("%p", static_cast<const void*>(profile.index().key(slot)));
  } else {
    return BlockName::format("%lld", static_cast<long long>(profile.index().key(slot)));
  }
}

/// Reports each difference between the profile `actual` and `expected`, which is a new propagation
/// of `graph`, with its likely cause.
template <class G>
class Diagnosis {
  using Block = BlockOf<G>;

 public:
  Diagnosis(const G& graph, const ProfileState<G>& actual, const ProfileState<G>& expected,
            const Tolerance& tolerance, ReportWriter<Block>& report)
      : graph_(graph),
        actual_(actual),
        expected_(expected),
        tolerance_(tolerance),
        report_(report),
        records_(actual.allocator(), expected.storage().slot_count(), Record{}) {}

  BLOCKFREQ_COLD void report_differences() {
    Buffer<bool> is_in_graph(actual_.allocator(), actual_.storage().slot_count(), false);
    Host<G>::for_each_block(graph_, [&](Block block) {
      const Index slot = actual_.find(block);
      if (slot != no_index) is_in_graph[slot] = true;
      compare_block(block, slot);
    });
    for (Index slot = 0; slot < is_in_graph.size(); ++slot) {
      if (!is_in_graph[slot] && actual_.storage().contains(slot)) report_erased_block(slot);
    }
    add_entry_flows();
    Host<G>::for_each_block(graph_, [&](Block block) { add_outflows(block); });
    Host<G>::for_each_block(graph_, [&](Block block) { score_predecessor(block); });
    for (const Problem problem : {Problem::unbalanced, Problem::downstream}) {
      Host<G>::for_each_block(graph_, [&](Block block) {
        const Record& record = get_record(block);
        if (record.is_wrong && is_balanced(record) == (problem == Problem::downstream)) {
          report_wrong_frequency(block, problem);
        }
      });
    }
    report_unbounded_blocks(report_, unbounded_count_);
  }

 private:
  struct Record {
    /// For an unknown block, this is the expected frequency.
    WideFloat actual = WideFloat::zero();
    WideFloat expected = WideFloat::zero();
    /// The sum of the incoming edges under the actual frequencies.
    WideFloat inflow = WideFloat::zero();
    /// The predecessor whose edges most likely changed, and its score.
    std::optional<Block> changed_predecessor;
    Index predecessor_score = 0;
    bool is_wrong = false;
    bool is_endless = false;
    bool is_approximate = false;
    /// A successor has the right frequency but a wrong inflow, so the error starts at this block.
    bool unbalances_correct_successor = false;
  };

  Record& get_record(Block block) { return records_[expected_.find(block)]; }

  /// The edges of an endless region need not conserve flow.
  bool is_balanced(const Record& record) const {
    return record.is_endless ||
           tolerance_.accepts(record.actual, record.inflow, record.is_approximate);
  }

  BLOCKFREQ_COLD void compare_block(Block block, Index actual_slot) {
    const Index slot = expected_.find(block);
    const BlockFlags flags = expected_.storage().get_flags(slot);
    Record& record = records_[slot];
    record.actual = record.expected = expected_.storage().get_flow(slot);
    record.is_endless = flags.endless_region != no_index;
    if (actual_slot == no_index) return report_unknown_block(block, slot);
    record.actual = actual_.storage().get_flow(actual_slot);
    record.is_approximate =
        flags.is_approximate || actual_.storage().get_flags(actual_slot).is_approximate;
    if (has_unbounded_error(expected_.storage(), slot)) {
      ++unbounded_count_;
    } else {
      record.is_wrong = !tolerance_.accepts(record.actual, record.expected, record.is_approximate);
    }
  }

  BLOCKFREQ_COLD void report_unknown_block(Block block, Index expected_slot) {
    const BlockFrequency expected = expected_.storage().get_frequency(expected_slot);
    report_.add_finding({Problem::unknown_block, block, {}, expected}, [&] {
      return ReportLine::format(
          "block %s is unknown but should be %s: it was added without an update",
          Host<G>::name(block).text, to_text(expected).c_str());
    });
  }

  BLOCKFREQ_COLD void report_erased_block(Index actual_slot) {
    const BlockFrequency actual = actual_.storage().get_frequency(actual_slot);
    report_.add_finding({Problem::erased_block, {}, actual, {}}, [&] {
      return ReportLine::format(
          "block %s is not in the graph but still has %s: it was erased without an update",
          format_slot(actual_, actual_slot).text, to_text(actual).c_str());
    });
  }

  BLOCKFREQ_COLD void add_entry_flows() {
    const auto entries = expected_.storage().get_entries();
    if (entries.empty()) {
      if (Host<G>::has_blocks(graph_)) get_record(Host<G>::entry(graph_)).inflow = WideFloat::one();
      return;
    }
    WeightNormalizer normalizer;
    for (const WeightedEntry entry : entries) normalizer.add(entry.weight);
    normalizer.finish(expected_.options().zero_is_rare);
    for (const WeightedEntry entry : entries) {
      records_[entry.slot].inflow += normalizer.probability(entry.weight);
    }
  }

  BLOCKFREQ_COLD void add_outflows(Block block) {
    const WideFloat frequency = get_record(block).actual;
    expected_.for_each_flow(graph_, block, expected_.find(block), [&](const auto& edge) {
      // The zero-weight exits of an endless region carry flow with a probability of 0.
      get_record(edge.target).inflow +=
          edge.probability.is_zero() ? edge.flow : frequency * edge.probability;
    });
  }

  /// A branch whose weights changed unbalances several successors, so each raises its score.
  BLOCKFREQ_COLD void score_predecessor(Block block) {
    Index score = Host<G>::successor_count(graph_, block) > 1 ? 1 : 0;
    Host<G>::for_each_edge(graph_, block, [&](std::size_t, Block target, std::uint64_t) {
      if (is_balanced(get_record(target))) return;
      if (get_record(target).is_wrong) {
        score += 2;
      } else {
        get_record(block).unbalances_correct_successor = true;
      }
    });
    Host<G>::for_each_edge(graph_, block, [&](std::size_t, Block target, std::uint64_t) {
      Record& successor = get_record(target);
      if (successor.predecessor_score >= score) return;
      successor.predecessor_score = score;
      successor.changed_predecessor = block;
    });
  }

  /// Null if the cause is `record.changed_predecessor`.
  const char* get_likely_cause(const Record& record) const {
    if (actual_.is_stale()) return "a rule changed flow, and propagate_again has not been called";
    if (record.is_endless) return "its endless region, or the flow into it, has changed";
    if (is_balanced(record)) return "the flow before it has changed";
    if (record.inflow.is_zero()) return "the edges into it were removed or retargeted";
    if (record.unbalances_correct_successor || !record.changed_predecessor) {
      return "it was copied, or its predecessors changed, without an update";
    }
    return nullptr;
  }

  ReportLine format_likely_cause(const Record& record) const {
    if (const char* const cause = get_likely_cause(record)) return ReportLine::format("%s", cause);
    return ReportLine::format("the weights or successors of block %s changed without an update",
                              Host<G>::name(*record.changed_predecessor).text);
  }

  BLOCKFREQ_COLD void report_wrong_frequency(Block block, Problem problem) {
    const Record& record = get_record(block);
    const auto actual = NumberAccess::round<BlockFrequency>(record.actual);
    const auto expected = NumberAccess::round<BlockFrequency>(record.expected);
    report_.add_finding({problem, block, actual, expected}, [&] {
      const ComparisonText values(actual, expected);
      return ReportLine::format("block %s has %s but should have %s: probably %.200s",
                                Host<G>::name(block).text, values.actual.c_str(),
                                values.expected.c_str(), format_likely_cause(record).text);
    });
  }

  const G& graph_;
  const ProfileState<G>& actual_;
  const ProfileState<G>& expected_;
  const Tolerance& tolerance_;
  ReportWriter<Block>& report_;
  /// Indexed by the slots of `expected_`.
  Buffer<Record> records_;
  Printed unbounded_count_ = 0;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
