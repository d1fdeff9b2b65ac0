// Checks that a transformation has conserved flow, from the weights before and after it.
#pragma once

#include <optional>
#include <utility>

#include "../detail/verify/checked_propagation.hpp"
#include "../detail/verify/copy_map.hpp"
#include "../detail/verify/rounding_tolerance.hpp"
#include "../detail/verify/tolerance.hpp"
#include "../propagate.hpp"
#include "report.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// Checks that the frequencies of each block and its copies add up to the block's frequency before
/// a transformation. That finds weights that are consistent but describe other executions.
/// Construct it before the transformation, register the copies, and call `compare` afterwards.
/// Other new blocks, and blocks that were erased without a copy, are not checked. No call is a
/// failure.
template <class G>
class FlowCheck {
  using Index = detail::Index;
  using State = detail::ProfileState<G>;
  using WideFloat = detail::WideFloat;

 public:
  /// The host's type for a block.
  using Block = BlockOf<G>;

  /// `before` must be up to date for the graph before the transformation.
  explicit FlowCheck(Profile<G> before)
      : before_(std::move(before)),
        originals_(allocator(), state().storage().slot_count(), Original{}),
        copies_(allocator()),
        names_(allocator()) {}

  /// Counts the frequency of `copy` towards `original`, which must still exist and may be a copy
  /// itself. If `original` is neither known to the profile nor a copy, `copy` is not checked.
  void add_copy(Block copy, Block original) {
    const Index slot = find_original_slot(original);
    if (slot != detail::no_index && originals_[slot].name_index == detail::no_index) {
      names_.push_back(detail::Host<G>::name(original));
      originals_[slot].name_index = names_.size() - 1;
    }
    copies_.set_original_slot(copy, slot);
  }

  /// Excludes `block` and its copies, such as a test that the transformation removes or hoists.
  void exempt(Block block) {
    const Index slot = find_original_slot(block);
    if (slot != detail::no_index) originals_[slot].is_exempt = true;
  }

  /// Call it before `block` is destroyed, unless the traits have `generation`.
  void erase(Block block) { copies_.set_original_slot(block, detail::no_index); }

  /// Propagates `graph` with the options and entries of `before`, and reports each sum that differs
  /// by more than the relative `tolerance`, whose default follows from the host's precision as for
  /// `verify`. If no block is left to compare, it reports that.
  Report<Block> compare(const G& graph, std::optional<Ratio> tolerance = std::nullopt) const {
    return compare(graph, before_, tolerance);
  }

  /// Takes the options and entries from `kept` instead, for a transformation that has moved one of
  /// the entries given to `propagate_from`. The frequencies of `kept` are not used.
  Report<Block> compare(const G& graph, const Profile<G>& kept,
                        std::optional<Ratio> tolerance = std::nullopt) const {
    detail::ReportWriter<Block> report(allocator());
    const std::optional<Profile<G>> propagated = detail::propagate_for_check(
        "FlowCheck::compare", graph, state(), State::of(kept), nullptr, report);
    if (!propagated) return report.finish();
    const State& after = State::of(*propagated);
    const detail::Buffer<Sum> sums = sum_copies(graph, after);
    if (!tolerance) tolerance = compute_default_tolerance(graph, *propagated, sums);
    compare_sums(sums, detail::Tolerance(*tolerance, state().storage(), after.storage()), report);
    return report.finish();
  }

 private:
  struct Original {
    /// Set for a block that has copies, since it may be destroyed before they are compared.
    Index name_index = detail::no_index;
    bool is_exempt = false;
  };

  /// The blocks of the new graph that count towards one original.
  struct Sum {
    WideFloat frequency = WideFloat::zero();
    /// Empty if the original was erased.
    std::optional<Block> original;
    Index block_count = 0;
    bool is_approximate = false;
    bool has_unbounded_error = false;
  };

  const State& state() const { return State::of(before_); }
  Allocator allocator() const { return state().allocator(); }
  Index find_original_slot(Block block) const { return copies_.find_original_slot(state(), block); }

  /// The result is indexed by the slots of `before_`.
  detail::Buffer<Sum> sum_copies(const G& graph, const State& after) const {
    detail::Buffer<Sum> sums(allocator(), originals_.size(), Sum{});
    detail::Host<G>::for_each_block(graph, [&](Block block) {
      const Index original_slot = find_original_slot(block);
      if (original_slot == detail::no_index || originals_[original_slot].is_exempt) return;
      const Index slot = after.find(block);
      Sum& sum = sums[original_slot];
      sum.frequency += after.storage().get_flow(slot);
      sum.is_approximate |= after.storage().get_flags(slot).is_approximate;
      sum.has_unbounded_error |= detail::has_unbounded_error(after.storage(), slot);
      if (state().find(block) == original_slot) sum.original = block;
      ++sum.block_count;
    });
    return sums;
  }

  Ratio compute_default_tolerance(const G& graph, const Profile<G>& after,
                                  const detail::Buffer<Sum>& sums) const {
    if (!detail::has_narrow_weights<G>) return default_tolerance;
    const auto get_expected = [&](Block block) -> std::optional<BlockFrequency> {
      const Index slot = find_original_slot(block);
      if (slot == detail::no_index || sums[slot].block_count != 1) return std::nullopt;
      return state().storage().get_frequency(slot);
    };
    return detail::RoundingTolerance<G>(graph, after, allocator(), get_expected)
        .allow_changed_branches();
  }

  void compare_sums(const detail::Buffer<Sum>& sums, const detail::Tolerance& tolerance,
                    detail::ReportWriter<Block>& report) const {
    const detail::ProfileStorage& storage = state().storage();
    detail::Printed unbounded_count = 0;
    bool has_sum = false;
    for (Index slot = 0; slot < sums.size(); ++slot) {
      const Sum& sum = sums[slot];
      if (sum.block_count == 0) continue;
      has_sum = true;
      const bool is_approximate = sum.is_approximate || storage.get_flags(slot).is_approximate;
      if (sum.has_unbounded_error || detail::has_unbounded_error(storage, slot)) {
        ++unbounded_count;
      } else if (!tolerance.accepts(sum.frequency, storage.get_flow(slot), is_approximate)) {
        report_sum(slot, sum, report);
      }
    }
    detail::report_unbounded_blocks(report, unbounded_count);
    if (!has_sum && !sums.empty()) {
      report.add_message(Problem::not_compared,
                         "no block was compared: each is exempt, or is not in `graph` and has no "
                         "copy there");
    }
  }

  void report_sum(Index slot, const Sum& sum, detail::ReportWriter<Block>& report) const {
    const auto actual = detail::NumberAccess::round<BlockFrequency>(sum.frequency);
    const BlockFrequency expected = state().storage().get_frequency(slot);
    report.add_finding({Problem::not_conserved, sum.original, actual, expected}, [&] {
      const detail::ComparisonText values(actual, expected);
      const detail::BlockName name =
          sum.original ? detail::Host<G>::name(*sum.original) : names_[originals_[slot].name_index];
      const bool has_copies = sum.block_count > 1 || !sum.original;
      return detail::ReportLine::format(
          "block %s ran %s times, and now %s %s: probably %s", name.text, values.expected.c_str(),
          has_copies ? "with its copies" : "runs", values.actual.c_str(),
          has_copies ? "the weights do not share its flow among the copies"
                     : "the new weights of a branch before it are wrong");
    });
  }

  Profile<G> before_;
  /// Indexed by the slots of `before_`.
  detail::Buffer<Original> originals_;
  detail::CopyMap<G> copies_;
  detail::Buffer<detail::BlockName> names_;
};

BLOCKFREQ_END_NAMESPACE
