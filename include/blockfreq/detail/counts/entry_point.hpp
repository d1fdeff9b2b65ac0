// What the public functions of counts.hpp share: access to their types, scratch memory, and checks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "../propagate/make_profile.hpp"
#include "canonical_order.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Lets the library construct and read the public types of counts.hpp.
struct CountsAccess {
  template <class T, class... Arguments>
  static T create(Arguments&&... arguments) {
    return T(std::forward<Arguments>(arguments)...);
  }

  template <class T>
  static auto& get_state(T& object) {
    return object.state_;
  }
};

/// Validates `options` on behalf of the public `function`, and returns `compute(scratch)`.
template <class Compute>
auto run_with_scratch(const char* function, const Options& options, Compute compute) {
  if (options.endless_visits == 0) fault::endless_visits_is_zero(function);
  Scratch scratch(options.allocator, options.workspace);
  auto result = compute(scratch);
  scratch.fit_workspace();
  return result;
}

/// A failure unless `cfg_hash`, which belongs to `parameter`, is the hash of `order`.
inline void require_cfg_hash(Parameter parameter, std::uint64_t cfg_hash,
                             const CanonicalOrder& order) {
  if (cfg_hash == order.get_hash()) return;
  fail_for(parameter, "made for another CFG, with the hash %016llx; `graph` has the hash %016llx",
           Printed{cfg_hash}, Printed{order.get_hash()});
}

inline void require_value_count(Parameter parameter, std::size_t value_count,
                                std::size_t expected) {
  if (value_count == expected) return;
  fail_for(parameter, "its size is %llu, expected %llu", Printed{value_count}, Printed{expected});
}

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
