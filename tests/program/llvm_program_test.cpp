// Call graphs of LLVM modules, thresholds beside LLVM's own, and the measured programs in the
// directory named by BLOCKFREQ_CORPUS.
#include <doctest/doctest.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/ProfileData/ProfileCommon.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/SourceMgr.h>

#include <algorithm>
#include <blockfreq/adapters/llvm_program.hpp>
#include <blockfreq/propagate.hpp>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "support/shapes.hpp"

using namespace blockfreq;

namespace {

Profile<llvm::Function> propagate_function(const llvm::Function& function) {
  return propagate(function);
}

struct ParsedModule {
  explicit ParsedModule(const std::string& text) {
    llvm::SMDiagnostic error;
    module = llvm::parseIR({text, "test.c"}, error, context);
    INFO(error.getMessage().str());
    REQUIRE(module != nullptr);
  }

  EntryCount entries(const char* name, const ModuleRoots& roots = {}) const {
    const llvm::Function* const function = module->getFunction(name);
    REQUIRE(function != nullptr);
    return count_entries(read_call_graph(*module, propagate_function, roots)).entries(function);
  }

  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
};

std::string format_name_hash(const char* name) {
  return "i64 " + std::to_string(static_cast<std::int64_t>(llvm::MD5Hash(name)));
}

}  // namespace

TEST_CASE("calls, invokes and aliases") {
  const ParsedModule parsed(R"(
    @other_name = internal alias void (), ptr @local
    @replaceable = weak alias void (), ptr @behind_weak
    declare void @outside(ptr)
    declare i32 @personality(...)
    declare void @llvm.donothing()
    define internal void @local() { ret void }
    define internal void @behind_weak() { ret void }
    define internal void @escapes() { ret void }
    define internal void @dead() { ret void }
    define internal void @stale() !prof !2 { ret void }
    define void @exported() { ret void }
    define void @main(i1 %again) personality ptr @personality !prof !0 {
      call void @replaceable()
      call void @outside(ptr @escapes)
      call void @llvm.donothing()
      call void asm "", ""()
      br label %loop
    loop:
      call void @other_name()
      call void @stale()
      invoke void @local() to label %latch unwind label %caught, !prof !3
    latch:
      br i1 %again, label %loop, label %done, !prof !1
    caught:
      landingpad {} cleanup
      br label %done
    done:
      ret void
    }
    !0 = !{!"function_entry_count", i64 7}
    !1 = !{!"branch_weights", i32 9, i32 1}
    !2 = !{!"function_entry_count", i64 5}
    !3 = !{!"branch_weights", i32 1, i32 0}
  )");
  CHECK(parsed.entries("local").count() == Count(140));
  CHECK_FALSE(parsed.entries("local").is_lower_bound());
  CHECK(parsed.entries("outside").count() == Count(7));
  CHECK(parsed.entries("outside").is_lower_bound());
  CHECK(parsed.entries("dead").count() == Count(0));
  CHECK(parsed.entries("stale").count() == Count(5));
  CHECK(parsed.entries("stale", {std::nullopt, true}).count() == Count(70));
  CHECK_FALSE(parsed.entries("llvm.donothing").has_data());
  for (const char* const name : {"behind_weak", "escapes", "exported"}) {
    CHECK_FALSE(parsed.entries(name).has_data());
    CHECK(parsed.entries(name, {Count(3)}).count() == Count(3));
  }
  CHECK(parsed.entries("main", {Count(3)}).count() == Count(7));
}

TEST_CASE("value profiles weight an indirect call's targets") {
  const ParsedModule parsed(R"(
    source_filename = "test.c"
    @table = global [4 x ptr] [ptr @exported, ptr @local, ptr @front_end, ptr @renamed.1]
    define void @exported() { ret void }
    define internal void @local() { ret void }
    define internal void @front_end() { ret void }
    define internal void @renamed.1() !PGOFuncName !2 { ret void }
    define void @main(ptr %target) !prof !0 {
      call void %target(), !prof !1
      call void %target()
      ret void
    }
    !0 = !{!"function_entry_count", i64 200}
    !2 = !{!"old.c;renamed"}
    !1 = !{!"VP", i32 0, i64 100, )" +
                            format_name_hash("exported") + ", i64 40, " +
                            format_name_hash("test.c;local") + ", i64 20, " +
                            format_name_hash("elsewhere") + ", i64 15, " +
                            format_name_hash("test.c:front_end") + ", i64 10, " +
                            format_name_hash("old.c;renamed") + ", i64 5}");
  CHECK(parsed.entries("exported").count() == Count(80));
  CHECK(parsed.entries("local").count() == Count(40));
  CHECK(parsed.entries("front_end").count() == Count(20));
  CHECK(parsed.entries("renamed.1").count() == Count(10));
  CHECK(parsed.entries("local").is_lower_bound());
}

TEST_CASE("value profiles find functions that sampling or LTO names differently") {
  const ParsedModule parsed(R"(
    source_filename = "test.c"
    @table = global [5 x ptr] [ptr @internalized, ptr @promoted.llvm.17, ptr @split, ptr @split.cold.1,
                               ptr @unique.__uniq.5.llvm.17]
    define internal void @internalized() { ret void }
    define hidden void @promoted.llvm.17() { ret void }
    define internal void @split.cold.1() { ret void }
    define internal void @split() { ret void }
    define hidden void @unique.__uniq.5.llvm.17() { ret void }
    define void @main(ptr %target) !prof !{!"function_entry_count", i64 100} {
      call void %target(), !prof !{!"VP", i32 0, i64 100, )" +
                            format_name_hash("internalized") + ", i64 40, " +
                            format_name_hash("test.c;promoted") + ", i64 30, " +
                            format_name_hash("split") + ", i64 20, " +
                            format_name_hash("unique.__uniq.5") + ", i64 10}\n ret void }");
  CHECK(parsed.entries("internalized").count() == Count(40));
  CHECK(parsed.entries("promoted.llvm.17").count() == Count(30));
  CHECK(parsed.entries("split").count() == Count(20));
  CHECK(parsed.entries("unique.__uniq.5.llvm.17").count() == Count(10));
}

TEST_CASE("a malformed value profile or recorded name is ignored") {
  const auto calls = [](const std::string& operands, const std::string& name = "!\"callee\"") {
    const ParsedModule parsed("define void @callee() !PGOFuncName !{" + name + R"(} { ret void }
      define void @main(ptr %target) !prof !{!"function_entry_count", i64 200} {
        call void %target(), !prof !{!"VP")" +
                              operands + "}\n ret void }");
    return parsed.entries("callee").count();
  };
  const std::string callee = ", " + format_name_hash("callee");
  const std::string pair = callee + ", i64 5";
  const std::string valid_operands = ", i32 0, i64 10" + pair;
  CHECK(calls(valid_operands) == Count(100));
  CHECK(calls(", i32 0, i64 1" + pair) == Count(200));
  for (const char* const name : {"", "null", "i32 1"})
    CHECK(calls(valid_operands, name) == Count(100));

  for (const std::string& operands : std::vector<std::string>{
           "", ", i32 0", ", i32 0, i64 10", ", null, i64 10" + pair, ", i32 1, i64 10" + pair,
           ", i32 0, null" + pair, ", i32 0, !\"ten\"" + pair,
           ", i32 0, i128 18446744073709551626" + pair, ", i32 0, i64 10" + callee + ", null",
           valid_operands + ", null, i64 5", valid_operands + ", i64 7",
           valid_operands + ", i64 7, float 1.0", ", i32 0, i64 10" + callee + ", i64 -1"}) {
    CAPTURE(operands);
    CHECK_FALSE(calls(operands));
  }
}

TEST_CASE("thresholds are LLVM's") {
  shapes::Random random(1);
  for (int round = 0; round < 300; ++round) {
    llvm::InstrProfSummaryBuilder builder(llvm::ProfileSummaryBuilder::DefaultCutoffs.vec());
    CountSummary summary;
    // LLVM's sums wrap at 2^64, and its threshold is 0 for a share under one execution.
    const std::size_t bits = 2 + random.below(30);
    for (std::size_t i = 0, size = 1 + random.below(200); i < size; ++i) {
      const std::uint64_t count = i == 0 ? 100 : random.below(std::size_t{1} << random.below(bits));
      builder.addInternalCount(count);
      summary.add(Count(count));
    }
    const auto llvm_summary = builder.getSummary()->getDetailedSummary();
    for (const llvm::ProfileSummaryEntry& entry : llvm_summary) {
      REQUIRE(summary.threshold(*BranchProbability::fraction(entry.Cutoff, 1'000'000)) ==
              Count(entry.MinCount));
    }
    const Hotness hotness(summary);
    REQUIRE(hotness.hot_threshold() ==
            Count(llvm::ProfileSummaryBuilder::getHotCountThreshold(llvm_summary)));
    REQUIRE(hotness.cold_threshold() ==
            Count(llvm::ProfileSummaryBuilder::getColdCountThreshold(llvm_summary)));
  }
}

namespace {

using CountsByFunction = std::map<const llvm::Function*, Count>;

/// Removes the measured counts from the module, so that nothing can read them by mistake.
CountsByFunction take_entry_counts(llvm::Module& module) {
  CountsByFunction measured;
  for (llvm::Function& function : module) {
    if (const auto count = read_entry_count(function)) measured[&function] = *count;
    function.setMetadata(llvm::LLVMContext::MD_prof, nullptr);
  }
  return measured;
}

/// Prints a row of a table of the results.
void check_program(const std::string& name, llvm::Module& module) {
  const CountsByFunction measured = take_entry_counts(module);
  const auto calls = read_call_graph(module, propagate_function, {Count::zero()});

  // The functions that have unknown callers keep their measured counts.
  auto graph = calls;
  for (const auto& [function, count] : measured) {
    if (!all_callers_are_known(*function)) graph.set_entry_count(function, count);
  }
  const auto from_totals = count_entries(graph);

  // That cuts most cycles. So they are also made roots, with their measured count minus their
  // direct calls.
  CountsByFunction called;
  for (const auto& [function, count] : measured) {
    const auto profile = propagate(*function);
    for (const llvm::BasicBlock& block : *function) {
      for (const llvm::Instruction& instruction : block) {
        const auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
        if (call != nullptr)
          called[detail::llvm_ir::get_direct_callee(*call)] += profile.count(&block, count);
      }
    }
  }
  graph = calls;
  std::set<std::string> contradictory;
  for (const auto& [function, count] : measured) {
    if (all_callers_are_known(*function)) continue;
    graph.add_root(function, count - called[function]);
    if (called[function] <= count) continue;
    graph.set_entry_count(function, count);
    contradictory.insert(function->getName().str());
  }
  // Their calling blocks ran more often than they did. Lua skips the call by `longjmp`; the two of
  // zstd have no side effects in this build, and were not counted.
  const std::set<std::string> explained{"COVER_best_wait", "POOL_free", "luaD_poscall"};
  for (const std::string& function : contradictory)
    CHECK_MESSAGE(explained.count(function) == 1, function);
  const auto from_roots = count_entries(graph);

  int known = 0, ran = 0, exact_from_totals = 0, exact_from_roots = 0;
  double bound = 0;
  for (const auto& each : measured) {
    const llvm::Function* const function = each.first;
    INFO(name, " ", function->getName().str());
    const EntryCount entries = from_roots.entries(function);
    CHECK(entries.count().value().value() == each.second.value());
    CHECK_FALSE(entries.is_approximate());
    exact_from_roots += entries.count() == each.second ? 1 : 0;
    bound = std::max(bound, entries.error_bound().value().to_double());
    if (!all_callers_are_known(*function)) continue;
    CHECK(from_totals.entries(function).count().value().value() == each.second.value());
    ++known;
    ran += each.second.is_zero() ? 0 : 1;
    exact_from_totals += from_totals.entries(function).count() == each.second ? 1 : 0;
  }
  CHECK(ran > 0);
  const int computed = static_cast<int>(measured.size() - contradictory.size());
  std::printf("| %s | %d | %d | %d | %d | %d | %.0e |\n", name.c_str(), known, ran,
              exact_from_totals, computed,
              exact_from_roots - static_cast<int>(contradictory.size()), bound);
}

}  // namespace

TEST_CASE("entry counts are the measured ones" * doctest::test_suite("corpus")) {
  const char* const corpus = std::getenv("BLOCKFREQ_CORPUS");
  REQUIRE(corpus != nullptr);
  int programs = 0;
  std::error_code error_code;
  for (llvm::sys::fs::directory_iterator file(llvm::Twine(corpus) + "/ir", error_code), end;
       file != end && !error_code; file.increment(error_code), ++programs) {
    llvm::LLVMContext context;
    llvm::SMDiagnostic error;
    const auto module = llvm::parseIRFile(file->path(), error, context);
    REQUIRE(module != nullptr);
    check_program(file->path().substr(file->path().rfind('/') + 1), *module);
  }
  CHECK(programs > 0);
}
