// The weighted least-squares projection of arc flows onto the circulations of a network.
//
// The correction that minimizes the sum of change^2 / conductance is the electrical current that
// carries each vertex's excess away, so it solves a graph Laplacian. Eliminating a vertex replaces
// its star of links by a mesh, which only adds conductances. Back substitution splits integer
// currents instead of computing potentials, so nothing cancels, and flow is conserved exactly
// although conductances have only four digits. The core that remains, if any, goes to LinearSolver.
#pragma once

#include <algorithm>
#include <cstdint>

#include "../linear/linear_solver.hpp"
#include "elimination_plan.hpp"
#include "log_number.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Projects flows on one connected network, any number of times.
class FlowProjector {
 public:
  /// `arcs` must outlive the projector. `work_budget` applies to each solution of the core.
  FlowProjector(Scratch& scratch, Index vertex_count, ArrayView<const FlowArc> arcs,
                std::uint64_t work_budget)
      : scratch_(scratch),
        arcs_(arcs),
        work_budget_(work_budget),
        plan_(scratch, vertex_count, arcs),
        excesses_(scratch, vertex_count),
        link_conductances_(scratch, plan_.links.size()),
        currents_(scratch, plan_.links.size()),
        arc_shares_(scratch, arcs.size()),
        fill_shares_(scratch, plan_.fill_links.size()) {}

  /// Replaces `flows`, whose magnitudes must add up to less than 2^61, by the nearest circulation.
  void project_flows(ArrayView<const LogNumber> conductances, ArrayView<std::int64_t> flows) {
    std::fill(excesses_.begin(), excesses_.end(), 0);
    std::fill(link_conductances_.begin(), link_conductances_.end(), LogNumber::zero());
    for (Index arc = 0; arc < arcs_.size(); ++arc) {
      const Index link = plan_.arc_links[arc];
      if (link == no_index) continue;
      excesses_[arcs_[arc].source] -= flows[arc];
      excesses_[arcs_[arc].target] += flows[arc];
      arc_shares_[arc] = SumShare::add_term(link_conductances_[link], conductances[arc]);
    }
    eliminate_pivots();
    if (plan_.core_size != 0) solve_core();
    substitute_pivots();
    for (Index arc = arcs_.size(); arc-- > 0;) {
      const Index link = plan_.arc_links[arc];
      if (link == no_index) continue;
      const std::int64_t current = take_current(link, arc_shares_[arc]);
      flows[arc] += arcs_[arc].source < arcs_[arc].target ? current : -current;
    }
  }

 private:
  using Neighbor = EliminationPlan::Neighbor;

  /// Removes the current of the last term that was added to the conductance of `link`.
  BLOCKFREQ_INLINE std::int64_t take_current(Index link, SumShare share) {
    const std::int64_t current = share.get_part(currents_[link]);
    currents_[link] -= current;
    return current;
  }

  /// Leaves in `currents_` the part of each pivot's excess that goes to each neighbor.
  void eliminate_pivots() {
    const Neighbor* row = plan_.neighbors.begin();
    Index fill = 0;
    for (const auto [vertex, degree] : plan_.pivots) {
      if (degree == 0) continue;
      SumShare shares[EliminationPlan::max_degree];
      LogNumber total = link_conductances_[row[0].link];
      for (Index i = 1; i < degree; ++i)
        shares[i] = SumShare::add_term(total, link_conductances_[row[i].link]);
      std::int64_t excess = excesses_[vertex];
      for (Index i = degree; i-- > 0;) {
        const std::int64_t part = i == 0 ? excess : shares[i].get_part(excess);
        excess -= part;
        currents_[row[i].link] = part;
        excesses_[row[i].vertex] += part;
      }
      for (Index i = 0; i + 1 < degree; ++i) {
        const LogNumber fraction = link_conductances_[row[i].link] / total;
        for (Index j = i + 1; j < degree; ++j, ++fill) {
          const LogNumber conductance =
              (std::max)(fraction * link_conductances_[row[j].link], min_conductance);
          fill_shares_[fill] =
              SumShare::add_term(link_conductances_[plan_.fill_links[fill]], conductance);
        }
      }
      row += degree;
    }
  }

  /// Routes the current of each fill term back through its pivot.
  void substitute_pivots() {
    const Neighbor* row = plan_.neighbors.end();
    Index fill = plan_.fill_links.size();
    for (Index step = plan_.pivots.size(); step-- > 0;) {
      const auto [vertex, degree] = plan_.pivots[step];
      row -= degree;
      for (Index i = degree; i-- > 0;) {
        for (Index j = degree; --j > i;) {
          --fill;
          const std::int64_t current = take_current(plan_.fill_links[fill], fill_shares_[fill]);
          currents_[row[i].link] -= current;
          currents_[row[j].link] += current;
        }
      }
      for (Index i = 0; i < degree; ++i) {
        std::int64_t& current = currents_[row[i].link];
        current = row[i].vertex < vertex ? -current : current;
      }
    }
  }

  /// LinearSolver takes no negative inflow, so surpluses and deficits are solved separately. The
  /// last vertex is the ground. Conductances are limited to a range in which the difference of the
  /// two solutions keeps its precision.
  BLOCKFREQ_NOINLINE void solve_core() {
    // The solver's arrays are freed on return, which the caller's bump allocator would not do.
    Scratch scratch(scratch_.allocator(), nullptr);
    LogNumber floor = LogNumber::zero();
    for (const Index link : plan_.core_links)
      floor = (std::max)(floor, link_conductances_[link] * LogNumber::power_of_two(-40));
    const auto get_conductance = [&](Index link) {
      return (std::max)(link_conductances_[link], floor).to_wide();
    };
    const auto incidences = make_adjacency_lists(scratch, excesses_.size(), [&](auto visit) {
      for (const Index link : plan_.core_links) {
        visit(plan_.links[link].source, link);
        visit(plan_.links[link].target, link);
      }
    });

    const Index ground = plan_.core_size - 1;
    const auto compute_potentials = [&](std::int64_t sign) {
      LinearSystem system(scratch);
      system.reset(ground, 2 * plan_.core_links.size());
      for (Index vertex = 0; system.size() < ground; ++vertex) {
        if (plan_.core_indices[vertex] == no_index) continue;
        WideFloat exit_rate = WideFloat::zero();
        for (const Index link : incidences[vertex]) {
          const Index neighbor =
              plan_.core_indices[plan_.links[link].source ^ plan_.links[link].target ^ vertex];
          if (neighbor == ground) {
            exit_rate = get_conductance(link);
          } else {
            system.add_term(neighbor, get_conductance(link));
          }
        }
        // The 1 gives every row an inflow, and cancels between the two solutions.
        const std::int64_t inflow = (std::max)(sign * excesses_[vertex], std::int64_t{0}) + 1;
        system.finish_row(WideFloat::of(static_cast<std::uint64_t>(inflow)), exit_rate);
      }
      SolverContext context(scratch, work_budget_, 0);
      LinearSolver(scratch, context).solve(system);
      Temporary<WideFloat> potentials(scratch, plan_.core_size, WideFloat::zero());
      for (Index row = 0; row < ground; ++row) potentials[row] = system.rows[row].visits;
      return potentials;
    };
    const Temporary<WideFloat> positive = compute_potentials(1);
    const Temporary<WideFloat> negative = compute_potentials(-1);

    // No current exceeds the total surplus. Those of an iterated core could, and then overflow.
    std::uint64_t surplus = 0;
    for (Index vertex = 0; vertex < excesses_.size(); ++vertex) {
      if (plan_.core_indices[vertex] != no_index && excesses_[vertex] > 0)
        surplus += static_cast<std::uint64_t>(excesses_[vertex]);
    }
    for (const Index link : plan_.core_links) {
      const Index source = plan_.core_indices[plan_.links[link].source];
      const Index target = plan_.core_indices[plan_.links[link].target];
      const WideFloat forward = positive[source] + negative[target];
      const WideFloat backward = positive[target] + negative[source];
      const WideFloat current =
          (std::min)(absolute_difference(forward, backward) * get_conductance(link),
                     WideFloat::of(surplus));
      const auto magnitude = static_cast<std::int64_t>(
          current.exponent < 0 ? 0 : current.significand >> (63 - current.exponent));
      currents_[link] = forward < backward ? -magnitude : magnitude;
    }
  }

  /// Keeps products of fill within the range of LogNumber.
  static constexpr LogNumber min_conductance = LogNumber::power_of_two(-1024);

  Scratch& scratch_;
  ArrayView<const FlowArc> arcs_;
  std::uint64_t work_budget_;
  EliminationPlan plan_;
  Temporary<std::int64_t> excesses_;
  Temporary<LogNumber> link_conductances_;
  /// From each link's source to its target.
  Temporary<std::int64_t> currents_;
  Temporary<SumShare> arc_shares_;
  Temporary<SumShare> fill_shares_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
