// Seeded call graphs of any size whose counts are known, for tests and benchmarks.
//
// A shape gives each call a total, as if it had been measured. A function's count is then the sum
// of the totals that reach it, and a call's rate is its total over its caller's count.
#pragma once

#include <blockfreq/program.hpp>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../support/shapes.hpp"

namespace call_shapes {

using reference::Program;
using shapes::Random;

/// The calls of a program and their totals, from which programs with known counts are made.
class CallProfile {
 public:
  explicit CallProfile(std::size_t function_count)
      : call_counts_(function_count), random_(function_count) {}

  void add_call(std::size_t caller, std::size_t callee) {
    const std::uint64_t total = random_.draw_bounded_weight();
    calls_.push_back({caller, callee, total, 0});
    call_counts_[callee] += total;
  }

  std::size_t draw_below(std::size_t bound) { return random_.below(bound); }

  struct KnownCounts {
    Program program;
    std::vector<std::uint64_t> counts;
  };

  /// Every `stride`th function is a root with `root_count`. With few of those, recursion is deep.
  KnownCounts make_finite_program(std::size_t stride, std::uint64_t root_count) const {
    KnownCounts result{{std::vector<std::uint64_t>(call_counts_.size()), calls_}, call_counts_};
    for (std::size_t root = 0; root < call_counts_.size(); root += stride) {
      result.counts[root] += result.program.roots[root] = root_count;
    }
    for (auto& call : result.program.calls) call.denominator = result.counts[call.caller];
    return result;
  }

  /// If the shape is strongly connected, its spectral radius is `numerator / denominator`.
  Program make_program_with_radius(std::uint64_t numerator, std::uint64_t denominator) const {
    Program program{std::vector<std::uint64_t>(call_counts_.size()), calls_};
    program.roots[0] = 1;
    for (auto& call : program.calls) {
      call.numerator *= numerator;
      call.denominator = call_counts_[call.caller] * denominator;
    }
    return program;
  }

  /// Rates from 2^-20 to 2^5, as guesses in nested loops give, so that a few cycles dominate.
  Program make_program_with_uneven_rates() const {
    Program program{std::vector<std::uint64_t>(call_counts_.size()), calls_};
    program.roots[0] = 1;
    Random random(1);
    for (auto& call : program.calls) {
      call.numerator <<= random.below(16);
      call.denominator = std::uint64_t{1} << 20;
    }
    return program;
  }

 private:
  std::vector<reference::Call> calls_;
  std::vector<std::uint64_t> call_counts_;
  Random random_;
};

inline CallProfile make_chain(std::size_t function_count) {
  CallProfile profile(function_count);
  for (std::size_t f = 1; f < function_count; ++f) profile.add_call(f - 1, f);
  return profile;
}

inline CallProfile make_ring(std::size_t function_count) {
  CallProfile profile = make_chain(function_count);
  profile.add_call(function_count - 1, 0);
  return profile;
}

/// Each function has four callers among those before it.
inline CallProfile make_acyclic(std::size_t function_count) {
  CallProfile profile(function_count);
  for (std::size_t f = 1; f < function_count; ++f) {
    for (int i = 0; i < 4; ++i) profile.add_call(profile.draw_below(f), f);
  }
  return profile;
}

/// Cycles of four functions, each with two callers in earlier cycles.
inline CallProfile make_small_cycles(std::size_t function_count) {
  CallProfile profile(function_count);
  for (std::size_t f = 0; f < function_count; ++f) {
    const std::size_t first = f / 4 * 4;
    profile.add_call(f, f + 1 == function_count || f % 4 == 3 ? first : f + 1);
    if (first != 0 && f % 2 == 0) profile.add_call(profile.draw_below(first), f);
  }
  return profile;
}

/// As `make_acyclic`, but one function in twenty calls back, mostly far. That joins most into one
/// cycle.
inline CallProfile make_callbacks(std::size_t function_count) {
  CallProfile profile = make_acyclic(function_count);
  for (std::size_t f = 1; f < function_count; ++f) {
    profile.add_call(f - 1 - profile.draw_below(f / 4 + 1), f);
    if (profile.draw_below(20) == 0)
      profile.add_call(f, profile.draw_below(profile.draw_below(f) + 1));
  }
  return profile;
}

/// Eight dispatchers call all other functions, which call them back.
inline CallProfile make_hubs(std::size_t function_count) {
  CallProfile profile(function_count);
  for (std::size_t f = 8; f < function_count; ++f) {
    profile.add_call(f % 8, f);
    profile.add_call(f, (f + 1) % 8);
    profile.add_call(f, profile.draw_below(8));
  }
  return profile;
}

/// One component, in which each function makes three calls. It fills in when eliminated.
inline CallProfile make_random_scc(std::size_t function_count) {
  CallProfile profile = make_ring(function_count);
  for (std::size_t f = 0; f < 2 * function_count; ++f)
    profile.add_call(f / 2, profile.draw_below(function_count));
  return profile;
}

/// Ten random components, joined in a ring by single calls.
inline CallProfile make_clusters(std::size_t function_count) {
  CallProfile profile = make_ring(function_count);
  const std::size_t size = function_count / 10;
  for (std::size_t f = 0; f < 20 * size; ++f) {
    profile.add_call(f / 2, f / 2 / size * size + profile.draw_below(size));
  }
  return profile;
}

/// Each function calls its neighbours in a square, so flow spreads slowly.
inline CallProfile make_grid(std::size_t function_count) {
  std::size_t side = 1;
  while (side * side < function_count) ++side;
  CallProfile profile(function_count);
  for (std::size_t f = 1; f < function_count; ++f) {
    for (const std::size_t step : {std::size_t{1}, side}) {
      if (f < step) continue;
      profile.add_call(f - step, f);
      profile.add_call(f, f - step);
    }
  }
  return profile;
}

inline blockfreq::CallGraph<std::size_t> to_call_graph(const Program& program) {
  blockfreq::CallGraph<std::size_t> graph;
  for (std::size_t function = 0; function < program.roots.size(); ++function) {
    graph.add_root(function, blockfreq::Count(program.roots[function]));
  }
  for (const reference::Call& call : program.calls) {
    graph.add_call(call.caller, call.callee,
                   blockfreq::BlockFrequency::fraction(call.numerator, call.denominator));
  }
  return graph;
}

}  // namespace call_shapes
