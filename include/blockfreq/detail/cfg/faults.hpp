// The ways to misuse a graph or a block, each with its message.
//
// A fault takes the block rather than its name, so that in a constant expression the first call
// that is not constexpr is the one named for the mistake.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../../failure.hpp"
#include "../../traits.hpp"
#include "../support/config.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

namespace detail {

using BlockName = ShortText<96>;

/// `quantity` names what is counted, such as "edges".
inline ShortText<160> describe_too_large_graph(std::uint64_t count, const char* quantity) {
  return ShortText<160>::format(
      "the graph is too large with %llu %s: the limit is 2^28 blocks or block numbers, and 2^30 "
      "edges",
      Printed{count}, quantity);
}

}  // namespace detail

namespace detail::fault {

[[noreturn]] inline void graph_too_large(const char* function, std::uint64_t count,
                                         const char* quantity) {
  fail_with("%s: %s", function, describe_too_large_graph(count, quantity).text);
}

[[noreturn]] inline void block_does_not_fit(long long value) {
  fail_with("GraphTraits: the integer %lld names a block, but does not fit in `Block`", value);
}

template <class Host>
[[noreturn]] BLOCKFREQ_NOINLINE void unknown_block(Parameter parameter,
                                                   typename Host::Block block) {
  fail_for(parameter, "the profile does not know block %s", Host::name(block).text);
}

template <class Host>
[[noreturn]] BLOCKFREQ_NOINLINE void blocks_renumbered(Parameter parameter,
                                                       typename Host::Block block) {
  fail_for(
      parameter,
      "the profile does not know block %s: the graph was renumbered, or the block is not in it",
      Host::name(block).text);
}

template <class Host>
[[noreturn]] BLOCKFREQ_NOINLINE void block_outside_graph(Parameter parameter,
                                                         typename Host::Block block) {
  fail_for(parameter, "block %s is not in the graph", Host::name(block).text);
}

template <class Host>
[[noreturn]] BLOCKFREQ_NOINLINE void block_listed_twice(Parameter parameter,
                                                        typename Host::Block block) {
  fail_for(parameter, "block %s is listed twice, or shares its number", Host::name(block).text);
}

template <class Host>
[[noreturn]] BLOCKFREQ_NOINLINE void no_such_successor(Parameter parameter,
                                                       typename Host::Block block,
                                                       std::size_t successor_index) {
  fail_for(parameter, "block %s has no successor %llu", Host::name(block).text,
           Printed{successor_index});
}

template <class Host>
[[noreturn]] BLOCKFREQ_NOINLINE void wrong_number_of_weights(Parameter parameter,
                                                             typename Host::Block block,
                                                             std::size_t weight_count,
                                                             std::size_t successor_count) {
  fail_for(parameter, "block %s has %llu weights for %llu successors", Host::name(block).text,
           Printed{weight_count}, Printed{successor_count});
}

}  // namespace detail::fault
BLOCKFREQ_END_NAMESPACE
