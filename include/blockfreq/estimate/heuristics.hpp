// The kinds of evidence that `estimate` uses, and the table that gives each its strength.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "../detail/numeric/wide_float.hpp"
#include "../numbers.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// A kind of evidence about an edge.
enum class Heuristic : std::uint8_t {
  // From the shape: how often a loop repeats. These belong to all of its exits together.
  loop_exit,          ///< It leaves a loop.
  simple_loop_exit,   ///< The loop has one exit and no other branch, and is usually reached.
  guarded_loop_exit,  ///< The loop is entered with probability 2^-n; applies n times, at most 8.

  // From the shape: one branch.
  back_edge,    ///< It leads to the next iteration.
  loop_guard,   ///< It leads into a loop.
  far_exit,     ///< It leaves two loops or more at once.
  early_exit,   ///< It is the only way to one of the function's several exits.
  shared_exit,  ///< It leads to an exit that five blocks or more lead to.

  // From the host's hints: what lies ahead.
  cold,           ///< Code that is marked cold or unlikely.
  throws,         ///< An exception is thrown or handled.
  unreachable,    ///< The program aborts, or its behaviour is undefined.
  message,        ///< A string literal is passed to a call.
  returns_error,  ///< A negative constant is returned.

  // From the host's hints: what holds if the edge is taken.
  likely,          ///< The source marks it likely.
  equal_pointers,  ///< Two pointers are equal, or one is null.
  null_result,     ///< A call has returned a null pointer.
  zero,            ///< An integer is 0.
  negative,        ///< An integer is below 0, or at most 0.
  out_of_range,    ///< An integer lies beyond a large constant.

  // From the learned models.
  branch_model,      ///< The branch model prefers it to another edge.
  trip_count_model,  ///< It leaves a loop whose length the trip count model predicts.

  trip_count,  ///< It leaves a loop with a known trip count. It has no entry in the table.
};

namespace detail::fault {
[[noreturn]] inline void heuristic_not_in_table() {
  fail_for({"HeuristicTable", "heuristic"}, "%s",
           "`trip_count` has no entry, because trip counts come from the hints");
}
}  // namespace detail::fault

namespace detail {

struct HeuristicDefault {
  const char* name;
  unsigned parts_per_million;
};

/// In the order of `Heuristic`. The models are trained to correct these values, so train them again
/// after a change.
inline constexpr HeuristicDefault heuristic_defaults[] = {
    {"loop_exit", 125000},
    {"simple_loop_exit", 500000},
    {"guarded_loop_exit", 500000},
    {"back_edge", 550000},
    {"loop_guard", 500000},
    {"far_exit", 126000},
    {"early_exit", 301000},
    {"shared_exit", 413000},
    {"cold", 60000},
    {"throws", 200},
    {"unreachable", 200},
    {"message", 136000},
    {"returns_error", 84000},
    {"likely", 999000},
    {"equal_pointers", 436000},
    {"null_result", 197000},
    {"zero", 574000},
    {"negative", 319000},
    {"out_of_range", 299000},
    {"branch_model", 1000000},
    {"trip_count_model", 1000000},
};

struct HeuristicTableAccess;

}  // namespace detail

/// The enumerator's name.
[[nodiscard]] constexpr const char* name_of(Heuristic heuristic) noexcept {
  if (heuristic >= Heuristic::trip_count) return "trip_count";
  return detail::heuristic_defaults[static_cast<std::size_t>(heuristic)].name;
}

/// A set of heuristics, and a forward range of them in the order of their declaration.
class HeuristicSet {
 public:
  /// A forward iterator over the members.
  class Iterator {
   public:
    /// The types that `std::ranges` requires.
    using value_type = Heuristic;
    using difference_type = std::ptrdiff_t;

    constexpr Iterator() noexcept = default;
    /// The operations of a forward iterator.
    constexpr Heuristic operator*() const noexcept {
      return static_cast<Heuristic>(63 - detail::leading_zeros(remaining_ & (0U - remaining_)));
    }
    constexpr Iterator& operator++() noexcept {
      remaining_ &= remaining_ - 1;
      return *this;
    }
    constexpr Iterator operator++(int) noexcept {
      const Iterator previous = *this;
      ++*this;
      return previous;
    }
    constexpr bool operator==(Iterator other) const noexcept {
      return remaining_ == other.remaining_;
    }
    constexpr bool operator!=(Iterator other) const noexcept {
      return remaining_ != other.remaining_;
    }

   private:
    friend HeuristicSet;
    explicit constexpr Iterator(std::uint32_t remaining) noexcept : remaining_(remaining) {}
    std::uint32_t remaining_ = 0;
  };

  constexpr HeuristicSet() noexcept = default;
  /// The set of one member, or of several.
  constexpr HeuristicSet(Heuristic member) noexcept
      : bits_(std::uint32_t{1} << static_cast<unsigned>(member)) {}
  constexpr HeuristicSet(std::initializer_list<Heuristic> members) noexcept {
    for (const Heuristic member : members) *this |= member;
  }

  /// Whether the set has no member.
  [[nodiscard]] constexpr bool empty() const noexcept { return bits_ == 0; }
  /// Whether `heuristic` is a member.
  [[nodiscard]] constexpr bool contains(Heuristic heuristic) const noexcept {
    return !(*this & heuristic).empty();
  }
  /// The range of the members.
  [[nodiscard]] constexpr Iterator begin() const noexcept { return Iterator(bits_); }
  [[nodiscard]] constexpr Iterator end() const noexcept { return Iterator(0); }

  /// Union, intersection, difference and equality.
  constexpr HeuristicSet& operator|=(HeuristicSet other) noexcept {
    bits_ |= other.bits_;
    return *this;
  }
  friend constexpr HeuristicSet operator&(HeuristicSet a, HeuristicSet b) noexcept {
    a.bits_ &= b.bits_;
    return a;
  }
  friend constexpr HeuristicSet operator-(HeuristicSet a, HeuristicSet b) noexcept {
    a.bits_ &= ~b.bits_;
    return a;
  }
  friend constexpr bool operator==(HeuristicSet a, HeuristicSet b) noexcept {
    return a.bits_ == b.bits_;
  }
  friend constexpr bool operator!=(HeuristicSet a, HeuristicSet b) noexcept { return !(a == b); }

 private:
  std::uint32_t bits_ = 0;
};

/// For each heuristic, the chance that an edge is taken if that is all that is known of it and it
/// has one sibling. 1/2 disables a heuristic. The chances of `throws` and `unreachable` are totals
/// per function entry. That of a model scales its effect, from none at 1/2 to full at 1.
class HeuristicTable {
 public:
  /// The heuristics in the table are those below this number.
  static constexpr std::size_t size = static_cast<std::size_t>(Heuristic::trip_count);
  static_assert(size == sizeof detail::heuristic_defaults / sizeof(detail::HeuristicDefault));

  /// The defaults.
  constexpr HeuristicTable() noexcept {
    for (std::size_t row = 0; row < size; ++row) {
      const unsigned taken = detail::heuristic_defaults[row].parts_per_million;
      set(static_cast<Heuristic>(row), BranchProbability::from_weights(taken, 1000000 - taken));
    }
  }

  /// The chance of `heuristic`, which must not be `trip_count`.
  [[nodiscard]] constexpr BranchProbability operator[](Heuristic heuristic) const {
    return chances_[get_row(heuristic)];
  }

  /// Sets the chance of `heuristic`. Odds are finite, so 0 and 1 act as their nearest neighbours.
  constexpr void set(Heuristic heuristic, BranchProbability chance) {
    const auto to_positive = [](BranchProbability share) {
      return detail::WideFloat::of(share.is_zero() ? 1 : share.bits());
    };
    chances_[get_row(heuristic)] = chance;
    odds_[get_row(heuristic)] = to_positive(chance) / to_positive(chance.complement());
  }

 private:
  friend detail::HeuristicTableAccess;

  static constexpr std::size_t get_row(Heuristic heuristic) {
    if (heuristic >= Heuristic::trip_count) detail::fault::heuristic_not_in_table();
    return static_cast<std::size_t>(heuristic);
  }

  BranchProbability chances_[size]{};
  detail::WideFloat odds_[size]{};
};

/// The table that `estimate` uses by default.
inline constexpr HeuristicTable default_heuristics{};

namespace detail {

/// The estimator's access to a HeuristicTable.
struct HeuristicTableAccess {
  static constexpr std::int32_t full_model_strength = 256;

  static constexpr WideFloat get_odds(const HeuristicTable& table, Heuristic heuristic) {
    return table.odds_[static_cast<std::size_t>(heuristic)];
  }

  /// From 0 for a chance of at most 1/2 to `full_model_strength` for a chance of 1.
  static constexpr std::int32_t get_model_strength(const HeuristicTable& table, Heuristic model) {
    const std::uint64_t step = BranchProbability::even().bits() / full_model_strength;
    const auto steps = static_cast<std::int32_t>(table[model].bits() / step);
    return steps > full_model_strength ? steps - full_model_strength : 0;
  }
};

}  // namespace detail

BLOCKFREQ_END_NAMESPACE
