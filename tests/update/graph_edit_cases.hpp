// The edits and ranges of Graph itself.
#pragma once

#include <algorithm>
#include <ranges>

#include "hosts.hpp"
#include "support/shapes.hpp"
#include "update_fixture.hpp"

namespace graph_edit_cases {
using namespace blockfreq;

static_assert(std::ranges::forward_range<Graph::Blocks>);
static_assert(std::ranges::forward_range<Graph::Predecessors>);
static_assert(std::ranges::forward_range<Graph::Successors> &&
              std::ranges::sized_range<Graph::Successors>);

TEST_CASE("Graph refuses an edit that would leave an edge dangling") {
  Graph graph = to_graph(make_one_block_loop());
  const Graph::Block loop = graph.block(1);
  CHECK_MISUSE(graph.erase_block(loop), "block 1 cannot be erased: block 0 leads to it");
  CHECK_MISUSE(graph.erase_block(graph.entry()), "block 0 cannot be erased: it is the entry");
  CHECK_MISUSE(graph.remove_edge(loop, 2),
               "Graph::remove_edge: invalid `position`: block 1 has no successor 2");
  graph.set_target(graph.entry(), 0, graph.block(2));
  graph.erase_block(loop);
  CHECK_MISUSE(graph.block(1), "Graph::block: invalid `number`: block 1 is not in the graph");
  CHECK_MISUSE(graph.add_edge(graph.entry(), loop), "block 1 is not in the graph");
  CHECK_MISUSE(graph.set_entry(loop), "block 1 is not in the graph");
  CHECK(write_text(graph, "f") == "version 2\nfunction f 2\n1:1\n-\nend\n");
}

TEST_CASE("Graph follows a reference model through random edits") {
  shapes::Random random(8);
  Graph graph;
  graph.add_block();
  Cfg model(1);
  for (int step = 0; step < 5000; ++step) {
    const std::vector<Graph::Block> blocks = IndexedGraph<Graph>(graph).blocks;
    const Graph::Block source = blocks[random.below(blocks.size())];
    const Graph::Block target = blocks[random.below(blocks.size())];
    auto& edges = model[source.number()];
    const std::size_t position = edges.empty() ? 0 : random.below(edges.size());
    const std::size_t edit = random.below(8);
    if (edit == 0 && blocks.size() < 12) {
      graph.add_block();
      model.resize(graph.number_bound());
    } else if (edit == 1 && source != graph.entry()) {
      for (const Graph::Block other : blocks) {
        auto& from = model[other.number()];
        const auto leads_to_source = [&](reference::Edge edge) {
          return edge.target == source.number();
        };
        if (other == source || std::none_of(from.begin(), from.end(), leads_to_source)) continue;
        from.clear();
        graph.clear_edges(other);
      }
      edges.clear();
      graph.erase_block(source);
    } else if (edit == 2 && !edges.empty()) {
      edges.erase(edges.begin() + static_cast<std::ptrdiff_t>(position));
      graph.remove_edge(source, position);
    } else if (edit == 3 && !edges.empty()) {
      edges[position].target = target.number();
      graph.set_target(source, position, target);
    } else {
      edges.push_back({target.number(), random.draw_bounded_weight()});
      graph.add_edge(source, target, edges.back().weight);
    }

    Cfg from_predecessors(model.size());
    std::size_t edge_count = 0;
    for (const Graph::Block block : graph.blocks()) {
      edge_count += model[block.number()].size();
      for (const Graph::Block from : graph.predecessors(block)) {
        from_predecessors[from.number()].push_back({block.number(), 0});
      }
    }
    REQUIRE(graph.edge_count() == edge_count);
    REQUIRE(write_text(to_graph(to_cfg(graph)), "f") == write_text(to_graph(model), "f"));
    const auto same_target = [](reference::Edge a, reference::Edge b) {
      return a.target == b.target;
    };
    for (std::size_t i = 0; i < model.size(); ++i) {
      REQUIRE(std::is_permutation(model[i].begin(), model[i].end(), from_predecessors[i].begin(),
                                  from_predecessors[i].end(), same_target));
    }
  }
  CHECK(graph.number_bound() <= 12);
}

}  // namespace graph_edit_cases
