// Compiles the estimator.
#include <blockfreq/detail/estimate/estimator.hpp>
