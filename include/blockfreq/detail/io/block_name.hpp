// Reads a block's name from the host, in full and in either form of the `name` trait.
#pragma once

#include <cstddef>
#include <string_view>

#include "../cfg/host.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

template <class Text>
std::string_view to_string_view(const Text& text) {
  if constexpr (traits::compiles<traits::IfString, const Text&>) {
    return {text.data(), static_cast<std::size_t>(text.size())};
  } else {
    const char* const characters = text;
    return characters == nullptr ? "" : characters;
  }
}

/// Calls `visit(name)` with a view that is valid during the call, and empty if `block` has no name.
template <class G, class Visit>
void visit_block_name([[maybe_unused]] const G& graph,
                      [[maybe_unused]] typename Host<G>::Block block, Visit&& visit) {
  if constexpr (Host<G>::has_name) {
    visit(to_string_view(Host<G>::Traits::name(block)));
  } else if constexpr (Host<G>::usable && traits::has_name<G>) {
    visit(to_string_view(Host<G>::Traits::name(graph, block)));
  } else {
    visit(std::string_view());
  }
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
