// Writes the nodes and edges of a graph. It assumes neither a valid graph nor a current profile,
// since it serves to debug both.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "../../../verify.hpp"
#include "../append.hpp"
#include "../block_name.hpp"
#include "heat.hpp"
#include "label.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::dot {

/// Appends the name of `block`, or else its number or address.
template <class G>
void write_name(Label& label, const G& graph, BlockOf<G> block) {
  visit_block_name(graph, block, [&](std::string_view name) {
    if (!name.empty()) {
      label << name;
      return;
    }
    // A bare number could be mistaken for the frequency below it.
    if (Host<G>::numbered || !std::is_pointer_v<BlockOf<G>>) label << "#";
    label << Host<G>::name(block).text;
  });
}

/// Writes one DOT file. A node is a block's index in the `blocks` trait, without nulls and
/// duplicates. It refers to its arguments, which must outlive it.
template <class G>
class DotWriter {
  using Block = BlockOf<G>;
  using Finding = typename Report<Block>::Finding;

 public:
  DotWriter(const G& graph, const Profile<G>& profile, const Report<Block>& report)
      : graph_(graph), state_(ProfileState<G>::of(profile)), report_(report) {
    Host<G>::for_each_block(graph, [&](Block block) {
      if (Host<G>::is_null(block) || keys_.insert(get_key(block)) < nodes_.size()) return;
      nodes_.push_back({block, nullptr});
      if (const auto frequency = find_frequency(block)) heat_.add_frequency(*frequency);
    });
    // A report lists causes first, so a block keeps its first finding.
    for (const Finding& finding : report.findings()) {
      const Index node = finding.block ? find_node(*finding.block) : no_index;
      if (node != no_index && nodes_[node].finding == nullptr) nodes_[node].finding = &finding;
    }
  }

  std::string write(std::string_view name) && {
    // The name is only a label: Graphviz copies an identifier into SVG without escaping it fully.
    output_ +=
        "digraph profile {\n"
        "  graph [fontname=Helvetica fontsize=12 labelloc=t ranksep=0.25 nodesep=0.35 pad=0.15]\n"
        "  node [fontname=Helvetica fontsize=12 shape=box style=\"filled,rounded\" "
        "color=\"#555555\" margin=\"0.14,0.06\"]\n"
        "  edge [fontname=Helvetica fontsize=10 color=\"#707070\" arrowsize=0.55]\n  ";
    write_caption(name);
    write_entries();
    for (Index node = 0; node < nodes_.size(); ++node) write_node(node);
    write_endless_regions();
    for (Index node = 0; node < nodes_.size(); ++node) write_edges(node);
    output_ += "}\n";
    return std::move(output_);
  }

 private:
  struct Node {
    Block block;
    const Finding* finding;
  };

  static constexpr int significant_digits = 4;
  static constexpr std::string_view finding_color = " color=\"#A0109A\"";

  static auto get_key(Block block) {
    if constexpr (std::is_scalar_v<Block>) {
      return block;
    } else {
      return Host<G>::number(block);
    }
  }

  /// `no_index` if the block is not in the graph. A pointer is not followed, since it may dangle.
  Index find_node(Block block) const {
    const Index node = keys_.find(get_key(block));
    return node != no_index && nodes_[node].block == block ? node : no_index;
  }

  // The queries of a stale Profile fail, so these read its storage.

  std::optional<BlockFrequency> find_frequency(Block block) const {
    const Index slot = state_.find(block);
    if (slot == no_index) return std::nullopt;
    return state_.storage().get_frequency(slot);
  }

  BlockFlags get_flags(Block block) const {
    const Index slot = state_.find(block);
    return slot == no_index ? BlockFlags() : state_.storage().get_flags(slot);
  }

  void write_id(std::string_view before, Index node) {
    output_ += before;
    output_ += 'b';
    append_number(output_, node, ' ');
  }

  void write_caption(std::string_view name) {
    Label label(output_);
    label << name;
    if (state_.is_stale()) {
      label.start_line() << "the profile is stale after " << state_.tracker().get_stale_cause();
    }
    // Blocks show their own findings, but no block can show these, or why a graph is malformed.
    bool needs_text = false;
    for (const Finding& finding : report_.findings()) {
      needs_text = needs_text || !finding.block || finding.problem == Problem::malformed_graph;
    }
    for (std::string_view text = needs_text ? report_.text() : ""; !text.empty();) {
      const std::string_view line = text.substr(0, text.find('\n'));
      label.start_line() << line;
      text.remove_prefix(line.size() + 1);
    }
    label.finish();
    output_ += '\n';
  }

  /// Writes an edge from the point `start` to each entry.
  void write_entries() {
    if (nodes_.empty()) return;
    KeyIndex<Index> entry_slots{Allocator()};
    for (const auto& entry : state_.storage().get_entries()) entry_slots.insert(entry.slot);
    output_ += "  start [shape=point width=0.1]\n";
    const Block entry = Host<G>::entry(graph_);
    for (Index node = 0; node < nodes_.size(); ++node) {
      const Block block = nodes_[node].block;
      if (entry_slots.size() == 0 ? block == entry
                                  : entry_slots.find(state_.find(block)) != no_index) {
        write_id("  start -> ", node);
        output_ += '\n';
      }
    }
  }

  void write_node(Index node) {
    const auto [block, finding] = nodes_[node];
    const std::optional<BlockFrequency> frequency = find_frequency(block);
    write_id("  ", node);
    output_ += '[';
    Label label(output_);
    write_name(label, graph_, block);
    label.start_line();
    if (get_flags(block).is_approximate) label << "about ";
    const bool shows_expected = finding != nullptr && (finding->problem == Problem::unbalanced ||
                                                       finding->problem == Problem::downstream);
    if (shows_expected) {
      label << ComparisonText(finding->actual, finding->expected).actual.c_str();
    } else {
      label << (frequency ? to_text(*frequency, significant_digits).c_str() : "not in the profile");
    }
    if (finding != nullptr) write_finding(label, *finding);
    label.finish();

    output_ += " fillcolor=";
    if (frequency) {
      heat_.append_color(output_, *frequency);
    } else {
      output_ += "white";
    }
    if (!frequency || get_flags(block).is_approximate)
      output_ += " style=\"filled,rounded,dashed\"";
    if (finding != nullptr) {
      output_ += finding_color;
      output_ += finding->problem == Problem::downstream ? " penwidth=1.5" : " penwidth=3.5";
    }
    output_ += "]\n";
  }

  static void write_finding(Label& label, const Finding& finding) {
    if (finding.problem == Problem::unknown_block) return;
    label.start_line();
    if (finding.problem == Problem::malformed_graph) {
      label << "malformed";
      return;
    }
    const ComparisonText values(finding.actual, finding.expected);
    if (finding.problem == Problem::not_conserved) {
      label << "ran " << values.expected.c_str() << ", now " << values.actual.c_str() << " in all";
    } else {
      label << "should be " << values.expected.c_str();
    }
  }

  void write_endless_regions() {
    // DOT lets a subgraph be opened again, which avoids sorting the blocks by region.
    for (Index node = 0; node < nodes_.size(); ++node) {
      const Index region = get_flags(nodes_[node].block).endless_region;
      if (region == no_index) continue;
      output_ += "  subgraph cluster_";
      append_number(output_, region, ' ');
      write_id(
          "{ label=endless labeljust=r style=\"rounded,dashed\" color=\"#B8321F\" "
          "fontcolor=\"#B8321F\" bgcolor=\"#FFF3F0\" ",
          node);
      output_ += "}\n";
    }
  }

  void write_edges(Index node) {
    const Block block = nodes_[node].block;
    bool is_well_formed = is_valid_weight_count(Host<G>::weight_count(graph_, block),
                                                Host<G>::successor_count(graph_, block));
    for_each_successor(
        block, [&](Index target) { is_well_formed = is_well_formed && target != no_index; });

    if (!is_well_formed) {
      for_each_successor(block, [&](Index target) { write_malformed_edge(node, target); });
      return;
    }
    const EdgeProbabilities probability(graph_, block, state_.options().zero_is_rare);
    if (const Index slot = state_.find(block); slot != no_index) {
      state_.for_each_flow(graph_, block, slot, [&](const auto& edge) {
        const auto frequency = NumberAccess::round<BlockFrequency>(edge.flow);
        start_edge(node, edge.target, probability(edge.position, edge.weight));
        output_ += "penwidth=";
        heat_.append_width(output_, frequency);
        output_ += frequency.is_zero() ? "style=dashed]\n" : "]\n";
      });
    } else {
      Host<G>::for_each_edge(graph_, block,
                             [&](std::size_t index, Block target, std::uint64_t weight) {
                               start_edge(node, target, probability(index, weight));
                               output_ += "style=dotted]\n";
                             });
    }
  }

  template <class Visit>
  void for_each_successor(Block block, Visit&& visit) const {
    for (auto&& successor : Host<G>::Traits::successors(graph_, block)) {
      visit(find_node(traits::as_block<Block>(successor, 0)));
    }
  }

  void start_edge(Index node, Block target, BranchProbability probability) {
    write_id("  ", node);
    write_id("-> ", find_node(target));
    // The spaces keep the text off the line.
    output_ += Host<G>::is_guessed(graph_, nodes_[node].block) ? "[label=\"  ~" : "[label=\"  ";
    output_ += to_text(probability, significant_digits).c_str();
    output_ += " \" ";
  }

  void write_malformed_edge(Index node, Index target) {
    if (target == no_index)
      output_ += "  outside [label=\"not in the graph\" shape=none style=\"\"]\n";
    write_id("  ", node);
    if (target == no_index) {
      output_ += "-> outside ";
    } else {
      write_id("-> ", target);
    }
    output_ += "[style=dotted";
    output_ += finding_color;
    output_ += "]\n";
  }

  const G& graph_;
  const ProfileState<G>& state_;
  const Report<Block>& report_;
  KeyIndex<std::conditional_t<std::is_scalar_v<Block>, Block, std::uint64_t>> keys_{Allocator()};
  Buffer<Node> nodes_{Allocator()};
  HeatScale heat_;
  std::string output_;
};

}  // namespace detail::dot
BLOCKFREQ_END_NAMESPACE
