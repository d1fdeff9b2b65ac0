// Max-heaps that merge in amortised logarithmic time. They keep deep loop nests near-linear: what
// concerns a far outer loop is moved outward as a whole, never copied level by level.
#pragma once

#include <utility>

#include "scratch.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// A pool of heaps. A heap is the index of its top node, or `no_index` if it is empty.
///
/// `Item` has a `key`, and two hooks for data about a whole subtree: `merge_subtree_sum(other)`
/// when another subtree joins it, and `push_down_lazy_factor(left, right)` before its children are
/// read.
template <class Item>
class SkewHeaps {
 public:
  explicit BLOCKFREQ_CONSTEXPR20 SkewHeaps(Scratch& scratch) : pages_(scratch) {}
  SkewHeaps(const SkewHeaps&) = delete;
  SkewHeaps& operator=(const SkewHeaps&) = delete;

  BLOCKFREQ_CONSTEXPR20 ~SkewHeaps() {
    for (Node* const page : pages_) delete_array(pages_.source(), page, page_size);
  }

  constexpr Item& top(Index heap) { return at(heap).item; }

  BLOCKFREQ_NOINLINE BLOCKFREQ_CONSTEXPR20 void push(Index& heap, Item item) {
    Index node = free_list_;
    if (node != no_index) {
      free_list_ = at(node).left;
    } else if (node = size_++; node % page_size == 0) {
      pages_.push_back(nullptr);
      pages_.back() = new_array<Node>(pages_.source(), page_size);
    }
    at(node) = {item, no_index, no_index};
    merge(heap, node);
  }

  BLOCKFREQ_NOINLINE BLOCKFREQ_CONSTEXPR20 Item pop(Index& heap) {
    Node& node = at(heap);
    const Item item = node.item;
    push_down_lazy_factor(node);
    Index rest = node.left;
    merge(rest, node.right);
    node.left = free_list_;
    free_list_ = heap;
    heap = rest;
    return item;
  }

  /// Moves everything in `other` into `heap`.
  BLOCKFREQ_NOINLINE BLOCKFREQ_CONSTEXPR20 void merge(Index& heap, Index other) {
    Index* link = &heap;
    while (*link != no_index && other != no_index) {
      if (top(*link).key < top(other).key) std::swap(*link, other);
      Node& node = at(*link);
      push_down_lazy_factor(node);
      node.item.merge_subtree_sum(top(other));
      std::swap(node.left, node.right);
      link = &node.left;
    }
    if (*link == no_index) *link = other;
  }

 private:
  struct Node {
    Item item;
    Index left;
    Index right;
  };

  constexpr void push_down_lazy_factor(Node& node) {
    node.item.push_down_lazy_factor(node.left == no_index ? nullptr : &top(node.left),
                                    node.right == no_index ? nullptr : &top(node.right));
  }

  /// Nodes are large, so they lie in pages, which need not be copied as the pool grows.
  static constexpr Index page_size = 64;
  constexpr Node& at(Index node) { return pages_[node / page_size][node % page_size]; }

  Temporary<Node*> pages_;
  Index size_ = 0;
  /// Popped nodes form a list through `left`.
  Index free_list_ = no_index;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
