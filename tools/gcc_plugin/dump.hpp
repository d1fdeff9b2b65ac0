// Converts a GCC function to the text format, for the plugin's `dump` argument.
#pragma once

// GCC's headers poison names that the standard headers use, so these come first.
#include <blockfreq/io/write_text.hpp>
#include <string>
#include <vector>
// The adapter includes GCC's headers.
#include <blockfreq/adapters/gcc/function.hpp>
#include <blockfreq/adapters/gcc/numbers.hpp>

namespace gcc_plugin {

/// The source location at which `block` starts. Its line is 0 if there is none.
inline expanded_location get_source_location(basic_block block) {
  if (block->index < NUM_FIXED_BLOCKS) return {};
  if ((block->flags & BB_RTL) != 0) {
    rtx_insn* insn = nullptr;
    FOR_BB_INSNS(block, insn) {
      if (NONDEBUG_INSN_P(insn) && INSN_HAS_LOCATION(insn)) return insn_location(insn);
    }
    return {};
  }
  for (auto iterator = gsi_start_nondebug_after_labels_bb(block); !gsi_end_p(iterator);
       gsi_next_nondebug(&iterator)) {
    const expanded_location location = expand_location(gimple_location(gsi_stmt(iterator)));
    if (location.line > 0) return location;
  }
  return {};
}

/// `bbINDEX`, or `bbINDEX@FILE:LINE` if the block has a source location.
inline std::string get_block_name(basic_block block) {
  std::string label = "bb" + std::to_string(block->index);
  const expanded_location location = get_source_location(block);
  if (location.line <= 0 || location.file == nullptr) return label;
  return label + '@' + location.file + ':' + std::to_string(location.line);
}

/// `body` with its weights, and with its entry count if that is measured. `ENTRY` and `EXIT` have
/// no code and would add two executions to each call, so each is omitted unless a branch needs it.
inline blockfreq::TextFunction convert_function(function* body) {
  using Traits = blockfreq::GraphTraits<function>;
  blockfreq::TextFunction text;
  const char* const symbol = IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(body->decl));
  text.name = symbol[0] == '*' ? symbol + 1 : symbol;
  text.entry_count = blockfreq::read_entry_count(*body);

  std::vector<blockfreq::Graph::Block> copies(
      static_cast<std::size_t>(last_basic_block_for_fn(body)));
  const auto get_copy = [&](basic_block block) {
    blockfreq::Graph::Block& copy = copies[static_cast<std::size_t>(block->index)];
    if (!text.graph.contains(copy)) {
      copy = text.graph.add_block();
      text.blocks.push_back({get_block_name(block)});
    }
    return copy;
  };
  const auto get_successors = [&](basic_block block) {
    std::vector<basic_block> successors;
    for (basic_block target : Traits::successors(*body, block)) successors.push_back(target);
    return successors;
  };
  const auto add_edges = [&](basic_block block) {
    const std::vector<basic_block> successors = get_successors(block);
    if (successors.size() == 1 && successors[0] == EXIT_BLOCK_PTR_FOR_FN(body)) return;
    for (basic_block target : successors) text.graph.add_edge(get_copy(block), get_copy(target));
    std::size_t index = 0;
    for (const std::uint64_t weight : Traits::weights(*body, block)) {
      text.graph.set_weight(get_copy(block), index++, successors.size() == 1 ? 1 : weight);
    }
  };

  basic_block entry = ENTRY_BLOCK_PTR_FOR_FN(body);
  const std::vector<basic_block> first_blocks = get_successors(entry);
  get_copy(first_blocks.size() == 1 ? first_blocks[0] : entry);
  basic_block block = nullptr;
  FOR_EACH_BB_FN(block, body) get_copy(block);
  if (first_blocks.size() != 1) add_edges(entry);
  FOR_EACH_BB_FN(block, body) add_edges(block);
  return text;
}

}  // namespace gcc_plugin
