// Seeded graphs of given shapes, for tests and benchmarks. Block 0 is the entry.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include "../reference/reference.hpp"

namespace shapes {

using reference::Cfg;

/// A seeded generator. Unlike the standard distributions, it is the same in every library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::size_t below(std::size_t bound) { return static_cast<std::size_t>(engine_() % bound); }
  std::uint64_t draw_bounded_weight() { return 1 + engine_() % 1000; }

  /// From 0 to 2^64 - 1, with every magnitude and both ends likely.
  std::uint64_t draw_unconstrained_weight() {
    const std::size_t kind = below(8);
    if (kind == 0) return 0;
    if (kind == 1) return UINT64_MAX;
    const std::size_t shift = below(64);
    return kind < 5 ? engine_() >> shift : draw_bounded_weight();
  }

 private:
  std::mt19937_64 engine_;
};

/// Edges have uniformly random targets, so most graphs are irreducible, and some have endless
/// regions.
inline Cfg make_random_cfg(std::size_t block_count, Random& random) {
  Cfg cfg(block_count);
  for (auto& edges : cfg) {
    const std::size_t count = random.below(12) == 0 ? 0 : 1 + random.below(3);
    for (std::size_t i = 0; i < count; ++i)
      edges.push_back({random.below(block_count), random.draw_unconstrained_weight()});
  }
  return cfg;
}

/// Loops are nested runs of blocks. An edge leads forward within a loop, leaves any number of
/// loops, or returns to the header of any loop around it. A block has at most `max_edges` + 1
/// edges.
inline Cfg make_reducible_cfg(std::size_t block_count, std::size_t max_edges, Random& random) {
  std::vector<std::size_t> header(block_count, 0);
  std::vector<std::size_t> open_headers{0};
  const std::size_t close_interval = 2 + random.below(8);
  for (std::size_t block = 1; block + 1 < block_count; ++block) {
    header[block] = open_headers.back();
    if (random.below(3) == 0) {
      open_headers.push_back(block);
    } else if (open_headers.size() > 1 && random.below(close_interval) == 0) {
      open_headers.pop_back();
    }
  }
  Cfg cfg(block_count);
  for (std::size_t block = 0; block + 1 < block_count; ++block) {
    std::vector<bool> encloses(block_count);
    encloses[0] = encloses[block] = true;
    for (std::size_t outer = header[block]; outer != 0; outer = header[outer])
      encloses[outer] = true;
    std::vector<std::size_t> allowed_targets;
    for (std::size_t target = 0; target < block_count; ++target) {
      if (target > block ? encloses[header[target]] : encloses[target])
        allowed_targets.push_back(target);
    }
    cfg[block].push_back({block + 1, random.draw_unconstrained_weight()});
    for (std::size_t i = random.below(max_edges + 1); i > 0; --i) {
      cfg[block].push_back({allowed_targets[random.below(allowed_targets.size())],
                            random.draw_unconstrained_weight()});
    }
  }
  return cfg;
}

/// Repeats `pattern`, whose targets are relative to its start, and ends with an exit.
inline Cfg repeat_pattern(const std::vector<std::vector<std::size_t>>& pattern,
                          std::size_t block_count) {
  Random random(1);
  Cfg cfg;
  for (std::size_t start = 0; start < block_count; start += pattern.size()) {
    for (const auto& targets : pattern) {
      auto& edges = cfg.emplace_back();
      for (const std::size_t target : targets)
        edges.push_back({start + target, random.draw_bounded_weight()});
    }
  }
  cfg.emplace_back();
  return cfg;
}

inline Cfg make_diamonds(std::size_t block_count) {
  return repeat_pattern({{1, 2}, {3}, {3}}, block_count);
}
inline Cfg make_loops(std::size_t block_count) {
  return repeat_pattern({{1}, {2}, {1, 3}}, block_count);
}
inline Cfg make_two_entry_loops(std::size_t block_count) {
  return repeat_pattern({{1, 2}, {2, 3}, {1, 3}}, block_count);
}

/// Block 1 switches to all of the blocks from 4 on, which go to the latch, block 2.
inline Cfg make_switch_in_loop(std::size_t block_count) {
  Random random(2);
  Cfg cfg{{{1, 1}}, {}, {{1, 99}, {3, 1}}, {}};
  while (cfg.size() < block_count) {
    cfg[1].push_back({cfg.size(), random.draw_bounded_weight()});
    cfg.push_back({{2, 1}});
  }
  return cfg;
}

/// Headers 1 to `depth`, then their latches from the innermost out.
inline Cfg make_loop_nest(std::size_t depth, std::uint64_t backedge_weight = 1,
                          std::uint64_t exit_weight = 1) {
  Cfg cfg;
  for (std::size_t block = 0; block <= depth; ++block) cfg.push_back({{block + 1, 1}});
  for (std::size_t level = depth; level > 0; --level) {
    cfg.push_back({{level, backedge_weight}, {cfg.size() + 1, exit_weight}});
  }
  cfg.emplace_back();
  return cfg;
}

/// A nest whose innermost block also has an edge to every header.
inline Cfg make_nest_with_restarts(std::size_t depth) {
  Random random(3);
  Cfg cfg = make_loop_nest(depth);
  for (std::size_t level = depth; level > 0; --level) {
    cfg[depth + 1].push_back({level, random.draw_bounded_weight()});
  }
  return cfg;
}

/// Each cell jumps to its neighbours both ways. It is entered and left at opposite corners.
inline Cfg make_grid(std::size_t width, std::size_t height) {
  Random random(4);
  Cfg cfg{{{1, 1}}};
  for (std::size_t cell = 0; cell < width * height; ++cell) {
    auto& edges = cfg.emplace_back();
    const auto add_edge = [&](std::size_t to) {
      edges.push_back({to + 1, 500 + random.draw_bounded_weight()});
    };
    if (cell % width + 1 < width) add_edge(cell + 1);
    if (cell % width > 0) add_edge(cell - 1);
    if (cell / width + 1 < height) add_edge(cell + width);
    if (cell >= width) add_edge(cell - width);
  }
  cfg.back().push_back({cfg.size(), 1000});
  cfg.emplace_back();
  return cfg;
}

inline Cfg make_ladder(std::size_t block_count) { return make_grid(2, block_count / 2); }

/// The entry and every handler jump to all handlers; the handlers also to the exit.
inline Cfg make_complete_cfg(std::size_t handler_count) {
  Random random(5);
  Cfg cfg(handler_count + 2);
  for (std::size_t block = 0; block <= handler_count; ++block) {
    for (std::size_t target = 1; target <= handler_count; ++target) {
      cfg[block].push_back({target, random.draw_bounded_weight()});
    }
    if (block > 0) cfg[block].push_back({handler_count + 1, 1});
  }
  return cfg;
}

/// Each block leads to the next of its cluster or takes one of `jump_count` random jumps within it.
/// Each cluster's first block leads to the next cluster, and its last to the previous one, about
/// once in 10^6 times; the last block of all leads to the exit as rarely.
inline Cfg make_clusters(std::size_t count, std::size_t size, std::size_t jump_count) {
  Random random(6);
  Cfg cfg{{{1, 1}}};
  for (std::size_t cluster = 0; cluster < count; ++cluster) {
    const std::size_t first = cfg.size();
    for (std::size_t i = 0; i < size; ++i) {
      auto& edges = cfg.emplace_back();
      edges.push_back({first + (i + 1) % size, 1000 * random.draw_bounded_weight()});
      for (std::size_t jump = 0; jump < jump_count; ++jump) {
        edges.push_back({first + random.below(size), 1000 * random.draw_bounded_weight()});
      }
    }
    if (cluster + 1 < count) cfg[first].push_back({first + size + size / 2, 1});
    if (cluster > 0) cfg.back().push_back({first - size / 2, 1});
  }
  cfg.back().push_back({cfg.size(), 1});
  cfg.emplace_back();
  return cfg;
}

inline Cfg make_random_jumps(std::size_t block_count) { return make_clusters(1, block_count, 2); }

/// Adds `count` executions of the cycle through `blocks` to the weights of `cfg`.
inline void add_cycle(Cfg& cfg, const std::vector<std::size_t>& blocks, std::uint64_t count) {
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    auto& edges = cfg[blocks[i]];
    const std::size_t target = blocks[(i + 1) % blocks.size()];
    const auto edge = std::find_if(edges.begin(), edges.end(), [&](const reference::Edge& other) {
      return other.target == target;
    });
    if (edge == edges.end()) {
      edges.push_back({target, count});
    } else {
      edge->weight += count;
    }
  }
}

/// A square grid whose weights are the edge counts of one call, so that a block's frequency is the
/// sum of its weights. Each face is a cycle with a count of up to `max_bits` bits, log-uniformly.
inline Cfg make_measured_grid(std::size_t side, std::size_t max_bits) {
  Random random(7);
  const std::size_t exit = side * side;
  Cfg cfg(exit + 1);
  const auto draw_count = [&] {
    const std::size_t bits = random.below(max_bits + 1);
    return 1 + random.below(std::size_t{1} << bits);
  };
  for (std::size_t cell = 0; cell + side < exit; ++cell) {
    if (cell % side + 1 == side) continue;
    add_cycle(cfg, {cell, cell + 1, cell + side + 1, cell + side}, draw_count());
  }
  for (std::size_t cell = 0; cell + 1 < side; ++cell) cfg[cell].push_back({cell + 1, 1});
  cfg[side - 1].push_back({exit, 1});
  return cfg;
}

/// Two complete graphs whose edges run 2^56 times, joined by a cycle that runs once. The weights
/// are the edge counts of one call. Rounding errors hide the coupling, so iteration proves no
/// bound.
inline Cfg make_ill_conditioned_cfg() {
  constexpr std::size_t size = 7;
  Cfg cfg(2 * size + 2);
  for (const std::size_t first : {std::size_t{1}, size + 1}) {
    for (std::size_t block = first; block < first + size; ++block) {
      for (std::size_t other = first; other < block; ++other)
        add_cycle(cfg, {block, other}, std::uint64_t{1} << 56);
    }
  }
  add_cycle(cfg, {2, size + 1, 3, size + 2}, 1);
  add_cycle(cfg, {0, 1, 2 * size + 1}, 1);
  cfg.back().clear();
  return cfg;
}

/// The frequencies of a graph whose weights are the edge counts of one call, and that has one exit.
inline reference::Solution get_measured_frequencies(const Cfg& cfg) {
  reference::Solution solution;
  for (const auto& edges : cfg) {
    std::uint64_t count = edges.empty() ? 1 : 0;
    for (const auto& edge : edges) count += edge.weight;
    solution.frequencies.push_back({static_cast<long double>(count), 0});
  }
  return solution;
}

}  // namespace shapes
