// Catches the commonest mistake in a reduce or scan: an operator that also maps its elements.
#pragma once

#include "request/operation.h"

namespace libpar {

// Tries an expression on small numbers, and throws if the grouping clearly matters for nearly all of them.
// `combine` is `op`, fitted to the call.
void require_associative(const par_op& op, const char* name, const Operation& combine);

}  // namespace libpar
