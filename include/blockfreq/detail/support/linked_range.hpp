// A forward range over a chain of indices.
#pragma once

#include <cstddef>
#include <utility>

#include "buffer.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// A view of `chain.get_value(index)` for each index from `first` on. `chain.get_next(index)` gives
/// the following one, or `no_index` after the last. `Chain` is default constructible.
template <class Chain>
class LinkedRange {
 public:
  class Iterator {
   public:
    using value_type = decltype(std::declval<Chain>().get_value(Index{}));
    using difference_type = std::ptrdiff_t;

    constexpr Iterator() = default;
    constexpr Iterator(Chain chain, Index index) : chain_(chain), index_(index) {}

    constexpr value_type operator*() const { return chain_.get_value(index_); }
    constexpr Iterator& operator++() { return *this = {chain_, chain_.get_next(index_)}; }
    constexpr Iterator operator++(int) {
      const Iterator previous = *this;
      ++*this;
      return previous;
    }
    constexpr bool operator==(const Iterator& other) const { return index_ == other.index_; }
    constexpr bool operator!=(const Iterator& other) const { return index_ != other.index_; }

   private:
    Chain chain_{};
    Index index_ = no_index;
  };

  constexpr LinkedRange(Chain chain, Index first) : chain_(chain), first_(first) {}

  constexpr Iterator begin() const { return {chain_, first_}; }
  constexpr Iterator end() const { return {chain_, no_index}; }

 private:
  Chain chain_;
  Index first_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
