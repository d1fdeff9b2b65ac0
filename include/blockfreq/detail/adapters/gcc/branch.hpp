// The successors of a block and their weights, from GCC's probabilities and counts.
#pragma once

#include <cstdint>
#include <optional>

#include "../cursor_range.hpp"
#include "edge_counts.hpp"
#include "edges.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::gcc {

/// Decides where the weights of one block come from.
///
/// In a measured profile, the probabilities out of a block add up to less than 1 if a call in it
/// has exited, thrown or jumped without an edge. That flow gets an *implicit exit*: one more
/// successor, EXIT, after the real ones.
class Branch {
 public:
  explicit Branch(basic_block block) : block_(block) {
    if (ends_flow(block)) return;
    bool is_measured = has_reliable_count(block) && block->count.value() != 0;
    for (const edge_def* edge : get_real_edges(block->succs)) {
      ++edge_count_;
      has_normal_edge_ = has_normal_edge_ || !is_eh_or_abnormal(*edge);
      is_measured = is_measured && has_reliable_probability(*edge);
      if (edge->probability.initialized_p()) numerator_sum_ += edge->probability.value();
    }
    if (numerator_sum_ == 0 && has_initialized_probabilities() && ends_in_computed_goto(block)) {
      source_ = Source::target_counts;
    } else if (is_measured) {
      remainder_ = find_rounded_exit_count(block);
      if (remainder_) {
        source_ = Source::rounded_exit;
      } else {
        read_measured_profile();
      }
    } else {
      read_probabilities();
    }
  }

  /// Zero if flow ends in the block.
  unsigned get_real_edge_count() const { return edge_count_; }
  bool has_implicit_exit() const { return exit_weight_ != 0; }
  bool has_weights() const { return source_ != Source::none; }
  EdgeCursor get_edges() const { return EdgeCursor(edge_count_ == 0 ? nullptr : block_->succs); }

  bool has_initialized_probabilities() const {
    for (const edge_def* edge : get_real_edges(block_->succs)) {
      if (!edge->probability.initialized_p()) return false;
    }
    return true;
  }

  /// Whether the edge gets a part of an even split: EH and abnormal edges do only in a block that
  /// has no other edges.
  bool takes_even_share(const edge_def& edge) const {
    return !has_normal_edge_ || !is_eh_or_abnormal(edge);
  }

  /// A null `edge` is the implicit exit.
  std::uint64_t get_weight(const edge_def* edge) const {
    if (edge == nullptr) return exit_weight_;
    if (source_ == Source::target_counts) return get_unexplained_count(edge->dest);
    if (source_ == Source::rounded_exit) {
      return edge->probability.value() == 0 ? *remainder_ : block_->count.value() - *remainder_;
    }
    if (source_ == Source::edge_counts) {
      const std::optional<std::uint64_t> count = find_exact_count(*edge);
      return count ? *count : remainder_.value_or(get_rounded_count(*edge));
    }
    if (is_known(*edge)) return edge->probability.value() * scale_;
    return takes_even_share(*edge) ? get_missing_numerator() : 0;
  }

 private:
  enum class Source : std::uint8_t {
    none,
    probabilities,
    edge_counts,
    rounded_exit,
    target_counts
  };

  std::uint64_t get_missing_numerator() const {
    return numerator_sum_ < probability_denominator ? probability_denominator - numerator_sum_ : 0;
  }

  bool is_known(const edge_def& edge) const {
    return edge.probability.initialized_p() && !ignores_zeros_;
  }

  /// Edges without a probability share what the others leave.
  void read_probabilities() {
    ignores_zeros_ = numerator_sum_ == 0 && has_initialized_probabilities();
    std::uint64_t sharing_count = 0;
    for (const edge_def* edge : get_real_edges(block_->succs)) {
      if (!is_known(*edge) && takes_even_share(*edge)) ++sharing_count;
    }
    // Multiplying the known numerators, rather than dividing the rest, keeps every weight exact.
    scale_ = sharing_count == 0 ? 1 : sharing_count;
    // Where nothing tells the edges apart the block has no weights, so that `estimate` guesses.
    if (sharing_count != edge_count_) source_ = Source::probabilities;
  }

  void read_measured_profile() {
    const std::uint64_t block_count = block_->count.value();
    std::uint64_t count_sum = 0;
    unsigned inexact_count = 0;
    const edge_def* inexact_edge = nullptr;
    for (const edge_def* edge : get_real_edges(block_->succs)) {
      const std::optional<std::uint64_t> count = find_exact_count(*edge);
      count_sum = add_saturating(count_sum, count.value_or(0));
      if (count) continue;
      ++inexact_count;
      inexact_edge = edge;
    }
    const std::uint64_t missing_count = count_sum < block_count ? block_count - count_sum : 0;
    if (inexact_count == 1 && matches_probability(*inexact_edge, missing_count)) {
      remainder_ = missing_count;
    }
    const bool are_counts_exact = inexact_count == 0 || remainder_;
    const bool lacks_probability = get_missing_numerator() > max_numerator_error * edge_count_;
    // A block that is too hot for its probabilities can lose flow without a trace in them.
    const bool lacks_count = inexact_count == 0 && missing_count != 0 &&
                             block_count >= max_exact_count && block_->count.precise_p();
    const bool loses_flow = (lacks_count || (lacks_probability && !targets_receive_all_flow())) &&
                            has_call_that_may_not_return(block_);

    if (!loses_flow && numerator_sum_ == 0) return read_probabilities();
    const bool uses_counts =
        are_counts_exact || (inexact_count < edge_count_ && block_count >= probability_denominator);
    source_ = uses_counts ? Source::edge_counts : Source::probabilities;
    if (!loses_flow) return;
    if (inexact_count == 0) {
      exit_weight_ = missing_count;
    } else {
      exit_weight_ = scale_rounded(uses_counts ? block_count : probability_denominator,
                                   get_missing_numerator(), probability_denominator);
    }
  }

  /// Inlining a call that did not always return makes the lost flow explicit, and leaves the old
  /// probability on the edge after it.
  bool targets_receive_all_flow() const {
    std::uint64_t count_sum = 0;
    for (const edge_def* edge : get_real_edges(block_->succs)) {
      count_sum = add_saturating(count_sum, CountDeduction().deduce_from_target(*edge).value_or(0));
    }
    return count_sum >= block_->count.value();
  }

  static std::uint64_t add_saturating(std::uint64_t a, std::uint64_t b) {
    return b > UINT64_MAX - a ? UINT64_MAX : a + b;
  }

  basic_block block_;
  Source source_ = Source::none;
  unsigned edge_count_ = 0;
  bool has_normal_edge_ = false;
  /// Every probability is 0, which says as little as none.
  bool ignores_zeros_ = false;
  std::uint64_t numerator_sum_ = 0;
  std::uint64_t scale_ = 1;
  std::uint64_t exit_weight_ = 0;
  /// The count of the only edge whose count is not deduced from its target.
  std::optional<std::uint64_t> remainder_;
};

/// Visits the real edges of a branch and then its implicit exit, which is a null edge.
/// `read(branch, edge)` gives the element.
template <class Read>
class SuccessorCursor {
 public:
  SuccessorCursor(const Branch& branch, bool is_empty, Read read)
      : branch_(branch),
        edges_(branch.get_edges()),
        remaining_count_(
            is_empty ? 0 : branch.get_real_edge_count() + (branch.has_implicit_exit() ? 1 : 0)),
        read_(read) {}

  unsigned get_remaining_count() const { return remaining_count_; }
  bool is_done() const { return remaining_count_ == 0; }
  auto get() const { return read_(branch_, edges_.is_done() ? nullptr : edges_.get()); }
  void advance() {
    if (!edges_.is_done()) edges_.advance();
    --remaining_count_;
  }

 private:
  Branch branch_;
  EdgeCursor edges_;
  unsigned remaining_count_;
  Read read_;
};

inline auto get_successors(const ::function& body, basic_block block) {
  const auto read_target = [exit = EXIT_BLOCK_PTR_FOR_FN(&body)](const Branch& /*branch*/,
                                                                 const edge_def* edge) {
    return edge == nullptr ? exit : edge->dest;
  };
  return CursorRange(SuccessorCursor(Branch(block), /*is_empty=*/false, read_target));
}

inline auto get_weights(basic_block block) {
  const Branch branch(block);
  const auto read_weight = [](const Branch& self, const edge_def* edge) {
    return self.get_weight(edge);
  };
  return CursorRange(SuccessorCursor(branch, !branch.has_weights(), read_weight));
}

/// Visits the source of each edge that `get_successors` has into a block. For EXIT that takes a
/// walk over the whole function, to find the implicit exits.
class PredecessorCursor {
 public:
  PredecessorCursor(const ::function& body, basic_block block)
      : edges_(block->preds),
        exiting_block_(block->index == EXIT_BLOCK ? ENTRY_BLOCK_PTR_FOR_FN(&body) : nullptr) {
    skip_non_predecessors();
  }

  bool is_done() const { return edges_.is_done() && exiting_block_ == nullptr; }
  basic_block get() const { return edges_.is_done() ? exiting_block_ : edges_.get()->src; }
  void advance() {
    if (edges_.is_done()) {
      exiting_block_ = exiting_block_->next_bb;
    } else {
      edges_.advance();
    }
    skip_non_predecessors();
  }

 private:
  void skip_non_predecessors() {
    while (!edges_.is_done() && ends_flow(edges_.get()->src)) edges_.advance();
    if (!edges_.is_done()) return;
    while (exiting_block_ != nullptr && !Branch(exiting_block_).has_implicit_exit()) {
      exiting_block_ = exiting_block_->next_bb;
    }
  }

  EdgeCursor edges_;
  basic_block exiting_block_;
};

}  // namespace detail::gcc
BLOCKFREQ_END_NAMESPACE
