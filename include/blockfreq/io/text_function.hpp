// The contents of a file in the text format of docs/text-format.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "../graph.hpp"
#include "../numbers.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// What the text format stores about a block besides its edges and weights.
struct TextBlock {
  /// Empty if the block has no name. Names need not be unique.
  std::string name = {};
  /// How often the block ran. Empty if that is unknown, which is not the same as 0.
  std::optional<Count> count = {};
  /// How often each edge was taken, in successor order. It is empty if no edge has a count.
  std::vector<std::optional<Count>> edge_counts = {};
};

/// One function of a file in the text format.
struct TextFunction {
  /// The name with its escapes decoded. Several functions may have the same one.
  std::string name = {};
  /// How often the function was entered, if the file says so.
  std::optional<Count> entry_count = {};
  /// The blocks are numbered in the order of their lines, and block 0 is the entry.
  Graph graph = {};
  /// The hash of the CFG that the counts were collected on, if the file has one.
  std::optional<std::uint64_t> cfg_hash = {};
  /// Indexed by block number. It is empty if no block has a name or a count.
  std::vector<TextBlock> blocks = {};
  /// The line of the function's header, from 1; 0 if the function was not read from text.
  std::size_t line = 0;

  /// The name of `block`; empty if it has none.
  [[nodiscard]] std::string_view get_block_name(Graph::Block block) const {
    if (block.number() >= blocks.size()) return {};
    return blocks[block.number()].name;
  }

  /// The count of `block`; empty if it is unknown.
  [[nodiscard]] std::optional<Count> get_block_count(Graph::Block block) const {
    if (block.number() >= blocks.size()) return std::nullopt;
    return blocks[block.number()].count;
  }

  /// The count of the edge from `block` to its successor at `successor_index`; empty if it is
  /// unknown.
  [[nodiscard]] std::optional<Count> get_edge_count(Graph::Block block,
                                                    std::size_t successor_index) const {
    if (block.number() >= blocks.size()) return std::nullopt;
    const auto& counts = blocks[block.number()].edge_counts;
    return successor_index < counts.size() ? counts[successor_index] : std::nullopt;
  }
};

/// Why a text was rejected.
struct TextError {
  /// The line number, from 1.
  std::size_t line;
  /// One line of printable ASCII that names the field and its value.
  std::string cause;
};

/// The result of `read_text`.
struct TextFile {
  /// Every function in the order of the text, or none if there is an error.
  std::vector<TextFunction> functions;
  /// The first error in the text, if there is one.
  std::optional<TextError> error;
};

BLOCKFREQ_END_NAMESPACE
