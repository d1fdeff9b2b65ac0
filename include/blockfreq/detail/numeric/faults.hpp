// The failures of the number types. In a constant expression, the compiler's error shows the name
// of the function.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../../failure.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::fault {

// In these three, `bits` is the negative value in two's complement.
[[noreturn]] inline void negative_argument(Parameter parameter, std::uint64_t bits) {
  fail_with("%s: `%s` is -%llu, expected at least 0", parameter.function, parameter.name,
            Printed{0 - bits});
}
[[noreturn]] inline void negative_weight(std::uint64_t bits) {
  negative_argument({"Weight", "weight"}, bits);
}
[[noreturn]] inline void negative_count(std::uint64_t bits) {
  negative_argument({"Count", "executions"}, bits);
}

[[noreturn]] inline void negative_weight(const char* function, std::size_t index,
                                         std::uint64_t bits) {
  fail_with("%s: `weights[%llu]` is -%llu, expected at least 0", function, Printed{index},
            Printed{0 - bits});
}

[[noreturn]] inline void zeroth_root() {
  fail("BranchProbability::root: `degree` is 0, expected at least 1");
}

/// Only a `consteval` constructor calls it, so the compiler's error shows the arguments.
[[noreturn]] inline void probability_is_not_between_0_and_1() {
  fail("BranchProbability: `numerator` / `denominator` is not between 0 and 1");
}

[[noreturn]] inline void weight_limit_is_zero(const char* function) {
  fail_with("%s: `limit` is 0, expected at least 1", function);
}

[[noreturn]] inline void output_has_wrong_size(const char* function, std::size_t size,
                                               std::size_t expected) {
  fail_with("%s: `out` has %llu element%s, expected %llu", function, Printed{size},
            size == 1 ? "" : "s", Printed{expected});
}

[[noreturn]] inline void weight_index_out_of_range(Parameter parameter, std::size_t index,
                                                   std::size_t size) {
  fail_with("%s: `%s` is %llu, but `weights` has %llu element%s", parameter.function,
            parameter.name, Printed{index}, Printed{size}, size == 1 ? "" : "s");
}

[[noreturn]] inline void edge_merged_with_itself(std::size_t index) {
  fail_with("merge_weights: `kept` and `removed` are both %llu, expected different edges",
            Printed{index});
}

}  // namespace detail::fault
BLOCKFREQ_END_NAMESPACE
