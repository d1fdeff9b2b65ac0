// GCC's headers. They do not include their own dependencies, so the order matters.
#pragma once

// clang-format off
#include <gcc-plugin.h>
#include <sreal.h>
#include <tree.h>
#include <fold-const.h>
#include <stringpool.h>
#include <attribs.h>
#include <gimple.h>
#include <gimple-predict.h>
#include <gimple-iterator.h>
#include <rtl.h>
#include <cgraph.h>
// clang-format on
