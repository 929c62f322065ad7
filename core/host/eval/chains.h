#pragma once

#include "host/eval/program.h"

namespace libpar::host {

// Reorders the block steps so that simple operations on one type are neighbours, and makes each such run a
// chain.
void form_chains(Program& program, const expr::TypedTree& tree);

}  // namespace libpar::host
