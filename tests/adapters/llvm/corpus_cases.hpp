// Bitcode with measured profiles, from the directory named by BLOCKFREQ_CORPUS.
#pragma once

#include <llvm/IR/ProfDataUtils.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/FileSystem.h>

#include <cstdlib>

#include "ir.hpp"
#include "support/measured_ir.hpp"

/// Returns how many blocks it has checked. The expected counts come from LLVM's own reader.
inline std::size_t check_measured_counts(const llvm::Function& function) {
  const auto profile = propagate(function);
  const std::optional<Count> entries = read_entry_count(function);
  if (!entries) return 0;
  std::size_t checked = 0;
  for (const llvm::BasicBlock& block : function) {
    llvm::SmallVector<std::uint32_t> weights;
    if (!llvm::extractBranchWeights(*block.getTerminator(), weights) || weights.size() < 2)
      continue;
    std::uint64_t measured = 0;
    for (const std::uint32_t weight : weights) measured += weight;
    CHECK(profile.count(&block, *entries).value() == measured);
    ++checked;
  }
  return checked;
}

/// Calls `visit(module)` for each file of bitcode.
template <class Visit>
void for_each_corpus_module(Visit&& visit) {
  const char* const corpus = std::getenv("BLOCKFREQ_CORPUS");
  REQUIRE(corpus != nullptr);
  std::size_t files = 0;
  std::error_code error;
  for (llvm::sys::fs::directory_iterator file(llvm::Twine(corpus) + "/ir", error), end;
       !error && file != end; file.increment(error)) {
    if (!llvm::StringRef(file->path()).ends_with(".bc")) continue;
    llvm::LLVMContext context;
    llvm::SMDiagnostic diagnostic;
    const auto module = llvm::parseIRFile(file->path(), diagnostic, context);
    INFO(file->path());
    REQUIRE(module != nullptr);
    visit(*module);
    ++files;
  }
  CHECK(!error);
  CHECK(files > 0);
}

TEST_CASE("bitcode gives the measured counts exactly" * doctest::test_suite("corpus")) {
  std::size_t total = 0;
  for_each_corpus_module([&](const llvm::Module& module) {
    std::size_t checked = 0;
    for (const llvm::Function& function : module) {
      INFO(function.getName().str());
      checked += check_measured_counts(function);
    }
    CHECK(checked > 0);
    total += checked;
  });
  MESSAGE(total, " measured counts");
}

// The models are not trained on these programs.
TEST_CASE("estimates beat LLVM's on all six measures" * doctest::test_suite("corpus")) {
  EstimateScores ours;
  EstimateScores llvms;
  for_each_corpus_module([&](llvm::Module& module) {
    EstimateScores our_program;
    EstimateScores llvm_program;
    for (const auto& [function, measured] : extract_measured_profiles(module)) {
      our_program.add_function(
          measured,
          predict_with_estimate(estimate(*function), llvm::make_pointer_range(*function)));
      const Probabilities analyses(*function);
      llvm_program.add_function(measured,
                                predict_with_llvm(*function, analyses.info, analyses.loops));
    }
    ours.add_program(our_program);
    llvms.add_program(llvm_program);
  });
  using enum EstimateScores::Measure;
  for (const auto error : {miss_rate, log_error, weighted_log_error})
    CHECK(ours[error] < llvms[error]);
  for (const auto score : {overlap, rank, weighted_rank}) CHECK(ours[score] > llvms[score]);
}
