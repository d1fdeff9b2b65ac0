// A jump-threading pass on a compiler's own graph, with both checks.
#undef NDEBUG
#include <algorithm>
#include <blockfreq/blockfreq.hpp>
#include <cassert>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <deque>
#include <string>
#include <vector>

using namespace blockfreq;

struct BasicBlock {
  std::string name;
  std::vector<BasicBlock*> successors, predecessors;
  std::vector<std::uint64_t> weights;
};

struct Function {
  BasicBlock* add_block(const std::string& name) {
    blocks.push_back(&storage.emplace_back(BasicBlock{name, {}, {}, {}}));
    return blocks.back();
  }

  std::deque<BasicBlock> storage;
  std::vector<BasicBlock*> blocks;
};

template <>
struct blockfreq::GraphTraits<Function> {
  using Block = BasicBlock*;
  static Block entry(const Function& function) { return function.blocks.front(); }
  static const auto& blocks(const Function& function) { return function.blocks; }
  static const auto& successors(const Function& /*function*/, Block b) { return b->successors; }
  static const auto& weights(const Function& /*function*/, Block b) { return b->weights; }
  static const std::string& name(Block block) { return block->name; }

  static const auto& predecessors(const Function& /*function*/, Block b) { return b->predecessors; }
  static constexpr int weight_bits = 32;
};

namespace {

void add_ir_edge(BasicBlock* from, BasicBlock* to) {
  from->successors.push_back(to);
  to->predecessors.push_back(from);
}

/// The compiler's own edit, which knows nothing of profiles.
BasicBlock* thread_in_ir(Function& function, BasicBlock* block, BasicBlock* from, unsigned taken) {
  BasicBlock* const copy = function.add_block(block->name + ".thread");
  add_ir_edge(copy, block->successors[taken]);
  std::ranges::replace(from->successors, block, copy);
  copy->predecessors = {from};
  std::erase(block->predecessors, from);
  return copy;
}

void set_ir_weights(BasicBlock* block, Plan<Function>::Weights weights) {
  block->weights.assign(weights.begin(), weights.end());
}

BasicBlock* thread_predecessor(Function& function, Profile<Function>& profile, BasicBlock* block,
                               BasicBlock* from, unsigned taken) {
  auto plan = plan_thread_jump(function, profile, block, {from}, taken);
  if (!plan) return nullptr;
  BasicBlock* const copy = thread_in_ir(function, block, from, taken);
  const Outcome outcome = plan.commit(profile, {copy}, set_ir_weights);
  if (outcome.needs_propagating) propagate_again(function, profile);
  return copy;
}

}  // namespace

int main() {
  Function function;
  BasicBlock* const entry = function.add_block("entry");
  BasicBlock* const known = function.add_block("known");
  BasicBlock* const test = function.add_block("test");
  add_ir_edge(entry, known);
  add_ir_edge(entry, test);
  add_ir_edge(known, test);
  add_ir_edge(test, function.add_block("yes"));
  add_ir_edge(test, function.add_block("no"));
  entry->weights = {1, 1};
  test->weights = {7, 3};
  auto profile = propagate(function);

  FlowCheck<Function> check(profile);
  BasicBlock* const copy = thread_predecessor(function, profile, test, known, 0);
  check.add_copy(copy, test);
  assert(check.compare(function).ok());

  assert((test->weights == std::vector<std::uint64_t>{2, 3}));
  assert(verify(function, profile).ok());

  // Both checks detect a pass that leaves the old weights.
  test->weights = {7, 3};
  const auto report = verify(function, profile);
  if (!report.ok()) std::fputs(report.text(), stderr);
  assert(std::strstr(report.text(), "block yes has 0.7 but should have 0.85") != nullptr);
  assert(!check.compare(function).ok());
}
