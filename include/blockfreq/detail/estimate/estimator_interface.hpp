// The types that the estimator exchanges with its callers.
#pragma once

#include "hint_table.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// What `estimate_weights` reports about an edge. All edges of a block agree in `is_guessed`.
struct EdgeGuess {
  HeuristicSet heuristics;
  bool is_guessed = false;
};

/// The base of an object that reads a host's hints. It keeps the estimator from being a template.
struct HintSource {
  void (*fill_table)(const HintSource& self, const LoopEdges& nest, HintTable& hints);
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
