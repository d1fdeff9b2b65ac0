// Evaluates the learned models in integer arithmetic.
//
// The branch model is a neural network with one hidden layer of rectified linear units. It scores
// each edge: the hidden layer is the sum of the rows that the features select. The trip count model
// is linear. A score is a base-2 logarithm in units of 1/`score_unit`.
#pragma once

#include <algorithm>
#include <cstdint>

#include "features.hpp"
#include "model_weights.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

inline constexpr std::int32_t score_unit = 32;

/// The hidden layer for one edge, before rectification.
class HiddenLayer {
 public:
  using Row = std::int16_t[model_weights::hidden_size];

  BLOCKFREQ_INLINE constexpr void add_row(const Row& row) {
    for (Index i = 0; i < model_weights::hidden_size; ++i) {
      sums_[i] = static_cast<std::int16_t>(sums_[i] + row[i]);
    }
  }

  BLOCKFREQ_INLINE constexpr std::int32_t compute_score(const Row& output_weights) const {
    std::int32_t score = 0;
    for (Index i = 0; i < model_weights::hidden_size; ++i) {
      const std::int16_t activation = sums_[i] > 0 ? sums_[i] : std::int16_t{0};
      score += activation * output_weights[i];
    }
    return score / model_weights::output_divisor;
  }

 private:
  Row sums_{};
};

/// The weights of both models, for one level of detail in the hints.
struct Model {
  const HiddenLayer::Row* branch_rows;
  const HiddenLayer::Row& branch_output;
  const std::int16_t* loop_rows;
};

constexpr Model select_model(const HintTable& hints) {
  using namespace model_weights;
  static_assert(
      sizeof shape_branch_rows == BranchFeatures::shape_row_count * sizeof(HiddenLayer::Row) &&
          sizeof full_branch_rows == BranchFeatures::row_count * sizeof(HiddenLayer::Row) &&
          sizeof shape_loop_rows == LoopFeatures::shape_row_count * sizeof(std::int16_t) &&
          sizeof full_loop_rows == LoopFeatures::row_count * sizeof(std::int16_t),
      "the features have changed: train the models again");
  return hints.has_instruction_counts
             ? Model{full_branch_rows, full_branch_output, full_loop_rows}
             : Model{shape_branch_rows, shape_branch_output, shape_loop_rows};
}

/// The significands of 2^(i / `score_unit`).
struct FractionalPowers {
  constexpr FractionalPowers() {
    constexpr WideFloat root_of_two{0x82CD8698AC2BA1D7, 0};
    WideFloat power = WideFloat::one();
    for (std::uint64_t& significand : significands) {
      significand = power.significand;
      power = multiply_positive(power, root_of_two);
    }
  }

  std::uint64_t significands[score_unit]{};
};

inline constexpr FractionalPowers fractional_powers;

/// 2^(`score` / `score_unit`).
BLOCKFREQ_INLINE constexpr WideFloat convert_score_to_factor(std::int32_t score) {
  const std::uint32_t fraction = static_cast<std::uint32_t>(score) % score_unit;
  return {fractional_powers.significands[fraction],
          (score - static_cast<std::int32_t>(fraction)) / score_unit};
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
