// Checks on functions that GCC has read a profile for.
#pragma once

#include "expect.hpp"

#include <blockfreq/adapters/gcc.hpp>
#include <blockfreq/counts.hpp>
#include <cstdint>
#include <vector>

/// What `check_precise_counts` has compared.
struct CountStatistics {
  unsigned long function_count = 0;
  unsigned long block_count = 0;
  unsigned long implicit_exit_count = 0;
  std::uint64_t max_count = 0;
};

inline bool has_precise_counts(function& body) {
  basic_block block = nullptr;
  FOR_ALL_BB_FN(block, &body) {
    if (!block->count.precise_p()) return false;
  }
  return ENTRY_BLOCK_PTR_FOR_FN(&body)->count.nonzero_p();
}

/// Every block's frequency times the entry count must be GCC's own count.
inline void check_precise_counts(function& body, CountStatistics& statistics) {
  using namespace blockfreq;
  const auto profile = propagate(body);
  const Count entry_count = *read_entry_count(body);
  ++statistics.function_count;
  basic_block block = nullptr;
  FOR_EACH_BB_FN(block, &body) {
    EXPECT(profile.count(block, entry_count) == from_gcc(block->count));
    EXPECT(!profile.is_endless(block));
    ++statistics.block_count;
    statistics.max_count = MAX(statistics.max_count, block->count.value());
    if (GraphTraits<function>::successors(body, block).size() > EDGE_COUNT(block->succs))
      ++statistics.implicit_exit_count;
  }
}

/// Writes three times the counts, and then the original counts again.
inline void check_count_write_back(function& body) {
  using namespace blockfreq;
  const auto profile = propagate(body);
  const std::uint64_t entry_count = read_entry_count(body)->value();
  std::vector<std::uint64_t> old_counts;
  basic_block block = nullptr;
  FOR_EACH_BB_FN(block, &body) old_counts.push_back(block->count.value());

  // After inlining, the call graph still lists calls that have been deleted.
  cgraph_edge::rebuild_edges();
  for (const std::uint64_t factor : {3U, 1U}) {
    write_block_counts(body, profile, Count(factor * entry_count), PRECISE);
    const std::uint64_t* old_count = old_counts.data();
    FOR_EACH_BB_FN(block, &body) {
      EXPECT(block->count.precise_p() && block->count.value() == factor * *old_count++);
      EXPECT(block->count <= body.cfg->count_max);
    }
    cgraph_node::get(body.decl)->verify();
    EXPECT(verify(body, profile).ok());
  }
}

/// Gives counters the values that GCC has measured, erases GCC's profile, and writes the
/// reconstructed counts.
inline void check_counter_round_trip(function& body) {
  using namespace blockfreq;
  const auto profile = propagate(body);
  const Count entry_count = *read_entry_count(body);
  const auto placement = place_counters(body);
  std::vector<std::uint64_t> values;
  for (const auto& counter : placement.get_counters()) {
    const auto index = counter.successor_index;
    if (counter.requires_split)
      EXPECT((EDGE_SUCC(counter.block, static_cast<unsigned>(*index))->flags & EDGE_ABNORMAL) == 0);
    const BlockFrequency frequency = index ? profile.edge_frequency(body, counter.block, *index)
                                           : profile.frequency(counter.block);
    values.push_back((frequency * entry_count).value());
  }
  const auto counts = reconstruct_counts(body, placement, values);
  EXPECT(counts.is_measured());
  basic_block block = nullptr;
  FOR_EACH_BB_FN(block, &body) {
    EXPECT(counts.get_block_count(block) == from_gcc(block->count));
    // An implicit exit is part of the CFG, so its block keeps the profile that shows it.
    if (!block->count.nonzero_p() || EDGE_COUNT(block->succs) < 2 ||
        GraphTraits<function>::may_not_return(body, block))
      continue;
    set_weights(block, {});
    block->count = profile_count::one();
  }
  write_counts(body, counts);
  EXPECT(verify(body, profile, default_tolerance).ok());
  FOR_EACH_BB_FN(block, &body) {
    EXPECT(block->count.precise_p() && counts.get_block_count(block) == from_gcc(block->count));
  }
}

/// Storing the weights that were read must change no frequency, and new weights must win over the
/// counts, which are then stale.
inline void check_measured_weights(function& body) {
  using namespace blockfreq;
  const auto profile = propagate(body);
  basic_block block = nullptr;
  FOR_EACH_BB_FN(block, &body) {
    if (!block->count.nonzero_p()) continue;
    std::vector<std::uint64_t> weights;
    for (const std::uint64_t weight : GraphTraits<function>::weights(body, block))
      weights.push_back(weight);
    if (weights.size() == 2 && EDGE_COUNT(block->succs) == 2) {
      store_weights(body, block, {1, 1023});
      EXPECT(propagate(body).edge_probability(body, block, 0) == probability<1, 1024>);
    }
    store_weights(body, block, weights);
  }
  EXPECT(verify(body, profile).ok());
}
