// Recovers the integer edge counts of a measured profile.
//
// GCC keeps a 60-bit count for each block, but only a 27-bit probability for each edge. Below
// `max_exact_count` their product rounds to the edge's count. Above it the probability has lost
// bits, and a loop of 10^9 iterations has an exit probability of 0, so the count is deduced from
// flow conservation at the neighbouring blocks. A count is used only if it rounds to the edge's
// probability: a pass may have changed that and left the counts alone.
#pragma once

#include <cstdint>
#include <optional>

#include "edges.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::gcc {

/// How far a numerator may be from the quotient of the counts, after GCC's arithmetic or ours.
inline constexpr std::uint64_t max_numerator_error = 2;
inline constexpr std::uint64_t max_exact_count =
    probability_denominator / (2 * max_numerator_error);

inline bool has_reliable_count(basic_block block) {
  return block->count.initialized_p() && block->count.reliable_p();
}

inline bool has_reliable_probability(const edge_def& edge) {
  return edge.probability.initialized_p() && edge.probability.reliable_p();
}

/// Returns `value * numerator / denominator`, rounded to the nearest.
inline std::uint64_t scale_rounded(std::uint64_t value, std::uint64_t numerator,
                                   std::uint64_t denominator) {
  std::uint64_t result = 0;
  safe_scale_64bit(value, numerator, denominator, &result);
  return result;
}

/// The source's count times the edge's probability; 0 if either is uninitialized.
inline std::uint64_t get_rounded_count(const edge_def& edge) {
  if (!edge.src->count.initialized_p() || !edge.probability.initialized_p()) return 0;
  return scale_rounded(edge.src->count.value(), edge.probability.value(), probability_denominator);
}

/// Whether the edge's probability is `count` over the source's count, which is positive.
inline bool matches_probability(const edge_def& edge, std::uint64_t count) {
  const std::uint64_t source_count = edge.src->count.value();
  const std::uint64_t numerator = edge.probability.value();
  if (count > source_count || (count == 0 && numerator != 0)) return false;
  const std::uint64_t expected = scale_rounded(count, probability_denominator, source_count);
  return expected <= numerator + max_numerator_error && numerator <= expected + max_numerator_error;
}

/// Deduces one edge's count from those of the blocks around it. It visits a bounded number of
/// edges, which bounds its time and the depth of its recursion.
class CountDeduction {
 public:
  /// The target's count minus the counts of its other incoming edges. Empty if one is unknown.
  std::optional<std::uint64_t> deduce_from_target(const edge_def& edge) {
    // The count of EXIT includes the calls that did not return.
    if (edge.dest->index == EXIT_BLOCK) return std::nullopt;
    return subtract_siblings(edge.dest, edge.dest->preds, edge,
                             &CountDeduction::deduce_from_source);
  }

 private:
  using Deduce = std::optional<std::uint64_t> (CountDeduction::*)(const edge_def&);

  std::optional<std::uint64_t> deduce_from_source(const edge_def& edge) {
    if (!has_reliable_count(edge.src)) return std::nullopt;
    if (edge.src->count.value() == 0) return 0;
    if (!has_reliable_probability(edge) || ends_in_computed_goto(edge.src)) return std::nullopt;
    if (edge.src->count.value() < max_exact_count) return get_rounded_count(edge);
    const std::optional<std::uint64_t> count =
        subtract_siblings(edge.src, edge.src->succs, edge, &CountDeduction::deduce_from_target);
    return count && matches_probability(edge, *count) ? count : std::nullopt;
  }

  std::optional<std::uint64_t> subtract_siblings(basic_block block, const vec<::edge, va_gc>* edges,
                                                 const edge_def& edge, Deduce deduce) {
    if (!has_reliable_count(block) || edges->length() > edge_budget_) return std::nullopt;
    edge_budget_ -= edges->length();
    std::uint64_t remainder = block->count.value();
    for (const edge_def* sibling : get_real_edges(edges)) {
      if (sibling == &edge) continue;
      const std::optional<std::uint64_t> count = (this->*deduce)(*sibling);
      if (!count || *count > remainder) return std::nullopt;
      remainder -= *count;
    }
    return remainder;
  }

  unsigned edge_budget_ = 256;
};

/// The edge's count, or empty if it cannot be recovered. The source's count must be positive.
inline std::optional<std::uint64_t> find_exact_count(const edge_def& edge) {
  const std::optional<std::uint64_t> count = edge.src->count.value() < max_exact_count
                                                 ? get_rounded_count(edge)
                                                 : CountDeduction().deduce_from_target(edge);
  return count && matches_probability(edge, *count) ? count : std::nullopt;
}

/// The count of a loop's exit whose probability has rounded to 0, if `block` is the loop's last
/// test. Passes compute new block counts from probabilities, so the blocks after such a loop end up
/// with the count 0. But if the test runs as often as the header, all that entered the loop must
/// leave here.
inline std::optional<std::uint64_t> find_rounded_exit_count(basic_block block) {
  const std::uint64_t block_count = block->count.value();
  if (block_count < probability_denominator || EDGE_COUNT(block->succs) != 2) return std::nullopt;
  const unsigned exit_index = EDGE_SUCC(block, 0)->probability.value() == 0 ? 0 : 1;
  const edge_def* const exit_edge = EDGE_SUCC(block, exit_index);
  const edge_def* back_edge = EDGE_SUCC(block, 1 - exit_index);
  if (exit_edge->probability.value() != 0 || is_eh_or_abnormal(*exit_edge) || is_fake(*exit_edge))
    return std::nullopt;
  basic_block latch = back_edge->dest;
  if (single_pred_p(latch) && single_succ_p(latch) && !has_call_that_may_not_return(latch)) {
    back_edge = single_succ_edge(latch);
  }
  if (back_edge->dest->count.value() != block_count) return std::nullopt;
  const std::uint64_t exit_count =
      block_count - CountDeduction().deduce_from_target(*back_edge).value_or(block_count);
  if (exit_count == 0 || !matches_probability(*exit_edge, exit_count)) return std::nullopt;
  return exit_count;
}

/// The count of ENTRY, less what GCC adds to it for flow that it cannot instrument: each computed
/// goto and each second return of `setjmp`.
inline profile_count get_entry_count(const ::function& body) {
  basic_block entry = ENTRY_BLOCK_PTR_FOR_FN(&body);
  if (!has_reliable_count(entry) || !single_succ_p(entry)) return entry->count;
  const std::optional<std::uint64_t> count =
      CountDeduction().deduce_from_target(*single_succ_edge(entry));
  if (!count || *count == 0 || *count >= entry->count.value()) return entry->count;
  return profile_count::from_gcov_type(static_cast<gcov_type>(*count), entry->count.quality());
}

/// The part of the block's count that its incoming edges do not account for. GCC cannot instrument
/// the edges of a computed goto and gives them probability 0, so this is what they carried.
inline std::uint64_t get_unexplained_count(basic_block block) {
  if (!block->count.initialized_p()) return 0;
  std::uint64_t remainder = block->count.value();
  for (const edge_def* edge : get_real_edges(block->preds)) {
    if ((edge->flags & EDGE_ABNORMAL) != 0) continue;
    std::uint64_t count = get_rounded_count(*edge);
    if (count > remainder) count = remainder;
    remainder -= count;
  }
  return remainder;
}

}  // namespace detail::gcc
BLOCKFREQ_END_NAMESPACE
