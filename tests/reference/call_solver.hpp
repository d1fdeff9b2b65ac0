// Entry counts by the textbook method: each strongly connected component is solved in rationals,
// callers first. With positive inflow, its spectral radius is under 1 if and only if that solution
// is positive. The radius of any other is found by bisection on the same test, in 100-digit floats.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "acyclic_lower_bounds.hpp"
#include "equations.hpp"
#include "numbers.hpp"
#include "reference.hpp"

namespace reference {

class CallSolver {
 public:
  CallSolver(const Program& program, std::uint64_t recursion_visits)
      : recursion_visits_(recursion_visits),
        calls_(program.calls),
        rates_(program.roots.size()),
        inflow_(program.roots.begin(), program.roots.end()),
        successors_(program.roots.size() + 1) {
    for (const Call& call : program.calls) {
      if (call.numerator == 0) continue;
      rates_[call.caller][call.callee] += Rational(call.numerator) / Rational(call.denominator);
      successors_[call.caller].push_back(call.callee);
    }
    for (std::size_t function = 0; function < get_root_node(); ++function) {
      if (program.roots[function] != 0) successors_[get_root_node()].push_back(function);
    }
  }

  std::vector<Entries> solve() {
    std::vector<Entries> result(get_root_node());
    for (const NodeList& component :
         find_strong_components(successors_, find_reachable(successors_, get_root_node(), {}))) {
      if (component[0] == get_root_node()) continue;
      std::optional<Counts<Rational>> counts = solve_if_positive(component, Rational(1));
      const bool capped = !counts || std::any_of(component.begin(), component.end(),
                                                 [&](std::size_t f) { return result[f].capped; });
      if (!counts) {
        const Float radius = find_spectral_radius(component);
        for (const std::size_t function : component) result[function].radius = to_value(radius);
        const Float divisor = radius * recursion_visits_ / (recursion_visits_ - 1);
        const Counts<Float> damped = solve_if_positive(component, divisor).value();
        counts.emplace();
        for (const auto& [function, count] : damped) (*counts)[function] = to_rational(count);
        raise_to_lower_bounds(*counts);
      }
      for (const auto& [function, count] : *counts) {
        result[function].count = to_value(count);
        result[function].capped = capped;
        for (const auto& [callee, rate] : rates_[function]) {
          inflow_[callee] += count * rate;
          result[callee].capped = result[callee].capped || capped;
        }
      }
    }
    return result;
  }

 private:
  template <class Number>
  using Counts = std::map<std::size_t, Number>;

  std::size_t get_root_node() const { return rates_.size(); }

  template <class Number>
  static Number convert(const Rational& value) {
    return Number(numerator(value)) / Number(denominator(value));
  }

  /// To 64 bits, which is more than a capped count is compared to.
  static Rational to_rational(const Float& number) {
    const Value value = to_value(number);
    const Rational power(mp::cpp_int(1) << std::abs(value.exponent));
    return value.exponent < 0 ? Rational(value.fraction) / power : Rational(value.fraction) * power;
  }

  /// With every rate divided by `divisor`. Empty if the solution is not positive.
  template <class Number>
  std::optional<Counts<Number>> solve_if_positive(const NodeList& component,
                                                  const Number& divisor) {
    std::map<std::size_t, Equation<Number>> equations;
    for (const std::size_t function : component) {
      equations[function] = {{{function, Number(1)}}, convert<Number>(inflow_[function])};
    }
    for (const std::size_t caller : component) {
      for (const auto& [callee, rate] : rates_[caller]) {
        const auto equation = equations.find(callee);
        if (equation == equations.end()) continue;
        equation->second.terms[caller] -= convert<Number>(rate) / divisor;
      }
    }
    try {
      Counts<Number> counts = solve_equations(std::move(equations));
      for (const auto& entry : counts) {
        if (entry.second <= 0) return std::nullopt;
      }
      return counts;
    } catch (const LostPrecision&) {
      return std::nullopt;
    }
  }

  void raise_to_lower_bounds(Counts<Rational>& counts) const {
    std::vector<Call> inner;
    for (const Call& call : calls_) {
      if (counts.count(call.caller) != 0 && counts.count(call.callee) != 0) inner.push_back(call);
    }
    const std::vector<Rational> lower_bounds = compute_acyclic_lower_bounds(inner, inflow_);
    for (auto& [function, count] : counts) count = std::max(count, lower_bounds[function]);
  }

  Float find_spectral_radius(const NodeList& component) {
    Float low = 1;
    while (!solve_if_positive(component, Float(2 * low))) low *= 2;
    Float step = low;
    for (int bit = 0; bit < 56; ++bit) {
      step /= 2;
      if (!solve_if_positive(component, Float(low + step))) low += step;
    }
    return low;
  }

  std::uint64_t recursion_visits_;
  std::vector<Call> calls_;
  std::vector<std::map<std::size_t, Rational>> rates_;
  std::vector<Rational> inflow_;
  Adjacency successors_;
};

}  // namespace reference
