// Checks the estimates of the functions in hinted.c, in SSA form and before GCC's own guesses.
#pragma once

#include <cmath>
#include <string_view>

#include "expect.hpp"

/// Returns false if `body` is not a function of hinted.c.
inline bool check_gimple_hints(function& body) {
  using namespace blockfreq;
  const auto guessed = estimate(body);
  const auto profile = propagate(guessed);
  // The frequency of the calls to `a` and `report`, and the heuristics of the edge to them and of
  // the other edge of the last branch.
  double call_frequency = 0;
  HeuristicSet to_call;
  HeuristicSet all;
  basic_block block = nullptr;
  const auto has_call = [](basic_block candidate) {
    for (auto iterator = gsi_start_bb(candidate); !gsi_end_p(iterator); gsi_next(&iterator)) {
      const gimple* const statement = gsi_stmt(iterator);
      if (is_gimple_call(statement) && gimple_call_lhs(statement) == NULL_TREE) return true;
    }
    return false;
  };
  FOR_EACH_BB_FN(block, &body) {
    if (has_call(block)) call_frequency = profile.frequency(block).to_double();
    for (unsigned position = 0; position < EDGE_COUNT(block->succs); ++position) {
      all |= guessed.heuristics(block, position);
      if (has_call(EDGE_SUCC(block, position)->dest))
        to_call |= guessed.heuristics(block, position);
    }
  }
  const auto is_called = [&](double expected) {
    return std::abs(call_frequency / expected - 1) < 1e-9;
  };
  const std::string_view name = function_name(&body);
  if (name == "counts_up") {
    EXPECT(is_called(143));
  } else if (name == "counts_down") {
    EXPECT(is_called(500));
  } else if (name == "tests_null") {
    EXPECT(to_call.contains(Heuristic::null_result));
  } else if (name == "tests_sign") {
    EXPECT(to_call.contains(Heuristic::negative));
  } else if (name == "calls_cold") {
    EXPECT(to_call.contains(Heuristic::cold) && to_call.contains(Heuristic::message));
  } else if (name == "returns_error") {
    EXPECT((all - to_call).contains(Heuristic::returns_error));
  } else if (name == "expects") {
    EXPECT((all - to_call).contains(Heuristic::likely) && call_frequency < 0.002);
  } else if (name == "expects_probability") {
    EXPECT(is_called(0.25));
  } else {
    return false;
  }
  return true;
}
