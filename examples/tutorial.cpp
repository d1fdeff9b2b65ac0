// The code of docs/tutorial.md and docs/text-format.md, on one small IR.
#undef NDEBUG
#include <blockfreq/blockfreq.hpp>
#include <blockfreq/io/text_counts.hpp>
#include <blockfreq/io/text_format.hpp>
#include <cassert>
#include <cstdint>
#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

struct BasicBlock {
  std::string name;
  std::vector<BasicBlock*> successors = {};
  std::vector<std::uint32_t> weights = {};  // One for each successor, or none.
};

struct Function {
  BasicBlock* add_block(const std::string& name) {
    return blocks.emplace_back(&storage.emplace_back(name));
  }

  std::list<BasicBlock> storage;
  std::vector<BasicBlock*> blocks;
};

template <>
struct blockfreq::GraphTraits<Function> {
  using Block = BasicBlock*;
  static Block entry(const Function& function) { return function.blocks.front(); }
  static const auto& blocks(const Function& function) { return function.blocks; }
  static const auto& successors(const Function&, Block block) { return block->successors; }
  static const auto& weights(const Function&, Block block) { return block->weights; }
  static const std::string& name(Block block) { return block->name; }
};

using namespace blockfreq;

namespace {

void store_new_weights(BasicBlock* block, Plan<Function>::Weights weights) {
  block->weights.assign(weights.begin(), weights.end());
}

BasicBlock* insert_block_on_edge(Function& function, Profile<Function>& profile, BasicBlock* source,
                                 std::size_t successor_index) {
  auto plan = plan_split_edge(function, profile, source, successor_index);
  if (!plan) return nullptr;

  BasicBlock* const inserted = function.add_block(source->name + ".split");
  inserted->successors = {source->successors[successor_index]};
  source->successors[successor_index] = inserted;

  const Outcome outcome = plan.commit(profile, {inserted}, store_new_weights);
  if (outcome.needs_propagating) propagate_again(function, profile);
  return inserted;
}

void invert_branch(Function& function, Profile<Function>& profile, BasicBlock* block) {
  auto plan = plan_swap_successors(function, profile, block, 0, 1);
  if (!plan) return;
  std::swap(block->successors[0], block->successors[1]);
  const Outcome outcome = plan.commit(profile, {}, store_new_weights);
  if (outcome.needs_propagating) propagate_again(function, profile);
}

}  // namespace

int main() {
  Function function;
  BasicBlock* const entry = function.add_block("entry");
  BasicBlock* const header = function.add_block("header");
  BasicBlock* const body = function.add_block("body");
  BasicBlock* const grow = function.add_block("grow");
  BasicBlock* const latch = function.add_block("latch");
  BasicBlock* const done = function.add_block("done");
  entry->successors = {header};
  header->successors = {body, done};
  header->weights = {900, 100};
  body->successors = {grow, latch};
  body->weights = {225, 675};
  grow->successors = {latch};
  latch->successors = {header};

  auto profile = propagate(function);
  assert(profile.frequency(header) == BlockFrequency(10));
  assert(profile.frequency(grow).to_double() == 2.25);
  assert(profile.edge_probability(function, body, 0) == 25_percent);
  assert(profile.count(grow, Count(100)) == Count(225));
  assert(at_least(profile.frequency(body), 8, profile.frequency(entry)));

  BasicBlock* const inserted = insert_block_on_edge(function, profile, body, 1);
  assert(profile.frequency(inserted).to_double() == 6.75);
  assert(verify(function, profile).ok());

  std::swap(body->successors[0], body->successors[1]);  // Wrong: the weights are not swapped.
  const auto report = verify(function, profile);
  const std::string_view message = report.text();
  assert(!report.ok() && message.contains("block grow has 2.25 but should have 6.75"));
  std::swap(body->successors[0], body->successors[1]);

  FlowCheck<Function> check(profile);
  invert_branch(function, profile, body);
  assert((body->weights == std::vector<std::uint32_t>{675, 225}));
  assert(verify(function, profile).ok());
  assert(check.compare(function).ok());

  const std::string text = write_text(function, "append_all");
  const TextFile file = read_text(text);
  assert(!file.error);
  const Graph& graph = file.functions[0].graph;
  assert(propagate(graph).frequency(graph.block(1)) == BlockFrequency(10));

  TextReader reader(text);
  std::size_t block_count = 0;
  while (const auto next = reader.read_function()) block_count += next->graph.block_count();
  assert(!reader.get_error() && block_count == function.blocks.size());

  SampledCounts<Function> samples(function);
  samples.set_block_samples(entry, 100);
  const FlowCounts<Function> counts = infer_counts(function, samples);
  const TextFile stored = read_text(write_text(function, "append_all", counts));
  SampledCounts<Function> loaded(function);
  const std::optional<CountsError> error = load_samples(function, stored.functions[0], loaded);
  assert(!error && infer_counts(function, loaded).get_block_count(grow) == Count(225));

  header->weights.clear();
  const auto estimated = estimate(function);
  const auto estimated_profile = propagate(estimated);
  assert(estimated_profile.frequency(header) > estimated_profile.frequency(entry));
}
