// Distinguishes a block from another that has, or once had, the same number.
#pragma once

#include <cstdint>

#include "../../support/config.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::llvm_ir {

/// A value for the trait `epoch`. Every function numbers its blocks from 0, so the function is part
/// of it: a block of another one, or of none, is then unknown too.
inline std::uint64_t make_epoch(const void* function, std::uint64_t renumbering_count) {
  // Odd, so that one function's epochs all differ; large, so that they collide with no address.
  constexpr std::uint64_t stride = 0x9E3779B97F4A7C15;
  return reinterpret_cast<std::uintptr_t>(function) + renumbering_count * stride;
}

}  // namespace detail::llvm_ir
BLOCKFREQ_END_NAMESPACE
