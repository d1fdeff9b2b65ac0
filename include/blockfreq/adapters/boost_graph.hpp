// The library and its adapter for Boost.Graph. See docs/boost-graph.md.
#pragma once

#include "../blockfreq.hpp"
#include "boost_graph/view.hpp"
