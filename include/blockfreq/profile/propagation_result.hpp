// The result of a propagation that may be refused.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "../profile.hpp"

BLOCKFREQ_BEGIN_NAMESPACE

/// Why a well-formed graph has no profile.
enum class PropagationError : std::uint8_t {
  /// The graph exceeds `max_blocks` or `max_edges`.
  graph_too_large,
  /// An irreducible region could neither be eliminated within `Options::work_limit`, nor be
  /// iterated to a proved relative error below 1e-6.
  work_limit_exceeded,
};

/// The enumerator's name.
[[nodiscard]] constexpr const char* name_of(PropagationError error) noexcept {
  return error == PropagationError::graph_too_large ? "graph_too_large" : "work_limit_exceeded";
}

namespace detail::fault {
[[noreturn]] inline void result_has_no_profile(PropagationError error) {
  fail_with("PropagationResult: there is no profile to access, since the error is %s",
            name_of(error));
}
[[noreturn]] inline void result_has_no_error() {
  fail("PropagationResult::get_error: there is no error, since the result holds a profile");
}
}  // namespace detail::fault

/// Either a `Profile<G>` or a `PropagationError`. `try_propagate` returns it.
template <class G>
class [[nodiscard]] PropagationResult {
 public:
  /// A result that holds `profile`, or `error`.
  explicit constexpr PropagationResult(Profile<G>&& profile) : profile_(std::move(profile)) {}
  explicit constexpr PropagationResult(PropagationError error) : error_(error) {}

  /// Whether the result holds a profile.
  explicit constexpr operator bool() const noexcept { return profile_.has_value(); }

  /// The profile. It is a failure if there is none.
  constexpr Profile<G>& operator*() & { return get_profile(*this); }
  constexpr const Profile<G>& operator*() const& { return get_profile(*this); }
  constexpr Profile<G> operator*() && { return std::move(get_profile(*this)); }
  constexpr Profile<G>* operator->() { return &get_profile(*this); }
  constexpr const Profile<G>* operator->() const { return &get_profile(*this); }

  /// The error. It is a failure if the result holds a profile.
  [[nodiscard]] constexpr PropagationError get_error() const {
    if (profile_) detail::fault::result_has_no_error();
    return error_;
  }

 private:
  template <class Self>
  static constexpr auto& get_profile(Self& self) {
    if (!self.profile_) detail::fault::result_has_no_profile(self.error_);
    return *self.profile_;
  }

  std::optional<Profile<G>> profile_;
  PropagationError error_{};
};

BLOCKFREQ_END_NAMESPACE
