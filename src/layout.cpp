// Compiles block layout.
#include <blockfreq/detail/layout/solve_layout.hpp>
