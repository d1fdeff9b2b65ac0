// The order of cold, throwing and aborting code, by which the edges of a branch are compared.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "../../estimate/heuristics.hpp"
#include "../support/buffer.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// What every path from a block or edge reaches, from the least cold to the coldest.
///
/// In a function that never returns, such as a `main` that calls `exit`, every path reaches
/// `unreachable`. The order keeps exceptions and immediate aborts rare there too.
enum class Coldness : std::uint8_t {
  none,
  cold,
  leads_to_throw,        ///< After further branches.
  leads_to_unreachable,  ///< After further branches or joins.
  unreachable,
  throws,
  never_taken,  ///< The edge itself is unreachable, as after a call that does not return.
};

/// Compares edges. Neither of the two indirect values is colder than the other.
constexpr Coldness get_rank(Coldness coldness) {
  return coldness == Coldness::leads_to_unreachable ? Coldness::leads_to_throw : coldness;
}

/// The coldness of a branch whose least cold edge has `coldness`.
constexpr Coldness make_indirect(Coldness coldness) {
  if (coldness == Coldness::throws) return Coldness::leads_to_throw;
  return (std::min)(coldness, Coldness::leads_to_unreachable);
}

/// The heuristic that explains a `coldness` other than `none`.
constexpr Heuristic get_heuristic(Coldness coldness) {
  if (coldness == Coldness::cold) return Heuristic::cold;
  return make_indirect(coldness) == Coldness::leads_to_throw ? Heuristic::throws
                                                             : Heuristic::unreachable;
}

/// The coldness of a block or edge with the hints `marks`, where `Heuristic::unreachable` means
/// `if_unreachable`.
constexpr Coldness get_marked_coldness(HeuristicSet marks, Coldness if_unreachable) {
  if (marks.empty()) return Coldness::none;
  const Coldness coldness = marks.contains(Heuristic::throws) ? Coldness::throws : Coldness::cold;
  return marks.contains(Heuristic::unreachable) ? (std::max)(coldness, if_unreachable) : coldness;
}

/// The heuristics that set a coldness. A chance of 1/2 or more disables `throws` or `unreachable`.
constexpr HeuristicSet get_enabled_coldness(const HeuristicTable& table) {
  HeuristicSet enabled = Heuristic::cold;
  for (const Heuristic heuristic : {Heuristic::throws, Heuristic::unreachable}) {
    if (table[heuristic] < BranchProbability::even()) enabled |= heuristic;
  }
  return enabled;
}

/// The coldness of the code behind a loop's exits, including exits from its inner loops.
class LoopExitColdness {
 public:
  /// Adds an exit that stays in the enclosing loops up to `target_depth`.
  constexpr void add_exit(Coldness coldness, Index target_depth) {
    Index& depth = min_target_depths_[static_cast<std::size_t>(make_indirect(coldness))];
    depth = (std::min)(depth, target_depth);
  }

  constexpr void merge(const LoopExitColdness& inner) {
    for (std::size_t i = 0; i < value_count; ++i) {
      add_exit(static_cast<Coldness>(i), inner.min_target_depths_[i]);
    }
  }

  /// The least coldness among the exits of this loop, which has `depth`. `none` if it has no exit.
  constexpr Coldness get_coldness(Index depth) const {
    for (std::size_t i = 0; i < value_count; ++i) {
      if (min_target_depths_[i] < depth) return static_cast<Coldness>(i);
    }
    return Coldness::none;
  }

 private:
  static constexpr std::size_t value_count = 4;

  /// By the results of `make_indirect`.
  Index min_target_depths_[value_count] = {no_index, no_index, no_index, no_index};
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
