// Reads and writes graphs as text, so that a host can dump a function and replay it. The format is
// described in docs/text-format.md.
#pragma once

#include "read_text.hpp"
#include "write_text.hpp"
