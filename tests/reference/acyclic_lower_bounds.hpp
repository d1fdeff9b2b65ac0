// The lower bounds on a capped component's counts, by relaxing every call until nothing changes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <utility>
#include <vector>

#include "reference.hpp"

namespace reference {

/// `calls` are the component's own, and `inflow` is what enters each function from outside it.
template <class Number>
std::vector<Number> compute_acyclic_lower_bounds(const std::vector<Call>& calls,
                                                 const std::vector<Number>& inflow) {
  const auto get_rate = [](const Call& call) -> Number {
    return Number(call.numerator) / Number(call.denominator);
  };

  // Round n gives the flow along paths of n calls to the functions that no shorter path reaches.
  std::vector<Number> shortest = inflow;
  for (bool changed = true; changed;) {
    changed = false;
    const std::vector<Number> before = shortest;
    for (const Call& call : calls) {
      if (call.numerator == 0 || before[call.caller] == 0 || before[call.callee] != 0) continue;
      shortest[call.callee] += before[call.caller] * get_rate(call);
      changed = true;
    }
  }

  std::map<std::pair<std::size_t, std::size_t>, Number> rates;
  for (const Call& call : calls) rates[{call.caller, call.callee}] += get_rate(call);
  std::vector<Number> most_frequent = inflow;
  for (bool changed = true; changed;) {
    changed = false;
    for (const Call& call : calls) {
      const Number flow =
          most_frequent[call.caller] * std::min(rates[{call.caller, call.callee}], Number(1));
      if (flow <= most_frequent[call.callee]) continue;
      most_frequent[call.callee] = flow;
      changed = true;
    }
  }

  for (std::size_t f = 0; f < inflow.size(); ++f)
    shortest[f] = std::max(shortest[f], most_frequent[f]);
  return shortest;
}

}  // namespace reference
