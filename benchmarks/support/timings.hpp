// The timing method of all benchmarks, and the collection of their results.
//
// A compiler analyses a function once, between other work. Repeating one input in a tight loop lets
// the branch predictor memorise it, so each pass of ours alternates with a pass of the peer. Noise
// only ever adds time, so each side's fastest pass counts.
#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>
#include <limits>
#include <map>
#include <string>
#include <vector>

/// The CPU time of `work()` in nanoseconds, which leaves out the time of other processes.
double time_pass(auto&& work) {
  const auto get_cpu_time = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  };
  const auto start = get_cpu_time();
  work();
  return static_cast<double>((get_cpu_time() - start).count());
}

/// Runs the iterations of `state` as one pass of `peer()` and then one of `ours()`, and reports
/// each side's fastest pass to `Timings`.
void alternate_passes(benchmark::State& state, auto&& ours, auto&& peer) {
  double our_time = std::numeric_limits<double>::infinity();
  double peer_time = our_time;
  for ([[maybe_unused]] auto iteration : state) {
    peer_time = std::min(peer_time, time_pass(peer));
    our_time = std::min(our_time, time_pass(ours));
  }
  state.counters["ours"] = our_time;
  state.counters["peer"] = peer_time;
}

/// Keeps the least time of each benchmark over its repetitions. A time is in nanoseconds per
/// iteration, or NaN if the benchmark did not run.
class Timings : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      Times& times = times_[run.run_name.function_name];
      const bool has_peer = run.counters.contains("peer");
      times.ours = std::fmin(times.ours,
                             has_peer ? run.counters.at("ours").value : run.GetAdjustedCPUTime());
      if (has_peer) times.peer = std::fmin(times.peer, run.counters.at("peer").value);
    }
  }

  double nanoseconds(const std::string& name) const { return get_times(name).ours; }

  /// The time of the peer in a benchmark that used `alternate_passes`.
  double peer_nanoseconds(const std::string& name) const { return get_times(name).peer; }

  /// The peer's time over ours.
  double get_speedup(const std::string& name) const {
    return peer_nanoseconds(name) / nanoseconds(name);
  }

 private:
  struct Times {
    double ours = std::numeric_limits<double>::quiet_NaN();
    double peer = std::numeric_limits<double>::quiet_NaN();
  };

  Times get_times(const std::string& name) const {
    return times_.contains(name) ? times_.at(name) : Times{};
  }

  std::map<std::string, Times> times_;
};
