// The file in which `estimate_benchmark export` passes functions to the training library, so that
// training needs no LLVM. It is a sequence of arrays in the machine's own layout.
#pragma once

#include <blockfreq/estimate/hints.hpp>
#include <cstdint>
#include <fstream>
#include <vector>

/// A function with its hints and its measured counts.
struct TrainingSample {
  struct Edge {
    std::uint32_t source;
    std::uint32_t target;
    double count;
    bool is_exceptional;
  };

  /// In the order of their sources, and then in successor order.
  std::vector<Edge> edges;
  std::vector<double> block_counts;
  /// The arrays of a HintTable.
  std::vector<blockfreq::detail::BlockHints> block_hints;
  std::vector<blockfreq::detail::EdgeHints> edge_hints;
  std::vector<blockfreq::detail::LoopHints> loop_hints;

  void write_to(std::ostream& file) {
    for_each_array([&](const auto& array) {
      const std::uint64_t size = array.size();
      file.write(reinterpret_cast<const char*>(&size), sizeof size);
      file.write(reinterpret_cast<const char*>(array.data()), get_byte_count(array));
    });
  }

  /// Returns false at the end of the file.
  bool read_from(std::istream& file) {
    for_each_array([&](auto& array) {
      std::uint64_t size = 0;
      file.read(reinterpret_cast<char*>(&size), sizeof size);
      array.resize(size);
      file.read(reinterpret_cast<char*>(array.data()), get_byte_count(array));
    });
    return file.good();
  }

 private:
  static std::streamsize get_byte_count(const auto& array) {
    return static_cast<std::streamsize>(array.size() * sizeof array[0]);
  }

  void for_each_array(auto visit) {
    visit(edges);
    visit(block_counts);
    visit(block_hints);
    visit(edge_hints);
    visit(loop_hints);
  }
};

/// Copies a graph whose blocks are numbered without gaps. Its edges are in the order of the blocks.
template <class G>
blockfreq::detail::IndexGraph read_index_graph(const G& graph) {
  using namespace blockfreq::detail;
  Scratch scratch({}, nullptr);
  BlockIndex<G> index{blockfreq::Allocator()};
  return IndexGraph({}, GraphReader<G>(scratch, graph, index, "read_index_graph"),
                    [](auto, Index) {});
}
