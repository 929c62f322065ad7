// Fits the operator and init of a scan or reduce whose operands are set.
#pragma once

#include "request/families.h"

namespace libpar {

void set_combine(Fold& fold, const par_op* op, const char* name);
// The combine is set. A result that has no operand needs `init`, or else a built-in's identity.
void set_init(Fold& fold, const void* init);
// Both are set. This gives the type that elements of type `in` are converted to.
par_type choose_accumulator(Fold& fold, par_type in);

}  // namespace libpar
