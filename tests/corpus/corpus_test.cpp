// Real control-flow graphs, from the directory named by BLOCKFREQ_CORPUS.
#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <sstream>

#include "support/agreement.hpp"

using namespace blockfreq;

namespace corpus_test {

namespace {

std::filesystem::path get_corpus_directory() {
  const char* const corpus_directory = std::getenv("BLOCKFREQ_CORPUS");
  REQUIRE(corpus_directory != nullptr);
  return corpus_directory;
}

void check_single_exit(const Graph& graph, const Profile<Graph>& profile) {
  std::vector<Graph::Block> exits;
  for (const auto block : graph.blocks()) {
    if (graph.successors(block).empty() && !profile.frequency(block).is_zero())
      exits.push_back(block);
  }
  if (exits.size() == 1 && profile.endless_region_count() == 0) {
    CHECK(profile.frequency(exits[0]) == BlockFrequency::one());
  }
}

std::size_t check_measured_counts(const TextFunction& function, const Profile<Graph>& profile) {
  std::size_t checked = 0;
  for (const auto block : function.graph.blocks()) {
    WeightSum measured;
    for (const std::uint64_t weight : function.graph.weights(block)) measured += weight;
    if (function.graph.successors(block).size() < 2 || measured.value() == 0) continue;
    CHECK(profile.count(block, *function.entry_count).value() == measured.value());
    ++checked;
  }
  return checked;
}

/// The published answers let no flow through a zero-weight exit of an endless region, so they are
/// those of the graph without its untaken edges. The reference checks the unchanged graphs.
Graph remove_untaken_edges(const Graph& graph) {
  Cfg cfg = to_cfg(graph);
  for (auto& edges : cfg) {
    const auto is_zero = [](const reference::Edge& edge) { return edge.weight == 0; };
    if (!std::ranges::all_of(edges, is_zero)) std::erase_if(edges, is_zero);
  }
  return to_graph(cfg);
}

}  // namespace

TEST_CASE("every function agrees with the reference" * doctest::test_suite("corpus")) {
  reference::Settings exact_settings;
  exact_settings.exact_up_to = SIZE_MAX;
  std::size_t function_count = 0;
  std::size_t checked_count = 0;
  double max_error = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(get_corpus_directory())) {
    if (file.path().extension() != ".cfg") continue;
    for (const TextFunction& function : read_functions(file.path().string())) {
      INFO(file.path().filename().string(), " ", function.name);
      const auto profile = propagate(function.graph);
      const auto expected = reference::solve(to_cfg(function.graph), exact_settings);
      check_agreement(function.graph, profile, expected);
      check_single_exit(function.graph, profile);
      if (function.entry_count) checked_count += check_measured_counts(function, profile);
      max_error = std::max(max_error, worst_error(expected, function.graph, profile));
      ++function_count;
    }
  }
  CHECK(function_count > 0);
  std::cout << function_count << " functions, worst error " << max_error << ", " << checked_count
            << " measured counts\n";
}

TEST_CASE("the bug reports have their published answers" * doctest::test_suite("corpus")) {
  std::map<std::string, Graph> graphs;
  for (TextFunction& function :
       read_functions((get_corpus_directory() / "reports/cases.cfg").string())) {
    graphs.emplace(function.name, std::move(function.graph));
  }
  std::istringstream lines(read_file((get_corpus_directory() / "reports/cases.expected").string()));
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string kind;
    std::string name;
    if (!(words >> kind >> name) || kind[0] == '#') continue;
    INFO(name);
    const Graph graph = remove_untaken_edges(graphs.at(name));
    const auto profile = propagate(graph);
    const auto check_close = [](BlockFrequency actual, const std::string& fraction) {
      CHECK(reference::relative_error(to_value(actual), reference::parse_fraction(fraction)) <
            1e-14);
    };

    std::string word;
    if (kind == "freq") {
      for (std::size_t number = 0; words >> word; ++number) {
        const auto block = graph.block(number);
        CHECK(profile.is_endless(block) == (word == "inf"));
        if (word != "inf") check_close(profile.frequency(block), word);
      }
      continue;
    }
    std::string inflow;
    words >> inflow;
    std::vector<Graph::Block> blocks;
    std::vector<std::string> shares;
    BlockFrequency total;
    while (words >> word) {
      blocks.push_back(graph.block(std::stoul(word)));
      shares.push_back(word.substr(word.find(':') + 1));
      total += profile.frequency(blocks.back());
    }
    const auto loop = measure_loop(graph, profile, blocks[0], blocks);
    check_close(loop->entries, inflow);
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      check_close(BlockFrequency::one() * *ratio_of(profile.frequency(blocks[i]), total),
                  shares[i]);
    }
  }
}

}  // namespace corpus_test
