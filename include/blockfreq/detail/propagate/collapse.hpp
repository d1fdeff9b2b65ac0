// Pushes flow through the loop nest in one pass.
//
// Inside a loop, flow is measured per visit of its header. When the loop's last block is done, the
// flow that left it is known, and the header runs `inflow / sum of exits` times. The back edges are
// never used, so nothing is subtracted and a hot loop loses no precision. The exits, scaled alike,
// go on in the loop around it. A last pass multiplies each block by its header's frequency.
//
// A region with several entries is solved as a linear system when the pass reaches it: by then all
// its inflows are known. Its inner single-entry loops are collapsed first and count as one node.
#pragma once

#include <initializer_list>
#include <optional>

#include "../cfg/flow_graph.hpp"
#include "../cfg/loop_forest.hpp"
#include "loop_exits.hpp"
#include "region_solver.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Computes the frequencies of one FlowGraph from its LoopForest. Construct it, and call `run`
/// once.
class Collapse {
 public:
  /// `flow` must be zero throughout.
  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 Collapse(Scratch& scratch, const FlowGraph& graph,
                                                  const LoopForest& forest, WideFloat* flow,
                                                  SolverContext& context)
      : scratch_(scratch),
        graph_(graph),
        forest_(forest),
        flow_(flow),
        context_(context),
        loops_(scratch, std::size_t{forest.max_loop_count()} + 1),
        headers_(scratch, forest.max_loop_count()),
        exits_(scratch, forest, graph.edges.size()),
        members_(scratch),
        member_indices_(scratch) {
    headers_.clear();
  }

  /// Leaves each node's frequency in `flow`, or returns false on meeting an endless region.
  BLOCKFREQ_CONSTEXPR20 bool run() {
    flow_[root] = WideFloat::one();
    loop_ = loops_.begin();
    *loop_ = {WideFloat::one(), root, {0}, no_index};
    Index node = push_header_edges(root);
    for (;;) {
      if (BLOCKFREQ_UNLIKELY(loop_->first_member != no_index)) {
        node = collect_region(node);
        if (node == no_index) return false;
        continue;
      }
      node = push_blocks(node);
      if (node == root) {
        if (loop_->header == root) break;
        node = forest_.get_next(loop_->header);
        if (!close_loop()) return false;
      } else if (forest_.get_kind(node) == NodeKind::loop_header) {
        node = open_loop(node);
      } else {
        loop_->first_member = members_.size();
        node = add_block_member(node);
      }
    }
    scale_by_header_frequencies();
    return true;
  }

 private:
  using Exit = LoopExits::Exit;

  /// A loop that the pass is inside of.
  struct OpenLoop {
    WideFloat inflow;
    Index header;
    LoopExits::Set exits;
    /// While a region in it is being gathered, where that starts in `members_`; else `no_index`.
    Index first_member;
  };

  /// A block or collapsed loop of a region.
  struct Member {
    /// Of a loop: how often its header runs per entry, and its exits per visit of the header.
    WideFloat visits_per_entry;
    LoopExits::Set exits;
    Index exits_end;
    Index node;
  };

  constexpr Index get_depth() const { return static_cast<Index>(loop_ - loops_.begin()); }

  /// Sends flow to `target` from within the current loop, whose header is `header`. Flow on a back
  /// edge is added to the header, where it is later overwritten.
  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 void send_flow(Index header, Index target,
                                                        WideFloat flow) {
    if (forest_.get_header(target) == header || target == header) {
      accumulate(flow_[target], flow);
    } else {
      exits_.add(loop_->exits, target, flow);
    }
  }

  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 void push_edges(Index header, Index node, WideFloat flow) {
    graph_.split_flow(node, flow, [&](Index target, WideFloat share) BLOCKFREQ_INLINE_LAMBDA {
      send_flow(header, target, share);
    });
  }

  /// Handles plain blocks from `node` on, and returns the first node that is not one.
  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 Index push_blocks(Index node) {
    const Index header = loop_->header;
    for (; node != root && forest_.get_kind(node) == NodeKind::block;
         node = forest_.get_next(node)) {
      push_edges(header, node, flow_[node]);
    }
    return node;
  }

  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 Index push_header_edges(Index header) {
    exits_.open_loop(header, get_depth());
    for (const FlowEdge& edge : graph_.taken_edges(header))
      send_flow(header, edge.target, edge.probability());
    return forest_.get_first_member(header);
  }

  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 Index open_loop(Index header) {
    *++loop_ = {flow_[header], header, {exits_.listed.size()}, no_index};
    headers_.push_back(header);
    return push_header_edges(header);
  }

  BLOCKFREQ_INLINE BLOCKFREQ_CONSTEXPR20 bool close_loop() {
    OpenLoop& loop = *loop_--;
    WideFloat exit_flow = WideFloat::zero();
    if (BLOCKFREQ_UNLIKELY(loop.exits.heap != no_index)) {
      exits_.pop_exits_at_depth(loop.exits, get_depth());
      exit_flow = exits_.get_heap_flow(loop.exits.heap);
    }
    const ArrayView<Exit> exits = exits_.get_listed_from(loop.exits.first);
    for (const Exit& exit : exits) accumulate(exit_flow, exit.flow);
    if (BLOCKFREQ_UNLIKELY(exit_flow.is_zero())) return false;
    exits_.close_loop(loop.header);
    if (BLOCKFREQ_UNLIKELY(loop_->first_member != no_index)) {
      flow_[loop.header] = loop.inflow;
      members_.push_back(
          {WideFloat::one() / exit_flow, loop.exits, exits_.listed.size(), loop.header});
      return true;
    }

    const WideFloat visits = flow_[loop.header] = loop.inflow / exit_flow;
    // What stays an exit is written over the ones already read.
    exits_.listed.truncate(loop.exits.first);
    const Index header = loop_->header;
    for (const Exit& exit : exits)
      send_flow(header, exit.target, multiply_positive(exit.flow, visits));
    exits_.merge_scaled_heap(loop.exits.heap, visits, loop_->exits);
    exits_.limit_list_size(loop.exits.first, loop_->exits, get_depth());
    return true;
  }

  /// Returns the next node.
  BLOCKFREQ_NOINLINE BLOCKFREQ_CONSTEXPR20 Index add_block_member(Index node) {
    const Index no_exits = exits_.listed.size();
    members_.push_back({WideFloat::one(), {no_exits}, no_exits, node});
    return forest_.get_next(node);
  }

  /// Lists a region's members from `node` on. Returns the node to go on with: the first of an
  /// inner loop, or the one after the solved region; or `no_index` if the region is endless.
  BLOCKFREQ_NOINLINE BLOCKFREQ_CONSTEXPR20 Index collect_region(Index node) {
    const Index region_end = forest_.get_region_end(members_[loop_->first_member].node);
    for (; node != region_end; node = add_block_member(node)) {
      if (forest_.get_kind(node) == NodeKind::loop_header) return open_loop(node);
    }
    const ArrayView<Member> members = members_.span(loop_->first_member, members_.size());
    member_indices_.resize(forest_.node_count(), no_index);
    for (Index i = 0; i < members.size(); ++i) member_indices_[members[i].node] = i;
    if (!region_solver_) region_solver_.emplace(scratch_, context_);
    if (!write_equations(members, region_solver_->system())) return no_index;
    region_solver_->solve(members[0].node);
    push_region_exits(members, region_solver_->system());
    members_.truncate(loop_->first_member);
    loop_->first_member = no_index;
    return node;
  }

  constexpr bool is_loop(const Member& member) const {
    return forest_.get_kind(member.node) == NodeKind::loop_header;
  }

  /// The index of `node` among `members`, or `no_index`.
  constexpr Index find_member(ArrayView<Member> members, Index node) const {
    const Index index = member_indices_[node];
    return index < members.size() && members[index].node == node ? index : no_index;
  }

  /// Calls `visit(target, share)` for each successor of one entry into `member`, except those in
  /// its heap.
  template <class Visit>
  constexpr void for_each_successor(const Member& member, Visit&& visit) {
    if (is_loop(member)) {
      for (const Exit exit : exits_.listed.span(member.exits.first, member.exits_end)) {
        visit(exit.target, multiply_positive(exit.flow, member.visits_per_entry));
      }
    } else {
      for (const FlowEdge& edge : graph_.taken_edges(member.node))
        visit(edge.target, edge.probability());
    }
  }

  /// Returns whether any flow leaves the region.
  BLOCKFREQ_CONSTEXPR20 bool write_equations(ArrayView<Member> members, LinearSystem& system) {
    Index term_count = exits_.listed.size() - members[0].exits.first;
    for (const Member& member : members) term_count += graph_.taken_edges(member.node).size();
    system.reset(members.size(), term_count);
    bool has_exit = false;
    for (const Member& member : members) {
      WideFloat exit_rate = exits_.get_heap_flow(member.exits.heap) * member.visits_per_entry;
      for_each_successor(member, [&](Index target, WideFloat share) {
        const Index index = find_member(members, target);
        if (index == no_index) {
          exit_rate += share;
        } else if (target != member.node) {
          system.terms.push_back({share, index});
        }
      });
      system.finish_row(flow_[member.node], exit_rate);
      has_exit = has_exit || !exit_rate.is_zero();
    }
    return has_exit;
  }

  BLOCKFREQ_CONSTEXPR20 void push_region_exits(ArrayView<Member> members,
                                               const LinearSystem& system) {
    const Index first_exit = members[0].exits.first;
    // Loops go first: their exits are read from the part of the list that is being rewritten.
    exits_.listed.truncate(first_exit);
    for (const bool loops : {true, false}) {
      for (Index i = 0; i < members.size(); ++i) {
        const Member& member = members[i];
        if (is_loop(member) != loops) continue;
        const WideFloat entries = system.rows[i].visits;
        flow_[member.node] = entries * member.visits_per_entry;
        exits_.merge_scaled_heap(member.exits.heap, flow_[member.node], loop_->exits);
        for_each_successor(member, [&](Index target, WideFloat share) {
          if (find_member(members, target) == no_index)
            send_flow(loop_->header, target, share * entries);
        });
      }
      if (loops) exits_.limit_list_size(first_exit, loop_->exits, get_depth());
    }
  }

  BLOCKFREQ_INLINE constexpr void scale_by_header_frequencies() {
    for (const Index header : headers_) {
      const WideFloat visits = multiply_positive(flow_[header], flow_[forest_.get_header(header)]);
      flow_[header] = visits;
      for (Index node = forest_.get_first_member(header); node != root;
           node = forest_.get_next(node)) {
        if (forest_.get_kind(node) != NodeKind::loop_header)
          flow_[node] = multiply_positive(flow_[node], visits);
      }
    }
  }

  Scratch& scratch_;
  const FlowGraph& graph_;
  const LoopForest& forest_;
  WideFloat* flow_;
  SolverContext& context_;
  Temporary<OpenLoop> loops_;
  OpenLoop* loop_ = nullptr;
  /// Every loop's header, outer ones before their inner ones.
  Temporary<Index> headers_;
  LoopExits exits_;
  Temporary<Member> members_;
  /// By node: its index among the members of its region. Allocated for the first region.
  Temporary<Index> member_indices_;
  std::optional<RegionSolver> region_solver_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
