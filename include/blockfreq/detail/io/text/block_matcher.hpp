// Pairs the blocks of a function that was read from text with those of a host's graph.
#pragma once

#include "../../../graph.hpp"
#include "../../counts/canonical_order.hpp"
#include "../../counts/graph_snapshot.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::text {

/// Matches the reachable blocks of two graphs by their positions in the canonical order.
template <class G>
class BlockMatcher {
 public:
  /// Reads both graphs for the public `function`.
  BlockMatcher(Scratch& scratch, const char* function, const Graph& text_graph, const G& host_graph)
      : text_(scratch, text_graph, function),
        host_(scratch, host_graph, function),
        text_order_(scratch, text_.graph()),
        host_order_(scratch, host_.graph()) {}

  std::uint64_t get_text_hash() const { return text_order_.get_hash(); }
  std::uint64_t get_host_hash() const { return host_order_.get_hash(); }

  /// The text is external input, so equal hashes are not taken as proof that the blocks pair up.
  bool is_match() const {
    if (get_text_hash() != get_host_hash() || text_order_.size() != host_order_.size())
      return false;
    for (Index position = 0; position < text_order_.size(); ++position) {
      if (text_.graph().get_edges(text_order_.get_slot(position)).size() !=
          host_.graph().get_edges(host_order_.get_slot(position)).size()) {
        return false;
      }
    }
    return true;
  }

  /// Calls `visit(text_block, host_block)` for each pair. `is_match()` must be true.
  template <class Visit>
  void for_each_pair(Visit visit) const {
    for (Index position = 0; position < text_order_.size(); ++position) {
      visit(text_.get_block(text_order_.get_slot(position)),
            host_.get_block(host_order_.get_slot(position)));
    }
  }

 private:
  GraphSnapshot<Graph> text_;
  GraphSnapshot<G> host_;
  CanonicalOrder text_order_;
  CanonicalOrder host_order_;
};

}  // namespace detail::text
BLOCKFREQ_END_NAMESPACE
