// Host-independent descriptions of a block's instructions, which a host passes to `Hints`.
#pragma once

#include <cstdint>

#include "../detail/support/config.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// The condition `left predicate right` of a branch. Successor 0 is taken if it holds. A test of a
/// Boolean value is `value != 0`. For a switch, only `type` and `left` are used.
struct Comparison {
  /// The comparison operator.
  enum class Predicate : std::uint8_t {
    equal,             ///< `==`
    not_equal,         ///< `!=`
    less,              ///< `<`
    less_or_equal,     ///< `<=`
    greater,           ///< `>`
    greater_or_equal,  ///< `>=`
  };

  /// The type of the operands.
  enum class Type : std::uint8_t {
    integer,         ///< An integer of 9 to 32 bits.
    wide_integer,    ///< An integer of more than 32 bits.
    byte,            ///< An integer of 2 to 8 bits.
    boolean,         ///< A Boolean value.
    pointer,         ///< A pointer or a reference.
    floating_point,  ///< A floating-point number.
  };

  /// What defines an operand, looking through conversions.
  enum class Operand : std::uint8_t {
    other,               ///< None of the following, or unknown.
    constant,            ///< An integer, null or floating-point constant.
    parameter,           ///< A parameter of the function.
    load,                ///< A load from memory, other than from a global variable.
    global,              ///< A load from a global variable.
    call_result,         ///< The result of a call.
    induction_variable,  ///< A variable that a loop increments, before or after the increment.
    merge,               ///< Any other phi, or a conditional move.
    bit_mask,            ///< A bitwise AND.
    arithmetic,          ///< Any other arithmetic or bitwise operation.
  };

  /// How the comparison is combined with others in a condition that is evaluated without branches.
  enum class Combination : std::uint8_t {
    none,         ///< It is the whole condition.
    conjunction,  ///< It is an operand of AND.
    disjunction,  ///< It is an operand of OR.
  };

  /// The operator.
  Predicate predicate = Predicate::equal;
  /// The type of both operands.
  Type type = Type::integer;
  /// Whether an ordering of integers is signed.
  bool is_signed = false;
  /// The operands. A constant operand belongs on the right.
  Operand left = Operand::other;
  Operand right = Operand::other;
  /// Whether the branch also depends on other comparisons.
  Combination combination = Combination::none;
  /// The value of `right` if that is a constant, sign-extended. Null is 0.
  std::int64_t constant = 0;
  /// The increment of `left` if that is an induction variable, or 0 if it is unknown.
  std::int64_t step = 0;
};

/// The instructions of a block, without its terminator, phis and debug information.
struct InstructionCounts {
  /// All instructions, including those below.
  unsigned total = 0;
  /// Calls, including one that is the block's terminator.
  unsigned calls = 0;
  /// Reads of memory.
  unsigned loads = 0;
  /// Writes to memory.
  unsigned stores = 0;
};

BLOCKFREQ_END_NAMESPACE
