// The library and its adapter for LLVM IR. See docs/llvm.md.
#pragma once

#include "../blockfreq.hpp"
#include "llvm/entry_count.hpp"
#include "llvm/function.hpp"
#include "llvm/numbers.hpp"
#include "llvm/probability_info.hpp"
#include "llvm/write_counts.hpp"
#include "llvm/write_prof.hpp"
