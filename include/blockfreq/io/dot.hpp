// Opt-in: draws a graph and its profile in Graphviz's DOT language. See docs/dot.md.
#pragma once

#include <string>
#include <string_view>

#include "../detail/io/dot/drawing.hpp"
#include "../verify.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// One function as DOT, with `name` as its caption and the findings of `report` marked. The profile
/// may be stale and the graph malformed. Names may hold any bytes.
template <class G>
[[nodiscard]] std::string write_dot(const G& graph, const Profile<G>& profile,
                                    std::string_view name, const Report<BlockOf<G>>& report) {
  return detail::dot::DotWriter<G>(graph, profile, report).write(name);
}

/// The same with the findings of `verify`, so that a stale profile never looks right.
template <class G>
[[nodiscard]] std::string write_dot(const G& graph, const Profile<G>& profile,
                                    std::string_view name = {}) {
  return write_dot(graph, profile, name, verify(graph, profile));
}

BLOCKFREQ_END_NAMESPACE
