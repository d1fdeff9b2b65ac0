#include <doctest/doctest.h>

#include <blockfreq/adapters/boost_graph.hpp>
#include <blockfreq/estimate.hpp>
#include <blockfreq/io/dot.hpp>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/filtered_graph.hpp>
#include <boost/graph/reverse_graph.hpp>
#include <limits>
#include <map>

#include "bare_graph.hpp"
#include "support/cfg.hpp"
#include "support/misuse.hpp"
#include "support/shapes.hpp"

using blockfreq::BlockFrequency;
using blockfreq::BoostGraph;
using blockfreq::propagate;
using boost::bidirectionalS, boost::directedS, boost::listS, boost::setS, boost::vecS;

namespace {

template <class Value, class Edges = vecS, class Vertices = vecS, class Direction = directedS>
using List = boost::adjacency_list<Edges, Vertices, Direction, boost::no_property,
                                   boost::property<boost::edge_weight_t, Value>>;

struct Bundle {
  std::uint64_t weight;
};

using Plain = List<std::uint64_t, vecS, vecS, bidirectionalS>;
using PlainView = decltype(BoostGraph(std::declval<Plain&>(), 0));
static_assert(blockfreq::detail::Host<PlainView>::numbered);
static_assert(std::is_constructible_v<PlainView, Plain&, std::size_t>);
static_assert(!std::is_constructible_v<PlainView, Plain, std::size_t>);

template <class Test>
void for_each_random_graph(Test test) {
  shapes::Random random(21);
  for (int round = 0; round < 60; ++round)
    test(shapes::make_random_cfg(1 + random.below(12), random));
}

/// Returns the vertices, in the order of `cfg`.
template <class G>
auto add_cfg(G& graph, const Cfg& cfg) {
  std::vector<typename G::vertex_descriptor> added(cfg.size());
  for (auto& vertex : added) vertex = add_vertex(graph);
  for (std::size_t block = 0; block < cfg.size(); ++block) {
    for (const reference::Edge& edge : cfg[block]) {
      add_edge(added[block], added[edge.target], {edge.weight}, graph);
    }
  }
  return added;
}

/// A vertex that the profile does not know counts as 0.
template <class View, class GetVertex>
void check_frequencies(const View& view, const Cfg& cfg, GetVertex get_vertex) {
  const auto profile = propagate(view);
  CHECK(worst_error(reference::solve(cfg), [&](std::size_t number) {
          return profile.find(view.block(get_vertex(number))).value_or(BlockFrequency());
        }) < 1e-14);
}

template <class View>
void check_frequencies(const View& view, const Cfg& cfg) {
  check_frequencies(view, cfg, [](std::size_t number) { return number; });
}

template <class Vertex>
void check_bare(const Cfg& cfg) {
  const bare::Graph<Vertex> graph(cfg);
  const auto entry = bare::descriptor<Vertex>(0);
  const BoostGraph view(graph, entry, bare::weights<Vertex>());
  check_frequencies(view, cfg, bare::descriptor<Vertex>);
  CHECK(view.vertex(view.block(entry)) == entry);
}

/// The frequencies of the targets of one vertex, whose edges have these weights.
template <class Value>
std::vector<double> compute_shares(const std::vector<Value>& values,
                                   std::optional<std::size_t> bad = {}) {
  Cfg cfg(values.size() + 1);
  for (std::size_t i = 0; i < values.size(); ++i) cfg[0].push_back({i + 1, 0});
  Plain graph;
  add_cfg(graph, cfg);
  const BoostGraph view(graph, 0,
                        boost::make_function_property_map<Plain::edge_descriptor>(
                            [&](auto edge) { return values[target(edge, graph) - 1]; }));
  const auto found = view.find_bad_weight();
  CHECK((found ? std::optional(target(*found, graph) - 1) : std::nullopt) == bad);
  // The solver is instantiated once, on a copy, to keep the build short.
  blockfreq::Graph copy = to_graph(cfg);
  std::size_t position = 0;
  for (const std::uint64_t weight :
       blockfreq::GraphTraits<std::decay_t<decltype(view)>>::weights(view, 0)) {
    copy.set_weight(copy.block(0), position++, weight);
  }
  const auto profile = propagate(copy);
  std::vector<double> shares(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    shares[i] = profile.frequency(copy.block(i + 1)).to_double();
  }
  return shares;
}

}  // namespace

TEST_CASE("adjacency lists and compressed rows agree with the reference") {
  for_each_random_graph([](const Cfg& cfg) {
    Plain plain;
    add_cfg(plain, cfg);
    check_frequencies(BoostGraph(plain, 0), cfg);

    boost::adjacency_list<listS, listS, directedS, boost::no_property, Bundle> linked;
    const auto nodes = add_cfg(linked, cfg);
    check_frequencies(BoostGraph(linked, nodes[0], get(&Bundle::weight, linked)), cfg,
                      [&](std::size_t number) { return nodes[number]; });

    std::vector<std::pair<std::size_t, std::size_t>> ends;
    std::vector<std::uint64_t> weights;
    for (std::size_t block = 0; block < cfg.size(); ++block) {
      for (const reference::Edge& edge : cfg[block]) {
        ends.emplace_back(block, edge.target);
        weights.push_back(edge.weight);
      }
    }
    const boost::compressed_sparse_row_graph<> rows(boost::edges_are_sorted, ends.begin(),
                                                    ends.end(), cfg.size());
    const BoostGraph view(
        rows, 0, boost::make_iterator_property_map(weights.begin(), get(boost::edge_index, rows)));
    static_assert(blockfreq::detail::Host<std::decay_t<decltype(view)>>::numbered);
    check_frequencies(view, cfg);
  });
}

TEST_CASE("reversed, filtered and undirected graphs agree with the reference") {
  for_each_random_graph([](const Cfg& cfg) {
    const auto is_visible = [](std::size_t vertex) { return vertex % 4 != 2; };
    Cfg reversed(cfg.size());
    Cfg filtered(cfg.size());
    Cfg simple(cfg.size());
    Cfg symmetric(cfg.size());
    for (std::size_t block = 0; block < cfg.size(); ++block) {
      std::map<std::size_t, std::uint64_t> forward_edges;
      for (const auto [target, weight] : cfg[block]) {
        reversed[target].push_back({block, weight});
        if (is_visible(block) && is_visible(target)) filtered[block].push_back({target, weight});
        if (target > block) forward_edges.emplace(target, weight);
      }
      for (const auto [target, weight] : forward_edges) {
        simple[block].push_back({target, weight});
        symmetric[block].push_back({target, weight});
        symmetric[target].push_back({block, weight});
      }
    }
    Plain plain;
    add_cfg(plain, cfg);
    const auto backwards = boost::make_reverse_graph(plain);
    check_frequencies(BoostGraph(backwards, 0), reversed);

    const boost::filtered_graph<Plain, boost::keep_all, bool (*)(std::size_t)> subgraph(plain, {},
                                                                                        is_visible);
    check_frequencies(BoostGraph(subgraph, 0), filtered);
    CHECK(!propagate(BoostGraph(subgraph, 0)).find(2));
    CHECK_MISUSE(propagate(BoostGraph(subgraph, 2)), "the entry is not in the graph");

    List<std::uint64_t, setS, setS, boost::undirectedS> undirected;
    const auto nodes = add_cfg(undirected, simple);
    check_frequencies(BoostGraph(undirected, nodes[0]), symmetric,
                      [&](std::size_t number) { return nodes[number]; });
  });
}

TEST_CASE_TEMPLATE("an undirected self-loop counts once", Edges, vecS, setS) {
  List<unsigned, Edges, vecS, boost::undirectedS> graph(2);
  add_edge(0, 0, {3}, graph);
  add_edge(0, 1, {1}, graph);
  const BoostGraph view(graph, 0);
  CHECK(propagate(view).probability_to(view, 0, 0).to_double() == 0.75);
  for (const auto edge : boost::make_iterator_range(edges(graph)))
    put(boost::edge_weight, graph, edge, 0);
  CHECK(propagate(view).probability_to(view, 0, 0).to_double() == 0.5);
}

TEST_CASE_TEMPLATE("store_weights writes to the weight map", Value, short, float,
                   blockfreq::BranchProbability) {
  List<Value> graph(3);
  add_edge(0, 1, graph);
  add_edge(0, 2, graph);
  BoostGraph view(graph, 0, get(boost::edge_weight, graph));
  const auto get_share = [&] {
    std::vector<double> weights;
    for (const std::uint64_t weight : blockfreq::GraphTraits<decltype(view)>::weights(view, 0))
      weights.push_back(static_cast<double>(weight));
    return weights[0] + weights[1] == 0 ? 0 : weights[0] / (weights[0] + weights[1]);
  };
  store_weights(view, 0, {3ULL << 40, 1ULL << 40});
  CHECK(get_share() == 0.75);
  store_weights(view, 0, {});
  CHECK(get_share() == 0);
}

TEST_CASE("a bare incidence graph has the vertices that its entry reaches") {
  for_each_random_graph([](const Cfg& cfg) {
    check_bare<long long>(cfg);
    check_bare<std::string>(cfg);
    check_bare<bare::Hashed>(cfg);
    check_bare<bare::Ordered>(cfg);
    check_bare<bare::Opaque>(cfg);
  });
}

TEST_CASE("a handle from an earlier view is not taken for another vertex") {
  const auto name = bare::descriptor<std::string>;
  const bare::Graph<std::string> graph({{{1, 1}}, {{2, 1}}, {}});
  const BoostGraph first(graph, name(0), bare::weights<std::string>());
  const BoostGraph second(graph, name(1), bare::weights<std::string>());
  const auto profile = propagate(first);
  CHECK(!profile.find(second.block(name(0))));
  CHECK(!profile.find(second.block(name(2))));
  CHECK_MISUSE(second.vertex(first.block(name(1))), "not a vertex");
}

TEST_CASE("a view follows edits of its graph") {
  Plain graph;
  const PlainView view(graph, 0);
  CHECK(!propagate(view).find(0));
  add_cfg(graph, {{{1, 1}, {2, 1}}, {}, {}});
  const auto profile = propagate(view);
  CHECK(verify(view, profile).ok());
  put(boost::edge_weight, graph, edge(0, 1, graph).first, 3);
  CHECK(write_dot(view, profile).find("should be 0.75") != std::string::npos);
}

TEST_CASE("signed and floating-point weights keep their proportions") {
  using Shares = std::vector<double>;
  const Shares quarters{0.25, 0, 0.75};
  CHECK(compute_shares<signed char>({42, 0, 126}) == quarters);
  CHECK(compute_shares<long long>({INT64_MAX / 3, 0, INT64_MAX / 3 * 3}) == quarters);
  CHECK(compute_shares<float>({0x1p-149F, -0.0F, 0x3p-149F}) == quarters);
  CHECK(compute_shares<double>({0x1p1022, 0, 0x3p1022}) == quarters);
  constexpr long double tiny = std::numeric_limits<long double>::min();
  CHECK(compute_shares<long double>({tiny, 0, 3 * tiny}) == quarters);
  CHECK(compute_shares<double>({0, 0}) == Shares{0.5, 0.5});
  CHECK(compute_shares<double>({1e-300, 1})[0] == 0x1p-63);
  const auto even = blockfreq::BranchProbability::even();
  CHECK(compute_shares<blockfreq::BranchProbability>(
            {even * even, {}, (even * even).complement()}) == quarters);

  shapes::Random random(5);
  for (int round = 0; round < 200; ++round) {
    const double a = 0.001 * static_cast<double>(random.draw_bounded_weight());
    const double b = 0.001 * static_cast<double>(random.draw_bounded_weight());
    CHECK(std::abs(compute_shares<double>({a, b})[0] * (a + b) / a - 1) < 1e-14);
  }
}

TEST_CASE("a vertex with a weight that is negative or not finite splits evenly") {
  const std::vector<double> even{0.5, 0.5};
  CHECK(compute_shares<long long>({5, -1}, 1) == even);
  using Limits = std::numeric_limits<double>;
  for (const double bad : {-1e-300, Limits::infinity(), Limits::quiet_NaN()}) {
    CHECK(compute_shares<double>({bad, 3}, 0) == even);
    CHECK(compute_shares<long double>({3, bad}, 1) == even);
  }
}

TEST_CASE("branches whose weights are zeros are estimated") {
  Plain graph;
  add_cfg(graph, {{{1, 3}, {2, 1}}, {{1, 0}, {2, 0}}, {}});
  const BoostGraph view(graph, 0);
  blockfreq::HeuristicTable table;
  table.set(blockfreq::Heuristic::simple_loop_exit, *blockfreq::BranchProbability::fraction(1, 8));
  table.set(blockfreq::Heuristic::loop_exit, blockfreq::BranchProbability::even());
  table.set(blockfreq::Heuristic::guarded_loop_exit, blockfreq::BranchProbability::even());
  table.set(blockfreq::Heuristic::trip_count_model, blockfreq::BranchProbability::even());
  const auto guessed = blockfreq::estimate(view, table);
  CHECK_FALSE(guessed.is_guessed(view.block(0)));
  CHECK(guessed.is_guessed(view.block(1)));
  CHECK(propagate(guessed).frequency(view.block(1)).to_double() == doctest::Approx(0.75 * 8));
}
