// The one iterator of the adapters. Each of their ranges supplies only a cursor.
#pragma once

#include <cstddef>
#include <utility>

#include "../support/config.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

struct CursorEnd {};

/// Iterates with a `Cursor`, which has `bool is_done()`, `get()` and `void advance()`.
template <class Cursor>
class CursorIterator {
 public:
  BLOCKFREQ_INLINE explicit CursorIterator(Cursor cursor) : cursor_(std::move(cursor)) {}

  BLOCKFREQ_INLINE decltype(auto) operator*() const { return cursor_.get(); }
  BLOCKFREQ_INLINE CursorIterator& operator++() {
    cursor_.advance();
    return *this;
  }
  /// Skips `count` elements in constant time, if the cursor has `skip(count)`.
  template <class Skipping = Cursor, class = decltype(&Skipping::skip)>
  CursorIterator operator+(std::ptrdiff_t count) const {
    CursorIterator result = *this;
    result.cursor_.skip(static_cast<unsigned>(count));
    return result;
  }
  BLOCKFREQ_INLINE bool operator==(CursorEnd /*end*/) const { return cursor_.is_done(); }
  BLOCKFREQ_INLINE bool operator!=(CursorEnd /*end*/) const { return !cursor_.is_done(); }

 private:
  Cursor cursor_;
};

/// The elements from a cursor's position to its end. It has `size()` if the cursor has
/// `get_remaining_count()`.
template <class Cursor>
class CursorRange {
 public:
  BLOCKFREQ_INLINE explicit CursorRange(Cursor first) : first_(std::move(first)) {}

  BLOCKFREQ_INLINE CursorIterator<Cursor> begin() const { return CursorIterator<Cursor>(first_); }
  static CursorEnd end() { return {}; }

  template <class Sized = Cursor>
  auto size() const -> decltype(std::declval<const Sized&>().get_remaining_count()) {
    return first_.get_remaining_count();
  }

 private:
  Cursor first_;
};

/// Makes a range of `Derived`, which has `size()` and `operator[]`. An iterator refers to the
/// range.
template <class Derived>
class IndexedRange {
  struct Cursor {
    const Derived* range;
    unsigned index;

    bool is_done() const { return index == range->size(); }
    BLOCKFREQ_INLINE auto get() const { return (*range)[index]; }
    void advance() { ++index; }
    void skip(unsigned count) { index += count; }
  };

 public:
  CursorIterator<Cursor> begin() const { return CursorIterator<Cursor>({&get_derived(), 0}); }
  static CursorEnd end() { return {}; }
  bool empty() const { return get_derived().size() == 0; }

 private:
  friend Derived;
  IndexedRange() = default;
  const Derived& get_derived() const { return static_cast<const Derived&>(*this); }
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
