// Sizes, constraints and layouts of machine functions, and LLVM's own score of an order.
#pragma once

#include <llvm/Transforms/Utils/CodeLayout.h>

#include <blockfreq/adapters/llvm_layout.hpp>

#include "machine_cases.hpp"

TEST_CASE("the score of a machine function's layout is the one that LLVM computes") {
  const Machine machine("loop");
  // x86 cannot tell sizes. The entry block of a function without arguments has no instruction.
  CHECK(get_machine_block_size(machine["entry"]) == 0);
  CHECK(get_machine_block_size(machine["done"]) == 4);

  const auto profile = propagate(machine.function);
  const auto constraints = read_layout_constraints(machine.function);
  const auto order =
      compute_block_layout(machine.function, profile, get_machine_block_size, constraints);
  const std::vector<std::uint64_t> sizes{1, get_machine_block_size(machine["body"]), 4};
  const std::vector<llvm::codelayout::EdgeCount> counts{{0, 1, 1}, {1, 1, 7}, {1, 2, 1}};
#if LLVM_VERSION_MAJOR >= 20
  const double expected_score = llvm::codelayout::calcExtTspScore(sizes, counts);
#else
  const double expected_score = llvm::codelayout::calcExtTspScore(sizes, {1, 8, 1}, counts);
#endif
  CHECK(llvm::equal(order, std::vector{machine["entry"], machine["body"], machine["done"]}));
  CHECK(score_block_layout(machine.function, profile, order, get_machine_block_size, constraints)
            .to_double() == doctest::Approx(expected_score).epsilon(1e-12));
}

TEST_CASE("no edge of a jump table or to a landing pad falls through") {
  LayoutParameters fallthroughs_only;
  fallthroughs_only.unconditional_fallthrough_weight = Ratio::one();
  fallthroughs_only.forward_jump_weight = fallthroughs_only.backward_jump_weight = Ratio::zero();
  const auto count_fallthroughs = [&](const Machine& machine) {
    const auto profile = propagate(machine.function);
    const auto constraints = read_layout_constraints(machine.function);
    const auto order =
        compute_block_layout(machine.function, profile, {}, constraints, fallthroughs_only);
    return score_block_layout(machine.function, profile, order, {}, constraints, fallthroughs_only)
        .to_double();
  };
  // Only the range check falls through, into the indirect jump, in all but the default's 1/16.
  CHECK(count_fallthroughs(Machine("cases")) == doctest::Approx(15.0 / 16).epsilon(1e-8));

  const Machine throwing("throwing");
  write_weights(throwing.function, throwing["entry"], {1, 3});
  CHECK(count_fallthroughs(throwing) == doctest::Approx(0.25).epsilon(1e-8));
}
