// Improves a layout by exchanging adjacent segments, the one 3-opt move that reverses nothing.
//
// For each jump, heaviest first, the search tries two things. One is to move whole chains so that
// the jump gets shorter. The other is to make it a fallthrough even at a loss, and to repair the
// loss with a few more exchanges at the cuts, as in Lin and Kernighan's search; that is undone
// unless it gains.
//
// The new link fixes two of an exchange's three cuts. The third is chosen by the fallthroughs that
// it breaks and makes. Only the best candidate is scored exactly, from the edges of the two
// segments, since no other node moves. A budget in proportion to the edges keeps the whole search
// linear.
#pragma once

#include <algorithm>
#include <cstdint>

#include "layout_problem.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Holds an order with the position and address of each node, and improves it in place.
class LocalSearch {
 public:
  LocalSearch(Scratch& scratch, const LayoutProblem& problem, ArrayView<Index> order)
      : problem_(problem),
        order_(order),
        positions_(scratch, order.size()),
        addresses_(scratch, order.size() + 1),
        cut_costs_(scratch, order.size() + 1),
        is_locked_(scratch, order.size(), false),
        remaining_work_(work_per_edge * std::int64_t{problem.get_edges().size()}) {
    addresses_[0] = 0;
    update_positions(0, order.size());
  }

  /// `sorted_edges` has the edges by descending `adjacent_score`.
  void run(ArrayView<const LayoutEdge> sorted_edges) {
    if (sorted_edges.empty()) return;
    const LayoutScore min_score = sorted_edges[0].adjacent_score >> significant_bits;
    for (int round = 0; round < max_round_count; ++round) {
      bool has_improved = false;
      for (const LayoutEdge& edge : sorted_edges) {
        if (edge.adjacent_score < min_score || remaining_work_ < 0) break;
        has_improved |= try_to_fall_through(edge) || try_to_shorten(edge);
      }
      if (!has_improved) return;
    }
  }

 private:
  static constexpr std::int64_t work_per_edge = 50;
  static constexpr int max_round_count = 3;
  /// Edges that are lighter than the heaviest by more than this many bits start no move.
  static constexpr int significant_bits = 7;
  /// How many positions from the fixed cuts the third one may lie.
  static constexpr Index max_cut_offset = 24;
  /// The most nodes that one move may shift.
  static constexpr Index max_move_size = 256;
  /// The most exchanges in one attempt to make a fallthrough.
  static constexpr Index max_depth = 3;
  /// A node with more edges than this starts no repair.
  static constexpr Index max_repair_degree = 8;
  /// The cost of a cut that a constraint forbids. Three of them do not overflow.
  static constexpr LayoutScore forbidden = LayoutScore{1} << 61;

  /// Exchanges the segments [first, middle) and [middle, last) of the order.
  struct Move {
    Index first = 0;
    Index middle = 0;
    Index last = 0;
    /// By the fallthroughs alone.
    LayoutScore gain = -forbidden;

    Move get_inverse() const { return {first, first + last - middle, last}; }
  };

  /// The best exchanges that make one link, with the third cut near the later and the earlier fixed
  /// one.
  struct Candidates {
    Move after;
    Move before;

    const Move& get_best() const { return before.gain > after.gain ? before : after; }
  };

  /// What the edge from the node at `position` to `target` gains as a fallthrough; 0 without one.
  LayoutScore get_link_gain(Index position, Index target_position) const {
    if (target_position == order_.size()) return 0;
    const Index source = order_[position];
    const Index target = order_[target_position];
    const auto outgoing = problem_.get_outgoing(source);
    const auto incoming = problem_.get_incoming(target);
    for (const LayoutEdge& edge : outgoing.size() <= incoming.size() ? outgoing : incoming) {
      if (edge.source == source && edge.target == target)
        return problem_.get_fallthrough_gain(edge);
    }
    return 0;
  }

  void update_positions(Index first, Index last) {
    for (Index position = first; position < last; ++position) {
      const LayoutNode& node = problem_.get_node(order_[position]);
      positions_[order_[position]] = position;
      addresses_[position + 1] = addresses_[position] + node.size;
    }
    for (Index position = first; position <= last; ++position) {
      const bool is_fixed = position == 0 || is_locked_[order_[position - 1]] ||
                            problem_.get_node(order_[position - 1]).required_next != no_index;
      cut_costs_[position] = is_fixed ? forbidden : get_link_gain(position - 1, position);
    }
  }

  /// The exchanges that put the node after `target_cut` behind the node before `source_cut`.
  Candidates find_moves(Index source_cut, Index target_cut) {
    const Index low = (std::min)(source_cut, target_cut);
    const Index high = (std::max)(source_cut, target_cut);
    if (low == high || high - low > max_move_size || target_cut == order_.size() ||
        cut_costs_[low] == forbidden || cut_costs_[high] == forbidden)
      return {};
    const auto get_link = [&](Index from_cut, Index to_cut) {
      return get_link_gain(from_cut - 1, to_cut);
    };
    const LayoutScore fixed_gain =
        get_link(source_cut, target_cut) - cut_costs_[low] - cut_costs_[high];
    // A backward link rotates the nodes between the two cuts. A forward one needs a cut outside
    // them.
    const bool is_forward = source_cut < target_cut;
    Candidates candidates;
    const auto try_cut = [&](Index cut) {
      const bool is_inside = low < cut && cut < high;
      if (cut == low || cut == high || is_inside == is_forward || cut_costs_[cut] == forbidden)
        return;
      const Move move{
          (std::min)(cut, low), std::clamp(cut, low, high), (std::max)(cut, high),
          fixed_gain - cut_costs_[cut] + get_link(cut, source_cut) + get_link(target_cut, cut)};
      Move& best = cut > low + (high - low) / 2 ? candidates.after : candidates.before;
      if (move.gain > best.gain && move.last - move.first <= max_move_size) best = move;
    };
    const Index offset = is_forward ? max_cut_offset : (std::min)((high - low) / 2, max_cut_offset);
    try_cut(find_cheapest_cut(high, offset, is_forward));
    try_cut(find_cheapest_cut(low, offset, !is_forward));
    // The cuts at which the exchange makes a second fallthrough.
    if (source_cut < order_.size()) {
      for (const LayoutEdge& edge : limit_degree(problem_.get_incoming(order_[source_cut])))
        try_cut(positions_[edge.source] + 1);
    }
    for (const LayoutEdge& edge : limit_degree(problem_.get_outgoing(order_[target_cut - 1])))
      try_cut(positions_[edge.target]);
    remaining_work_ -= 4;
    return candidates;
  }

  /// The nearest of the cheapest cuts at most `offset` from `start`, or `start` if there is none.
  Index find_cheapest_cut(Index start, Index offset, bool is_forward) const {
    const Index step_count = (std::min)(offset, is_forward ? order_.size() - start : start);
    Index best = start;
    LayoutScore min_cost = forbidden;
    for (Index step = 1; step <= step_count && min_cost != 0; ++step) {
      const Index cut = is_forward ? start + step : start - step;
      best = cut_costs_[cut] < min_cost ? cut : best;
      min_cost = (std::min)(min_cost, cut_costs_[cut]);
    }
    return best;
  }

  static ArrayView<const LayoutEdge> limit_degree(ArrayView<const LayoutEdge> edges) {
    return {edges.first, edges.size() > max_repair_degree ? edges.first : edges.last};
  }

  Move find_best_move(const LayoutEdge& edge) {
    return find_moves(positions_[edge.source] + 1, positions_[edge.target]).get_best();
  }

  void apply_move(const Move& move) {
    std::rotate(order_.begin() + move.first, order_.begin() + move.middle,
                order_.begin() + move.last);
    update_positions(move.first, move.last);
    remaining_work_ -= move.last - move.first;
  }

  /// Returns whether it has improved the order.
  bool try_to_fall_through(const LayoutEdge& edge) {
    const LayoutScore max_loss = edge.adjacent_score;
    Move moves[max_depth];
    Index sources[max_depth];
    Index depth = 0;
    LayoutScore total_gain = 0;
    Index source = edge.source;
    for (Move move = find_best_move(edge); total_gain + move.gain >= -max_loss;
         move = find_repair(move, source)) {
      total_gain += get_exact_gain(move);
      is_locked_[source] = true;
      apply_move(move);
      moves[depth] = move;
      sources[depth++] = source;
      if (total_gain > 0 || depth == max_depth) break;
    }
    while (depth-- > 0) {
      is_locked_[sources[depth]] = false;
      if (total_gain <= 0) apply_move(moves[depth].get_inverse());
      update_positions(positions_[sources[depth]], positions_[sources[depth]] + 1);
    }
    return total_gain > 0;
  }

  /// The best exchange that gives a fallthrough to a node beside a cut of `previous`, which has
  /// been applied. It sets `source` to the source of that fallthrough.
  Move find_repair(const Move& previous, Index& source) {
    Move best;
    const auto try_edges = [&](ArrayView<const LayoutEdge> edges) {
      for (const LayoutEdge& edge : limit_degree(edges)) {
        const Move move = find_best_move(edge);
        if (move.gain <= best.gain) continue;
        best = move;
        source = edge.source;
      }
    };
    for (const Index cut : {previous.first, previous.get_inverse().middle, previous.last}) {
      if (cut_costs_[cut] == forbidden) continue;
      try_edges(problem_.get_outgoing(order_[cut - 1]));
      if (cut < order_.size()) try_edges(problem_.get_incoming(order_[cut]));
    }
    return best;
  }

  /// The nearest cut from `cut` on that breaks no fallthrough, or the last one within reach.
  Index find_chain_boundary(Index cut, bool is_forward) const {
    for (Index step = 0; step < max_move_size && cut_costs_[cut] != 0 && cut != 0; ++step) {
      cut = is_forward ? cut + 1 : cut - 1;
    }
    return cut;
  }

  /// Tries to put the chains at the two ends of a jump next to each other, in either order. Returns
  /// whether it has improved the order.
  bool try_to_shorten(const LayoutEdge& edge) {
    if (positions_[edge.source] + 1 == positions_[edge.target]) return false;
    const auto try_to_join = [&](Index first, Index second) {
      const Candidates moves = find_moves(find_chain_boundary(positions_[first] + 1, true),
                                          find_chain_boundary(positions_[second], false));
      for (const Move& move : {moves.after, moves.before}) {
        if (move.gain < -problem_.get_max_jump_score(edge) || get_exact_gain(move) <= 0) continue;
        apply_move(move);
        return true;
      }
      return false;
    };
    return try_to_join(edge.source, edge.target) || try_to_join(edge.target, edge.source);
  }

  LayoutScore get_exact_gain(const Move& move) {
    const std::int64_t first_shift = addresses_[move.last] - addresses_[move.middle];
    const std::int64_t second_shift = addresses_[move.first] - addresses_[move.middle];
    const auto is_moved = [&](Index position) {
      return position - move.first < move.last - move.first;
    };
    const auto get_shift = [&](Index position) {
      return !is_moved(position) ? 0 : position < move.middle ? first_shift : second_shift;
    };
    LayoutScore gain = 0;
    const auto add_edge = [&](const LayoutEdge& edge, Index source, Index target) {
      const std::int64_t shift = get_shift(target) - get_shift(source);
      if (shift == 0) return;
      const std::int64_t distance = addresses_[target] - addresses_[source + 1];
      gain += problem_.get_score(edge, distance + shift) - problem_.get_score(edge, distance);
    };
    for (Index position = move.first; position < move.last; ++position) {
      const auto outgoing = problem_.get_outgoing(order_[position]);
      const auto incoming = problem_.get_incoming(order_[position]);
      remaining_work_ -= outgoing.size() + incoming.size();
      for (const LayoutEdge& edge : outgoing) add_edge(edge, position, positions_[edge.target]);
      for (const LayoutEdge& edge : incoming) {
        if (!is_moved(positions_[edge.source])) add_edge(edge, positions_[edge.source], position);
      }
    }
    return gain;
  }

  const LayoutProblem& problem_;
  ArrayView<Index> order_;
  /// By node.
  Temporary<Index> positions_;
  /// By position: where its node starts.
  Temporary<std::int64_t> addresses_;
  /// By position: the gain of the fallthrough into it, or `forbidden`.
  Temporary<LayoutScore> cut_costs_;
  /// By node: the current attempt has made its fallthrough, and must not break it again.
  Temporary<bool> is_locked_;
  std::int64_t remaining_work_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
