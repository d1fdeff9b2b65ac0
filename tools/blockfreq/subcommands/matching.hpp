// Matches functions and blocks across profiles, for `diff` and `merge`.
#pragma once

#include <algorithm>
#include <map>
#include <tuple>

#include "../function.hpp"

namespace command {

/// The numbers of the reachable blocks in breadth-first order. Graphs that differ only in their
/// numbering have corresponding blocks at equal indices.
inline std::vector<std::size_t> get_canonical_order(const Graph& graph) {
  if (graph.block_count() == 0) return {};
  std::vector<std::size_t> order{0};
  std::vector<bool> is_visited(graph.block_count());
  is_visited[0] = true;
  for (std::size_t index = 0; index < order.size(); ++index) {
    for (const std::size_t target : get_successor_numbers(graph, order[index])) {
      if (!is_visited[target]) order.push_back(target);
      is_visited[target] = true;
    }
  }
  return order;
}

/// Gives the same index to the functions of different files that have the same name and CFG. If a
/// file has several such functions, they match in order.
class FunctionMatcher {
 public:
  struct Match {
    /// A new function gets the next index, from 0.
    std::size_t index;
    /// Whether the function is new, although an earlier file has its name with another CFG.
    bool is_mismatch;
  };

  Match match_function(const TextFunction& text, std::size_t file_index) {
    const auto name = first_files_.try_emplace(text.name, file_index).first;
    const auto [entry, is_new_key] = occurrences_.try_emplace(
        {name->first, compute_hash(text.graph), get_canonical_order(text.graph).size()});
    Occurrences& occurrences = entry->second;
    if (occurrences.file_index != file_index) occurrences.used_count = 0;
    occurrences.file_index = file_index;
    if (occurrences.used_count == occurrences.indices.size()) {
      occurrences.indices.push_back(function_count_++);
    }
    return {occurrences.indices[occurrences.used_count++],
            is_new_key && name->second != file_index};
  }

 private:
  struct Occurrences {
    std::vector<std::size_t> indices;
    /// The last file with this key, and how many of `indices` it has used.
    std::size_t file_index = 0;
    std::size_t used_count = 0;
  };

  std::map<std::string, std::size_t> first_files_;
  /// By name, CFG hash and number of reachable blocks.
  std::map<std::tuple<std::string_view, std::uint64_t, std::size_t>, Occurrences> occurrences_;
  std::size_t function_count_ = 0;
};

}  // namespace command
