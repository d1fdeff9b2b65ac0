// A C++17 program that instantiates and runs every public template. It prints checksums that CI
// compares between compilers, flags and targets, and fails by itself if constant evaluation and run
// time disagree.
#include <cstdint>
#include <cstdio>

#include "arithmetic_checksum.hpp"
#include "counts_checksum.hpp"
#include "program_checksum.hpp"
#include "propagation_checksum.hpp"
#include "public_templates.hpp"
#include "update_checksum.hpp"

namespace {

/// Keeps the optimiser from doing the run-time half while compiling.
std::uint64_t hide_from_optimizer(std::uint64_t seed) {
  const volatile std::uint64_t hidden = seed;
  return hidden;
}

void print_checksum(const char* name, std::uint64_t checksum) {
  std::printf("%016llx %s\n", static_cast<unsigned long long>(checksum), name);
}

/// Each seed is a separate evaluation, to stay within the compilers' default step limits.
template <std::uint64_t... Seeds>
void compare_constant_evaluation() {
  constexpr std::uint64_t sums[] = {
      std::integral_constant<std::uint64_t, arithmetic::hash_random_operands(Seeds, 3)>::value...};
  const std::uint64_t* sum = sums;
  for (const std::uint64_t seed : {Seeds...}) {
    require(*sum++ == arithmetic::hash_random_operands(hide_from_optimizer(seed), 3),
            "constant arithmetic agrees");
  }
#if defined(__cpp_constexpr_dynamic_alloc) && !defined(BLOCKFREQ_COMPILED)
  constexpr propagation::Summary sparse = propagation::hash_small_graphs(1, 6);
  constexpr propagation::Summary dense = propagation::hash_dense_graph(1, 10);
  static_assert(sparse.endless);
  require(sparse.checksum == propagation::hash_small_graphs(hide_from_optimizer(1), 6).checksum &&
              dense.checksum == propagation::hash_dense_graph(hide_from_optimizer(1), 10).checksum,
          "constant propagation agrees");
#endif
}

}  // namespace

int main() {
  compare_constant_evaluation<1, 2, 3, 4>();
  print_checksum("arithmetic on boundary values", arithmetic::hash_boundary_operands());
  print_checksum("arithmetic on random values",
                 arithmetic::hash_random_operands(hide_from_optimizer(5), 5000));

  const propagation::Summary sparse = propagation::hash_small_graphs(hide_from_optimizer(6), 2000);
  require(sparse.endless, "some small graph is endless");
  print_checksum("small graphs", sparse.checksum);
  print_checksum("estimated graphs",
                 propagation::hash_estimated_graphs(hide_from_optimizer(9), 500));
  print_checksum("a dense graph",
                 propagation::hash_dense_graph(hide_from_optimizer(7), 40).checksum);
  const propagation::Summary iterated = propagation::hash_iterated_graph(hide_from_optimizer(8));
  require(iterated.approximate, "the large graph is iterated");
  print_checksum("an iterated graph", iterated.checksum);
  print_checksum("update rules", updates::hash_rules(hide_from_optimizer(10), 12));
  print_checksum("layouts", propagation::hash_layouts(hide_from_optimizer(12), 40));
  print_checksum("call graphs", programs::hash_call_graphs(hide_from_optimizer(11), 60));
  print_checksum("counts", counts::hash_counts(hide_from_optimizer(12), 40));
  public_templates::run_all();
}
