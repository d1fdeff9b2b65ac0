// The number types are noexcept, so the exception that tests throw from `blockfreq::fail` ends the
// process. CHECK_FATAL runs the expression in a child process and checks the message there.
#pragma once

#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <exception>

#include "support/misuse.hpp"

template <class Action>
bool is_fatal_with_message(Action action, const char* message) {
  static const char* expected = nullptr;
  const pid_t child = fork();
  if (child == 0) {
    expected = message;
    std::set_terminate([] {
      try {
        throw;
      } catch (const Misuse& misuse) {
        std::_Exit(std::strstr(misuse.what(), expected) != nullptr ? 0 : 1);
      }
    });
    action();
    std::_Exit(1);
  }
  int status = 1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

#define CHECK_FATAL(expression, message) \
  CHECK(is_fatal_with_message([&] { static_cast<void>(expression); }, message))
