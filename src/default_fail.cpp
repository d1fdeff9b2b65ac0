// The default `blockfreq::fail`. The linker takes this object file from the static library only if
// the host does not define that function, so nothing else may be defined here.
#include <blockfreq/failure.hpp>

void blockfreq::fail(const char* message) { detail::print_and_abort(message); }
