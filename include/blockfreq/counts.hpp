// From counters or samples to counts that conserve flow. See docs/counts.md.
#pragma once

#include "counts/cfg_hash.hpp"
#include "counts/counter_placement.hpp"
#include "counts/counter_totals.hpp"
#include "counts/coverage.hpp"
#include "counts/flow_counts.hpp"
#include "counts/reconstruct_counts.hpp"
#include "counts/sampled_counts.hpp"
