// standard: c++20
#include <blockfreq/numbers.hpp>

using namespace blockfreq;

template <class T>
void use(T);

void run_time_code() {
#if CASE == 1  // error: probability_is_not_between_0_and_1
  use(BranchProbability(3, 2));
#else
  use(BranchProbability(2, 3));
#endif
}
