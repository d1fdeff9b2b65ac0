// All of blockfreq but the opt-in headers under io/ and adapters/.
#pragma once

#include "detail/cfg/traits.hpp"
#include "detail/compiled/graph_instantiations.hpp"
#include "estimate.hpp"
#include "graph.hpp"
#include "numbers.hpp"
#include "profile.hpp"
#include "profile/loop_flow.hpp"
#include "program.hpp"
#include "propagate.hpp"
#include "store_weights.hpp"
#include "update.hpp"
#include "verify.hpp"
#include "version.hpp"
