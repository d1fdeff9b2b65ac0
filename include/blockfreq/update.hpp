// Rules that keep a profile right while its graph is transformed. See docs/updates.md.
#pragma once

#include "update/apply.hpp"
#include "update/block_rules.hpp"
#include "update/branch_rules.hpp"
#include "update/call_rules.hpp"
#include "update/counted_loop_rules.hpp"
#include "update/draft.hpp"
#include "update/edge_rules.hpp"
#include "update/loop_rules.hpp"
#include "update/profile_maintenance.hpp"
#include "update/region.hpp"
#include "update/renumber.hpp"
#include "update/switch_rules.hpp"
