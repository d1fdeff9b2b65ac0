// Compiles the solver of call graphs.
#include <blockfreq/detail/call_graph/entry_count_solver.hpp>
