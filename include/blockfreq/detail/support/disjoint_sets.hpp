// Union-find.
#pragma once

#include <utility>

#include "scratch.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// A partition of the indices below a bound, with path halving. The lowest index of a set is its
/// representative.
class DisjointSets {
 public:
  DisjointSets(Scratch& scratch, Index element_count) : parents_(scratch, element_count) {
    for (Index element = 0; element < element_count; ++element) parents_[element] = element;
  }

  Index find_representative(Index element) {
    while (parents_[element] != element) element = parents_[element] = parents_[parents_[element]];
    return element;
  }

  /// Returns false if both elements were already in one set.
  bool merge_sets(Index first, Index second) {
    first = find_representative(first);
    second = find_representative(second);
    if (first > second) std::swap(first, second);
    parents_[second] = first;
    return first != second;
  }

 private:
  Temporary<Index> parents_;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
