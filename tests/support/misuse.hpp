// In tests, `blockfreq::fail` throws, so that its message can be checked.
#pragma once

#include <doctest/doctest.h>

#include <stdexcept>

struct Misuse : std::logic_error {
  using std::logic_error::logic_error;
};

#define CHECK_MISUSE(expression, message) \
  CHECK_THROWS_WITH_AS(static_cast<void>(expression), doctest::Contains(message), Misuse)
