// Quantities confused with each other, and results dropped.
#include <blockfreq/numbers.hpp>

using namespace blockfreq;

template <class T>
void use(T);

void pass(BlockFrequency block, BlockFrequency entry, BranchProbability taken, Count calls) {
#if CASE == 1  // error: no match for .operator|invalid operands
  use(block * entry);
#else
  use(block * calls);
#endif

#if CASE == 2  // error: no match for .operator|invalid operands
  use(block + calls);
#else
  use(block + entry);
#endif

#if CASE == 3  // error: no match for .operator|invalid operands
  use(block / entry);
#else
  use(ratio_of(block, entry));
#endif

#if CASE == 4  // error: no match for .operator|invalid operands
  use(block * 0.55);
#else
  use(block * 55_percent);
#endif

#if CASE == 5  // error: no match for .operator|invalid operands
  use(block > taken);
#else
  use(*ratio_of(block, entry) > taken);
#endif

#if CASE == 6  // error: no matching function
  use(ratio_of(block, calls));
#else
  use(frequency_of(calls, calls));
#endif

#if CASE == 7  // error: conversion from .*Ratio.* to .*BranchProbability
  const BranchProbability share = *ratio_of(block, entry);
#else
  const std::optional<BranchProbability> share = ratio_of(block, entry)->to_probability();
#endif

#if CASE == 8  // error: nodiscard
  taken.complement();
#else
  use(share);
#endif

#if CASE == 9  // error: nodiscard
  checked_subtract(calls, calls);
#else
  use(checked_subtract(calls, calls));
#endif
}
