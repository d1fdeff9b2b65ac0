// The settings of a propagation.
#pragma once

#include <cstdint>

#include "allocator.hpp"
#include "workspace.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// The settings of `propagate`, `estimate` and `count_entries`. Each reads those that apply to it.
struct Options {
  /// How often the entry blocks of an endless region run, together, per entry into it. At least 1.
  std::uint64_t endless_visits = 4096;

  /// Counts a zero among positive weights as 2^-32 instead of never, so that cold code is ranked.
  bool zero_is_rare = false;

  /// How many operations may go into eliminating irreducible regions; each 2^23 edges add as many
  /// again. A region that would need more is iterated. If that proves a relative error below
  /// 1e-6, its blocks are marked approximate; if not, `work_limit` applies.
  std::uint64_t work_budget = std::uint64_t{1} << 29;

  /// Supplies the profile, and temporary memory beyond that of the workspace.
  Allocator allocator{};

  /// Temporary memory to reuse from call to call, or null.
  Workspace* workspace = nullptr;

  /// For `count_entries`: how often a function whose recursion would never end runs per call from
  /// outside that recursion. At least 1; it is clamped to the range from 2 to 2^32.
  std::uint64_t recursion_visits = 4;

  /// How many more operations may go into eliminating regions on which iteration proves no bound
  /// below 1e-6, or would be slower. The default is about a minute of work. Past it,
  /// `try_propagate` returns `work_limit_exceeded`, and `propagate` fails.
  std::uint64_t work_limit = std::uint64_t{1} << 33;

  /// Past `work_limit`, returns the iterated frequencies instead of an error. The profile's
  /// `error_bound()` is then large or empty.
  bool allow_unbounded_error = false;
};

BLOCKFREQ_END_NAMESPACE
