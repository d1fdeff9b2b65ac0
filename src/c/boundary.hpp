// Converts every error within a call of the C interface into a status and a message.
#pragma once

#include <blockfreq/blockfreq.h>

#include <blockfreq/failure.hpp>
#include <cstdio>
#include <new>

#include "../failure_trap.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::c_interface {

/// An error that the C interface itself detects.
struct CallError {
  blockfreq_status status;
  ShortText<448> message;
};

template <class... Arguments>
[[noreturn]] BLOCKFREQ_COLD void throw_error(blockfreq_status status, const char* pattern,
                                             Arguments... arguments) {
  throw CallError{status, ShortText<448>::format(pattern, arguments...)};
}

/// Returns `*pointer`, or throws an error that names `parameter` if `pointer` is null.
template <class T>
T& require_non_null(T* pointer, const char* parameter) {
  if (pointer == nullptr) throw_error(BLOCKFREQ_INVALID_ARGUMENT, "`%s` is null", parameter);
  return *pointer;
}

/// Runs `body()` on behalf of the C function `function`.
template <class Body>
blockfreq_status run_call(const char* function, blockfreq_error* error, Body body) noexcept {
  const auto report_error = [&](blockfreq_status status, const char* message) {
    if (error != nullptr) {
      std::snprintf(error->message, sizeof error->message, "%s: %s", function, message);
    }
    return status;
  };
  try {
    const FailureTrap trap;
    body();
    return BLOCKFREQ_OK;
  } catch (const CallError& caught) {
    return report_error(caught.status, caught.message.text);
  } catch (const TrappedFailure& caught) {
    return report_error(BLOCKFREQ_INVALID_ARGUMENT, caught.message.text);
  } catch (const std::bad_alloc&) {
    return report_error(BLOCKFREQ_OUT_OF_MEMORY, "the allocator is out of memory");
  }
}

}  // namespace detail::c_interface
BLOCKFREQ_END_NAMESPACE
