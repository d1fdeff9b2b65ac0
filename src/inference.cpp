// Compiles count inference.
#include <blockfreq/detail/counts/flow_inference.hpp>
