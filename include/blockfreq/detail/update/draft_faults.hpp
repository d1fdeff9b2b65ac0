// The ways to misuse a Draft, each with its message.
#pragma once

#include <cstddef>

#include "../support/buffer.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::fault {
[[noreturn]] inline void block_not_in_draft(const char* function, Index index, Index block_count) {
  fail_with("%s: the DraftBlock %llu is not one of the draft's %llu blocks", function,
            Printed{index}, Printed{block_count});
}
[[noreturn]] inline void edge_not_in_draft(const char* function, const char* source,
                                           std::size_t position, std::size_t edge_count) {
  fail_with("%s: a DraftEdge has `position` %llu, but block %s has %llu successors", function,
            Printed{position}, source, Printed{edge_count});
}
[[noreturn]] inline void new_block_erased(const char* block) {
  fail_for({"Draft::erase", "existing"}, "block %s is not in the graph yet", block);
}
[[noreturn]] inline void flow_moved_between_blocks(const char* first, const char* second) {
  fail_with("Draft::move_flow: `from` leaves block %s, but `to` leaves block %s", first, second);
}
[[noreturn]] inline void draft_already_used(const char* function) {
  fail_with("%s: Draft::refresh_frequencies must be the first call on the draft", function);
}
}  // namespace detail::fault
BLOCKFREQ_END_NAMESPACE
