// Prints the picture in docs/dot.md: a function whose profile has missed one change of weights.
#include <blockfreq/blockfreq.hpp>
#include <blockfreq/io/dot.hpp>
#include <cstdio>
#include <string>
#include <vector>

struct BasicBlock {
  const char* name;
  std::vector<const BasicBlock*> successors = {};
  std::vector<unsigned> weights = {};
};

using Blocks = std::vector<const BasicBlock*>;
struct Function {
  Blocks blocks;
};

template <>
struct blockfreq::GraphTraits<Function> {
  using Block = const BasicBlock*;
  static Block entry(const Function& f) { return f.blocks.front(); }
  static const Blocks& blocks(const Function& f) { return f.blocks; }
  static const auto& successors(const Function& /*f*/, Block b) { return b->successors; }
  static const auto& weights(const Function& /*f*/, Block b) { return b->weights; }
  static const char* name(Block b) { return b->name; }
};

int main() {
  BasicBlock entry{"entry"}, row{"next row"}, cell{"next cell"}, grow{"grow buffer"},
      store{"store"}, done{"done"}, flush{"flush"}, leave{"return"}, error{"bad header"},
      halt{"halt"}, blink{"blink"};
  const auto branch = [](BasicBlock& block, const Blocks& to, const std::vector<unsigned>& by) {
    block.successors = to;
    block.weights = by;
  };
  branch(entry, {&row, &error}, {999, 1});
  branch(row, {&cell, &done}, {19, 1});
  branch(cell, {&store, &grow}, {9999, 1});
  branch(grow, {&store}, {});
  branch(store, {&cell, &row}, {49, 1});
  branch(done, {&flush, &leave}, {1, 3});
  branch(flush, {&leave}, {});
  branch(error, {&halt}, {});
  branch(halt, {&blink}, {});
  branch(blink, {&halt}, {});
  const Function function{
      {&entry, &row, &cell, &grow, &store, &done, &flush, &leave, &error, &halt, &blink}};

  const auto profile = blockfreq::propagate(function);
  done.weights = {3, 1};  // A pass swaps two weights, and does not tell the profile.
  const std::string dot = blockfreq::write_dot(function, profile, "read_table");
  std::fputs(dot.c_str(), stdout);
}
