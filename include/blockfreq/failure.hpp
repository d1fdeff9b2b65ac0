// The single failure path for misuse of the API.
//
// Library code never calls `fail` directly. It calls a function in `detail::fault` that is named
// for the mistake and is not constexpr, so the same call is a readable error at compile time.
#pragma once

#include <cstddef>
#include <cstdio>
#include <cstdlib>

#include "detail/support/config.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// The default action of `fail`.
[[noreturn]] inline void print_and_abort(const char* message) {
  // The parentheses keep out the macros that GCC's system.h defines under these names.
  (std::fputs)("blockfreq: ", stderr);
  (std::fputs)(message, stderr);
  (std::fputs)("\n", stderr);
  (std::abort)();
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE

namespace blockfreq {

/// Reports a misuse of the API, in every build mode. By default it prints `message` and aborts. To
/// replace it, define BLOCKFREQ_CUSTOM_FAILURE in every translation unit and this function in one.
#if defined(BLOCKFREQ_CUSTOM_FAILURE) || defined(BLOCKFREQ_COMPILED)
[[noreturn]] void fail(const char* message);
#else
[[noreturn]] inline void fail(const char* message) { detail::print_and_abort(message); }
#endif

}  // namespace blockfreq

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

#if defined(BLOCKFREQ_COMPILED)
/// Hides `blockfreq::fail` from library code. It calls that function, except within a call of the C
/// interface, which returns a status instead.
[[noreturn]] void fail(const char* message);
#endif

/// Formatted text without heap allocation. Text past `Capacity` is truncated.
template <std::size_t Capacity>
struct ShortText {
  char text[Capacity];

  template <class... Arguments>
  static ShortText format(const char* pattern, Arguments... arguments) {
    ShortText result;
    (std::snprintf)(result.text, Capacity, pattern, arguments...);
    return result;
  }
};

/// The argument type of `%llu`; not every C library has `%zu`.
using Printed = unsigned long long;

/// Calls `fail` with a `printf`-style message.
template <class... Arguments>
[[noreturn]] BLOCKFREQ_NOINLINE void fail_with(const char* pattern, Arguments... arguments) {
  fail(ShortText<448>::format(pattern, arguments...).text);
}

/// A parameter of a public function, as a failure message names it.
struct Parameter {
  const char* function;
  const char* name;
};

/// Calls `fail` with a `printf`-style message about `parameter`.
template <class... Arguments>
[[noreturn]] BLOCKFREQ_NOINLINE void fail_for(Parameter parameter, const char* pattern,
                                              Arguments... arguments) {
  fail_with("%s: invalid `%s`: %s", parameter.function, parameter.name,
            ShortText<320>::format(pattern, arguments...).text);
}

namespace fault {
[[noreturn]] inline void assertion_failed(const char* condition, const char* file, int line) {
  fail_with("%s:%d: internal assertion failed: %s", file, line, condition);
}
}  // namespace fault

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
