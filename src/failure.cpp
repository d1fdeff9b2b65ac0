// Routes each failure to the C interface's trap, or else to `blockfreq::fail`.
#include "failure_trap.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

void fail(const char* message) {
  if (FailureTrap::is_active()) throw TrappedFailure{ShortText<448>::format("%s", message)};
  ::blockfreq::fail(message);
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
