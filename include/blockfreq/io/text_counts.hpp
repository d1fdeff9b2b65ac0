// Opt-in: stores the counts of counts.hpp in the text format, and loads them as samples.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "../counts.hpp"
#include "../detail/io/text/block_matcher.hpp"
#include "text_format.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// `write_text` with the entry count, the CFG hash and the count of every block and edge. The
/// weights are those of `graph`. It is a failure if `counts` belong to another CFG.
template <class G>
[[nodiscard]] std::string write_text(const G& graph, std::string_view name,
                                     const FlowCounts<G>& counts) {
  if (const std::uint64_t hash = compute_cfg_hash(graph); hash != counts.get_cfg_hash()) {
    detail::fail_for({"write_text", "counts"},
                     "their CFG hash is %016llX, but `graph` has the hash %016llX",
                     detail::Printed{counts.get_cfg_hash()}, detail::Printed{hash});
  }
  TextWriter writer;
  writer.add_function(graph, name, counts.get_entry_count(), counts.get_cfg_hash(), counts);
  return std::move(writer).finish();
}

/// Sets in `samples`, which must have been constructed from `graph`, each count that `function`
/// has, divided by the sampling period and rounded. `infer_counts` then completes them. Blocks are
/// matched by their paths from the entry, so their order does not matter and unreachable ones are
/// ignored. If `function` has another CFG than `graph`, it returns an error and changes nothing.
template <class G>
[[nodiscard]] std::optional<CountsError> load_samples(const G& graph, const TextFunction& function,
                                                      SampledCounts<G>& samples) {
  detail::Scratch scratch({}, nullptr);
  const detail::text::BlockMatcher<G> matcher(scratch, "load_samples", function.graph, graph);
  const std::uint64_t hash = matcher.get_host_hash();
  const bool is_match = matcher.is_match();
  const std::uint64_t stored_hash =
      is_match ? function.cfg_hash.value_or(hash) : matcher.get_text_hash();
  if (!is_match || stored_hash != hash) {
    return CountsError(
        CountsError::Kind::hash_mismatch,
        detail::ShortText<256>::format(
            "load_samples: the counts are for another CFG: `function`, on line %llu, has the hash "
            "%016llX, but `graph` has the hash %016llX",
            detail::Printed{function.line}, detail::Printed{stored_hash}, detail::Printed{hash})
            .text);
  }

  const std::uint64_t period = samples.get_sampling_period();
  matcher.for_each_pair([&](Graph::Block text_block, BlockOf<G> block) {
    std::optional<Count> count = function.get_block_count(text_block);
    if (!count && text_block == function.graph.entry() &&
        function.graph.predecessors(text_block).empty()) {
      count = function.entry_count;
    }
    if (count) samples.set_block_samples(block, (*count / period).value());
    for (std::size_t i = 0; i < function.graph.successors(text_block).size(); ++i) {
      count = function.get_edge_count(text_block, i);
      if (count) samples.set_edge_samples(block, i, (*count / period).value());
    }
  });
  return std::nullopt;
}

BLOCKFREQ_END_NAMESPACE
