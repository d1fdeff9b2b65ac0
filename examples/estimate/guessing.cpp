// Frequencies for a function that has no profile.
#undef NDEBUG
#include <blockfreq/blockfreq.hpp>
#include <cassert>
#include <cstdio>
#include <deque>
#include <vector>

struct BasicBlock {
  std::vector<const BasicBlock*> successors;
  bool panics = false;
  /// Of a loop's header; 0 if it is not known.
  unsigned iterations = 0;
  /// It goes to its first successor if a parameter is null.
  bool tests_null = false;
  blockfreq::InstructionCounts instructions;
};

struct Function {
  std::deque<BasicBlock> blocks;
};

template <>
struct blockfreq::GraphTraits<Function> {
  using Block = const BasicBlock*;
  static constexpr bool unweighted = true;
  static Block entry(const Function& f) { return &f.blocks.front(); }
  static const auto& blocks(const Function& f) { return f.blocks; }
  static const auto& successors(const Function&, Block b) { return b->successors; }

  static void hints(const Function&, Block b, Hints& hints) {
    if (b->panics) hints.block(Heuristic::unreachable);
    if (b->iterations != 0) hints.trip_count(b->iterations);
    hints.set_instruction_counts(b->instructions);
    if (b->tests_null) {
      Comparison comparison;
      comparison.type = Comparison::Type::pointer;
      comparison.left = Comparison::Operand::parameter;
      comparison.right = Comparison::Operand::constant;
      hints.set_comparison(comparison);
    }
  }
};

int main() {
  using namespace blockfreq;
  Function function;
  BasicBlock* const entry = &function.blocks.emplace_back();
  BasicBlock* const panic = &function.blocks.emplace_back();
  BasicBlock* const loop = &function.blocks.emplace_back();
  BasicBlock* const done = &function.blocks.emplace_back();
  entry->successors = {panic, loop};
  entry->tests_null = true;
  panic->panics = true;
  loop->successors = {loop, done};
  loop->iterations = 16;

  const auto guessed = estimate(function);
  const auto profile = propagate(guessed);
  assert(profile.frequency(loop) > BlockFrequency(15));

  assert(guessed.is_guessed(entry));
  for (const Heuristic reason : guessed.heuristics(entry, 0)) std::puts(name_of(reason));
  assert(guessed.heuristics(entry, 0).contains(Heuristic::unreachable));

  HeuristicTable table;
  table.set(Heuristic::trip_count_model, BranchProbability::even());
  table.set(Heuristic::loop_exit, *BranchProbability::fraction(1, 10));
  const auto from_shape = estimate_with(function, [](const BasicBlock*, Hints&) {}, table);
  const auto shape_profile = propagate(from_shape);
  const double trips =
      ratio_of(shape_profile.frequency(loop), shape_profile.frequency(done))->to_double();
  assert(trips > 9.99 && trips < 10.01);
}
