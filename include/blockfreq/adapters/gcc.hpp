// The library and its adapter for GCC's control-flow graphs. See docs/gcc.md.
#pragma once

#include "../blockfreq.hpp"
#include "gcc/function.hpp"
#include "gcc/numbers.hpp"
#include "gcc/write_back.hpp"
