// The six measures of how well estimates match measured profiles. docs/estimating.md defines them.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <numeric>
#include <vector>

#include "../reference/reference.hpp"

/// Smaller functions are not scored.
inline constexpr std::size_t min_scored_block_count = 10;

/// A function that ran. Blocks are numbered from 0, the entry.
struct MeasuredProfile {
  /// The weights of a branch that ran are proportional to its edge counts.
  reference::Cfg cfg;
  std::vector<double> block_counts;
};

/// By block.
struct Prediction {
  std::vector<double> frequencies;
  /// Of the edge to successor 0. It is read only for blocks with two successors.
  std::vector<double> first_edge_probabilities;
};

/// The executions in the fifth of the blocks that `ranks` puts highest. Tied blocks count in
/// proportion.
inline double count_top_fifth(const std::vector<double>& counts, const std::vector<double>& ranks) {
  const std::size_t selected_count = counts.size() / 5;
  std::vector<double> sorted = ranks;
  const auto last = sorted.begin() + static_cast<std::ptrdiff_t>(selected_count - 1);
  std::ranges::nth_element(sorted, last, std::greater<>());
  // Rounding must not break a tie.
  const double margin = *last * 1e-9;
  double executions_above = 0;
  double tied_executions = 0;
  auto remaining_count = static_cast<double>(selected_count);
  double tied_count = 0;
  for (std::size_t block = 0; block < counts.size(); ++block) {
    if (ranks[block] > *last + margin) {
      executions_above += counts[block];
      --remaining_count;
    } else if (ranks[block] >= *last - margin) {
      tied_executions += counts[block];
      ++tied_count;
    }
  }
  return executions_above + tied_executions * remaining_count / tied_count;
}

/// Weighted means of the measures, over the functions of a program or over programs.
class EstimateScores {
 public:
  enum Measure : unsigned char {
    miss_rate,
    log_error,
    weighted_log_error,
    overlap,
    rank,
    weighted_rank,
    measure_count,
  };

  double operator[](Measure measure) const { return sums_[measure] / weights_[measure]; }

  void add_function(const MeasuredProfile& measured, const Prediction& predicted) {
    const std::vector<double>& counts = measured.block_counts;
    const double executions = std::reduce(counts.begin(), counts.end());
    const double predicted_total =
        std::reduce(predicted.frequencies.begin(), predicted.frequencies.end());
    const double weight = std::sqrt(executions);
    const auto get_logarithm = [](double frequency) {
      return std::log2(std::max(frequency, 0x1p-10));
    };
    double total_error = 0;
    double weighted_error = 0;
    double shared_fraction = 0;
    double branch_executions = 0;
    double misses = 0;
    for (std::size_t block = 0; block < counts.size(); ++block) {
      const double error = std::abs(get_logarithm(predicted.frequencies[block]) -
                                    get_logarithm(counts[block] / counts[0]));
      total_error += error;
      weighted_error += error * counts[block] / executions;
      shared_fraction +=
          std::min(predicted.frequencies[block] / predicted_total, counts[block] / executions);
      const auto& edges = measured.cfg[block];
      if (edges.size() != 2 || edges[0].weight + edges[1].weight == 0) continue;
      const double taken = static_cast<double>(edges[0].weight) /
                           static_cast<double>(edges[0].weight + edges[1].weight);
      const double bias = predicted.first_edge_probabilities[block] - 0.5;
      branch_executions += counts[block];
      misses += counts[block] * (std::abs(bias) < 1e-9 ? 0.5 : bias > 0 ? 1 - taken : taken);
    }
    const double ranking =
        count_top_fifth(counts, predicted.frequencies) / count_top_fifth(counts, counts);
    if (branch_executions != 0) add_value(miss_rate, misses / branch_executions, weight);
    add_value(log_error, total_error / static_cast<double>(counts.size()), 1);
    add_value(weighted_log_error, weighted_error, weight);
    add_value(overlap, shared_fraction, weight);
    add_value(rank, ranking, 1);
    add_value(weighted_rank, ranking, weight);
  }

  void add_program(const EstimateScores& program) {
    for (std::size_t index = 0; index < measure_count; ++index) {
      add_value(static_cast<Measure>(index), program[static_cast<Measure>(index)], 1);
    }
  }

 private:
  void add_value(Measure measure, double value, double weight) {
    sums_[measure] += value * weight;
    weights_[measure] += weight;
  }

  std::array<double, measure_count> sums_{};
  std::array<double, measure_count> weights_{};
};
