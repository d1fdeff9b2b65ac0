#include "../../../tools/opt_plugin/audit/circulation.hpp"

#include <doctest/doctest.h>

#include <cstddef>
#include <random>
#include <vector>

namespace {

using opt_plugin::Circulation;

struct BoundedArc {
  std::size_t source;
  std::size_t target;
  double lower;
  double upper;
};

/// Hoffman's theorem: no flow exists exactly if more must enter some set of vertices than can
/// leave.
bool violates_hoffman_condition(std::size_t vertex_count, const std::vector<BoundedArc>& arcs) {
  for (unsigned set = 0; set < 1U << vertex_count; ++set) {
    double excess = 0;
    for (const BoundedArc& arc : arcs) {
      const bool starts_inside = (set >> arc.source & 1U) != 0;
      const bool ends_inside = (set >> arc.target & 1U) != 0;
      if (ends_inside && !starts_inside) excess += arc.lower;
      if (starts_inside && !ends_inside) excess -= arc.upper;
    }
    if (excess > 0) return true;
  }
  return false;
}

TEST_CASE("a circulation is infeasible exactly when Hoffman's condition fails") {
  int infeasible_count = 0;
  constexpr int rounds = 3000;
  for (int round = 0; round < rounds; ++round) {
    std::mt19937 random(static_cast<unsigned>(round));
    const std::size_t vertex_count = 1 + random() % 7;
    std::vector<BoundedArc> arcs(random() % 20);
    Circulation network(vertex_count);
    for (BoundedArc& arc : arcs) {
      const double lower = random() % 2 == 0 ? 0 : static_cast<double>(random() % 4);
      const double capacity =
          random() % 4 == 0 ? Circulation::unbounded : static_cast<double>(random() % 5);
      arc = {random() % vertex_count, random() % vertex_count, lower, lower + capacity};
      network.add_arc(arc.source, arc.target, arc.lower, arc.upper);
    }
    const bool expected = violates_hoffman_condition(vertex_count, arcs);
    REQUIRE(network.is_infeasible() == expected);
    if (expected) ++infeasible_count;
  }
  CHECK(infeasible_count > rounds / 4);
  CHECK(infeasible_count < rounds * 3 / 4);
}

}  // namespace
