// The preconditions that several rules share, each with its refusal. A `check_` function returns
// the refused plan, or nothing if the precondition holds.
#pragma once

#include <cstddef>
#include <optional>

#include "../../../update/region.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Whether `source` has successors, and all of them are `target`.
template <class G>
bool leads_only_to(Draft<G>& draft, DraftBlock source, DraftBlock target) {
  const std::size_t count = draft.successor_count(source);
  for (std::size_t i = 0; i < count; ++i) {
    if (draft.target({source, i}) != target) return false;
  }
  return count != 0;
}

constexpr const char* get_plural_suffix(std::size_t count) { return count == 1 ? "" : "s"; }

/// `parameter` holds the position of `edge`, which does not exist.
template <class G>
Plan<G> refuse_position(Draft<G>& draft, const char* parameter, DraftEdge edge) {
  const std::size_t count = draft.successor_count(edge.source);
  return draft.refuse(Refusal::no_such_successor, "`{}` is {}, but block {} has {} successor{}",
                      parameter, edge.position, edge.source, count, get_plural_suffix(count));
}

/// `parameter` holds `block`, whose number of successors is not `expected`.
template <class G>
Plan<G> refuse_successor_count(Draft<G>& draft, const char* parameter, DraftBlock block,
                               const char* expected) {
  const std::size_t count = draft.successor_count(block);
  return draft.refuse(Refusal::pattern_mismatch, "`{}` (block {}) has {} successor{}, expected {}",
                      parameter, block, count, get_plural_suffix(count), expected);
}

/// `parameter` holds `value`, which is below `minimum`.
template <class G>
Plan<G> refuse_below_minimum(Draft<G>& draft, const char* parameter, std::size_t value,
                             std::size_t minimum) {
  return draft.refuse(Refusal::bad_argument, "`{}` is {}, expected at least {}", parameter, value,
                      minimum);
}

template <class G>
Plan<G> refuse_non_predecessor(Draft<G>& draft, const Region<G>& region, DraftBlock source) {
  return draft.refuse(Refusal::not_a_predecessor,
                      region.contains(source)
                          ? "`predecessors` has block {}, which would be copied with block {}"
                          : "`predecessors` has block {}, which has no edge to block {}",
                      source, region.head());
}

/// `parameter` lists the blocks of `region`, which `edge` enters at a block other than the head.
template <class G>
Plan<G> refuse_side_entry(Draft<G>& draft, const char* parameter, const Region<G>& region,
                          DraftEdge edge) {
  if (!draft.original(edge.source)) {
    return draft.refuse(Refusal::multiple_entries,
                        "`{}` has block {}, an entry of the function; only block {} may be entered",
                        parameter, draft.target(edge), region.head());
  }
  return draft.refuse(Refusal::multiple_entries,
                      "`{}` has block {}, a successor of block {}; only block {} may be entered",
                      parameter, draft.target(edge), edge.source, region.head());
}

/// `region` is entered only at its head, except from blocks that never run.
template <class G>
std::optional<Plan<G>> check_single_entry(Draft<G>& draft, const char* parameter,
                                          const Region<G>& region) {
  // Finding the side entries reads the predecessors of every block, and one block has none.
  if (region.blocks().size() == 1) return std::nullopt;
  for (const DraftEdge edge : region.side_entries()) {
    if (!draft.frequency(edge.source).is_zero()) {
      return refuse_side_entry(draft, parameter, region, edge);
    }
  }
  return std::nullopt;
}

/// `loop` has a single entry and a back edge.
template <class G>
std::optional<Plan<G>> check_loop(Draft<G>& draft, const Region<G>& loop) {
  if (auto refusal = check_single_entry(draft, "blocks", loop)) return refusal;
  if (!loop.back_edges().empty()) return std::nullopt;
  return draft.refuse(Refusal::pattern_mismatch,
                      "none of `blocks` has an edge to `header` (block {})", loop.head());
}

/// Also, `copy_count` copies of `loop` fit in a graph. `parameter` holds that count.
template <class G>
std::optional<Plan<G>> check_loop_copies(Draft<G>& draft, const Region<G>& loop,
                                         const char* parameter, std::size_t copy_count) {
  if (auto refusal = check_loop(draft, loop)) return refusal;
  const std::size_t max_count = max_blocks / loop.blocks().size();
  if (copy_count <= max_count) return std::nullopt;
  return draft.refuse(Refusal::bad_argument, "`{}` is {}, but at most {} copies fit in a graph",
                      parameter, copy_count, max_count);
}

/// Also, `exit` leaves `loop` from a block with another successor.
template <class G>
std::optional<Plan<G>> check_loop_exit(Draft<G>& draft, const Region<G>& loop, DraftEdge exit) {
  if (auto refusal = check_loop(draft, loop)) return refusal;
  if (!draft.has(exit)) return refuse_position(draft, "position", exit);
  if (!loop.contains(exit.source)) {
    return draft.refuse(Refusal::pattern_mismatch, "`test` (block {}) is not in the loop",
                        exit.source);
  }
  if (loop.contains(draft.target(exit))) {
    return draft.refuse(Refusal::pattern_mismatch,
                        "`position` is {}, but that successor (block {}) is in the loop",
                        exit.position, draft.target(exit));
  }
  if (draft.successor_count(exit.source) > 1) return std::nullopt;
  return refuse_successor_count(draft, "test", exit.source, "at least 2");
}

/// The other edge of a two-way branch.
constexpr DraftEdge get_sibling_edge(DraftEdge edge) {
  return {edge.source, edge.position == 0 ? 1U : 0U};
}

/// `loop`, which has passed `check_loop`, has one back edge, from a two-way branch that exits it.
template <class G>
std::optional<Plan<G>> check_counted_loop(Draft<G>& draft, const Region<G>& loop) {
  if (loop.back_edges().size() != 1) {
    return draft.refuse(Refusal::pattern_mismatch,
                        "`header` (block {}) has {} back edges, expected 1", loop.head(),
                        loop.back_edges().size());
  }
  const DraftEdge back_edge = loop.back_edges()[0];
  if (draft.successor_count(back_edge.source) == 2 &&
      !loop.contains(draft.target(get_sibling_edge(back_edge)))) {
    return std::nullopt;
  }
  return draft.refuse(
      Refusal::pattern_mismatch,
      "the latch of `blocks` (block {}) is not a two-way branch that exits the loop",
      back_edge.source);
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
