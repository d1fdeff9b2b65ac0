// A missing or mistyped trait gives one error, which names it.
// errors: 1
#include <blockfreq/blockfreq.hpp>

struct Node {};
struct Function {
  Node* nodes[2];
  unsigned weights[2];
  float chances[2];
  int offsets[2];
};

#if CASE == 1  // error: not specialised for this graph type
#else
template <>
struct blockfreq::GraphTraits<Function> {
#if CASE == 2  // error: needs `Block`
  using Vertex = const Node*;
#else
  using Block = const Node*;
#endif

#if CASE == 3    // error: needs `entry
#elif CASE == 4  // error: needs `entry
  static const Node* entry(Function& function);
#else
  static const Node* entry(const Function& function);
#endif

#if CASE == 5  // error: needs `blocks
  static const auto& blocks(const Function& function) { return function.weights; }
#else
  static const auto& blocks(const Function& function) { return function.nodes; }
#endif

#if CASE == 6  // error: needs `successors
  static const auto& successors(const Node*);
#else
  static const auto& successors(const Function& function, const Node*) { return function.nodes; }
#endif

#if CASE == 7     // error: needs one of `weights`, `probabilities`, `unweighted`
  static const auto& weigths(const Function& function, const Node*) { return function.weights; }
#elif CASE == 8   // error: `weights.* unsigned integers
  static const auto& weights(const Function& function, const Node*) { return function.offsets; }
#elif CASE == 9   // error: `weights\(const G&, Block\)`
  static unsigned weights(const Function& function, const Node*, unsigned position);
#elif CASE == 10  // error: `probabilities.* BranchProbability
  static const auto& probabilities(const Function& f, const Node*) { return f.chances; }
#else
  static const auto& weights(const Function& function, const Node*) { return function.weights; }
#endif

#if CASE == 11  // error: needs `number\(Block\)`: it takes no graph
  static unsigned number(const Function&, const Node*);
#else
  static unsigned number(const Node*);
#endif

#if CASE == 12  // error: needs `number_bound
#else
  static unsigned number_bound(const Function&);
#endif

#if CASE == 13    // error: `generation\(Block\)` takes no graph
  static double generation(const Node*);
#elif CASE == 14  // error: `epoch\(Block\)` takes no graph
  static unsigned epoch(const Function&);
#elif CASE == 15  // error: `name` must take .* and return a string
  static int name(const Node*);
#elif CASE == 17  // error: `name` must take .* and return a string
  static int name(const Function&, const Node*);
#else
  static const char* name(const Node*);
#endif

#if CASE == 16  // error: `hints` must take
  static void hints(const Node*, blockfreq::Hints&);
#else
  static void hints(const Function&, const Node*, blockfreq::Hints&);
#endif

#if CASE == 18    // error: `predecessors.* must return a range of blocks
  static const auto& predecessors(const Node*);
#elif CASE == 19  // error: `weight_bits` must be from 1 to 64
  static constexpr int weight_bits = 65;
#elif CASE == 20  // error: `is_exceptional` must take
  static bool is_exceptional(const Function&, const Node*);
#elif CASE == 21  // error: `store_weights` must take
  static void store_weights(Function&, const Node*, unsigned);
#else
  static const auto& predecessors(const Function& function, const Node*) { return function.nodes; }
#endif
};
#endif

double first_frequency(const Function& function) {
  return blockfreq::propagate(function).frequency(function.nodes[0]).to_double();
}

#if CASE > 2 || !CASE
// The host's callbacks and variables still get its own type of block.
auto guess(const Function& function) {
  const auto guessed = blockfreq::estimate_with(function, [](const Node*, blockfreq::Hints&) {});
  const Node* const entry = blockfreq::GraphTraits<blockfreq::Estimate<Function>>::entry(guessed);
  return guessed.is_guessed(entry);
}
#endif
