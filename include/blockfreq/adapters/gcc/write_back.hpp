// Writes weights and block counts back to GCC.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "../../counts/count_origin.hpp"
#include "../../detail/adapters/count_checks.hpp"
#include "../../detail/adapters/gcc/store_counts.hpp"
#include "../../profile.hpp"
#include "../../store_weights.hpp"
#include "function.hpp"
#include "numbers.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// Like `store_weights`, but needs no function and gives the probabilities the `quality`. The
/// weight of an implicit exit may be left out, which removes that exit. Block counts do not change.
template <class Range = std::initializer_list<Weight>>
void set_weights(basic_block block, const Range& weights, profile_quality quality = GUESSED) {
  if (block == nullptr)
    detail::fault::block_outside_graph<detail::Host<::function>>({"set_weights", "block"}, block);
  const detail::gcc::Branch branch(block);
  std::size_t successor_count = branch.get_real_edge_count();
  if (branch.has_implicit_exit() && detail::size_of(weights) > successor_count) ++successor_count;
  const detail::Buffer<std::uint64_t> integers =
      detail::collect_weights<::function>("set_weights", block, weights, successor_count);
  detail::gcc::store_probabilities(block, integers.span(), quality);
}

/// Sets the count of every block of `body` to its frequency in `profile` times `entry_count`, and
/// updates the call graph to match. `G` is `function` or a graph over its blocks, such as an
/// estimate. Probabilities do not change. It is a failure, which changes nothing, if `profile` does
/// not know a block.
template <class G>
void write_block_counts(::function& body, const Profile<G>& profile, Count entry_count,
                        profile_quality quality = ADJUSTED) {
  detail::gcc::store_block_counts(
      body, [&](basic_block block) { return to_gcc(profile.count(block, entry_count), quality); });
}

/// Gives the blocks of `body` the counts of `counts`, and the edges of each block that ran their
/// probabilities. The quality is `PRECISE` for measured counts, `AFDO` for sampled ones, and
/// otherwise `ADJUSTED`. It is a failure, which changes nothing, if `counts` are for another
/// function or the CFG has changed.
template <class G>
void write_counts(::function& body, const FlowCounts<G>& counts) {
  detail::require_current_counts(body, counts);
  profile_quality quality = counts.get_origin() == CountOrigin::sampled ? AFDO : ADJUSTED;
  if (counts.is_measured()) quality = PRECISE;
  detail::gcc::store_block_counts(
      body, [&](basic_block block) { return to_gcc(counts.get_block_count(block), quality); });
  for (basic_block block : GraphTraits<::function>::blocks(body)) {
    detail::gcc::store_edge_counts(block, counts, quality);
  }
}

BLOCKFREQ_END_NAMESPACE
