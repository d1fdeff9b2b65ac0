// The one part of the inspected program that is optimised, so that GDB meets missing values.
#include <blockfreq/numbers.hpp>
#include <cstdint>

using namespace blockfreq;

volatile std::uint64_t opaque = 3;

void stop_here();

// At the breakpoint, no register holds `dead` or the value of `half_dead`.
void stop_with_dead_values() {
  const Count dead(std::uint64_t{opaque});
  const Rated<Count> half_dead{Count(std::uint64_t{opaque}), static_cast<Quality>(opaque)};
  opaque = dead.value() + half_dead.value.value();
  stop_here();
  opaque = static_cast<std::uint64_t>(half_dead.quality);
}
