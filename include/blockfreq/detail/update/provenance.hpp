// Keeps even splits and guesses, which stand in for missing weights, from reaching the host as
// measured weights.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../support/config.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// Where the weights of one block of a draft come from.
enum class WeightSource : std::uint8_t {
  /// The rule has computed them.
  derived,
  /// They are the host's or the caller's.
  given,
  /// The host's or the caller's are all 0 or missing.
  absent,
  /// An `Estimate` has guessed them.
  guessed,
};

/// What the derived weights of a draft depend on: the weights that they replace. Blocks that only
/// supply flow do not count, or one weighted branch would make its neighbours look measured.
class Provenance {
 public:
  constexpr void record_read(WeightSource source) {
    host_has_weights_ |= source == WeightSource::given;
  }

  /// Records that derived weights replace those of a block with `edge_count` successors.
  constexpr void record_dependency(WeightSource source, std::size_t edge_count, bool is_executed) {
    // The weight of a block's only edge carries no information.
    if (edge_count < 2) return;
    depends_on_explicit_weights_ |= source == WeightSource::given;
    depends_on_guesses_ |= source == WeightSource::guessed;
    depends_on_absent_weights_ |= source == WeightSource::absent;
    flow_depends_on_absent_weights_ |= source == WeightSource::absent && is_executed;
  }

  constexpr void record_explicit_weights() { depends_on_explicit_weights_ = true; }

  /// Returns true if the plan must emit zero weights for a block with `edge_count` successors.
  /// Missing weights on a zero-frequency branch do not suppress the weights of a block with a
  /// nonzero frequency.
  constexpr bool should_omit_weights(std::size_t edge_count, bool is_executed) const {
    if (depends_on_explicit_weights_) return false;
    if (edge_count < 2) return !host_has_weights_;
    return is_executed ? flow_depends_on_absent_weights_ : depends_on_absent_weights_;
  }

  /// Whether derived weights are guesses, at least in part.
  constexpr bool depends_on_guesses() const { return depends_on_guesses_; }
  constexpr bool depends_on_explicit_weights() const { return depends_on_explicit_weights_; }

 private:
  bool host_has_weights_ = false;
  bool depends_on_explicit_weights_ = false;
  bool depends_on_guesses_ = false;
  bool depends_on_absent_weights_ = false;
  bool flow_depends_on_absent_weights_ = false;
};

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
