// What the parts of checksum.cpp share.
#pragma once

#include <blockfreq/numbers.hpp>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>

/// Exits with status 1 unless `condition` holds. These programs also build without exceptions.
inline void require(bool condition, const char* description) {
  if (condition) return;
  std::fprintf(stderr, "check failed: %s\n", description);
  std::exit(1);
}

/// A hash of a sequence of results that does not depend on the host's byte order or word size.
class Checksum {
 public:
  constexpr std::uint64_t value() const { return state_; }

  template <class... Results>
  constexpr void add(const Results&... results) {
    (add_one(results), ...);
  }

 private:
  constexpr void add_one(std::uint64_t bits) {
    state_ = (state_ ^ bits) * 0x9E3779B97F4A7C15 + 1;
    state_ ^= state_ >> 29;
  }

  template <class T>
  constexpr auto add_one(T number) -> decltype(void(number.bits())) {
    add_one(number.bits());
  }

  template <class T>
  constexpr void add_one(const std::optional<T>& result) {
    add(result.has_value(), result.value_or(T()));
  }

  template <class T>
  constexpr void add_one(blockfreq::Checked<T> result) {
    add(result.value, result.clamped);
  }

  constexpr void add_one(blockfreq::WeightFit fit) { add(fit.error, fit.clamped); }
  constexpr void add_one(blockfreq::SplitCondition split) { add(split.first, split.second); }

  constexpr void add_one(const blockfreq::NumberText& text) {
    for (const char* next = text.c_str(); *next != '\0'; ++next) add(static_cast<unsigned>(*next));
  }

  std::uint64_t state_ = 0;
};
