// Absolute execution counts.
#pragma once

#include <cstdint>
#include <optional>

#include "../detail/numeric/faults.hpp"
#include "integer_argument.hpp"
#include "number_base.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// An absolute number of executions, from 0 (the default) to 2^64 - 1, where it saturates. Results
/// round to the nearest integer, ties up.
class Count : public QuantityBase<Count> {
 public:
  constexpr Count() noexcept = default;

  /// A negative argument is a failure, and floating point does not compile.
  constexpr explicit Count(IntegerArgument executions) noexcept
      : QuantityBase(executions.get_bits()) {
    if (executions.is_negative()) detail::fault::negative_count(bits());
  }

  /// For unvalidated input: empty if `executions` is negative.
  [[nodiscard]] static constexpr std::optional<Count> from_integer(
      IntegerArgument executions) noexcept {
    return executions.is_negative() ? std::nullopt : from_bits(executions.get_bits());
  }

  /// The value as an integer.
  [[nodiscard]] constexpr std::uint64_t value() const noexcept { return bits(); }

  /// Whether the true count is 2^64 - 1 or more.
  [[nodiscard]] constexpr bool saturated() const noexcept { return *this == largest(); }
};

BLOCKFREQ_END_NAMESPACE
