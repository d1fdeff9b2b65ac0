// Compiles the solver.
#include <blockfreq/detail/propagate/solver_stages.hpp>
