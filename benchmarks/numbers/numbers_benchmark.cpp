// Times each operation on the number types beside its nearest counterpart in LLVM, and ends with a
// Markdown table of the two.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <blockfreq/numbers.hpp>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "../support/timings.hpp"

#if BLOCKFREQ_WITH_LLVM
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Support/BlockFrequency.h>
#include <llvm/Support/BranchProbability.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/ScaledNumber.h>
#endif

using namespace blockfreq;

namespace {

/// The same values in each library's types. `rare` is never more than `likely`.
struct Operands {
  std::uint32_t taken, not_taken;
  std::uint64_t amount, other_amount;
  std::array<std::uint64_t, 4> weights;
  BranchProbability rare, likely;
  BlockFrequency block, other;
  Ratio factor;
#if BLOCKFREQ_WITH_LLVM
  llvm::BranchProbability llvm_rare, llvm_likely;
  llvm::BlockFrequency integer_block, integer_other;
  llvm::ScaledNumber<std::uint64_t> scaled_block, scaled_other, scaled_rare;
#endif
};

Operands random_operands(std::mt19937_64& random) {
  const auto up_to_bits = [&](unsigned bits) {
    const std::uint64_t shift = 64 - bits + random() % (bits / 2);
    return (random() >> shift) + 1;
  };
  Operands in{};
  in.taken = static_cast<std::uint32_t>(up_to_bits(30));
  in.not_taken = static_cast<std::uint32_t>(up_to_bits(30));
  in.amount = up_to_bits(40);
  in.other_amount = up_to_bits(40);
  for (std::uint64_t& weight : in.weights) weight = up_to_bits(40);
  const std::uint32_t lighter = std::min(in.taken, in.not_taken);
  const std::uint32_t total = in.taken + in.not_taken;
  in.rare = *BranchProbability::fraction(lighter, total);
  in.likely = in.rare.complement();
  in.block = *BlockFrequency::fraction(in.amount, total);
  in.other = *BlockFrequency::fraction(in.other_amount, total);
  in.factor = *Ratio::fraction(in.other_amount, total);
#if BLOCKFREQ_WITH_LLVM
  using Scaled = llvm::ScaledNumber<std::uint64_t>;
  in.llvm_rare = llvm::BranchProbability(lighter, total);
  in.llvm_likely = in.llvm_rare.getCompl();
  in.integer_block = llvm::BlockFrequency(in.amount);
  in.integer_other = llvm::BlockFrequency(in.other_amount);
  in.scaled_block = Scaled::getFraction(in.amount, total);
  in.scaled_other = Scaled::getFraction(in.other_amount, total);
  in.scaled_rare = Scaled::getFraction(lighter, total);
#endif
  return in;
}

/// Few enough to stay in the first-level cache: with more, the fast operations time the memory.
const std::vector<Operands>& all_operands() {
  static const std::vector<Operands> all = [] {
    std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): runs must compare
    std::vector<Operands> made(128);
    for (Operands& operands : made) operands = random_operands(random);
    return made;
  }();
  return all;
}

struct Row {
  std::string ours;
  std::string theirs;
};

class Table {
 public:
  template <class Operation>
  void time(const std::string& name, Operation operation) {
    if (!registered_.insert(name).second) return;
    benchmark::RegisterBenchmark(name.c_str(), [operation](benchmark::State& state) {
      const std::vector<Operands>& all = all_operands();
      while (state.KeepRunningBatch(static_cast<benchmark::IterationCount>(all.size()))) {
        for (const Operands& in : all) benchmark::DoNotOptimize(operation(in));
      }
    });
  }

  void add(Row row) { rows_.push_back(std::move(row)); }

  void print(const Timings& timings) const {
    std::puts("| blockfreq | ns | LLVM 22 | ns | LLVM's time / ours |\n|---|--:|---|--:|--:|");
    for (const Row& row : rows_) {
      const double ours = timings.nanoseconds(row.ours);
      const double theirs = timings.nanoseconds(row.theirs);
      if (std::isnan(ours)) continue;
      std::printf("| %s | %.2f |", row.ours.c_str(), ours);
      if (std::isnan(theirs)) {
        std::puts(" | | |");
      } else {
        std::printf(" `%s` | %.2f | %.2f |\n", row.theirs.c_str(), theirs, theirs / ours);
      }
    }
  }

 private:
  std::vector<Row> rows_;
  std::set<std::string> registered_;
};

// Macros, so that LLVM's side need not compile where LLVM is absent.
#define TIME(name, expression) table.time(name, [](const Operands& in) { return expression; })
#define ALONE(name, ours) (TIME(name, ours), table.add({name, ""}))
#if BLOCKFREQ_WITH_LLVM
#define BESIDE(name, ours, their_name, theirs) \
  (TIME(name, ours), TIME(their_name, theirs), table.add({name, their_name}))
#else
#define BESIDE(name, ours, their_name, theirs) ALONE(name, ours)
#endif

void add_probabilities(Table& table) {
  BESIDE("`scale`", in.rare.scale(in.amount), "BranchProbability::scale",
         in.llvm_rare.scale(in.amount));
  BESIDE("`scale_by_inverse`", in.likely.scale_by_inverse(in.amount),
         "BranchProbability::scaleByInverse", in.llvm_likely.scaleByInverse(in.amount));
  BESIDE("`from_weights`", BranchProbability::from_weights(in.taken, in.not_taken),
         "BranchProbability(n, d)", llvm::BranchProbability(in.taken, in.taken + in.not_taken));
  BESIDE("probability + probability", in.rare + in.rare, "BranchProbability +",
         in.llvm_rare + in.llvm_rare);
  BESIDE("probability - probability", in.likely - in.rare, "BranchProbability -",
         in.llvm_likely - in.llvm_rare);
  BESIDE("probability × probability", in.rare * in.likely, "BranchProbability *",
         in.llvm_rare * in.llvm_likely);
  BESIDE("probability / probability", in.rare / in.likely, "BranchProbability /",
         in.llvm_rare / in.llvm_likely);
  BESIDE("`pow(8)`", in.likely.pow(8), "BranchProbability::pow", in.llvm_likely.pow(8));
  ALONE("`root(2)`", in.likely.root(2));
  ALONE("`either`", either(in.rare, in.likely));
  ALONE("`split_or`", split_or(in.likely).second);
  ALONE("`weighted_average`", weighted_average(in.rare, in.taken, in.likely, in.not_taken));
}

void add_frequencies(Table& table) {
  BESIDE("frequency + frequency", in.block + in.other, "ScaledNumber +",
         in.scaled_block + in.scaled_other);
  BESIDE("frequency - frequency", in.block - in.other, "ScaledNumber -",
         in.scaled_block - in.scaled_other);
  BESIDE("frequency × ratio", in.block * in.factor, "ScaledNumber *",
         in.scaled_block * in.scaled_other);
  BESIDE("frequency × probability", in.block * in.rare, "ScaledNumber * a fraction",
         in.scaled_block * in.scaled_rare);
  BESIDE("frequency / ratio", in.block / in.factor, "ScaledNumber /",
         in.scaled_block / in.scaled_other);
  BESIDE("frequency < frequency", in.block < in.other, "ScaledNumber <",
         in.scaled_block < in.scaled_other);
  BESIDE("frequency × count", in.block * Count(in.taken), "ScaledNumber::scale",
         in.scaled_block.scale(std::uint64_t{in.taken}));

  BESIDE("frequency + frequency", in.block + in.other, "BlockFrequency +",
         in.integer_block + in.integer_other);
  BESIDE("frequency - frequency", in.block - in.other, "BlockFrequency -",
         in.integer_block - in.integer_other);
  BESIDE("frequency × probability", in.block * in.rare, "BlockFrequency *",
         in.integer_block * in.llvm_rare);
  BESIDE("frequency / probability", in.block / in.likely, "BlockFrequency /",
         in.integer_block / in.llvm_likely);
  BESIDE("`at_least`", at_least(in.block, in.rare, in.other), "a >= b * probability",
         in.integer_block >= in.integer_other * in.llvm_rare);
  ALONE("`nearly_equal`", nearly_equal(in.block, in.other));
  ALONE("`to_text`", to_text(in.block));
}

std::array<BranchProbability, 4> probabilities_of(const Operands& in) {
  std::array<BranchProbability, 4> out;
  probabilities_from_weights(in.weights, out);
  return out;
}

std::array<std::uint32_t, 4> fitted(const Operands& in) {
  std::array<std::uint32_t, 4> out{};
  fit_weights(in.weights, out);
  return out;
}

#if BLOCKFREQ_WITH_LLVM
std::array<llvm::BranchProbability, 4> llvm_probabilities_of(const Operands& in) {
  std::uint64_t total = 0;
  for (const std::uint64_t weight : in.weights) total += weight;
  std::array<llvm::BranchProbability, 4> out;
  std::transform(in.weights.begin(), in.weights.end(), out.begin(), [&](std::uint64_t weight) {
    return llvm::BranchProbability::getBranchProbability(weight, total);
  });
  return out;
}
#endif

void add_counts_and_weights(Table& table) {
  BESIDE("count + count", Count(in.amount) + Count(in.other_amount), "SaturatingAdd",
         llvm::SaturatingAdd(in.amount, in.other_amount));
  BESIDE("count × integer", Count(in.amount) * in.taken, "SaturatingMultiply",
         llvm::SaturatingMultiply(in.amount, std::uint64_t{in.taken}));
  BESIDE("`probabilities_from_weights`, 4 edges", probabilities_of(in),
         "getBranchProbability on each", llvm_probabilities_of(in));
  BESIDE("`fit_weights`, 4 edges", fitted(in), "fitWeights", llvm::fitWeights(in.weights));
}

}  // namespace

int main(int argc, char** argv) {
  // Many short runs in random order, of which the fastest counts, resist a busy machine. Flags on
  // the command line come later and so override these.
  std::string defaults[] = {"--benchmark_min_time=0.02", "--benchmark_repetitions=9",
                            "--benchmark_enable_random_interleaving=true"};
  std::vector<char*> arguments{argv[0]};
  for (std::string& flag : defaults) arguments.push_back(flag.data());
  arguments.insert(arguments.end(), argv + 1, argv + argc);
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  if (benchmark::ReportUnrecognizedArguments(count, arguments.data())) return 1;

  Table table;
  add_probabilities(table);
  add_frequencies(table);
  add_counts_and_weights(table);
  Timings timings;
  benchmark::RunSpecifiedBenchmarks(&timings);
  table.print(timings);
  benchmark::Shutdown();
}
