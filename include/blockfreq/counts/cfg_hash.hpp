// Identifies the CFG that stored counts belong to.
#pragma once

#include <cstdint>
#include <optional>

#include "../detail/counts/canonical_order.hpp"
#include "../options.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// The reason why stored counts were rejected. Stored counts are external input, so this is a
/// return value and not a failure.
class CountsError {
 public:
  /// The check that the counts did not pass.
  enum class Kind : std::uint8_t {
    hash_mismatch,  ///< The counts were recorded for another CFG or counter placement.
    size_mismatch,  ///< The number of values is not the number of counters.
  };

  /// Copies up to 255 characters of `message`.
  CountsError(Kind kind, const char* message)
      : message_(Message::format("%.255s", message)), kind_(kind) {}

  /// The check that failed.
  [[nodiscard]] Kind get_kind() const { return kind_; }

  /// One line that names the function, the parameter and both values. The error owns the text.
  [[nodiscard]] const char* get_message() const { return message_.text; }

 private:
  using Message = detail::ShortText<256>;

  Message message_;
  Kind kind_;
};

/// A hash of the graph's structure: its numbers of blocks and edges, and the successors, in order,
/// of each reachable block. It is the same on every host and in every version of the library, and
/// does not depend on weights, block numbers or the order in which the host lists blocks. Of
/// `options`, it uses the allocator and the workspace.
template <class G>
[[nodiscard]] std::uint64_t compute_cfg_hash(const G& graph, const Options& options = {}) {
  detail::Scratch scratch(options.allocator, options.workspace);
  detail::BlockIndex<G> index(options.allocator);
  const detail::IndexGraph copy(options.allocator,
                                detail::GraphReader<G>(scratch, graph, index, "compute_cfg_hash"),
                                [](auto /*block*/, detail::Index /*slot*/) {});
  const std::uint64_t hash = detail::CanonicalOrder(scratch, copy).get_hash();
  scratch.fit_workspace();
  return hash;
}

/// Returns an error unless `stored_hash` equals `compute_cfg_hash(graph)`.
template <class G>
[[nodiscard]] std::optional<CountsError> check_cfg_hash(const G& graph, std::uint64_t stored_hash,
                                                        const Options& options = {}) {
  const std::uint64_t hash = compute_cfg_hash(graph, options);
  if (hash == stored_hash) return std::nullopt;
  return CountsError(CountsError::Kind::hash_mismatch,
                     detail::ShortText<160>::format(
                         "check_cfg_hash: the counts are for another CFG: `stored_hash` is "
                         "%016llx, but `graph` has the hash %016llx",
                         detail::Printed{stored_hash}, detail::Printed{hash})
                         .text);
}

BLOCKFREQ_END_NAMESPACE
