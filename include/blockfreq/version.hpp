// The library's version. Meson, CMake and pkg-config all take theirs from the first three macros.
#pragma once

// NOLINTBEGIN(modernize-macro-to-enum): #if cannot read an enum
#define BLOCKFREQ_VERSION_MAJOR 0
#define BLOCKFREQ_VERSION_MINOR 1
#define BLOCKFREQ_VERSION_PATCH 0
// NOLINTEND(modernize-macro-to-enum)

/// For comparisons: 10203 stands for 1.2.3.
#define BLOCKFREQ_VERSION \
  (BLOCKFREQ_VERSION_MAJOR * 10000 + BLOCKFREQ_VERSION_MINOR * 100 + BLOCKFREQ_VERSION_PATCH)
