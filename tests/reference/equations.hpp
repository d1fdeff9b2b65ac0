// The textbook tools of the reference solver: reachability, Kosaraju's strongly connected
// components, and Gaussian elimination.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <map>
#include <ranges>
#include <set>
#include <stdexcept>
#include <utility>
#include <vector>

namespace reference {

using NodeList = std::vector<std::size_t>;
using Adjacency = std::vector<NodeList>;

/// The nodes reached from `start` that `is_visited` does not mark, each after all that it leads to.
inline NodeList list_postorder(const Adjacency& successors, std::size_t start,
                               std::vector<bool>& is_visited) {
  NodeList order;
  if (is_visited[start]) return order;
  is_visited[start] = true;
  std::vector<std::pair<std::size_t, std::size_t>> path{{start, 0}};
  while (!path.empty()) {
    auto& [node, successor_index] = path.back();
    if (successor_index == successors[node].size()) {
      order.push_back(node);
      path.pop_back();
    } else if (const std::size_t target = successors[node][successor_index++];
               !is_visited[target]) {
      is_visited[target] = true;
      path.emplace_back(target, 0);
    }
  }
  return order;
}

/// In postorder.
inline NodeList find_reachable(const Adjacency& successors, std::size_t start,
                               const std::set<std::size_t>& excluded) {
  std::vector<bool> is_visited(successors.size());
  for (const std::size_t node : excluded) is_visited[node] = true;
  return list_postorder(successors, start, is_visited);
}

/// Each component comes before those that it leads to. `reached` is in postorder.
inline std::vector<NodeList> find_strong_components(const Adjacency& successors,
                                                    const NodeList& reached) {
  Adjacency predecessors(successors.size());
  for (const std::size_t node : reached) {
    for (const std::size_t target : successors[node]) predecessors[target].push_back(node);
  }
  std::vector<NodeList> components;
  std::vector<bool> is_visited(successors.size());
  for (const std::size_t node : std::views::reverse(reached)) {
    if (!is_visited[node]) components.push_back(list_postorder(predecessors, node, is_visited));
  }
  return components;
}

/// Subtraction has left too few of a float's digits.
struct LostPrecision : std::runtime_error {
  LostPrecision() : std::runtime_error("the reference lost precision") {}
};

/// The sum of `terms[unknown] * unknown` equals `constant`.
template <class Number>
struct Equation {
  std::map<std::size_t, Number> terms;
  Number constant = 0;
};

/// Equation `k` is solved for unknown `k`, shortest equation first.
template <class Number>
std::map<std::size_t, Number> solve_equations(std::map<std::size_t, Equation<Number>> equations) {
  std::map<std::size_t, std::set<std::size_t>> users;
  for (const auto& [id, equation] : equations) {
    for (const auto& term : equation.terms) users[term.first].insert(id);
  }
  const auto get_cost = [&](std::size_t id) {
    return equations[id].terms.size() * users[id].size();
  };
  std::set<std::pair<std::size_t, std::size_t>> queue;
  for (const auto& entry : equations) queue.emplace(get_cost(entry.first), entry.first);

  NodeList order;
  while (!queue.empty()) {
    const auto [queued_cost, id] = *queue.begin();
    queue.erase(queue.begin());
    if (get_cost(id) > queued_cost) {
      queue.emplace(get_cost(id), id);
      continue;
    }
    Equation<Number>& solved = equations[id];
    const Number leading = solved.terms[id];
    if (leading == 0) throw LostPrecision();
    solved.terms.erase(id);
    solved.constant /= leading;
    users[id].erase(id);
    for (auto& [unknown, coefficient] : solved.terms) {
      coefficient /= leading;
      users[unknown].erase(id);
    }
    for (const std::size_t user : users[id]) {
      Equation<Number>& other = equations[user];
      const Number factor = other.terms[id];
      other.terms.erase(id);
      other.constant -= factor * solved.constant;
      for (const auto& [unknown, coefficient] : solved.terms) {
        const auto [term, is_new] = other.terms.try_emplace(unknown);
        term->second -= factor * coefficient;
        if (is_new) users[unknown].insert(user);
      }
    }
    order.push_back(id);
  }

  std::map<std::size_t, Number> values;
  for (const std::size_t id : std::views::reverse(order)) {
    Number value = equations[id].constant;
    for (const auto& [unknown, coefficient] : equations[id].terms)
      value -= coefficient * values[unknown];
    values[id] = value;
  }

  // A loop that multiplies flow by 10^n cancels n digits, so a wide spread indicates an inaccurate
  // solution.
  if constexpr (!std::numeric_limits<Number>::is_exact) {
    const auto [minimum, maximum] =
        std::minmax_element(values.begin(), values.end(),
                            [](const auto& a, const auto& b) { return a.second < b.second; });
    if (minimum->second <= 0 || maximum->second > minimum->second * Number(1e60))
      throw LostPrecision();
  }
  return values;
}

}  // namespace reference
