// The list of all traits, and the compile-time check of a host's `GraphTraits`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "../../array_view.hpp"
#include "../../numbers.hpp"
#include "../../traits.hpp"
#include "faults.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

namespace detail::traits {

template <class Void, template <class> class Expression, class G>
struct Compiles : std::false_type {};
template <template <class> class Expression, class G>
struct Compiles<std::void_t<Expression<G>>, Expression, G> : std::true_type {};
template <template <class> class Expression, class G>
inline constexpr bool compiles = Compiles<void, Expression, G>::value;

// A name that both bases declare is ambiguous. That finds an optional trait whatever its
// signature, so one with the wrong signature is an error instead of being ignored.
struct OptionalNames {
  int weights, probabilities, number, number_bound, generation, epoch, name, hints, predecessors,
      weight_bits, probability_bits, is_exceptional, store_weights, may_not_return,
      may_return_twice, can_split_edge;
};
template <class G>
struct Probe : GraphTraits<G>, OptionalNames {};

template <class G>
using NotSpecialised = typename GraphTraits<G>::NotSpecialised;
template <class G>
using BlockOf = typename GraphTraits<G>::Block;
template <class G>
using Unweighted = std::enable_if_t<GraphTraits<G>::unweighted>;

template <class G>
const G& graph();
template <class G>
BlockOf<G> block();

#define BLOCKFREQ_OPTIONAL_TRAIT(Name, member)  \
  template <class G>                            \
  using No##Name = decltype(&Probe<G>::member); \
  template <class G>                            \
  inline constexpr bool has_##member = !compiles<No##Name, G>
BLOCKFREQ_OPTIONAL_TRAIT(Weights, weights);
BLOCKFREQ_OPTIONAL_TRAIT(Probabilities, probabilities);
BLOCKFREQ_OPTIONAL_TRAIT(Number, number);
BLOCKFREQ_OPTIONAL_TRAIT(NumberBound, number_bound);
BLOCKFREQ_OPTIONAL_TRAIT(Generation, generation);
BLOCKFREQ_OPTIONAL_TRAIT(Epoch, epoch);
BLOCKFREQ_OPTIONAL_TRAIT(Name, name);
BLOCKFREQ_OPTIONAL_TRAIT(Hints, hints);
BLOCKFREQ_OPTIONAL_TRAIT(Predecessors, predecessors);
BLOCKFREQ_OPTIONAL_TRAIT(WeightBits, weight_bits);
BLOCKFREQ_OPTIONAL_TRAIT(ProbabilityBits, probability_bits);
BLOCKFREQ_OPTIONAL_TRAIT(IsExceptional, is_exceptional);
BLOCKFREQ_OPTIONAL_TRAIT(StoreWeights, store_weights);
BLOCKFREQ_OPTIONAL_TRAIT(MayNotReturn, may_not_return);
BLOCKFREQ_OPTIONAL_TRAIT(MayReturnTwice, may_return_twice);
BLOCKFREQ_OPTIONAL_TRAIT(CanSplitEdge, can_split_edge);
#undef BLOCKFREQ_OPTIONAL_TRAIT

// std::begin and std::end, without the cost of <iterator>.
template <class Range>
constexpr auto begin_of(Range& range) -> decltype(range.begin()) {
  return range.begin();
}
template <class T, std::size_t Size>
constexpr T* begin_of(T (&array)[Size]) {
  return array;
}
template <class Range>
using ElementOf = decltype(*begin_of(std::declval<Range&>()));

/// A range may hold the blocks' names, the blocks themselves, or smart pointers to them.
template <class Block, class Element>
constexpr auto as_block(Element&& element, int /*first choice*/)
    -> std::enable_if_t<std::is_convertible_v<Element, Block> &&
                            !std::is_floating_point_v<std::decay_t<Element>>,
                        Block> {
  const auto block = static_cast<Block>(element);
  if constexpr (std::is_integral_v<Block> && std::is_integral_v<std::decay_t<Element>>) {
    if (static_cast<std::decay_t<Element>>(block) != element) {
      fault::block_does_not_fit(static_cast<long long>(element));
    }
  }
  return block;
}
template <class Block, class Element>
constexpr auto as_block(Element& element, long /*second choice*/)
    -> std::enable_if_t<std::is_pointer_v<Block> && std::is_convertible_v<Element*, Block>, Block> {
  return &element;
}
template <class Block, class Element>
constexpr auto as_block(const Element& element, long /*second choice*/)
    -> std::enable_if_t<std::is_convertible_v<decltype(element.get()), Block>, Block> {
  return element.get();
}

template <class G, class Range>
using IfBlocks = decltype(as_block<BlockOf<G>>(std::declval<ElementOf<Range>>(), 0));
template <class T>
using IfInteger = std::enable_if_t<std::is_integral_v<T> && !std::is_same_v<T, bool>>;
template <class Range>
using ValueOf = std::decay_t<ElementOf<Range>>;
template <class T>
using IfUnsigned =
    std::enable_if_t<std::is_same_v<T, Weight> ||
                     (std::is_unsigned_v<T> && sizeof(T) <= 8 && !std::is_same_v<T, bool>)>;

template <class G>
using Entry = std::enable_if_t<
    std::is_convertible_v<decltype(GraphTraits<G>::entry(graph<G>())), BlockOf<G>>>;
template <class G>
using Blocks = IfBlocks<G, decltype(GraphTraits<G>::blocks(graph<G>()))>;
template <class G>
using Successors = IfBlocks<G, decltype(GraphTraits<G>::successors(graph<G>(), block<G>()))>;
template <class G>
using Weights = IfUnsigned<ValueOf<decltype(GraphTraits<G>::weights(graph<G>(), block<G>()))>>;
template <class G>
using Probabilities = std::enable_if_t<std::is_same_v<
    ValueOf<decltype(GraphTraits<G>::probabilities(graph<G>(), block<G>()))>, BranchProbability>>;
template <class G>
using Number = IfInteger<decltype(GraphTraits<G>::number(block<G>()))>;
template <class G>
using NumberBound = IfInteger<decltype(GraphTraits<G>::number_bound(graph<G>()))>;
template <class G>
using Generation = IfInteger<decltype(GraphTraits<G>::generation(block<G>()))>;
template <class G>
using Epoch = IfInteger<decltype(GraphTraits<G>::epoch(block<G>()))>;
template <class Text>
using IfString = decltype(std::declval<const char*&>() = std::declval<Text>().data(),
                          std::declval<Text>().size());
template <class Text>
using IfText =
    std::enable_if_t<compiles<IfString, Text> || std::is_convertible_v<Text, const char*>>;
template <class G>
using StringName = IfString<decltype(GraphTraits<G>::name(block<G>()))>;
template <class G>
using OwnName = IfText<decltype(GraphTraits<G>::name(block<G>()))>;
template <class G>
using NameInGraph = IfText<decltype(GraphTraits<G>::name(graph<G>(), block<G>()))>;
template <class G>
using AddsHints = decltype(GraphTraits<G>::hints(graph<G>(), block<G>(), std::declval<Hints&>()));
template <class G>
using Predecessors = IfBlocks<G, decltype(GraphTraits<G>::predecessors(graph<G>(), block<G>()))>;
template <class G>
using WeightBits =
    std::enable_if_t<(GraphTraits<G>::weight_bits >= 1 && GraphTraits<G>::weight_bits <= 64)>;
template <class G>
using ProbabilityBits = std::enable_if_t<(GraphTraits<G>::probability_bits >= 1 &&
                                          GraphTraits<G>::probability_bits <= 63)>;
template <class G>
using IsExceptional = std::enable_if_t<std::is_same_v<
    decltype(GraphTraits<G>::is_exceptional(graph<G>(), block<G>(), std::size_t{})), bool>>;
template <class G>
using StoreWeights = decltype(GraphTraits<G>::store_weights(std::declval<G&>(), block<G>(),
                                                            ArrayView<const std::uint64_t>{}));
template <class T>
using IfBool = std::enable_if_t<std::is_same_v<T, bool>>;
template <class G>
using MayNotReturn = IfBool<decltype(GraphTraits<G>::may_not_return(graph<G>(), block<G>()))>;
template <class G>
using MayReturnTwice = IfBool<decltype(GraphTraits<G>::may_return_twice(graph<G>(), block<G>()))>;
template <class G>
using CanSplitEdge =
    IfBool<decltype(GraphTraits<G>::can_split_edge(graph<G>(), block<G>(), std::size_t{}))>;
template <class G>
using Handle = std::enable_if_t<std::is_trivially_copyable_v<BlockOf<G>> &&
                                    std::is_default_constructible_v<BlockOf<G>>,
                                decltype(block<G>() == block<G>())>;

template <class>
inline constexpr bool never = false;

/// Whether the traits are usable. If not, exactly one static_assert says why.
template <class G>
constexpr bool check() {
  constexpr int weight_sources =
      int{has_weights<G>} + int{has_probabilities<G>} + int{compiles<Unweighted, G>};
  if constexpr (compiles<NotSpecialised, G>) {
    static_assert(never<G>, "blockfreq::GraphTraits is not specialised for this graph type");
  } else if constexpr (!compiles<Handle, G>) {
    static_assert(never<G>, "GraphTraits needs `Block`: a pointer, an integer or a plain handle");
  } else if constexpr (!compiles<Entry, G>) {
    static_assert(never<G>, "GraphTraits needs `entry(const G&)`, returning a Block");
  } else if constexpr (!compiles<Blocks, G>) {
    static_assert(never<G>, "GraphTraits needs `blocks(const G&)`, returning a range of blocks");
  } else if constexpr (!compiles<Successors, G>) {
    static_assert(never<G>, "GraphTraits needs `successors(const G&, Block)`: a range of blocks");
  } else if constexpr (weight_sources != 1) {
    static_assert(never<G>, "GraphTraits needs one of `weights`, `probabilities`, `unweighted`");
  } else if constexpr (has_weights<G> && !compiles<Weights, G>) {
    static_assert(never<G>, "`weights(const G&, Block)` must return a range of unsigned integers");
  } else if constexpr (has_probabilities<G> && !compiles<Probabilities, G>) {
    static_assert(never<G>,
                  "`probabilities(const G&, Block)` must return BranchProbability values");
  } else if constexpr ((has_number<G> || has_number_bound<G> || !std::is_scalar_v<BlockOf<G>>) &&
                       !compiles<Number, G>) {
    static_assert(never<G>,
                  "GraphTraits needs `number(Block)`: it takes no graph and returns an integer");
  } else if constexpr (has_number<G> && !compiles<NumberBound, G>) {
    static_assert(never<G>, "GraphTraits needs `number_bound(const G&)`, returning an integer");
  } else if constexpr (has_generation<G> && !compiles<Generation, G>) {
    static_assert(never<G>, "`generation(Block)` takes no graph and must return an integer");
  } else if constexpr (has_epoch<G> && !compiles<Epoch, G>) {
    static_assert(never<G>, "`epoch(Block)` takes no graph and must return an integer");
  } else if constexpr (has_name<G> && !compiles<OwnName, G> && !compiles<NameInGraph, G>) {
    static_assert(never<G>, "`name` must take (Block) or (const G&, Block), and return a string");
  } else if constexpr (has_hints<G> && !compiles<AddsHints, G>) {
    static_assert(never<G>, "`hints` must take (const G&, Block, Hints&)");
  } else if constexpr (has_predecessors<G> && !compiles<Predecessors, G>) {
    static_assert(never<G>, "`predecessors(const G&, Block)` must return a range of blocks");
  } else if constexpr (has_weight_bits<G> && !compiles<WeightBits, G>) {
    static_assert(never<G>, "`weight_bits` must be from 1 to 64, and a constant");
  } else if constexpr (has_probability_bits<G> && !compiles<ProbabilityBits, G>) {
    static_assert(never<G>, "`probability_bits` must be from 1 to 63, and a constant");
  } else if constexpr (has_is_exceptional<G> && !compiles<IsExceptional, G>) {
    static_assert(never<G>,
                  "`is_exceptional` must take (const G&, Block, std::size_t) and return bool");
  } else if constexpr (has_store_weights<G> && !compiles<StoreWeights, G>) {
    static_assert(never<G>,
                  "`store_weights` must take (G&, Block, ArrayView<const std::uint64_t>)");
  } else if constexpr (has_may_not_return<G> && !compiles<MayNotReturn, G>) {
    static_assert(never<G>, "`may_not_return` must take (const G&, Block) and return bool");
  } else if constexpr (has_may_return_twice<G> && !compiles<MayReturnTwice, G>) {
    static_assert(never<G>, "`may_return_twice` must take (const G&, Block) and return bool");
  } else if constexpr (has_can_split_edge<G> && !compiles<CanSplitEdge, G>) {
    static_assert(never<G>,
                  "`can_split_edge` must take (const G&, Block, std::size_t) and return bool");
  } else {
    return true;
  }
  return false;
}

/// Whatever the host passes as a block converts to this.
struct AnyBlock {
  AnyBlock() = default;
  template <class Anything>
  constexpr AnyBlock(const Anything& /*block*/) {}
  constexpr bool operator==(AnyBlock /*other*/) const { return true; }
};

/// The host's own `Block` if that is usable, since its callbacks take no other.
template <class G, class = void>
struct PlaceholderBlock {
  using Type = AnyBlock;
};
template <class G>
struct PlaceholderBlock<G, std::void_t<Handle<G>>> {
  using Type = BlockOf<G>;
};

/// Stands in for a graph whose traits are wrong, so that no errors follow the first.
template <class G>
struct Placeholder {
  using Block = typename PlaceholderBlock<G>::Type;
  static constexpr Block entry(const G& /*graph*/) { return {}; }
  static inline const Block only_block[1] = {};
  static constexpr unsigned number(Block /*block*/) { return 0; }
  static constexpr unsigned number_bound(const G& /*graph*/) { return 1; }
  static constexpr const auto& blocks(const G& /*graph*/) { return only_block; }
  static constexpr const auto& successors(const G& /*graph*/, Block /*block*/) {
    return only_block;
  }
};

}  // namespace detail::traits
BLOCKFREQ_END_NAMESPACE
