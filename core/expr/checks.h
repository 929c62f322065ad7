// Turns checked reads into bounds checks, which are placed where the values are used.
#pragma once

#include "expr/tree.h"

namespace libpar::expr {

// A value is used by an effect, a loop or a result, unless a select on the way there chooses its other
// operand. So `i < n ? x[i] : 0` is no fault, although a traced lambda has read x[i] before it selects.
// The tree becomes a kernel.
void place_checks(TypedTree& tree);

// Gives a finished kernel with the same parameters, which only makes the checks of that map.
TypedTree checks_of(TypedTree map);

}  // namespace libpar::expr
