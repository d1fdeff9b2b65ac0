// Reachability, dominance and loops by plain searches that share no code with the library.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../reference/reference.hpp"

namespace update_test {

using Indices = std::vector<std::size_t>;

/// Answers structural queries about `cfg`, which must outlive it. Weights are ignored.
class CfgAnalysis {
 public:
  CfgAnalysis(const reference::Cfg& cfg, std::size_t entry) : cfg_(cfg), entry_(entry) {}

  template <class Predicate>
  Indices find_blocks(Predicate accepts) const {
    Indices result;
    for (std::size_t block = 0; block < cfg_.size(); ++block) {
      if (accepts(block)) result.push_back(block);
    }
    return result;
  }

  /// For each block, whether a path from `start` reaches it without passing through `excluded`.
  std::vector<bool> compute_reachability(std::size_t start, std::size_t excluded = SIZE_MAX) const {
    std::vector<bool> is_reachable(cfg_.size());
    for (Indices worklist{start}; !worklist.empty();) {
      const std::size_t block = worklist.back();
      worklist.pop_back();
      if (block == excluded || is_reachable[block]) continue;
      is_reachable[block] = true;
      for (const reference::Edge& edge : cfg_[block]) worklist.push_back(edge.target);
    }
    return is_reachable;
  }

  Indices get_successors(std::size_t block) const {
    Indices successors;
    for (const reference::Edge& edge : cfg_[block]) successors.push_back(edge.target);
    return successors;
  }

  Indices find_predecessors(std::size_t block) const {
    return find_blocks([&](std::size_t source) {
      return std::ranges::contains(cfg_[source], block, &reference::Edge::target);
    });
  }

  Indices find_unreachable_blocks() const {
    const auto is_reachable = compute_reachability(entry_);
    return find_blocks([&](std::size_t block) { return !is_reachable[block]; });
  }

  /// The header comes first. The search stops at `max_size` blocks.
  Indices find_natural_loop(std::size_t header, std::size_t max_size) const {
    const auto follows_header = compute_reachability(header);
    const auto bypasses_header = compute_reachability(entry_, header);
    Indices loop{header};
    for (std::size_t next = 0; next < loop.size() && loop.size() < max_size; ++next) {
      for (const std::size_t source : find_predecessors(loop[next])) {
        const bool is_dominated = follows_header[source] && !bypasses_header[source];
        if (is_dominated && !std::ranges::contains(loop, source)) loop.push_back(source);
      }
    }
    return loop;
  }

  /// At most `max_size` blocks that are entered only at `head`, which comes first.
  Indices find_single_entry_region(std::size_t head, std::size_t max_size) const {
    Indices region{head};
    const auto is_inside = [&](std::size_t block) { return std::ranges::contains(region, block); };
    for (std::size_t next = 0; next < region.size(); ++next) {
      for (const std::size_t target : get_successors(region[next])) {
        if (region.size() < max_size && !is_inside(target) &&
            std::ranges::all_of(find_predecessors(target), is_inside)) {
          region.push_back(target);
        }
      }
    }
    return region;
  }

 private:
  const reference::Cfg& cfg_;
  std::size_t entry_;
};

}  // namespace update_test
