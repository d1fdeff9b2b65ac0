// The number types, to LLVM's and back.
#pragma once

#include <cmath>

#include "ir.hpp"
#include "support/shapes.hpp"

TEST_CASE("probabilities convert") {
  using HostNumber = llvm::BranchProbability;
  const std::uint32_t one = 1U << 31;
  CHECK(!from_llvm(HostNumber::getUnknown()));
  CHECK(!from_llvm(HostNumber::getRaw(one + 1)));
  CHECK(to_llvm(std::optional<BranchProbability>()).isUnknown());
  CHECK(to_llvm(probability<1, 3>).getNumerator() == 715827883);
  CHECK(to_llvm(probability<2, 3>).getNumerator() == 1431655765);
  const BranchProbability smallest = *BranchProbability::from_bits(1);
  CHECK(to_llvm(smallest).getNumerator() == 1);
  CHECK(to_llvm(smallest.complement()).getNumerator() == one - 1);

  shapes::Random random(1);
  for (int i = 0; i < 1000; ++i) {
    const auto numerator = static_cast<std::uint32_t>(
        std::min<std::uint64_t>(random.draw_unconstrained_weight(), one));
    const auto converted = from_llvm(HostNumber::getRaw(numerator));
    REQUIRE(converted->to_double() == std::ldexp(numerator, -31));
    REQUIRE(to_llvm(converted).getNumerator() == numerator);
  }
}

TEST_CASE("frequencies convert on the scale of an entry") {
  using HostNumber = llvm::BlockFrequency;
  CHECK(from_llvm(HostNumber(20), HostNumber(8))->to_double() == 2.5);
  CHECK(!from_llvm(HostNumber(20), HostNumber(0)));
  const auto scaled = [](double frequency, std::uint64_t entry) {
    return to_llvm(*BlockFrequency::from_double(frequency), HostNumber(entry)).getFrequency();
  };
  CHECK(scaled(2.5, 8) == 20);
  CHECK(scaled(0.7, 8) == 6);
  CHECK(scaled(1e-30, 8) == 1);
  CHECK(scaled(1e30, 8) == UINT64_MAX);
  CHECK(scaled(0, 8) == 0);
  CHECK(scaled(1, 0) == 0);
}

TEST_CASE("scaled numbers convert") {
  using HostNumber = llvm::ScaledNumber<std::uint64_t>;
  CHECK(from_llvm(llvm::ScaledNumber<std::uint32_t>(3, -2)).to_double() == 0.75);
  CHECK(from_llvm(HostNumber(UINT64_MAX, 0)).to_double() == std::ldexp(1, 64));

  shapes::Random random(2);
  for (int i = 0; i < 1000; ++i) {
    const int scale = i < 100 ? -16382 : static_cast<int>(random.below(32766)) - 16382;
    const HostNumber host_value(random.draw_unconstrained_weight() >> 15,
                                static_cast<std::int16_t>(scale));
    REQUIRE(to_llvm(from_llvm(host_value)).compare(host_value) == 0);
  }
  const Ratio large = from_llvm(HostNumber(1, 16000));
  CHECK(to_llvm(large * large).isLargest());
  CHECK(to_llvm(Ratio::one() / large / large).compare(HostNumber(1, -16382)) == 0);
}

TEST_CASE("counts convert") {
  CHECK(from_llvm(llvm::Function::ProfileCount(7, llvm::Function::PCT_Real)) == Count(7));
  CHECK(to_llvm(Count(7)).getCount() == 7);
  CHECK(!to_llvm(Count(7)).isSynthetic());
  CHECK(to_llvm(Count(7), llvm::Function::PCT_Synthetic).isSynthetic());
}
