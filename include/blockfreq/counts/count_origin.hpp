// How a set of counts was obtained.
#pragma once

#include <cstdint>

#include "../detail/support/config.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// Whether counts were measured or inferred.
enum class CountOrigin : std::uint8_t {
  measured,         ///< Counters determine every count exactly.
  measured_blocks,  ///< Block counts are exact; edges that could not be split are inferred.
  repaired,         ///< The counters contradicted each other or saturated; counts are inferred.
  sampled,          ///< Counts are inferred from samples.
};

BLOCKFREQ_END_NAMESPACE
