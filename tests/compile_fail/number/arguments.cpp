// Negative and floating arguments, and other misuse in a constant expression.
#include <blockfreq/numbers.hpp>

using namespace blockfreq;

#if CASE == 1  // error: negative_weight
constexpr auto taken = BranchProbability::from_weights(-1, 1);
#else
constexpr auto taken = BranchProbability::from_weights(1, 1);
#endif

#if CASE == 2  // error: negative_count
constexpr Count calls(-1);
#else
constexpr Count calls(1);
#endif

#if CASE == 3  // error: negative_argument
constexpr Count scaled = Count(5) * -2;
#else
constexpr Count scaled = Count(5) * 2;
#endif

#if CASE == 4  // error: zeroth_root
constexpr auto root = BranchProbability::even().root(0);
#else
constexpr auto root = BranchProbability::even().root(1);
#endif

#if CASE == 5  // error: FloatingPointIsNotAWeight
const auto likely = BranchProbability::from_weights(0.9, 0.1);
#else
const auto likely = BranchProbability::from_weights(9, 1);
#endif

#if CASE == 6  // error: FloatingPointIsNotAWeight
const auto fit = [](int (&out)[2], const float (&in)[2]) { fit_weights(in, out); };
#else
const auto fit = [](int (&out)[2], const long (&in)[2]) { fit_weights(in, out); };
#endif

#if CASE == 7  // error: FloatingPointIsNotAnInteger
const Count executions(2.5);
#else
const Count executions(2);
#endif
