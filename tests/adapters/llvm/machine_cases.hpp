// Machine functions, as llc makes them from machine.ll.
#pragma once

#include <blockfreq/adapters/llvm_machine.hpp>
#include <blockfreq/estimate.hpp>
#include <cstdlib>

#include "ir.hpp"
#include "support/mir_file.hpp"

struct Machine {
  explicit Machine(llvm::StringRef name) : file(get_path()), function(get_function(name)) {}

  static std::string get_path() {
    const char* const mir = std::getenv("BLOCKFREQ_MIR");
    REQUIRE(mir != nullptr);
    return mir;
  }

  llvm::MachineFunction& get_function(llvm::StringRef name) const {
    return *file.functions->getMachineFunction(*file.module->getFunction(name));
  }

  /// The first block that was made from the IR block `name`.
  llvm::MachineBasicBlock* operator[](llvm::StringRef name) const {
    const auto found =
        llvm::find_if(function, [&](auto& block) { return block.getName() == name; });
    REQUIRE(found != function.end());
    return &*found;
  }

  double get_frequency(llvm::StringRef name) const {
    return propagate(function).frequency((*this)[name]).to_double();
  }

  llvm::MachineBasicBlock* add_block() const {
    function.push_back(function.CreateMachineBasicBlock());
    return &function.back();
  }

  MirFile file;
  llvm::MachineFunction& function;
};

TEST_CASE("machine code keeps the frequencies of its IR") {
  CHECK(Machine("loop").get_frequency("body") == 8);

  const Machine throwing("throwing");
  REQUIRE(throwing["pad"]->isEHPad());
  CHECK(throwing.get_frequency("pad") == 1.0 / 16);

  // Lowering a switch rounds to 31 bits at each step.
  const Machine cases("cases");
  CHECK(cases.get_frequency("a") == doctest::Approx(7.0 / 16).epsilon(1e-8));
  CHECK(cases.get_frequency("rest") == doctest::Approx(1.0 / 16).epsilon(1e-8));
}

TEST_CASE("successors with absent or unknown probabilities") {
  const Machine machine("loop");
  llvm::MachineBasicBlock* const branch = machine["done"];
  llvm::MachineBasicBlock* const targets[] = {machine.add_block(), machine.add_block(),
                                              machine.add_block()};
  const auto get_last_frequency = [&] { return propagate(machine.function).frequency(targets[2]); };

  SUBCASE("absent") {
    for (auto* target : targets) branch->addSuccessorWithoutProb(target);
    write_weights(machine.function, branch, {0, 0, 0});
    CHECK(get_weights(machine.function, branch).empty());
    targets[2]->setIsEHPad();
    const auto guessed = estimate(machine.function);
    CHECK(guessed.is_guessed(branch));
    CHECK(guessed.heuristics(branch, 2).contains(Heuristic::throws));
    CHECK(!guessed.is_guessed(machine["body"]));
    CHECK(propagate(guessed).frequency(machine["body"]).to_double() == 8);
    CHECK(get_last_frequency().is_zero());
  }
  SUBCASE("all unknown") {
    for (auto* target : targets) branch->addSuccessor(target);
    CHECK(!estimate(machine.function).is_guessed(branch));
    CHECK(get_last_frequency() == BlockFrequency::fraction(1, 3));
  }
  SUBCASE("all unknown, with a landing pad") {
    for (auto* target : targets) branch->addSuccessor(target);
    targets[2]->setIsEHPad();
    CHECK(get_last_frequency().is_zero());
    write_weights(machine.function, branch, {1, 1, 1});
    CHECK(get_last_frequency().to_double() == doctest::Approx(1.0 / 3).epsilon(1e-8));
  }
  SUBCASE("some unknown") {
    branch->addSuccessor(targets[0], llvm::BranchProbability(3, 4));
    branch->addSuccessor(targets[1]);
    branch->addSuccessor(targets[2]);
    CHECK(get_last_frequency() == BlockFrequency::fraction(1, 8));
  }

  write_weights(machine.function, branch, {1, 2, 5});
  CHECK(get_last_frequency() == BlockFrequency::fraction(5, 8));
  CHECK(llvm::equal(branch->successors(), targets));
  CHECK(targets[0]->pred_size() == 1);
  CHECK(branch->getSuccProbability(branch->succ_begin()) == llvm::BranchProbability(1, 8));
  CHECK_MISUSE(write_weights(machine.function, branch, {1, 2}), "write_weights: invalid `weights`");
  CHECK_MISUSE(write_weights(machine.get_function("cases"), branch, {1, 2, 3}),
               "is not in the graph");
}

TEST_CASE("deleted, detached and foreign machine blocks are noticed") {
  const Machine machine("loop");
  llvm::MachineBasicBlock* const erased = machine.add_block();
  const auto profile = propagate(machine.function);
  CHECK(!profile.find(&machine.get_function("cases").front()));

  erased->eraseFromParent();
  CHECK(verify(machine.function, profile).findings()[0].problem == Problem::erased_block);
  llvm::MachineBasicBlock* const recycled = machine.function.CreateMachineBasicBlock();
  CHECK(!profile.find(recycled));
  recycled->addSuccessor(machine["done"]);
  CHECK(llvm::range_size(GraphTraits<llvm::MachineFunction>::predecessors(machine.function,
                                                                          machine["done"])) == 1);
  machine["done"]->addSuccessor(recycled);
  CHECK_MISUSE(propagate(machine.function),
               "block bb.2.done has a successor, at index 0, that is not in the graph");
  machine.function.push_back(recycled);
  CHECK(!profile.find(recycled));
}

TEST_CASE("renumbered machine blocks are noticed, or followed") {
  const Machine machine("loop");
  machine["body"]->moveAfter(machine["done"]);
  auto profile = propagate(machine.function);
  const Renumbering<llvm::MachineFunction> renumbering(machine.function, profile);
  machine.function.RenumberBlocks();
  CHECK(!profile.find(machine["body"]));
  CHECK(!profile.find(machine["done"]));
  CHECK(!verify(machine.function, profile).ok());
  renumbering.commit(profile);
  CHECK(profile.frequency(machine["body"]).to_double() == 8);
  CHECK(verify(machine.function, profile).ok());
}

TEST_CASE("a profile does not know the next machine function, even at its address") {
  const Machine machine("loop");
  llvm::Function& source = machine.function.getFunction();
  const auto profile = propagate(machine.function);
  machine.file.functions->deleteMachineFunctionFor(source);
  llvm::MachineFunction& next = machine.file.functions->getOrCreateMachineFunction(source);
  CHECK(verify(next, propagate(next)).ok());
  next.push_back(next.CreateMachineBasicBlock());
  CHECK(!profile.find(&next.front()));
}

TEST_CASE("a rule keeps a machine function's profile") {
  const Machine machine("loop");
  llvm::MachineFunction& function = machine.function;
  llvm::MachineBasicBlock* const body = machine["body"];
  auto profile = propagate(function);

  auto plan = plan_peel_loop(function, profile, body, {body}, 1);
  llvm::MachineBasicBlock* const copy = machine.add_block();
  for (auto* target : body->successors()) copy->addSuccessorWithoutProb(target);
  machine["entry"]->replaceSuccessor(body, copy);
  const auto store = [&](auto block, auto weights) { write_weights(function, block, weights); };
  CHECK(plan.commit(profile, {copy}, store).exact());
  CHECK(profile.frequency(body).to_double() == 7);
  CHECK(verify(function, profile).ok());
}

TEST_CASE("verify allows for the rounding of machine probabilities") {
  const Machine machine("loop");
  llvm::MachineFunction& function = machine.function;
  llvm::MachineBasicBlock* const body = machine["body"];
  auto profile = propagate(function);
  FlowCheck<llvm::MachineFunction> flow_check(profile);

  // The exit of the second test has a probability of 1/12 over 23/24, which is 2/23.
  const std::size_t exit_index = *body->succ_begin() == body ? 1 : 0;
  auto plan = plan_split_condition(function, profile, body, exit_index, probability<1, 3>);
  llvm::MachineBasicBlock* const second = machine.add_block();
  for (auto* target : body->successors()) second->addSuccessorWithoutProb(target);
  body->replaceSuccessor(body, second);
  const auto store = [&](auto block, auto weights) { store_weights(function, block, weights); };
  CHECK(!plan.commit(profile, {second}, store).needs_propagating);
  CHECK(!verify(function, profile, ratio<1, 1'000'000'000'000>).ok());
  CHECK(verify(function, profile).ok());
  CHECK(flow_check.compare(function).ok());

  store_weights(function, second, {1, 1});
  CHECK(!verify(function, profile).ok());
}

TEST_CASE("storing updates the weights of a machine function's irreducible headers") {
  const Machine machine("loop");
  llvm::MachineBasicBlock* const branch = machine["done"];
  llvm::MachineBasicBlock* const headers[] = {machine.add_block(), machine.add_block()};
  llvm::MachineBasicBlock* const exit = machine.add_block();
  for (const int i : {0, 1}) {
    branch->addSuccessor(headers[i], llvm::BranchProbability(1, 2));
    headers[i]->addSuccessor(headers[1 - i], llvm::BranchProbability(1, 2));
    headers[i]->addSuccessor(exit, llvm::BranchProbability(1, 2));
    headers[i]->setIrrLoopHeaderWeight(100);
  }
  // a = 1 + b/2 and b = a/2.
  store_weights(machine.function, branch, {1, 0});
  CHECK(static_cast<double>(*headers[0]->getIrrLoopHeaderWeight()) /
            static_cast<double>(*headers[1]->getIrrLoopHeaderWeight()) ==
        doctest::Approx(2));
}
