// One uniform view of any host's graph, whichever optional traits it supplies.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../support/buffer.hpp"
#include "../support/config.hpp"
#include "../support/prefetch.hpp"
#include "faults.hpp"
#include "traits.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

template <class Range>
using SizeOf = decltype(std::declval<Range&>().size());

template <class Range>
BLOCKFREQ_INLINE constexpr std::size_t size_of(Range& range) {
  if constexpr (traits::compiles<SizeOf, Range>) {
    return static_cast<std::size_t>(range.size());
  } else {
    std::size_t size = 0;
    for ([[maybe_unused]] auto&& element : range) ++size;
    return size;
  }
}

/// Compiles if `Range` is a reference to a container with contiguous elements.
template <class Range>
using StoredArray =
    std::enable_if_t<std::is_lvalue_reference_v<Range>,
                     decltype(static_cast<const void*>(std::declval<Range>().data()))>;

template <class Iterator>
using RandomAccess = decltype(std::declval<Iterator&>() + std::ptrdiff_t{});

/// An iterator to the element of `range` at `index`, in constant time if the range allows that.
template <class Range>
constexpr auto get_iterator_at(Range& range, std::size_t index) {
  auto iterator = traits::begin_of(range);
  if constexpr (traits::compiles<RandomAccess, decltype(iterator)>) {
    return iterator + static_cast<std::ptrdiff_t>(index);
  } else {
    for (; index != 0; --index) ++iterator;
    return iterator;
  }
}

/// A block has one weight for each successor, or none.
constexpr bool is_valid_weight_count(std::uint64_t weight_count, std::uint64_t successor_count) {
  return weight_count == successor_count || weight_count == 0;
}

/// Returns the size of `weights`; a failure that names `parameter` if that is not valid.
template <class Host, class Weights>
BLOCKFREQ_INLINE constexpr std::size_t require_weight_count(Parameter parameter,
                                                            typename Host::Block block,
                                                            Weights& weights,
                                                            std::size_t successor_count) {
  const std::size_t weight_count = size_of(weights);
  if (BLOCKFREQ_UNLIKELY(!is_valid_weight_count(weight_count, successor_count))) {
    fault::wrong_number_of_weights<Host>(parameter, block, weight_count, successor_count);
  }
  return weight_count;
}

/// True for a graph type that keeps its own edges and numbers valid, and has `edge_count()`.
template <class G>
inline constexpr bool valid_by_construction = false;

/// True for a graph type whose weights may be guesses, and which has `is_guessed(block)`.
template <class G>
inline constexpr bool holds_guesses = false;

/// The only caller of the traits that describe a graph. It supplies the default of each optional
/// trait. If the traits are not `usable`, it compiles all the same, so that no error follows the
/// first.
template <class G>
struct Host {
  static constexpr bool usable = traits::check<G>();
  using Traits = std::conditional_t<usable, GraphTraits<G>, traits::Placeholder<G>>;
  using Block = typename Traits::Block;

  static constexpr bool numbered = !usable || traits::has_number<G>;
  static constexpr bool has_generation = usable && traits::has_generation<G>;
  static constexpr bool has_epoch = usable && traits::has_epoch<G>;
  /// Whether a block can tell its name without the graph.
  static constexpr bool has_name = usable && traits::compiles<traits::OwnName, G>;
  static constexpr bool has_hints = usable && traits::has_hints<G>;
  static constexpr bool has_predecessors = usable && traits::has_predecessors<G>;
  static constexpr bool has_exceptional_edges = usable && traits::has_is_exceptional<G>;
  static constexpr bool has_store_weights = usable && traits::has_store_weights<G>;
  static constexpr bool has_weights = usable && traits::has_weights<G>;
  static constexpr bool has_probabilities = usable && traits::has_probabilities<G>;

  /// The trait `weight_bits`, or else the width of the weights that the traits return.
  static constexpr int weight_bits = [] {
    if constexpr (usable && traits::has_weight_bits<G>) {
      return static_cast<int>(Traits::weight_bits);
    } else if constexpr (has_weights) {
      using Range = decltype(Traits::weights(traits::graph<G>(), traits::block<G>()));
      return 8 * int{sizeof(traits::ValueOf<Range>)};
    } else {
      return 64;
    }
  }();

  /// The trait `probability_bits`, or else 0.
  static constexpr int probability_bits = [] {
    if constexpr (usable && traits::has_probability_bits<G>)
      return static_cast<int>(Traits::probability_bits);
    return 0;
  }();

  static constexpr Block entry(const G& graph) { return Traits::entry(graph); }

  /// A negative number becomes one that is past every bound.
  static constexpr std::uint64_t number(Block block) {
    return static_cast<std::uint64_t>(Traits::number(block));
  }

  /// The low 32 bits, which is what a profile stores.
  static constexpr std::uint32_t generation([[maybe_unused]] Block block) {
    if constexpr (has_generation) return static_cast<std::uint32_t>(Traits::generation(block));
    return 0;
  }

  static constexpr std::uint64_t epoch([[maybe_unused]] Block block) {
    if constexpr (has_epoch) return static_cast<std::uint64_t>(Traits::epoch(block));
    return 0;
  }

  static constexpr bool is_guessed([[maybe_unused]] const G& graph, [[maybe_unused]] Block block) {
    if constexpr (holds_guesses<G>) return graph.is_guessed(block);
    return false;
  }

  static constexpr bool is_null([[maybe_unused]] Block block) {
    if constexpr (std::is_pointer_v<Block>) return block == nullptr;
    return false;
  }

  /// Calls `visit(block)` for every block.
  template <class Visit>
  BLOCKFREQ_INLINE static constexpr void for_each_block(const G& graph, Visit&& visit) {
    for (auto&& element : Traits::blocks(graph)) visit(traits::as_block<Block>(element, 0));
  }

  BLOCKFREQ_INLINE static constexpr std::size_t successor_count(const G& graph, Block block) {
    auto&& successors = Traits::successors(graph, block);
    return size_of(successors);
  }

  /// `successor_index` must be in range.
  static constexpr Block get_successor(const G& graph, Block block, std::size_t successor_index) {
    if constexpr (valid_by_construction<G>) {
      return graph.successor(block, successor_index);
    } else {
      auto&& successors = Traits::successors(graph, block);
      return traits::as_block<Block>(*get_iterator_at(successors, successor_index), 0);
    }
  }

  /// The weight that the host has for one successor, or 0 if it has none.
  static constexpr std::uint64_t get_stored_weight(const G& graph, Block block,
                                                   std::size_t successor_index) {
    auto&& weights = get_weights(graph, block);
    if (successor_index >= size_of(weights)) return 0;
    return as_weight(*get_iterator_at(weights, successor_index));
  }

  /// Calls `visit(source)` for each edge into `block`. It needs `has_predecessors`.
  template <class Visit>
  static constexpr void for_each_predecessor(const G& graph, Block block, Visit&& visit) {
    for (auto&& element : Traits::predecessors(graph, block))
      visit(traits::as_block<Block>(element, 0));
  }

  /// Starts loading the successors and weights of `block`, if the traits return them by reference.
  BLOCKFREQ_INLINE static constexpr void prefetch_edges([[maybe_unused]] const G& graph,
                                                        [[maybe_unused]] Block block) {
    if constexpr (traits::compiles<StoredArray, decltype(Traits::successors(graph, block))>) {
      prefetch_lines(static_cast<const void*>(Traits::successors(graph, block).data()));
    }
    if constexpr (traits::compiles<StoredArray, decltype(get_weights(graph, block))>) {
      prefetch_lines(static_cast<const void*>(get_weights(graph, block).data()));
    }
  }

  static constexpr bool has_blocks(const G& graph) {
    for ([[maybe_unused]] auto&& element : Traits::blocks(graph)) return true;
    return false;
  }

  BLOCKFREQ_INLINE static constexpr bool is_exceptional(
      [[maybe_unused]] const G& graph, [[maybe_unused]] Block block,
      [[maybe_unused]] std::size_t successor_index) {
    if constexpr (has_exceptional_edges)
      return Traits::is_exceptional(graph, block, successor_index);
    return false;
  }

  static constexpr bool may_not_return([[maybe_unused]] const G& graph,
                                       [[maybe_unused]] Block block) {
    if constexpr (usable && traits::has_may_not_return<G>)
      return Traits::may_not_return(graph, block);
    return false;
  }

  static constexpr bool may_return_twice([[maybe_unused]] const G& graph,
                                         [[maybe_unused]] Block block) {
    if constexpr (usable && traits::has_may_return_twice<G>)
      return Traits::may_return_twice(graph, block);
    return false;
  }

  static constexpr bool can_split_edge([[maybe_unused]] const G& graph,
                                       [[maybe_unused]] Block block,
                                       [[maybe_unused]] std::size_t successor_index) {
    if constexpr (usable && traits::has_can_split_edge<G>)
      return Traits::can_split_edge(graph, block, successor_index);
    return true;
  }

  /// The number of weights that the host has for `block`, whether or not that is valid.
  static constexpr std::size_t weight_count(const G& graph, Block block) {
    auto&& weights = get_weights(graph, block);
    return size_of(weights);
  }

  /// Whether the host has a nonzero weight for `block`.
  static constexpr bool has_stored_weights(const G& graph, Block block) {
    auto&& weights = get_weights(graph, block);
    return has_nonzero_weight(weights);
  }

  /// Calls `use(count, next)`, where each call of `next()` gives the next of `count` edges, with
  /// its `target` and `weight`. An absent weight is 0. If a branch has no nonzero weight but has
  /// exceptional edges, its other edges get the weight 1, so that only they share the flow.
  template <class Use>
  BLOCKFREQ_INLINE static constexpr void with_edges(const G& graph, Block block, Use&& use) {
    auto&& successors = Traits::successors(graph, block);
    const std::size_t count = size_of(successors);
    auto successor = traits::begin_of(successors);
    auto&& weights = get_weights(graph, block);
    const bool is_weighted =
        require_weight_count<Host>({"GraphTraits", "weights"}, block, weights, count) != 0;
    auto weight = traits::begin_of(weights);
    [[maybe_unused]] bool avoids_exceptional = false;
    [[maybe_unused]] std::size_t successor_index = 0;
    if constexpr (has_exceptional_edges) {
      avoids_exceptional =
          count > 1 && !has_nonzero_weight(weights) && has_exceptional_edge(graph, block, count);
    }
    use(count, [&]() BLOCKFREQ_INLINE_LAMBDA {
      Edge edge{traits::as_block<Block>(*successor, 0), 0};
      ++successor;
      if (is_weighted) {
        edge.weight = as_weight(*weight);
        ++weight;
      }
      if constexpr (has_exceptional_edges) {
        if (BLOCKFREQ_UNLIKELY(avoids_exceptional)) {
          edge.weight = is_exceptional(graph, block, successor_index++) ? 0 : 1;
        }
      }
      return edge;
    });
  }

  /// Calls `visit(position, target, weight)` for each successor, with the weights of `with_edges`.
  template <class Visit>
  BLOCKFREQ_INLINE static constexpr void for_each_edge(const G& graph, Block block, Visit&& visit) {
    with_edges(graph, block, [&](std::size_t count, auto next) BLOCKFREQ_INLINE_LAMBDA {
      for (std::size_t position = 0; position < count; ++position) {
        const Edge edge = next();
        visit(position, edge.target, edge.weight);
      }
    });
  }

  /// The host's name for the block if it has one, else its number or address.
  BLOCKFREQ_NOINLINE static BlockName name(Block block) {
    if (is_null(block)) return BlockName::format("%s", "(null)");
    if constexpr (usable && traits::compiles<traits::StringName, G>) {
      const auto& text = Traits::name(block);
      const auto size = static_cast<std::size_t>(text.size());
      const char* const first = text.data();
      if (size != 0)
        return BlockName::format("%.*s", static_cast<int>(size < 256 ? size : 256), first);
    } else if constexpr (has_name) {
      const char* const text = Traits::name(block);
      if (text != nullptr && *text != '\0') return BlockName::format("%s", text);
    }
    if constexpr (numbered) {
      return BlockName::format("%lld", static_cast<long long>(Traits::number(block)));
    } else if constexpr (std::is_pointer_v<Block>) {
      return BlockName::format("%p", static_cast<const void*>(block));
    } else {
      return BlockName::format("%lld", static_cast<long long>(block));
    }
  }

 private:
  struct Edge {
    Block target;
    std::uint64_t weight;
  };

  BLOCKFREQ_INLINE static constexpr decltype(auto) get_weights([[maybe_unused]] const G& graph,
                                                               [[maybe_unused]] Block block) {
    if constexpr (has_weights) {
      return Traits::weights(graph, block);
    } else if constexpr (has_probabilities) {
      return Traits::probabilities(graph, block);
    } else {
      return ArrayView<const std::uint64_t>{nullptr, nullptr};
    }
  }

  template <class Weights>
  BLOCKFREQ_INLINE static constexpr bool has_nonzero_weight(Weights& weights) {
    for (auto&& weight : weights) {
      if (as_weight(weight) != 0) return true;
    }
    return false;
  }

  static constexpr bool has_exceptional_edge(const G& graph, Block block,
                                             std::size_t successor_count) {
    for (std::size_t i = 0; i < successor_count; ++i) {
      if (is_exceptional(graph, block, i)) return true;
    }
    return false;
  }

  static constexpr std::uint64_t as_weight(Weight weight) { return weight.value(); }
  /// Probabilities act as weights, so they need not add up to exactly 1.
  static constexpr std::uint64_t as_weight(BranchProbability share) { return share.bits(); }
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
