// A call graph as it was given, with its functions numbered.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "../../numbers.hpp"
#include "../numeric/weight_normalizer.hpp"
#include "../support/buffer.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The contents of a `CallGraph`. A function is named by its slot in `functions`.
struct CallList {
  /// What is known of a function's entries, apart from its calls in this list.
  struct Function {
    WideFloat root_count = WideFloat::zero();
    std::uint64_t fixed_count = 0;
    bool is_fixed = false;
    bool is_known_root = false;
    bool is_unknown_root = false;

    /// The entries that do not come from a counted call.
    WideFloat get_outside_entries() const {
      return is_fixed ? WideFloat::of(fixed_count) : root_count;
    }
  };

  /// The bits of a frequency, or `unknown_frequency`.
  using EncodedFrequency = std::uint64_t;
  static constexpr EncodedFrequency unknown_frequency = UINT64_MAX;

  static EncodedFrequency encode(std::optional<BlockFrequency> frequency) {
    return frequency ? frequency->bits() : unknown_frequency;
  }

  struct DirectCall {
    EncodedFrequency frequency;
    Index caller;
    Index callee;
  };

  /// Its targets follow those of the indirect call before it.
  struct IndirectCall {
    EncodedFrequency frequency;
    std::uint64_t other_weight;
    Index caller;
    Index targets_end;
  };

  struct Target {
    std::uint64_t weight;
    Index callee;
  };

  explicit CallList(Allocator allocator)
      : functions(allocator),
        direct_calls(allocator),
        indirect_calls(allocator),
        targets(allocator) {}

  std::size_t get_call_count() const { return std::size_t{direct_calls.size()} + targets.size(); }

  /// Calls `visit(caller, callee, rate, is_known)`. The rate is in calls per entry of the caller;
  /// if it is not known, it only tells whether the call can happen.
  template <class Visit>
  void for_each_call(bool zero_is_rare, Visit&& visit) const {
    const auto get_rate = [](EncodedFrequency frequency) {
      return frequency == unknown_frequency ? WideFloat::one() : packed::unpack(frequency);
    };
    for (const DirectCall& call : direct_calls) {
      visit(call.caller, call.callee, get_rate(call.frequency),
            call.frequency != unknown_frequency);
    }
    Index first_target = 0;
    for (const IndirectCall& call : indirect_calls) {
      const ArrayView<const Target> callees = targets.span(first_target, call.targets_end);
      first_target = call.targets_end;
      if (callees.empty()) continue;
      WeightNormalizer normalizer;
      for (const Target& target : callees) normalizer.add(target.weight);
      if (call.other_weight != 0) normalizer.add(call.other_weight);
      normalizer.finish(zero_is_rare);
      for (const Target& target : callees) {
        visit(call.caller, target.callee,
              get_rate(call.frequency) * normalizer.probability(target.weight),
              call.frequency != unknown_frequency);
      }
    }
  }

  Buffer<Function> functions;
  Buffer<DirectCall> direct_calls;
  Buffer<IndirectCall> indirect_calls;
  Buffer<Target> targets;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
