#include "llvm_input.hpp"

#include <benchmark/benchmark.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <cmath>
#include <cstdint>
#include <deque>

namespace {

struct AnalysedFunction {
  llvm::Function* function = nullptr;
  std::vector<llvm::BasicBlock*> blocks;
  llvm::BranchProbabilityInfo probabilities;
  llvm::LoopInfo loops;
};

llvm::SmallVector<llvm::BranchProbability> to_probabilities(
    const std::vector<reference::Edge>& edges) {
  long double sum = 0;
  for (const reference::Edge& edge : edges) sum += static_cast<long double>(edge.weight);
  llvm::SmallVector<llvm::BranchProbability> shares;
  for (const reference::Edge& edge : edges) {
    const long double share = sum == 0 ? 0 : static_cast<long double>(edge.weight) / sum;
    shares.push_back(llvm::BranchProbability::getRaw(static_cast<std::uint32_t>(
        std::llround(share * llvm::BranchProbability::getDenominator()))));
  }
  // This also splits evenly where all are zero.
  llvm::BranchProbability::normalizeProbabilities(shares.begin(), shares.end());
  return shares;
}

void add_terminator(AnalysedFunction& result, std::size_t block,
                    const std::vector<reference::Edge>& edges) {
  llvm::IRBuilder<> builder(result.blocks[block]);
  const auto target = [&](std::size_t position) { return result.blocks[edges[position].target]; };
  if (edges.empty()) {
    builder.CreateRetVoid();
  } else if (edges.size() == 1) {
    builder.CreateBr(target(0));
  } else if (edges.size() == 2) {
    builder.CreateCondBr(result.function->getArg(0), target(0), target(1));
  } else {
    const auto count = static_cast<unsigned>(edges.size());
    llvm::SwitchInst* const jump =
        builder.CreateSwitch(result.function->getArg(1), target(0), count);
    for (unsigned i = 1; i < count; ++i) jump->addCase(builder.getInt32(i), target(i));
  }
  if (edges.size() > 1) {
    result.probabilities.setEdgeProbability(result.blocks[block], to_probabilities(edges));
  }
}

void build(llvm::Module& module, const reference::Cfg& cfg, AnalysedFunction& result) {
  llvm::LLVMContext& context = module.getContext();
  llvm::IRBuilder<> builder(context);
  auto* const type = llvm::FunctionType::get(builder.getVoidTy(),
                                             {builder.getInt1Ty(), builder.getInt32Ty()}, false);
  result.function = llvm::Function::Create(type, llvm::Function::ExternalLinkage, "", module);
  for (std::size_t block = 0; block < cfg.size(); ++block) {
    result.blocks.push_back(llvm::BasicBlock::Create(context, "", result.function));
  }
  for (std::size_t block = 0; block < cfg.size(); ++block)
    add_terminator(result, block, cfg[block]);
  // LLVM's entry block may have no predecessors.
  if (!llvm::pred_empty(result.blocks[0])) {
    builder.SetInsertPoint(
        llvm::BasicBlock::Create(context, "", result.function, result.blocks[0]));
    builder.CreateBr(result.blocks[0]);
  }
  result.loops.analyze(llvm::DominatorTree(*result.function));
}

}  // namespace

struct LlvmInput::State {
  llvm::LLVMContext context;
  llvm::Module module{"benchmark", context};
  std::deque<AnalysedFunction> functions;
};

LlvmInput::LlvmInput(const std::vector<reference::Cfg>& cfgs, Weights weights)
    : state_(std::make_unique<State>()) {
  for (const reference::Cfg& cfg : cfgs) {
    AnalysedFunction& built = state_->functions.emplace_back();
    build(state_->module, cfg, built);
    if (weights == Weights::given) continue;
    built.probabilities.releaseMemory();
    built.probabilities.calculate(*built.function, built.loops, nullptr, nullptr, nullptr);
  }
}

LlvmInput::~LlvmInput() = default;

llvm::Function& LlvmInput::get_function(std::size_t index) const {
  return *state_->functions[index].function;
}

void LlvmInput::analyse_all() const {
  for (const AnalysedFunction& input : state_->functions) {
    llvm::BlockFrequencyInfo info(*input.function, input.probabilities, input.loops);
    benchmark::DoNotOptimize(info);
  }
}

std::vector<reference::Value> LlvmInput::frequencies(std::size_t function) const {
  const AnalysedFunction& input = state_->functions[function];
  const llvm::BlockFrequencyInfo info(*input.function, input.probabilities, input.loops);
  const auto entry = static_cast<long double>(info.getEntryFreq().getFrequency());
  std::vector<reference::Value> values;
  values.reserve(input.blocks.size());
  for (const llvm::BasicBlock* block : input.blocks) {
    values.push_back(
        {static_cast<long double>(info.getBlockFreq(block).getFrequency()) / entry, 0});
  }
  return values;
}
