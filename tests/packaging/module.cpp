// The consumer of the module: its own GraphTraits, the literals, std::format and std::hash.
#include <array>
#include <cstdio>
#include <format>
#include <span>
#include <unordered_set>
#include <vector>

import blockfreq;

struct BasicBlock {
  std::vector<const BasicBlock*> successors;
  std::vector<unsigned> weights;
};

struct Function {
  std::array<const BasicBlock*, 4> blocks;
};

template <>
struct blockfreq::GraphTraits<Function> {
  using Block = const BasicBlock*;
  static Block entry(const Function& function) { return function.blocks.front(); }
  static const auto& blocks(const Function& function) { return function.blocks; }
  static auto successors(const Function&, Block block) { return std::span(block->successors); }
  static auto weights(const Function&, Block block) { return std::span(block->weights); }
};

using namespace blockfreq::literals;
static_assert(25_percent + 50_percent == blockfreq::BranchProbability(3, 4));

int main() {
  BasicBlock entry, loop, rare_exit, common_exit;
  entry = {{&loop}, {1}};
  loop = {{&loop, &rare_exit, &common_exit}, {36, 1, 3}};
  const Function function{{&entry, &loop, &rare_exit, &common_exit}};

  const auto profile = blockfreq::propagate(function);
  std::unordered_set<blockfreq::BlockFrequency> distinct;
  for (const BasicBlock* block : function.blocks) {
    distinct.insert(profile.frequency(block));
    std::fputs(std::format("{} ", profile.frequency(block)).c_str(), stdout);
  }
  std::puts(std::format("{:.2} {}", 12.5_percent / 2U, distinct.size()).c_str());
  return blockfreq::verify(function, profile).ok() ? 0 : 1;
}
