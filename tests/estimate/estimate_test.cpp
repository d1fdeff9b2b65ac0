// `estimate`. The cases share a unit, because each compiles the solver.
#include "graph_cases.hpp"
#include "heuristic_cases.hpp"
#include "loop_cases.hpp"
#include "property_cases.hpp"
