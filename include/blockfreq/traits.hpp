// How a host describes its graph. See docs/adapting.md.
#pragma once

#include <cstddef>

#include "detail/support/config.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

class Hints;

namespace detail {
template <class G>
struct Host;
}  // namespace detail

/// The most blocks that a graph can have. Block numbers must be below it too.
inline constexpr std::size_t max_blocks = std::size_t{1} << 28;
/// The most edges that a graph can have.
inline constexpr std::size_t max_edges = std::size_t{1} << 30;

/// Specialise this for your function type `G`. A missing or mistyped trait is one compile error
/// that names it.
///
/// Required:
///
///     using Block = ...;                    // a pointer, an integer or a small handle
///     static Block entry(const G&);
///     static RANGE blocks(const G&);        // every block, once
///     static RANGE successors(const G&, Block);
///
/// Exactly one of:
///
///     static RANGE weights(const G&, Block);        // unsigned integers; empty if there are none
///     static RANGE probabilities(const G&, Block);  // BranchProbability; empty if there are none
///     static constexpr bool unweighted = true;
///
/// Optional:
///
///     static INTEGER number(Block);                 // together with number_bound
///     static INTEGER number_bound(const G&);
///     static INTEGER generation(Block);             // changes when a number or address is reused
///     static INTEGER epoch(Block);                  // changes when the blocks are renumbered
///     static STRING name(Block);                    // for messages and pictures
///     static STRING name(const G&, Block);          // instead, for pictures only
///     static RANGE predecessors(const G&, Block);   // makes updates local
///     static bool is_exceptional(const G&, Block, std::size_t successor_index);
///     static bool may_not_return(const G&, Block);    // a call may exit, throw or longjmp
///     static bool may_return_twice(const G&, Block);  // a call is setjmp or fork
///     static bool can_split_edge(const G&, Block, std::size_t successor_index);
///     static void hints(const G&, Block, Hints&);   // for estimate
///     static void store_weights(G&, Block, ArrayView<const std::uint64_t>);
///     static constexpr int weight_bits = ...;       // the width of a stored weight
///     static constexpr int probability_bits = ...;  // if it stores multiples of 2^-bits
template <class G, class = void>
struct GraphTraits {
  using NotSpecialised = void;
};

/// The `Block` type of the traits of `G`.
template <class G>
using BlockOf = typename detail::Host<G>::Block;

BLOCKFREQ_END_NAMESPACE
