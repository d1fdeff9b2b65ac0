// Graphs as LLVM functions, with the analyses that BlockFrequencyInfo takes as given.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "reference/reference.hpp"

namespace llvm {
class Function;
}

class LlvmInput {
 public:
  /// Whether LLVM takes the graphs' weights, or guesses its own from their shape.
  enum class Weights : std::uint8_t { given, guessed };

  explicit LlvmInput(const std::vector<reference::Cfg>& cfgs, Weights weights = Weights::given);
  ~LlvmInput();

  /// The IR of a graph. It has no weights, and its conditions are parameters.
  llvm::Function& get_function(std::size_t index) const;

  /// Runs BlockFrequencyInfo on each function in turn.
  void analyse_all() const;

  /// Per function entry, by block.
  std::vector<reference::Value> frequencies(std::size_t function) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};
