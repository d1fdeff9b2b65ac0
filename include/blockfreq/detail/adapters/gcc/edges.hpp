// Classifies GCC's edges, and iterates over those that carry flow.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../cursor_range.hpp"
#include "statements.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::gcc {

/// A `profile_probability` is a multiple of 2^-`probability_bits`.
inline constexpr int probability_bits = 27;
inline constexpr std::uint32_t probability_denominator = std::uint32_t{1} << probability_bits;

/// Passes add and remove fake edges temporarily, and they must not change any frequency.
inline bool is_fake(const edge_def& edge) { return (edge.flags & EDGE_FAKE) != 0; }

/// An exception, a computed or non-local jump, or a sibling call.
inline bool is_eh_or_abnormal(const edge_def& edge) {
  return (edge.flags & (EDGE_EH | EDGE_ABNORMAL)) != 0;
}

/// Visits the edges of a vector that are not fake.
class EdgeCursor {
 public:
  explicit EdgeCursor(const vec<::edge, va_gc>* edges)
      : current_(edges == nullptr ? nullptr : edges->begin()),
        end_(edges == nullptr ? nullptr : edges->end()) {
    skip_fake_edges();
  }

  bool is_done() const { return current_ == end_; }
  edge_def* get() const { return *current_; }
  void advance() {
    ++current_;
    skip_fake_edges();
  }

 private:
  void skip_fake_edges() {
    while (current_ != end_ && is_fake(**current_)) ++current_;
  }

  const ::edge* current_;
  const ::edge* end_;
};

inline CursorRange<EdgeCursor> get_real_edges(const vec<::edge, va_gc>* edges) {
  return CursorRange(EdgeCursor(edges));
}

/// The real edge at `successor_index`, or null if the block has fewer.
inline const edge_def* find_real_edge(basic_block block, std::size_t successor_index) {
  // Fake edges leave calls and loops, so a wide switch has none to skip.
  constexpr unsigned min_switch_size = 16;
  if (EDGE_COUNT(block->succs) >= min_switch_size && successor_index < EDGE_COUNT(block->succs)) {
    return EDGE_SUCC(block, static_cast<unsigned>(successor_index));
  }
  for (const edge_def* edge : get_real_edges(block->succs)) {
    if (successor_index-- == 0) return edge;
  }
  return nullptr;
}

/// Whether the block has no successors, or ends in a call that does not return and that GCC says
/// never throws or jumps. Read as weights, those zeros would split its flow among the handlers.
inline bool ends_flow(basic_block block) {
  bool has_edges = false;
  for (const edge_def* edge : get_real_edges(block->succs)) {
    // An uninitialized probability does not have the value 0.
    if (!is_eh_or_abnormal(*edge) || edge->probability.value() != 0) return false;
    has_edges = true;
  }
  return !has_edges || !ends_in_computed_goto(block);
}

}  // namespace detail::gcc
BLOCKFREQ_END_NAMESPACE
