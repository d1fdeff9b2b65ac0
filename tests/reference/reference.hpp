// An independent solver to check the library against. It follows docs/frequencies.md word for word,
// with textbook Gaussian elimination on exact rationals, and shares no code with the library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace reference {

struct Edge {
  std::size_t target;
  std::uint64_t weight;
};

/// Each block's edges.
using Cfg = std::vector<std::vector<Edge>>;

struct Settings {
  std::vector<Edge> entries{{0, 1}};
  std::uint64_t endless_visits = 4096;
  bool zero_is_rare = false;
  /// Larger graphs are solved in 100-digit floating point, unless that loses too many digits.
  std::size_t exact_up_to = 250;
};

/// `fraction * 2^exponent`.
struct Value {
  long double fraction = 0;
  long exponent = 0;
};

struct Solution {
  std::vector<Value> frequencies;
  /// The same number for the blocks of one endless region; -1 outside any.
  std::vector<int> endless_region;
};

Solution solve(const Cfg& cfg, const Settings& settings = {});

/// `numerator / denominator` calls per entry of the caller.
struct Call {
  std::size_t caller;
  std::size_t callee;
  std::uint64_t numerator;
  std::uint64_t denominator;
};

struct Program {
  /// How often each function is called from outside.
  std::vector<std::uint64_t> roots;
  std::vector<Call> calls;
};

struct Entries {
  Value count;
  /// Whether the count depends on a capped component.
  bool capped = false;
  /// That of the capped component that the function lies in; else 0.
  Value radius;
};

/// Follows docs/programs.md, but caps only where the spectral radius is really 1 or more. Counts
/// that do not depend on a cap are exact.
std::vector<Entries> count_entries(const Program& program, std::uint64_t recursion_visits);

/// Reads `n` or `n/d`.
Value parse_fraction(const std::string& text);

/// Infinite if only one of the two is 0.
double relative_error(Value actual, Value expected);

}  // namespace reference
