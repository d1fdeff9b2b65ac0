// Instantiates the main functions for `Graph`.
#include <blockfreq/detail/compiled/graph_instantiations.hpp>
#include <optional>

BLOCKFREQ_BEGIN_NAMESPACE

template Profile<Graph> propagate(const Graph&, const Options&);
template Profile<Estimate<Graph>> propagate(const Estimate<Graph>&, const Options&);
template PropagationResult<Graph> try_propagate(const Graph&, const Options&);
template void propagate_again(const Graph&, Profile<Graph>&, Workspace*);
template Estimate<Graph> estimate(const Graph&, const HeuristicTable&, const Options&);
template Report<Graph::Block> verify(const Graph&, const Profile<Graph>&, std::optional<Ratio>,
                                     Workspace*);

BLOCKFREQ_END_NAMESPACE
