// Adapts a compiler's own graph, and asks its profile each kind of question.
#undef NDEBUG
#include <blockfreq/blockfreq.hpp>
#include <blockfreq/io/text_format.hpp>
#include <cassert>
#include <list>
#include <memory_resource>
#include <optional>
#include <vector>

struct BasicBlock {
  unsigned id;
  std::vector<BasicBlock*> successors;
  std::vector<std::uint32_t> weights;
};

struct Function {
  std::list<BasicBlock> blocks;
  unsigned next_id = 0;
};

template <>
struct blockfreq::GraphTraits<Function> {
  using Block = const BasicBlock*;
  static Block entry(const Function& f) { return &f.blocks.front(); }
  static const auto& blocks(const Function& f) { return f.blocks; }
  static const auto& successors(const Function&, Block b) { return b->successors; }
  static const auto& weights(const Function&, Block b) { return b->weights; }
  // Optional: numbers spare a hash table.
  static unsigned number(Block b) { return b->id; }
  static unsigned number_bound(const Function& f) { return f.next_id; }
};

using namespace blockfreq;

int main() {
  Function function;
  const auto add_block = [&] {
    return &function.blocks.emplace_back(BasicBlock{function.next_id++, {}, {}});
  };
  BasicBlock* const entry = add_block();
  BasicBlock* const body = add_block();
  BasicBlock* const done = add_block();
  entry->successors = {body};
  body->successors = {body, done};
  body->weights = {3, 1};

  {
    const auto profile = propagate(function);
    assert(profile.frequency(body).to_double() == 4);
    assert(profile.count(body, Count(250)) == Count(1000));
    assert(profile.edge_probability(function, body, 1) == 25_percent);
    assert(profile.frequency_to(function, body, body).to_double() == 3);

    const auto loop = measure_loop(function, profile, body, {body});
    assert(loop->visits_per_entry.to_double() == 4);
    assert(loop->exits[0].probability.is_one());

    const IntegerScale cost = profile.integer_scale();
    assert(cost(profile.frequency(body)) == 4 * cost(profile.frequency(entry)));
  }
  {
    // One entry in four is an on-stack replacement, straight into the loop.
    const auto profile = propagate_from(function, {{entry, 3}, {body, 1}});
    assert(profile.frequency(entry).to_double() == 0.75);
  }
  {
    std::pmr::monotonic_buffer_resource arena;
    Workspace workspace{Allocator(arena)};
    Options options;
    options.allocator = Allocator(arena);
    options.workspace = &workspace;
    const auto profile = propagate(function, options);
    assert(profile.frequency(done) == BlockFrequency::one());
  }
  {
    std::optional<Profile<Function>> measured;
    std::optional<Profile<Estimate<Function>>> guessed;
    measured = propagate(function);
    const Estimate<Function> edges = estimate(function);
    guessed = propagate(edges);
    assert(guessed->edge_probability(edges, body, 1) == 25_percent);
    assert(measured->frequency(body) == guessed->frequency(body));
  }
  {
    const std::string text = write_text(function, "count_down");
    const TextFile file = read_text(text);
    assert(!file.error);
    const Graph& graph = file.functions[0].graph;
    assert(propagate(graph).frequency(graph.block(1)).to_double() == 4);
  }
  {
    // The 50th call in a loop panics, so the loop's own exit is never taken.
    BasicBlock* const call = add_block();
    body->successors = {call, done};
    body->weights = {50, 0};
    call->successors = {body};
    assert(propagate(function).is_endless(body));

    BasicBlock* const panicked = add_block();
    call->successors = {body, panicked};
    call->weights = {49, 1};
    const auto profile = propagate(function);
    assert(profile.count(call, Count(1)) == Count(50) && profile.frequency(done).is_zero());
  }
}
