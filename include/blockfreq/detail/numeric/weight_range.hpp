// Validates and reads the ranges that the public weight functions take.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "../../number/weight.hpp"
#include "faults.hpp"
#include "number_access.hpp"
#include "range.hpp"
#include "weight_fitter.hpp"
#include "zero_weight_rule.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

inline constexpr std::size_t no_edge = ~std::size_t{0};

template <class T>
constexpr void check_weight(const char* function, std::size_t index, const T& weight) noexcept {
  if constexpr (is_integer<T> && std::is_signed_v<T>) {
    if (weight < 0) fault::negative_weight(function, index, IntegerArgument(weight).get_bits());
  }
}

template <class T>
constexpr void check_weight(const char* function, std::size_t index,
                            const std::optional<T>& weight) noexcept {
  if (weight) check_weight(function, index, *weight);
}

/// Returns where to write the results. It is a failure unless `out` has `size` elements.
template <class Out>
constexpr auto begin_output(const char* function, Out& out, std::size_t size) noexcept {
  const std::size_t actual = count_elements(out);
  if (actual != size) fault::output_has_wrong_size(function, actual, size);
  return get_begin(out);
}

/// The exact value of a weight, or of a probability, ratio, frequency or count used as one.
template <class T>
constexpr WideFloat to_proportion(T element) noexcept {
  if constexpr (is_quantity<T>) {
    return NumberAccess::widen(element);
  } else {
    return NumberAccess::widen(Weight(element));
  }
}

/// The parameter `weights` of the public `function`, which each failure names. A negative element
/// is a failure of the constructor.
template <class Range>
class WeightRange {
 public:
  constexpr WeightRange(const char* function, const Range& weights) noexcept
      : function_(function), weights_(weights) {
    for (const auto& weight : weights) check_weight(function, size_++, weight);
  }

  constexpr std::size_t size() const noexcept { return size_; }

  constexpr void check_index(const char* parameter, std::size_t index) const noexcept {
    if (index >= size_) fault::weight_index_out_of_range({function_, parameter}, index, size_);
  }

  /// `index` is the value of the public `parameter`.
  constexpr WideFloat get_proportion(const char* parameter, std::size_t index) const noexcept {
    check_index(parameter, index);
    auto iterator = get_begin(weights_);
    while (index-- != 0) ++iterator;
    return to_proportion(*iterator);
  }

  /// The total without edge `skipped`: exact below 2^64, and above that low by 2^-63 per edge.
  constexpr WideFloat get_total(std::size_t skipped = no_edge) const noexcept {
    WideFloat total = WideFloat::zero();
    std::size_t index = 0;
    for (const auto& weight : weights_) {
      if (index++ != skipped) total += to_proportion(weight);
    }
    return total;
  }

  /// Fits `transform(index, element)`, a WideFloat, of every edge but `removed`.
  template <class Transform, class Out>
  constexpr WeightFit write_transformed(Transform transform, Out& out, Weight limit,
                                        std::size_t removed = no_edge) const noexcept {
    using Element = std::decay_t<decltype(*get_begin(out))>;
    static_assert(is_integer<Element> || std::is_same_v<Element, Weight>,
                  "the elements of `out` must be integers or Weight");
    constexpr Weight element_limit =
        UINT64_MAX >> (64 - 8 * sizeof(Element) + (std::is_signed_v<Element> ? 1 : 0));
    if (limit.is_zero()) fault::weight_limit_is_zero(function_);
    const auto output = begin_output(function_, out, removed == no_edge ? size_ : size_ - 1);
    const auto for_each = [&](auto visit) {
      std::size_t index = 0;
      for (const auto& element : weights_) {
        if (index != removed) visit(transform(index, element));
        ++index;
      }
    };
    return WeightFitter(for_each, (limit < element_limit ? limit : element_limit).value())
        .write_weights(output, ScaleSearch::basic);
  }

  template <class Out>
  constexpr WeightFit write_unchanged(Out& out, Weight limit,
                                      std::size_t removed = no_edge) const noexcept {
    return write_transformed([](std::size_t, auto weight) { return to_proportion(weight); }, out,
                             limit, removed);
  }

 private:
  const char* function_;
  const Range& weights_;
  std::size_t size_ = 0;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
