// A new update rule, as docs/architecture.md describes it. It uses only the public API.
#include <blockfreq/blockfreq.hpp>
#include <cassert>
#include <cstddef>
#include <string_view>

using namespace blockfreq;

/// Inserts a conditional slow path, such as a safepoint poll, on the edge from `source` to its
/// successor at `position`. New: a test that leads to {slow path, old successor}, the first with
/// probability `share`; then the slow path, which jumps to the old successor. Preserves flow.
/// Refused if there is no such successor.
template <class G>
Plan<G> plan_insert_slow_path(const G& graph, const Profile<G>& profile, BlockOf<G> source,
                              std::size_t position, BranchProbability share) {
  Draft<G> draft(graph, profile, "plan_insert_slow_path");
  const DraftEdge edge{draft.block(source, "source"), position};
  if (!draft.has(edge)) {
    return draft.refuse(Refusal::no_such_successor,
                        "`position` is {}, but block {} has {} successors", position, edge.source,
                        draft.successor_count(edge.source));
  }
  const DraftBlock target = draft.target(edge);
  const DraftBlock test = draft.add_block(draft.flow(edge));
  const DraftBlock slow_path = draft.add_block(draft.flow(edge) * share);
  draft.retarget(edge, test);
  draft.add_edge(test, slow_path, share);
  draft.add_edge(test, target, share.complement());
  draft.add_edge(slow_path, target);
  draft.keep_weights();
  return draft.finish();
}

/// Applies `plan_insert_slow_path` to a `Graph`.
template <class G>
AppliedTo<G> insert_slow_path(G& graph, Profile<G>& profile, BlockOf<G> source,
                              std::size_t position, BranchProbability share) {
  return apply_plan(graph, profile, plan_insert_slow_path(graph, profile, source, position, share));
}

int main() {
  Graph graph;
  const Graph::Block loop = graph.add_block(), exit = graph.add_block();
  graph.add_edge(loop, loop, 8);
  graph.add_edge(loop, exit, 1);
  auto profile = propagate(graph);
  const BranchProbability share = *BranchProbability::fraction(1, 4);

  const Applied applied = insert_slow_path(graph, profile, loop, 0, share);
  assert(applied.exact());
  assert(profile.frequency(applied.new_blocks[0]).to_double() == 8);
  assert(profile.frequency(applied.new_blocks[1]).to_double() == 2);
  assert(verify(graph, profile).ok());

  const Applied refused = insert_slow_path(graph, profile, loop, 2, share);
  assert(std::string_view(refused.get_refusal_message()) ==
         "plan_insert_slow_path: `position` is 2, but block 0 has 2 successors");
}
