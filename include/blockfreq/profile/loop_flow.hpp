// How often a loop repeats, and where it is left.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>

#include "../profile.hpp"
#include "../result_array.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

namespace detail::fault {
template <class Host>
[[noreturn]] void header_outside_loop(typename Host::Block header) {
  fail_for({"measure_loop", "header"}, "the header, block %s, is not in the loop",
           Host::name(header).text);
}
}  // namespace detail::fault

/// The result of `measure_loop`.
template <class Block>
struct LoopFlow {
  /// An edge that leaves the loop.
  struct Exit {
    Block source;
    std::size_t position;
    /// The probability that an entry into the loop ends on this edge.
    BranchProbability probability;
  };

  /// How often the loop is entered, at any of its blocks.
  BlockFrequency entries;
  /// How often the header runs per entry: the trip count.
  Ratio visits_per_entry;
  /// A range of `Exit`, in the order of the blocks and their successors.
  ResultArray<Exit> exits;
};

/// Measures the loop made of `blocks`, a range that includes `header`. Takes time in proportion to
/// their edges. Empty if the loop never runs, or its frequencies are out of range.
template <class G, class Blocks = std::initializer_list<typename Profile<G>::Block>>
[[nodiscard]] BLOCKFREQ_CONSTEXPR20 std::optional<LoopFlow<typename Profile<G>::Block>>
measure_loop(const G& graph, const Profile<G>& profile, typename Profile<G>::Block header,
             const Blocks& blocks) {
  using Block = typename Profile<G>::Block;
  using Access = detail::NumberAccess;
  using detail::Index;
  using detail::WideFloat;
  const auto& state = detail::ProfileState<G>::of_current("measure_loop", profile);
  const detail::ProfileStorage& storage = state.storage();
  constexpr detail::Parameter blocks_parameter{"measure_loop", "blocks"};

  detail::KeyIndex<Index> slots(storage.allocator());
  detail::Buffer<Block> members(storage.allocator());
  bool in_range = true;
  for (auto&& element : blocks) {
    const Block block = detail::traits::as_block<Block>(element, 0);
    const Index slot = state.get_slot(blocks_parameter, block);
    if (slots.insert(slot) == members.size()) members.push_back(block);
    in_range = in_range && !detail::packed::is_out_of_range(storage.get_frequency(slot).bits());
  }
  if (slots.find(state.get_slot({"measure_loop", "header"}, header)) == detail::no_index) {
    detail::fault::header_outside_loop<detail::Host<G>>(header);
  }

  // What enters also leaves, so the exits give the entries without a list of predecessors.
  LoopFlow<Block> loop{{}, {}, decltype(loop.exits)(storage.allocator())};
  auto& exits = detail::ResultArrayAccess::get_buffer(loop.exits);
  detail::Buffer<WideFloat> exit_flows(storage.allocator());
  detail::KeyIndex<Index> regions_left(storage.allocator());
  WideFloat entries = WideFloat::zero();
  for (const Block block : members) {
    const Index region = storage.get_flags(state.get_slot(blocks_parameter, block)).endless_region;
    if (detail::Host<G>::successor_count(graph, block) == 0) {
      entries += Access::widen(profile.frequency(block));
    }
    state.for_each_flow(graph, block, state.find(block), [&](const auto& edge) {
      const Index target_slot = state.get_slot({"measure_loop", "graph"}, edge.target);
      const bool leaves_loop = slots.find(target_slot) == detail::no_index;
      if (region != detail::no_index && !edge.flow.is_zero() &&
          (leaves_loop || storage.get_flags(target_slot).endless_region != region)) {
        regions_left.insert(region);
      }
      if (!leaves_loop) return;
      exits.push_back({block, edge.position, BranchProbability::zero()});
      exit_flows.push_back(edge.flow);
      entries += edge.flow;
    });
  }
  // The exception is flow that stays in an endless region within the loop.
  for (const Block block : members) {
    const Index region = storage.get_flags(state.get_slot(blocks_parameter, block)).endless_region;
    if (region == detail::no_index || regions_left.find(region) != detail::no_index) continue;
    regions_left.insert(region);
    entries += Access::widen(storage.get_endless_inflow(region));
  }
  if (entries.is_zero() || !in_range) return std::nullopt;

  loop.entries = Access::round<BlockFrequency>(entries);
  loop.visits_per_entry = Access::round<Ratio>(Access::widen(profile.frequency(header)) / entries);
  for (Index i = 0; i < exit_flows.size(); ++i) {
    exits[i].probability = Access::round<BranchProbability>(exit_flows[i] / entries);
  }
  return loop;
}

BLOCKFREQ_END_NAMESPACE
