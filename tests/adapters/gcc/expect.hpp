// GCC's headers, and a check that fails the compilation.
#pragma once

// These come before the standard headers and ours, where the example plugin has them after.
// clang-format off
#include <gcc-plugin.h>
#include <diagnostic-core.h>
#include <tree.h>
#include <tree-pass.h>
// clang-format on

inline void check_condition(bool condition, const char* text, const char* file, int line) {
  if (condition) return;
  fatal_error(UNKNOWN_LOCATION, "%s:%d: %s fails in %s before %s", file, line, text,
              function_name(cfun), current_pass == nullptr ? "any pass" : current_pass->name);
}

#define EXPECT(...) \
  check_condition(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
