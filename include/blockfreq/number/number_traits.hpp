// The compile-time predicates that constrain the templates on numbers.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../detail/support/config.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

class BlockFrequency;
class BranchProbability;
class Count;
class Ratio;
class Weight;
class WeightSum;

namespace number_traits {

/// Whether `T` is a built-in integer type of at most 64 bits, other than `bool`.
template <class T>
inline constexpr bool is_integer =
    std::is_integral_v<T> && !std::is_same_v<T, bool> &&
    sizeof(std::conditional_t<std::is_integral_v<T>, T, char>) <= sizeof(std::uint64_t);

/// Whether `T` measures executions: `BlockFrequency` or `Count`.
template <class T>
inline constexpr bool has_unit = std::is_same_v<T, BlockFrequency> || std::is_same_v<T, Count>;

/// Whether `T` is a dimensionless factor: `BranchProbability`, `Ratio` or an integer.
template <class T>
inline constexpr bool is_factor =
    std::is_same_v<T, BranchProbability> || std::is_same_v<T, Ratio> || is_integer<T>;

/// Whether `T` has arithmetic: `BranchProbability`, `Ratio`, `BlockFrequency` or `Count`.
template <class T>
inline constexpr bool is_quantity = has_unit<T> || (is_factor<T> && !is_integer<T>);

/// Whether `T`, ignoring `const` and references, is a quantity, `Weight` or `WeightSum`.
template <class T>
inline constexpr bool is_number =
    is_quantity<std::decay_t<T>> || std::is_same_v<std::decay_t<T>, Weight> ||
    std::is_same_v<std::decay_t<T>, WeightSum>;

/// Whether `T` is a quantity with evenly spaced values: `BranchProbability` or `Count`.
template <class T>
inline constexpr bool is_fixed_point =
    std::is_same_v<T, BranchProbability> || std::is_same_v<T, Count>;

/// Whether a `T` can be multiplied and divided by a `By`, giving a `T`. Every factor scales every
/// quantity, except that a ratio does not scale a probability. A frequency also scales a count.
template <class T, class By>
inline constexpr bool can_scale =
    (is_quantity<T> && is_factor<By> &&
     !(std::is_same_v<T, BranchProbability> && std::is_same_v<By, Ratio>)) ||
    (std::is_same_v<T, Count> && std::is_same_v<By, BlockFrequency>);

// Template arguments of the deleted constructors, so that the compiler's error shows them.
struct FloatingPointIsNotAWeight;
struct FloatingPointIsNotAnInteger;

/// Enables a template if `Condition` holds.
template <bool Condition>
using Require = std::enable_if_t<Condition, int>;

}  // namespace number_traits

namespace detail {
using namespace number_traits;
}  // namespace detail

BLOCKFREQ_END_NAMESPACE
