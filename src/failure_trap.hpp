// Turns the library's failures into exceptions, for the C interface.
#pragma once

#include <blockfreq/failure.hpp>

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The exception that a failure throws under a FailureTrap.
struct TrappedFailure {
  ShortText<448> message;
};

/// While one exists, a failure on its thread throws TrappedFailure and does not reach
/// `blockfreq::fail`.
class FailureTrap {
 public:
  FailureTrap() noexcept { ++active_count; }
  ~FailureTrap() { --active_count; }
  FailureTrap(const FailureTrap&) = delete;
  FailureTrap& operator=(const FailureTrap&) = delete;

  static bool is_active() noexcept { return active_count != 0; }

 private:
  static inline thread_local unsigned active_count = 0;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
