// The traits that counter placement reads, and counts written back to IR.
#pragma once

#include <blockfreq/counts.hpp>

#include "ir.hpp"
#include "machine_cases.hpp"

TEST_CASE("calls that may not return, or return twice, are marked") {
  using Traits = GraphTraits<llvm::Function>;
  const Ir ir(R"(
    entry: call void @g() willreturn nounwind
      br label %throws
    throws: call void @g() willreturn
      br label %exits
    exits: call void @g() nounwind
      br label %twice
    twice: call void @g() returns_twice
      br label %catches
    catches: invoke void @g() willreturn to label %jumps unwind label %pad
    jumps: indirectbr ptr %p, [label %done, label %exits]
    pad: landingpad i32 cleanup
      br label %done
    done: ret void)");
  for (const llvm::BasicBlock& block : ir.function()) {
    const std::string name = block.getName().str();
    CAPTURE(name);
    CHECK(Traits::may_not_return(ir.function(), &block) ==
          (name == "throws" || name == "exits" || name == "twice"));
    CHECK(Traits::may_return_twice(ir.function(), &block) == (name == "twice"));
  }
  CHECK(Traits::can_split_edge(ir.function(), ir["catches"], 0));
  CHECK(!Traits::can_split_edge(ir.function(), ir["catches"], 1));
  CHECK(!Traits::can_split_edge(ir.function(), ir["jumps"], 1));

  using MachineTraits = GraphTraits<llvm::MachineFunction>;
  const Machine machine("throwing");
  CHECK(MachineTraits::may_not_return(machine.function, machine["entry"]));
  CHECK(!MachineTraits::may_not_return(machine.function, machine["done"]));
  CHECK(!MachineTraits::can_split_edge(machine.function, machine["entry"], 1));
}

TEST_CASE("counts are written to IR and to machine code") {
  const Ir ir(R"(
    entry: br label %loop
    loop: br i1 %c, label %loop, label %done, !prof !{!"branch_weights", !"expected", i32 1, i32 2000}
    done: ret void)");
  SampledCounts<llvm::Function> samples(ir.function(), 1);
  samples.set_block_samples(ir["entry"], 5);
  samples.set_block_samples(ir["loop"], 40);
  samples.set_block_samples(ir["done"], 5);
  const auto counts = infer_counts(ir.function(), samples);
  const Ir other(ten_trips);
  CHECK_MISUSE(write_counts(other.function(), counts), "FlowCounts::get_block_count");
  CHECK_MISUSE(write_counts(Ir(make_branch("none")).function(), counts),
               "write_counts: invalid `counts`");
  CHECK(other.get_frequency("loop") == 10);

  write_counts(ir.function(), counts);
  CHECK(read_entry_count(ir.function()) == Count(5));
  CHECK(ir.get_frequency("loop") == 8);
  CHECK(ir.print_prof("loop").find("expected") == std::string::npos);

  const Machine machine("loop");
  SampledCounts<llvm::MachineFunction> machine_samples(machine.function, 1);
  machine_samples.set_block_samples(machine["entry"], 5);
  machine_samples.set_block_samples(machine["body"], 20);
  machine_samples.set_block_samples(machine["done"], 5);
  store_counts(machine.function, infer_counts(machine.function, machine_samples));
  CHECK(machine.get_frequency("body") == 4);
}
