// Weights and entry counts, written back to IR.
#pragma once

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "ir.hpp"

TEST_CASE("weights are written as they are if they fit, and else in proportion") {
  const Ir ir(make_switch("none"));
  const auto write = [&](const auto& weights) {
    const auto fit = write_weights(ir.function(), ir["entry"], weights);
    CHECK(ir.is_valid());
    return *fit;
  };
  CHECK(write(Integers{600, 0, 400}).error.is_zero());
  CHECK(ir.print_prof("entry") == R"(!{!"branch_weights", i32 600, i32 0, i32 400})");
  CHECK(write(Integers{std::uint64_t{1} << 40, 1, 0}).clamped);
  CHECK(ir.print_prof("entry") == R"(!{!"branch_weights", i32 -1, i32 1, i32 0})");
  write(std::vector{50_percent, 25_percent, 25_percent});
  CHECK(ir.print_prof("entry") == R"(!{!"branch_weights", i32 2, i32 1, i32 1})");
  write(Integers{0, 0, 0});
  CHECK(ir.print_prof("entry") == R"(!{!"branch_weights", i32 0, i32 0, i32 0})");
  write(Integers{});
  CHECK(ir.print_prof("entry") == "none");
}

TEST_CASE("writing makes no guess look measured") {
  const Ir guessed(make_branch(R"(!"branch_weights", !"expected", i32 2000, i32 1)"));
  write_weights(guessed.function(), guessed["entry"], {1, 2000});
  CHECK(guessed.print_prof("entry") == R"(!{!"branch_weights", !"expected", i32 1, i32 2000})");

  for (const char* prof : {"none", R"(!"unknown", !"pass")", R"(!"branch_weights", i32 7)",
                           R"(!"VP", i32 0, i64 9, i64 1, i64 9)"}) {
    const Ir ir(make_invoke(prof));
    const std::string before = ir.print_prof("entry");
    write_weights(ir.function(), ir["entry"], {0, 0});
    write_weights(ir.function(), ir["entry"], {});
    CHECK(ir.print_prof("entry") == before);
    write_weights(ir.function(), ir["entry"], {3, 1});
    CHECK(ir.print_prof("entry") == R"(!{!"branch_weights", i32 3, i32 1})");
  }
}

TEST_CASE("writing leaves valid IR") {
  const Ir stale(make_branch(R"(!"branch_weights", i32 1, i32 2, i32 3)"));
  write_weights(stale.function(), stale["entry"], {0, 0});
  CHECK(stale.print_prof("entry") == "none");

  const Ir ir(funclets);
  CHECK(!write_weights(ir.function(), ir["pick"], {3, 1}));
  CHECK(write_weights(ir.function(), ir["catch"], {5}));
  CHECK(write_weights(ir.function(), ir["done"], {}));
  CHECK(ir.is_valid());
}

TEST_CASE("a wrong write is a failure that changes nothing") {
  const Ir ir(ten_trips);
  const Ir other(ten_trips);
  Probabilities probabilities(ir.function());
  CHECK_MISUSE(write_weights(ir.function(), ir["loop"], {1, 2, 3}),
               "write_weights: invalid `weights`");
  CHECK_MISUSE(write_weights(probabilities.info, ir["loop"], {1}),
               "write_weights: invalid `weights`");
  CHECK_MISUSE(write_weights(other.function(), ir["loop"], {1, 2}), "loop is not in the graph");
  CHECK_MISUSE(write_weights(ir.function(), nullptr, {1, 2}), "(null) is not in the graph");
  CHECK(ir.get_frequency("loop") == 10);
}

TEST_CASE("probabilities are written in 31 bits") {
  const Ir ir(make_switch("none"));
  Probabilities probabilities(ir.function());
  const auto written = [&](const Integers& weights) {
    write_weights(probabilities.info, ir["entry"], weights);
    return get_weights(probabilities.graph, ir["entry"]);
  };
  const std::uint64_t one = std::uint64_t{1} << 31;
  const Integers thirds(3, (one + 1) / 3);
  CHECK(written({3, 0, 1}) == Integers{one / 4 * 3, 0, one / 4});
  CHECK(written({UINT64_MAX, 1, 0}) == Integers{one - 1, 1, 0});
  CHECK(written({UINT64_MAX, UINT64_MAX, UINT64_MAX}) == thirds);
  CHECK(written({0, 0, 0}) == thirds);
  CHECK(written({}) == thirds);
  CHECK(written({one - 2, 2, 2}) == Integers{one - 2, 2, 2});
  CHECK(written({one + 1, 0, 0}) == Integers{one, 0, 0});
  CHECK(ir.print_prof("entry") == "none");
}

TEST_CASE("store_weights writes to IR and to BranchProbabilityInfo") {
  const Ir ir(make_invoke("none"));
  const Ir other(make_invoke("none"));
  store_weights(ir.function(), ir["entry"], {7, 1});
  CHECK(ir.print_prof("entry") == R"(!{!"branch_weights", i32 7, i32 1})");
  CHECK_MISUSE(store_weights(other.function(), ir["entry"], {1, 1}), "entry is not in the graph");

  Probabilities probabilities(ir.function());
  store_weights(probabilities.graph, ir["entry"], {3, 1});
  CHECK(get_weights(probabilities.graph, ir["entry"]) == Integers{3U << 29, 1U << 29});
  store_weights(probabilities.graph, ir["entry"], {});
  CHECK(get_weights(probabilities.graph, ir["entry"]) == Integers{1U << 31, 0});
  FunctionWithProbabilities read_only(ir.function(), std::as_const(probabilities.info));
  CHECK_MISUSE(store_weights(read_only, ir["entry"], {3, 1}), "const BranchProbabilityInfo");

  store_weights(ir.function(), ir["entry"], {0, 0});
  CHECK(ir.print_prof("entry") == "none");
}

TEST_CASE("LLVM's trip count follows the weights that were written") {
  Ir ir(R"(
    entry: br label %loop
    loop: br i1 %c, label %first, label %second
    first: br i1 %c, label %loop, label %done, !prof !{!"branch_weights", i32 49, i32 1}
    second: br label %loop
    done: ret void)");
  llvm::LoopInfo loops((llvm::DominatorTree(ir.function())));
  llvm::Loop* const loop = loops.getLoopFor(ir["loop"]);
  llvm::addStringMetadataToLoop(loop, "llvm.loop.unroll.count", 2);
  llvm::addStringMetadataToLoop(loop, "llvm.loop.estimated_trip_count", 50);

  write_weights(ir.function(), ir["first"], {7, 1});
  CHECK(ir.is_valid());
  CHECK(llvm::getOptionalIntLoopAttribute(loop, "llvm.loop.unroll.count") == 2);
  CHECK(!llvm::getOptionalIntLoopAttribute(loop, "llvm.loop.estimated_trip_count"));

  // LLVM estimates only a loop with one latch.
  ir["second"]->getTerminator()->setSuccessor(0, ir["first"]);
  CHECK(llvm::getLoopEstimatedTripCount(loop) == 8U);
}

TEST_CASE("LLVM's irreducible headers follow the weights that were written") {
  const Ir ir(R"(
    entry: br i1 %c, label %a, label %b, !prof !{!"branch_weights", i32 1, i32 999}
    a: br i1 %c, label %b, label %done, !prof !{!"branch_weights", i32 1, i32 19},
      !irr_loop !{!"loop_header_weight", i64 51}
    b: br i1 %c, label %a, label %done, !prof !{!"branch_weights", i32 1, i32 19},
      !irr_loop !{!"loop_header_weight", i64 1002}
    done: ret void)");
  Probabilities probabilities(ir.function());
  SUBCASE("in !prof") {
    write_weights(ir.function(), ir["entry"], {4, 1});
    probabilities.info = llvm::BranchProbabilityInfo(ir.function(), probabilities.loops);
  }
  SUBCASE("in BranchProbabilityInfo") { write_weights(probabilities.info, ir["entry"], {4, 1}); }
  const llvm::BlockFrequencyInfo frequencies(ir.function(), probabilities.info,
                                             probabilities.loops);
  const auto get_frequency = [&](const char* name) {
    return from_llvm(frequencies.getBlockFreq(ir[name]), frequencies.getEntryFreq())->to_double();
  };
  // a = 4/5 + b/20 and b = 1/5 + a/20.
  CHECK(get_frequency("a") == doctest::Approx(324.0 / 399));
  CHECK(get_frequency("b") == doctest::Approx(96.0 / 399));
}

TEST_CASE("only a real, well-formed entry count is read, and any is replaced") {
  const std::pair<const char*, std::optional<Count>> cases[] = {
      {R"(!"function_entry_count", i64 0)", Count(0)},
      {R"(!"function_entry_count", i64 12, i64 777)", Count(12)},
      {R"(!"function_entry_count", i64 12, null)", Count(12)},
      {R"(!"function_entry_count", i128 u0x10000000000000000)", Count::largest()},
      {R"(!"function_entry_count", i64 -1)", std::nullopt},
      {R"(!"function_entry_count", !"many")", std::nullopt},
      {R"(!"function_entry_count")", std::nullopt},
      {R"(!"synthetic_function_entry_count", i64 12)", std::nullopt},
      {R"(!"unknown", !"pass")", std::nullopt},
      {"", std::nullopt},
  };
  for (const auto& [prof, count] : cases) {
    const Ir ir(ten_trips, std::string("!prof !{") + prof + "}");
    CHECK(read_entry_count(ir.function()) == count);
    write_entry_count(ir.function(), Count(5));
    CHECK(ir.function().getEntryCount()->getCount() == 5);
    CHECK(ir.function().getImportGUIDs().count(777) == llvm::StringRef(prof).count("777"));
  }

  const Ir ir(ten_trips);
  CHECK(!read_entry_count(ir.function()));
  write_entry_count(ir.function(), Count::largest());
  CHECK(read_entry_count(ir.function()) == Count(UINT64_MAX - 1));
  CHECK_MISUSE(write_entry_count(*ir.module->getFunction("g"), Count(1)), "without a body");
}
