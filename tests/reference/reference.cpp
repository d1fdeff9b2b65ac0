#include "reference.hpp"

#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <stdexcept>
#include <utility>

#include "call_solver.hpp"
#include "equations.hpp"
#include "numbers.hpp"

namespace reference {
namespace {

template <class Number>
class Solver {
 public:
  Solver(const Cfg& cfg, const Settings& settings) : cfg_(cfg), settings_(settings) {
    for (std::size_t block = 0; block <= cfg.size(); ++block) {
      owner_.push_back(block);
      units_.push_back(
          {normalize_weights(block == get_caller() ? settings.entries : cfg[block]), {block}, {}});
    }
  }

  Solution solve() {
    while (contract_closed_component()) {
    }
    Solution solution{std::vector<Value>(cfg_.size()), std::vector<int>(cfg_.size(), -1)};
    const NodeList reached = find_reached_units();
    const std::vector<Shares> visits = compute_visits_per_entry(reached);
    const Shares entries = solve_transient_visits(reached);
    Number absorbed_flow = 0;
    for (const auto& [unit, entered] : entries) {
      if (units_[unit].flow_to.empty()) absorbed_flow += entered;
      for (const auto& [block, per_entry] : visits[unit]) {
        if (block == get_caller()) continue;
        solution.frequencies[block] = to_value(Number(entered * per_entry));
        if (unit > get_caller()) solution.endless_region[block] = static_cast<int>(unit);
      }
    }
    if (abs(absorbed_flow - 1) > Number(1e-30)) throw LostPrecision();
    return solution;
  }

 private:
  using Shares = std::map<std::size_t, Number>;

  /// A block, the caller, or an endless region.
  struct Unit {
    /// By target block.
    Shares flow_to;
    std::set<std::size_t> blocks;
    /// Of a region: the long-run share of each unit in it.
    Shares members;
  };

  std::size_t get_caller() const { return cfg_.size(); }

  Shares normalize_weights(const std::vector<Edge>& edges) const {
    bool all_zero = true;
    for (const Edge& edge : edges) all_zero = all_zero && edge.weight == 0;
    const Number zero_weight = all_zero || settings_.zero_is_rare ? 1 / Number(1ULL << 32) : 0;
    Shares shares;
    Number sum = 0;
    for (const Edge& edge : edges) {
      const Number weight = edge.weight == 0 ? zero_weight : Number(edge.weight);
      if (weight != 0) shares[edge.target] += weight;
      sum += weight;
    }
    for (auto& entry : shares) entry.second /= sum;
    return shares;
  }

  Adjacency build_unit_graph() const {
    Adjacency successors(units_.size());
    for (std::size_t unit = 0; unit < units_.size(); ++unit) {
      for (const auto& entry : units_[unit].flow_to)
        successors[unit].push_back(owner_[entry.first]);
    }
    return successors;
  }

  NodeList find_reached_units() const {
    return find_reachable(build_unit_graph(), get_caller(), {});
  }

  /// For each of `units`: its visits, minus the flow that the others send it.
  std::map<std::size_t, Equation<Number>> build_balance_equations(const NodeList& units) const {
    std::map<std::size_t, Equation<Number>> equations;
    for (const std::size_t unit : units) equations[unit].terms[unit] = 1;
    for (const std::size_t unit : units) {
      for (const auto& [block, share] : units_[unit].flow_to) {
        const auto equation = equations.find(owner_[block]);
        if (equation != equations.end()) equation->second.terms[unit] -= share;
      }
    }
    return equations;
  }

  Shares solve_transient_visits(const NodeList& reached) const {
    std::vector<Number> inflow(units_.size());
    inflow[get_caller()] = 1;
    Shares visits;
    for (const NodeList& component : find_strong_components(build_unit_graph(), reached)) {
      auto equations = build_balance_equations(component);
      for (auto& [unit, equation] : equations) equation.constant = inflow[unit];
      for (const auto& [unit, count] : solve_equations(std::move(equations))) {
        visits[unit] = count;
        for (const auto& [block, share] : units_[unit].flow_to)
          inflow[owner_[block]] += count * share;
      }
    }
    return visits;
  }

  bool contract_closed_component() {
    const Adjacency successors = build_unit_graph();
    for (const NodeList& component : find_strong_components(successors, find_reached_units())) {
      const std::set<std::size_t> inside(component.begin(), component.end());
      bool closed = !successors[component[0]].empty();
      for (const std::size_t unit : component) {
        for (const std::size_t target : successors[unit])
          closed = closed && inside.count(target) != 0;
      }
      if (!closed) continue;
      contract(component);
      return true;
    }
    return false;
  }

  void contract(const NodeList& component) {
    Unit region;
    // One balance is redundant; it is replaced by the equation that the shares add up to 1.
    auto equations = build_balance_equations(component);
    for (const std::size_t unit : component) {
      equations[component[0]].terms[unit] = 1;
      region.blocks.insert(units_[unit].blocks.begin(), units_[unit].blocks.end());
    }
    equations[component[0]].constant = 1;
    region.members = solve_equations(std::move(equations));

    Adjacency all_edges(cfg_.size());
    for (std::size_t block = 0; block < cfg_.size(); ++block) {
      for (const Edge& edge : cfg_[block]) all_edges[block].push_back(edge.target);
    }
    std::vector<Edge> exits;
    for (const std::size_t block : region.blocks) {
      for (const Edge& edge : cfg_[block]) {
        bool reaches_exit = false;
        for (const std::size_t later : find_reachable(all_edges, edge.target, region.blocks)) {
          reaches_exit = reaches_exit || cfg_[later].empty();
        }
        if (reaches_exit) exits.push_back({edge.target, 1});
      }
    }
    region.flow_to = normalize_weights(exits);
    for (const std::size_t block : region.blocks) owner_[block] = units_.size();
    units_.push_back(std::move(region));
  }

  /// For each unit, how often its blocks run per entry into it.
  std::vector<Shares> compute_visits_per_entry(const NodeList& reached) const {
    std::set<std::size_t> reached_blocks;
    for (const std::size_t unit : reached) {
      reached_blocks.insert(units_[unit].blocks.begin(), units_[unit].blocks.end());
    }
    std::vector<Shares> visits(units_.size());
    for (std::size_t unit = 0; unit <= get_caller(); ++unit) visits[unit][unit] = 1;
    for (std::size_t unit = get_caller() + 1; unit < units_.size(); ++unit) {
      const Unit& region = units_[unit];
      for (const auto& [member, share] : region.members) {
        for (const auto& [block, count] : visits[member]) visits[unit][block] = share * count;
      }
      std::set<std::size_t> entry_blocks;
      for (const Unit& source : units_) {
        const std::size_t first_block = *source.blocks.begin();
        // Flow that a region around this one passes on has left that region, and this one with it.
        if (reached_blocks.count(first_block) == 0 || region.blocks.count(first_block) != 0)
          continue;
        for (const auto& entry : source.flow_to) {
          if (region.blocks.count(entry.first) != 0) entry_blocks.insert(entry.first);
        }
      }
      Number entry_block_visits = 0;
      for (const std::size_t block : entry_blocks) entry_block_visits += visits[unit][block];
      for (auto& entry : visits[unit])
        entry.second *= Number(settings_.endless_visits) / entry_block_visits;
    }
    return visits;
  }

  const Cfg& cfg_;
  const Settings& settings_;
  std::vector<Unit> units_;
  /// The outermost unit that holds each block.
  NodeList owner_;
};

}  // namespace

Solution solve(const Cfg& cfg, const Settings& settings) {
  const auto solve_exactly = [&] { return Solver<Rational>(cfg, settings).solve(); };
  try {
    return cfg.size() <= settings.exact_up_to ? solve_exactly()
                                              : Solver<Float>(cfg, settings).solve();
  } catch (const LostPrecision&) {
    return solve_exactly();
  }
}

std::vector<Entries> count_entries(const Program& program, std::uint64_t recursion_visits) {
  return CallSolver(program, recursion_visits).solve();
}

Value parse_fraction(const std::string& text) { return to_value(Rational(text)); }

double relative_error(Value actual, Value expected) {
  if (actual.fraction == 0 || expected.fraction == 0) {
    return actual.fraction == expected.fraction ? 0 : std::numeric_limits<double>::infinity();
  }
  const long double quotient =
      std::scalbln(actual.fraction / expected.fraction, actual.exponent - expected.exponent);
  return static_cast<double>(std::abs(quotient - 1));
}

}  // namespace reference
