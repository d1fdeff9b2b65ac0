// The instantiations for `Graph` that the compiled library holds, in src/graph.cpp.
#pragma once

#include <optional>

#include "../../estimate.hpp"
#include "../../graph.hpp"
#include "../../propagate.hpp"
#include "../../update/profile_maintenance.hpp"
#include "../../verify.hpp"

#if defined(BLOCKFREQ_COMPILED)
BLOCKFREQ_BEGIN_NAMESPACE

extern template Profile<Graph> propagate(const Graph&, const Options&);
extern template Profile<Estimate<Graph>> propagate(const Estimate<Graph>&, const Options&);
extern template PropagationResult<Graph> try_propagate(const Graph&, const Options&);
extern template void propagate_again(const Graph&, Profile<Graph>&, Workspace*);
extern template Estimate<Graph> estimate(const Graph&, const HeuristicTable&, const Options&);
extern template Report<Graph::Block> verify(const Graph&, const Profile<Graph>&,
                                            std::optional<Ratio>, Workspace*);

BLOCKFREQ_END_NAMESPACE
#endif
