// The findings of `verify` and `FlowCheck`, their order and their text.
#include <memory>

#include "support/pointer_graph.hpp"
#include "support/shapes.hpp"
#include "update/update_fixture.hpp"

using namespace blockfreq;

namespace {

template <class Block>
std::vector<Problem> get_problems(const Report<Block>& report) {
  std::vector<Problem> problems;
  for (const auto& finding : report.findings()) problems.push_back(finding.problem);
  return problems;
}

template <class Block>
std::string get_report_text(const Report<Block>& report) {
  return report.text();
}

/// Gives the graph other edges, as a pass without the rules would, and keeps its blocks.
void replace_edges(Graph& graph, const Cfg& cfg) {
  while (graph.block_count() < cfg.size()) graph.add_block();
  for (const auto block : graph.blocks()) {
    graph.clear_edges(block);
    for (const auto& edge : cfg[block.number()])
      graph.add_edge(block, graph.block(edge.target), edge.weight);
  }
}

}  // namespace

TEST_CASE("a fresh profile passes, however it was propagated") {
  const Graph empty;
  CHECK(verify(empty, propagate(empty)).ok());
  const Graph graph = to_graph({{{1, 1}, {2, 0}}, {{1, 1}}, {}});
  Options options;
  options.endless_visits = 7;
  CHECK(verify(graph, propagate(graph, options)).ok());
  options.zero_is_rare = true;
  const auto report =
      verify(graph, propagate_from(graph, {{graph.block(2), 1}, {graph.entry(), 2}}, options));
  CHECK((report.ok() && get_report_text(report).empty()));
}

TEST_CASE("changed weights are reported at the blocks that differ from their inflow") {
  // The blocks downstream of branch 5 have lower numbers than its successors.
  UpdateFixture s({{{5, 1}}, {{2, 1}}, {}, {{1, 1}}, {}, {{3, 1}, {4, 1}}});
  s.graph.set_weight(s[5], 0, 3);
  const auto report = verify(s.graph, s.profile);
  CHECK(get_problems(report) == std::vector{Problem::unbalanced, Problem::unbalanced,
                                            Problem::downstream, Problem::downstream});
  CHECK(report.findings()[0].block == s[3]);
  CHECK(report.findings()[0].actual == BlockFrequency::fraction(1, 2));
  CHECK(report.findings()[0].expected == BlockFrequency::fraction(3, 4));
  CHECK(get_report_text(report) ==
        "block 3 has 0.5 but should have 0.75: probably the weights or successors of block 5 "
        "changed without an update\n"
        "block 4 has 0.5 but should have 0.25: probably the weights or successors of block 5 "
        "changed without an update\n"
        "blocks that are wrong as a result: 2\n");
}

TEST_CASE("a block that was copied without an update is reported, and not its successors") {
  UpdateFixture s(make_two_branches(1, 3, 1, 1));
  Cfg copied = make_two_branches(1, 3, 1, 1);
  copied.push_back(copied[3]);
  copied[1][0].target = 6;
  replace_edges(s.graph, copied);
  CHECK(get_report_text(verify(s.graph, s.profile)) ==
        "block 6 is unknown but should be 0.25: it was added without an update\n"
        "block 3 has 1 but should have 0.75: probably it was copied, or its predecessors changed, "
        "without an update\n");
}

TEST_CASE("other causes are named") {
  const auto mentions_cause = [](const UpdateFixture& s, const char* cause) {
    return get_report_text(verify(s.graph, s.profile)).find(cause) != std::string::npos;
  };
  UpdateFixture cut(make_two_branches(1, 3, 1, 1));
  cut.graph.set_target(cut[3], 0, cut[5]);
  CHECK(mentions_cause(
      cut, "block 4 has 0.5 but should have 0: probably the edges into it were removed"));
  UpdateFixture outdated(make_one_block_loop());
  CHECK(set_weights(outdated.graph, outdated.profile, outdated[1], {1, 1}).needs_propagating);
  CHECK(mentions_cause(outdated, "a rule changed flow"));
  UpdateFixture clamped(make_two_branches(1, 3, 1, 1));
  CHECK(fold_branch(clamped.graph, clamped.profile, clamped[0], 0).clamped);
  CHECK(verify(clamped.graph, clamped.profile).ok());
  UpdateFixture endless(make_one_block_loop());
  endless.graph.set_weight(endless[1], 1, 0);
  CHECK(
      mentions_cause(endless, "block 1 has 10 but should have 4096: probably its endless region"));
}

TEST_CASE("the tolerance is relative, and the values are printed until they differ") {
  UpdateFixture s(make_one_block_loop(100'000'000, 1));
  s.graph.set_weight(s[1], 0, 100'000'001);
  CHECK(verify(s.graph, s.profile, Ratio::fraction(1, 10'000'000)).ok());
  CHECK(
      get_report_text(verify(s.graph, s.profile)).find("has 100000001 but should have 100000002") ==
      8);
}

TEST_CASE("a long report is truncated, but keeps its findings") {
  UpdateFixture s(Cfg(1));
  for (int i = 0; i < 25; ++i) s.graph.add_block();
  const auto report = verify(s.graph, s.profile);
  CHECK(report.findings().size() == 25);
  CHECK(get_report_text(report).find("update\nand 5 more\n") != std::string::npos);
}

TEST_CASE("a reused number is both an unknown block and an erased one") {
  UpdateFixture s(Cfg(2));
  s.graph.erase_block(s[1]);
  CHECK(get_report_text(verify(s.graph, s.profile)) ==
        "block 1 is not in the graph but still has 0: it was erased without an update\n");
  s.graph.add_block();
  CHECK(get_problems(verify(s.graph, s.profile)) ==
        std::vector{Problem::unknown_block, Problem::erased_block});
}

TEST_CASE_TEMPLATE("no state of a graph makes a check fail", Function, NumberedFunction,
                   UnnumberedFunction) {
  Function f(make_two_branches(1, 3, 1, 1));
  f[3]->name = "join %s\n";
  auto profile = propagate_from(f, {{f[0], 1}, {f[5], 1}});
  const FlowCheck<Function> check(profile);
  const auto get_malformed_graph_text = [&] {
    CHECK(get_problems(check.compare(f)) == std::vector{Problem::malformed_graph});
    return get_report_text(verify(f, profile));
  };

  SUBCASE("a freed successor") {
    f.blocks.pop_back();
    CHECK(get_malformed_graph_text() ==
          "block join %s? has a successor, at index 1, that is not in the graph\n");
  }
  SUBCASE("a null successor") {
    f[3]->successors[0] = nullptr;
    CHECK(get_malformed_graph_text() ==
          "block join %s? has a successor, at index 0, that is not in the graph\n");
  }
  SUBCASE("a wrong number of weights") {
    f[3]->weights.push_back(1);
    CHECK(get_malformed_graph_text() == "block join %s? has 3 weights for 2 successors\n");
  }
  SUBCASE("a null block") {
    f.blocks.emplace_back();
    CHECK(get_malformed_graph_text() == "block (null) is in the list of blocks\n");
  }
  SUBCASE("a freed block that was an entry") {
    f[3]->successors[1] = f[4];
    f.blocks.pop_back();
    CHECK(get_problems(verify(f, profile))[0] == Problem::erased_block);
    CHECK_MISUSE(propagate_again(f, profile), "no longer in the graph");
  }
  SUBCASE("no blocks") {
    f.blocks.clear();
    CHECK(get_problems(verify(f, profile)) == std::vector(6, Problem::erased_block));
  }
}

TEST_CASE("bad numbers are reported") {
  NumberedFunction f(make_one_block_loop());
  const auto profile = propagate(f);
  f[2]->number = 1;
  CHECK(get_report_text(verify(f, profile)) == "block 1 is listed twice, or shares its number\n");
  f[2]->number = 3;
  CHECK(get_report_text(verify(f, profile)) ==
        "block 3 has a number that is not below number_bound, which is 3\n");
  f.number_bound = 1U << 30;
  CHECK(get_report_text(verify(f, profile)) ==
        "the graph is too large with 1073741824 blocks or block numbers: the limit is 2^28 blocks "
        "or block numbers, and 2^30 edges\n");
}

// In the next three, a profile propagated from the new weights passes `verify`. The weights give
// the frequencies that LLVM 22's passes give.

TEST_CASE("a remainder loop that multiplies the work is caught") {
  UpdateFixture s(make_one_block_loop());
  FlowCheck<Graph> check(s.profile);
  const Applied unrolled =
      unroll_with_remainder(s.graph, s.profile, s[1], {}, 4, Remainder::before);
  for (unsigned copy = 0; copy < 4; ++copy) check.add_copy(unrolled.new_blocks[copy], s[1]);
  CHECK(check.compare(s.graph).ok());

  // The unrolled loop keeps the original's 9:1, and is nearly always entered.
  CHECK(set_weights(s.graph, s.profile, s[6], {9, 1}).needs_propagating);
  CHECK(set_weights(s.graph, s.profile, s[7], {0, 1}).needs_propagating);
  CHECK(set_weights(s.graph, s.profile, s[8], {127, 1}).needs_propagating);
  propagate_again(s.graph, s.profile);
  CHECK(verify(s.graph, s.profile).ok());
  CHECK(get_report_text(check.compare(s.graph)) ==
        "block 1 ran 10 times, and now with its copies 39.6875: probably the weights do not share "
        "its flow among the copies\n");
}

TEST_CASE("a rotation that moves the exits is caught") {
  UpdateFixture s(make_two_exit_loop(9800, 200, 9000, 800));
  FlowCheck<Graph> check(s.profile);
  check.add_copy(rotate_loop(s.graph, s.profile, s[1], {s[2]}).new_blocks[0], s[1]);
  CHECK(check.compare(s.graph).ok());

  s.graph.set_weight(s[5], 0, 127);
  s.graph.set_weight(s[5], 1, 1);
  const auto report = check.compare(s.graph);
  REQUIRE(report.findings().size() == 4);
  CHECK(report.findings()[2].block == s[3]);
  CHECK(report.findings()[2].expected == BlockFrequency::fraction(1, 5));
  CHECK(std::string(to_text(report.findings()[2].actual, 2).c_str()) == "0.19");
}

TEST_CASE("a hoisted test that keeps its old weights is caught") {
  UpdateFixture s(make_two_exit_loop(50000, 500, 49500, 500));
  FlowCheck<Graph> check(s.profile);
  CHECK(hoist_exit(s.graph, s.profile, s[1], {s[2]}, s[1], 1).exact());
  CHECK(!check.compare(s.graph).ok());
  check.exempt(s[1]);
  CHECK(check.compare(s.graph).ok());

  CHECK(set_weights(s.graph, s.profile, s[5], {50000, 500}).needs_propagating);
  CHECK(
      get_report_text(check.compare(s.graph)).find("block 2 ran 50 times, and now runs 99.0099") ==
      0);
  CHECK(
      get_report_text(check.compare(s.graph)).find("block 3 ran 0.5 times, and now runs 0.0099") !=
      std::string::npos);
}

TEST_CASE("copies of copies count, also when the original is freed or its address is reused") {
  UnnumberedFunction f(make_one_block_loop());
  f[1]->name = "loop";
  FlowCheck<UnnumberedFunction> check(propagate(f));
  const auto add_copy = [&](const HostBlock* original) {
    f.blocks.push_back(std::make_unique<HostBlock>(HostBlock{{}, {9, 1}, 0, ""}));
    check.add_copy(f.blocks.back().get(), original);
    return f.blocks.back().get();
  };
  HostBlock* const first = add_copy(f[1]);
  HostBlock* const second = add_copy(first);
  first->successors = {second, f[2]};
  second->successors = {first, f[2]};
  check.erase(f[1]);
  *f[1] = {{first}, {}, 0, "preheader"};
  CHECK(check.compare(f).ok());

  f[0]->successors = {first};
  f.blocks.erase(f.blocks.begin() + 1);
  first->weights = second->weights = {1, 1};
  CHECK(get_report_text(check.compare(f))
            .find("block loop ran 10 times, and now with its copies 2:") == 0);
}

TEST_CASE("a block with a new number at a copy's address is not that copy") {
  NumberedFunction f(make_one_block_loop());
  FlowCheck<NumberedFunction> check(propagate(f));
  f.blocks.push_back(std::make_unique<HostBlock>(HostBlock{{f[1]}, {}, f.number_bound++, ""}));
  HostBlock* const added = f.blocks.back().get();
  f[0]->successors = {added};
  check.add_copy(added, f[1]);
  CHECK(!check.compare(f).ok());

  added->number = f.number_bound++;
  CHECK(check.compare(f).ok());
}

TEST_CASE("a FlowCheck that has no block to compare is not ok") {
  UnnumberedFunction f(make_one_block_loop());
  FlowCheck<UnnumberedFunction> check(propagate(f));
  const UnnumberedFunction other(make_one_block_loop());
  CHECK(get_problems(check.compare(other)) == std::vector{Problem::not_compared});

  check.exempt(f[0]);
  check.exempt(f[1]);
  CHECK(check.compare(f).ok());
  check.exempt(f[2]);
  CHECK(get_report_text(check.compare(f)).starts_with("no block was compared"));
  CHECK(std::string(name_of(Problem::not_compared)) == "not_compared");
}

TEST_CASE("a graph that can be neither eliminated nor iterated is reported as not compared") {
  const Cfg cfg = shapes::make_ill_conditioned_cfg();
  Options options;
  options.work_budget = options.work_limit = 0;

  SUBCASE("the propagation is refused") {
    UpdateFixture s(Cfg(cfg.size()), options);
    const FlowCheck<Graph> check(s.profile);
    replace_edges(s.graph, cfg);
    CHECK(get_report_text(verify(s.graph, s.profile)) ==
          "no block was compared: propagating `graph` gave the error work_limit_exceeded\n");
    CHECK(get_problems(check.compare(s.graph)) == std::vector{Problem::not_compared});
  }
  SUBCASE("the propagation has no error bound") {
    options.allow_unbounded_error = true;
    const UpdateFixture s(cfg, options);
    REQUIRE(s.profile.is_approximate(s[1]));
    CHECK(get_problems(verify(s.graph, s.profile)) == std::vector{Problem::not_compared});
    CHECK(get_problems(FlowCheck<Graph>(s.profile).compare(s.graph)) ==
          std::vector{Problem::not_compared});
  }
}
