// A positive number as a fixed-point base-2 logarithm.
//
// Inference divides and multiplies variances that span hundreds of binary orders of magnitude, but
// needs only four digits of them. As logarithms, a product or quotient is one integer addition, and
// a sum is one interpolated table lookup. The tables are computed with integers.
#pragma once

#include <algorithm>
#include <cstdint>

#include "../numeric/wide_float.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Samples of three functions, for linear interpolation.
struct LogTables {
  static constexpr int fraction_bits = 16;
  static constexpr int index_bits = 7;
  static constexpr int size = 1 << index_bits;
  static constexpr int sum_index_bits = 4;
  static constexpr int sum_size = 18 << sum_index_bits;

  /// log2(1 + i / size) * 2^16.
  std::int32_t logarithms[size + 1]{};
  /// 2^(i / size) * 2^30.
  std::uint32_t powers[size + 1]{};
  /// log2(1 + 2^(-i / 16)) * 2^16; the last two elements are 0.
  std::int32_t sums[sum_size + 2]{};

  constexpr LogTables() {
    constexpr std::uint64_t one = std::uint64_t{1} << 30;
    // 2^(1 / 128) * 2^63.
    constexpr std::uint64_t step_ratio = 0x80B1ED4FD999AB6C;
    std::uint64_t power = one << 30;
    for (int i = 0; i <= size; ++i) {
      logarithms[i] = compute_logarithm(one + (one >> index_bits) * static_cast<std::uint64_t>(i));
      powers[i] = static_cast<std::uint32_t>((power + one / 2) >> 30);
      power = multiply_wide(power << 1, step_ratio).high;
    }
    for (int i = 0; i < sum_size; ++i) {
      const int step = (i % (1 << sum_index_bits)) << (index_bits - sum_index_bits);
      sums[i] = compute_logarithm(one + (powers[size - step] >> (1 + (i >> sum_index_bits))));
    }
  }

  /// log2(value / 2^30) * 2^16 for a value from 2^30 to 2^31. Each squaring yields one bit.
  static constexpr std::int32_t compute_logarithm(std::uint64_t value) {
    std::int32_t bits = 0;
    for (int i = 0; i <= fraction_bits + 1; ++i) {
      const std::uint64_t bit = value >> 31;
      bits = 2 * bits + static_cast<std::int32_t>(bit);
      value = ((value >> bit) * (value >> bit)) >> 30;
    }
    return (bits + 1) / 2;
  }
};

inline constexpr LogTables log_tables{};

/// The value `2^(bits / 2^16)`. Each operation has a relative error below 2^-13. The caller keeps
/// values between 2^-4096 and 2^4096.
struct LogNumber {
  static constexpr std::int32_t unit = 1 << LogTables::fraction_bits;

  std::int32_t bits;

  static constexpr LogNumber power_of_two(int power) { return {power * unit}; }
  static constexpr LogNumber one() { return {0}; }
  /// The identity of addition: it is far below every value in use.
  static constexpr LogNumber zero() { return power_of_two(-8192); }

  /// The exponent of `value` is clamped to the range from -512 to 512.
  BLOCKFREQ_INLINE static LogNumber from_wide(WideFloat value) {
    const auto index = (value.significand >> (63 - LogTables::index_bits)) % LogTables::size;
    const auto offset =
        static_cast<std::int32_t>((value.significand >> (47 - LogTables::index_bits)) & 0xFFFF);
    const std::int32_t* const table = log_tables.logarithms + index;
    return {static_cast<std::int32_t>(std::clamp<std::int64_t>(value.exponent, -512, 512)) * unit +
            table[0] + (((table[1] - table[0]) * offset + 0x8000) >> 16)};
  }

  /// A `value` below 1 counts as 1.
  BLOCKFREQ_INLINE static LogNumber from_integer(std::int64_t value) {
    return from_wide(WideFloat::of(static_cast<std::uint64_t>(value < 1 ? 1 : value)));
  }

  WideFloat to_wide() const { return WideFloat::of(get_significand(), get_exponent() - 30); }

  /// Truncates. The value must be below 2^62.
  BLOCKFREQ_INLINE std::int64_t to_integer() const {
    return static_cast<std::int64_t>((get_significand() << 32) >>
                                     (std::min)(62 - get_exponent(), 63));
  }

  /// `value` times this number, truncated towards 0. The number must be below 2^16, and the
  /// magnitude of the product below 2^63.
  BLOCKFREQ_INLINE std::int64_t scale_integer(std::int64_t value) const {
    const auto magnitude = static_cast<std::uint64_t>(value < 0 ? -value : value);
    const Uint128 product = multiply_wide(magnitude, get_significand() << 32);
    // The result is `product / 2^(62 - exponent)`.
    const int shift = -2 - get_exponent();
    const auto result = static_cast<std::int64_t>(shift >= 0 ? product.high >> (std::min)(shift, 63)
                                                             : (product.high << -shift) |
                                                                   (product.low >> (64 + shift)));
    return value < 0 ? -result : result;
  }

  /// A faster `scale_integer` for a number below 1.
  BLOCKFREQ_INLINE std::int64_t scale_down(std::int64_t value) const {
    const std::uint64_t sign = 0 - (static_cast<std::uint64_t>(value) >> 63);
    const std::uint64_t magnitude = (static_cast<std::uint64_t>(value) ^ sign) - sign;
    const std::uint64_t result = multiply_wide(magnitude, get_significand() << 33).high >>
                                 (std::min)(-1 - get_exponent(), 63);
    return static_cast<std::int64_t>((result ^ sign) - sign);
  }

  LogNumber get_square_root() const { return {bits / 2}; }

  BLOCKFREQ_INLINE friend constexpr bool operator<(LogNumber a, LogNumber b) {
    return a.bits < b.bits;
  }
  BLOCKFREQ_INLINE friend constexpr LogNumber operator*(LogNumber a, LogNumber b) {
    return {a.bits + b.bits};
  }
  BLOCKFREQ_INLINE friend constexpr LogNumber operator/(LogNumber a, LogNumber b) {
    return {a.bits - b.bits};
  }

  BLOCKFREQ_INLINE friend LogNumber operator+(LogNumber a, LogNumber b) {
    constexpr int shift = LogTables::fraction_bits - LogTables::sum_index_bits;
    const std::int32_t larger = (std::max)(a.bits, b.bits);
    const std::int32_t gap =
        (std::min)(larger - (std::min)(a.bits, b.bits), LogTables::sum_size << shift);
    const std::int32_t* const table = log_tables.sums + (gap >> shift);
    return {larger + table[0] - (((table[0] - table[1]) * (gap & ((1 << shift) - 1))) >> shift)};
  }

 private:
  /// `bits` plus an offset that makes it non-negative, so that shifts round down on every host.
  BLOCKFREQ_INLINE std::uint32_t get_biased_bits() const {
    return static_cast<std::uint32_t>(bits) + 0x80000000U;
  }

  BLOCKFREQ_INLINE int get_exponent() const {
    return static_cast<int>(get_biased_bits() >> 16) - 0x8000;
  }

  /// From 2^30 up to 2^31.
  BLOCKFREQ_INLINE std::uint64_t get_significand() const {
    constexpr int shift = LogTables::fraction_bits - LogTables::index_bits;
    const std::uint32_t fraction = get_biased_bits() & 0xFFFF;
    const std::uint32_t* const table = log_tables.powers + (fraction >> shift);
    return table[0] + ((std::uint64_t{table[1] - table[0]} * (fraction % (1U << shift))) >> shift);
  }
};

/// The share of the second term in a sum of two. It stores the smaller of the two shares, so that
/// both keep their relative precision.
class SumShare {
 public:
  /// Adds `term` to `sum`, and returns its share of the new sum.
  BLOCKFREQ_INLINE static SumShare add_term(LogNumber& sum, LogNumber term) {
    const LogNumber old_sum = sum;
    sum = old_sum + term;
    SumShare share;
    share.bits_ = old_sum < term ? (sum / old_sum).bits : (term / sum).bits;
    return share;
  }

  /// The term's share of `total`.
  BLOCKFREQ_INLINE std::int64_t get_part(std::int64_t total) const {
    const std::int64_t part = LogNumber{bits_ < 0 ? bits_ : -bits_}.scale_down(total);
    return bits_ < 0 ? part : total - part;
  }

 private:
  /// The logarithm of the term's share if negative; else minus that of the other share.
  std::int32_t bits_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
