// The library and its adapter for LLVM's machine code. See docs/llvm.md.
#pragma once

#include "../blockfreq.hpp"
#include "llvm/entry_count.hpp"
#include "llvm/machine_function.hpp"
#include "llvm/numbers.hpp"
