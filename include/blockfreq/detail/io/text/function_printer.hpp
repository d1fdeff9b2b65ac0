// Prints one function in version 2 of the text format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "../../../numbers.hpp"
#include "../../cfg/index_graph.hpp"
#include "../append.hpp"
#include "../block_name.hpp"
#include "escape.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::text {

inline constexpr std::string_view version_line = "version 2\n";
inline constexpr std::string_view end_line = "end\n";

struct FunctionHeader {
  std::string_view name;
  std::optional<Count> entry_count;
  std::optional<std::uint64_t> cfg_hash;
};

/// The `counts` of a function that has none.
struct NoCounts {
  template <class Block>
  static std::optional<Count> get_block_count(Block /*block*/) {
    return std::nullopt;
  }
  template <class Block>
  static std::optional<Count> get_edge_count(Block /*block*/, std::size_t /*successor_index*/) {
    return std::nullopt;
  }
};

// Each token is followed by a space, which the end of its line replaces.

inline void append_header(std::string& output, const FunctionHeader& header, Index block_count) {
  output += "function ";
  append_escaped_name(output, header.name);
  output += ' ';
  append_number(output, block_count, ' ');
  if (header.entry_count) append_number(output, header.entry_count->value(), ' ');
  if (header.cfg_hash) {
    output += "hash=";
    for (int shift = 56; shift >= 0; shift -= 8) {
      append_hex(output, static_cast<unsigned char>(*header.cfg_hash >> shift));
    }
    output += ' ';
  }
  output.back() = '\n';
}

inline void append_block_attributes(std::string& output, std::string_view name,
                                    std::optional<Count> count) {
  if (!name.empty()) {
    output += "name=";
    append_escaped_name(output, name);
    output += ' ';
  }
  if (count) {
    output += "count=";
    append_number(output, count->value(), ' ');
  }
}

/// Appends the lines of `graph` for the public `function`, which failures name. `counts` has the
/// two functions of NoCounts. `visit_name(block, visit)` is as `visit_block_name`.
template <class G, class Counts, class VisitName>
void append_function(std::string& output, const char* function, const FunctionHeader& header,
                     const G& graph, const Counts& counts, VisitName visit_name) {
  using Block = typename Host<G>::Block;
  Scratch scratch({}, nullptr);
  BlockIndex<G> index({});
  const GraphReader<G> reader(scratch, graph, index, function);
  const IndexGraph edges({}, reader, [](Block, Index) {});
  append_header(output, header, edges.block_count());
  if (edges.block_count() == 0) return;

  const auto for_each_line = [&, entry = Host<G>::entry(graph)](auto&& visit) {
    visit(entry, edges.entry());
    Host<G>::for_each_block(graph, [&](Block block) {
      if (!(block == entry)) visit(block, reader.get_slot({function, "graph"}, block));
    });
  };
  Temporary<Index> numbers(scratch, edges.slot_count());
  Index next_number = 0;
  for_each_line([&](Block, Index slot) { numbers[slot] = next_number++; });
  for_each_line([&](Block block, Index slot) {
    visit_name(block, [&](std::string_view name) {
      append_block_attributes(output, name, counts.get_block_count(block));
    });
    // Read back, an estimated weight could not be told from a measured one.
    const bool is_guessed = Host<G>::is_guessed(graph, block);
    std::size_t successor_index = 0;
    for (const IndexGraph::Edge& edge : edges.get_edges(slot)) {
      const std::optional<Count> count = counts.get_edge_count(block, successor_index++);
      append_number(output, numbers[edge.target], ':');
      append_number(output, is_guessed ? 0 : edge.weight, count ? ':' : ' ');
      if (count) append_number(output, count->value(), ' ');
    }
    if (successor_index == 0) output += "- ";
    output.back() = '\n';
  });
}

/// The same with the block names of the host.
template <class G, class Counts>
void append_function(std::string& output, const char* function, const FunctionHeader& header,
                     const G& graph, const Counts& counts) {
  append_function(output, function, header, graph, counts,
                  [&](auto block, auto visit) { visit_block_name(graph, block, visit); });
}

}  // namespace detail::text
BLOCKFREQ_END_NAMESPACE
