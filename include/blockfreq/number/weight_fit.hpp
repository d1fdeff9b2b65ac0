// The result of the functions that write integer weights.
#pragma once

#include "frequency.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// How accurately new weights represent the requested proportions.
struct WeightFit {
  /// The largest relative error in an edge's proportion to the heaviest edge; 0 if they are exact.
  Ratio error;
  /// A positive weight is less than 1 even at the largest scale, and was raised to 1.
  bool clamped = false;
};

BLOCKFREQ_END_NAMESPACE
