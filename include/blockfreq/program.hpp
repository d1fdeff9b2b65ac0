// Whole programs: entry counts from a call graph, and what is hot or cold across functions.
#pragma once

#include "program/call_graph.hpp"
#include "program/count_summary.hpp"
#include "program/entry_count.hpp"
#include "program/hotness.hpp"
#include "program/program_counts.hpp"
#include "propagate.hpp"
