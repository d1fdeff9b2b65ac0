// The number types and their arithmetic, without the graph and the solver.
#pragma once

#include "number/arithmetic.hpp"
#include "number/checked.hpp"
#include "number/compare.hpp"
#include "number/conditions.hpp"
#include "number/count.hpp"
#include "number/distribution.hpp"
#include "number/frequency.hpp"
#include "number/literals.hpp"
#include "number/probability.hpp"
#include "number/rated.hpp"
#include "number/text.hpp"
#include "number/weight.hpp"
#include "number/weight_edits.hpp"
