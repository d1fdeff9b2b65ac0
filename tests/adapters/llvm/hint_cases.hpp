// The hints that IR gives to `estimate`.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <bit>
#include <format>
#include <string>

#include "ir.hpp"
#include "support/shapes.hpp"

/// The heuristics of the entry's first and second edge, without the branch model.
inline std::string list_entry_heuristics(const Ir& ir) {
  HeuristicTable table;
  table.set(Heuristic::branch_model, BranchProbability::even());
  const auto guessed = estimate(ir.function(), table);
  std::string names;
  for (std::size_t position = 0; position < 2; ++position) {
    for (const Heuristic each : guessed.heuristics(ir["entry"], position)) names += name_of(each);
    names += position == 0 ? ":" : "";
  }
  return names;
}

inline std::string make_branch_on(const std::string& test) {
  return "entry: " + test + "\nbr i1 %t, label %a, label %b\na: br label %b\nb: ret void";
}

inline std::string make_branch_to(const std::string& code) {
  return "entry: br i1 %c, label %a, label %b\na: " + code + "\nb: ret void";
}

TEST_CASE("conditions give hints") {
  const std::pair<const char*, const char*> cases[] = {
      {"%t = icmp eq ptr %p, null", "equal_pointers:"},
      {"%t = icmp ne ptr %p, @g", ":equal_pointers"},
      {"%t = icmp ult ptr %p, @g", ":"},
      {"%r = call ptr %p()\n%t = icmp ne ptr %r, null", ":null_result"},
      {"%t = icmp eq i32 %n, 0", "zero:"},
      {"%t = icmp eq i32 %n, 5", ":"},
      {"%t = icmp slt i32 %n, 0", "negative:"},
      {"%t = icmp slt i32 %n, 1", "negative:"},
      {"%t = icmp sle i32 %n, 1", ":"},
      {"%t = icmp sgt i32 %n, -1", ":negative"},
      {"%t = icmp sge i32 %n, 0", ":negative"},
      {"%t = icmp ugt i32 %n, 4096", "out_of_range:"},
      {"%t = icmp sgt i32 %n, -4096", ":out_of_range"},
      {"%t = icmp ult i32 %n, 100", ":"},
      {"%t = icmp sgt i32 0, %n", "negative:"},
      {"%t = call i1 @llvm.expect.i1(i1 %c, i1 false)", ":likely"},
      {"%e = call i1 @llvm.expect.i1(i1 %c, i1 false)\n%t = xor i1 %e, true", "likely:"},
      {"%e = call i32 @llvm.expect.i32(i32 %n, i32 1)\n%t = icmp eq i32 0, %e", ":likely"},
      {"%e = call i32 @llvm.expect.i32(i32 %n, i32 256)\n%b8 = trunc i32 %e to i8\n"
       "%t = icmp ne i8 %b8, 0",
       ":likely"},
      {"%e = call i32 @llvm.expect.i32(i32 %n, i32 1)\n%t = icmp ne i32 %e, 0", "likely:"}};
  for (const auto& [test, expected] : cases) {
    const std::string shown = test;
    CHECK_MESSAGE(list_entry_heuristics(Ir(make_branch_on(test))) == expected, shown);
  }
  CHECK(list_entry_heuristics(
            Ir("entry: %e = call i32 @llvm.expect.i32(i32 %n, i32 1)\n"
               "switch i32 %e, label %a [i32 1, label %b]\na: br label %b\nb: ret void")) ==
        ":likely");
}

TEST_CASE("what a block does gives hints") {
  CHECK(list_entry_heuristics(Ir(make_branch_to("call void @g() cold\nbr label %b"))) == "cold:");
  CHECK(list_entry_heuristics(Ir(make_branch_to("call void @g()\nbr label %b"))) == ":");
  CHECK(list_entry_heuristics(Ir(make_branch_to("unreachable"))) == "unreachable:");
  CHECK(list_entry_heuristics(Ir(make_invoke("none"))) == ":throws");
  CHECK(list_entry_heuristics(Ir(make_invoke(R"(!"branch_weights", i32 7)"))) == ":throws");

  CHECK(list_entry_heuristics(Ir("entry: invoke void @g() noreturn to label %a unwind label %b\n"
                                 "a: unreachable\nb: landingpad i32 cleanup\nret void")) ==
        "unreachable:");

  const Ir prints(make_branch_to("call void %p(ptr null)\nbr label %b"));
  llvm::IRBuilder<> builder(&prints["a"]->front());
  prints["a"]->front().setOperand(0, builder.CreateGlobalString("no such file"));
  CHECK(list_entry_heuristics(prints) == "message:");
  auto* const table = llvm::cast<llvm::GlobalVariable>(prints["a"]->front().getOperand(0));
  table->setInitializer(
      llvm::ConstantDataArray::getString(prints.module->getContext(), "13 table rows", false));
  CHECK(list_entry_heuristics(prints) == ":");

  const auto returning = [](const std::string& value) {
    const std::string start =
        "entry: br i1 %c, label %a, label %b\na: br label %b\n"
        "b: %status = phi i32 [0, %entry], [-22, %a]\n";
    return Ir(start + "ret i32 " + value, "", "i32");
  };
  CHECK(list_entry_heuristics(returning("%n")) == ":");
  const Ir fails = returning("%status");
  CHECK(list_entry_heuristics(fails) == "returns_error:");
  fails["b"]->back().eraseFromParent();
  CHECK(list_entry_heuristics(fails) == ":");
}

TEST_CASE("an estimate keeps the weights of !prof, and leaves the IR alone") {
  const Ir ir(
      "entry: br i1 %c, label %loop, label %done, !prof !{!\"branch_weights\", i32 3, i32 1}\n"
      "loop: br i1 %c, label %loop, label %done\ndone: ret void");
  const auto guessed = estimate(ir.function());
  CHECK(!guessed.is_guessed(ir["entry"]));
  CHECK(get_weights(guessed, ir["entry"]) == Integers{3, 1});
  CHECK(guessed.is_guessed(ir["loop"]));
  CHECK(ir.print_prof("loop") == "none");
}

TEST_CASE("trip counts are those of running the loop") {
  const char* const tests[] = {"eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"};
  shapes::Random random(6);
  int known = 0;
  for (int round = 0; round < 300; ++round) {
    const std::size_t start = random.below(256);
    const std::size_t limit = random.below(256);
    const std::size_t step = (256 - 3 + random.below(7)) % 256;
    const bool tests_next = random.below(2) == 0;
    const bool stays_if = random.below(2) == 0;
    const Ir ir("entry: br label %loop\nloop: %i = phi i8 [" + std::to_string(start) +
                ", %entry], [%next, %latch]\n%next = add i8 %i, " + std::to_string(step) +
                "\n%t = icmp " + tests[random.below(10)] +
                (tests_next ? " i8 %next, " : " i8 %i, ") + std::to_string(limit) + "\nbr i1 %t, " +
                (stays_if ? "label %latch, label %done" : "label %done, label %latch") +
                "\nlatch: br label %loop\ndone: ret void");
    const auto test = llvm::cast<llvm::ICmpInst>(ir["loop"]->back().getOperand(0))->getPredicate();
    int trips = 1;
    llvm::APInt value(8, (start + (tests_next ? step : 0)) % 256);
    while (trips <= 256 &&
           llvm::ICmpInst::compare(value, llvm::APInt(8, limit), test) == stays_if) {
      value += step;
      ++trips;
    }
    const auto guessed = estimate(ir.function());
    const bool counted = guessed.heuristics(ir["loop"], stays_if).contains(Heuristic::trip_count);
    if (step == 1 || step == 255) CHECK(counted == (trips <= 256));
    if (!counted) continue;
    ++known;
    CHECK(propagate(guessed).frequency(ir["loop"]).to_double() == doctest::Approx(trips));
  }
  CHECK(known > 150);
}

TEST_CASE("a counter that does not end the innermost loop gives no trip count") {
  const Ir ir(R"(
    entry: br label %outer
    outer: %i = phi i32 [0, %entry], [%next, %latch]
      %first = icmp ult i32 %i, 50
      br i1 %first, label %inner, label %latch
    inner: %small = icmp ult i32 %i, 30
      br i1 %small, label %again, label %latch
    again: br i1 %c, label %inner, label %latch
    latch: %next = add i32 %i, 1
      %more = icmp ult i32 %next, 100
      br i1 %more, label %outer, label %done
    done: ret void)");
  const auto guessed = estimate(ir.function());
  CHECK(propagate(guessed).frequency(ir["outer"]).to_double() == doctest::Approx(100));
  CHECK(!guessed.heuristics(ir["inner"], 1).contains(Heuristic::trip_count));
}

inline double get_estimated_frequency(const Ir& ir, llvm::StringRef name) {
  return propagate(estimate(ir.function())).frequency(ir[name]).to_double();
}

TEST_CASE("llvm.expect.with.probability gives its probability") {
  for (const double probability : {0.0, 0.001, 0.3, 0.999, 1.0}) {
    const Ir ir(make_branch_on(std::format(
        "%e = call i32 @llvm.expect.with.probability.i32(i32 %n, i32 0, double 0x{:016X})\n"
        "%t = icmp ne i32 %e, 0",
        std::bit_cast<std::uint64_t>(probability))));
    CHECK(get_estimated_frequency(ir, "a") == doctest::Approx(1 - probability).epsilon(1e-12));
  }
}

TEST_CASE("llvm.loop.estimated_trip_count gives the trip count") {
  const Ir ir(R"(
    entry: br label %loop
    loop: br i1 %c, label %latch, label %done
    latch: br i1 %c, label %loop, label %done, !llvm.loop !{!{!"llvm.loop.estimated_trip_count", i32 250}}
    done: ret void)");
  CHECK(get_estimated_frequency(ir, "loop") == doctest::Approx(250));
}

TEST_CASE("an exit that aborts, throws or is unlikely hardly changes a loop's trip count") {
  const auto get_trip_count = [](const std::string& check, const std::string& limit) {
    const Ir ir("entry: br label %loop\nloop: %i = phi i32 [0, %entry], [%next, %latch]\n" + check +
                "\nlatch: %next = add i32 %i, 1\n%more = icmp slt i32 %next, " + limit +
                "\nbr i1 %more, label %loop, label %done\ndone: ret void\nfail: unreachable\n"
                "pad: landingpad i32 cleanup\nret void");
    return get_estimated_frequency(ir, "loop");
  };
  const std::string branch = "call void @g()\nbr i1 %c, label %latch, label ";
  const double plain = get_trip_count("call void @g()\nbr label %latch", "%n");
  CHECK(plain >= 3);
  for (const std::string& check :
       {branch + "%fail", std::string("invoke void @g() to label %latch unwind label %pad"),
        branch + "%done" + attach_prof(R"(!"branch_weights", !"expected", i32 2000, i32 1)"),
        branch + "%done" + attach_prof(R"(!"branch_weights", i32 1999, i32 1)")}) {
    CAPTURE(check);
    CHECK(get_trip_count(check, "%n") == doctest::Approx(plain).epsilon(0.2));
    CHECK(get_trip_count(check, "1000000") == doctest::Approx(1e6).epsilon(0.001));
  }
}

TEST_CASE("invokes without weights take next to nothing from a function") {
  std::string body = "entry: br label %call0\n";
  for (int i = 0; i < 50; ++i) {
    body += std::format("call{}: invoke void %p() to label %call{} unwind label %pad\n", i, i + 1);
  }
  body += "call50: ret void\npad: landingpad i32 cleanup\nret void";
  CHECK(get_estimated_frequency(Ir(body), "pad") <= 0.001);
  const Ir measured(body, R"(!prof !{!"function_entry_count", i64 1000000000000})");
  CHECK(get_estimated_frequency(measured, "pad") * 1e12 < 0.5);
}

TEST_CASE("the remainder loop of an unrolled loop runs half of its maximum") {
  const Ir ir(R"(
    entry: %remainder = and i32 %n, 7
      br label %loop
    loop: %i = phi i32 [0, %entry], [%next, %loop]
      %next = add i32 %i, 1
      %last = icmp eq i32 %next, %remainder
      br i1 %last, label %done, label %loop
    done: ret void)");
  CHECK(get_estimated_frequency(ir, "loop") == doctest::Approx(4));
}
