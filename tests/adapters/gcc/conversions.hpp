// The number types, both ways.
#pragma once

#include "expect.hpp"

#include <blockfreq/adapters/gcc.hpp>

#include "support/shapes.hpp"

inline void check_probabilities(shapes::Random& random) {
  using namespace blockfreq;
  constexpr std::uint32_t denominator = 1U << 27;
  EXPECT(!from_gcc(profile_probability::uninitialized()));
  EXPECT(from_gcc(profile_probability::even()) == BranchProbability::even());
  EXPECT(to_gcc(BranchProbability::one(), PRECISE) == profile_probability::always());
  EXPECT(to_gcc(BranchProbability::zero()) == profile_probability::guessed_never());
  EXPECT(to_gcc(BranchProbability::even(), GUESSED_LOCAL).verify());
  EXPECT(to_gcc(BranchProbability::from_weights(1, UINT64_MAX)).value() == 1);
  EXPECT(to_gcc(BranchProbability::from_weights(UINT64_MAX, 1)).value() == denominator - 1);
  EXPECT(to_gcc(BranchProbability::from_weights(1, 2)).value() == 44'739'243);
  for (int round = 0; round < 1000; ++round) {
    const profile_probability host_value(static_cast<std::uint32_t>(random.below(denominator + 1)),
                                         ADJUSTED);
    EXPECT(from_gcc(host_value)->bits() == std::uint64_t{host_value.value()} << 36);
    EXPECT(to_gcc(*from_gcc(host_value), ADJUSTED) == host_value);
  }
}

inline void check_counts() {
  using namespace blockfreq;
  const profile_count measured = profile_count::from_gcov_type(12);
  const profile_count local = measured.guessed_local();
  EXPECT(from_gcc(measured) == Count(12));
  EXPECT(!from_gcc(local) && !from_gcc(profile_count::uninitialized()));
  EXPECT(from_gcc(measured.global0()) == Count(0));
  EXPECT(to_gcc(Count(12), PRECISE) == measured);
  EXPECT(to_gcc(Count::largest()).value() == (std::uint64_t{1} << 60) - 2);

  EXPECT(from_gcc(local.apply_scale(1, 4), local) == BlockFrequency::fraction(1, 4));
  EXPECT(from_gcc(profile_count::zero(), local) == BlockFrequency::zero());
  EXPECT(!from_gcc(local, measured) && !from_gcc(measured, profile_count::zero()));
  EXPECT(!from_gcc(profile_count::uninitialized(), measured));
}

inline void check_reals(shapes::Random& random) {
  using namespace blockfreq;
  EXPECT(to_gcc(BlockFrequency(10)) == sreal(10) && to_gcc(Ratio()) == sreal(0));
  EXPECT(to_gcc(*Ratio::fraction(1, 3)) == sreal(715'827'883, -31));
  EXPECT(from_gcc<BlockFrequency>(sreal(3, -3)) == BlockFrequency::fraction(3, 8));
  EXPECT(from_gcc(sreal(0)) == Ratio::zero() && !from_gcc(sreal(-1)));
  EXPECT(from_gcc(sreal::max())->saturated() && from_gcc(sreal(1, 40'000))->saturated());
  EXPECT(!from_gcc(sreal(1, -40'000))->is_zero() && !from_gcc(sreal(1, -1'000'000))->is_zero());
  for (int round = 0; round < 1000; ++round) {
    const sreal host_value(static_cast<std::int64_t>(random.below(1U << 30)),
                           static_cast<int>(random.below(60'000)) - 30'000);
    EXPECT(to_gcc(*from_gcc(host_value)) == host_value);
  }
}
