// Entry counts against the arbitrary-precision reference, and against shapes with known answers.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "call_shapes.hpp"
#include "reference/acyclic_lower_bounds.hpp"
#include "support/scale_down.hpp"

using namespace blockfreq;

namespace call_graph_agreement_test {
using call_shapes::CallProfile;
using call_shapes::Program;
using call_shapes::to_call_graph;
using shapes::Random;

namespace {

reference::Value to_value(Ratio ratio) {
  const auto wide = detail::NumberAccess::widen(ratio);
  if (wide.is_zero()) return {};
  return {static_cast<long double>(wide.significand), static_cast<long>(wide.exponent) - 63};
}

double get_relative_error(Ratio actual, reference::Value expected) {
  return reference::relative_error(to_value(actual), expected);
}

struct CoverageStats {
  std::size_t capped = 0;
  std::size_t approximate = 0;
  double max_bound = 0;
};

/// The reference has the rates as fractions, so the bound must cover their rounding too.
void check_against_reference(const Program& program, const Options& options, CoverageStats& stats) {
  const auto counts = count_entries(to_call_graph(program), options);
  const auto expected = reference::count_entries(program, options.recursion_visits);
  for (std::size_t function = 0; function < expected.size(); ++function) {
    CAPTURE(function);
    const EntryCount entries = counts.entries(function);
    const double error = get_relative_error(*entries.expected(), expected[function].count);
    const auto component = counts.capped_component(function);
    REQUIRE(entries.is_capped() == expected[function].capped);
    REQUIRE(component.has_value() == (expected[function].radius.fraction != 0));
    REQUIRE(entries.error_bound().has_value() == !entries.is_capped());
    stats.approximate += entries.is_approximate() ? 1U : 0U;
    if (!entries.is_capped()) {
      REQUIRE(error <= entries.error_bound()->to_double());
      stats.max_bound = std::max(stats.max_bound, entries.error_bound()->to_double());
      continue;
    }
    ++stats.capped;
    // A radius is found to 48 bits, or to 24 by iteration. The cap amplifies that 4096 times.
    const double radius_error = entries.is_approximate() ? 2e-7 : 2e-14;
    REQUIRE(error < 2 * 4096 * radius_error);
    if (!component) continue;
    REQUIRE(get_relative_error(counts.spectral_radius(*component), expected[function].radius) <
            radius_error);
  }
}

/// Calls have uniformly random ends, and rates that make about half of the programs endless.
Program make_random_program(std::size_t function_count, std::size_t calls_per_function,
                            bool has_wide_rates, Random& random) {
  Program program{std::vector<std::uint64_t>(function_count), {}};
  for (int i = 0; i < 2; ++i)
    program.roots[random.below(function_count)] = random.draw_unconstrained_weight();
  for (std::size_t i = 0; i < function_count * calls_per_function; ++i) {
    reference::Call call{random.below(function_count), random.below(function_count),
                         random.below(8) == 0 ? 0 : random.draw_bounded_weight(),
                         499 * calls_per_function};
    if (has_wide_rates)
      (random.below(4) == 0 ? call.numerator : call.denominator) <<= random.below(20);
    program.calls.push_back(call);
  }
  return program;
}

Program renumber_functions(Program program, std::vector<std::size_t>& new_numbers, Random& random) {
  new_numbers.resize(program.roots.size());
  std::iota(new_numbers.begin(), new_numbers.end(), std::size_t{0});
  for (std::size_t i = new_numbers.size(); i > 1; --i)
    std::swap(new_numbers[i - 1], new_numbers[random.below(i)]);
  const auto roots = program.roots;
  for (std::size_t f = 0; f < roots.size(); ++f) program.roots[new_numbers[f]] = roots[f];
  for (auto& call : program.calls) {
    call.caller = new_numbers[call.caller];
    call.callee = new_numbers[call.callee];
  }
  std::reverse(program.calls.begin(), program.calls.end());
  return program;
}

Options make_options(std::uint64_t work_budget = Options{}.work_budget) {
  Options options;
  options.recursion_visits = 4096;
  options.work_budget = work_budget;
  return options;
}

/// Returns whether any count is approximate.
bool check_known_counts(const CallProfile::KnownCounts& known, const Options& options,
                        double max_bound) {
  const auto counts = count_entries(to_call_graph(known.program), options);
  bool approximate = false;
  for (std::size_t function = 0; function < known.counts.size(); ++function) {
    const EntryCount entries = counts.entries(function);
    REQUIRE(entries.error_bound().has_value());
    const double bound = entries.error_bound()->to_double();
    REQUIRE(bound < max_bound);
    REQUIRE(get_relative_error(*entries.expected(),
                               {static_cast<long double>(known.counts[function]), 0}) <= bound);
    approximate = approximate || entries.is_approximate();
  }
  return approximate;
}

/// Checks the definition of the cap: the counts balance with every rate over one divisor, except
/// where they or their callers' are raised to a lower bound.
void check_capped(const Program& program, double radius, const Options& options) {
  const auto counts = count_entries(to_call_graph(program), options);
  REQUIRE(counts.capped_component_count() == 1);
  const double actual_radius = counts.spectral_radius(0).to_double();
  CHECK(std::abs(actual_radius / radius - 1) < (counts.entries(0).is_approximate() ? 2e-7 : 2e-14));
  const auto count = [&](std::size_t f) { return counts.entries(f).expected()->to_double(); };
  std::vector<double> inflows(program.roots.begin(), program.roots.end());
  const std::vector<double> lower_bounds =
      reference::compute_acyclic_lower_bounds(program.calls, inflows);
  const auto is_raised = [&](std::size_t f) { return count(f) < lower_bounds[f] * (1 + 1e-12); };
  std::vector<bool> has_raised_caller(lower_bounds.size());
  for (const auto& call : program.calls) {
    if (is_raised(call.caller)) has_raised_caller[call.callee] = true;
    inflows[call.callee] += count(call.caller) * static_cast<double>(call.numerator) /
                            static_cast<double>(call.denominator) / actual_radius * 4095 / 4096;
  }
  std::size_t balanced_count = 0;
  for (std::size_t f = 0; f < inflows.size(); ++f) {
    REQUIRE(count(f) > lower_bounds[f] * (1 - 1e-12));
    if (is_raised(f) || has_raised_caller[f]) continue;
    REQUIRE(std::abs(inflows[f] / count(f) - 1) < 1e-5);
    ++balanced_count;
  }
  CHECK(2 * balanced_count > inflows.size());
}

}  // namespace

TEST_CASE("random call graphs agree with the reference") {
  Random random(1);
  CoverageStats stats;
  for (std::size_t round = 0; round < scale_down(600, 60); ++round) {
    CAPTURE(round);
    const Program program =
        make_random_program(1 + random.below(10), 1 + random.below(5), round % 3 == 0, random);
    Options options = make_options();
    if (round % 5 == 0) options.recursion_visits = 2 + random.below(100);
    check_against_reference(program, options, stats);
  }
  CHECK(stats.capped > scale_down(500, 50));
  CHECK(stats.approximate == 0);
  CHECK(stats.max_bound < 1e-10);
}

TEST_CASE("random call graphs past the work budget agree with the reference") {
  Random random(2);
  CoverageStats stats;
  for (std::size_t round = 0; round < 24; ++round) {
    CAPTURE(round);
    check_against_reference(make_random_program(14, 9, round % 3 == 0, random), make_options(0),
                            stats);
  }
  CHECK(stats.capped > 50);
  CHECK(stats.approximate > 200);
  CHECK(stats.max_bound < 1e-10);
}

TEST_CASE("the bound holds as the radius nears 1, and a radius of 1 is capped") {
  for (const std::uint64_t budget : {std::uint64_t{0}, Options{}.work_budget}) {
    for (const auto shape :
         {call_shapes::make_ring, call_shapes::make_random_scc, call_shapes::make_hubs}) {
      const CallProfile profile = shape(shape == call_shapes::make_ring ? 3 : 40);
      for (const int bits : {4, 20, 32, 42}) {
        CAPTURE(bits);
        const std::uint64_t denominator = std::uint64_t{1} << bits;
        CoverageStats stats;
        check_against_reference(profile.make_program_with_radius(denominator - 1, denominator),
                                make_options(budget), stats);
        CHECK(stats.capped == 0);
        CHECK(stats.max_bound < std::ldexp(1, bits - 45));
      }
      check_capped(profile.make_program_with_radius(1, 1), 1, make_options(budget));
      // Rounding the rates could have made this one reach 1.
      const std::uint64_t denominator = std::uint64_t{1} << 46;
      check_capped(profile.make_program_with_radius(denominator - 1, denominator), 1 - 0x1p-46,
                   make_options(budget));
    }
  }
}

TEST_CASE("rates that multiply to 1 are capped however they were rounded") {
  for (std::uint64_t factor = 2; factor < 200; ++factor) {
    check_capped({{1, 0}, {{0, 1, factor, 1}, {1, 0, 1, factor}}}, 1, make_options());
    check_capped({{1}, std::vector<reference::Call>(factor, {0, 0, 1, factor})}, 1, make_options());
  }
}

TEST_CASE("the radius of a ring with widely spread rates is their geometric mean") {
  Random random(3);
  Program program{std::vector<std::uint64_t>(300), {}};
  program.roots[0] = 1;
  double exponent_sum = 0;
  for (std::size_t f = 0; f < 300; ++f) {
    const std::size_t shift = f < 150 ? 30 + random.below(30) : random.below(40);
    program.calls.push_back({f, (f + 1) % 300, std::uint64_t{1} << shift, std::uint64_t{1} << 30});
    exponent_sum += static_cast<double>(shift) - 30;
  }
  const auto counts = count_entries(to_call_graph(program));
  REQUIRE(counts.capped_component_count() == 1);
  CHECK(std::abs(counts.spectral_radius(0).to_double() / std::exp2(exponent_sum / 300) - 1) <
        2e-14);
}

TEST_CASE("numbering changes nothing beyond rounding") {
  Random random(4);
  for (int round = 0; round < 100; ++round) {
    const Program program = make_random_program(2 + random.below(40), 2, round % 2 == 0, random);
    std::vector<std::size_t> new_numbers;
    const auto first = count_entries(to_call_graph(program));
    const auto second =
        count_entries(to_call_graph(renumber_functions(program, new_numbers, random)));
    REQUIRE(first.capped_component_count() == second.capped_component_count());
    for (std::size_t f = 0; f < new_numbers.size(); ++f) {
      const EntryCount entries = first.entries(f);
      REQUIRE(entries.is_capped() == second.entries(new_numbers[f]).is_capped());
      REQUIRE(get_relative_error(*entries.expected(),
                                 to_value(*second.entries(new_numbers[f]).expected())) <
              (entries.is_capped() ? 1e-10 : 1e-14));
    }
  }
}

TEST_CASE("components that mix slowly are iterated to a bound") {
  for (const auto shape : {call_shapes::make_grid, call_shapes::make_clusters}) {
    constexpr std::size_t size = scale_down(400, 200);
    const CallProfile profile = shape(size);
    CHECK(check_known_counts(profile.make_finite_program(size, 1000), make_options(0), 1e-9));
    CHECK_FALSE(check_known_counts(profile.make_finite_program(size, 1000), {}, 1e-10));
    check_capped(profile.make_program_with_radius(3, 2), 1.5, make_options(0));
  }
}

TEST_CASE("a capped count is at least the flow along every simple path") {
  Random random(6);
  std::size_t path_count = 0;
  for (int round = 0; round < 100; ++round) {
    const Program program = make_random_program(2 + random.below(6), 3, true, random);
    Options options;
    options.recursion_visits = 2;
    const auto counts = count_entries(to_call_graph(program), options);
    std::vector<bool> is_on_path(program.roots.size());
    // NOLINTNEXTLINE(misc-no-recursion): a path has at most 7 functions.
    const auto visit = [&](this const auto& self, std::size_t function, double flow) -> void {
      REQUIRE(counts.entries(function).expected()->to_double() >= flow * (1 - 1e-12));
      path_count += counts.capped_component(function) ? 1U : 0U;
      is_on_path[function] = true;
      for (const reference::Call& call : program.calls) {
        if (call.caller != function || is_on_path[call.callee]) continue;
        const double rate =
            static_cast<double>(call.numerator) / static_cast<double>(call.denominator);
        self(call.callee, flow * std::min(rate, 1.0));
      }
      is_on_path[function] = false;
    };
    for (std::size_t root = 0; root < program.roots.size(); ++root) {
      if (program.roots[root] != 0) visit(root, static_cast<double>(program.roots[root]));
    }
  }
  CHECK(path_count > 100);
}

TEST_CASE("a grid of calls is eliminated, finite or capped") {
  const CallProfile profile = call_shapes::make_grid(900);
  CHECK_FALSE(check_known_counts(profile.make_finite_program(900, 1000), {}, 1e-10));
  check_capped(profile.make_program_with_radius(3, 2), 1.5, make_options());
}

TEST_CASE("100,000 functions" * doctest::test_suite("slow")) {
  constexpr std::size_t size = scale_down(100'000, 10'000);
  for (const auto shape :
       {call_shapes::make_chain, call_shapes::make_acyclic, call_shapes::make_small_cycles,
        call_shapes::make_ring, call_shapes::make_hubs}) {
    CHECK_FALSE(check_known_counts(shape(size).make_finite_program(size, 1000), {}, 1e-8));
  }
  CHECK(check_known_counts(call_shapes::make_random_scc(size).make_finite_program(size, 1000), {},
                           1e-8));
  check_capped(call_shapes::make_random_scc(size / 10).make_program_with_radius(3, 2), 1.5,
               make_options());
}

}  // namespace call_graph_agreement_test
