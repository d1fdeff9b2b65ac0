// The check that the adapters make before they write counts.
#pragma once

#include "../../counts/cfg_hash.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// Defined in counts.hpp, which is opt-in.
template <class G>
class FlowCounts;

namespace detail {

/// A failure of `write_counts` unless `counts` are for the CFG that `graph` has now.
template <class G, class Counted>
void require_current_counts(const G& graph, const FlowCounts<Counted>& counts) {
  const std::uint64_t hash = compute_cfg_hash(graph);
  if (hash == counts.get_cfg_hash()) return;
  fail_for({"write_counts", "counts"},
           "they are for a CFG with the hash %016llx, but the function has %016llx",
           Printed{counts.get_cfg_hash()}, Printed{hash});
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
