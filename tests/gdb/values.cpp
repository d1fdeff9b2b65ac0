// The program that check.py inspects in GDB.
#include <array>
#include <blockfreq/blockfreq.hpp>
#include <blockfreq/program.hpp>
#include <cstdint>
#include <cstring>
#include <iostream>
#include <iterator>
#include <optional>
#include <random>
#include <type_traits>

using namespace blockfreq;

using FrequencyAlias = BlockFrequency;
using ConstFrequencyAlias = const FrequencyAlias;
struct Trips : Count {
  using Count::Count;
};
namespace host::blockfreq {
struct Count {
  int own = 7;
};
}  // namespace host::blockfreq

constexpr auto eighth = BranchProbability::from_weights(1, 7);
constexpr Ratio huge = *Ratio::from_bits(std::uint64_t{0x8000 + 2000} << 48);

struct Named {
  BranchProbability probability = eighth;
  BranchProbability never = BranchProbability::zero();
  BranchProbability always = BranchProbability::one();
  BranchProbability nearly_always = BranchProbability::from_weights(UINT64_MAX, 1);
  Weight weight = UINT64_MAX;
  WeightSum sum = WeightSum{} + 3U + 4U;
  WeightSum saturated_sum = WeightSum{} + UINT64_MAX + 1U;
  Count count{1234567890123};
  Count saturated_count = Count::largest();
  BlockFrequency frequency = *BlockFrequency::fraction(10, 3);
  BlockFrequency saturated_frequency = BlockFrequency::largest();
  Ratio two_to_the_2000 = huge;
  Ratio two_to_the_minus_2000 = Ratio::one() / huge;
  Rated<Count> rated{Count(5), Quality::measured};
  Rated<BranchProbability> guessed{eighth, Quality::guessed};
  Checked<Count> clamped = checked_subtract(Count(1), Count(2));
  Checked<Count> unclamped = checked_subtract(Count(2), Count(1));
  Checked<std::uint64_t> checked_integer = eighth.checked_scale_by_inverse(2);
  SplitCondition split{eighth, BranchProbability::even()};
  WeightFit fit{Ratio(2), true};
  NumberText text = to_text(eighth);

  ConstFrequencyAlias aliased{10};
  volatile Count volatile_count{3};
  const BranchProbability& reference = probability;
  ConstFrequencyAlias& aliased_reference = aliased;
  Rated<Count>&& rvalue_reference = static_cast<Rated<Count>&&>(rated);
  const Count* pointer = &count;
  Weight array[2] = {1, 2};
  std::optional<Ratio> present = Ratio::fraction(9, 5);
  std::array<Count, 2> counts{Count(1), Count(2)};
  Trips derived{4};
  host::blockfreq::Count same_name;
};

Named named;

// Block 1 is erased, and block 2 loops.
Profile<Graph> make_loop_profile() {
  Graph graph;
  const auto entry = graph.add_block();
  const auto erased = graph.add_block();
  const auto loop = graph.add_block();
  const auto done = graph.add_block();
  graph.add_edge(entry, loop, 1);
  graph.add_edge(loop, loop, 7);
  graph.add_edge(loop, done, 3);
  graph.erase_block(erased);
  return propagate(graph);
}

Profile<Graph> make_stale_profile() {
  Graph graph;
  const auto loop = graph.add_block();
  graph.add_edge(loop, loop, 1);
  graph.add_edge(loop, graph.add_block(), 1);
  auto profile = propagate(graph);
  static_cast<void>(set_weights(graph, profile, loop, {9, 1}));
  return profile;
}

EntryCount get_entry_count(int function) {
  CallGraph<int> graph;
  graph.add_root(0, Count(10));
  graph.add_call(0, 1, BlockFrequency::fraction(1, 4));
  graph.add_root(1, std::nullopt);
  graph.add_root(2, Count(1));
  graph.add_call(2, 2, BlockFrequency(1));
  Options options;
  options.recursion_visits = 4096;
  return count_entries(graph, options).entries(function);
}

struct Results {
  Profile<Graph> profile = make_loop_profile();
  Profile<Graph> stale = make_stale_profile();
  Profile<Graph> empty = propagate(Graph());
  EntryCount measured = Count(1234567890123);
  EntryCount never = Count(0);
  EntryCount no_data;
  EntryCount lower_bound = get_entry_count(1);
  EntryCount capped = get_entry_count(2);
};

const Results* volatile results = nullptr;
alignas(Named) unsigned char all_ones[sizeof(Named)];
std::uint64_t only_one = 1;

// Random values of every size, and the values nearest to a tie in the last printed digit.
template <class T>
struct Samples {
  static constexpr int size = 300;
  T values[size];

  void fill(const char* name) {
    std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable
    for (int filled = 0; filled < size;) {
      std::optional<T> value = T::from_bits(random() >> (filled % 2 == 0 ? 0 : random() % 64));
      if constexpr (number_traits::is_quantity<T>) {
        if (filled % 3 == 0) value = make_near_tie(random);
      }
      if (value) values[filled++] = *value;
    }
    for (const int digits : {0, 1, 2, 6, 15, 99}) {
      std::cout << "to_text " << name << ' ' << digits;
      for (const T value : values) std::cout << ' ' << to_text(value, digits).c_str();
      std::cout << '\n' << std::flush;
    }
  }

  static std::optional<T> make_near_tie(std::mt19937_64& random) {
    const std::uint64_t ties[] = {95, 995, 25, 125, 9999995, 1000005, 1234565, 9999999999999995};
    auto value = static_cast<double>(ties[random() % std::size(ties)]);
    for (auto decimal_count = random() % 24; decimal_count > 0; --decimal_count) value /= 10;
    return T::from_double(value);
  }
};

Samples<BranchProbability> probabilities;
Samples<BlockFrequency> frequencies;
Samples<Ratio> ratios;
Samples<Count> counts;
Samples<Weight> weights;
Samples<WeightSum> sums;

void stop_here() { std::cout << std::flush; }
void stop_with_dead_values();

int main() {
  std::memset(all_ones, 0xFF, sizeof all_ones);
  probabilities.fill("probabilities");
  frequencies.fill("frequencies");
  ratios.fill("ratios");
  counts.fill("counts");
  weights.fill("weights");
  sums.fill("sums");
  const Results computed;
  results = &computed;
  stop_with_dead_values();
  results = nullptr;
}
