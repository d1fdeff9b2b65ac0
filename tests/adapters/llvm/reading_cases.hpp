// Frequencies from every kind of terminator and of `!prof`.
#pragma once

#include "ir.hpp"
#include "support/cfg.hpp"
#include "support/shapes.hpp"

TEST_CASE("weights are read with or without an origin, at any width, as unsigned") {
  for (
      const char* prof : {
          R"(!"branch_weights", i32 3, i32 1)",
          R"(!"branch_weights", !"expected", i32 3, i32 1)",
          R"(!"branch_weights", i2 -1, i1 true)",
          R"(!"branch_weights", i32 -1, i32 1431655765)",
          R"(!"branch_weights", i64 u0xC000000000000000, i64 u0x4000000000000000)",
          R"(!"branch_weights", i128 3, i65 1)",
          R"(!"branch_weights", i65 u0x18000000000000000, i64 u0x8000000000000000)",
          R"(!"branch_weights", i256 u0x3000000000000000000000000, i128 u0x1000000000000000000000000)",
      }) {
    INFO(std::string(prof));
    for (const auto shape : {make_branch, make_invoke}) {
      const Ir ir(shape(prof));
      CHECK(ir.get_frequency("a") == 0.75);
      CHECK(ir.get_frequency("b") == 0.25);
    }
  }
}

TEST_CASE("beside a weight past 64 bits, a positive one stays positive and 0 stays 0") {
  const Ir ir(
      make_switch(R"(!"branch_weights", i128 u0x10000000000000000000000000, i8 1, i128 0)"));
  CHECK(get_weights(ir.function(), ir["entry"]) == Integers{std::uint64_t{1} << 63, 1, 0});
}

TEST_CASE("a !prof that does not give each successor an integer counts as none") {
  for (const char* prof : {
           "none",
           "",
           "null",
           "null, i32 3, i32 1",
           "i32 3, i32 1",
           "i32 7, i32 3, i32 1",
           R"(!"unknown")",
           R"(!"unknown", !"some-pass")",
           R"(!"VP", i32 0, i64 1000)",
           R"(!"VP", i32 0, i64 1000, i64 12345, i64 900)",
           R"(!"branch_weight", i32 3, i32 1)",
           R"(!"branch_weights")",
           R"(!"branch_weights", i32 3)",
           R"(!"branch_weights", i32 3, i32 1, i32 1, i32 1)",
           R"(!"branch_weights", !"expected")",
           R"(!"branch_weights", !"expected", i32 3)",
           R"(!"branch_weights", !"expected", !"expected", i32 3)",
           R"(!"branch_weights", null, i32 3)",
           R"(!"branch_weights", i32 3, null)",
           R"(!"branch_weights", i32 3, i32 1, null)",
           R"(!"branch_weights", i32 3, !"1")",
           R"(!"branch_weights", i32 3, !{})",
           R"(!"branch_weights", i32 3, i32 undef)",
           R"(!"branch_weights", i32 3, float 1.0)",
           R"(!"branch_weights", ptr @g, i32 1)",
       }) {
    INFO(std::string(prof));
    for (const auto shape : {make_branch, make_invoke, make_switch}) {
      const Ir ir(shape(prof));
      CHECK(get_weights(ir.function(), ir["entry"]).empty());
      const auto profile = propagate(ir.function());
      const auto even_share = BlockFrequency::fraction(1, shape == make_switch ? 3 : 2);
      CHECK(profile.frequency(ir["b"]) ==
            (shape == make_invoke ? BlockFrequency::zero() : even_share));
      CHECK(verify(ir.function(), profile).ok());
    }
  }
}

TEST_CASE("all zeros split evenly, and one zero is never taken") {
  CHECK(Ir(make_branch(R"(!"branch_weights", i32 0, i32 0)")).get_frequency("a") == 0.5);
  CHECK(Ir(make_branch(R"(!"branch_weights", i32 0, i32 5)")).get_frequency("a") == 0);
}

TEST_CASE("a function of 100 invokes without weights returns") {
  for (const char* prof : {"none", R"(!"branch_weights", i32 0, i32 0)"}) {
    std::string body = "entry: br label %b0\npad: landingpad i32 cleanup\nunreachable\n";
    for (int i = 0; i < 100; ++i) {
      body += "b" + std::to_string(i) + ": invoke void @g() to label %b" + std::to_string(i + 1) +
              " unwind label %pad" + attach_prof(prof) + "\n";
    }
    const Ir ir(body + "b100: ret void");
    const auto profile = propagate(ir.function());
    CHECK(profile.frequency(ir["b100"]).to_double() == 1);
    CHECK(profile.frequency(ir["pad"]).is_zero());
    CHECK(profile.edge_probability(ir.function(), ir["b7"], 1).is_zero());
  }
}

TEST_CASE("an invoke of a function that does not return unwinds") {
  const Ir ir(R"(
    entry: invoke void @g() noreturn to label %a unwind label %b
    a: unreachable
    b: landingpad i32 cleanup
      ret void)");
  CHECK(ir.get_frequency("b") == 1);
}

TEST_CASE("each kind of terminator gives its successors in the order of their weights") {
  CHECK(Ir(make_switch(R"(!"branch_weights", i32 1, i32 5, i32 2)")).get_frequency("a") == 0.375);
  for (const std::string jump : {
           "indirectbr ptr %p, [label %a, label %b, label %d]",
           R"(callbr void asm "", "!i,!i"() to label %a [label %b, label %d])",
       }) {
    const Ir ir("entry: " + jump + attach_prof(R"(!"branch_weights", i32 1, i32 5, i32 2)") +
                "\na: ret void\nb: unreachable\nd: indirectbr ptr %p, []");
    REQUIRE(ir.is_valid());
    CHECK(ir.get_frequency("a") == 0.125);
    CHECK(ir.get_frequency("b") == 0.625);
    CHECK(ir.get_frequency("d") == 0.25);
  }
  const Ir ir(funclets);
  REQUIRE(ir.is_valid());
  CHECK(ir.get_frequency("clean") == 0.125);
  CHECK(ir.get_frequency("done") == 0.875);
}

TEST_CASE("a declaration has an empty profile") {
  const Ir ir(ten_trips);
  const llvm::Function& declared = *ir.module->getFunction("g");
  const auto profile = propagate(declared);
  CHECK(!profile.find(ir["entry"]));
  CHECK(verify(declared, profile).ok());
}

TEST_CASE("BranchProbabilityInfo supplies its guesses, and 31 bits of the weights") {
  const Ir weighted(make_branch(R"(!"branch_weights", i32 3, i32 1)"));
  CHECK(propagate(Probabilities(weighted.function()).graph).frequency(weighted["a"]).to_double() ==
        0.75);

  // LLVM takes a loop's back edge 31 times in 32.
  const Ir loop("entry: br label %loop\nloop: br i1 %c, label %loop, label %done\ndone: ret void");
  const Probabilities guessed(loop.function());
  const auto profile = propagate(guessed.graph);
  CHECK(profile.frequency(loop["loop"]).to_double() == 32);
  CHECK(profile.edge_probability(guessed.graph, loop["loop"], 1) == probability<1, 32>);
  CHECK(verify(guessed.graph, profile).ok());
}

/// Lays the blocks out in random order, so that numbers, positions and batches all differ.
inline std::string make_ir_text(const Cfg& cfg, shapes::Random& random) {
  std::vector<std::string> blocks;
  for (const auto& edges : cfg) {
    const auto label = [&](std::size_t i) { return "label %b" + std::to_string(edges[i].target); };
    std::string text = "b" + std::to_string(blocks.size()) + ": ";
    if (edges.empty()) {
      text += "ret void";
    } else if (edges.size() > 2 || random.below(8) == 0) {
      text += "switch i32 %n, " + label(0) + " [";
      for (std::size_t i = 1; i < edges.size(); ++i)
        text += " i32 " + std::to_string(i) + ", " + label(i);
      text += "]";
    } else {
      text += edges.size() == 1 ? "br " + label(0) : "br i1 %c, " + label(0) + ", " + label(1);
    }
    std::string prof = R"(!"branch_weights")";
    for (const auto& edge : edges) prof += ", i64 " + std::to_string(edge.weight);
    blocks.push_back(text + attach_prof(prof) + "\n");
  }
  for (std::size_t i = 1; i < blocks.size(); ++i) std::swap(blocks[i], blocks[1 + random.below(i)]);
  std::string body = "entry: br label %b0\n";
  for (const std::string& block : blocks) body += block;
  return body;
}

TEST_CASE("random functions get the frequencies of the graphs that they were made from") {
  shapes::Random random(6);
  for (int round = 0; round < 40; ++round) {
    Cfg cfg = shapes::make_random_cfg(1 + random.below(200), random);
    const Ir ir(make_ir_text(cfg, random));
    const auto get_block = [&](std::size_t i) { return ir["b" + std::to_string(i)]; };
    const auto check_against_cfg = [&](const auto& profile) {
      const Graph graph = to_graph(cfg);
      const auto expected = propagate(graph);
      for (const auto block : graph.blocks()) {
        REQUIRE(
            nearly_equal(profile.frequency(get_block(block.number())), expected.frequency(block)));
      }
    };
    check_against_cfg(propagate(ir.function()));

    llvm::BranchProbabilityInfo info;
    for (std::size_t i = 0; i < cfg.size(); ++i) {
      llvm::SmallVector<llvm::BranchProbability> shares;
      while (shares.size() < cfg[i].size()) {
        shares.emplace_back(static_cast<std::uint32_t>(random.draw_bounded_weight()), 1000);
      }
      if (shares.empty()) continue;
      llvm::BranchProbability::normalizeProbabilities(shares.begin(), shares.end());
      info.setEdgeProbability(get_block(i), shares);
      for (std::size_t k = 0; k < shares.size(); ++k) cfg[i][k].weight = shares[k].getNumerator();
    }
    check_against_cfg(propagate(FunctionWithProbabilities(ir.function(), info)));
  }
}

// The graph refers to the probabilities, so a temporary would dangle.
template <class Info>
constexpr bool is_graph_constructible =
    std::is_constructible_v<FunctionWithProbabilities, llvm::Function&, Info>;
static_assert(is_graph_constructible<llvm::BranchProbabilityInfo&>);
static_assert(!is_graph_constructible<llvm::BranchProbabilityInfo>);
static_assert(!is_graph_constructible<const llvm::BranchProbabilityInfo>);
