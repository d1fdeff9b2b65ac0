#include <doctest/doctest.h>

#include <blockfreq/estimate.hpp>
#include <blockfreq/io/dot.hpp>
#include <blockfreq/update.hpp>
#include <cmath>
#include <numeric>
#include <set>

#include "graphviz.hpp"
#include "support/cfg.hpp"
#include "support/pointer_graph.hpp"
#include "support/shapes.hpp"

using namespace blockfreq;
using namespace std::string_literals;
using TextLines = std::vector<std::string>;

namespace {

/// What follows `key` in the statement that starts with `subject`.
std::string get_attribute(const std::string& dot, const std::string& subject,
                          const std::string& key) {
  const std::size_t statement = dot.find("\n  " + subject + " [");
  REQUIRE(statement != std::string::npos);
  const std::size_t offset = dot.find(key + "=", statement);
  if (offset > dot.find("]\n", statement)) return "";
  const std::size_t start = offset + key.size() + 1;
  return dot.substr(start, dot.find_first_of(" ]", start) - start);
}

/// Red, green or blue of a quoted "#RRGGBB".
int get_channel(const std::string& color, std::size_t index) {
  return std::stoi(color.substr(2 + 2 * index, 2), nullptr, 16);
}

/// As WCAG 2 defines it.
double get_contrast_with_black(const std::string& color) {
  const auto linear = [&](std::size_t index) {
    return std::pow((get_channel(color, index) / 255.0 + 0.055) / 1.055, 2.4);
  };
  return (0.2126 * linear(0) + 0.7152 * linear(1) + 0.0722 * linear(2) + 0.05) / 0.05;
}

std::string join_lines(TextLines::const_iterator first, TextLines::const_iterator last) {
  return std::accumulate(first, last, ""s);
}

/// Each name, on a block and as the caption, must be rendered as the text that is paired with it.
void check_names(const std::vector<std::pair<std::string, std::string>>& names) {
  NumberedFunction function{Cfg(names.size())};
  std::string caption;
  std::string shown_caption;
  for (std::size_t i = 0; i < names.size(); ++i) {
    function[i]->name = names[i].first;
    caption += names[i].first + ".";
    shown_caption += names[i].second + ".";
  }
  const RenderedGraph rendered = render_dot(write_dot(function, propagate(function), caption));
  CHECK(rendered.size() == names.size() + 3);  // The caption, the dot and its arrow.
  CHECK(join_lines(rendered.at("profile").begin(), rendered.at("profile").end()) == shown_caption);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const TextLines& lines = rendered.at("b" + std::to_string(i));
    CHECK(join_lines(lines.begin(), lines.end() - 1) == names[i].second);
    CHECK(lines.back() == (i == 0 ? "1" : "0"));
  }
}

/// Counts how often its weights are requested.
struct CountedFunction : NumberedFunction {
  using NumberedFunction::NumberedFunction;
  mutable std::size_t weights_read = 0;
};

/// Its blocks are indices, which cannot tell their names.
struct IndexedFunction {
  std::vector<std::string> names{"top", "", "bottom"};
  std::vector<int> blocks{0, 1, 2};
  std::vector<std::vector<int>> successors{{1, 2}, {2}, {}};
};

}  // namespace

template <>
struct blockfreq::GraphTraits<IndexedFunction> {
  using Block = int;
  static constexpr bool unweighted = true;
  static Block entry(const IndexedFunction& /*function*/) { return 0; }
  static const auto& blocks(const IndexedFunction& function) { return function.blocks; }
  static const auto& successors(const IndexedFunction& function, Block block) {
    return function.successors[static_cast<std::size_t>(block)];
  }
  static std::string name(const IndexedFunction& function, Block block) {
    return function.names[static_cast<std::size_t>(block)];
  }
};

template <>
struct blockfreq::GraphTraits<CountedFunction> : HostTraits<CountedFunction> {
  static const auto& weights(const CountedFunction& function, Block block) {
    function.weights_read += block->weights.size();
    return block->weights;
  }
};

TEST_CASE("color and width follow the frequency, and black text is readable on every color") {
  // Block i of the first 300 runs (15/16)^i times; a nest of loops that multiply by 17/16 follows.
  Cfg cfg = shapes::make_loop_nest(300, 1, 16);
  const std::size_t nest_size = cfg.size();
  cfg.back() = {{nest_size, 1}};
  for (std::size_t i = 0; i < 300; ++i) cfg.push_back({{cfg.size() + 1, 15}, {nest_size + 300, 1}});
  cfg.emplace_back();
  const Graph graph = to_graph(cfg);
  const std::string dot = write_dot(graph, propagate(graph));

  std::vector<std::size_t> cold_to_hot;
  for (std::size_t i = 298; i > 0; --i) cold_to_hot.push_back(nest_size + i);
  for (std::size_t i = 1; i < 300; ++i) cold_to_hot.push_back(i);
  int red_minus_blue = -255;
  double width = 0;
  std::set<std::string> colors;
  for (const std::size_t block : cold_to_hot) {
    const std::string node = "b" + std::to_string(block);
    const std::string color = get_attribute(dot, node, "fillcolor");
    colors.insert(color);
    CHECK(get_contrast_with_black(color) >= 4.5);
    // The rounding of two channels can cost 1.
    CHECK(get_channel(color, 0) - get_channel(color, 2) >= red_minus_blue - 1);
    red_minus_blue = get_channel(color, 0) - get_channel(color, 2);
    const double next =
        std::stod(get_attribute(dot, node + " -> b" + std::to_string(block + 1), "penwidth"));
    CHECK(next >= width);
    width = next;
  }
  CHECK(colors.size() > 200);
  CHECK(width > 5.5);
  CHECK(get_attribute(dot, "b0", "fillcolor") == "\"#FFFADE\"");
}

TEST_CASE("a huge switch is read a fixed number of times") {
  const CountedFunction function(shapes::make_switch_in_loop(5000));
  const auto profile = propagate(function);
  const std::string dot = write_dot(function, profile);
  CHECK(function.weights_read < 20 * 10'000);
  CHECK(std::count(dot.begin(), dot.end(), '%') >= 2 * 4990);
}

TEST_CASE("approximate blocks are marked") {
  const Graph graph = to_graph(shapes::make_complete_cfg(40));
  Options options;
  options.work_budget = 0;
  const std::string dot = write_dot(graph, propagate(graph, options));
  CHECK(dot.find(R"(b7 [label="#7\n" + "about )") != std::string::npos);
  CHECK(get_attribute(dot, "b7", "style") == R"("filled,rounded,dashed")");
  CHECK(write_dot(graph, propagate(graph)).find("about") == std::string::npos);
}

TEST_CASE("a name may come from the graph, and an estimate shows numbers instead") {
  const IndexedFunction function;
  const std::string dot = write_dot(function, propagate(function));
  CHECK(get_attribute(dot, "b0", "label") == R"("top\n")");
  CHECK(get_attribute(dot, "b1", "label") == R"("#1\n")");
  CHECK(get_attribute(dot, "b2", "label") == R"("bottom\n")");
  const auto guessed = estimate(function);
  CHECK(get_attribute(write_dot(guessed, propagate(guessed)), "b2", "label") == R"("#2\n")");
}

TEST_SUITE_BEGIN("graphviz");

TEST_CASE("the rendered graph shows frequencies, probabilities and each endless region") {
  const Graph graph = to_graph(
      {{{1, 2}, {3, 1}, {4, 1}, {5, 0}}, {{2, 1}}, {{1, 1}}, {{3, 1}}, {{4, 9}, {6, 1}}, {}, {}});
  const std::string dot = write_dot(graph, propagate(graph), "f");
  const RenderedGraph expected{{"profile", {"f"}},        {"start", {}},
                               {"start->b0", {}},         {"b0", {"#0", "1"}},
                               {"b1", {"#1", "2048"}},    {"b2", {"#2", "2048"}},
                               {"b3", {"#3", "1024"}},    {"b4", {"#4", "2.5"}},
                               {"b5", {"#5", "0"}},       {"b6", {"#6", "0.25"}},
                               {"b0->b1", {"  50% "}},    {"b0->b3", {"  25% "}},
                               {"b0->b4", {"  25% "}},    {"b0->b5", {"  0% "}},
                               {"b1->b2", {"  100% "}},   {"b2->b1", {"  100% "}},
                               {"b3->b3", {"  100% "}},   {"b4->b4", {"  90% "}},
                               {"b4->b6", {"  10% "}},    {"cluster_0", {"endless"}},
                               {"cluster_1", {"endless"}}};
  CHECK(render_dot(dot) == expected);
  CHECK(get_attribute(dot, "b0 -> b5", "style") == "dashed");

  const RenderedGraph entries = render_dot(
      write_dot(graph, propagate_from(graph, {{graph.block(4), 1}, {graph.block(5), 1}})));
  CHECK(entries.count("start->b4") + entries.count("start->b5") == 2);
  CHECK(entries.count("start->b0") == 0);
}

TEST_CASE("a stale profile is drawn with its findings") {
  Graph graph = to_graph({{{1, 1}, {2, 1}}, {{3, 1}}, {}, {}, {}});
  const auto profile = propagate(graph);
  FlowCheck<Graph> check(profile);
  graph.set_weight(graph.block(0), 0, 3);
  CHECK(render_dot(write_dot(graph, profile, "", check.compare(graph))).at("b1") ==
        TextLines{"#1", "0.5", "ran 0.5, now 0.75 in all"});

  const auto added = graph.add_block();
  graph.add_edge(added, graph.block(2), 1);
  graph.add_edge(added, graph.block(3), 4);
  graph.erase_block(graph.block(4));
  const std::string dot = write_dot(graph, profile);
  const RenderedGraph rendered = render_dot(dot);
  CHECK(rendered.at("b1") == TextLines{"#1", "0.5", "should be 0.75"});
  CHECK(rendered.at("b3") == TextLines{"#3", "0.5", "should be 0.75"});
  CHECK(rendered.at("b4") == TextLines{"#5", "not in the profile"});
  CHECK(rendered.at("b4->b3") == TextLines{"  80% "});
  CHECK(get_attribute(dot, "b0", "penwidth").empty());
  CHECK(get_attribute(dot, "b1", "penwidth") > get_attribute(dot, "b3", "penwidth"));
  const TextLines& caption = rendered.at("profile");
  CHECK(join_lines(caption.begin(), caption.end()).find("block 4") != std::string::npos);

  graph.renumber();
  CHECK(render_dot(write_dot(graph, profile)).at("b0") == TextLines{"#0", "not in the profile"});
}

TEST_CASE("a profile that needs propagating is drawn with its old frequencies and a notice") {
  Graph graph = to_graph({{{1, 1}, {2, 1}}, {}, {}});
  auto profile = propagate(graph);
  REQUIRE(set_weights(graph, profile, graph.block(0), {3, 1}).needs_propagating);
  const RenderedGraph rendered = render_dot(write_dot(graph, profile, "f"));
  CHECK(rendered.at("profile").at(1) == "the profile is stale after plan_set_weights");
  CHECK(rendered.at("b1") == TextLines{"#1", "0.5", "should be 0.75"});
  CHECK(rendered.at("b0->b1") == TextLines{"  75% "});
}

TEST_CASE("a malformed graph is drawn without following a dangling successor") {
  NumberedFunction function({{{1, 1}, {2, 1}}, {{2, 1}}, {}});
  const auto profile = propagate(function);
  function.blocks.pop_back();
  RenderedGraph rendered = render_dot(write_dot(function, profile));
  CHECK(rendered.at("b0") == TextLines{"#0", "1", "malformed"});
  CHECK(rendered.count("b0->b1") + rendered.count("b0->outside") + rendered.count("b1->outside") ==
        3);

  function[0]->successors.pop_back();
  function[1]->successors = {nullptr};
  function.blocks.push_back(nullptr);
  rendered = render_dot(write_dot(function, profile));
  CHECK(rendered.at("profile").at(0) == "block 0 has 2 weights for 1 successors");
}

TEST_CASE("an empty graph is valid DOT") {
  CHECK(render_dot(write_dot(Graph(), propagate(Graph()))).size() == 1);
}

TEST_CASE("names are never interpreted as DOT or HTML") {
  std::vector<std::pair<std::string, std::string>> names{
      {"a\nb\r\t\0\x1B\x7F"s, R"(a\x0Ab\x0D\x09\x00\x1B\x7F)"},
      {"\xFF\xC0\x80\xE2\x82", R"(\xFF\xC0\x80\xE2\x82)"},
      {"\xED\xA0\x80\xF4\x90\x80\x80", R"(\xED\xA0\x80\xF4\x90\x80\x80)"},
      {"\xEF\xBF\xBF\xC2\x85\xE2\x80\xA8", R"(\xEF\xBF\xBF\xC2\x85\xE2\x80\xA8)"},
      // U+061C, U+200E, U+200F, then U+202E with its terminator U+202C.
      {"\xD8\x9C\xE2\x80\x8E\xE2\x80\x8F\xE2\x80\xAE\xE2\x80\xAC",
       R"(\xD8\x9C\xE2\x80\x8E\xE2\x80\x8F\xE2\x80\xAE\xE2\x80\xAC)"}};
  for (const char* name :
       {R"("] evil [label=")", R"(\N \G \E \T \H \L \l \r \n)", "\\", R"(\\")",
        "&amp; &lt; &#65; &#x41; &alpha; &bad; &", "<b>bold</b>", "<<i>", "same", "same",
        "{a|<p> b}", "// # /* node", "start", "  a  b ", "é漢😀", "%s"}) {
    names.emplace_back(name, name);
  }
  shapes::Random random(3);
  for (int round = 0; round < 40; ++round) {
    const std::string alphabet = R"(\\""&&;#<>{}| +NGln1amp)";
    std::string name;
    for (std::size_t i = 1 + random.below(200); i > 0; --i) {
      name += alphabet[random.below(alphabet.size())];
    }
    names.emplace_back(name, name);
  }
  check_names(names);
  check_names({{std::string(40'000, '&'), std::string(40'000, '&')}});

  const NumberedFunction unnamed(Cfg(2), 7);
  CHECK(render_dot(write_dot(unnamed, propagate(unnamed))).at("b1") == TextLines{"#7", "0"});
}

TEST_CASE("Graphviz lays out any graph") {
  shapes::Random random(4);
  for (int round = 0; round < 15; ++round) {
    const Graph graph = to_graph(shapes::make_random_cfg(2 + random.below(14), random));
    const auto profile = propagate(graph);
    const RenderedGraph rendered = render_dot(write_dot(graph, profile));
    for (const auto block : graph.blocks()) {
      const double shown = std::stod(rendered.at("b" + std::to_string(block.number())).at(1));
      const double frequency = profile.frequency(block).to_double();
      CHECK(std::abs(shown - frequency) <= 5e-4 * frequency);
    }
  }
}

TEST_SUITE_END();
