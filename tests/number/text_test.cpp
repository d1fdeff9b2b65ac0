#include <doctest/doctest.h>

#include <blockfreq/io/hash.hpp>
#include <blockfreq/io/ostream.hpp>
#include <blockfreq/numbers.hpp>
#include <cstdint>
#include <cstdio>
#include <iomanip>
#include <sstream>
#include <string>
#include <unordered_set>

#include "samples.hpp"

using namespace blockfreq;

namespace {

template <class T>
std::string format_number(T value, int digits = NumberText::default_digits) {
  const NumberText written = to_text(value, digits);
  return {written.c_str(), written.size()};
}

}  // namespace

TEST_CASE("a frequency prints as printf's %g does") {
  samples::Random random(8);
  for (int i = 0; i < 20'000; ++i) {
    // An odd significand over at least 2^18 has too many decimals to be a tie.
    const auto exponent = static_cast<std::int64_t>(random.below(60)) - 30;
    const BlockFrequency value =
        *BlockFrequency::from_bits(samples::float_bits(exponent, (random.integer() >> 16) | 1));
    const int digits = 1 + i % 15;
    char expected[400];
    std::snprintf(expected, sizeof expected, "%.*g", digits, value.to_double());
    REQUIRE(format_number(value, digits) == expected);
  }
}

TEST_CASE("a frequency beyond double prints") {
  BlockFrequency huge = BlockFrequency::one();
  for (int i = 0; i < 40; ++i) huge *= 10'000'000'000;
  CHECK(format_number(huge) == "1e+400");
  CHECK(format_number(*ratio_of(BlockFrequency(25), huge)) == "2.5e-399");
  CHECK(huge.checked_to_double().clamped);
  CHECK(format_number(BlockFrequency::largest(), 3) == ">=7.08e+9863");
}

TEST_CASE("a probability prints as a percentage, and as 0% or 100% only if it is") {
  CHECK(format_number(0_percent) == "0%");
  CHECK(format_number(100_percent, 1) == "100%");
  CHECK(format_number(12.5_percent) == "12.5%");
  CHECK(format_number(probability<2, 3>) == "66.6667%");
  CHECK(format_number(50_percent, 1) == "50%");
  CHECK(format_number(BranchProbability::from_weights(1, UINT64_MAX)) == "1.0842e-17%");
  CHECK(format_number(BranchProbability::from_weights(UINT64_MAX, 1)) == "99.9999%");
}

TEST_CASE("integers print in full") {
  CHECK(format_number(Count(0)) == "0");
  CHECK(format_number(BlockFrequency::zero()) == "0");
  CHECK(format_number(Count(4'000'000'000), 2) == "4000000000");
  CHECK(format_number(Weight(UINT64_MAX)) == "18446744073709551615");
  CHECK(format_number(WeightSum() + UINT64_MAX + 1) == ">=18446744073709551615");
}

TEST_CASE("a number of digits out of range is clamped") {
  CHECK(format_number(ratio<1, 4>, -5) == "0.3");
  CHECK(format_number(Ratio(1'234'567'890'123'456), 99) == "1.23456789012346e+15");
}

TEST_CASE("a stream's precision and width apply") {
  std::ostringstream stream;
  stream << std::setprecision(3) << std::setw(7) << probability<1, 3> << ' ' << Count(1234);
  CHECK(stream.str() == "  33.3% 1234");
}

TEST_CASE("round values spread over a hash table that keeps only low bits") {
  std::unordered_set<std::size_t> buckets;
  for (int i = 1; i <= 256; ++i)
    buckets.insert(std::hash<BlockFrequency>()(BlockFrequency(i)) % 256);
  CHECK(buckets.size() > 128);
  CHECK(std::unordered_set{50_percent, BranchProbability::even(), 1_percent}.size() == 2);
}
