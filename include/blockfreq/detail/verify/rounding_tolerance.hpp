// The default tolerance of the checks, derived from the precision of the host's weights.
//
// A kept profile follows from unrounded probabilities, and the host stores rounded ones. Two bounds
// limit the difference that this can cause:
//
// - Forward. By the Markov chain tree theorem a frequency is a quotient of two sums of products
//   with one probability of each block. If the probabilities of block `b` have a relative error of
//   at most `e[b]`, a frequency changes by a factor of at most the product of all `(1 + e[b])^2`.
// - Backward. The residual of a block's flow equation is at most the sum, over all branches, of the
//   branch's frequency times the absolute error of its probabilities.
//
// The forward bound is the tolerance. A probability near the host's resolution makes it large or
// infinite, so a residual above the backward bound lowers it until that residual is reported.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "../../profile.hpp"
#include "../../verify/report.hpp"
#include "../cfg/block_index.hpp"
#include "../cfg/host.hpp"
#include "../support/buffer.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Whether storing weights in a `G` can round them by enough to exceed `default_tolerance`.
template <class G>
inline constexpr bool has_narrow_weights =
    Host<G>::probability_bits != 0 || Host<G>::weight_bits < 64;

/// Upper bounds on how far storing has moved the probabilities of one block.
struct RoundingError {
  WideFloat absolute = WideFloat::zero();
  /// Empty if a probability is within the resolution of 0, so that any smaller value rounds to it.
  std::optional<WideFloat> relative = WideFloat::zero();
};

template <class G>
RoundingError get_rounding_error(const G& graph, typename Host<G>::Block block) {
  WideFloat total = WideFloat::zero();
  std::uint64_t min_weight = UINT64_MAX;
  std::uint64_t max_weight = 0;
  std::uint64_t positive_count = 0;
  Host<G>::for_each_edge(graph, block, [&](std::size_t, auto, std::uint64_t weight) {
    if (weight == 0) return;
    total += WideFloat::of(weight);
    min_weight = (std::min)(min_weight, weight);
    max_weight = (std::max)(max_weight, weight);
    ++positive_count;
  });
  // Storing keeps a zero weight zero, so a single positive weight is exact.
  if (positive_count < 2) return {};

  const WideFloat one = WideFloat::one();
  const WideFloat min_probability = WideFloat::of(min_weight) / total;
  const WideFloat max_probability = WideFloat::of(max_weight) / total;
  constexpr bool stores_probabilities = Host<G>::probability_bits != 0;
  const WideFloat resolution =
      stores_probabilities
          ? WideFloat::power_of_two(-Host<G>::probability_bits)
          : max_probability / WideFloat::of(UINT64_MAX >> (64 - Host<G>::weight_bits));
  // Each edge is rounded, and then normalised by a sum that holds the rounding of all edges.
  const WideFloat edge_count = WideFloat::of(positive_count);
  const WideFloat min_edge_error = resolution * (one + edge_count * min_probability);

  RoundingError error{resolution * (one + edge_count), std::nullopt};
  if (min_edge_error < min_probability) {
    error.relative = min_edge_error / absolute_difference(min_probability, min_edge_error);
  }
  if constexpr (!stores_probabilities) {
    // Weight fitting minimises the largest relative error, which any lighter edge may then have.
    error.absolute +=
        absolute_difference(one, max_probability) * (std::min)(error.relative.value_or(one), one);
  }
  return error;
}

/// Computes the relative tolerance for comparing expected frequencies with a fresh propagation.
template <class G>
class RoundingTolerance {
  using Block = typename Host<G>::Block;

 public:
  /// `fresh` is the result of propagating `graph`. `get_expected(block)` returns the optional
  /// `BlockFrequency` that the block should have; it is empty if the block is not compared alone.
  template <class GetExpected>
  RoundingTolerance(const G& graph, const Profile<G>& fresh, Allocator allocator,
                    GetExpected get_expected)
      : graph_(graph), fresh_(fresh), block_index_(allocator), equations_(allocator) {
    Host<G>::for_each_block(graph, [&](Block block) {
      const std::optional<BlockFrequency> expected = get_expected(block);
      const Index index = block_index_.insert(block);
      while (equations_.size() <= index) equations_.push_back({});
      Equation& equation = equations_[index];
      equation.fresh = NumberAccess::widen(fresh.frequency(block));
      equation.expected = NumberAccess::widen(expected.value_or(BlockFrequency::zero()));
      equation.is_balanced = expected && !fresh.is_endless(block) && !fresh.is_approximate(block);
      equation.has_residual = equation.is_balanced;
    });
    Host<G>::for_each_block(graph, [&](Block block) { add_outflow(block); });
  }

  /// Allows for the rounding of every branch that runs.
  Ratio allow_all_branches() const {
    return compute_tolerance([](Block) { return true; });
  }

  /// Allows only for the branches with a successor whose frequency is new or has changed. That is
  /// enough if the expected frequencies were exact before the last transformation.
  Ratio allow_changed_branches() const {
    return compute_tolerance([&](Block block) {
      bool has_changed = false;
      Host<G>::for_each_edge(graph_, block, [&](std::size_t, Block target, std::uint64_t) {
        const Equation& equation = equations_[block_index_.find(target)];
        has_changed =
            has_changed || !equation.is_balanced || !(equation.expected == equation.fresh);
      });
      return has_changed;
    });
  }

 private:
  /// The terms of one block's flow equation, under the fresh and the expected frequencies.
  struct Equation {
    WideFloat fresh = WideFloat::zero();
    WideFloat expected = WideFloat::zero();
    WideFloat fresh_inflow = WideFloat::zero();
    WideFloat expected_inflow = WideFloat::zero();
    /// The block has an expected frequency, and its edges conserve flow.
    bool is_balanced = false;
    /// The block and all of its predecessors are balanced.
    bool has_residual = false;
  };

  /// A sequence of plans can round the same branch several times.
  static constexpr WideFloat roundings_per_branch = WideFloat::of(std::uint64_t{4});

  void add_outflow(Block block) {
    const Equation source = equations_[block_index_.find(block)];
    fresh_.for_each_edge(graph_, block, [&](const auto& edge) {
      const WideFloat probability = NumberAccess::widen(edge.probability);
      Equation& target = equations_[block_index_.find(edge.target)];
      target.fresh_inflow += source.fresh * probability;
      target.expected_inflow += source.expected * probability;
      target.has_residual = target.has_residual && source.is_balanced;
    });
  }

  template <class MayBeRounded>
  Ratio compute_tolerance(MayBeRounded may_be_rounded) const {
    const WideFloat one = WideFloat::one();
    const WideFloat base = NumberAccess::widen(default_tolerance);
    const WideFloat unbounded = NumberAccess::widen(Ratio::largest());
    WideFloat factor = one;
    WideFloat max_residual = WideFloat::zero();
    Host<G>::for_each_block(graph_, [&](Block block) {
      const Equation& equation = equations_[block_index_.find(block)];
      if (equation.fresh.is_zero() || !may_be_rounded(block)) return;
      const RoundingError error = get_rounding_error(graph_, block);
      const WideFloat growth = one + roundings_per_branch * error.relative.value_or(unbounded);
      factor = (std::min)(factor * growth * growth, unbounded);
      max_residual +=
          roundings_per_branch * error.absolute * (std::max)(equation.fresh, equation.expected);
    });

    WideFloat tolerance = absolute_difference(factor, one);
    for (const Equation& equation : equations_) {
      // The function's entries appear in both equations, and cancel in their difference.
      const WideFloat residual = absolute_difference(equation.expected + equation.fresh_inflow,
                                                     equation.fresh + equation.expected_inflow);
      const WideFloat magnitude = equation.fresh + equation.fresh_inflow;
      if (!equation.has_residual || magnitude.is_zero()) continue;
      // If all frequencies agreed within `t`, the residual would be at most `t * magnitude`.
      if (max_residual + base * magnitude < residual) {
        tolerance = (std::min)(tolerance, residual / (magnitude + magnitude));
      }
    }
    return NumberAccess::round<Ratio>((std::max)(base, tolerance));
  }

  const G& graph_;
  const Profile<G>& fresh_;
  BlockIndex<G> block_index_;
  Buffer<Equation> equations_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
